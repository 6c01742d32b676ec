// Gives a prompt that a rewind took back to the composer.

import type { Image, RewindPlan } from "../api/schema";
import { draftOf, type Message, putBack } from "../composer/draft";
import { asAttachments } from "../composer/uploads";
import { offerFocusToBox } from "../composer/state";
import { useSession } from "../state/session";

/** The last that was given back, and the draft as it was before and after. */
let last: { sessionId: string; before: Message; after: Message } | undefined;

export function returnPrompt(sessionId: string, done: RewindPlan, images: Image[]): void {
  const draft = draftOf(sessionId);
  const written = (): Message => ({ text: draft.getState().text, images: draft.getState().images });
  const before = written();
  if (done.scope === "files") return;
  if (typeof done.prompt === "string") {
    putBack(sessionId, { text: done.prompt, images: asAttachments(images) });
    last = { sessionId, before, after: written() };
  } else if (done.undoes && last?.sessionId === sessionId) {
    // It is in the conversation again, so it leaves the box unless the user has touched it.
    if (JSON.stringify(before) === JSON.stringify(last.after)) draft.setState(last.before);
    last = undefined;
  }
  setTimeout(offerFocusToBox);
}

/** Of the open session's first prompt after this event. */
export function imagesAfter(seq: number): Image[] {
  const { items = [], hasMore } = useSession.getState().view?.messages ?? {};
  if (hasMore && seq < (items[0]?.seq ?? 0)) return [];
  const prompt = items.find((item) => item.seq > seq && item.message.role === "user")?.message;
  return (prompt?.role === "user" && prompt.attachments) || [];
}
