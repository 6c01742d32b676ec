// How each permission preset is pictured and named. `custom` stands for launch flags that match none.

import { Eye, FilePen, type LucideIcon, Shield, ShieldCheck, ShieldOff } from "lucide-react";
import type { Preset } from "../api/schema";
import { usePreferences } from "../state/preferences";
import { useText } from "../text/text";
import { useChoices } from "./choices";
import { text } from "./text";

export const PRESET_ICONS: Record<Preset | "custom", LucideIcon> = {
  "read-only": Eye,
  ask: ShieldCheck,
  "workspace-write": FilePen,
  "full-access": ShieldOff,
  custom: Shield,
};

/** With the sandbox, while that is on. */
export function usePresetName(): string {
  const words = useText(text);
  const name = useModeName();
  return useChoices().sandbox === "off" ? name : `${name} · ${words.sandbox.name}`;
}

/** Launch flags that match no preset go by what they allow without asking. */
function useModeName(): string {
  const words = useText(text);
  const language = usePreferences((preferences) => preferences.language);
  const { outlook, preset } = useChoices();
  const allowed = Object.entries(words.allows)
    .filter(([effect]) => outlook?.permissions.allowed.some((one) => one === effect))
    .map(([, word]) => word);
  // An agent that only reads narrows any flags to that.
  const unnamed = outlook?.permissions.readOnly ? "read-only" : "custom";
  if (preset || allowed.length === 0) return words.presets[preset ?? unnamed].name;
  return new Intl.ListFormat(language)
    .format(allowed)
    .replace(/^./, (first) => first.toUpperCase());
}
