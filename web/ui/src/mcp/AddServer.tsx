// Adds an MCP server, from its address or from the JSON that its documentation gives.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { AgentScope } from "../api/schema";
import { Place } from "../settings/Place";
import { useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import styles from "./mcp.module.css";
import { text } from "./text";

export function AddServer({ onClose }: { onClose(): void }): ReactNode {
  const words = useText(text);
  const { cancel } = useText(common);
  const params = { query: useScope() };
  const task = useTask();
  const [name, setName] = useState("");
  const [typed, setTyped] = useState("");
  const [scope, setScope] = useState<AgentScope>("global");
  const add = () =>
    task.run(words.working, async () => {
      await call(
        api.POST("/api/mcp", { params, body: { name: name.trim(), scope, definition: typed } }),
      );
      onClose();
    });
  const actions = (
    <>
      <Button onClick={onClose}>{cancel}</Button>
      <Button
        look="primary"
        disabled={!name.trim() || !typed.trim() || task.isRunning}
        onClick={add}
      >
        {words.add}
      </Button>
    </>
  );
  return (
    <Dialog label={words.add} onClose={onClose} actions={actions}>
      <Field label={words.name}>
        <input
          data-autofocus
          spellCheck={false}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </Field>
      <Field label={words.definition}>
        <textarea
          rows={4}
          spellCheck={false}
          className={styles.definition}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
      <Place value={scope} onChange={setScope} />
      {task.note}
    </Dialog>
  );
}
