// Slash commands. The host's registry names them, and those that need a screen are carried out here.

import useSWR, { mutate } from "swr";
import { switchAgent } from "../agents/choose";
import { runAgentsCommand } from "../agents/open";
import { openResults } from "../artifacts/open";
import { api, ApiError, call, inSession } from "../api/client";
import type { CommandInfo } from "../api/schema";
import { downloadAs } from "../branch/download";
import { labels } from "../branch/labels";
import { openDialog, openFork, openImport, openRewind } from "../branch/open";
import { viewPlan, viewProof } from "../plans/data";
import { useGoalDialog } from "../goal/state";
import { openPlayer } from "../player/open";
import { useLayout } from "../state/layout";
import { comparePath, navigate, newSessionPath, sessionPath, usePlace } from "../state/place";
import { addNote, useSession } from "../state/session";
import { toast } from "../state/toasts";
import { openSubagent } from "../subagents/open";
import { openTasks } from "../tasks/state";
import { common } from "../text/common";
import { currentText, useText } from "../text/text";
import { copy } from "../ui/CopyButton";
import { openAside } from "./aside";
import { commandText } from "./commandText";
import { currentOwner, draftOf, putBack } from "./draft";
import type { Outgoing } from "./outbox";
import { useComposer } from "./state";
import { namesOf } from "./syntax";
import { text } from "./text";

interface Invocation extends Outgoing {
  name: string;
  args: string;
  /** The session's id, once it has been made if there was none. */
  needSession(): Promise<string>;
  /** Sends what was typed as a prompt, which the host expands. */
  sendAsPrompt(): Promise<void>;
}

/** By name, or by name and arguments. A name alone matches a host's command only without arguments. */
const CARRIED_OUT_HERE = new Map<string, (invocation: Invocation) => unknown>([
  ["help", () => useComposer.setState({ dialog: { kind: "help" } })],
  ["connect", () => useLayout.setState({ settings: "models" })],
  ["settings", () => useLayout.setState({ settings: "general" })],
  ["skills", () => useLayout.setState({ settings: "skills" })],
  ["skills new", () => useLayout.setState({ isSkillBuilderOpen: true })],
  ["plugins", () => useLayout.setState({ settings: "plugins" })],
  ["mcps", () => useLayout.setState({ settings: "mcp" })],
  ["context", (invocation) => navigate(sessionPath(existingSession(invocation), "context"))],
  ["memory", openMemory],
  ["clear", startAnew],
  ["sessions", openSearch],
  ["resume", ({ args }) => (args ? resume(args) : openSearch())],
  ["btw", (invocation) => openAside(existingSession(invocation), invocation.args)],
  ["tasks", () => openTasks()],
  [
    "artifacts",
    (invocation) => openResults(existingSession(invocation), undefined, invocation.args),
  ],
  ["copy", copyLastAnswer],
  ["undo", (invocation) => openRewind(existingSession(invocation), { step: "undo" })],
  ["redo", (invocation) => openRewind(existingSession(invocation), { step: "redo" })],
  ["rewind", (invocation) => openRewind(existingSession(invocation), eventOf(invocation))],
  ["fork", fork],
  ["tree", (invocation) => openDialog({ kind: "family", sessionId: existingSession(invocation) })],
  ["compare", compare],
  ["replay", (invocation) => openPlayer(existingSession(invocation), eventOf(invocation)?.at)],
  ["export", exportSession],
  ["import", () => openImport()],
  ["plan", (invocation) => viewPlan(existingSession(invocation))],
  ["proof", (invocation) => invocation.needSession().then(viewProof)],
  ["model", () => useComposer.setState({ picker: "model" })],
  ["effort", () => useComposer.setState({ picker: "effort" })],
  ["goal edit", editGoal],
  ["permission", openPermissions],
  ["permission full", () => useComposer.setState({ dialog: { kind: "fullAccess" } })],
]);

export const AGENT_PREFIX = "agent:";
const REDACT = "--redact";

/** No reason to make a session. */
const SESSIONLESS = [
  "agents",
  "tools",
  "reload",
  "changelog",
  "gc",
  "skills",
  "mcps",
  "memory",
  "plugins",
  "decisions",
];

export function useCommands(): CommandInfo[] | undefined {
  const descriptions = useText(commandText);
  const { workspaceId } = usePlace();
  const { data } = useSWR(["commands", workspaceId], () => loadCommands(workspaceId), {
    keepPreviousData: true,
  });
  return data?.map((command) => ({
    ...command,
    // A page cannot open a file by its name, so the dialog asks for it.
    usage: command.name === "import" ? undefined : command.usage,
    description: (!command.source && descriptions.get(command.name)) || command.description,
  }));
}

export async function runCommand(invocation: Invocation): Promise<void> {
  if (invocation.name.startsWith(AGENT_PREFIX)) {
    await switchAgent(invocation, invocation.name.slice(AGENT_PREFIX.length));
    if (invocation.args) putBack(currentOwner(), { text: invocation.args, images: [] });
    return;
  }
  const commands = invocation.commands ?? (await loadCommands(invocation.workspaceId));
  const known = commands.find((command) => namesOf(command).includes(invocation.name));
  if (!known) return runUnlisted(invocation);
  if (known.source) return invocation.sendAsPrompt();
  const { name, runsIn } = known;
  if ((name === "agents" || name === "subagents") && openSubagent(invocation.args)) return;
  if (name === "agents" && (await runAgentsCommand(invocation, invocation.args))) return;
  const key =
    runsIn === "client" || name === "artifacts"
      ? name
      : `${name} ${invocation.args}`.trim().toLowerCase();
  const carryOut = CARRIED_OUT_HERE.get(key);
  if (carryOut) return void (await carryOut(invocation));
  if (runsIn === "client") throw new Error(currentText(text).terminalOnly(name));
  const sid = SESSIONLESS.includes(name) ? invocation.sessionId : await invocation.needSession();
  const send = (args: string) => post({ ...invocation, name, args }, sid);
  return send(invocation.args).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.fields.includes("replace"))) throw error;
    useGoalDialog.setState({ replace: () => send(`--replace ${invocation.args}`) });
  });
}

