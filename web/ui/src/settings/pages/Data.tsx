// Backing the store up, reading sessions into it, and erasing what is no longer needed.

import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, call } from "../../api/client";
import type { Collected } from "../../api/schema";
import { labels } from "../../branch/labels";
import { openDialog } from "../../branch/open";
import { formatBytes } from "../../text/format";
import { useText } from "../../text/text";
import { Button, linkClass } from "../../ui/Button";
import { Row, Section } from "../rows";
import { useIsReadOnly } from "../scope";
import { useTask } from "../task";
import styles from "./Data.module.css";
import { dataText } from "./dataText";

export function Data(): ReactNode {
  const words = useText(dataText);
  const importLabel = useText(labels).import;
  const isReadOnly = useIsReadOnly();
  return (
    <Section>
      <Row
        label={words.backup}
        description={words.backupDescription}
        keywords={["export"]}
        control={(naming) => (
          <a
            aria-describedby={naming["aria-describedby"]}
            className={linkClass()}
            href="/api/export"
            download
          >
            <Download aria-hidden />
            {words.download}
          </a>
        )}
      />
      <Row
        label={importLabel}
        description={words.importDescription}
        control={() => (
          <Button disabled={isReadOnly} onClick={() => openDialog({ kind: "import" })}>
            {words.import}
          </Button>
        )}
      />
      <Collect isReadOnly={isReadOnly} />
    </Section>
  );
}

/** Nothing is erased until its sizes have been shown. */
function Collect({ isReadOnly }: { isReadOnly: boolean }): ReactNode {
  const words = useText(dataText);
  const task = useTask();
  const [plan, setPlan] = useState<Collected>();
  const collect = (dryRun: boolean) => call(api.POST("/api/gc", { body: { dryRun } }));
  const measure = () => task.run(words.measuring, async () => setPlan(await collect(true)));
  const erase = () =>
    task.run(words.erasing, async () => {
      const { bytesBefore, bytesAfter } = await collect(false);
      setPlan(undefined);
      return words.erased(formatBytes(bytesBefore), formatBytes(bytesAfter ?? bytesBefore));
    });
  return (
    <Row
      label={words.collect}
      description={words.collectDescription}
      keywords={["gc"]}
      control={() => (
        <Button disabled={isReadOnly} onClick={() => task.isRunning || measure()}>
          {words.measure}
        </Button>
      )}
    >
      {(plan || task.note) && (
        <>
          {plan && <Sizes of={plan} />}
          {plan && (
            <Button
              look="danger"
              className={styles.erase}
              disabled={task.isRunning}
              onClick={erase}
            >
              {words.erase}
            </Button>
          )}
          {task.note}
        </>
      )}
    </Row>
  );
}

function Sizes({ of }: { of: Collected }): ReactNode {
  const words = useText(dataText);
  const rows = [
    [words.onDisk, formatBytes(of.bytesBefore)],
    [words.deleted, words.sessions(of.sessionsErased, of.eventsErased)],
    [words.forgotten, String(of.memoriesErased)],
    [words.unused, formatBytes(of.unused.bytes)],
    [words.expired, formatBytes(of.expired.bytes)],
    [words.kept, words.sessions(of.sessionsKept, of.eventsKept)],
  ];
  return (
    <dl className={styles.sizes}>
      {rows.map(([name, size]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{size}</dd>
        </div>
      ))}
    </dl>
  );
}
