// One agent: its setup, the same as a request to the API, and the sessions that use it.

import { MessageSquarePlus, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import useSWR from "swr";
import { api, ApiError, call } from "../api/client";
import type { AgentDefinition, AgentDefinitions, AgentValues } from "../api/schema";
import { draftOf } from "../composer/draft";
import { Note } from "../settings/Note";
import { useIsReadOnly } from "../settings/scope";
import { useTask } from "../settings/task";
import { Age } from "../sidebar/Age";
import { navigate, newSessionPath, sessionPath, usePlace } from "../state/place";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Failure, Loading } from "../ui/status";
import { Tabs } from "../ui/Tabs";
import styles from "./agents.module.css";
import { useAgentQuery } from "./data";
import { closeAgents } from "./open";
import { Setup } from "./Setup";
import { Standing } from "./Standing";
import { text } from "./text";

/** What the editor starts from. With none of these, a blank agent. */
export interface Subject {
  saved?: AgentDefinition;
  template?: AgentValues;
  /** For the model to write it from at once. */
  request?: string;
}

interface Props {
  subject: Subject;
  definitions: AgentDefinitions;
  onDirty(isDirty: boolean): void;
}

type Tab = "setup" | "config" | "sessions";
const TABS: Tab[] = ["setup", "config", "sessions"];
const BLANK = { name: "", description: "", instructions: "" };

export function Editor({ subject, definitions, onDirty }: Props): ReactNode {
  const words = useText(text);
  const { cancel } = useText(common);
  const { workspaceId = "" } = usePlace();
  const query = useAgentQuery();
  const isReadOnly = useIsReadOnly();
  const task = useTask();
  const [tab, setTab] = useState<Tab>("setup");
  const [saved, setSaved] = useState(subject.saved);
  const [start] = useState<AgentValues>(
    saved?.values ?? { ...BLANK, ...subject.template, scope: definitions.defaultScope },
  );
  const [values, setValues] = useState(start);
  const [beforeRefining, setBeforeRefining] = useState<AgentValues>();
  const [request, setRequest] = useState(subject.request ?? "");
  const isChanged = JSON.stringify(values) !== JSON.stringify(saved?.values ?? start);
  useEffect(() => onDirty(isChanged), [isChanged, onDirty]);
  // Trusting the project changes its state, and nothing else.
  const current = definitions.items.find(({ path }) => path === saved?.path) ?? saved;
  const isRefining = values.instructions.trim() !== "";

  // The user has been told that the file has changed too.
  const isWarned = useRef(false);

  async function save(body: AgentValues): Promise<string> {
    const change = { ...body, opened: saved?.values, overwrite: isWarned.current };
    isWarned.current = false;
    const { agent } = await call(
      saved
        ? api.PUT("/api/agents/{id}", { params: { path: { id: saved.id }, query }, body: change })
        : api.POST("/api/agents", { params: { query }, body }),
    ).catch((error: unknown) => {
      isWarned.current = error instanceof ApiError && error.code === "agent_conflict";
      throw error;
    });
    setSaved(agent);
    setBeforeRefining(undefined);
    setValues(agent.values ?? body);
    return words.saved(agent.path);
  }

  function draft(): void {
    task.run(words.building, async (signal) => {
      const body = { request, current: values };
      const drafted = await call(
        api.POST("/api/agents/draft", { params: { query }, body, signal }),
      );
      setBeforeRefining(isRefining ? values : undefined);
      setValues(drafted);
      setRequest("");
      return isRefining || saved ? words.refined : save(drafted);
    });
  }
  const draftAtOnce = useEffectEvent(() => subject.request && draft());
  useEffect(() => void draftAtOnce(), []);

  function undoRefining(earlier: AgentValues): void {
    task.cancel();
    setValues(earlier);
    setBeforeRefining(undefined);
  }

  function tryIt(agent: string): void {
    draftOf(workspaceId).setState(({ choices }) => ({ choices: { ...choices, agent } }));
    closeAgents();
    navigate(newSessionPath(workspaceId));
  }

  const canTry = current?.state === "live" && current.values?.mode !== "subagent" && !isChanged;
  const canSave = values.name.trim() !== "" && (saved ? isChanged : isRefining) && !isReadOnly;
  return (
    <>
      <Tabs<Tab>
        label={values.name || words.newAgent}
        value={tab}
        tabs={TABS.filter((value) => saved || value !== "sessions").map((value) => ({
          value,
          label: words.tabs[value],
        }))}
        onChange={setTab}
        className={styles.tabs}
      />
      <div className={styles.content}>
        {isReadOnly && <Note tone="warning">{words.locked}</Note>}
        {current && <Standing agent={current} />}
        {tab === "setup" && (
          <fieldset disabled={task.isRunning || isReadOnly} className={styles.form}>
            <div className={styles.ask}>
              <textarea
                rows={2}
                aria-label={isRefining ? words.whatChanges : words.whatFor}
                placeholder={isRefining ? words.whatChanges : words.whatFor}
                value={request}
                onChange={({ target }) => setRequest(target.value)}
              />
              <Button icon={Sparkles} disabled={!request.trim()} onClick={draft}>
                {isRefining ? words.refine : words.createWith}
              </Button>
            </div>
            <Setup values={values} isSaved={!!saved} onChange={setValues} />
          </fieldset>
        )}
        {tab === "config" && (
          <Config id={saved?.id} values={{ ...values, workspace: workspaceId }} />
        )}
        {tab === "sessions" && saved && <Sessions agent={saved.id} />}
      </div>
      <div className={styles.foot}>
        <div>{task.note}</div>
        {task.isRunning && <Button onClick={task.cancel}>{cancel}</Button>}
        {beforeRefining && !task.isRunning && (
          <Button onClick={() => undoRefining(beforeRefining)}>{words.undoRefining}</Button>
        )}
        {current && canTry && (
          <Button icon={MessageSquarePlus} onClick={() => tryIt(current.id)}>
            {words.tryIt}
          </Button>
        )}
        <Button
          look="primary"
          disabled={!canSave || task.isRunning}
          onClick={() => task.run(words.saving, () => save(values))}
        >
          {words.save}
        </Button>
      </div>
    </>
  );
}

