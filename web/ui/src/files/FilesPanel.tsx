// The panel beside the conversation: the project's files, the session's changes and tasks, and one file.

import { X } from "lucide-react";
import { Activity, lazy, type ReactNode, useEffect, useRef } from "react";
import { type PanelTab, useIsNarrow, useLayout } from "../state/layout";
import { usePlace } from "../state/place";
import { useSession } from "../state/session";
import { useRunningTasks } from "../tasks/state";
import { useText } from "../text/text";
import { IconButton } from "../ui/Button";
import { Modal } from "../ui/Dialog";
import { Guard } from "../ui/status";
import { Tabs } from "../ui/Tabs";
import { Changes } from "./Changes";
import { useRefreshOnChanges } from "./data";
import styles from "./FilesPanel.module.css";
import { FileTree } from "./FileTree";
import { Preview } from "./Preview";
import { ResizeHandle, useWidth } from "./ResizeHandle";
import { filesText } from "./text";

const Artifacts = lazy(() => import("../artifacts/Artifacts"));
const PlanPage = lazy(() => import("../plans/PlanPage"));
const ProofPage = lazy(() => import("../plans/ProofPage"));
const Tasks = lazy(() => import("../tasks/Tasks"));

const TABS: PanelTab[] = ["files", "changes", "tasks", "preview"];

export default function FilesPanel(): ReactNode {
  const words = useText(filesText);
  const { workspaceId = "", sessionId } = usePlace();
  const wanted = useLayout(({ panel }) => panel);
  const hasPlan = useSession(({ view }) => !!view?.overview.plan) || wanted === "plan";
  const hasProof = useSession(({ view }) => !!view?.overview.proof) || wanted === "proof";
  const tabs = [...TABS];
  if (sessionId) tabs.push("artifacts");
  if (sessionId && hasPlan) tabs.push("plan");
  if (sessionId && hasProof) tabs.push("proof");
  const tab = tabs.find((name) => name === wanted) ?? "files";
  const previewPath = useLayout((layout) => layout.previewPath);
  const running = useRunningTasks();
  const isNarrow = useIsNarrow();
  const { width, max } = useWidth(isNarrow);
  useRefreshOnChanges();
  useEffect(() => {
    const opener = document.activeElement;
    return () => {
      // Still open means that another project's panel takes over, where the path means nothing.
      if (useLayout.getState().panel) useLayout.setState({ previewPath: undefined });
      else if (document.activeElement === document.body && opener instanceof HTMLElement)
        opener.focus();
    };
  }, []);

  const close = () => useLayout.setState({ panel: undefined });
  const pages = {
    files: <FileTree workspaceId={workspaceId} />,
    changes: <Changes key={sessionId} workspaceId={workspaceId} sessionId={sessionId} />,
    tasks: <Tasks key={sessionId} />,
    preview: <Preview key={previewPath} workspaceId={workspaceId} path={previewPath} />,
    artifacts: sessionId && <Artifacts key={sessionId} sessionId={sessionId} />,
    plan: sessionId && <PlanPage key={sessionId} sessionId={sessionId} />,
    proof: sessionId && <ProofPage key={sessionId} sessionId={sessionId} />,
  };
  const panel = (
    <aside
      aria-label={words.panel}
      className={styles.panel}
      // A dialog would otherwise focus the first tab, and so choose it.
      tabIndex={isNarrow ? 0 : undefined}
      style={isNarrow ? undefined : { width }}
    >
      {!isNarrow && <ResizeHandle width={width} max={max} />}
      <div className={styles.bar}>
        <Tabs
          label={words.panel}
          value={tab}
          tabs={tabs.map((value) => ({
            value,
            label:
              value === "tasks" && running > 0
                ? `${words.tabs.tasks} (${running})`
                : words.tabs[value],
          }))}
          className={styles.tabs}
          onChange={(chosen) => useLayout.setState({ panel: chosen })}
        />
        <IconButton icon={X} label={words.close} onClick={close} />
      </div>
      {tabs.map((name) => (
        <Page key={name} label={words.tabs[name]} isShown={name === tab}>
          {pages[name]}
        </Page>
      ))}
    </aside>
  );
  if (!isNarrow) return panel;
  return (
    <Modal label={words.panel} className={styles.sheet} onClose={close}>
      {panel}
    </Modal>
  );
}

/** A hidden page keeps its open folders and its place, and fetches nothing. */
function Page({
  label,
  isShown,
  children,
}: {
  label: string;
  isShown: boolean;
  children: ReactNode;
}): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Opening a file hides the row that had the focus.
    const focused = document.activeElement;
    if (isShown && focused?.checkVisibility() === false) element.current?.focus();
  }, [isShown]);
  return (
    <Activity mode={isShown ? "visible" : "hidden"}>
      <div ref={element} role="tabpanel" aria-label={label} tabIndex={-1} className={styles.page}>
        <Guard>{children}</Guard>
      </div>
    </Activity>
  );
}
