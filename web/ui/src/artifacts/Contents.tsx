// An artifact's preview. A page shows only in the isolated viewer.

import { FileQuestionMark } from "lucide-react";
import { type ReactNode, useId } from "react";
import useSWRImmutable from "swr/immutable";
import { api, call } from "../api/client";
import type { ArtifactInfo } from "../api/schema";
import { format } from "../files/Preview";
import previews from "../files/Preview.module.css";
import { SourceView } from "../files/SourceView";
import { Scroller } from "../render/Card";
import { TableViewer } from "../table/TableViewer";
import { useText } from "../text/text";
import { IsolatedFrame } from "../ui/IsolatedFrame";
import { Empty, Failure, Loading } from "../ui/status";
import styles from "./artifacts.module.css";
import { ofArtifact, siblingUrl, viewUrl } from "./data";
import { text } from "./text";

interface Props {
  sessionId: string;
  artifact: ArtifactInfo;
}

export function Contents(props: Props): ReactNode {
  const words = useText(text);
  const {
    preview,
    files: [file],
  } = props.artifact;
  if (!preview || !file) return <Empty icon={FileQuestionMark}>{words.noPreview}</Empty>;
  if (preview === "table") return <TableViewer file={{ sha256: file.sha256, name: file.path }} />;
  return ["page", "pdf", "image"].includes(preview) ? (
    <Linked {...props} />
  ) : (
    <Written {...props} />
  );
}

function Linked({ sessionId, artifact }: Props): ReactNode {
  const { title, preview } = artifact;
  // Links expire, so each showing has its own.
  const {
    data: url,
    error,
    mutate,
  } = useSWRImmutable(["link", useId()], () => viewUrl(sessionId, artifact));
  if (!url) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  if (preview === "page") return <IsolatedFrame title={title} src={url} />;
  if (preview === "pdf") return <iframe title={title} src={url} className={styles.pdf} />;
  return (
    <Scroller label={title} className={previews.picture}>
      <img src={url} alt={title} />
    </Scroller>
  );
}

function Written({ sessionId, artifact }: Props): ReactNode {
  const { id, title, fileName, files } = artifact;
  const { data, error, mutate } = useSWRImmutable(["artifact-text", files[0]?.sha256], () =>
    call(
      api.GET("/api/sessions/{sid}/artifacts/{aid}/download", {
        ...ofArtifact(sessionId, id),
        parseAs: "text",
      }),
    ),
  );
  if (data === undefined) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  const formatted = format(fileName, data, (path) => siblingUrl(sessionId, artifact, path));
  return formatted ? (
    <Scroller label={title} className={previews.formatted}>
      {formatted}
    </Scroller>
  ) : (
    <SourceView text={data} path={fileName} />
  );
}
