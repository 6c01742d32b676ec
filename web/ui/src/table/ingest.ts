// Sends a file of tables to the host, and follows its reading.

import { api, ApiError, call } from "../api/client";
import type { Dataset, Ingestion } from "../api/schema";

export const TABLE_ENDINGS = [".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx"];
/** The host would refuse it too, but a browser that is still sending does not hear why. */
export const MAX_TABLE_BYTES = 200 << 20;

export function isTable({ name }: File): boolean {
  return TABLE_ENDINGS.some((ending) => name.toLowerCase().endsWith(ending));
}

export async function ingest(
  file: File,
  signal?: AbortSignal,
  onProgress?: (share: number) => void,
): Promise<Dataset> {
  const answer = await call(
    api.POST("/api/datasets", {
      params: { query: { name: file.name } },
      body: file,
      bodySerializer: () => file,
      headers: { "Content-Type": "application/octet-stream" },
      parseAs: "stream",
      signal,
    }),
  );
  const reader = answer?.pipeThrough(new TextDecoderStream()).getReader();
  let unended = "";
  for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
    const lines = (unended + piece.value).split("\n");
    unended = lines.pop() ?? "";
    for (const line of lines.map((text) => JSON.parse(text) as Ingestion)) {
      if ("dataset" in line) return line.dataset;
      if ("error" in line) throw new ApiError(line.error.code, line.error.message);
      onProgress?.(line.progress);
    }
  }
  throw new ApiError("unreachable", file.name);
}
