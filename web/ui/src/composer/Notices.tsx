// What stands in the way of sending, each with its way out, and why the last try was refused.

import {
  Archive,
  CircleAlert,
  type LucideIcon,
  ShieldQuestionMark,
  TriangleAlert,
  X,
} from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { mutate } from "swr";
import { api, call, inSession } from "../api/client";
import { useLayout } from "../state/layout";
import { noteWorkspace, reloadWorkspaces, useLists } from "../state/lists";
import { usePlace } from "../state/place";
import { useSession } from "../state/session";
import { toastError } from "../state/toasts";
import { common } from "../text/common";
import { asSentence } from "../text/format";
import { useText } from "../text/text";
import { Button, IconButton } from "../ui/Button";
import { useChoices } from "./choices";
import styles from "./Composer.module.css";
import { offerFocusToBox, refuse, useComposer } from "./state";
import { text } from "./text";

interface Obstacle {
  icon: LucideIcon;
  message: string;
  verb: string;
  act(): unknown;
}

export function Notices(): ReactNode {
  const { close } = useText(common);
  const refusals = useComposer((state) => state.refusals);
  useClearedOnceSolved();
  const dismiss = () => {
    refuse();
    offerFocusToBox();
  };
  return (
    <>
      {useObstacles().map(({ icon: Icon, message, verb, act }) => (
        <div key={verb} role="status" className={styles.notice}>
          <Icon aria-hidden />
          <p>{asSentence(message)}</p>
          <Button onClick={() => Promise.resolve(act()).catch(toastError)}>{verb}</Button>
        </div>
      ))}
      {refusals.length > 0 && (
        <div role="alert" className={styles.notice}>
          <CircleAlert aria-hidden />
          <p>{refusals.join("\n")}</p>
          <IconButton icon={X} label={close} onClick={dismiss} />
        </div>
      )}
    </>
  );
}

/** A prompt that was refused for want of a model would be taken now. */
function useClearedOnceSolved(): void {
  const { outlook } = useChoices();
  const hadProblem = useRef(false);
  useEffect(() => {
    if (!outlook) return;
    if (hadProblem.current && !outlook.problem) refuse();
    hadProblem.current = !!outlook.problem;
  }, [outlook]);
}

function useObstacles(): Obstacle[] {
  const words = useText(text);
  const { sessionId, workspaceId = "" } = usePlace();
  const { outlook } = useChoices();
  const workspace = useLists(({ workspaces }) => workspaces[workspaceId]);
  const isArchived = useSession(({ view }) => view?.overview.session.archived);
  const checkAgain = async () => {
    await reloadWorkspaces();
    await mutate(() => true);
  };
  const retry = { icon: TriangleAlert, verb: words.checkAgain, act: checkAgain };
  if (workspace?.exists === false)
    return [{ ...retry, message: words.missingFolder(workspace.path) }];

  const obstacles: Obstacle[] = [];
  const { problem, needsTrust } = outlook ?? {};
  if (problem && problem.code !== "provider_not_configured") {
    obstacles.push({ ...retry, message: problem.message });
  } else if (problem && sessionId) {
    // With no session, the start page itself walks the user through connecting.
    const act = () => useLayout.setState({ settings: "models" });
    obstacles.push({ icon: TriangleAlert, message: problem.message, verb: words.setUpModels, act });
  }
  if (needsTrust) {
    const act = () => useLayout.setState({ trustQuestion: workspaceId });
    obstacles.push({ icon: ShieldQuestionMark, message: words.untrusted, verb: words.review, act });
  }
  const body = { archived: false };
  const archived = { icon: Archive, verb: words.unarchive };
  if (workspace?.archived) {
    const params = { path: { wid: workspaceId } };
    const act = () =>
      call(api.PATCH("/api/workspaces/{wid}", { params, body })).then(noteWorkspace);
    obstacles.push({ ...archived, message: words.projectArchived, act });
  } else if (sessionId && isArchived) {
    const act = () => call(api.PATCH("/api/sessions/{sid}", { ...inSession(sessionId), body }));
    obstacles.push({ ...archived, message: words.sessionArchived, act });
  }
  return obstacles;
}
