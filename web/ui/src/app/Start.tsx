// The page with no session: the first run's walk-through, or the project that a new one would be in.

import { ChevronDown, Folder, FolderX, GitBranch } from "lucide-react";
import { lazy, type ReactNode, useEffect } from "react";
import { useShallow } from "zustand/shallow";
import type { WorkspaceInfo } from "../api/schema";
import { labels } from "../branch/labels";
import { draftOf } from "../composer/draft";
import { offerFocusToBox } from "../composer/state";
import { useIsReadOnly } from "../settings/scope";
import { Age } from "../sidebar/Age";
import { useLayout } from "../state/layout";
import { useLists } from "../state/lists";
import { useOutlook } from "../state/outlook";
import { navigate, newSessionPath, sessionPath, usePlace } from "../state/place";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { PageLink } from "../ui/PageLink";
import { Guard, Loading } from "../ui/status";
import { Switch } from "../ui/Switch";
import styles from "./Start.module.css";
import { text } from "./startText";

const Connect = lazy(() => import("../settings/Connect"));

const LATEST_SESSIONS = 4;

export function Start(): ReactNode {
  const { workspaceId = "" } = usePlace();
  const isLoaded = useLists(({ gateway }) => gateway !== undefined);
  const project = useLists(({ workspaces }) => workspaces[workspaceId]);
  const outlook = useOutlook();
  if (!isLoaded) return <Loading />;
  const problem = outlook?.problem;
  return (
    <div className={styles.start}>
      {!project?.exists ? (
        <Absent project={project} />
      ) : problem?.code === "provider_not_configured" ? (
        <Welcome problem={problem.message} />
      ) : (
        <Ready project={project} branch={outlook?.branch} isEarly={!outlook} />
      )}
    </div>
  );
}

function Welcome({ problem }: { problem: string }): ReactNode {
  const words = useText(text);
  // When it goes, so does the field that had the focus.
  useEffect(() => () => offerFocusToBox(), []);
  return (
    <div className={styles.column}>
      <div className={styles.heading}>
        <Mark />
        <h2>{words.welcome}</h2>
        <p>{words.connectFirst}</p>
      </div>
      <Guard>
        <Connect problem={problem} />
      </Guard>
    </div>
  );
}

interface ReadyProps {
  project: WorkspaceInfo;
  branch?: string | null;
  /** It may yet turn out to be a first run. */
  isEarly: boolean;
}

function Ready({ project, branch, isEarly }: ReadyProps): ReactNode {
  const isReadOnly = useIsReadOnly();
  const words = useText(text);
  const trigger = (
    <button type="button" title={words.switchProject} className={styles.switcher}>
      <span className="ellipsis">{project.name}</span>
      <ChevronDown aria-hidden />
    </button>
  );
  return (
    <div className={styles.column} data-early={isEarly || undefined}>
      <div className={styles.heading}>
        <Mark />
        <h2>
          <Menu trigger={trigger}>
            <ProjectItems currentId={project.id} />
          </Menu>
        </h2>
        <p className={styles.facts}>
          <span>
            <Folder aria-hidden /> {project.path}
          </span>
          {branch && (
            <span>
              <GitBranch role="img" aria-label={words.branch} aria-hidden={false} /> {branch}
            </span>
          )}
        </p>
        {branch && <WorktreeChoice workspaceId={project.id} />}
      </div>
      <LatestSessions workspaceId={project.id} />
      <ul className={styles.hints}>
        {words.hints
          .filter(([key]) => key !== "!" || !isReadOnly)
          .map(([key, meaning]) => (
            <li key={key}>
              <kbd>{key}</kbd> {meaning}
            </li>
          ))}
        <li>
          <button type="button" onClick={() => useLayout.setState({ isSearchOpen: true })}>
            <kbd>{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl+K"}</kbd> {words.search}
          </button>
        </li>
      </ul>
    </div>
  );
}

function WorktreeChoice({ workspaceId }: { workspaceId: string }): ReactNode {
  const words = useText(labels);
  const draft = draftOf(workspaceId);
  const choices = draft((state) => state.choices);
  const isReadOnly = useLists(({ gateway }) => gateway?.readOnly);
  if (isReadOnly) return null;
  return (
    <label className={styles.worktree}>
      <Switch
        checked={choices.worktree ?? false}
        onChange={({ target }) =>
          draft.setState({ choices: { ...choices, worktree: target.checked || undefined } })
        }
      />
      {words.worktree}
    </label>
  );
}

function Absent({ project }: { project?: WorkspaceInfo }): ReactNode {
  const words = useText(text);
  return (
    <div className={styles.column}>
      <div className={styles.heading}>
        <FolderX aria-hidden className={styles.lost} />
        <h2>{project ? words.missing : words.unknown}</h2>
        <p>{project ? words.missingAdvice(project.path) : words.unknownAdvice}</p>
        <Menu trigger={<Button className={styles.wayOut}>{words.switchProject}</Button>}>
          <ProjectItems currentId={project?.id} />
        </Menu>
      </div>
    </div>
  );
}

function ProjectItems({ currentId }: { currentId?: string }): ReactNode {
  const workspaces = useLists((lists) => lists.workspaces);
  return Object.values(workspaces)
    .filter(({ id, archived }) => !archived || id === currentId)
    .sort(newestFirst)
    .map(({ id, name, path, exists }) => (
      <MenuItem
        key={id}
        detail={path}
        checked={id === currentId}
        disabled={!exists}
        onClick={() => navigate(newSessionPath(id))}
      >
        {name}
      </MenuItem>
    ));
}

function LatestSessions({ workspaceId }: { workspaceId: string }): ReactNode {
  const words = useText(text);
  const { untitled } = useText(common);
  const latest = useLists(
    useShallow(({ sessions }) =>
      Object.values(sessions)
        .filter((session) => session.workspaceId === workspaceId && !session.archived)
        .sort(newestFirst)
        .slice(0, LATEST_SESSIONS),
    ),
  );
  if (latest.length === 0) return null;
  return (
    <section aria-label={words.latest} className={styles.latest}>
      <h3>{words.latest}</h3>
      {latest.map(({ id, title, updatedAt }) => (
        <PageLink key={id} to={sessionPath(id)}>
          <span className="ellipsis">{title ?? untitled}</span>
          <Age of={updatedAt} />
        </PageLink>
      ))}
    </section>
  );
}

function Mark(): ReactNode {
  return <img src="/icon.svg" alt="" width={40} height={40} />;
}

function newestFirst<T extends { updatedAt?: string | null }>(one: T, other: T): number {
  return (other.updatedAt ?? "").localeCompare(one.updatedAt ?? "");
}
