// Which panels and dialogs are open. Any part of the page may open one.

import { useSyncExternalStore } from "react";
import { create } from "zustand";
import { usePreferences } from "./preferences";

export type SettingsPage =
  | "general"
  | "models"
  | "agents"
  | "skills"
  | "mcp"
  | "plugins"
  | "analysis"
  | "appearance"
  | "data"
  | "about";
export type PanelTab = "files" | "changes" | "tasks" | "preview" | "plan" | "proof" | "artifacts";

interface Layout {
  /** The sidebar, on a narrow screen. */
  isDrawerOpen: boolean;
  isSearchOpen: boolean;
  isPermissionsOpen: boolean;
  isSkillBuilderOpen?: boolean;
  settings?: SettingsPage;
  panel?: PanelTab;
  /** Within the workspace. */
  previewPath?: string;
  /** The line of it to bring into view, from 1. */
  previewLine?: number;
  /** The id of the project whose trust the user is being asked about. */
  trustQuestion?: string;
}

export const useLayout = create<Layout>(() => ({
  isDrawerOpen: false,
  isSearchOpen: false,
  isPermissionsOpen: false,
}));

export function openFile(path: string, line?: number): void {
  useLayout.setState({ panel: "preview", previewPath: path, previewLine: line });
}

/** Style sheets use the same width. */
export function useIsNarrow(): boolean {
  return useMedia("(width < 900px)");
}

export function useIsDark(): boolean {
  const theme = usePreferences((preferences) => preferences.theme);
  const isSystemDark = useMedia("(prefers-color-scheme: dark)");
  return theme === "system" ? isSystemDark : theme === "dark";
}

function useMedia(query: string): boolean {
  const subscribe = (changed: () => void) => {
    const media = matchMedia(query);
    media.addEventListener("change", changed);
    return () => media.removeEventListener("change", changed);
  };
  return useSyncExternalStore(
    subscribe,
    () => matchMedia(query).matches,
    () => false,
  );
}
