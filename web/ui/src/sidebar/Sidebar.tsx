// The sidebar in its three forms (full, rail and drawer), and the dialogs that belong to it.

import {
  AppWindow,
  Archive,
  Bot,
  ChevronsDownUp,
  ChevronsUpDown,
  FileUp,
  FolderPlus,
  type LucideIcon,
  PanelLeft,
  Search,
  Settings,
  SquarePen,
  X,
} from "lucide-react";
import { type ComponentProps, lazy, type ReactNode, useEffect } from "react";
import { labels as agentLabels } from "../agents/labels";
import { openAgents } from "../agents/open";
import { labels } from "../branch/labels";
import { openDialog } from "../branch/open";
import { appsText, openApp } from "../plugins/apps";
import { usePlugins } from "../plugins/data";
import { useIsNarrow, useLayout } from "../state/layout";
import { useLists } from "../state/lists";
import { newSessionPath, usePlace } from "../state/place";
import { common } from "../text/common";
import { useText } from "../text/text";
import { IconButton } from "../ui/Button";
import { Modal } from "../ui/Dialog";
import { Guard } from "../ui/status";
import { go } from "./actions";
import { List } from "./List";
import { openProject } from "./openProject";
import { IS_MAC, SearchPalette, useSearchKey } from "./SearchPalette";
import styles from "./Sidebar.module.css";
import { setCollapsed, useQuestion, useShape } from "./state";
import { text } from "./text";
import { useUpkeep } from "./upkeep";

const Dialogs = lazy(() => import("./dialogs/Dialogs"));

export function Sidebar(): ReactNode {
  const words = useText(text);
  const isNarrow = useIsNarrow();
  const isRail = useShape((shape) => shape.isRail);
  const isDrawerOpen = useLayout((layout) => layout.isDrawerOpen);
  const isSearchOpen = useLayout((layout) => layout.isSearchOpen);
  const isAskingTrust = useLayout((layout) => layout.trustQuestion !== undefined);
  const isAsking = useQuestion(({ question }) => question !== undefined);
  const { sessionId, workspaceId } = usePlace();
  useEffect(closeDrawer, [sessionId, workspaceId, isNarrow]);
  useSearchKey();
  useUpkeep();
  return (
    <>
      {!isNarrow && <Navigation form={isRail ? "rail" : "full"} />}
      {isNarrow && isDrawerOpen && (
        <Modal label={words.sidebar} className={styles.drawer} onClose={closeDrawer}>
          <Navigation form="drawer" />
        </Modal>
      )}
      {isSearchOpen && <SearchPalette />}
      {(isAsking || isAskingTrust) && (
        <Guard>
          <Dialogs />
        </Guard>
      )}
    </>
  );
}

function Navigation({ form }: { form: "full" | "rail" | "drawer" }): ReactNode {
  const words = useText(text);
  const { newSession } = useText(common);
  const version = useLists(({ gateway }) => gateway?.version);
  const { workspaceId } = usePlace();
  const isRail = form === "rail";
  return (
    <nav aria-label={words.sidebar} className={styles.sidebar} data-form={form}>
      <div className={styles.top}>
        <span className={styles.brand}>
          <img src="/icon.svg" alt="" width={20} height={20} />
          Rutter
        </span>
        {form === "drawer" ? (
          <IconButton icon={X} label={words.closeSidebar} onClick={closeDrawer} />
        ) : (
          <IconButton
            icon={PanelLeft}
            label={isRail ? words.expandSidebar : words.collapseSidebar}
            onClick={() => useShape.setState({ isRail: !isRail })}
          />
        )}
      </div>
      <div className={styles.entries}>
        <Entry icon={SquarePen} label={newSession} onClick={() => startSession(workspaceId)} />
        <Entry
          icon={Search}
          label={words.search}
          aria-keyshortcuts={IS_MAC ? "Meta+K" : "Control+K"}
          onClick={() => useLayout.setState({ isSearchOpen: true })}
        >
          <kbd>{IS_MAC ? "⌘K" : "Ctrl+K"}</kbd>
        </Entry>
        {isRail && <Entry icon={FolderPlus} label={words.openProject} onClick={openProject} />}
      </div>
      <Apps />
      {!isRail && <Tools />}
      {!isRail && <List />}
      <div className={styles.foot}>
        <AgentsEntry />
        <Entry
          icon={Settings}
          label={words.settings}
          onClick={() => useLayout.setState({ settings: "general", isDrawerOpen: false })}
        >
          {version && `v${version}`}
        </Entry>
      </div>
    </nav>
  );
}

