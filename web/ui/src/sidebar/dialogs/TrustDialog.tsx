// Asks whether to trust a project's configuration. The answer covers only the text that was shown.

import { type ReactNode, useEffect, useState } from "react";
import type { WorkspaceInfo } from "../../api/schema";
import { useLayout } from "../../state/layout";
import { reloadWorkspaces, useLists } from "../../state/lists";
import { toast } from "../../state/toasts";
import { common } from "../../text/common";
import { useText } from "../../text/text";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Failure, Loading } from "../../ui/status";
import { trust } from "../actions";
import { Problem, useAttempt } from "./attempt";
import styles from "./dialogs.module.css";
import { text } from "./text";

export function TrustDialog({ workspaceId }: { workspaceId: string }): ReactNode {
  const words = useText(text);
  const shared = useText(common);
  const gateway = useLists((lists) => lists.gateway);
  // A copy, so that the text cannot change between being read and being trusted.
  const [shown, setShown] = useState<{ project?: WorkspaceInfo; error?: unknown }>();
  const { attempt, problem } = useAttempt();
  useEffect(() => {
    if (shown) return;
    read(workspaceId).then(
      (project) => setShown({ project }),
      (error: unknown) => setShown({ error }),
    );
  }, [workspaceId, shown]);

  async function accept(hash: string): Promise<void> {
    try {
      await trust(workspaceId, hash);
    } catch (error) {
      const project = await read(workspaceId);
      if (project?.config?.hash === hash) throw error;
      setShown({ project });
      throw new Error(words.configChanged, { cause: error });
    }
    close();
    toast(words.nowTrusted);
  }

  const config = shown?.project?.config;
  const obstacle =
    (gateway?.trustFixed && words.trustFixed) ||
    (gateway?.readOnly && words.readOnly) ||
    (!config && words.noConfig) ||
    (shown?.project?.trusted && words.alreadyTrusted);
  const actions = (
    <>
      <Button data-autofocus onClick={close}>
        {shown && obstacle ? shared.close : shared.cancel}
      </Button>
      {config && !obstacle && (
        // The second half of a double click could land on a text that has just been replaced.
        <Button
          look="primary"
          onClick={({ detail }) => detail < 2 && attempt(() => accept(config.hash))}
        >
          {words.trust}
        </Button>
      )}
    </>
  );
  return (
    <Dialog label={words.trustQuestion} className={styles.wide} onClose={close} actions={actions}>
      {!shown ? (
        <Loading />
      ) : shown.error ? (
        <Failure error={shown.error} onRetry={() => setShown(undefined)} />
      ) : (
        <>
          <Part warning={words.trustWarning} caption={config?.path} source={config?.text} />
          <Part warning={words.mcpWarning} caption=".mcp.json" source={config?.mcp} />
          <Part warning={words.agentsWarning} source={config?.agents?.join("\n")} />
          <Part warning={words.skillsWarning} source={config?.prompts?.join("\n")} />
          <p className={styles.note}>
            {obstacle || ((config?.text || config?.mcp) && words.trustLasts)}
          </p>
          <Problem>{problem}</Problem>
        </>
      )}
    </Dialog>
  );
}

interface PartProps {
  warning: string;
  caption?: string;
  source?: string | null;
}

function Part({ warning, caption, source }: PartProps): ReactNode {
  if (!source) return null;
  return (
    <>
      <p>{warning}</p>
      <figure className={styles.config}>
        {caption && <figcaption>{caption}</figcaption>}
        <pre tabIndex={0}>{reveal(source.trimEnd())}</pre>
      </figure>
    </>
  );
}

async function read(workspaceId: string): Promise<WorkspaceInfo | undefined> {
  await reloadWorkspaces();
  return useLists.getState().workspaces[workspaceId];
}

/** Invisible characters could hide or reorder what the user is asked to read. */
function reveal(source: string): string {
  return source.replace(
    /(?!\r\n)[^\P{Cc}\n\t]|\p{Cf}/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );
}

function close(): void {
  useLayout.setState({ trustQuestion: undefined });
}
