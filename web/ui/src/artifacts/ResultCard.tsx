// An artifact or a table, in the conversation and in the panel's list.

import {
  Braces,
  ChartColumn,
  Download,
  File,
  FileArchive,
  FileCode,
  FileText,
  Image,
  Table2,
} from "lucide-react";
import { type ReactNode, use } from "react";
import type { Artifact, ArtifactInfo, Card, Dataset } from "../api/schema";
import { LiveSessionContext } from "../branch/moves";
import { text as tableText } from "../table/text";
import { formatBytes, formatDateTime } from "../text/format";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { iconLinkClass } from "../ui/Button";
import styles from "./artifacts.module.css";
import { sessionUrl, useStatus } from "./data";
import { openResults } from "./open";
import { text } from "./text";

const ICONS = {
  dashboard: ChartColumn,
  document: FileText,
  spreadsheet: Table2,
  image: Image,
  data: Braces,
  code: FileCode,
  archive: FileArchive,
  file: File,
};

export default function ResultCard({ card }: { card: Card }): ReactNode {
  const sessionId = use(LiveSessionContext);
  if (card.t === "artifact") return <ArtifactCard sessionId={sessionId} artifact={card} />;
  return card.t === "dataset" && <DatasetCard sessionId={sessionId} dataset={card} />;
}

/** Without a session, as in a replay, it cannot be opened. */
export function ArtifactCard({
  sessionId,
  artifact,
}: {
  sessionId?: string;
  artifact: Artifact & Partial<Pick<ArtifactInfo, "status" | "createdAt">>;
}): ReactNode {
  const words = useText(text);
  const { id, title, kind, fileName, bytes, partial, createdAt } = artifact;
  const known = useStatus(artifact.status ? undefined : sessionId, id);
  const status = artifact.status ?? known ?? "ready";
  const Icon = ICONS[kind];
  return (
    <article aria-label={title} className={styles.card}>
      <button
        type="button"
        disabled={!sessionId}
        onClick={() => sessionId && openResults(sessionId, id)}
      >
        <Icon aria-hidden />
        <strong className="ellipsis">{title}</strong>
        <span className="ellipsis">
          {[
            words.kinds[kind],
            title !== fileName && fileName,
            formatBytes(bytes),
            createdAt && formatDateTime(createdAt),
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </button>
      {partial && <Badge tone="warning">{words.partial}</Badge>}
      {status !== "ready" && <Badge>{words.states[status]}</Badge>}
      {sessionId && status === "ready" && (
        <DownloadLink name={fileName} href={sessionUrl(sessionId, "artifacts", id, "download")} />
      )}
    </article>
  );
}

export function DatasetCard({
  sessionId,
  dataset,
}: {
  sessionId?: string;
  dataset: Dataset;
}): ReactNode {
  const [words, { rows }] = [useText(text), useText(tableText)];
  const { name, sha256, sheets, notes } = dataset;
  return (
    <article aria-label={name} className={styles.card}>
      <button
        type="button"
        disabled={!sessionId}
        onClick={() => sessionId && openResults(sessionId, { name, sha256 })}
      >
        <Table2 aria-hidden />
        <strong className="ellipsis">{name}</strong>
        <span className="ellipsis">
          {rows(sheets.reduce((sum, sheet) => sum + sheet.rows, 0))} ·{" "}
          {(sheets.length > 1 ? sheets : sheets[0]?.columns)?.map((part) => part.name).join(", ")}
        </span>
      </button>
      {notes.length > 0 && <Badge tone="warning">{words.notes(notes.length)}</Badge>}
    </article>
  );
}

export function DownloadLink({ name, href }: { name: string; href: string }): ReactNode {
  const label = useText(text).download(name);
  return (
    <a download={name} href={href} title={label} aria-label={label} className={iconLinkClass}>
      <Download aria-hidden />
    </a>
  );
}
