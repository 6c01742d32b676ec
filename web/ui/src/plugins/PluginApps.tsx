// A plugin's app, in place of the chat. It reaches only its plugin's views and its own actions, by messages.

import { ArrowLeft } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import useSWRImmutable from "swr/immutable";
import { api, call } from "../api/client";
import { usePlace } from "../state/place";
import { usePreferences } from "../state/preferences";
import { describeError } from "../state/toasts";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { IsolatedFrame } from "../ui/IsolatedFrame";
import { Failure, Loading } from "../ui/status";
import { appsText, keepApps, leaveApp, type OpenApp, useApps } from "./apps";
import { usePlugins } from "./data";
import styles from "./plugins.module.css";

interface Request {
  id?: unknown;
  action?: unknown;
  view?: unknown;
  input?: object;
}

export default function PluginApps(): ReactNode {
  const words = useText(appsText);
  const { loaded, shown } = useApps();
  const { workspaceId } = usePlace();
  const { data: plugins, isLoading } = usePlugins();
  useEffect(() => {
    if (!plugins || isLoading) return;
    const isOn = (name: string) => plugins.some((one) => one.name === name && one.enabled);
    keepApps(({ wid, plugin }) => wid !== workspaceId || isOn(plugin));
  }, [plugins, isLoading, workspaceId]);
  return loaded.map((app) => (
    <main key={`${app.wid} ${app.plugin} ${app.app}`} hidden={app !== shown} className={styles.app}>
      <header>
        <Button look="quiet" icon={ArrowLeft} onClick={leaveApp}>
          {words.back}
        </Button>
        <h1 className="ellipsis">{app.title}</h1>
        <span>{app.plugin}</span>
      </header>
      <Frame app={app} />
    </main>
  ));
}

function Frame({ app }: { app: OpenApp }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const { data, error, mutate } = useSWRImmutable(["link", useId()], async () => {
    const { url } = await call(
      api.POST("/api/workspaces/{wid}/apps/{plugin}/{app}/view", { params: { path: app } }),
    );
    return `${url}index.html?lang=${usePreferences.getState().language}`;
  });
  useEffect(() => {
    const answer = async ({ source, data: request }: MessageEvent<Request | null>) => {
      const page = frame.current?.contentWindow;
      if (!page || source !== page || !request) return;
      const outcome = await relay(app, request).then(
        (result) => ({ result }),
        (failure: unknown) => ({ error: describeError(failure) }),
      );
      page.postMessage({ id: request.id, ...outcome }, "*");
    };
    addEventListener("message", answer);
    return () => removeEventListener("message", answer);
  }, [app]);
  if (!data) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  return <IsolatedFrame ref={frame} title={app.title} src={data} />;
}

async function relay(app: OpenApp, { action, view, input = {} }: Request): Promise<unknown> {
  const name = String(action ?? view);
  if (!/^\w[\w.-]*$/.test(name)) throw new Error("name an action or a view");
  if (action)
    return call(
      api.POST("/api/workspaces/{wid}/apps/{plugin}/{app}/actions/{action}", {
        params: { path: { ...app, action: name } },
        body: input,
      }),
    );
  const querySerializer = () => String(new URLSearchParams(Object.entries(input)));
  return call(
    api.GET("/api/workspaces/{wid}/views/{plugin}/{view}", {
      params: { path: { ...app, view: name } },
      querySerializer,
    }),
  );
}
