// Lays a transcript out as rows. What is in flight has the key of the row that it will become.

import type {
  Card,
  Image,
  InputSource,
  Level,
  RunningCall,
  ToolResult,
  TranscriptItem,
} from "../api/schema";
import type { Note } from "../state/session";

export type Row = { key: string; item?: TranscriptItem } & (
  | { kind: "user"; text: string; images: Image[] }
  | { kind: "host"; source: InputSource; summary: string; text: string }
  /** Without `text`, it is in flight. */
  | { kind: "think"; text?: string }
  | { kind: "answer"; text?: string; isFinal: boolean }
  | { kind: "tool"; call: ToolCall }
  | { kind: "plan"; plan: Extract<TranscriptItem["message"], { role: "plan" }> }
  | { kind: "context"; sources: string[]; text: string }
  | { kind: "notice"; level: Level; text: string; card?: Card | null }
  | { kind: "note"; note: Note }
  | { kind: "compaction" }
);

export interface ToolCall {
  id: string;
  name: string;
  label: string;
  /** As the model wrote it. Absent if that message is not loaded, or the user typed the command. */
  input?: string;
  /** Absent while it runs. */
  result?: ToolResult;
  /** The folder that a shell ended in, if it began in another. */
  movedTo?: string;
  /** The file that it read or wrote, within the workspace. */
  file?: string;
}

export interface Source {
  items: TranscriptItem[];
  calls: RunningCall[];
  notes: Note[];
  isThinking: boolean;
  isAnswering: boolean;
  /** The last message when the transcript was opened. Those after it were once in flight. */
  openedAtSeq: number;
  workspace: string;
  cwd: string;
  /** Of a fork. Events up to it may have run in its parent's folder. */
  forkedAtSeq?: number;
}

export function layOut(source: Source): Row[] {
  const rows: Row[] = [];
  const inputs = new Map<string, string>();
  const notes = [...source.notes];
  let folder = source.cwd;
  let previous: TranscriptItem | undefined;

  function addNotes(before: number): void {
    for (let note; notes[0] && notes[0].afterSeq < before && (note = notes.shift());) {
      rows.push({ kind: "note", key: `note ${note.id}`, note });
    }
  }

  function moveOf(seq: number, { name, ui, outcome }: ToolResult): string | undefined {
    const hasRun = outcome === "succeeded" || outcome === "failed";
    if (name !== "shell" || ui?.kind !== "terminal" || !hasRun || ui.cwd === folder) return;
    const inside = within(source.workspace, ui.cwd);
    if (inside === undefined && seq <= (source.forkedAtSeq ?? 0)) return;
    folder = ui.cwd;
    return inside === undefined ? folder : `./${inside}`;
  }

  for (const item of source.items) {
    const { seq, message } = item;
    if (previous?.compacted && !item.compacted)
      rows.push({ kind: "compaction", key: "compaction" });
    addNotes(seq);
    const key = String(seq);
    if (message.role === "user") {
      const text = message.display ?? message.text;
      rows.push({ kind: "user", key, item, text, images: message.attachments ?? [] });
    } else if (message.role === "host") {
      rows.push({ kind: "host", key, item, ...message });
    } else if (message.role === "assistant") {
      const { text, reasoning, calls } = message;
      const place = previous && previous.seq >= source.openedAtSeq ? `after ${previous.seq}` : key;
      for (const call of calls) inputs.set(call.id, call.arguments);
      if (reasoning?.trim())
        rows.push({ kind: "think", key: `think ${place}`, item, text: reasoning });
      if (text.trim()) {
        rows.push({ kind: "answer", key: `answer ${place}`, item, text, isFinal: !calls.length });
      }
    } else if (message.role === "plan") {
      rows.push({ kind: "plan", key, item, plan: message });
    } else if (message.role === "tool" && !isPlanHandedOver(message.result)) {
      const { callId: id, result } = message;
      const { name, label } = result;
      const places = { movedTo: moveOf(seq, result), file: fileOf(result, source) };
      const call = { id, name, label, result, input: inputs.get(id), ...places };
      rows.push({ kind: "tool", key: `call ${id}`, item, call });
    } else if (message.role === "context") {
      const sources = message.sources.map((name) => within(source.workspace, name) ?? name);
      rows.push({ kind: "context", key, item, sources, text: message.text });
    } else if (message.role === "notice") {
      rows.push({ kind: "notice", key, item, ...message });
    }
    previous = item;
  }

  addNotes(Infinity);
  const place = `after ${previous?.seq ?? 0}`;
  if (source.isThinking) rows.push({ kind: "think", key: `think ${place}` });
  if (source.isAnswering) rows.push({ kind: "answer", key: `answer ${place}`, isFinal: false });
  for (const { id, name, label } of source.calls) {
    rows.push({
      kind: "tool",
      key: `call ${id}`,
      call: { id, name, label, input: inputs.get(id) },
    });
  }
  return rows;
}

/** The row that shows this event, or else the next one. An answer is chosen over its reasoning. */
export function rowAt(rows: Row[], seq: number): Row | undefined {
  const found = rows.find(({ item }) => item && item.seq >= seq)?.item;
  return found && rows.findLast(({ item }) => item === found);
}

/** A guess, in pixels, that serves until the row is drawn. */
export function estimateHeight(row: Row): number {
  if (row.kind === "note") return 160;
  if (row.kind === "plan") return 600;
  if (row.kind !== "user" && row.kind !== "answer") return 28;
  const lines = Math.ceil((row.text?.length ?? 0) / 70);
  return 44 + 22 * (row.kind === "user" ? Math.min(lines, 10) : lines);
}

/** The plan and the decision on it both have rows already. */
function isPlanHandedOver({ name, isError }: ToolResult): boolean {
  return name === "exit_plan" && !isError;
}

function fileOf({ name, label, ui, outcome }: ToolResult, source: Source): string | undefined {
  const path = ui?.kind === "diff" ? ui.path : name === "read_file" && label;
  if (!path || outcome !== "succeeded") return;
  return within(source.workspace, path.startsWith("/") ? path : `${source.cwd}/${path}`);
}

function within(folder: string, path: string): string | undefined {
  return `${path}/`.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}
