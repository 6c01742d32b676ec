// The foot of the conversation: the message card, or what the run asks in its place.

import { lazy, type ReactNode, useEffect, useState } from "react";
import { usePlace } from "../state/place";
import { useSession } from "../state/session";
import { Guard } from "../ui/status";
import { useAside } from "./aside";
import { Card } from "./Card";
import styles from "./Composer.module.css";
import { useOwner } from "./draft";
import { Notices } from "./Notices";
import { refuse, useComposer } from "./state";
import { StatsLine } from "./StatsLine";
import { WaitingPrompts } from "./WaitingPrompts";

const AsidePanel = lazy(() => import("./AsidePanel"));
const Asks = lazy(() => import("./asks/Asks"));
const GoalBar = lazy(() => import("../goal/GoalBar"));
const SubagentBar = lazy(() => import("../subagents/SubagentBar"));
const Dialogs = lazy(() => import("./Dialogs"));

export function Composer(): ReactNode {
  const { sessionId } = usePlace();
  const owner = useOwner();
  const isGone = useSession(({ view, problem }) =>
    view ? view.overview.session.deleted : !!problem,
  );
  const isAsked = useSession(({ view }) => {
    const pending = view?.overview.pending;
    if (pending?.review) return true;
    return !!pending && pending.approvals.length + pending.interactions.length > 0;
  });
  const goal = useSession(({ view }) => view?.overview.goal);
  const isSubagent = useSession(({ view }) => !!view?.overview.session.parent);
  const hasAside = useAside((aside) => aside.sessionId === sessionId);
  const dialog = useComposer((state) => state.dialog);
  const [isReplaced, setReplaced] = useState(false);
  // A refusal stays with the draft that it was about.
  useEffect(() => (owner ? () => refuse() : undefined), [owner]);
  if (isGone) return null;
  return (
    <div className={styles.composer}>
      {sessionId && hasAside && (
        <Guard>
          <AsidePanel sessionId={sessionId} />
        </Guard>
      )}
      {sessionId && goal && (
        <Guard>
          <GoalBar key={sessionId} sessionId={sessionId} goal={goal} />
        </Guard>
      )}
      <Notices />
      <WaitingPrompts />
      {isAsked && (
        <Guard>
          <Asks hasTakenOver={isReplaced} onTakeOver={setReplaced} />
        </Guard>
      )}
      {isSubagent ? (
        <Guard>
          <SubagentBar />
        </Guard>
      ) : (
        <Card isHidden={isAsked && isReplaced} />
      )}
      <StatsLine />
      {dialog && (
        <Guard>
          <Dialogs dialog={dialog} />
        </Guard>
      )}
    </div>
  );
}
