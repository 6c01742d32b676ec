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
import { programOf, useServers } from "./data";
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
  const [name, setName] = useState(server.shortName);
  const own = useServers().data;
  const way = server.ways[index];
  const replace = !!own?.items.some(
    (other) =>
      other.name === name.trim() &&
      other.removable &&
      (other.scope === "project") === (scope === "project"),
  );

  const install = (fields: FormData) =>
    task.run(shared.working, async () => {
      const values = Object.fromEntries(
        (way?.fields ?? []).map(({ name }, place) => [name, String(fields.get(`field${place}`))]),
      );
      const body = {
        server: server.name,
        way: index,
        name: name.trim(),
        replace,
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
      {replace ? words.replace : way?.remote ? words.connect : words.install}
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
        {!way && <Note tone="warning">{words.noWay}</Note>}
        {server.ways.length > 1 && (
          <Field label={words.where}>
            <Select value={index} onChange={({ target }) => setIndex(target.selectedIndex)}>
              {server.ways.map(({ remote, target, problem }, place) => (
                <option key={place} value={place}>
                  {remote ? words.remote : words.local} ·{" "}
                  {problem ? words.kinds.byHand : programOf(target)}
                </option>
              ))}
            </Select>
          </Field>
        )}
        <code className={styles.target}>{way?.target}</code>
        {way?.problem && <Note tone="warning">{way.problem}</Note>}
        {way?.fields.map((field, place) => (
          <Value key={`${index} ${place}`} name={`field${place}`} field={field} />
        ))}
        <Field label={shared.name}>
          <input
            required
            spellCheck={false}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </Field>
        {replace && <Note tone="warning">{words.replaces(name.trim())}</Note>}
        <Place value={scope} onChange={setScope} />
        {own?.consent === "missing" ? (
          <label>
            <input type="checkbox" name="consent" /> {words.consent} {shared.consequences}
          </label>
        ) : (
          <p>{shared.consequences}</p>
        )}
        {task.note}
      </form>
    </Dialog>
  );
}

function Value({ name, field }: { name: string; field: ServerField }): ReactNode {
  const [words, hint] = [useText(catalogText), useId()];
  const required = field.required && !field.default;
  const shared = { name, required, "aria-describedby": hint };
  const typed = field.secret ? (
    <KeyInput {...shared} />
  ) : (
    <input {...shared} placeholder={field.default ?? undefined} spellCheck={false} />
  );
  return (
    <div>
      <Field label={required ? field.name : words.optional(field.name)}>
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
      <small id={hint} className={styles.hint}>
        {field.description}
      </small>
    </div>
  );
}
