// A file of tables: its sheets, a filter, and what was odd about it.

import { type ReactNode, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { api, call } from "../api/client";
import type { DataFile, Sheet } from "../api/schema";
import { DownloadLink } from "../artifacts/ResultCard";
import { Select } from "../settings/Select";
import { useText } from "../text/text";
import { Failure, Loading } from "../ui/status";
import { Tabs } from "../ui/Tabs";
import { Grid } from "./Grid";
import styles from "./table.module.css";
import { text } from "./text";
import type { View } from "./useRows";

export function TableViewer({ file }: { file: DataFile }): ReactNode {
  const words = useText(text);
  const [chosen, choose] = useState<string>();
  const params = { path: { hash: file.sha256 }, query: { name: file.name } };
  const { data, error, mutate } = useSWRImmutable(["dataset", params], () =>
    call(api.GET("/api/datasets/{hash}", { params })),
  );
  const sheet = data?.sheets.find(({ table }) => table === chosen) ?? data?.sheets[0];
  if (!data || !sheet) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  return (
    <>
      {data.notes.length > 0 && (
        <details className={styles.notes} open={data.notes.length < 3}>
          <summary>{words.notes}</summary>
          {data.notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </details>
      )}
      {data.sheets.length > 1 && (
        <Tabs
          label={words.sheets}
          value={sheet.table}
          tabs={data.sheets.map(({ table, name }) => ({ value: table, label: name }))}
          className={styles.bar}
          onChange={choose}
        />
      )}
      <SheetView key={sheet.table} file={file} sheet={sheet} />
    </>
  );
}

function SheetView({ file, sheet }: { file: DataFile; sheet: Sheet }): ReactNode {
  const words = useText(text);
  const [view, setView] = useState<View>({ sheet: sheet.table });
  const sortBy = (name: string) => {
    const isAgain = view.sort === name;
    setView({
      ...view,
      sort: isAgain && view.descending ? undefined : name,
      descending: isAgain && !view.descending,
    });
  };
  return (
    <>
      <form
        className={styles.bar}
        onSubmit={(event) => {
          event.preventDefault();
          setView({
            ...view,
            filter: String(new FormData(event.currentTarget).get("filter")) || undefined,
          });
        }}
      >
        <input
          type="search"
          name="filter"
          aria-label={words.filter}
          placeholder={words.filter}
          onChange={({ target }) => target.value || setView({ ...view, filter: undefined })}
        />
        <Select
          aria-label={words.filterIn}
          value={view.column ?? ""}
          onChange={({ target }) => setView({ ...view, column: target.value || undefined })}
        >
          <option value="">{words.allColumns}</option>
          {sheet.columns.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
        <DownloadLink name={file.name} href={`/api/blobs/${file.sha256}`} />
      </form>
      <Grid file={file} sheet={sheet} view={view} onSort={sortBy} />
    </>
  );
}
