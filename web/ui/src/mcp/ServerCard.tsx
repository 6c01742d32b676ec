// One MCP server: how it stands, what it offers, and what can be done with it.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { ChangeMcp, McpServer, McpState, McpTool } from "../api/schema";
import { Note } from "../settings/Note";
import pages from "../settings/pages/pages.module.css";
import { useIsFound } from "../settings/rows";
import { useIsReadOnly, useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { text as settingsText } from "../settings/text";
import { useText } from "../text/text";
import { Badge, type BadgeTone } from "../ui/Badge";
import { Button, linkClass } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Switch } from "../ui/Switch";
import styles from "./mcp.module.css";
import { text } from "./text";

const TONES: Partial<Record<McpState, BadgeTone>> = {
  connected: "success",
  needs_sign_in: "warning",
  signing_in: "warning",
  not_allowed: "warning",
  failed: "danger",
  invalid: "danger",
};

export function ServerCard({ server }: { server: McpServer }): ReactNode {
  const words = useText(text);
  const { scopes } = useText(settingsText);
  const { name, state, tools } = server;
  const params = { path: { name }, query: useScope() };
  const isReadOnly = useIsReadOnly();
  const task = useTask();
  const [signInPage, setSignInPage] = useState<string | null>();
  const [isRemoving, setRemoving] = useState(false);
  if (!useIsFound(name, server.target, ...tools.map((tool) => tool.name))) return null;

  const run = (work: () => Promise<unknown>) =>
    task.run(words.working, async () => void (await work()));
  const change = (body: ChangeMcp) =>
    run(() => call(api.PATCH("/api/mcp/{name}", { params, body })));
  const signIn = (redirect?: string) =>
    run(async () =>
      setSignInPage(
        (await call(api.POST("/api/mcp/{name}/login", { params, body: { redirect } }))).url,
      ),
    );
  const signOut = () => run(() => call(api.DELETE("/api/mcp/{name}/login", { params })));
  const remove = () => run(() => call(api.DELETE("/api/mcp/{name}", { params })));
  const isWaiting = state === "signing_in" && !!signInPage;
  const isUsable = !["disabled", "invalid", "not_allowed"].includes(state);
  return (
    <div data-row role="group" aria-label={name} className={pages.card}>
      <div className={pages.cardHead}>
        <h5 className="ellipsis">{name}</h5>
        <Badge tone={TONES[state]}>{words.states[state]}</Badge>
        <Badge>{scopes[server.scope]}</Badge>
        {server.transport && (
          <Badge>{server.transport === "stdio" ? words.local : words.remote}</Badge>
        )}
        {!isReadOnly && (
          <div className={`${pages.cardActions} ${styles.actions}`}>
            {(state === "needs_sign_in" || state === "signing_in") && (
              <Button look={isWaiting ? undefined : "primary"} onClick={() => signIn()}>
                {words.signIn}
              </Button>
            )}
            {server.signedIn && <Button onClick={signOut}>{words.signOut}</Button>}
            {isUsable && (
              <Button onClick={() => change({ connect: true })}>
                {state === "connected" ? words.restart : words.connect}
              </Button>
            )}
            {server.removable && (
              <Button look="quiet" onClick={() => setRemoving(true)}>
                {words.remove}
              </Button>
            )}
            <Switch
              aria-label={words.use(name)}
              checked={server.enabled}
              onChange={({ target }) => change({ enabled: target.checked })}
            />
          </div>
        )}
      </div>
      <code className={styles.target}>{server.target}</code>
      {server.problem && <Note tone="warning">{server.problem}</Note>}
      {isWaiting && <SignIn page={signInPage} onPaste={signIn} />}
      {state === "connected" && (
        <details className={styles.offer}>
          <summary>{words.offers(tools.length, server.prompts.length, server.resources)}</summary>
          <dl>
            {tools.map((tool) => (
              <Tool key={tool.name} tool={tool} />
            ))}
            {server.prompts.map((prompt) => (
              <div key={prompt}>
                <dt>
                  <code>/{prompt}</code>
                </dt>
                <dd />
              </div>
            ))}
          </dl>
        </details>
      )}
      {task.hasFailed && task.note}
      {isRemoving && (
        <Confirm
          label={words.removeQuestion(name)}
          verb={words.remove}
          look="danger"
          onConfirm={remove}
          onClose={() => setRemoving(false)}
        >
          <p>{words.removeWarning(server.path ?? "")}</p>
        </Confirm>
      )}
    </div>
  );
}

function Tool({ tool }: { tool: McpTool }): ReactNode {
  const words = useText(text);
  return (
    <div>
      <dt>
        <code>{tool.name}</code> {tool.readOnly && <Badge>{words.readOnly}</Badge>}
        {tool.destructive && <Badge tone="warning">{words.destructive}</Badge>}
      </dt>
      <dd>{tool.problem ?? tool.description}</dd>
    </div>
  );
}

/** A browser on another machine cannot reach the address that it is sent back to, so that can be pasted. */
function SignIn({ page, onPaste }: { page: string; onPaste(redirect: string): void }): ReactNode {
  const words = useText(text);
  return (
    <form className={styles.signIn} action={(form) => onPaste(String(form.get("redirect")).trim())}>
      <a className={linkClass("primary")} href={page} target="_blank" rel="noopener noreferrer">
        {words.openPage(new URL(page).host)}
      </a>
      <input
        required
        name="redirect"
        autoComplete="off"
        aria-label={words.pasteRedirect}
        placeholder={words.pasteRedirect}
      />
    </form>
  );
}
