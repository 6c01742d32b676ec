// Reads what is typed: whether it is a prompt or a command, and what could complete it.

import type { CommandInfo } from "../api/schema";

export type Typed =
  | { kind: "prompt" }
  | { kind: "shell"; command: string }
  | { kind: "command"; name: string; args: string };

/** A first word with a second slash or a dot is a path, so its message is a prompt. */
export function classify(text: string): Typed {
  const [, name, args = ""] = /^\/([\w-]+(?::\S*)?)(\s.*)?$/s.exec(text) ?? [];
  if (name) return { kind: "command", name: name.toLowerCase(), args: args.trim() };
  const command = text.startsWith("!") && text.slice(1).trim();
  return command ? { kind: "shell", command } : { kind: "prompt" };
}

export interface Trigger {
  kind: "command" | "arguments" | "path";
  query: string;
  /** Where its `/` or `@` is. */
  start: number;
}

const MAX_QUERY_CHARS = 200;

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const word = /\S*$/.exec(text.slice(Math.max(0, caret - MAX_QUERY_CHARS), caret))?.[0] ?? "";
  if (word.length === MAX_QUERY_CHARS) return undefined;
  const found = { query: word.slice(1), start: caret - word.length };
  if (found.start === 0 && /^\/([\w-]+(:\S*)?)?$/.test(word)) return { kind: "command", ...found };
  if (word.startsWith("@")) return { kind: "path", ...found };
  const isAtEnd = caret === text.length && caret < MAX_QUERY_CHARS;
  return isAtEnd && /^\/[a-z]+ .*$/i.test(text)
    ? { kind: "arguments", query: text.slice(1), start: 0 }
    : undefined;
}

export function namesOf(command: CommandInfo): string[] {
  return [command.name, ...command.aliases];
}

/** An exact name first, then those that start with the query, then those that hold it. */
export function matchCommands(commands: CommandInfo[], typed: string): CommandInfo[] {
  const query = typed.toLowerCase();
  const tests = [
    (name: string) => name === query,
    (name: string) => name.startsWith(query),
    (name: string) => name.includes(query),
  ];
  const ranked = tests.flatMap((test) => commands.filter((command) => namesOf(command).some(test)));
  return [...new Set(ranked)].filter((command) => !command.terminalOnly);
}

/** A folder gets no space after it, so that completion goes on inside it. */
export function mention(path: string): string {
  if (/\s/.test(path)) return `@"${path}" `;
  return path.endsWith("/") ? `@${path}` : `@${path} `;
}
