// The open session's run, as far as the composer cares.

import { api, call, inSession } from "../api/client";
import type { InputQueued } from "../api/schema";
import { useSession } from "../state/session";
import { toastError } from "../state/toasts";
import { putBack } from "./draft";
import { asAttachments } from "./uploads";
import { focusBox } from "./state";

/** `compacting` is a compaction that the user asked for, which no prompt can steer. */
export type Activity = "idle" | "running" | "compacting";

export function useActivity(): Activity {
  return useSession(({ view }) => {
    if (!view?.overview.run) return "idle";
    const { run, lastRun } = view.overview;
    return run.phase?.kind === "compacting" && lastRun?.kind === "compaction"
      ? "compacting"
      : "running";
  });
}

/** Prompts that were waiting return to the box, or they would go out with the next one. */
export async function cancelRun(): Promise<void> {
  const { session, run, pending } = useSession.getState().view?.overview ?? {};
  if (!session || !run || !pending) return;
  const options = { ...inSession(session.id), body: { runId: run.id } };
  await call(api.POST("/api/sessions/{sid}/cancel", options));
  // One that has reached the model meanwhile, or was the run's own, is refused.
  for (const input of pending.inputs.filter(({ source }) => !source).toReversed())
    await takeBack(session.id, input).catch(() => {});
}

export function stopRun(): void {
  cancelRun().catch(toastError);
}

export async function takeBack(sid: string, input: InputQueued): Promise<void> {
  const params = { path: { sid, rid: input.requestId } };
  await call(api.DELETE("/api/sessions/{sid}/prompts/{rid}", { params }));
  // What the host wrote is only dropped.
  if (input.source) return;
  const images = asAttachments(input.attachments ?? []);
  putBack(sid, { text: input.display ?? input.text, images });
  focusBox();
}
