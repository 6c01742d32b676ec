// The settings page for MCP servers.

import { type ReactNode, use, useState } from "react";
import { api, call } from "../api/client";
import type { McpConsent } from "../api/schema";
import { Pending, Row, SearchContext, Section } from "../settings/rows";
import { useIsReadOnly, useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { Untrusted } from "../settings/Untrusted";
import { toastError } from "../state/toasts";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Tabs } from "../ui/Tabs";
import { AddServer } from "./AddServer";
import { catalogText } from "./catalogText";
import { useServers } from "./data";
import { Explore } from "./Explore";
import styles from "./mcp.module.css";
import { ServerCard } from "./ServerCard";
import { text } from "./text";

export function Servers(): ReactNode {
  const words = useText(catalogText);
  const params = { query: useScope() };
  const [tab, setTab] = useState<"own" | "explore">("own");
  const isSearching = use(SearchContext).query !== "";
  const task = useTask();
  const check = () => {
    setTab("own");
    task.run(words.checking, async () => {
      const { items } = await call(api.POST("/api/mcp/check", { params }));
      const wanted = items.filter(({ enabled }) => enabled);
      if (wanted.some(({ state }) => state === "not_allowed")) throw new Error(words.notAllowed);
      const answering = wanted.filter(({ state }) => state === "connected");
      const verdict = words.answering(answering.length, wanted.length);
      if (answering.length < wanted.length) throw new Error(verdict);
      return verdict;
    });
  };
  return (
    <>
      {!isSearching && (
        <Tabs
          label="MCP"
          value={tab}
          tabs={(["own", "explore"] as const).map((value) => ({ value, label: words.tabs[value] }))}
          className={styles.tabs}
          onChange={(chosen) => setTab(chosen)}
        />
      )}
      {tab === "explore" && !isSearching ? (
        <Explore onInstalled={check} />
      ) : (
        <OwnServers>
          <Row
            label={words.check}
            description={words.checkDetail}
            control={() => <Button onClick={check}>{words.checkVerb}</Button>}
          >
            {task.note}
          </Row>
        </OwnServers>
      )}
    </>
  );
}

function OwnServers({ children }: { children: ReactNode }): ReactNode {
  const words = useText(text);
  const isReadOnly = useIsReadOnly();
  const [isAdding, setAdding] = useState(false);
  const { data, error, mutate } = useServers();
  if (!data) return <Pending error={error} onRetry={mutate} />;
  return (
    <>
      <Section>
        <Consent consent={data.consent} />
        {data.untrusted && <Untrusted description={words.untrusted} />}
      </Section>
      <Section title={words.servers}>
        {data.items.map((server) => (
          <ServerCard key={server.name} server={server} />
        ))}
        {data.items.length > 0 && children}
        <Row
          label={words.another}
          description={words.anotherDetail}
          control={() => (
            <Button disabled={isReadOnly} onClick={() => setAdding(true)}>
              {words.add}
            </Button>
          )}
        />
      </Section>
      {isAdding && <AddServer onClose={() => setAdding(false)} />}
    </>
  );
}

function Consent({ consent }: { consent: McpConsent }): ReactNode {
  const words = useText(text);
  const params = { query: useScope() };
  const [isAsking, setAsking] = useState(false);
  const [remember, setRemember] = useState(false);
  const give = () =>
    call(api.POST("/api/mcp/consent", { params, body: { confirmed: true, remember } })).catch(
      toastError,
    );
  const withdraw = () => call(api.DELETE("/api/mcp/consent", { params })).catch(toastError);
  const control = () => {
    if (consent === "missing")
      return (
        <Button look="primary" onClick={() => setAsking(true)}>
          {words.grant}
        </Button>
      );
    return (
      (consent === "granted" || consent === "remembered") && (
        <Button onClick={withdraw}>{words.withdraw}</Button>
      )
    );
  };
  return (
    <>
      <Row label={words.access} description={words.consents[consent]} control={control} />
      {isAsking && (
        <Confirm
          label={words.grantQuestion}
          verb={words.allow}
          onConfirm={give}
          onClose={() => setAsking(false)}
        >
          <p>{words.consequences}</p>
          <label>
            <input
              type="checkbox"
              checked={remember}
              onChange={({ target }) => setRemember(target.checked)}
            />{" "}
            {words.remember}
          </label>
        </Confirm>
      )}
    </>
  );
}
