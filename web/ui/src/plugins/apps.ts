// Which plugins' apps have been opened. One that is left stays loaded, with what was typed in it.

import { create } from "zustand";
import { useLayout } from "../state/layout";
import { defineText } from "../text/text";

export interface OpenApp {
  wid: string;
  plugin: string;
  app: string;
  title: string;
}

export const useApps = create<{ loaded: OpenApp[]; shown?: OpenApp }>(() => ({ loaded: [] }));

export function openApp(wanted: OpenApp): void {
  const { loaded } = useApps.getState();
  const known = loaded.find(
    ({ wid, plugin, app }) => wid === wanted.wid && plugin === wanted.plugin && app === wanted.app,
  );
  useApps.setState({ loaded: known ? loaded : [...loaded, wanted], shown: known ?? wanted });
  useLayout.setState({ isDrawerOpen: false });
}

export function keepApps(isKept: (app: OpenApp) => boolean): void {
  useApps.setState(({ loaded, shown }) => ({
    loaded: loaded.filter(isKept),
    shown: shown && isKept(shown) ? shown : undefined,
  }));
}

export function leaveApp(): void {
  useApps.setState({ shown: undefined });
}

export const appsText = defineText(
  { apps: "Apps", back: "Back to the chat" },
  { apps: "Aplicaciones", back: "Volver al chat" },
);
