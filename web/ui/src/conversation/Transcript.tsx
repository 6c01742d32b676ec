// Shows a conversation from its props alone, so that it can be live or replayed.

import clsx from "clsx";
import { lazy, memo, type ReactNode, type Ref, useMemo, useState } from "react";
import type { Messages, RunningCall } from "../api/schema";
import type { Live } from "../state/fold";
import type { Note } from "../state/session";
import { useText } from "../text/text";
import { Guard } from "../ui/status";
import { createFolds, FoldsContext } from "./folds";
import { Answer, UserMessage } from "./messages";
import { CompactionMark, ContextRow, HostInputRow, NoteCard, Notice, ThinkRow } from "./asides";
import { estimateHeight, layOut, type Row, rowAt } from "./rows";
import { text } from "./text";
import { ToolRow } from "./ToolRow";
import styles from "./Transcript.module.css";
import { type LogHandle, VirtualLog } from "./VirtualLog";

const ResultCard = lazy(() => import("../artifacts/ResultCard"));
const PlanCard = lazy(() => import("../plans/PlanCard"));

interface Props {
  messages: Messages;
  live: Live;
  calls: RunningCall[];
  notes: Note[];
  /** Folders inside it are shown relative to it. */
  workspace: string;
  /** The folder that runs start in, from which tools name their files. */
  cwd?: string;
  /** The last event that a fork shares with its parent. */
  forkedAtSeq?: number;
  /** The message to load, bring into view and mark. */
  markedSeq?: number;
  onLoadOlder(): Promise<void>;
  onDismissNote?(id: number): void;
  footer?: ReactNode;
  ref?: Ref<LogHandle>;
}

export function Transcript({
  messages: { items, hasMore },
  live,
  calls,
  notes,
  workspace,
  cwd = workspace,
  forkedAtSeq,
  markedSeq,
  onLoadOlder,
  onDismissNote,
  footer,
  ref,
}: Props): ReactNode {
  const words = useText(text);
  const [folds] = useState(createFolds);
  const [openedAtSeq] = useState(items.at(-1)?.seq ?? 0);
  const isThinking = /\S/.test(live.reasoning);
  const isAnswering = /\S/.test(live.text);
  const rows = useMemo(
    () =>
      layOut({
        items,
        calls,
        notes,
        isThinking,
        isAnswering,
        openedAtSeq,
        workspace,
        cwd,
        forkedAtSeq,
      }),
    [items, calls, notes, isThinking, isAnswering, openedAtSeq, workspace, cwd, forkedAtSeq],
  );
  const isSought = hasMore && markedSeq !== undefined && markedSeq < (items[0]?.seq ?? 0);
  const marked = useMemo(
    () => (markedSeq === undefined || isSought ? undefined : rowAt(rows, markedSeq)?.key),
    [rows, markedSeq, isSought],
  );
  return (
    <FoldsContext value={folds}>
      <VirtualLog
        ref={ref}
        label={words.conversation}
        className={styles.column}
        rows={rows}
        estimate={estimateHeight}
        earlier={{ hasMore, isSought, label: words.earlier, load: onLoadOlder }}
        reveal={marked}
        footer={footer}
      >
        {(row) => (
          <RowView
            row={row}
            inFlight={row.item ? "" : textInFlight(row, live)}
            isMarked={row.key === marked}
            onDismissNote={onDismissNote}
          />
        )}
      </VirtualLog>
    </FoldsContext>
  );
}

function textInFlight(row: Row, live: Live): string {
  if (row.kind === "tool") return live.output[row.call.id] ?? "";
  return row.kind === "think" ? live.reasoning : row.kind === "answer" ? live.text : "";
}

interface RowProps extends Pick<Props, "onDismissNote"> {
  row: Row;
  inFlight: string;
  isMarked: boolean;
}

const RowView = memo(function RowView(props: RowProps): ReactNode {
  const { row, isMarked } = props;
  return (
    <div
      className={clsx(styles.row, row.item?.compacted && styles.compacted)}
      aria-current={isMarked || undefined}
    >
      <Guard>{contentOf(props)}</Guard>
    </div>
  );
});

function contentOf({ row, inFlight, isMarked, onDismissNote }: RowProps): ReactNode {
  const fold = { foldKey: row.key, startsOpen: isMarked };
  switch (row.kind) {
    case "user":
      return <UserMessage text={row.text} images={row.images} item={row.item} {...fold} />;
    case "host":
      return <HostInputRow source={row.source} summary={row.summary} text={row.text} {...fold} />;
    case "think":
      return <ThinkRow text={row.text ?? inFlight} isLive={!row.item} {...fold} />;
    case "answer":
      return <Answer text={row.text ?? inFlight} item={row.item} isFinal={row.isFinal} />;
    case "tool":
      return <ToolRow call={row.call} item={row.item} output={inFlight} {...fold} />;
    case "plan":
      return <PlanCard {...row.plan} />;
    case "context":
      return <ContextRow sources={row.sources} text={row.text} {...fold} />;
    case "notice":
      if (row.card && row.card.t !== "unknown")
        return (
          <Guard>
            <ResultCard card={row.card} />
          </Guard>
        );
      return <Notice level={row.level} text={row.text} seq={row.item?.seq} />;
    case "note":
      return <NoteCard note={row.note} onDismiss={onDismissNote} />;
    case "compaction":
      return <CompactionMark />;
  }
}
