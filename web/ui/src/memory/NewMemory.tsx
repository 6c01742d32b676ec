// Saves something in the user's own words.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { AgentScope, SaveMemory } from "../api/schema";
import { Place } from "../settings/Place";
import { useTask } from "../settings/task";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { text } from "./text";

export function NewMemory({
  sessionId,
  onClose,
}: {
  sessionId: string;
  onClose(): void;
}): ReactNode {
  const words = useText(text);
  const shared = useText(common);
  const task = useTask();
  const [content, setContent] = useState("");
  const [place, setPlace] = useState<AgentScope>("project");
  const save = () =>
    task.run(words.saving, async () => {
      const body: SaveMemory = { content, scope: place === "project" ? "project" : "personal" };
      await call(api.POST("/api/memory", { params: { query: { session: sessionId } }, body }));
      onClose();
    });
  const actions = (
    <>
      <Button onClick={onClose}>{shared.cancel}</Button>
      <Button look="primary" disabled={!content.trim() || task.isRunning} onClick={save}>
        {shared.save}
      </Button>
    </>
  );
  return (
    <Dialog label={words.add} onClose={onClose} actions={actions}>
      <Field label={words.content}>
        <textarea
          data-autofocus
          rows={5}
          value={content}
          onChange={({ target }) => setContent(target.value)}
        />
      </Field>
      <Place value={place} onChange={setPlace} />
      {task.note}
    </Dialog>
  );
}