async function loadCommands(workspace?: string): Promise<CommandInfo[]> {
  return (await call(api.GET("/api/commands", { params: { query: { workspace } } }))).items;
}

/** It may be a skill's bare name, or a file that is newer than the list. If not, the host suggests the nearest. */
async function runUnlisted(invocation: Invocation): Promise<void> {
  try {
    await post(invocation, undefined);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.fields.includes("session")) return invocation.sendAsPrompt();
    if (error.code !== "unknown_command") throw error;
    throw new Error(`${error.message}\n${currentText(text).notACommand}`, { cause: error });
  }
}

function openMemory(invocation: Invocation): unknown {
  const { sessionId } = invocation;
  return sessionId ? navigate(sessionPath(sessionId, "memory")) : post(invocation, undefined);
}

async function post(invocation: Invocation, sid: string | undefined): Promise<void> {
  const { requestId, name, args, workspaceId: workspace } = invocation;
  const body = { requestId, name, args };
  const { text: markdown } = await call(
    sid
      ? api.POST("/api/sessions/{sid}/commands", { ...inSession(sid), body })
      : api.POST("/api/commands", { params: { query: { workspace } }, body }),
  );
  if (name === "reload") void mutate(() => true);
  if (!markdown) return;
  const title = `/${name}`;
  if (sid && name !== "changelog" && (await isShown(sid))) addNote(title, markdown);
  else useComposer.setState({ dialog: { kind: "answer", title, markdown } });
}

/** A session that was just made takes a moment to open, and opening it clears its notes. */
function isShown(sid: string): Promise<boolean> {
  return new Promise((resolve) => {
    const stop = useSession.subscribe(check);
    check();
    function check(): void {
      const { view, problem } = useSession.getState();
      const isOpen = view?.overview.session.id === sid;
      if (!isOpen && !problem && currentOwner() === sid) return;
      stop();
      resolve(isOpen);
    }
  });
}

function existingSession({ sessionId }: Invocation): string {
  if (!sessionId) throw new Error(currentText(text).noConversation);
  return sessionId;
}

function editGoal(invocation: Invocation): unknown {
  const editing = useSession.getState().view?.overview.goal;
  if (editing) return useGoalDialog.setState({ editing });
  return post(invocation, existingSession(invocation));
}

function startAnew({ workspaceId }: Invocation): void {
  const session = useSession.getState().view?.overview.session;
  if (!workspaceId || !session) return;
  // A session that was narrowed must not give way to one with all that the launch flags allow.
  const preset = session.preset ?? undefined;
  const choices = {
    agent: session.agent ?? undefined,
    model: session.model ?? undefined,
    effort: session.effort ?? undefined,
    preset,
    sandbox: session.sandbox === "off" ? undefined : (session.sandbox ?? undefined),
  };
  draftOf(workspaceId).setState({ choices });
  navigate(newSessionPath(workspaceId));
}

function openSearch(): void {
  useLayout.setState({ isSearchOpen: true });
}

function openPermissions({ sessionId }: Invocation): void {
  if (sessionId) useLayout.setState({ isPermissionsOpen: true });
  else useComposer.setState({ picker: "preset" });
}

async function resume(startOfId: string): Promise<void> {
  navigate(sessionPath(await wholeId(startOfId)));
}

async function wholeId(start: string): Promise<string> {
  return (await call(api.GET("/api/sessions/{sid}", inSession(start)))).id;
}

async function copyLastAnswer(): Promise<void> {
  const answer = useSession
    .getState()
    .view?.messages.items.map(({ message }) => (message.role === "assistant" ? message.text : ""))
    .findLast(Boolean);
  if (!answer) throw new Error(currentText(text).noAnswer);
  if (await copy(answer)) toast(currentText(common).copied);
}

/** A file name downloads at once. Without one, the dialog asks for the format. */
async function exportSession(invocation: Invocation): Promise<void> {
  const sessionId = existingSession(invocation);
  const words = invocation.args.split(/\s+/);
  const redact = words.includes(REDACT);
  const name = words.filter((word) => word !== REDACT).join(" ");
  if (!name) return openDialog({ kind: "export", sessionId, redact });
  // A misspelt flag must not end in a file that is taken for redacted.
  if (name.startsWith("-") || !(await downloadAs(sessionId, name, redact)))
    throw new Error(currentText(labels).exportUsage);
}

/** The host would refuse a missing event only once the dialog is filled in. */
function fork(invocation: Invocation): void {
  const sid = existingSession(invocation);
  const point = eventOf(invocation);
  const last = useSession.getState().view?.overview.seq;
  if (point && last && (point.at < 1 || point.at > last))
    throw new Error(currentText(labels).noSuchEvent(point.at, last));
  openFork(sid, point);
}

async function compare(invocation: Invocation): Promise<void> {
  const sid = existingSession(invocation);
  navigate(comparePath(sid, invocation.args && (await wholeId(invocation.args))));
}

function eventOf({ name, args }: Invocation): { at: number } | undefined {
  if (!args) return undefined;
  const digits = /^[#@]?(\d{1,15})$/.exec(args)?.[1];
  if (!digits) throw new Error(currentText(labels).notAnEvent(name));
  return { at: Number(digits) };
}
