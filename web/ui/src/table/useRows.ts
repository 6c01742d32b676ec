// The pages of rows around the one at the top of the screen.

import useSWRImmutable from "swr/immutable";
import { api, call } from "../api/client";
import type { DataFile } from "../api/schema";

const PAGE = 300;
const ROWS_ABOVE = 100;

export interface View {
  sheet: string;
  sort?: string;
  descending?: boolean;
  filter?: string;
  column?: string;
}

interface Rows {
  /** Absent until the first page has come. */
  total?: number;
  error?: unknown;
  at(index: number): unknown[] | undefined;
}

export function useRows(file: DataFile, view: View, top: number): Rows {
  const upper = Math.floor(Math.max(top - ROWS_ABOVE, 0) / PAGE);
  const first = usePage(file, view, 0);
  const pages = [usePage(file, view, upper), usePage(file, view, upper + 1)];
  return {
    total: first.data?.total,
    error: [first, ...pages].find(({ error }) => error)?.error,
    at: (index) => pages[Math.floor(index / PAGE) - upper]?.data?.rows[index % PAGE],
  };
}

function usePage({ sha256: hash, name }: DataFile, view: View, page: number) {
  const params = { path: { hash }, query: { name, ...view, offset: page * PAGE, limit: PAGE } };
  return useSWRImmutable(["rows", params], () =>
    call(api.GET("/api/datasets/{hash}/rows", { params })),
  );
}
