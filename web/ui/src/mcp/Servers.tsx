// The settings page for MCP servers.

import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { api, call } from "../api/client";
import type { McpConsent } from "../api/schema";
import { Pending, Row, Section } from "../settings/rows";
import { useIsReadOnly, useScope } from "../settings/scope";
import { Untrusted } from "../settings/Untrusted";
import { toastError } from "../state/toasts";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { AddServer } from "./AddServer";
import { ServerCard } from "./ServerCard";
import { text } from "./text";

export function Servers(): ReactNode {
  const words = useText(text);
  const isReadOnly = useIsReadOnly();
  const params = { query: useScope() };
  const [isAdding, setAdding] = useState(false);
  const { data, error, mutate } = useSWR(["mcp", params], () =>
    call(api.GET("/api/mcp", { params })),
  );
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
