// A project's file in the table viewer. The host reads a copy of it, as it does of an attachment.

import { type ReactNode, useId } from "react";
import useSWRImmutable from "swr/immutable";
import { api, call } from "../api/client";
import { ingest } from "../table/ingest";
import { TableViewer } from "../table/TableViewer";
import { Failure, Loading } from "../ui/status";

export default function TablePreview({
  workspaceId,
  path,
}: {
  workspaceId: string;
  path: string;
}): ReactNode {
  const read = async () => {
    const params = { path: { wid: workspaceId }, query: { path, download: 1 } };
    const bytes = await call(api.GET("/api/workspaces/{wid}/file", { params, parseAs: "blob" }));
    return ingest(new File([bytes], path.replace(/.*\//, "")));
  };
  // The file may have changed since it was last opened.
  const { data, error, mutate } = useSWRImmutable(["table of", useId(), workspaceId, path], read);
  if (!data) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  return <TableViewer file={{ name: data.name, sha256: data.sha256 }} />;
}
