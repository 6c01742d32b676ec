// What is written and not yet sent. Each session, and each project's new session, has its own.

import type { StoreApi, UseBoundStore } from "zustand";
import type { DataFile, Preset, SandboxMode } from "../api/schema";
import { useLists } from "../state/lists";
import { navigate, sessionPath, usePlace } from "../state/place";
import { createKept } from "../state/storage";
import { focusBox, messageBox } from "./state";

export interface Attachment {
  hash: string;
  name: string;
}

export interface Message {
  text: string;
  images: Attachment[];
  tables?: DataFile[];
}

export interface Choices {
  agent?: string;
  model?: string;
  effort?: string;
  preset?: Preset;
  sandbox?: SandboxMode;
}

export interface Draft extends Message {
  /** A send that may have arrived after all. The same message goes again under the same id. */
  unconfirmed: { requestId: string; fingerprint: string } | null;
  /** Set while `text` is an earlier prompt. */
  walk: { stepsBack: number; unsent: string } | null;
  /** For a session that is yet to be made. */
  choices: Choices & { worktree?: boolean };
}

// Null, since a field that is undefined would not reach other tabs.
export const EMPTY_DRAFT: Draft = {
  text: "",
  images: [],
  tables: [],
  unconfirmed: null,
  walk: null,
  choices: {},
};

type DraftStore = UseBoundStore<StoreApi<Draft>>;

const stores = new Map<string, DraftStore>();

/** `owner` is the id of a session or a project. Drafts are stored apart, so no tab overwrites another's. */
export function draftOf(owner: string): DraftStore {
  const store = stores.get(owner) ?? createKept(`draft.${owner}`, EMPTY_DRAFT);
  stores.set(owner, store);
  return store;
}

/** Empty until the page knows its project. */
export function useOwner(): string {
  const { sessionId, workspaceId } = usePlace();
  return sessionId ?? workspaceId ?? "";
}

export function currentOwner(): string {
  const [, , id] = location.pathname.split("/");
  return id || (useLists.getState().gateway?.workspaceId ?? "");
}

/** For what the user gives a page that is still loading. */
export function onceOwnerIsKnown(then: (owner: string) => void): void {
  const stop = useLists.subscribe(() => {
    const owner = currentOwner();
    if (!owner) return;
    stop();
    then(owner);
  });
}

/** Adds text to the open draft, and gives the composer the focus. */
export function insertInDraft(text: string): void {
  const owner = currentOwner();
  draftOf(owner).setState((draft) => ({
    text: draft.text + (/\S$/.test(draft.text) ? " " : "") + text,
  }));
  if (!messageBox.current) navigate(sessionPath(owner));
  focusBox();
}

/** Puts a message in a draft, ahead of anything written since. */
export function putBack(owner: string, message: Message): void {
  draftOf(owner).setState(({ text, images, tables = [] }) => ({
    text: [message.text, text].filter(Boolean).join("\n"),
    images: withoutRepeats([...message.images, ...images]),
    tables: [...(message.tables ?? []), ...tables],
  }));
}

export function isEmpty({ text, images, tables = [] }: Message): boolean {
  return !text.trim() && images.length + tables.length === 0;
}

export function withoutRepeats(images: Attachment[]): Attachment[] {
  return [...new Map(images.map((image) => [image.hash, image])).values()];
}

// A deleted session's draft goes with it, unless the user is looking at it.
useLists.subscribe(({ deleted }, before) => {
  if (deleted === before.deleted) return;
  for (const { id, workspaceId } of Object.values(deleted)) {
    const draft = draftOf(id).getState();
    draftOf(id).setState(EMPTY_DRAFT);
    if (id === currentOwner() && !document.hidden) putBack(workspaceId, draft);
  }
});
