// The bar above a session: where it is, what it is called, and its views.

import { Download, GitBranch, GitFork, PanelLeft, PanelRight } from "lucide-react";
import type { ReactNode } from "react";
import { AgentButton } from "../agents/AgentButton";
import type { SessionSummary } from "../api/schema";
import { useFamily } from "../branch/data";
import { labels } from "../branch/labels";
import { openDialog } from "../branch/open";
import { Provenance } from "../branch/Provenance";
import { PermissionsButton } from "../composer/PermissionsButton";
import { useIsNarrow, useLayout } from "../state/layout";
import { useLists } from "../state/lists";
import { useOutlook } from "../state/outlook";
import { navigate, sessionPath, type Tab, TABS, usePlace } from "../state/place";
import { useSession } from "../state/session";
import { useRunningTasks } from "../tasks/state";
import { tasksText } from "../tasks/text";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button, IconButton } from "../ui/Button";
import { Tabs } from "../ui/Tabs";
import styles from "./Header.module.css";
import { text } from "./text";
import { Title } from "./Title";

export function Header(): ReactNode {
  const words = useText(text);
  const { newSession } = useText(common);
  const { sessionId, workspaceId, tab } = usePlace();
  const isNarrow = useIsNarrow();
  const isDrawerOpen = useLayout((layout) => layout.isDrawerOpen);
  const isPanelOpen = useLayout(({ panel }) => panel !== undefined);
  const hasTasks = useRunningTasks() > 0;
  const tasksRunning = useText(tasksText).someRunning;
  // The list's copy bridges the moment before the session's own has come.
  const listed = useLists(({ sessions }) => (sessionId ? sessions[sessionId] : undefined));
  const opened = useSession(({ view }) => view?.overview.session);
  const session = sessionId && opened?.id.startsWith(sessionId) ? opened : listed;
  const hasMemory = useOutlook()?.memory ?? true;
  const tabs: Tab[] = TABS.filter((value) => value !== "memory" || hasMemory);
  return (
    <header className={styles.header}>
      <div className={styles.bar}>
        {isNarrow && (
          <IconButton
            icon={PanelLeft}
            label={words.openSidebar}
            aria-expanded={isDrawerOpen}
            onClick={() => useLayout.setState({ isDrawerOpen: true })}
          />
        )}
        <div className={styles.names}>
          {workspaceId && <Project workspaceId={workspaceId} />}
          {session && (
            <div key={session.id} className={styles.session}>
              <Title session={session} />
              <Provenance of={session} />
            </div>
          )}
          {!sessionId && <h1 className={styles.fixedTitle}>{newSession}</h1>}
        </div>
        <div className={styles.tools} data-has-tabs={session && true}>
          {session && (
            <Tabs
              label={words.views}
              className={styles.tabs}
              value={tab}
              tabs={(tabs.includes(tab) ? tabs : [...tabs, tab]).map((value) => ({
                value,
                label: words[value],
              }))}
              onChange={(chosen) => navigate(sessionPath(session.id, chosen))}
            />
          )}
          {tab !== "compare" && !session?.parent && <AgentButton place="header" />}
          {tab !== "compare" && !session?.parent && <PermissionsButton />}
        </div>
        {session && <FamilyButton key={session.id} session={session} />}
        {session && (
          <IconButton
            icon={Download}
            label={words.sessionLog}
            title={words.downloadLog}
            onClick={() => openDialog({ kind: "export", sessionId: session.id })}
          />
        )}
        <IconButton
          icon={PanelRight}
          className={hasTasks ? styles.dotted : undefined}
          aria-description={hasTasks ? tasksRunning : undefined}
          label={words.files}
          aria-pressed={isPanelOpen}
          disabled={!workspaceId}
          onClick={() =>
            useLayout.setState({ panel: isPanelOpen ? undefined : hasTasks ? "tasks" : "files" })
          }
        />
      </div>
    </header>
  );
}

function FamilyButton({ session }: { session: SessionSummary }): ReactNode {
  const { family: label } = useText(labels);
  const size = useFamily(session.id).data?.length ?? 0;
  if (size < 2 && !session.forkedFrom) return null;
  return (
    <Button
      look="quiet"
      icon={GitFork}
      title={label}
      onClick={() => openDialog({ kind: "family", sessionId: session.id })}
    >
      <span className="visually-hidden">{label}</span>
      {size > 1 && size}
    </Button>
  );
}

function Project({ workspaceId }: { workspaceId: string }): ReactNode {
  const words = useText(text);
  const workspace = useLists(({ workspaces }) => workspaces[workspaceId]);
  const outlook = useOutlook();
  if (!workspace) return null;
  // The last project's outlook is kept until this one's has come.
  const branch = outlook?.workspace === workspace.path && outlook.branch;
  return (
    <p className={styles.project}>
      <span className="ellipsis" title={workspace.path}>
        {workspace.name}
      </span>
      {branch && (
        <span className={styles.branch} title={branch}>
          <GitBranch role="img" aria-label={words.branch} aria-hidden={false} />
          <span className="ellipsis">{branch}</span>
        </span>
      )}
    </p>
  );
}
