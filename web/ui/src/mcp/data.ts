import useSWR, { type SWRResponse } from "swr";
import { api, call } from "../api/client";
import type { McpList } from "../api/schema";
import { useScope } from "../settings/scope";

export function useServers(): SWRResponse<McpList> {
  const params = { query: useScope() };
  return useSWR(["mcp", params], () => call(api.GET("/api/mcp", { params })));
}

/** The program or the address, without the variables before it or a query. */
export function programOf(target: string): string | undefined {
  return target
    .split(" ")
    .find((word) => !/^\w+=/.test(word))
    ?.split("?")[0];
}
