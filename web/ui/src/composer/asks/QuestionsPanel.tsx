// Steps through the model's questions, and sends the answers together.

import { MessageCircleQuestionMark } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { api, call } from "../../api/client";
import type { Interaction } from "../../api/schema";
import { useText } from "../../text/text";
import { Button } from "../../ui/Button";
import { isComposing } from "../state";
import styles from "./asks.module.css";
import { Frame, type Turn, useAnswer } from "./Frame";
import { useGuardedKeys } from "./keys";
import { text } from "./text";

interface Reply {
  labels: string[];
  ownWords: string;
}

const NO_REPLY: Reply = { labels: [], ownWords: "" };

export function QuestionsPanel({
  interaction,
  ...turn
}: { interaction: Interaction } & Turn): ReactNode {
  const words = useText(text);
  const panel = useRef<HTMLDivElement>(null);
  const id = useId();
  const { interactionId, questions } = interaction;
  const [step, setStep] = useState(0);
  const [replies, setReplies] = useState(() => questions.map(() => NO_REPLY));
  const { isSpent, answer } = useAnswer(replies.map(({ ownWords }) => ownWords).join("\n"));
  const { header = "", question = "", multiSelect, options = [] } = questions[step] ?? {};
  const reply = replies[step] ?? NO_REPLY;
  const isLast = step >= questions.length - 1;

  function send(answers: string[][]): void {
    const params = { path: { iid: interactionId } };
    answer(() => call(api.POST("/api/interactions/{iid}", { params, body: { answer: answers } })));
  }

  function change(changed: Reply): void {
    setReplies(replies.with(step, changed));
  }

  function goOn(given: Reply): void {
    if (answerOf(given).length > 0) settle(given);
  }

  function settle(given: Reply): void {
    change(given);
    if (isLast) send(replies.with(step, given).map(answerOf));
    else setStep(step + 1);
  }

  function toggled(label: string): Reply {
    if (!multiSelect) return { labels: [label], ownWords: "" };
    const others = reply.labels.filter((other) => other !== label);
    return { ...reply, labels: reply.labels.includes(label) ? others : [...others, label] };
  }

  const isListening = useGuardedKeys(panel, (key) => {
    const option = options[Number(key) - 1];
    return option && (() => (multiSelect ? change : goOn)(toggled(option.label)));
  });

  function press({ key, target, nativeEvent }: KeyboardEvent): void {
    if (key === "Enter" && !(target instanceof HTMLButtonElement) && !isComposing(nativeEvent))
      goOn(reply);
  }

  const footer = (
    <div className={styles.footer}>
      <Button
        look="quiet"
        aria-disabled={!isListening || isSpent}
        onClick={() => isListening && send([])}
      >
        {words.dismiss}
      </Button>
      <div className={styles.steps}>
        {questions.length > 1 && <span>{words.step(step + 1, questions.length)}</span>}
        {step > 0 && <Button onClick={() => setStep(step - 1)}>{words.back}</Button>}
        {(questions.length > 1 || options.length === 0) && (
          <Button aria-disabled={isSpent} onClick={() => settle(NO_REPLY)}>
            {words.skip}
          </Button>
        )}
        <Button
          look="primary"
          aria-disabled={isSpent || answerOf(reply).length === 0}
          onClick={() => goOn(reply)}
        >
          {isLast ? words.sendAnswer : words.next}
        </Button>
      </div>
    </div>
  );
  return (
    <Frame
      ref={panel}
      label={words.question}
      icon={MessageCircleQuestionMark}
      asker={interaction.asker}
      title={header}
      tag={multiSelect ? words.chooseAny : undefined}
      announcement={`${words.question}: ${question}`}
      footer={footer}
      onKeyDown={press}
      {...turn}
    >
      <div role={multiSelect ? "group" : "radiogroup"} aria-labelledby={id} className={styles.body}>
        <p id={id} className={styles.question}>
          {question}
        </p>
        {options.map(({ label, description, recommended }, index) => (
          <label key={`${step}/${index}`} className={styles.option}>
            <input
              type={multiSelect ? "checkbox" : "radio"}
              name={id}
              checked={reply.labels.includes(label)}
              disabled={isSpent}
              aria-keyshortcuts={String(index + 1)}
              onChange={() => change(toggled(label))}
            />
            <span>
              {label} {recommended && <em>{words.recommended}</em>}
              {description && <small>{description}</small>}
            </span>
            <kbd aria-hidden>{index + 1}</kbd>
          </label>
        ))}
        <input
          className={styles.ownWords}
          value={reply.ownWords}
          readOnly={isSpent}
          aria-label={words.ownWords}
          placeholder={words.ownWords}
          onChange={({ target }) =>
            change({ labels: multiSelect ? reply.labels : [], ownWords: target.value })
          }
        />
      </div>
    </Frame>
  );
}

function answerOf({ labels, ownWords }: Reply): string[] {
  return [...labels, ownWords.trim()].filter(Boolean);
}
