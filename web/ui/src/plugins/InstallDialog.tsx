// Fetches a plugin, shows what it is and would run, and installs it if the user agrees.

import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { create } from "zustand";
import { api, call } from "../api/client";
import type { InspectPlugin, PluginCandidate } from "../api/schema";
import { Toggle } from "../branch/Toggle";
import { Note } from "../settings/Note";
import { useScope } from "../settings/scope";
import { useTask } from "../settings/task";
import { common } from "../text/common";
import { formatBytes } from "../text/format";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Facts, Heading } from "./parts";
import styles from "./plugins.module.css";
import { text } from "./text";

/** The host would refuse it too, but a browser that is still sending does not hear why. */
const MAX_ARCHIVE_BYTES = 50 << 20;

/** The user has asked not to be asked, until the page is loaded again. */
const useConsent = create(() => ({ isStanding: false }));

export type Wanted = InspectPlugin | File;

export interface Installing {
  onInstall(...wanted: Wanted[]): void;
}

export function InstallDialog({
  wanted,
  onClose,
}: {
  wanted: Wanted;
  onClose(installed?: string): void;
}): ReactNode {
  const [words, { cancel }] = [useText(text), useText(common)];
  const params = { query: useScope() };
  const task = useTask();
  const [candidate, setCandidate] = useState<PluginCandidate>();
  const [waives, setWaives] = useState(false);
  const confirm = async ({ stagingId, plugin }: PluginCandidate) => {
    await call(api.POST("/api/plugins/install", { params, body: { stagingId, confirmed: true } }));
    if (waives) useConsent.setState({ isStanding: true });
    onClose(plugin.name);
  };
  const inspect = useEffectEvent(() =>
    task.run(words.fetching, async (signal) => {
      if (wanted instanceof File && wanted.size > MAX_ARCHIVE_BYTES)
        throw new Error(words.fileDetail);
      const staged = await stage(wanted, signal);
      const isRoutine = staged.change !== "downgrade" && !staged.replaces;
      if (isRoutine && useConsent.getState().isStanding) await confirm(staged);
      else setCandidate(staged);
    }),
  );
  useEffect(() => inspect(), []);

  const giveUp = () => {
    // If this fails, the host drops it within the hour.
    if (candidate)
      void api
        .DELETE("/api/plugins/staged/{id}", { params: { path: { id: candidate.stagingId } } })
        .catch(() => undefined);
    onClose();
  };
  const actions = (
    <>
      <Button data-autofocus onClick={giveUp}>
        {cancel}
      </Button>
      {candidate && (
        <Button
          look="primary"
          disabled={task.isRunning || task.hasFailed}
          onClick={() => task.run(words.installing, () => confirm(candidate))}
        >
          {words.changes[candidate.change]}
        </Button>
      )}
    </>
  );
  return (
    <Dialog label={words.installOne} className={styles.dialog} actions={actions} onClose={giveUp}>
      {candidate && (
        <>
          <Heading about={candidate.plugin}>{formatBytes(candidate.bytes)}</Heading>
          <Note tone="warning">{words.consequences}</Note>
          {candidate.installedVersion && candidate.change !== "reinstall" && (
            <Note tone={candidate.change === "downgrade" ? "warning" : "success"}>
              {words.inPlaceOf(candidate.installedVersion)}
            </Note>
          )}
          {candidate.replaces && <Note tone="warning">{words.replaces(candidate.replaces)}</Note>}
          <Facts plugin={candidate.plugin} />
          <Toggle
            label={words.waive}
            detail={words.waiveDetail}
            isOn={waives}
            onChange={setWaives}
          />
        </>
      )}
      {task.note}
    </Dialog>
  );
}

function stage(wanted: Wanted, signal: AbortSignal): Promise<PluginCandidate> {
  if (!(wanted instanceof File))
    return call(api.POST("/api/plugins/inspect", { body: wanted, signal }));
  const headers = { "Content-Type": "application/gzip" };
  return call(
    api.POST("/api/plugins/upload", {
      body: wanted,
      bodySerializer: () => wanted,
      headers,
      signal,
    }),
  );
}
