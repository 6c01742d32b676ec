// The host's rows, each saved in the user's configuration as it is changed.

import type { ReactNode } from "react";
import useSWR from "swr";
import { api, call } from "../../api/client";
import type { Setting, SettingChoice } from "../../api/schema";
import { usePreferences } from "../../state/preferences";
import { announce, toastError } from "../../state/toasts";
import { useText } from "../../text/text";
import { Switch } from "../../ui/Switch";
import { Note } from "../Note";
import { type Naming, Pending, Row, Section } from "../rows";
import { useIsReadOnly, useScope } from "../scope";
import { Select } from "../Select";
import { text } from "../text";
import { translateSetting } from "../translate";

/** A category with a page of its own shows only there. */
export function HostSettings({ only }: { only?: "Analysis" }): ReactNode {
  const words = useText(text);
  const language = usePreferences((preferences) => preferences.language);
  const isReadOnly = useIsReadOnly();
  const query = useScope();
  const { data, error, mutate } = useSWR(["settings", query], () =>
    call(api.GET("/api/settings", { params: { query } })),
  );
  if (!data || error) return <Pending error={error} onRetry={mutate} />;

  const save = (key: string, choice: SettingChoice) => {
    const body = { key, value: choice.value };
    const items = data.items.map((row) => (row.key === key ? { ...row, value: choice } : row));
    mutate(call(api.PATCH("/api/settings", { params: { query }, body })), {
      optimisticData: { ...data, items },
    }).then(() => announce(words.general.saved), toastError);
  };
  const settings = data.items
    .filter(({ key }) => !key.startsWith("tui."))
    .filter(({ category }) => (only ? category === only : category !== "Analysis"))
    .map((setting) => translateSetting(setting, language));
  const categories = [...new Set(settings.map(({ category }) => category))];
  return (
    <>
      {isReadOnly && <Note tone="warning">{words.readOnly}</Note>}
      {categories.map((category) => (
        <Section key={category} title={only ? undefined : category}>
          {settings
            .filter((setting) => setting.category === category)
            .map((setting) => (
              <Row
                key={setting.key}
                label={setting.label}
                description={setting.description}
                keywords={[setting.key]}
                control={(naming) => (
                  <Control
                    {...naming}
                    setting={setting}
                    disabled={isReadOnly || setting.overridden}
                    onChoose={(choice) => save(setting.key, choice)}
                  />
                )}
              >
                {setting.overridden && <Note tone="warning">{words.general.overridden}</Note>}
              </Row>
            ))}
        </Section>
      ))}
    </>
  );
}

interface ControlProps extends Naming {
  setting: Setting;
  disabled?: boolean;
  onChoose(choice: SettingChoice): void;
}

function Control({ setting, onChoose, ...rest }: ControlProps): ReactNode {
  const current = setting.value.value;
  // The file may hold a value that is not on offer.
  const isOffered = setting.choices.some(({ value }) => value === current);
  const choices = isOffered ? setting.choices : [...setting.choices, setting.value];
  const choose = (choice?: SettingChoice) => choice && onChoose(choice);
  if (choices.every(({ value }) => typeof value === "boolean")) {
    return (
      <Switch
        {...rest}
        checked={current === true}
        onChange={({ target }) => choose(choices.find(({ value }) => value === target.checked))}
      />
    );
  }
  return (
    <Select
      {...rest}
      value={choices.findIndex(({ value }) => value === current)}
      onChange={({ target }) => choose(choices[target.selectedIndex])}
    >
      {choices.map(({ label }, index) => (
        <option key={index} value={index}>
          {label}
        </option>
      ))}
    </Select>
  );
}
