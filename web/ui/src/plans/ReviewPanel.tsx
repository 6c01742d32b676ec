// Asks what to do with the plan that a run waits on, and which of its criteria to keep.

import { ClipboardList } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { PlanDecision, PlanSummary } from "../api/schema";
import asks from "../composer/asks/asks.module.css";
import { Frame, type Turn, useAnswer } from "../composer/asks/Frame";
import { useGuardedKeys } from "../composer/asks/keys";
import { isComposing, isTextField } from "../composer/state";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { decidePlan } from "./data";
import { Check } from "./marks";
import styles from "./plans.module.css";
import { text } from "./text";

const OFFERS: { decision: PlanDecision; key?: string }[] = [
  { decision: "decline", key: "d" },
  { decision: "skip", key: "l" },
  { decision: "context" },
  { decision: "approve", key: "g" },
];

interface Props extends Turn {
  sessionId: string;
  plan: PlanSummary;
}

export function ReviewPanel({ sessionId, plan, ...turn }: Props): ReactNode {
  const words = useText(text);
  const panel = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const [feedback, setFeedback] = useState("");
  const [choices, setChoices] = useState(() =>
    plan.acceptanceCriteria.map((criterion) => ({ criterion, isKept: true })),
  );
  const { isSpent, answer } = useAnswer(feedback);
  const change = (index: number, part: Partial<(typeof choices)[number]>) =>
    setChoices(choices.map((choice, at) => (at === index ? { ...choice, ...part } : choice)));

  function decide(decision: PlanDecision): void {
    if (decision === "context" && !feedback.trim()) return field.current?.focus();
    const acceptanceCriteria = choices.filter(({ isKept }) => isKept).map((kept) => kept.criterion);
    answer(() => decidePlan(sessionId, plan, { decision, feedback, acceptanceCriteria }));
  }

  const isListening = useGuardedKeys(panel, (key) => {
    const offer = OFFERS.find((offer) => offer.key === key);
    return offer && (() => decide(offer.decision));
  });

  const footer = (
    <div className={asks.footer}>
      <input
        ref={field}
        value={feedback}
        aria-label={words.feedback}
        placeholder={words.feedback}
        onChange={({ target }) => setFeedback(target.value)}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === "Enter" && !isComposing(nativeEvent)) decide("context");
        }}
      />
      <div className={asks.answers}>
        {OFFERS.map(({ decision, key }) => (
          <Button
            key={decision}
            look={decision === (feedback.trim() ? "context" : "approve") ? "primary" : "plain"}
            aria-disabled={!isListening || isSpent}
            aria-keyshortcuts={key}
            onClick={() => isListening && decide(decision)}
          >
            {words.decisions[decision]}
            {key && <kbd aria-hidden>{key.toUpperCase()}</kbd>}
          </Button>
        ))}
      </div>
    </div>
  );
  return (
    <Frame
      ref={panel}
      label={words.review}
      icon={ClipboardList}
      title={words.ready}
      tag={`${plan.title} · ${words.revision(plan.revision)}`}
      announcement={words.announceReady(plan.title)}
      footer={footer}
      onKeyDown={({ key, target }) => {
        if (key === "Escape" && !isTextField(target as Element)) decide("skip");
      }}
      {...turn}
    >
      {choices.length > 0 && (
        <ul aria-label={words.criteria} className={`${asks.body} ${styles.choices}`}>
          {choices.map(({ criterion, isKept }, index) => (
            <li key={index}>
              <input
                type="checkbox"
                checked={isKept}
                aria-label={words.keep(index + 1)}
                onChange={({ target }) => change(index, { isKept: target.checked })}
              />
              <input
                value={criterion.text}
                disabled={!isKept}
                aria-label={words.wording(index + 1)}
                onChange={({ target }) =>
                  change(index, { criterion: { ...criterion, text: target.value } })
                }
              />
              <Check verifier={criterion.verifier} />
            </li>
          ))}
        </ul>
      )}
      <p className={asks.why}>{words.afterApproval}</p>
    </Frame>
  );
}
