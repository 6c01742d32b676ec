// A session's artifacts, tables and scratchpad, read again when the conversation may have changed them.

import useSWR, { type SWRResponse } from "swr";
import { api, call, inSession } from "../api/client";
import type { ArtifactInfo, ArtifactStatus, Dataset, ScratchFile } from "../api/schema";
import { useSession } from "../state/session";

interface Results {
  artifacts: ArtifactInfo[];
  datasets: Dataset[];
  scratch: ScratchFile[];
}

export function useResults(sid: string): SWRResponse<Results> {
  const lastMessage = useSession(({ view }) => view?.messages.items.at(-1)?.seq);
  const read = async () => {
    const [artifacts, datasets, scratch] = await Promise.all([
      call(api.GET("/api/sessions/{sid}/artifacts", inSession(sid))),
      call(api.GET("/api/sessions/{sid}/datasets", inSession(sid))),
      call(api.GET("/api/sessions/{sid}/scratch", inSession(sid))),
    ]);
    return { artifacts: artifacts.items, datasets: datasets.items, scratch: scratch.items };
  };
  return useSWR(["results", sid, lastMessage], read, { keepPreviousData: true });
}

export function statusKey(sid: string, id: string): string[] {
  return ["artifact", sid, id];
}

/** A card in the conversation knows only how its artifact began. */
export function useStatus(sid: string | undefined, id: string): ArtifactStatus | undefined {
  const read = () =>
    call(api.GET("/api/sessions/{sid}/artifacts/{aid}", ofArtifact(sid ?? "", id)));
  return useSWR(sid ? statusKey(sid, id) : null, read).data?.status;
}

export function ofArtifact(
  sid: string,
  aid: string,
): { params: { path: { sid: string; aid: string } } } {
  return { params: { path: { sid, aid } } };
}

export function sessionUrl(...segments: string[]): string {
  return `/api/sessions/${segments.map(encodeURIComponent).join("/")}`;
}

/** In the isolated viewer. It lasts ten minutes. */
export async function viewUrl(
  sid: string,
  { id, files }: ArtifactInfo,
  path = files[0]?.path ?? "",
): Promise<string> {
  const { url } = await call(
    api.POST("/api/sessions/{sid}/artifacts/{aid}/view", ofArtifact(sid, id)),
  );
  return url + path.split("/").map(encodeURIComponent).join("/");
}

/** A file that was published with this artifact or before it, by its path in the script's output folder. */
export async function siblingUrl(
  sid: string,
  artifact: ArtifactInfo,
  path: string,
): Promise<string | undefined> {
  const { items } = await call(api.GET("/api/sessions/{sid}/artifacts", inSession(sid)));
  const [name, ...rest] = path.split("/");
  const [fileName, inside] = rest.length > 0 ? [`${name}.zip`, rest.join("/")] : [path, path];
  const sibling = items.find(
    (other) => other.fileName === fileName && other.createdAt <= artifact.createdAt,
  );
  return sibling && viewUrl(sid, sibling, inside);
}
