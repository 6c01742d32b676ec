// One provider: where it is, where its key comes from, and what can be done with it.

import { type ReactNode, type SubmitEvent, useState } from "react";
import { mutate } from "swr";
import { api, call } from "../../api/client";
import type { ProviderInfo } from "../../api/schema";
import { SignIn } from "../../plugins/SignIn";
import { useText } from "../../text/text";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Dialog";
import { KeyInput } from "../KeyInput";
import { API_NAMES, describeKey } from "../providers";
import { useIsFound } from "../rows";
import { useIsReadOnly, useScope } from "../scope";
import { useTask } from "../task";
import { text } from "../text";
import styles from "./pages.module.css";

interface Props {
  provider: ProviderInfo;
  isInUse: boolean;
  onChooseModel(): void;
}

export function ProviderCard({ provider, isInUse, onChooseModel }: Props): ReactNode {
  const words = useText(text).card;
  const { name, label, baseURL, defaultModel: model } = provider;
  const params = { path: { name }, query: useScope() };
  const isReadOnly = useIsReadOnly();
  const task = useTask();
  const [isForgetting, setForgetting] = useState(false);
  const [isRemoving, setRemoving] = useState(false);
  const facts = [
    [words.address, baseURL],
    ["API", API_NAMES[provider.apiMode]],
    [words.model, model],
    [words.key, describeKey(provider)],
  ];
  if (!useIsFound(name, label, words.keywords, ...facts.flat())) return null;

  const saveKey = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    const body = { apiKey: String(new FormData(form).get("key")).trim() };
    task.run(words.saving, async () => {
      await call(api.PUT("/api/providers/{name}/credentials", { params, body }));
      form.reset();
      await mutate(() => true);
      return words.keySaved;
    });
  };
  const forgetKey = () =>
    task.run(words.saving, async () => {
      await call(api.DELETE("/api/providers/{name}/credentials", { params }));
      await mutate(() => true);
      return words.keyForgotten;
    });
  const remove = () =>
    task.run(words.saving, async () => {
      await call(api.DELETE("/api/providers/{name}", { params }));
      await mutate(() => true);
    });
  // Some servers list their models to anyone, so only a request to a model proves the key.
  const check = () =>
    task.run(words.checking, async (signal) => {
      const body = { values: { model } };
      const models = await call(api.POST("/api/providers/{name}/check", { params, body, signal }));
      return model ? words.answers(model) : words.lists(models.items.length);
    });

  return (
    <div data-row role="group" aria-label={label} className={styles.card}>
      <div className={styles.cardHead}>
        <h5 className="ellipsis">{label}</h5>
        {isInUse && <Badge>{words.inUse}</Badge>}
        <div className={styles.cardActions}>
          <Button disabled={isReadOnly} onClick={check}>
            {words.check}
          </Button>
          <Button disabled={isReadOnly} onClick={onChooseModel}>
            {words.chooseModel}
          </Button>
          {provider.configured && provider.key !== "plugin" && !isReadOnly && (
            <Button look="quiet" onClick={() => setRemoving(true)}>
              {words.remove}
            </Button>
          )}
        </div>
      </div>
      <dl className={styles.facts}>
        {facts.map(
          ([term, value]) =>
            value && (
              <div key={term}>
                <dt>{term}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {provider.key === "plugin" && <SignIn name={name} />}
      {!isReadOnly && provider.key !== "plugin" && (
        <form className={styles.keyForm} onSubmit={saveKey}>
          <KeyInput
            required
            aria-label={words.newKey}
            placeholder={provider.key === "stored" ? words.replaceKey : words.pasteKey}
          />
          <Button type="submit">{words.saveKey}</Button>
          {provider.key === "stored" && (
            <Button look="quiet" onClick={() => setForgetting(true)}>
              {words.forgetKey}
            </Button>
          )}
        </form>
      )}
      {task.note}
      {isRemoving && (
        <Confirm
          label={words.removeQuestion(label)}
          verb={words.remove}
          look="danger"
          onConfirm={remove}
          onClose={() => setRemoving(false)}
        >
          <p>{words.removeWarning}</p>
        </Confirm>
      )}
      {isForgetting && (
        <Confirm
          label={words.forgetQuestion(label)}
          verb={words.forgetKey}
          look="danger"
          onConfirm={forgetKey}
          onClose={() => setForgetting(false)}
        >
          <p>{words.forgetWarning}</p>
        </Confirm>
      )}
    </div>
  );
}
