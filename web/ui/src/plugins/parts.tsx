// How a plugin is shown, wherever it is.

import { Puzzle } from "lucide-react";
import type { ReactNode } from "react";
import type { PluginAbout, PluginInfo } from "../api/schema";
import pages from "../settings/pages/pages.module.css";
import { useText } from "../text/text";
import styles from "./plugins.module.css";
import { text } from "./text";

export function Heading({
  about,
  children,
}: {
  about: PluginAbout;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className={styles.heading}>
      {about.icon ? <img src={about.icon} alt="" /> : <Puzzle aria-hidden />}
      <div>
        <p>
          <strong>{about.name}</strong> <span>{about.version}</span>
        </p>
        <p title={about.description}>{about.description}</p>
      </div>
      {children}
    </div>
  );
}

export function Facts({ plugin }: { plugin: PluginAbout & Partial<PluginInfo> }): ReactNode {
  const words = useText(text);
  const {
    author,
    license,
    homepage,
    source,
    category,
    tags,
    parts = [],
    runs = [],
    unsupported = [],
    problems = [],
  } = plugin;
  const kinds = [...new Set(parts.map(({ kind }) => kind))];
  const facts: [string, ReactNode][] = [
    [words.facts.author, author],
    [words.facts.license, license],
    [
      words.facts.homepage,
      homepage && (
        <a href={homepage} target="_blank" rel="noopener noreferrer">
          {homepage}
        </a>
      ),
    ],
    [words.facts.source, source],
    [words.facts.tags, [category, ...tags].filter(Boolean).join(", ")],
    [
      words.facts.runs,
      runs.length > 0 && runs.map((line, index) => <code key={index}>{line}</code>),
    ],
    [words.facts.unsupported, unsupported.join("; ")],
    [words.facts.problems, problems.join("; ")],
    ...kinds.map((kind): [string, string] => [
      words.kinds[kind],
      [...new Set(parts.filter((part) => part.kind === kind).map(({ name }) => name))].join(", "),
    ]),
  ];
  return (
    <dl className={`${pages.facts} ${styles.facts}`}>
      {facts.map(
        ([term, value]) =>
          value && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
