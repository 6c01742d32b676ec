// The Skill Builder: the model drafts a skill, and the user edits and saves it.

import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, ApiError, call } from "../api/client";
import type { AgentScope, SkillDraft, SkillFile } from "../api/schema";
import { Place } from "../settings/Place";
import { useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { useLayout } from "../state/layout";
import { toast } from "../state/toasts";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Confirm, Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import styles from "./skills.module.css";
import { text } from "./text";

const BLANK: SkillDraft = { name: "", description: "", instructions: "", files: [] };

export default function Builder(): ReactNode {
  const words = useText(text);
  const shared = useText(common);
  const params = { query: useScope() };
  const task = useTask();
  const [idea, setIdea] = useState("");
  const [draft, setDraft] = useState<SkillDraft>();
  const [scope, setScope] = useState<AgentScope>("project");
  const [question, setQuestion] = useState<"replace" | "discard">();

  const write = () =>
    task.run(words.drafting, async (signal) => {
      const body = { idea, current: draft };
      setDraft(await call(api.POST("/api/skills/draft", { params, body, signal })));
      setIdea("");
    });
  const save = (overwrite: boolean) =>
    task.run(words.saving, async () => {
      try {
        const body = { scope, draft: draft ?? BLANK, overwrite };
        const { path, needsTrust } = await call(api.POST("/api/skills", { params, body }));
        toast(needsTrust ? words.savedUntrusted(path) : words.saved(path));
        close();
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "already_exists")) throw error;
        setQuestion("replace");
      }
    });
  const leave = () => (draft ? setQuestion("discard") : close());

  const actions = (
    <>
      <Button onClick={task.isRunning ? task.cancel : leave}>
        {task.isRunning ? shared.stop : shared.cancel}
      </Button>
      {!draft && (
        <Button disabled={task.isRunning} onClick={() => setDraft(BLANK)}>
          {words.byHand}
        </Button>
      )}
      <Button
        look={draft ? "plain" : "primary"}
        disabled={task.isRunning || !idea.trim()}
        onClick={write}
      >
        {draft ? words.revise : words.draft}
      </Button>
      {draft && (
        <Button look="primary" disabled={task.isRunning} onClick={() => save(false)}>
          {shared.save}
        </Button>
      )}
    </>
  );
  return (
    <Dialog label={words.builder} className={styles.builder} onClose={leave} actions={actions}>
      {draft && (
        <fieldset disabled={task.isRunning} className={styles.draft}>
          <Editor draft={draft} onChange={setDraft} />
          <Place value={scope} onChange={setScope} />
        </fieldset>
      )}
      <Field label={draft ? words.change : words.idea}>
        <textarea
          data-autofocus
          rows={draft ? 2 : 4}
          value={idea}
          onChange={({ target }) => setIdea(target.value)}
        />
      </Field>
      {task.note}
      {question && (
        <Confirm
          label={words.questions[question]}
          verb={words.verbs[question]}
          look="danger"
          onConfirm={question === "replace" ? () => save(true) : close}
          onClose={() => setQuestion(undefined)}
        >
          <p>{words.consequences[question]}</p>
        </Confirm>
      )}
    </Dialog>
  );
}

function Editor({
  draft,
  onChange,
}: {
  draft: SkillDraft;
  onChange(draft: SkillDraft): void;
}): ReactNode {
  const words = useText(text);
  const bind = (field: "name" | "description" | "instructions") => ({
    value: draft[field],
    onChange: ({ target }: { target: { value: string } }) =>
      onChange({ ...draft, [field]: target.value }),
  });
  const setFiles = (files: SkillFile[]) => onChange({ ...draft, files });
  return (
    <>
      <Field label={words.name}>
        <input spellCheck={false} {...bind("name")} />
      </Field>
      <Field label={words.description}>
        <textarea rows={2} {...bind("description")} />
      </Field>
      <Field label={words.instructions}>
        <textarea rows={10} className={styles.source} {...bind("instructions")} />
      </Field>
      {draft.files.map((file, index) => (
        <details key={file.path}>
          <summary>
            <code>{file.path}</code>
          </summary>
          <textarea
            rows={8}
            aria-label={file.path}
            className={styles.source}
            value={file.content}
            onChange={({ target }) =>
              setFiles(draft.files.with(index, { ...file, content: target.value }))
            }
          />
          <Button
            look="quiet"
            icon={Trash2}
            onClick={() => setFiles(draft.files.toSpliced(index, 1))}
          >
            {words.dropFile}
          </Button>
        </details>
      ))}
    </>
  );
}

function close(): void {
  useLayout.setState({ isSkillBuilderOpen: false });
}
