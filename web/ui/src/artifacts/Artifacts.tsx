// The panel's tab of results: a list, or one of them.

import { ArrowLeft, Package } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, call, inSession } from "../api/client";
import { useIsReadOnly } from "../settings/scope";
import { matches } from "../settings/search";
import { toastError } from "../state/toasts";
import { TableViewer } from "../table/TableViewer";
import { formatBytes } from "../text/format";
import { useText } from "../text/text";
import { Button, IconButton } from "../ui/Button";
import { Empty, Failure, Loading } from "../ui/status";
import { Actions } from "./Actions";
import styles from "./artifacts.module.css";
import { Contents } from "./Contents";
import { sessionUrl, useResults } from "./data";
import { Details } from "./Details";
import { openResults, useShown } from "./open";
import { ArtifactCard, DatasetCard } from "./ResultCard";
import { text } from "./text";

const MOST_UNFILTERED = 8;

export default function Artifacts({ sessionId }: { sessionId: string }): ReactNode {
  const words = useText(text);
  const shown = useShown((state) => (state.sessionId === sessionId ? state.shown : undefined));
  const [detailed, setDetailed] = useState<string>();
  const { data, error, mutate } = useResults(sessionId);
  if (!data) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  if (!shown) return <List sessionId={sessionId} />;

  const artifact = data.artifacts.find(({ id }) => id === shown);
  const showsDetails = detailed === shown || artifact?.status !== "ready";
  const table = typeof shown === "object" ? shown : undefined;
  return (
    <>
      <div className={styles.bar}>
        <IconButton icon={ArrowLeft} label={words.back} onClick={() => openResults(sessionId)} />
        <h2 className="ellipsis">{table?.name ?? artifact?.title}</h2>
        {artifact && (
          <Actions
            sessionId={sessionId}
            artifact={artifact}
            showsDetails={showsDetails}
            onDetails={() => setDetailed(showsDetails ? undefined : artifact.id)}
            onDeleted={() => void mutate()}
          />
        )}
      </div>
      {table && <TableViewer key={table.sha256} file={table} />}
      {artifact &&
        (showsDetails ? (
          <Details artifact={artifact} />
        ) : (
          <Contents key={artifact.id} sessionId={sessionId} artifact={artifact} />
        ))}
      {!table && !artifact && <Empty icon={Package}>{words.gone}</Empty>}
    </>
  );
}

function List({ sessionId }: { sessionId: string }): ReactNode {
  const words = useText(text);
  const isReadOnly = useIsReadOnly();
  const { data, mutate } = useResults(sessionId);
  const { artifacts = [], datasets = [], scratch = [] } = data ?? {};
  const filter = useShown((state) => (state.sessionId === sessionId && state.filter) || "");
  if (artifacts.length + datasets.length + scratch.length === 0)
    return <Empty icon={Package}>{words.none}</Empty>;
  const empty = () =>
    call(api.DELETE("/api/sessions/{sid}/scratch", inSession(sessionId))).then(
      () => mutate(),
      toastError,
    );
  return (
    <div className={styles.list}>
      {(filter || artifacts.length > MOST_UNFILTERED) && (
        <input
          type="search"
          aria-label={words.filter}
          placeholder={words.filter}
          value={filter}
          onChange={({ target }) => openResults(sessionId, undefined, target.value)}
        />
      )}
      {artifacts
        .filter(({ title, fileName, kind }) =>
          matches(filter, [title, fileName, words.kinds[kind]]),
        )
        .map((artifact) => (
          <ArtifactCard key={artifact.id} sessionId={sessionId} artifact={artifact} />
        ))}
      {datasets.length > 0 && <h2>{words.tables}</h2>}
      {datasets.map((dataset) => (
        <DatasetCard key={dataset.id} sessionId={sessionId} dataset={dataset} />
      ))}
      {scratch.length > 0 && (
        <h2>
          {words.scratchpad}{" "}
          <Button look="quiet" disabled={isReadOnly} onClick={empty}>
            {words.empty}
          </Button>
        </h2>
      )}
      {scratch.map(({ name, bytes }) => (
        <p key={name}>
          <a download href={sessionUrl(sessionId, "scratch", "files", name)}>
            {name}
          </a>{" "}
          {formatBytes(bytes)}
        </p>
      ))}
    </div>
  );
}
