// What an approval and a question share: the panel, taking the focus, and sending one answer.

import { CircleStop, type LucideIcon } from "lucide-react";
import {
  type ComponentProps,
  type ReactNode,
  type RefObject,
  useEffect,
  useId,
  useRef,
  useState,
} from "react";
import { ApiError } from "../../api/client";
import { useLists } from "../../state/lists";
import { announce, toast, toastError } from "../../state/toasts";
import { currentText, useText } from "../../text/text";
import { IconButton } from "../../ui/Button";
import { stopRun } from "../run";
import { isInPopup, isTextField, messageBox } from "../state";
import { putBack, useOwner } from "../draft";
import styles from "./asks.module.css";
import { text } from "./text";

export interface Turn {
  /** False while the user is still writing in the message box. */
  isActive: boolean;
  /** How many approvals and questions there are, this one included. */
  waiting: number;
}

interface Props extends Turn, Pick<ComponentProps<"div">, "onKeyDown"> {
  ref: RefObject<HTMLDivElement | null>;
  label: string;
  icon: LucideIcon;
  title: string;
  tag?: string;
  /** The subagent that asks, if one does. */
  asker?: string | null;
  /** For screen readers. When it changes, the panel takes the focus again. */
  announcement: string;
  children: ReactNode;
  footer: ReactNode;
}

export function Frame(props: Props): ReactNode {
  const { ref, label, icon: Icon, title, tag, announcement, isActive, waiting } = props;
  const words = useText(text);
  const titleId = useId();
  const isReadOnly = useIsReadOnly();
  useEffect(() => {
    announce(announcement);
    return () => announce("");
  }, [announcement]);
  useEffect(() => {
    const focused = document.activeElement;
    const isOurs = focused === messageBox.current || ref.current?.contains(focused);
    if (isActive && (isOurs || !(isTextField(focused) || isInPopup(focused)))) ref.current?.focus();
  }, [ref, isActive, announcement]);
  return (
    <div
      ref={ref}
      role="group"
      aria-label={label}
      aria-describedby={titleId}
      tabIndex={-1}
      className={styles.panel}
      onKeyDown={props.onKeyDown}
    >
      {props.asker && <p className={styles.asker}>{words.asks(props.asker)}</p>}
      <div className={styles.head}>
        <Icon aria-hidden />
        <h2 id={titleId}>{title}</h2>
        {tag && <span className={styles.tag}>{tag}</span>}
        {waiting > 1 && <span className={styles.count}>{words.oneOf(waiting)}</span>}
      </div>
      {props.children}
      {isReadOnly ? (
        <p className={styles.footer}>{words.readOnly}</p>
      ) : (
        <>
          {props.footer}
          <IconButton
            icon={CircleStop}
            label={words.stopRun}
            className={styles.stop}
            onClick={stopRun}
          />
        </>
      )}
    </div>
  );
}

/** The panel stays, spent, until the stream takes it away. */
export function useAnswer(typed = ""): {
  isSpent: boolean;
  answer(send: () => Promise<unknown>): void;
} {
  const [isSent, setSent] = useState(false);
  const owner = useOwner();
  const unsent = useRef("");
  useEffect(() => {
    unsent.current = isSent ? "" : typed.trim();
  });
  // The panel goes when another client answers, and what was being typed must not.
  useEffect(
    () => () => {
      if (!unsent.current) return;
      putBack(owner, { text: unsent.current, images: [] });
      toast(currentText(text).keptInDraft);
    },
    [owner],
  );
  const isSpent = useIsReadOnly() || isSent;
  return {
    isSpent,
    answer(send) {
      if (isSpent) return;
      setSent(true);
      send().catch((error: unknown) => {
        // Another client answered first, and the event that says so is on its way.
        if (error instanceof ApiError && error.code === "approval_resolved") return;
        setSent(false);
        toastError(error);
      });
    },
  };
}

function useIsReadOnly(): boolean {
  return useLists(({ gateway }) => gateway?.readOnly ?? false);
}
