// Gives a prompt that a rewind took back to the composer.

import type { DataFile, RewindPlan, TranscriptItem } from "../api/schema";
import { draftOf, type Message, putBack } from "../composer/draft";
import { asAttachments } from "../composer/uploads";
import { offerFocusToBox } from "../composer/state";
import { useSession } from "../state/session";

type Attached = Omit<Message, "text">;

/** The last that was given back, and the draft as it was before and after. */
let last: { sessionId: string; before: Message; after: Message } | undefined;

export function returnPrompt(sessionId: string, done: RewindPlan, attached: Attached): void {
  const draft = draftOf(sessionId);
  const written = (): Message => {
    const { text, images, tables = [] } = draft.getState();
    return { text, images, tables };
  };
  const before = written();
  if (done.scope === "files") return;
  if (typeof done.prompt === "string") {
    putBack(sessionId, { text: done.prompt, ...attached });
    last = { sessionId, before, after: written() };
  } else if (done.undoes && last?.sessionId === sessionId) {
    // It is in the conversation again, so it leaves the box unless the user has touched it.
    if (JSON.stringify(before) === JSON.stringify(last.after)) draft.setState(last.before);
    last = undefined;
  }
  setTimeout(offerFocusToBox);
}

/** Of the open session's first prompt after this event. */
export function attachedAfter(seq: number): Attached {
  const { items = [], hasMore } = useSession.getState().view?.messages ?? {};
  if (hasMore && seq < (items[0]?.seq ?? 0)) return { images: [] };
  const later = items.filter((item) => item.seq > seq);
  const place = later.findIndex(({ message }) => message.role === "user");
  const prompt = later[place]?.message;
  if (prompt?.role !== "user") return { images: [] };
  return {
    images: asAttachments(prompt.attachments ?? []),
    tables: tablesAtEnd(later.slice(0, place)),
  };
}

/** A prompt's tables are the cards just above it. */
export function tablesAtEnd(items: TranscriptItem[]): DataFile[] {
  const cards = items.map(({ message }) => (message.role === "notice" ? message.card : undefined));
  const last = cards.slice(cards.findLastIndex((card) => card?.t !== "dataset") + 1);
  return last.flatMap((card) =>
    card?.t === "dataset" ? { name: card.name, sha256: card.sha256 } : [],
  );
}
