import { expect, test } from "vitest";
import type { CommandInfo } from "../api/schema";
import { classify, matchCommands, mention, triggerAt } from "./syntax";

test.each([
  ["/Model  a/b ", { kind: "command", name: "model", args: "a/b" }],
  ["/btw one\ntwo", { kind: "command", name: "btw", args: "one\ntwo" }],
  ["/mcp:a.b:ask x", { kind: "command", name: "mcp:a.b:ask", args: "x" }],
  ["! ls -a", { kind: "shell", command: "ls -a" }],
  ["/usr/bin/x fails", { kind: "prompt" }],
  ["/notes.md is stale", { kind: "prompt" }],
  [" /etc is full", { kind: "prompt" }],
  ["!", { kind: "prompt" }],
])("classifies %j", (text, typed) => expect(classify(text)).toEqual(typed));

test.each([
  ["/mo|", { kind: "command", query: "mo", start: 0 }],
  ["/skill:p|", { kind: "command", query: "skill:p", start: 0 }],
  ["see @src/a| now", { kind: "path", query: "src/a", start: 4 }],
  ["/goal pa|", { kind: "arguments", query: "goal pa", start: 0 }],
  ["/goal pa| and more", undefined],
  ["/usr/|", undefined],
  ["a /mo|", undefined],
  ["me@example|", undefined],
  ["@a |", undefined],
])("completes %j", (text, trigger) =>
  expect(triggerAt(text.replace("|", ""), text.indexOf("|"))).toEqual(trigger),
);

test("ranks commands by name or alias, without the terminal's", () => {
  const command = (name: string, rest = {}): CommandInfo => ({
    ...{ name, aliases: [], description: "", runsIn: "client" },
    ...rest,
  });
  const commands = [
    command("renew"),
    command("newest"),
    command("clear", { aliases: ["new"] }),
    command("news", { terminalOnly: true }),
    command("help"),
  ];
  const names = matchCommands(commands, "NEW").map(({ name }) => name);
  expect(names).toEqual(["clear", "newest", "renew"]);
});

test("mentions a path so that it stays one word", () => {
  expect(["a.ts", "src/", "my file"].map(mention)).toEqual(["@a.ts ", "@src/", '@"my file" ']);
});
