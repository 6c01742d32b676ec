// The projects and sessions that the sidebar lists, and whether the gateway can be reached.

import { mutate } from "swr";
import { create } from "zustand";
import { api, ApiError, call } from "../api/client";
import type { GatewayInfo, SessionSummary, WorkspaceInfo } from "../api/schema";
import { follow } from "../api/stream";

const RECENT_SESSIONS = 300;
const PROJECT_PAGE = 50;
const LARGEST_PAGE = 1_000;

export type Link = "connecting" | "live" | "broken" | "signedOut";

/** How far back a list has been read. Both are absent once it has been read to its end. */
export interface Reach {
  cursor?: string;
  /** No session that was used later than this is missing. */
  until?: string;
}

interface Lists {
  link: Link;
  /** Absent until the lists have first been loaded. */
  gateway?: GatewayInfo;
  workspaces: Record<string, WorkspaceInfo>;
  /** The recent ones, those that were paged in, and all that are pinned, grouped or owe work. */
  sessions: Record<string, SessionSummary>;
  /** The last that was heard of each session that has been deleted since the page loaded. */
  deleted: Record<string, SessionSummary>;
  reach: Reach;
  /** By workspace, for those that have been paged. */
  reaches: Record<string, Reach>;
}

export const useLists = create<Lists>(() => ({
  link: "connecting",
  workspaces: {},
  sessions: {},
  deleted: {},
  reach: {},
  reaches: {},
}));

/** Returns the function that stops it. */
export function followLists(): () => void {
  return follow(
    { lists: "true" },
    {
      frame(frame) {
        const isRetry = frame.t === "ping" && useLists.getState().link === "broken";
        if (frame.t === "hello" || frame.t === "resync" || isRetry) reloadLists();
        if (frame.t === "session_status") noteArrival(frame.session);
        if (frame.t === "workspace_changed") noteWorkspace(frame.workspace);
        if (frame.t === "catalog_changed" || frame.t === "workspace_changed") refetchAll();
      },
      // A refused WebSocket does not say why, and a plain request does.
      broken: () => void call(api.GET("/api/gateway")).catch(noteBreak),
    },
  );
}

let latestLoad: AbortController | undefined;

export function reloadLists(): void {
  latestLoad?.abort();
  latestLoad = new AbortController();
  void load(latestLoad.signal).catch(noteBreak);
}

export function noteSession(session: SessionSummary): void {
  useLists.setState(({ sessions, deleted }) => {
    if (!session.deleted)
      return session.id in deleted ? {} : { sessions: { ...sessions, [session.id]: session } };
    return {
      sessions: byId(Object.values(sessions).filter(({ id }) => id !== session.id)),
      deleted: { [session.id]: session, ...deleted },
    };
  });
}

/** Like `noteSession`, but an import may bring back a session that was deleted and erased. */
export function noteArrival(session: SessionSummary): void {
  const { [session.id]: former, ...deleted } = useLists.getState().deleted;
  if (former && session.imported && !session.deleted) useLists.setState({ deleted });
  noteSession(session);
}

export function noteWorkspace(workspace: WorkspaceInfo): void {
  useLists.setState(({ workspaces }) => ({
    workspaces: { ...workspaces, [workspace.id]: workspace },
  }));
}

/** No event tells of a folder that has gone, or of a configuration file that was edited. */
export async function reloadWorkspaces(signal?: AbortSignal): Promise<void> {
  const before = useLists.getState().workspaces;
  const { items } = await call(api.GET("/api/workspaces", { signal }));
  useLists.setState(({ workspaces }) => ({ workspaces: merge(items, before, workspaces) }));
}

/** Reads the next page of a project's sessions. */
export async function loadOlderSessions(workspace: string, signal: AbortSignal): Promise<void> {
  const { cursor } = useLists.getState().reaches[workspace] ?? {};
  const { reach } = await loadSessions({ workspace, cursor, limit: PROJECT_PAGE }, signal);
  useLists.setState(({ reaches }) => ({ reaches: { ...reaches, [workspace]: reach } }));
}

export function owesWork({ status }: SessionSummary): boolean {
  return status !== "idle" && status !== "error" && status !== "unknown";
}

async function load(signal: AbortSignal): Promise<void> {
  const before = useLists.getState();
  const [gateway, , recent] = await Promise.all([
    call(api.GET("/api/gateway", { signal })),
    reloadWorkspaces(signal),
    loadSessions({ limit: RECENT_SESSIONS }, signal),
  ]);
  useLists.setState({ link: "live", gateway, reach: recent.reach, reaches: {} });
  if (before.gateway) refetchAll();

  const seen = new Set(recent.ids);
  if (recent.reach.cursor) {
    const prominent = await loadSessions({ prominent: true, limit: LARGEST_PAGE }, signal);
    prominent.ids.forEach((id) => seen.add(id));
  }
  const isStillThere = (row: SessionSummary) => seen.has(row.id) || before.sessions[row.id] !== row;
  useLists.setState(({ sessions }) => ({
    sessions: byId(Object.values(sessions).filter(isStillThere)),
  }));
}

async function loadSessions(
  query: { workspace?: string; prominent?: boolean; cursor?: string; limit: number },
  signal: AbortSignal,
): Promise<{ ids: string[]; reach: Reach }> {
  const before = useLists.getState().sessions;
  const { items, next } = await call(
    api.GET("/api/sessions", { params: { query: { ...query, archived: "all" } }, signal }),
  );
  useLists.setState(({ sessions, deleted }) => {
    const kept = items.filter((row) => !(row.id in deleted));
    return { sessions: merge(kept, before, sessions) };
  });
  return {
    ids: items.map(({ id }) => id),
    reach: next ? { cursor: next, until: items.at(-1)?.updatedAt } : {},
  };
}

/** What the stream changed while the list was on its way may be newer than the list. */
function merge<T extends { id: string }>(
  loaded: T[],
  before: Record<string, T>,
  now: Record<string, T>,
): Record<string, T> {
  return { ...now, ...byId(loaded.filter(({ id }) => before[id] === now[id])) };
}

function noteBreak(cause: unknown): void {
  if (!(cause instanceof ApiError)) return;
  useLists.setState({ link: cause.code === "unauthorized" ? "signedOut" : "broken" });
}

function refetchAll(): void {
  // A new link would load its frame again, and lose what is typed there.
  void mutate((key) => !(Array.isArray(key) && key[0] === "link"));
}

function byId<T extends { id: string }>(rows: T[]): Record<string, T> {
  return Object.fromEntries(rows.map((row) => [row.id, row]));
}
