// Lays out the page: the sidebar, the open session, and the panel beside it.

import { SearchX } from "lucide-react";
import { lazy, type ReactNode, useEffect, useLayoutEffect } from "react";
import { useAgentsWindow } from "../agents/open";
import { useBranchDialog } from "../branch/open";
import { Composer } from "../composer/Composer";
import { Conversation } from "../conversation/Conversation";
import { Header } from "../header/Header";
import { leaveApp, useApps } from "../plugins/apps";
import { Sidebar } from "../sidebar/Sidebar";
import { useLayout } from "../state/layout";
import { comparePath, navigate, sessionPath, usePlace } from "../state/place";
import { openSession, useSession } from "../state/session";
import { useTaskToasts } from "../tasks/state";
import { useText } from "../text/text";
import { Empty, Failure, Guard, Loading } from "../ui/status";
import styles from "./App.module.css";
import { useAttention } from "./attention";
import { LinkBanner } from "./LinkBanner";
import { Start } from "./Start";
import { text } from "./startText";

const AgentsWindow = lazy(() => import("../agents/AgentsWindow"));
const BranchDialogs = lazy(() => import("../branch/Dialogs"));
const Compare = lazy(() => import("../compare/Compare"));
const ContextTab = lazy(() => import("../context/ContextTab"));
const FilesPanel = lazy(() => import("../files/FilesPanel"));
const MemoryTab = lazy(() => import("../memory/MemoryTab"));
const PluginApps = lazy(() => import("../plugins/PluginApps"));
const Settings = lazy(() => import("../settings/Settings"));
const SkillBuilder = lazy(() => import("../skills/Builder"));
const Trajectory = lazy(() => import("../trajectory/Trajectory"));

export function App(): ReactNode {
  const { sessionId, workspaceId, tab } = usePlace();
  const isPanelOpen = useLayout(({ panel }) => panel !== undefined);
  const isSettingsOpen = useLayout(({ settings }) => settings !== undefined);
  const isBuildingSkill = useLayout(({ isSkillBuilderOpen }) => isSkillBuilderOpen);
  const dialog = useBranchDialog((state) => state.dialog);
  const agents = useAgentsWindow(({ opening }) => opening);
  useLayoutEffect(() => (sessionId ? openSession(sessionId) : undefined), [sessionId]);
  const apps = useApps();
  useEffect(leaveApp, [sessionId]);
  useAttention();
  useTaskToasts();
  return (
    <div className={styles.page}>
      <Guard>
        <Sidebar />
      </Guard>
      <main hidden={!!apps.shown} className={styles.main}>
        <Header />
        <LinkBanner />
        <Guard key={`${sessionId ?? workspaceId}/${tab}`}>
          {sessionId ? <OpenSession /> : <Start />}
        </Guard>
        {tab === "conversation" && (
          <Guard>
            <Composer />
          </Guard>
        )}
      </main>
      {apps.loaded.length > 0 && (
        <Guard>
          <PluginApps />
        </Guard>
      )}
      {isPanelOpen && !apps.shown && workspaceId && (
        <Guard key={workspaceId}>
          <FilesPanel />
        </Guard>
      )}
      {agents && (
        <Guard>
          <AgentsWindow opening={agents} />
        </Guard>
      )}
      {isSettingsOpen && (
        <Guard>
          <Settings />
        </Guard>
      )}
      {isBuildingSkill && (
        <Guard>
          <SkillBuilder />
        </Guard>
      )}
      {dialog && (
        <Guard key={JSON.stringify(dialog)}>
          <BranchDialogs dialog={dialog} />
        </Guard>
      )}
    </div>
  );
}

function OpenSession(): ReactNode {
  const words = useText(text);
  const { sessionId = "", tab, seq, otherId } = usePlace();
  const id = useSession(({ view }) => view?.overview.session.id);
  // The address may hold only the start of the id, and all else goes by the whole.
  const isShortened = id !== sessionId && id?.startsWith(sessionId.toLowerCase());
  useEffect(() => {
    if (!id || !isShortened) return;
    navigate(otherId ? comparePath(id, otherId) : sessionPath(id, tab, seq), { replace: true });
  }, [id, isShortened, tab, seq, otherId]);
  const problem = useSession((session) => session.problem);
  if (problem?.code === "not_found") return <Empty icon={SearchX}>{words.noSuchSession}</Empty>;
  if (id !== sessionId) return problem ? <Failure error={problem.message} /> : <Loading />;
  if (tab === "compare") return <Compare sessionId={sessionId} otherId={otherId} />;
  if (tab === "context") return <ContextTab sessionId={sessionId} />;
  if (tab === "memory") return <MemoryTab sessionId={sessionId} />;
  return tab === "trajectory" ? <Trajectory /> : <Conversation />;
}
