// What the composer has open or has to say, in this tab alone.

import { createRef } from "react";
import { create } from "zustand";
import { useLists } from "../state/lists";

export type OpenDialog =
  { kind: "help" } | { kind: "fullAccess" } | { kind: "answer"; title: string; markdown: string };

export type Picker = "agent" | "agentBadge" | "model" | "effort" | "preset";

interface ComposerState {
  /** Why the last message or images were refused. */
  refusals: string[];
  picker?: Picker;
  dialog?: OpenDialog;
}

export const useComposer = create<ComposerState>(() => ({ refusals: [] }));

export function refuse(...refusals: string[]): void {
  useComposer.setState({ refusals });
}

// What was refused for want of a connection is no longer true.
useLists.subscribe(({ link }, before) => {
  const isFirstLoad = before.link === "connecting";
  if (link === "live" && before.link !== "live" && !isFirstLoad) refuse();
});

/** The props of a popup that a command can open too. */
export function usePicker(picker: Picker): { open: boolean; onOpenChange(open: boolean): void } {
  return {
    open: useComposer((state) => state.picker === picker),
    onOpenChange(open) {
      if (open) useComposer.setState({ picker });
      else if (useComposer.getState().picker === picker)
        useComposer.setState({ picker: undefined });
    },
  };
}

export const messageBox = createRef<HTMLTextAreaElement>();

export function focusBox(): void {
  messageBox.current?.focus();
}

/** For when the user did not ask for it: no keyboard slides up, and no other field is left. */
export function offerFocusToBox(): void {
  const focused = document.activeElement;
  if (!isTouchScreen() && !isTextField(focused) && !isInPopup(focused)) focusBox();
}

export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

export function isTextField(target: EventTarget | null): boolean {
  const fields = "textarea, select, [contenteditable], input:not([type=radio], [type=checkbox])";
  return target instanceof Element && target.matches(fields);
}

/** Whether keys that are pressed there belong to a dialog or a menu. */
export function isInPopup(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest("dialog, [role=dialog], [role=menu]") !== null;
}

/** Safari ends a composition before the Enter that confirms it, and marks that key with 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
