// Sends what the user submits, one at a time and in order. What fails goes back to its draft.

import { create } from "zustand";
import { agentSwitched } from "../agents/choose";
import { api, ApiError, call, inSession, newRequestId } from "../api/client";
import type { CommandInfo, Delivery, Prompt } from "../api/schema";
import { noteSession, useLists } from "../state/lists";
import { navigate, type Place, sessionPath } from "../state/place";
import { describeError, toastError } from "../state/toasts";
import { asSentence } from "../text/format";
import { currentText } from "../text/text";
import { runCommand } from "./commands";
import { currentOwner, draftOf, EMPTY_DRAFT, isEmpty, type Message, putBack } from "./draft";
import { remember } from "./history";
import { isUploading } from "./uploads";
import { refuse } from "./state";
import { classify } from "./syntax";
import { text } from "./text";

const MAX_PROMPT_CHARS = 200_000;

export interface Outgoing extends Message, Pick<Place, "sessionId" | "workspaceId"> {
  requestId: string;
  delivery: Delivery;
  /** The registry, if it has been loaded. */
  commands?: CommandInfo[];
}

/** The first is on its way. */
export const useOutbox = create<{ queue: Outgoing[] }>(() => ({ queue: [] }));

export function submit(how: Omit<Outgoing, keyof Message | "requestId">): void {
  const words = currentText(text);
  const owner = ownerOf(how);
  const draft = draftOf(owner).getState();
  const isPrompt = classify(draft.text).kind === "prompt";
  const [sent, kept] = isPrompt ? [draft, EMPTY_DRAFT] : [EMPTY_DRAFT, draft];
  const message = { text: draft.text.trimEnd(), images: sent.images, tables: sent.tables };
  if (isPrompt && isUploading(owner)) return refuse(words.stillUploading);
  if (isEmpty(message)) return;
  // The host counts characters, of which some take two units here.
  if (message.text.length > MAX_PROMPT_CHARS) {
    const { length } = [...message.text];
    if (length > MAX_PROMPT_CHARS) return refuse(words.tooLong(length, MAX_PROMPT_CHARS));
  }
  const retried = draft.unconfirmed?.fingerprint === fingerprint(message) && draft.unconfirmed;
  const requestId = retried ? retried.requestId : newRequestId();
  refuse();
  remember(message.text);
  draftOf(owner).setState({
    text: draft.walk?.unsent ?? "",
    images: kept.images,
    tables: kept.tables,
    unconfirmed: retried ? null : draft.unconfirmed,
    walk: null,
  });
  const { queue } = useOutbox.getState();
  useOutbox.setState({ queue: [...queue, { ...how, ...message, requestId }] });
  if (queue.length === 0) void drain();
}

export function ownerOf({
  sessionId,
  workspaceId,
}: Pick<Place, "sessionId" | "workspaceId">): string {
  return sessionId ?? workspaceId ?? "";
}

async function drain(): Promise<void> {
  for (let next = first(); next; next = first()) {
    try {
      await send(next);
      useOutbox.setState(({ queue }) => ({
        queue: queue.filter((other) => other.requestId !== next.requestId),
      }));
    } catch (error) {
      const isHere = ownerOf(first() ?? next) === currentOwner();
      recall();
      if (isHere) refuse(explain(error, next));
      else toastError(error);
    }
  }
}

/** The host's advice is for a terminal, and the start page has the form to connect with. */
function explain(error: unknown, outgoing: Outgoing): string {
  const isFirstRun = !outgoing.sessionId && !draftOf(ownerOf(outgoing)).getState().choices.model;
  const hasNoModel = error instanceof ApiError && error.code === "provider_not_configured";
  return isFirstRun && hasNoModel
    ? currentText(text).connectFirst
    : asSentence(describeError(error));
}

function first(): Outgoing | undefined {
  return useOutbox.getState().queue[0];
}

async function send(outgoing: Outgoing): Promise<void> {
  const { sessionId, text } = outgoing;
  await agentSwitched();
  const typed = classify(text);
  const needSession = async () => sessionId ?? createSession(ownerOf(outgoing));
  const sendAsPrompt = () => sendPrompt(outgoing);
  if (typed.kind === "command")
    return runCommand({ ...outgoing, ...typed, needSession, sendAsPrompt });
  if (typed.kind === "shell") {
    const body = { command: typed.command };
    await call(api.POST("/api/sessions/{sid}/shell", { ...inSession(await needSession()), body }));
    return;
  }
  await sendAsPrompt();
}

async function sendPrompt(outgoing: Outgoing): Promise<void> {
  const { sessionId, requestId, text, images, tables: datasets, delivery } = outgoing;
  const body = { requestId, text, delivery, datasets, attachments: images.map(({ hash }) => hash) };
  // Together, so that a refused prompt leaves no empty session.
  if (!sessionId) await createSession(ownerOf(outgoing), body);
  else await call(api.POST("/api/sessions/{sid}/prompts", { ...inSession(sessionId), body }));
}

/** Whatever was written or submitted meanwhile moves into it. */
async function createSession(workspace: string, prompt?: Prompt): Promise<string> {
  const draft = draftOf(workspace);
  const body = { workspace, prompt, ...draft.getState().choices };
  const session = await call(api.POST("/api/sessions", { body }));
  // What the stream has said of it is newer.
  if (!(session.id in useLists.getState().sessions)) noteSession(session);
  useOutbox.setState(({ queue }) => ({
    queue: queue.map((outgoing) =>
      ownerOf(outgoing) === workspace ? { ...outgoing, sessionId: session.id } : outgoing,
    ),
  }));
  putBack(session.id, draft.getState());
  if (currentOwner() === workspace) navigate(sessionPath(session.id));
  draft.setState(EMPTY_DRAFT);
  return session.id;
}

function recall(): void {
  for (const outgoing of useOutbox.getState().queue.toReversed()) {
    const unconfirmed = { requestId: outgoing.requestId, fingerprint: fingerprint(outgoing) };
    putBack(ownerOf(outgoing), outgoing);
    draftOf(ownerOf(outgoing)).setState({ unconfirmed });
  }
  useOutbox.setState({ queue: [] });
}

function fingerprint({ text, images, tables = [] }: Message): string {
  return [...images.map(({ hash }) => hash), ...tables.map(({ sha256 }) => sha256), text].join();
}

globalThis.addEventListener?.("pagehide", recall);
