// Where an artifact came from.

import { Fragment, type ReactNode } from "react";
import type { ArtifactFile, ArtifactInfo } from "../api/schema";
import { CodeBlock } from "../render/CodeBlock";
import { formatBytes, formatDateTime } from "../text/format";
import { useText } from "../text/text";
import styles from "./artifacts.module.css";
import { text } from "./text";

export function Details({ artifact }: { artifact: ArtifactInfo }): ReactNode {
  const words = useText(text);
  const { id, status, createdAt, tool, callId, files, recipe } = artifact;
  const facts = [
    [words.facts.id, id],
    [words.facts.state, words.states[status]],
    [words.facts.made, formatDateTime(createdAt)],
    [words.facts.by, `${tool} (${callId})`],
    [words.facts.rerunOf, recipe?.rerunOf],
    [words.facts.files, listed(files)],
    [words.facts.inputs, listed(recipe?.inputs ?? [])],
  ];
  return (
    <div className={styles.list} tabIndex={0}>
      <dl className={styles.facts}>
        {facts.map(
          ([name, value]) =>
            value && (
              <Fragment key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </Fragment>
            ),
        )}
      </dl>
      {recipe && <CodeBlock code={recipe.code} language="python" />}
    </div>
  );
}

function listed(files: ArtifactFile[]): string {
  return files
    .map(({ path, bytes, sha256 }) => `${path}, ${formatBytes(bytes)}, SHA-256 ${sha256}`)
    .join("\n");
}
