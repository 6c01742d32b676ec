// The text of a draft, and the keys that act on it.

import {
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { cycleAgent } from "../agents/choose";
import type { Delivery } from "../api/schema";
import { usePlace } from "../state/place";
import { useText } from "../text/text";
import { useAside } from "./aside";
import styles from "./Card.module.css";
import { type Suggestion, useCompletion } from "./completion";
import { draftOf } from "./draft";
import { remember, walkHistory } from "./history";
import { attachFiles } from "./uploads";
import { OptionList, optionId } from "./OptionList";
import { stopRun } from "./run";
import { isComposing, isTouchScreen, messageBox, refuse, useComposer } from "./state";
import { triggerAt } from "./syntax";
import { text as composerText } from "./text";

/** More than fills the box at its tallest. */
const MIRRORED_CHARS = 5_000;
const WIDE_CHAR_PX = 8;

interface Props {
  owner: string;
  placeholder: string;
  onSend(delivery: Delivery): void;
}

export function MessageBox({ owner, placeholder, onSend }: Props): ReactNode {
  const words = useText(composerText);
  const draft = draftOf(owner);
  const text = draft((state) => state.text);
  const walk = draft((state) => state.walk);
  const place = usePlace();
  const listId = useId();
  /** Absent without the focus. */
  const [caret, setCaret] = useState<number>();
  const trigger =
    caret === undefined || walk ? undefined : triggerAt(text, Math.min(caret, text.length));
  const completion = useCompletion(trigger);
  const { suggestions, active } = completion;
  const nextCaret = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (nextCaret.current === undefined) return;
    messageBox.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = undefined;
  });

  function write(written: string, at: number): void {
    // Editing an earlier prompt makes it the draft, so the one that it replaces joins the history.
    if (walk) remember(walk.unsent);
    if (useComposer.getState().refusals.length > 0) refuse();
    draft.setState({ text: written, walk: null });
    setCaret(at);
  }

  function accept({ insert, isWhole }: Suggestion, then: "send" | "stay"): void {
    if (!trigger) return;
    const rest = text.slice(caret).replace(/^\S* ?/, "");
    nextCaret.current = trigger.start + insert.length;
    write(text.slice(0, trigger.start) + insert + rest, nextCaret.current);
    if (then === "send" && isWhole && !rest) onSend("steer");
  }

  function completeBy({ key, shiftKey, altKey }: KeyboardEvent): boolean {
    const chosen = suggestions[key === "Enter" ? active : Math.max(active, 0)];
    if (!chosen || shiftKey || altKey) return false;
    if (key === "ArrowDown" || key === "ArrowUp") completion.step(key === "ArrowDown" ? 1 : -1);
    else if (key === "Enter" || key === "Tab") accept(chosen, key === "Enter" ? "send" : "stay");
    else if (key === "Escape") completion.dismiss();
    else return false;
    return true;
  }

  function sendBy({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (key !== "Enter" || shiftKey) return false;
    if (isTouchScreen() && !altKey && !ctrlKey && !metaKey) return false;
    onSend(altKey ? "follow_up" : "steer");
    return true;
  }

  function walkBy(event: KeyboardEvent<HTMLTextAreaElement>): boolean {
    const { key, shiftKey, altKey, ctrlKey, metaKey, currentTarget: box } = event;
    if ((key !== "ArrowUp" && key !== "ArrowDown") || shiftKey || altKey || ctrlKey || metaKey)
      return false;
    const beyond =
      key === "ArrowUp" ? text.slice(0, box.selectionEnd) : text.slice(box.selectionStart);
    // A long line wraps, and the arrows must still move through its rows.
    const isOnEdge = !beyond.includes("\n") && beyond.length * WIDE_CHAR_PX < box.clientWidth;
    const isUntouched = walk && box.selectionStart === text.length;
    const next =
      (isOnEdge || isUntouched) &&
      walkHistory({ text, walk }, key === "ArrowUp" ? "older" : "newer");
    if (!next) return false;
    nextCaret.current = next.text.length;
    draft.setState(next);
    return true;
  }

  function cycleBy({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (key !== "Tab" || !shiftKey || altKey || ctrlKey || metaKey || suggestions.length > 0)
      return false;
    cycleAgent(place);
    return true;
  }

  function stopBy({ key }: KeyboardEvent): void {
    // An open side question takes this key for itself.
    if (key === "Escape" && useAside.getState().sessionId !== owner) stopRun();
  }

  const isOpen = suggestions.length > 0;
  return (
    <>
      {isOpen && (
        <OptionList
          id={listId}
          label={trigger?.kind === "path" ? words.files : words.commands}
          className={styles.suggestions}
          options={suggestions}
          active={active}
          onPoint={completion.select}
          onPick={(suggestion) => accept(suggestion, "send")}
        />
      )}
      <div className={styles.box} data-text={text.slice(0, MIRRORED_CHARS)}>
        <textarea
          ref={messageBox}
          rows={1}
          value={text}
          disabled={!owner}
          placeholder={placeholder}
          aria-label={words.message}
          aria-autocomplete="list"
          aria-controls={isOpen ? listId : undefined}
          aria-activedescendant={isOpen && active >= 0 ? optionId(listId, active) : undefined}
          onChange={({ target }) => write(target.value, target.selectionStart)}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
          onBlur={() => setCaret(undefined)}
          onKeyDown={(event) => {
            if (isComposing(event.nativeEvent)) return;
            if (completeBy(event) || sendBy(event) || walkBy(event) || cycleBy(event))
              event.preventDefault();
            else stopBy(event);
          }}
          onPaste={(event) => {
            const { files, types } = event.clipboardData;
            // Office programs add a picture of the text that was copied.
            const isRichText = types.includes("text/plain") && types.includes("text/html");
            if (files.length === 0 || isRichText) return;
            event.preventDefault();
            attachFiles(owner, [...files]);
          }}
        />
      </div>
    </>
  );
}
