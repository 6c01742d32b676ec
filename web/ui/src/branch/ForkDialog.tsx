// Starts a fork and moves to it. Before a prompt, that prompt can be edited and sent again.

import { type ReactNode, useId, useState } from "react";
import useSWR from "swr";
import { api, call, inSession, newRequestId } from "../api/client";
import type { DataFile, Fork, TranscriptMessage } from "../api/schema";
import { putBack } from "../composer/draft";
import { asAttachments } from "../composer/uploads";
import { isComposing, isTouchScreen, offerFocusToBox } from "../composer/state";
import { Images } from "../conversation/Images";
import { useIsReadOnly } from "../settings/scope";
import { go } from "../sidebar/actions";
import { Problem, useAttempt } from "../sidebar/dialogs/attempt";
import { noteSession, useLists } from "../state/lists";
import { sessionPath } from "../state/place";
import { common } from "../text/common";
import { asSentence } from "../text/format";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Failure, Loading, Spinner } from "../ui/status";
import styles from "./dialogs.module.css";
import { ForkModel } from "./ForkModel";
import { labels } from "./labels";
import { closeDialog, type Point } from "./open";
import { Quote } from "./Quote";
import { tablesAtEnd } from "./returned";
import { text } from "./text";
import { Toggle } from "./Toggle";

const MOST_TABLES = 8;

/** By session and prompt, so that closing the dialog loses no edit. */
const edits = new Map<string, string>();

interface Props {
  sessionId: string;
  point?: Point;
}

export function ForkDialog({ sessionId, point }: Props): ReactNode {
  const words = useText(text).fork;
  const seq = point && ("at" in point ? point.at : point.before);
  const { data, error, mutate } = useSWR(
    seq ? ["message", sessionId, seq] : null,
    ([, sid, at]) => {
      const params = { path: { sid }, query: { before: at + 1, limit: 1 + MOST_TABLES } };
      return call(api.GET("/api/sessions/{sid}/messages", { params }));
    },
    { revalidateOnFocus: false },
  );
  if (seq && !data) {
    return (
      <Dialog label={words.title} onClose={closeDialog} className={styles.wide}>
        {error ? <Failure error={error} onRetry={mutate} /> : <Loading />}
      </Dialog>
    );
  }
  const message = data?.items.find((item) => item.seq === seq)?.message;
  const tables = tablesAtEnd(data?.items.slice(0, -1) ?? []);
  return <Form sessionId={sessionId} point={point} message={message} tables={tables} />;
}

function Form({
  sessionId,
  point,
  message,
  tables,
}: Props & { message?: TranscriptMessage; tables: DataFile[] }): ReactNode {
  const words = useText(text).fork;
  const { cancel } = useText(common);
  const { readOnly } = useText(labels);
  const isReadOnly = useIsReadOnly();
  const form = useId();
  const editKey = JSON.stringify([sessionId, point]);
  const prompt = point && "before" in point && message?.role === "user" ? message : undefined;
  const images = prompt?.attachments ?? [];
  const [written, setWritten] = useState(
    edits.get(editKey) ?? prompt?.display ?? prompt?.text ?? "",
  );
  const [model, setModel] = useState<string>();
  const [worktree, setWorktree] = useState(false);
  const { attempt, isBusy, problem } = useAttempt();
  const canSend = written.trim() !== "" || images.length + tables.length > 0;

  async function fork(then: "send" | "keep"): Promise<void> {
    const body: Fork = { ...point, model, worktree };
    if (then === "send") {
      const attachments = images.map(({ hash }) => hash);
      body.prompt = {
        requestId: newRequestId(),
        text: written.trimEnd(),
        attachments,
        datasets: tables,
      };
    }
    const made = await call(
      api.POST("/api/sessions/{sid}/fork", { ...inSession(sessionId), body }),
    );
    // What the stream has said of it is newer.
    if (!(made.id in useLists.getState().sessions)) noteSession(made);
    if (then === "keep") putBack(made.id, { text: written, images: asAttachments(images), tables });
    edits.delete(editKey);
    closeDialog();
    go(sessionPath(made.id));
    setTimeout(offerFocusToBox);
  }

  const actions = (
    <>
      <Button onClick={closeDialog}>{cancel}</Button>
      {prompt && (
        <Button onClick={() => attempt(() => fork("keep"))}>{words.withoutSending}</Button>
      )}
      <Button
        data-autofocus={!prompt || undefined}
        look="primary"
        type="submit"
        form={form}
        disabled={prompt && !canSend}
      >
        {isBusy && <Spinner />}
        {prompt ? words.andSend : words.verb}
      </Button>
    </>
  );
  const where = !point
    ? words.whole
    : "at" in point
      ? words.upTo(point.at)
      : words.before(point.before);
  return (
    <Dialog
      label={prompt ? words.editTitle : words.title}
      onClose={closeDialog}
      actions={actions}
      className={styles.wide}
    >
      <form
        id={form}
        className={styles.contents}
        onSubmit={(event) => {
          event.preventDefault();
          if (!prompt || canSend) attempt(() => fork(prompt ? "send" : "keep"));
        }}
      >
        <p className={styles.remark}>
          {prompt ? words.beforePrompt : where} {words.parentStays}
        </p>
        {message?.role === "assistant" && message.text && <Quote text={message.text} />}
        <Images images={images} />
        {prompt && (
          <textarea
            data-autofocus
            aria-label={words.prompt}
            dir="auto"
            rows={5}
            className={styles.prompt}
            value={written}
            onFocus={({ target, relatedTarget }) => {
              if (!relatedTarget?.closest("form")) target.selectionStart = written.length;
            }}
            onChange={({ target }) => {
              edits.set(editKey, target.value);
              setWritten(target.value);
            }}
            onKeyDown={(event) => {
              const isNewLine = event.shiftKey || isTouchScreen();
              if (event.key !== "Enter" || isNewLine || isComposing(event.nativeEvent)) return;
              event.preventDefault();
              event.currentTarget.form?.requestSubmit();
            }}
          />
        )}
      </form>
      <ForkModel sessionId={sessionId} chosen={model} onChoose={setModel} />
      <Toggle
        label={words.worktree}
        detail={isReadOnly ? readOnly.worktree : worktree ? words.ownFiles : words.sharedFiles}
        isOn={worktree}
        isDisabled={isReadOnly}
        onChange={setWorktree}
      />
      <Problem>{problem && asSentence(problem)}</Problem>
    </Dialog>
  );
}
