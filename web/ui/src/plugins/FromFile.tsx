// Installing a plugin that is in no catalog.

import type { ReactNode } from "react";
import { Row, Section } from "../settings/rows";
import { useIsReadOnly } from "../settings/scope";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import type { Installing } from "./InstallDialog";
import styles from "./plugins.module.css";
import { text } from "./text";

export function FromFile({ onInstall }: Installing): ReactNode {
  const words = useText(text);
  const isReadOnly = useIsReadOnly();
  return (
    <Section>
      <Row label={words.file} description={words.fileDetail}>
        <input
          type="file"
          accept=".tgz,.gz"
          aria-label={words.file}
          disabled={isReadOnly}
          className={styles.drop}
          // The page would otherwise take a dropped file for the composer.
          onDrop={(event) => event.stopPropagation()}
          onChange={({ target }) => {
            onInstall(...(target.files ?? []));
            target.value = "";
          }}
        />
      </Row>
      <Row label={words.elsewhere} description={words.elsewhereDetail}>
        <SourceForm
          label={words.elsewhere}
          verb={words.fetch}
          onSubmit={(source) => onInstall({ source })}
        />
      </Row>
    </Section>
  );
}

export function SourceForm({
  label,
  verb,
  onSubmit,
}: {
  label: string;
  verb: string;
  onSubmit(source: string): void;
}): ReactNode {
  return (
    <form className={styles.line} action={(fields) => onSubmit(String(fields.get("source")))}>
      <input name="source" required spellCheck={false} aria-label={label} />
      <Button type="submit" disabled={useIsReadOnly()}>
        {verb}
      </Button>
    </form>
  );
}
