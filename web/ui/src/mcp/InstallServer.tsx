// One server of the catalog: who offers it, what would run, and the values that it needs.

import { type ReactNode, useId, useState } from "react";
import { api, call } from "../api/client";
import type { AgentScope, CatalogServer, ServerField } from "../api/schema";
import { KeyInput } from "../settings/KeyInput";
import { Note } from "../settings/Note";
import { Place } from "../settings/Place";
import { useIsReadOnly, useScope } from "../settings/scope";
import { Select } from "../settings/Select";
import { useTask } from "../settings/task";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { catalogText } from "./catalogText";
import styles from "./mcp.module.css";
import { text } from "./text";

interface Props {
  server: CatalogServer;
  onInstalled(): void;
  onClose(): void;
}

export function InstallServer({ server, onInstalled, onClose }: Props): ReactNode {
  const [words, shared] = [useText(catalogText), useText(text)];
  const params = { query: useScope() };
  const [isReadOnly, task, form] = [useIsReadOnly(), useTask(), useId()];
  const [index, setIndex] = useState(
    Math.max(
      server.ways.findIndex(({ problem }) => !problem),
      0,
    ),
  );
  const [scope, setScope] = useState<AgentScope>("global");
  const way = server.ways[index];

  const install = (fields: FormData) =>
    task.run(shared.working, async () => {
      const values = Object.fromEntries(
        (way?.fields ?? []).map(({ name }, place) => [name, String(fields.get(`field${place}`))]),
      );
      const body = {
        server: server.name,
        way: index,
        name: String(fields.get("name")).trim(),
        scope,
        values,
      };
      await call(api.POST("/api/mcp/catalog/install", { params, body }));
      if (fields.has("consent"))
        await call(api.POST("/api/mcp/consent", { params, body: { confirmed: true } }));
      onInstalled();
    });
  const actions = (
    <Button
      type="submit"
      form={form}
      look="primary"
      disabled={isReadOnly || !way || !!way.problem || task.isRunning}
    >
      {way?.remote ? words.connect : words.install}
    </Button>
  );
  return (
    <Dialog label={server.title} actions={actions} onClose={onClose}>
      <form
        id={form}
        className={styles.install}
        onSubmit={(event) => {
          event.preventDefault();
          install(new FormData(event.currentTarget));
        }}
      >
        <p>{server.description}</p>
        <p className={styles.target}>
          {server.name} {server.version}{" "}
          {server.homepage && (
            <a href={server.homepage} target="_blank" rel="noopener noreferrer">
              {server.homepage}
            </a>
          )}
        </p>
        {server.deprecated && <Note tone="warning">{words.deprecated}</Note>}
        <Field label={words.where}>
          <Select value={index} onChange={({ target }) => setIndex(target.selectedIndex)}>
            {server.ways.map(({ remote }, place) => (
              <option key={place} value={place}>
                {remote ? words.remote : words.local}
              </option>
            ))}
          </Select>
        </Field>
        <code className={styles.target}>{way?.target}</code>
        {way?.problem && <Note tone="warning">{way.problem}</Note>}
        {way?.fields.map((field, place) => (
          <Value key={`${index} ${place}`} name={`field${place}`} field={field} />
        ))}
        <Field label={shared.name}>
          <input name="name" required spellCheck={false} defaultValue={server.shortName} />
        </Field>
        <Place value={scope} onChange={setScope} />
        <label>
          <input type="checkbox" name="consent" /> {words.consent} {shared.consequences}
        </label>
        {task.note}
      </form>
    </Dialog>
  );
}

function Value({ name, field }: { name: string; field: ServerField }): ReactNode {
  const shared = { name, required: field.required && !field.default, title: field.description };
  const typed = field.secret ? (
    <KeyInput {...shared} placeholder={field.description} />
  ) : (
    <input {...shared} placeholder={field.default ?? field.description} spellCheck={false} />
  );
  return (
    <Field label={field.name}>
      {field.choices.length === 0 ? (
        typed
      ) : (
        <Select {...shared} defaultValue={field.default ?? ""}>
          {["", ...field.choices].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      )}
    </Field>
  );
}
