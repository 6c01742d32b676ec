// The values that a plugin asks its user for. A sensitive one can be written, and never read back.

import type { ReactNode } from "react";
import { api, call } from "../api/client";
import type { PluginOption } from "../api/schema";
import { useIsReadOnly, useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Field } from "../ui/Field";
import styles from "./plugins.module.css";
import { text } from "./text";

export function OptionForm({
  plugin,
  option,
}: {
  plugin: string;
  option: PluginOption;
}): ReactNode {
  const words = useText(text);
  const { key, title, description, sensitive, isSet, value } = option;
  const params = { path: { name: plugin, key }, query: useScope() };
  const [isReadOnly, task] = [useIsReadOnly(), useTask()];
  const save = (fields: FormData) =>
    task.run(words.working, async () => {
      const body = { value: String(fields.get("value")) };
      await call(api.PUT("/api/plugins/{name}/options/{key}", { params, body }));
      return words.optionSaved;
    });
  return (
    <form aria-label={title} className={styles.option} action={save}>
      <Field label={title}>
        <input
          key={value}
          name="value"
          type={sensitive ? "password" : "text"}
          autoComplete="off"
          spellCheck={false}
          defaultValue={value ?? ""}
          placeholder={sensitive && isSet ? words.optionStored : undefined}
        />
      </Field>
      <Button type="submit" disabled={isReadOnly}>
        {words.saveOption}
      </Button>
      <div>
        <p>{description}</p>
        {task.note}
      </div>
    </form>
  );
}
