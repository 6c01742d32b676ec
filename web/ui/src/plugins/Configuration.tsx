// What plugins can do and where they are set up, and the plugin creator.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { PluginInfo, PluginPartKind } from "../api/schema";
import { insertInDraft } from "../composer/draft";
import pages from "../settings/pages/pages.module.css";
import { Row, Section } from "../settings/rows";
import { useIsReadOnly, useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { useLayout } from "../state/layout";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Field } from "../ui/Field";
import page from "../ui/page.module.css";
import type { Installing } from "./InstallDialog";
import { text } from "./text";

const KINDS: PluginPartKind[] = [
  "command",
  "agent",
  "skill",
  "hook",
  "server",
  "view",
  "verifier",
  "provider",
  "decider",
  "app",
];

export function Configuration({ onInstall }: Installing): ReactNode {
  const words = useText(text);
  return (
    <>
      <Section>
        <Row label={words.notSandboxed} description={words.consequences} />
        <Row label={words.perProject} description={words.perProjectDetail} />
      </Section>
      <Section title={words.creator}>
        <Creator onInstall={onInstall} />
      </Section>
    </>
  );
}

function Creator({ onInstall }: Installing): ReactNode {
  const words = useText(text);
  const params = { query: useScope() };
  const [isReadOnly, task] = [useIsReadOnly(), useTask()];
  const [made, setMade] = useState<PluginInfo>();
  const create = (fields: FormData) => {
    const body = {
      name: String(fields.get("name")).trim(),
      description: String(fields.get("description")),
      parts: KINDS.filter((kind) => fields.has(kind)),
    };
    task.run(words.working, async () => {
      const plugin = await call(api.POST("/api/plugins/new", { params, body }));
      setMade(plugin);
      return words.wrote(plugin.path);
    });
  };
  const handOver = ({ path, description }: PluginInfo) => {
    useLayout.setState({ settings: undefined });
    insertInDraft(words.brief(path, description));
  };
  return (
    <form
      data-row
      className={pages.card}
      onSubmit={(event) => {
        event.preventDefault();
        create(new FormData(event.currentTarget));
      }}
    >
      <Field label={words.name}>
        <input name="name" required spellCheck={false} />
      </Field>
      <Field label={words.purpose}>
        <input name="description" />
      </Field>
      <div role="group" aria-label={words.startWith} className={page.toolbar}>
        {KINDS.map((kind) => (
          <label key={kind}>
            <input type="checkbox" name={kind} defaultChecked={kind === "command"} />{" "}
            {words.kinds[kind]}
          </label>
        ))}
      </div>
      {task.note}
      <div className={pages.cardActions}>
        {made && <Button onClick={() => handOver(made)}>{words.handOver}</Button>}
        {made && (
          <Button onClick={() => onInstall({ source: made.path })}>{words.changes.install}</Button>
        )}
        <Button type="submit" look="primary" disabled={isReadOnly}>
          {words.create}
        </Button>
      </div>
    </form>
  );
}