function Entry({
  icon: Icon,
  label,
  children,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }): ReactNode {
  const isRail = useShape((shape) => shape.isRail);
  const title = isRail ? label : undefined;
  return (
    <div className={styles.entry}>
      <button type="button" aria-label={label} title={title} {...rest}>
        <Icon aria-hidden />
        <span className="ellipsis">{label}</span>
      </button>
      {children && <small>{children}</small>}
    </div>
  );
}

function AgentsEntry(): ReactNode {
  return <Entry icon={Bot} label={useText(agentLabels).agents} onClick={() => openAgents()} />;
}

function Apps(): ReactNode {
  const words = useText(appsText);
  const { workspaceId: wid = "" } = usePlace();
  const plugins = usePlugins().data?.filter(({ enabled }) => enabled) ?? [];
  const apps = plugins.flatMap(({ name: plugin, parts }) =>
    parts
      .filter(({ kind }) => kind === "app")
      .map(({ name, title }) => ({ wid, plugin, app: name, title: title ?? name })),
  );
  return (
    apps.length > 0 && (
      <div role="group" aria-label={words.apps} className={styles.apps}>
        {apps.map((app) => (
          <Entry
            key={`${app.plugin} ${app.app}`}
            icon={AppWindow}
            label={app.title}
            onClick={() => openApp(app)}
          />
        ))}
      </div>
    )
  );
}

function Tools(): ReactNode {
  const words = useText(text);
  const importLabel = useText(labels).import;
  const isReadOnly = useLists(({ gateway }) => gateway?.readOnly);
  const { collapsed, showArchived } = useShape();
  const projects = Object.values(useLists(({ workspaces }) => workspaces));
  const ids = projects.filter(({ archived }) => showArchived || !archived).map(({ id }) => id);
  const isAnyOpen = ids.some((id) => !collapsed.includes(id));
  return (
    <div className={styles.tools}>
      <h2>{words.projects}</h2>
      <IconButton
        icon={isAnyOpen ? ChevronsDownUp : ChevronsUpDown}
        label={isAnyOpen ? words.collapseAll : words.expandAll}
        onClick={() => setCollapsed(ids, isAnyOpen)}
      />
      <IconButton
        icon={Archive}
        label={words.showArchived}
        aria-pressed={showArchived}
        onClick={() => useShape.setState({ showArchived: !showArchived })}
      />
      {!isReadOnly && (
        <IconButton
          icon={FileUp}
          label={importLabel}
          onClick={() => openDialog({ kind: "import" })}
        />
      )}
      <IconButton icon={FolderPlus} label={words.openProject} onClick={openProject} />
    </div>
  );
}

/** In the project that is in view if it can take one, and else in the last one used that can. */
function startSession(inView?: string): void {
  const { gateway, workspaces } = useLists.getState();
  if (!gateway) return go(inView ? newSessionPath(inView) : "/");
  const usable = Object.values(workspaces)
    .filter(({ exists, archived }) => exists && !archived)
    .sort((a, b) => (b.updatedAt ?? "").localeCompare(a.updatedAt ?? ""));
  const project = usable.find(({ id }) => id === inView) ?? usable[0];
  if (project) go(newSessionPath(project.id));
  else openProject();
}

function closeDrawer(): void {
  useLayout.setState({ isDrawerOpen: false });
}
