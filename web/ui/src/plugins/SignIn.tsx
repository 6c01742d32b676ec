// Signing in to a plugin's provider. The page sees its steps, and never a token.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { SignIn as Request, SignInStep } from "../api/schema";
import { KeyInput } from "../settings/KeyInput";
import { useIsReadOnly, useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Confirm } from "../ui/Dialog";
import page from "../ui/page.module.css";
import { usePlugins } from "./data";
import styles from "./plugins.module.css";
import { signInText } from "./text";

export function SignIn({ name }: { name: string }): ReactNode {
  const [words, { cancel }] = [useText(signInText), useText(common)];
  const params = { path: { name }, query: useScope() };
  const [isReadOnly, task] = [useIsReadOnly(), useTask()];
  const provider = usePlugins()
    .data?.flatMap(({ providers }) => providers)
    .find((one) => one.name === name);
  const [step, setStep] = useState<SignInStep>();
  const [risky, setRisky] = useState<string>();
  if (!provider?.methods.length) return null;

  const send = (first: Request) =>
    task.run(words.waiting, async (signal) => {
      for (let body = first; ; body = {}) {
        const next = await call(
          api.POST("/api/providers/{name}/sign-in", { params, body, signal }),
        );
        setStep(next.done ? undefined : next);
        if (next.done || next.prompt) return;
      }
    });
  const signOut = () =>
    task.run(
      words.waiting,
      async () => void (await call(api.DELETE("/api/providers/{name}/sign-in", { params }))),
    );
  const isIn = provider.signedIn && !provider.expired;
  return (
    <div role="group" aria-label={words.signInTo(name)} className={styles.signIn}>
      <div className={page.toolbar}>
        <Badge tone={isIn ? "success" : "warning"}>
          {isIn ? words.signedIn : provider.expired ? words.expired : words.signedOut}
        </Badge>
        {isIn && (
          <Button disabled={isReadOnly} onClick={signOut}>
            {words.signOut}
          </Button>
        )}
        {!isIn &&
          !step &&
          provider.methods.map(({ id, label, description, unofficial }) => (
            <Button
              key={id}
              title={description}
              disabled={isReadOnly}
              onClick={() => (unofficial ? setRisky(id) : send({ method: id }))}
            >
              {label || id}
            </Button>
          ))}
        {step && (
          <Button
            look="quiet"
            onClick={() => {
              task.cancel();
              setStep(undefined);
            }}
          >
            {cancel}
          </Button>
        )}
      </div>
      {step?.message && <p>{step.message}</p>}
      {step?.url && (
        <a href={step.url} target="_blank" rel="noopener noreferrer">
          {step.url}
        </a>
      )}
      {step?.code && (
        <p className={page.toolbar}>
          {words.code} <code>{step.code}</code>{" "}
          <CopyButton text={step.code} label={words.copyCode} />
        </p>
      )}
      {step?.prompt && (
        <form
          className={styles.line}
          action={(fields) => send({ answer: String(fields.get("key")).trim() })}
        >
          <KeyInput required aria-label={step.prompt} placeholder={step.prompt} />
          <Button type="submit">{words.goOn}</Button>
        </form>
      )}
      {task.note}
      {risky && (
        <Confirm
          label={words.signInTo(name)}
          verb={words.understood}
          onConfirm={() => send({ method: risky, confirmed: true })}
          onClose={() => setRisky(undefined)}
        >
          <p>{words.risk}</p>
        </Confirm>
      )}
    </div>
  );
}