function Config({ id, values }: { id?: string; values: AgentValues }): ReactNode {
  const words = useText(text);
  const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
  const url = `${location.origin}/api/agents${id ? `/${encodeURIComponent(id)}` : ""}`;
  const request = [
    `curl -X ${id ? "PUT" : "POST"} ${quoted(url)}`,
    `-b cookies.txt -H ${quoted(`Origin: ${location.origin}`)}`,
    `-H 'Content-Type: application/json'`,
    `-d ${quoted(JSON.stringify(values, null, 2))}`,
  ].join(" \\\n  ");
  const command = `curl -c cookies.txt "$(rutter serve login)"\n${request}`;
  return (
    <>
      <div className={styles.heading}>
        <p className={styles.hint}>{words.configHint}</p>
        <CopyButton text={command} />
      </div>
      <pre tabIndex={0} className={styles.code}>
        {command}
      </pre>
    </>
  );
}

function Sessions({ agent }: { agent: string }): ReactNode {
  const words = useText(text);
  const { untitled } = useText(common);
  const query = { agent, workspace: usePlace().workspaceId };
  const load = () => call(api.GET("/api/sessions", { params: { query } }));
  const { data, error, mutate } = useSWR(["agent sessions", query], load);
  if (!data) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  if (data.items.length === 0) return <p className={styles.hint}>{words.noSessions}</p>;
  return (
    <ul aria-label={words.tabs.sessions} className={styles.list}>
      {data.items.map(({ id, title, updatedAt }) => (
        <li key={id}>
          <button
            type="button"
            className={styles.entry}
            onClick={() => {
              closeAgents();
              navigate(sessionPath(id));
            }}
          >
            <strong>{title ?? untitled}</strong>
          </button>
          <Age of={updatedAt} />
        </li>
      ))}
    </ul>
  );
}
