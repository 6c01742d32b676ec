// The plugins that the user has, with their switches, updates, views and sign-ins.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { PluginInfo } from "../api/schema";
import JsonTree from "../render/JsonTree";
import { Note } from "../settings/Note";
import pages from "../settings/pages/pages.module.css";
import { Pending, Row, Section, useIsFound } from "../settings/rows";
import { useIsReadOnly, useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { usePlace } from "../state/place";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Switch } from "../ui/Switch";
import { useCatalogs, usePlugins } from "./data";
import type { Installing } from "./InstallDialog";
import { OptionForm } from "./Options";
import { Facts, Heading } from "./parts";
import styles from "./plugins.module.css";
import { SignIn } from "./SignIn";
import { text } from "./text";

export function Installed({ onInstall }: Installing): ReactNode {
  const words = useText(text);
  const params = { query: useScope() };
  const [isReadOnly, task, catalogs] = [useIsReadOnly(), useTask(), useCatalogs()];
  const { data, error, mutate } = usePlugins();
  if (!data) return <Pending error={error} onRetry={mutate} />;
  const outdated = data.filter(({ update }) => update);
  const refresh = () =>
    task.run(words.checking, async () => {
      const { items } = await call(api.POST("/api/plugin-catalogs/refresh"));
      await Promise.all([catalogs.mutate(), mutate()]);
      const problem = items.find((catalog) => catalog.problem)?.problem;
      if (problem) throw new Error(problem);
    });
  const check = () =>
    task.run(words.checking, async () => {
      const { items } = await call(api.POST("/api/plugins/check", { params }));
      const faults = items
        .filter(({ enabled }) => enabled)
        .flatMap(({ name, problems }) => problems.map((problem) => `${name}: ${problem}`));
      if (faults.length > 0) throw new Error(faults.join("; "));
      return words.allWell;
    });
  const controls = () =>
    data.length > 0 &&
    !isReadOnly && (
      <div className={pages.cardActions}>
        <Button onClick={check}>{words.check}</Button>
        <Button onClick={refresh}>{words.checkForUpdates}</Button>
        {outdated.length > 1 && (
          <Button
            look="primary"
            onClick={() => onInstall(...outdated.map(({ name }) => ({ update: name })))}
          >
            {words.updateAll}
          </Button>
        )}
      </div>
    );
  return (
    <Section>
      <Row
        label={words.count(data.length)}
        description={data.length > 0 ? words.updates(outdated.length) : words.none}
        control={controls}
      >
        {task.note}
      </Row>
      {data.map((plugin) => (
        <Card key={plugin.name} plugin={plugin} onInstall={onInstall} />
      ))}
    </Section>
  );
}

function Card({ plugin, onInstall }: { plugin: PluginInfo } & Installing): ReactNode {
  const words = useText(text);
  const { name, enabled, update, problems, providers, parts, source, options } = plugin;
  const missing = options.filter(({ isMissing }) => isMissing).map(({ title }) => title);
  const params = { path: { name }, query: useScope() };
  const { sessionId: sid, workspaceId: wid = "" } = usePlace();
  const [isReadOnly, task] = [useIsReadOnly(), useTask()];
  const [isRemoving, setRemoving] = useState(false);
  const [viewed, setViewed] = useState<unknown>();
  if (!useIsFound(name, plugin.description)) return null;
  const change = (request: Promise<unknown>) =>
    task.run(words.working, async () => void (await request));
  const show = (view: string) =>
    change(
      (sid
        ? call(
            api.GET("/api/sessions/{sid}/views/{plugin}/{view}", {
              params: { path: { sid, plugin: name, view } },
            }),
          )
        : call(
            api.GET("/api/workspaces/{wid}/views/{plugin}/{view}", {
              params: { path: { wid, plugin: name, view } },
            }),
          )
      ).then(setViewed),
    );
  return (
    <div data-row role="group" aria-label={name} className={pages.card}>
      <Heading about={plugin}>
        {update && <Badge tone="success">{words.available(update)}</Badge>}
        {update && (
          <Button disabled={isReadOnly} onClick={() => onInstall({ update: name })}>
            {words.changes.update}
          </Button>
        )}
        <Switch
          aria-label={name}
          checked={enabled}
          disabled={isReadOnly}
          onChange={({ target }) =>
            change(
              call(api.PATCH("/api/plugins/{name}", { params, body: { enabled: target.checked } })),
            )
          }
        />
      </Heading>
      {problems.length > 0 && <Note tone="warning">{problems[0]}</Note>}
      {missing.length > 0 && <Note tone="warning">{words.needs(missing.join(", "))}</Note>}
      {task.note}
      <details className={styles.details}>
        <summary>{words.details}</summary>
        <Facts plugin={plugin} />
        {options.map((option) => (
          <OptionForm key={option.key} plugin={name} option={option} />
        ))}
        {enabled &&
          providers.map((provider) => <SignIn key={provider.name} name={provider.name} />)}
        <div className={pages.cardActions}>
          {parts
            .filter(({ kind }) => enabled && kind === "view")
            .map((view) => (
              <Button key={view.name} onClick={() => show(view.name)}>
                {view.title ?? view.name}
              </Button>
            ))}
          {source && (
            <Button disabled={isReadOnly} onClick={() => onInstall({ update: name })}>
              {words.fetchAgain}
            </Button>
          )}
          {source && (
            <Button look="danger" disabled={isReadOnly} onClick={() => setRemoving(true)}>
              {words.uninstall}
            </Button>
          )}
        </div>
        {viewed !== undefined && <JsonTree value={viewed} />}
      </details>
      {isRemoving && (
        <Confirm
          label={words.uninstallIt(name)}
          verb={words.uninstall}
          look="danger"
          onConfirm={() => change(call(api.DELETE("/api/plugins/{name}", { params })))}
          onClose={() => setRemoving(false)}
        >
          <p>{words.uninstalling}</p>
        </Confirm>
      )}
    </div>
  );
}
