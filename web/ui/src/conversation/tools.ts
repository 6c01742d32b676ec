// How a tool call is named, and what is said of how it went.

import {
  BookOpen,
  Braces,
  Brain,
  ChartColumn,
  FileDiff,
  FilePen,
  FilePlus,
  FileText,
  FolderTree,
  GitBranch,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestionMark,
  Network,
  Package,
  Plug,
  Search,
  SquareActivity,
  SquareTerminal,
  Table2,
  Wrench,
} from "lucide-react";
import type { ToolResult } from "../api/schema";
import { formatDuration } from "../text/format";
import type { ToolCall } from "./rows";
import type { Words } from "./text";

/** Only a command says how long it took when that is less than this. */
const NOTABLE_MS = 1_000;

const ICONS = new Map<string, LucideIcon>([
  ["read_file", FileText],
  ["list_files", FolderTree],
  ["search_text", Search],
  ["git_status", GitBranch],
  ["git_diff", FileDiff],
  ["write_file", FilePlus],
  ["edit_file", FilePen],
  ["shell", SquareTerminal],
  ["run_process", SquareTerminal],
  ["bg_run", SquareActivity],
  ["bg_list", SquareActivity],
  ["bg_output", SquareActivity],
  ["bg_stop", SquareActivity],
  ["ask_user_question", MessageCircleQuestionMark],
  ["todo_write", ListChecks],
  ["task", Network],
  ["task_status", Network],
  ["task_wait", Network],
  ["task_stop", Network],
  ["task_merge", Network],
  ["send_message", Network],
]);

/** By the first word of the name. */
const FAMILY_ICONS = new Map<string | undefined, LucideIcon>([
  ["skill", BookOpen],
  ["memory", Brain],
  ["mcp", Plug],
  ["artifact", Package],
  ["data", Table2],
  ["dashboard", ChartColumn],
  ["python", Braces],
  ["js", Braces],
  ["forge", BookOpen],
  ["browser", Globe],
  ["webfetch", Globe],
  ["websearch", Globe],
]);

export interface Fact {
  text: string;
  tone?: "success" | "warning" | "danger";
  /** It gives way when the line is short of room. */
  isMinor?: boolean;
}

export function toolIcon(name: string): LucideIcon {
  return ICONS.get(name) ?? FAMILY_ICONS.get(name.split("_")[0]) ?? Wrench;
}

/** `Read` for `read_file`, and `Fetch page` for a `fetch_page` that has no name of its own. */
export function toolTitle(name: string, words: Words): string {
  const spaced = name.replace(/^mcp_/, "").replace(/[_-]+/g, " ").trim();
  return words.tools.get(name) ?? spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function isCommand(name: string): boolean {
  return name === "shell" || name === "run_process";
}

/** A `!command`, which the user ran in order to see its output. */
export function isUsersOwn(call: ToolCall): boolean {
  return call.id.startsWith("user_");
}

export function factsOf({ result, movedTo }: ToolCall, words: Words): Fact[] {
  if (!result) return [];
  const { outcome, ui, tests, remark, durationMs } = result;
  const exitCode = ui?.kind === "terminal" ? ui.exitCode : undefined;
  const hasExited = typeof exitCode === "number";
  const facts: Fact[] = [];
  if (outcome === "failed") {
    facts.push({
      text: exitCode ? words.exit(exitCode) : (remark ?? words.outcomes.failed),
      tone: "danger",
    });
  } else if (outcome !== "succeeded") {
    const isOdd = outcome === "denied" || outcome === "invalid" || outcome === "interrupted";
    facts.push({ text: words.outcomes[outcome], tone: isOdd ? "warning" : undefined });
    if (remark) facts.push({ text: remark, isMinor: true });
  } else if (hasExited) {
    facts.push({ text: words.exit(exitCode) });
  } else if (remark) {
    facts.push({ text: remark });
  } else if (ui?.kind === "diff") {
    facts.push(
      { text: `+${ui.added}`, tone: "success" },
      { text: `−${ui.removed}`, tone: "danger" },
    );
  }
  if (tests?.failed) facts.push({ text: words.testsFailed(tests.failed), tone: "danger" });
  if (tests?.passed) facts.push({ text: words.testsPassed(tests.passed), tone: "success" });
  if (tests?.skipped) facts.push({ text: words.testsSkipped(tests.skipped), isMinor: true });
  if (movedTo) facts.push({ text: words.endedIn(movedTo), isMinor: true });
  if (
    durationMs >= (ui?.kind === "terminal" && result.name !== "bg_run" ? 1 : NOTABLE_MS) &&
    outcome !== "denied"
  ) {
    facts.push({ text: formatDuration(durationMs), isMinor: true });
  }
  return facts;
}

/** What the model was given. */
export function textOf(result: ToolResult): string {
  return result.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
