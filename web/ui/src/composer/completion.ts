// Suggests commands and their arguments after `/`, and paths after `@`.

import { File, Folder } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { useAgents } from "../agents/data";
import { api, call } from "../api/client";
import type { AgentInfo, CommandInfo } from "../api/schema";
import { usePlace } from "../state/place";
import { AGENT_PREFIX, useCommands } from "./commands";
import type { Option } from "./OptionList";
import { matchCommands, mention, type Trigger } from "./syntax";

export interface Suggestion extends Option {
  insert: string;
  /** A command that needs nothing after it. */
  isWhole?: boolean;
}

interface Completion {
  suggestions: Suggestion[];
  /** At -1, Enter sends what is typed. */
  active: number;
  select(index: number): void;
  step(by: number): void;
  /** It stays closed until what is typed changes. */
  dismiss(): void;
}

export function useCompletion(trigger: Trigger | undefined): Completion {
  const { workspaceId: workspace, sessionId: session } = usePlace();
  const wantsAgents = trigger?.kind === "command" && trigger.query.startsWith("agent");
  const agents = useAgents(wantsAgents).data?.items.filter(({ offered }) => offered) ?? [];
  const commands = [...(useCommands() ?? []), ...agents.map(commandOf)];
  const query = { workspace, query: trigger?.query };
  const { data: files, error } = useSWR(
    trigger?.kind === "path" && workspace && ["files", query],
    () => call(api.GET("/api/files", { params: { query } })),
    { keepPreviousData: true },
  );
  const asked = { ...(session ? { session } : { workspace }), typed: trigger?.query ?? "" };
  const { data: offered } = useSWR(
    trigger?.kind === "arguments" && ["arguments", asked],
    async () => {
      const { items } = await call(
        api.GET("/api/commands/arguments", { params: { query: asked } }),
      );
      return { command: asked.typed.split(" ")[0], typed: asked.typed, items };
    },
    { keepPreviousData: true },
  );
  const isFinished = offered?.typed === trigger?.query && offered?.items[0]?.finishes;
  const typed = JSON.stringify([trigger, isFinished]);
  const fresh = {
    typed,
    active: trigger?.kind === "arguments" && !isFinished ? -1 : 0,
    isDismissed: false,
  };
  const [state, setState] = useState(fresh);
  if (state.typed !== typed) setState(fresh);

  let suggestions: Suggestion[] = [];
  if (trigger?.kind === "command")
    suggestions = matchCommands(commands, trigger.query).map((one) =>
      ofCommand(one, trigger.query),
    );
  if (trigger?.kind === "path" && files && !error) suggestions = files.items.map(ofPath);
  if (trigger?.kind === "arguments" && offered && trigger.query.startsWith(`${offered.command} `))
    suggestions = offered.items.map(({ args, detail, finishes }) => ({
      isWhole: finishes,
      label: args,
      detail,
      insert: `/${offered.command} ${args} `,
    }));
  const active = state.active < suggestions.length ? state.active : fresh.active;
  const select = (index: number) => setState({ ...state, active: index });
  return {
    suggestions: state.isDismissed ? [] : suggestions,
    active,
    select,
    step: (by) => select((Math.max(active + by, -1) + suggestions.length) % suggestions.length),
    dismiss: () => setState({ ...state, isDismissed: true }),
  };
}

function commandOf({ id, description }: AgentInfo): CommandInfo {
  return { name: AGENT_PREFIX + id, aliases: [], description, runsIn: "host" };
}

function ofCommand(
  { name, aliases, usage, description, source }: CommandInfo,
  query: string,
): Suggestion {
  // A stray Enter must not run a command that only holds what was typed.
  const isMeant = [name, ...aliases].some((known) => known.startsWith(query.toLowerCase()));
  return {
    label: `/${name}`,
    hint: [usage, ...aliases.map((alias) => `/${alias}`)].filter(Boolean).join(" · "),
    detail: description,
    insert: `/${name} `,
    isWhole: isMeant && (source ? !usage && source !== "skill" : !usage?.startsWith("<")),
  };
}

function ofPath({ path }: { path: string }): Suggestion {
  return { icon: path.endsWith("/") ? Folder : File, label: path, insert: mention(path) };
}
