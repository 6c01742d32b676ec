// Previews a rewind, and carries out the one that was shown.

import { type ReactNode, useId, useState } from "react";
import useSWR from "swr";
import { api, call, inSession } from "../api/client";
import type { Rewind, RewindPlan, RewindScope } from "../api/schema";
import { stopRun } from "../composer/run";
import { Note } from "../settings/Note";
import { Choices } from "../settings/rows";
import { useIsReadOnly } from "../settings/scope";
import { go } from "../sidebar/actions";
import { Problem, useAttempt } from "../sidebar/dialogs/attempt";
import { owesWork } from "../state/lists";
import { sessionPath } from "../state/place";
import { announce, describeError } from "../state/toasts";
import { common } from "../text/common";
import { asSentence } from "../text/format";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { takeFocus } from "../ui/focus";
import { Loading, Spinner } from "../ui/status";
import { useSummary } from "./data";
import styles from "./dialogs.module.css";
import { labels } from "./labels";
import { closeDialog, type RewindTarget } from "./open";
import { attachedAfter, returnPrompt } from "./returned";
import { RewindPreview } from "./RewindPreview";
import { text } from "./text";
import { Toggle } from "./Toggle";

const SCOPES: RewindScope[] = ["both", "conversation", "files"];

interface Props {
  sessionId: string;
  target: RewindTarget;
}

export function RewindDialog({ sessionId, target }: Props): ReactNode {
  const words = useText(text).rewind;
  const shared = useText(common);
  const { readOnly } = useText(labels);
  const isReadOnly = useIsReadOnly();
  const id = useId();
  const session = useSummary(sessionId);
  // A rewind ends an interrupted run by itself.
  const isRunning = !!session && owesWork(session) && session.status !== "interrupted";
  const [scope, setScope] = useState<RewindScope>();
  const [includeUnattributed, setIncludeUnattributed] = useState(false);
  const { attempt, isBusy, problem } = useAttempt();
  const request: Rewind = {
    ...("at" in target ? { to: target.at } : target),
    scope,
    includeUnattributed,
  };
  const post = (body: Rewind) =>
    call(api.POST("/api/sessions/{sid}/rewind", { ...inSession(sessionId), body }));
  const preview = useSWR(
    !isRunning && ["rewind", id, sessionId, request],
    () => post({ ...request, dryRun: true }),
    { keepPreviousData: true },
  );
  const plan = isRunning ? undefined : preview.data;

  async function confirm(shown: RewindPlan): Promise<void> {
    const attached = attachedAfter(shown.toSeq);
    const done = await post({ ...request, ifSeq: shown.seq }).catch((error: unknown) => {
      void preview.mutate();
      throw error;
    });
    closeDialog();
    go(sessionPath(sessionId));
    announce(shown.undoes ? words.undone : words.done);
    returnPrompt(sessionId, done, attached);
  }

  const actions = (
    <>
      <Button onClick={closeDialog}>{shared.cancel}</Button>
      {isRunning && !isReadOnly && <Button onClick={stopRun}>{words.stop}</Button>}
      {plan && !isReadOnly && (
        <Button
          ref={takeFocus}
          look="primary"
          disabled={preview.isLoading || !!preview.error}
          onClick={() => attempt(() => confirm(plan))}
        >
          {isBusy && <Spinner />}
          {plan.undoes ? words.undoVerb : words.verb}
        </Button>
      )}
    </>
  );
  const title = plan?.undoes ? words.undoTitle : plan ? words.title(plan.toSeq) : words.verb;
  const refusal = preview.error ? describeError(preview.error) : problem;
  return (
    <Dialog label={title} onClose={closeDialog} actions={actions} className={styles.wide}>
      {isReadOnly && <Note tone="warning">{readOnly.rewind}</Note>}
      {isRunning && !isReadOnly && <Note tone="warning">{words.running}</Note>}
      {plan && (
        <div className={styles.scopes}>
          <Choices<RewindScope>
            aria-label={words.scope}
            aria-describedby={id}
            value={scope ?? plan.scope}
            choices={SCOPES.map((value) => ({ value, label: words.scopes[value] }))}
            onChange={setScope}
          />
        </div>
      )}
      <div id={id} aria-busy={preview.isLoading} className={styles.contents}>
        {plan && !preview.error && <RewindPreview plan={plan} />}
      </div>
      {(includeUnattributed || plan?.conflicts.some(({ reason }) => reason === "unattributed")) && (
        <Toggle
          {...words.unattributed}
          isOn={includeUnattributed}
          onChange={setIncludeUnattributed}
        />
      )}
      {!plan && preview.isLoading && <Loading />}
      <Problem>{refusal && asSentence(refusal)}</Problem>
    </Dialog>
  );
}
