// What the panel's Artifacts tab shows.

import { create } from "zustand";
import type { DataFile } from "../api/schema";
import { useLayout } from "../state/layout";

/** An artifact's id, or a table. With neither, it shows the list. */
export type Shown = string | DataFile | undefined;

export const useShown = create<{ sessionId?: string; shown?: Shown; filter?: string }>(() => ({}));

export function openResults(sessionId: string, shown?: Shown, filter = ""): void {
  useShown.setState({ sessionId, shown, filter });
  useLayout.setState({ panel: "artifacts" });
}
