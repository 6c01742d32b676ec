// Fetches a plugin, shows what it is and would run, and installs it if the user agrees.

import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { api, call } from "../api/client";
import type { InspectPlugin, PluginCandidate } from "../api/schema";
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
  const inspect = useEffectEvent(() =>
    task.run(words.fetching, async (signal) => {
      if (!(wanted instanceof File))
        return setCandidate(await call(api.POST("/api/plugins/inspect", { body: wanted, signal })));
      if (wanted.size > MAX_ARCHIVE_BYTES) throw new Error(words.fileDetail);
      const headers = { "Content-Type": "application/gzip" };
      setCandidate(
        await call(
          api.POST("/api/plugins/upload", {
            body: wanted,
            bodySerializer: () => wanted,
            headers,
            signal,
          }),
        ),
      );
    }),
  );
  useEffect(() => inspect(), []);

  const install = ({ stagingId, plugin }: PluginCandidate) =>
    task.run(words.installing, async () => {
      await call(
        api.POST("/api/plugins/install", { params, body: { stagingId, confirmed: true } }),
      );
      onClose(plugin.name);
    });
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
          onClick={() => install(candidate)}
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
        </>
      )}
      {task.note}
    </Dialog>
  );
}
