// What can be done with the artifact in view.

import { ExternalLink, FolderInput, Info, Maximize, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { mutate } from "swr";
import { api, call } from "../api/client";
import type { ArtifactInfo } from "../api/schema";
import { useIsReadOnly } from "../settings/scope";
import { useIsNarrow, useLayout } from "../state/layout";
import { toastError } from "../state/toasts";
import { useText } from "../text/text";
import { IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { ofArtifact, sessionUrl, statusKey, viewUrl } from "./data";
import { openResults } from "./open";
import { DownloadLink } from "./ResultCard";
import { text } from "./text";

interface Props {
  sessionId: string;
  artifact: ArtifactInfo;
  showsDetails: boolean;
  onDetails(): void;
  onDeleted(): void;
}

export function Actions({
  sessionId,
  artifact,
  showsDetails,
  onDetails,
  onDeleted,
}: Props): ReactNode {
  const words = useText(text);
  const canChange = !useIsReadOnly();
  const [asking, ask] = useState<"copy" | "delete">();
  const [copy, setCopy] = useState({ target: ".", overwrite: false });
  const [isReady, route] = [artifact.status === "ready", ofArtifact(sessionId, artifact.id)];
  const close = () => ask(undefined);
  const openTab = () =>
    viewUrl(sessionId, artifact).then((url) => open(url, "_blank", "noopener"), toastError);
  const isNarrow = useIsNarrow();
  // On a phone the panel would hide the approval that follows.
  const makeWay = () => isNarrow && useLayout.setState({ panel: undefined });
  const rerun = () =>
    call(api.POST("/api/sessions/{sid}/artifacts/{aid}/rerun", route)).then(() => {
      openResults(sessionId);
      makeWay();
    }, toastError);
  const copyIn = () =>
    call(api.POST("/api/sessions/{sid}/artifacts/{aid}/export", { ...route, body: copy })).then(
      () => {
        close();
        makeWay();
      },
      toastError,
    );
  const remove = () =>
    call(api.DELETE("/api/sessions/{sid}/artifacts/{aid}", route)).then(() => {
      onDeleted();
      void mutate(statusKey(sessionId, artifact.id));
      openResults(sessionId);
    }, toastError);
  return (
    <>
      {isReady && ["page", "pdf", "image"].includes(artifact.preview ?? "") && (
        <IconButton icon={ExternalLink} label={words.newTab} onClick={openTab} />
      )}
      {isReady && document.fullscreenEnabled && (
        <IconButton
          icon={Maximize}
          label={words.fullScreen}
          onClick={({ currentTarget }) => toggleFullScreen(currentTarget)}
        />
      )}
      {isReady && (
        <DownloadLink
          name={artifact.fileName}
          href={sessionUrl(sessionId, "artifacts", artifact.id, "download")}
        />
      )}
      {isReady && canChange && (
        <IconButton icon={FolderInput} label={words.copy} onClick={() => ask("copy")} />
      )}
      {artifact.recipe && canChange && (
        <IconButton icon={RotateCw} label={words.rerun} onClick={rerun} />
      )}
      {isReady && (
        <IconButton
          icon={Info}
          label={words.details}
          aria-pressed={showsDetails}
          onClick={onDetails}
        />
      )}
      {canChange && <IconButton icon={Trash2} label={words.delete} onClick={() => ask("delete")} />}
      {asking === "delete" && (
        <Confirm
          label={words.deleteIt(artifact.fileName)}
          verb={words.delete}
          look="danger"
          onConfirm={remove}
          onClose={close}
        >
          <p>{words.deleting}</p>
        </Confirm>
      )}
      {asking === "copy" && (
        <Confirm label={words.copy} verb={words.copyVerb} onConfirm={copyIn} onClose={close}>
          <Field label={words.folder}>
            <input
              value={copy.target}
              spellCheck={false}
              onChange={({ target }) => setCopy({ ...copy, target: target.value })}
            />
          </Field>
          <label>
            <input
              type="checkbox"
              checked={copy.overwrite}
              onChange={({ target }) => setCopy({ ...copy, overwrite: target.checked })}
            />{" "}
            {words.overwrite}
          </label>
        </Confirm>
      )}
    </>
  );
}

function toggleFullScreen(within: Element): void {
  const change = document.fullscreenElement
    ? document.exitFullscreen()
    : within.closest("[role=tabpanel]")?.requestFullscreen();
  change?.catch(toastError);
}
