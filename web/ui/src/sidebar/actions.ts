// The changes that the sidebar asks for. A session's new state comes back on the stream, in order.

import { api, ApiError, call, inSession } from "../api/client";
import type { SessionPatch, SessionSummary, WorkspaceInfo, WorkspacePatch } from "../api/schema";
import { leaveApp } from "../plugins/apps";
import { useLayout } from "../state/layout";
import { noteSession, noteWorkspace, useLists } from "../state/lists";
import { navigate } from "../state/place";
import { describeError, toast } from "../state/toasts";
import { currentText } from "../text/text";
import type { Group } from "./state";
import { refusals } from "./text";

export function go(path: string): void {
  leaveApp();
  useLayout.setState({ isDrawerOpen: false });
  if (path !== location.pathname + location.search) navigate(path);
}

export async function patchSession(id: string, body: SessionPatch): Promise<void> {
  await call(api.PATCH("/api/sessions/{sid}", { ...inSession(id), body }));
}

export async function deleteSession(id: string): Promise<void> {
  noteSession(await call(api.DELETE("/api/sessions/{sid}", inSession(id))));
}

/** A pinned session is listed above every group, so it is unpinned to be seen to move. */
export function moveToGroup(session: SessionSummary, group: string): Promise<void> {
  return patchSession(session.id, group && session.pinned ? { group, pinned: false } : { group });
}

/** A group is only a name that its sessions share. An empty name dissolves it. */
export async function renameGroup({ workspaceId, name }: Group, group: string): Promise<void> {
  const members = sessionsOf(workspaceId).filter((session) => session.group === name);
  await Promise.all(members.map(({ id }) => patchSession(id, { group })));
}

export function sessionsOf(workspaceId: string): SessionSummary[] {
  const sessions = Object.values(useLists.getState().sessions);
  return sessions.filter((session) => session.workspaceId === workspaceId);
}

export async function openFolder(path: string): Promise<WorkspaceInfo> {
  const project = await call(api.POST("/api/workspaces", { body: { path } }));
  noteWorkspace(project);
  return project;
}

export async function patchProject(wid: string, body: WorkspacePatch): Promise<void> {
  const params = { path: { wid } };
  noteWorkspace(await call(api.PATCH("/api/workspaces/{wid}", { params, body })));
}

export async function trust(wid: string, configHash: string): Promise<void> {
  const request = { params: { path: { wid } }, body: { configHash } };
  noteWorkspace(await call(api.PUT("/api/workspaces/{wid}/trust", request)));
}

export async function stopTrusting(wid: string): Promise<void> {
  const params = { path: { wid } };
  noteWorkspace(await call(api.DELETE("/api/workspaces/{wid}/trust", { params })));
}

/** For `promise.catch(report)`. */
export function report(error: unknown): void {
  toast(explain(error), "error");
}

/** The refusals that everyday use meets are given in the page's language. */
export function explain(error: unknown): string {
  const code = error instanceof ApiError && error.code !== "unreachable" && error.code;
  return (code && currentText(refusals)[code]) || describeError(error);
}
