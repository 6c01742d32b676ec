// Where the user is. The URL is the only record of it.

import { useSearch, usePathname } from "wouter/use-browser-location";
import { useLists } from "./lists";
import { useSession } from "./session";

export { navigate } from "wouter/use-browser-location";

export const TABS = ["conversation", "trajectory", "context", "memory"] as const;
export type Tab = (typeof TABS)[number] | "compare";

export interface Place {
  /** Absent for a session that is yet to be made. */
  sessionId?: string;
  /** The session's, or else the one that a new session would be in. */
  workspaceId?: string;
  tab: Tab;
  /** The event to bring into view. */
  seq?: number;
  /** The session that this one is compared with. */
  otherId?: string;
}

export function usePlace(): Place {
  const [, kind, id, tab, otherId] = usePathname().split("/");
  const seq = Number(new URLSearchParams(useSearch()).get("seq")) || undefined;
  const sessionId = (kind === "s" && id) || undefined;
  const ofOpenSession = useSession(({ view }) => view?.overview.session.workspaceId);
  const known = useLists(({ sessions, gateway }) =>
    sessionId ? sessions[sessionId]?.workspaceId : gateway?.workspaceId,
  );
  const workspaceId = sessionId ? (known ?? ofOpenSession) : (kind === "w" && id) || known;
  if (sessionId && tab === "compare") return { sessionId, workspaceId, tab, otherId };
  return {
    sessionId,
    workspaceId,
    tab: TABS.find((known) => known === tab) ?? "conversation",
    seq,
  };
}

export function sessionPath(id: string, tab: Tab = "conversation", seq?: number | null): string {
  return `/s/${id}${tab === "conversation" ? "" : `/${tab}`}${seq ? `?seq=${seq}` : ""}`;
}

/** With no other, the page that asks for one. */
export function comparePath(id: string, otherId?: string): string {
  return sessionPath(id, "compare") + (otherId ? `/${otherId}` : "");
}

export function newSessionPath(workspaceId: string): string {
  return `/w/${workspaceId}`;
}
