// The plugins and their catalogs. The stream has them read again after any change.

import useSWR, { type SWRResponse } from "swr";
import { api, call } from "../api/client";
import type { PluginCatalog, PluginInfo } from "../api/schema";
import { useScope } from "../settings/scope";

export function usePlugins(): SWRResponse<PluginInfo[]> {
  const params = { query: useScope() };
  return useSWR(
    ["plugins", params],
    async () => (await call(api.GET("/api/plugins", { params }))).items,
  );
}

export function useCatalogs(): SWRResponse<PluginCatalog[]> {
  return useSWR("plugin-catalogs", async () => (await call(api.GET("/api/plugin-catalogs"))).items);
}
