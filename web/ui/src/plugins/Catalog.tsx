// The plugins of the user's catalogs, as they were last saved.

import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import { Note } from "../settings/Note";
import pages from "../settings/pages/pages.module.css";
import { Pending, Row, Section } from "../settings/rows";
import { useIsReadOnly } from "../settings/scope";
import { matches } from "../settings/search";
import { Select } from "../settings/Select";
import { useTask } from "../settings/task";
import { formatDateTime } from "../text/format";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import page from "../ui/page.module.css";
import { useCatalogs } from "./data";
import { SourceForm } from "./FromFile";
import type { Installing } from "./InstallDialog";
import { Facts, Heading } from "./parts";
import styles from "./plugins.module.css";
import { text } from "./text";

const PAGE = 10;

export function Catalog({ onInstall }: Installing): ReactNode {
  const words = useText(text);
  const [isReadOnly, task] = [useIsReadOnly(), useTask()];
  const { data, error, mutate } = useCatalogs();
  const [filter, setFilter] = useState({ query: "", category: "", most: PAGE });
  if (!data) return <Pending error={error} onRetry={mutate} />;
  const all = data.flatMap((catalog) =>
    catalog.plugins.map((plugin) => ({ ...plugin, source: `${plugin.name}@${catalog.name}` })),
  );
  const categories = [...new Set(all.flatMap(({ category }) => category ?? []))].sort();
  const found = all.filter(
    ({ name, description, tags, category }) =>
      matches(filter.query, [name, description, ...tags]) &&
      (!filter.category || category === filter.category),
  );
  const change = (request: Promise<{ items: typeof data }>) =>
    task.run(
      words.fetching,
      async () => void (await mutate((await request).items, { revalidate: false })),
    );
  return (
    <>
      {all.length > 0 && (
        <div data-row className={page.toolbar}>
          <input
            type="search"
            aria-label={words.search}
            placeholder={words.search}
            value={filter.query}
            onChange={({ target }) => setFilter({ ...filter, query: target.value, most: PAGE })}
          />
          <Select
            aria-label={words.category}
            value={filter.category}
            onChange={({ target }) => setFilter({ ...filter, category: target.value, most: PAGE })}
          >
            <option value="">{words.allCategories}</option>
            {categories.map((category) => (
              <option key={category}>{category}</option>
            ))}
          </Select>
          <Button
            disabled={isReadOnly}
            onClick={() => change(call(api.POST("/api/plugin-catalogs/refresh")))}
          >
            {words.checkForUpdates}
          </Button>
        </div>
      )}
      {data.map(
        ({ name, problem }) =>
          problem && (
            <Note key={name} tone="warning">
              {name}: {words.offline} {problem}
            </Note>
          ),
      )}
      <Section>
        {found.slice(0, filter.most).map((plugin) => (
          <div
            key={plugin.source}
            data-row
            role="group"
            aria-label={plugin.source}
            className={pages.card}
          >
            <Heading about={plugin}>
              {plugin.change !== "install" && <Badge>{words.tabs.installed}</Badge>}
              <Button
                disabled={isReadOnly || !!plugin.problem}
                onClick={() => onInstall({ source: plugin.source })}
              >
                {words.changes[plugin.change]}
              </Button>
            </Heading>
            {plugin.problem && <Note tone="warning">{plugin.problem}</Note>}
            <details className={styles.details}>
              <summary>{words.details}</summary>
              <p>{plugin.description}</p>
              <Facts plugin={plugin} />
            </details>
          </div>
        ))}
        {all.length > 0 && (
          <Row
            label={words.shown(Math.min(filter.most, found.length), found.length)}
            control={() =>
              found.length > filter.most && (
                <Button onClick={() => setFilter({ ...filter, most: filter.most + 3 * PAGE })}>
                  {words.more}
                </Button>
              )
            }
          />
        )}
      </Section>
      <Section title={words.catalogs}>
        {data.map(({ name, source, checkedAt }) => (
          <Row
            key={name}
            label={name}
            description={`${source} · ${words.savedAt(formatDateTime(checkedAt))}`}
            control={() => (
              <Button
                look="quiet"
                disabled={isReadOnly}
                onClick={() =>
                  change(
                    call(api.DELETE("/api/plugin-catalogs/{name}", { params: { path: { name } } })),
                  )
                }
              >
                {words.remove}
              </Button>
            )}
          />
        ))}
        <Row label={words.addCatalog} description={words.addCatalogDetail}>
          <SourceForm
            label={words.addCatalog}
            verb={words.add}
            onSubmit={(source) =>
              change(call(api.POST("/api/plugin-catalogs", { body: { source } })))
            }
          />
          {task.note}
        </Row>
      </Section>
    </>
  );
}
