// The card: a draft's files and text, the toolbar, and the buttons that send or stop.

import { ArrowUp, ListEnd, Plus, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { AgentButton } from "../agents/AgentButton";
import type { Delivery } from "../api/schema";
import { usePlace } from "../state/place";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Button, IconButton } from "../ui/Button";
import { Attachments, useFileDrop } from "./Attachments";
import styles from "./Card.module.css";
import { useCommands } from "./commands";
import { draftOf, isEmpty as holdsNothing, useOwner } from "./draft";
import { ACCEPTED, attachFiles } from "./uploads";
import { MessageBox } from "./MessageBox";
import { submit } from "./outbox";
import { stopRun, useActivity } from "./run";
import { focusBox, isInPopup, isTextField, offerFocusToBox } from "./state";
import { text } from "./text";
import { ContextRing } from "./toolbar/ContextRing";
import { EffortMenu, ModelButton, PresetMenu } from "./toolbar/pickers";

export function Card({ isHidden }: { isHidden: boolean }): ReactNode {
  const words = useText(text);
  const { stop } = useText(common);
  const { sessionId, workspaceId } = usePlace();
  const owner = useOwner();
  const commands = useCommands();
  const activity = useActivity();
  const isEmpty = draftOf(owner)(holdsNothing);
  const isDropping = useFileDrop(owner);
  const chooser = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!isHidden) offerFocusToBox();
  }, [owner, isHidden]);
  useEffect(() => {
    document.addEventListener("keydown", focusOnSlash);
    return () => document.removeEventListener("keydown", focusOnSlash);
  }, []);

  function send(delivery: Delivery): void {
    if (activity !== "compacting") submit({ sessionId, workspaceId, commands, delivery });
    offerFocusToBox();
  }

  return (
    <div className={styles.card} hidden={isHidden} data-dropping={isDropping || undefined}>
      <Attachments owner={owner} />
      <MessageBox
        owner={owner}
        placeholder={isDropping ? words.dropHere : words.placeholders[activity]}
        onSend={send}
      />
      <div className={styles.toolbar}>
        <input
          ref={chooser}
          type="file"
          accept={ACCEPTED}
          multiple
          hidden
          onChange={({ currentTarget: input }) => {
            attachFiles(owner, [...(input.files ?? [])]);
            input.value = "";
            offerFocusToBox();
          }}
        />
        <IconButton
          icon={Plus}
          label={words.attach}
          disabled={!owner}
          onClick={() => chooser.current?.click()}
        />
        <AgentButton place="toolbar" />
        <PresetMenu />
        <ModelButton />
        <EffortMenu />
        <span className={styles.spacer} />
        {sessionId && <ContextRing key={sessionId} sessionId={sessionId} />}
        {activity === "running" && !isEmpty && (
          <Button
            look="quiet"
            icon={ListEnd}
            title={words.queueHint}
            onClick={() => send("follow_up")}
          >
            {words.queue}
          </Button>
        )}
        {activity !== "idle" && (
          <IconButton
            icon={Square}
            label={stop}
            look="plain"
            className={styles.stop}
            // The second half of a double click on Send lands here.
            onClick={({ detail }) => detail < 2 && stopRun()}
          />
        )}
        {(activity === "idle" || !isEmpty) && (
          <IconButton
            icon={ArrowUp}
            label={activity === "running" ? words.steer : words.send}
            look="primary"
            disabled={isEmpty || activity === "compacting"}
            onClick={() => send("steer")}
          />
        )}
      </div>
    </div>
  );
}

function focusOnSlash(event: KeyboardEvent): void {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
  if (isTextField(event.target) || isInPopup(event.target)) return;
  event.preventDefault();
  focusBox();
}
