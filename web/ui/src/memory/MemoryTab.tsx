// What is remembered for this project and this user, and what this session was given of it.

import { Brain, Plus } from "lucide-react";
import { type ReactNode, useDeferredValue, useState } from "react";
import useSWR from "swr";
import { api, call, inSession } from "../api/client";
import type { MemoryKind } from "../api/schema";
import { useIsReadOnly } from "../settings/scope";
import { Select } from "../settings/Select";
import { useSession } from "../state/session";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import page from "../ui/page.module.css";
import { Empty, Failure, Loading } from "../ui/status";
import { Entry } from "./Entry";
import styles from "./memory.module.css";
import { NewMemory } from "./NewMemory";
import { text } from "./text";

const PAGE_SIZE = 20;

interface Filter {
  session: string;
  q?: string;
  type?: MemoryKind;
  savedIn?: string;
}

export default function MemoryTab({ sessionId }: { sessionId: string }): ReactNode {
  const words = useText(text);
  const isReadOnly = useIsReadOnly();
  const [filter, setFilter] = useState<Filter>({ session: sessionId });
  const [isAdding, setAdding] = useState(false);
  const shown = useDeferredValue(filter);
  const change = (changed: Partial<Filter>) => setFilter({ ...filter, ...changed });
  return (
    <section aria-label={words.memory} className={page.scroller}>
      <div className={page.column}>
        <Given sessionId={sessionId} />
        <div className={page.toolbar}>
          <input
            type="search"
            aria-label={words.search}
            placeholder={words.search}
            onChange={({ target }) => change({ q: target.value.trim() || undefined })}
          />
          <Select
            aria-label={words.type}
            onChange={({ target }) => change({ type: (target.value as MemoryKind) || undefined })}
          >
            <option value="">{words.allTypes}</option>
            {Object.entries(words.kinds).map(([kind, label]) => (
              <option key={kind} value={kind}>
                {label}
              </option>
            ))}
          </Select>
          <label>
            <input
              type="checkbox"
              onChange={({ target }) => change({ savedIn: target.checked ? sessionId : undefined })}
            />{" "}
            {words.savedHere}
          </label>
          <Button icon={Plus} disabled={isReadOnly} onClick={() => setAdding(true)}>
            {words.add}
          </Button>
        </div>
        <div className={styles.entries}>
          <Entries filter={shown} />
        </div>
      </div>
      {isAdding && <NewMemory sessionId={sessionId} onClose={() => setAdding(false)} />}
    </section>
  );
}

/** One page, which brings the next. Each is fetched again when memory changes, so that all stay live. */
function Entries({ filter, cursor }: { filter: Filter; cursor?: number }): ReactNode {
  const words = useText(text);
  const [extended, setExtended] = useState<Filter>();
  const query = { ...filter, cursor, limit: PAGE_SIZE };
  const { data, error, mutate } = useSWR(
    ["memory", query],
    () => call(api.GET("/api/memory", { params: { query } })),
    { keepPreviousData: true },
  );
  if (error) return <Failure error={error} onRetry={mutate} />;
  if (!data) return <Loading />;
  if (data.items.length === 0 && !cursor)
    return (
      <Empty icon={Brain}>
        {filter.q || filter.type || filter.savedIn ? words.noMatch : words.nothing}
      </Empty>
    );
  return (
    <>
      {data.items.map((memory) => (
        <Entry key={memory.id} memory={memory} />
      ))}
      {data.next &&
        (extended === filter ? (
          <Entries filter={filter} cursor={Number(data.next)} />
        ) : (
          <Button onClick={() => setExtended(filter)}>{words.more}</Button>
        ))}
    </>
  );
}

function Given({ sessionId }: { sessionId: string }): ReactNode {
  const words = useText(text);
  const status = useSession(({ view }) => view?.overview.lastRun?.status);
  const { data } = useSWR(
    ["session memory", sessionId, status],
    () => call(api.GET("/api/sessions/{sid}/memory", inSession(sessionId))),
    { keepPreviousData: true },
  );
  const parts = [
    [words.recalled, data?.recalled],
    [words.summary, data?.summary?.content],
  ];
  return parts.map(
    ([title, content]) =>
      content && (
        <details key={title} className={styles.given}>
          <summary>{title}</summary>
          <pre>{content}</pre>
        </details>
      ),
  );
}
