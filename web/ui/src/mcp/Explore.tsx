// The saved copy of the MCP registry, which is fetched only on request.

import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { api, call } from "../api/client";
import type { CatalogServer } from "../api/schema";
import { Pending, Row, Section } from "../settings/rows";
import { useIsReadOnly } from "../settings/scope";
import { Select } from "../settings/Select";
import { useTask } from "../settings/task";
import { common } from "../text/common";
import { formatDateTime } from "../text/format";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import page from "../ui/page.module.css";
import { catalogText } from "./catalogText";
import { programOf, useServers } from "./data";
import { InstallServer } from "./InstallServer";

const PAGE = 24;

export function Explore({ onInstalled }: { onInstalled(): void }): ReactNode {
  const [words, { cancel }] = [useText(catalogText), useText(common)];
  const [isReadOnly, task] = [useIsReadOnly(), useTask()];
  const [query, setQuery] = useState<{ q: string; remote?: boolean; offset: number }>({
    q: "",
    offset: 0,
  });
  const [chosen, choose] = useState<CatalogServer>();
  const params = { query: { ...query, limit: PAGE } };
  const { data, error, mutate } = useSWR(
    ["mcp-catalog", params],
    () => call(api.GET("/api/mcp/catalog", { params })),
    { keepPreviousData: true },
  );
  if (!data) return <Pending error={error} onRetry={mutate} />;
  const sync = () =>
    task.run(words.syncing, async (signal) => {
      await call(api.POST("/api/mcp/catalog/sync", { signal }));
      await mutate();
    });
  const turn = (by: number) => setQuery({ ...query, offset: query.offset + by });
  return (
    <>
      <Section>
        <Row
          label={words.registry}
          description={data.syncedAt ? words.syncedAt(formatDateTime(data.syncedAt)) : words.never}
          control={() => (
            <Button disabled={isReadOnly} onClick={task.isRunning ? task.cancel : sync}>
              {task.isRunning ? cancel : words.sync}
            </Button>
          )}
        >
          {task.note}
          {data.syncedAt && (
            <div className={page.toolbar}>
              <input
                type="search"
                aria-label={words.search}
                placeholder={words.search}
                value={query.q}
                onChange={({ target }) => setQuery({ ...query, q: target.value, offset: 0 })}
              />
              <Select
                aria-label={words.where}
                value={String(query.remote ?? "")}
                onChange={({ target }) =>
                  setQuery({
                    ...query,
                    remote: target.value ? target.value === "true" : undefined,
                    offset: 0,
                  })
                }
              >
                <option value="">{words.anywhere}</option>
                <option value="false">{words.local}</option>
                <option value="true">{words.remote}</option>
              </Select>
            </div>
          )}
        </Row>
        {data.items.map((server) => (
          <Row
            key={server.name}
            label={server.title}
            description={[server.name, server.description].filter(Boolean).join(" · ")}
            control={() => (
              <div className={page.toolbar}>
                <Kinds server={server} />
                <Button
                  aria-label={`${words.details}: ${server.title}`}
                  onClick={() => choose(server)}
                >
                  {words.details}
                </Button>
              </div>
            )}
          />
        ))}
        {data.syncedAt && (
          <Row
            label={words.matches(data.total)}
            control={() =>
              data.total > PAGE && (
                <div className={page.toolbar}>
                  <Button disabled={query.offset === 0} onClick={() => turn(-PAGE)}>
                    {words.previous}
                  </Button>
                  <Button disabled={query.offset + PAGE >= data.total} onClick={() => turn(PAGE)}>
                    {words.next}
                  </Button>
                </div>
              )
            }
          />
        )}
      </Section>
      {chosen && (
        <InstallServer
          server={chosen}
          onInstalled={onInstalled}
          onClose={() => choose(undefined)}
        />
      )}
    </>
  );
}

function Kinds({ server }: { server: CatalogServer }): ReactNode {
  const { kinds } = useText(catalogText);
  const own = useServers().data?.items.find(({ name }) => name === server.shortName);
  if (own && server.ways.some(({ target }) => programOf(target) === programOf(own.target)))
    return <Badge tone="success">{kinds.installed}</Badge>;
  const usable = server.ways.filter(({ problem }) => !problem);
  if (usable.length === 0) return <Badge tone="warning">{kinds.byHand}</Badge>;
  const names = new Set(usable.map(({ remote }) => (remote ? kinds.remote : kinds.local)));
  return [...names].map((name) => <Badge key={name}>{name}</Badge>);
}
