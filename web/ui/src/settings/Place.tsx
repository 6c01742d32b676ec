// Chooses between this project and all of the user's.

import type { ReactNode } from "react";
import type { AgentScope } from "../api/schema";
import { useText } from "../text/text";
import { Field } from "../ui/Field";
import { Select } from "./Select";
import { text } from "./text";

interface Props {
  value: AgentScope;
  onChange(scope: AgentScope): void;
}

export function Place({ value, onChange }: Props): ReactNode {
  const words = useText(text);
  return (
    <Field label={words.availableIn}>
      <Select value={value} onChange={({ target }) => onChange(target.value as AgentScope)}>
        <option value="project">{words.thisProject}</option>
        <option value="global">{words.allProjects}</option>
      </Select>
    </Field>
  );
}
