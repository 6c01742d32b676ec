// Asks whether one tool call may run.

import { ShieldAlert } from "lucide-react";
import { Fragment, type ReactNode, useId, useRef, useState } from "react";
import { api, call } from "../../api/client";
import type { Approval, Decision, Grant } from "../../api/schema";
import { Block } from "../../render/Block";
import { CodeBlock } from "../../render/CodeBlock";
import { useText } from "../../text/text";
import { Button } from "../../ui/Button";
import { Guard } from "../../ui/status";
import { isComposing } from "../state";
import styles from "./asks.module.css";
import { Frame, type Turn, useAnswer } from "./Frame";
import { useGuardedKeys } from "./keys";
import { text } from "./text";

interface Offer {
  decision: Decision;
  key: string;
  /** What it allows from now on. An answer with an empty list is not offered. */
  grants?: Grant[];
}

export function ApprovalPanel({ approval, ...turn }: { approval: Approval } & Turn): ReactNode {
  const words = useText(text);
  const panel = useRef<HTMLDivElement>(null);
  const id = useId();
  const [reason, setReason] = useState("");
  const { isSpent, answer } = useAnswer(reason);
  const { approvalId, effect, preview, prefixGrants = [], sessionGrant, offersSandbox } = approval;
  const leavesSandbox = approval.kind === "sandbox" && effect === "process";
  const isServers = approval.name.startsWith("mcp_");
  const toolTitle = effect === "process" ? words.toolTitles.get(approval.name) : undefined;
  const all: Offer[] = [
    { decision: "deny", key: "d" },
    { decision: "session", key: "s", grants: sessionGrant ? [sessionGrant] : [] },
    { decision: "prefix", key: "p", grants: prefixGrants },
    { decision: "sandbox", key: "b" },
    { decision: "once", key: "o" },
  ];
  const offers = all.filter(({ decision, grants }) =>
    decision === "sandbox" ? offersSandbox : grants?.length !== 0,
  );

  function decide(decision: Decision): void {
    const body = { decision, reason: (decision === "deny" && reason.trim()) || undefined };
    answer(() =>
      call(api.POST("/api/approvals/{aid}", { params: { path: { aid: approvalId } }, body })),
    );
  }

  const isListening = useGuardedKeys(panel, (key) => {
    const offer = offers.find((offer) => offer.key === key);
    return offer && (() => decide(offer.decision));
  });

  const footer = (
    <div className={styles.footer}>
      <input
        value={reason}
        aria-label={words.reason}
        placeholder={words.reason}
        onChange={({ target }) => setReason(target.value)}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === "Enter" && reason.trim() && !isComposing(nativeEvent)) decide("deny");
        }}
      />
      <div className={styles.answers}>
        {offers.map(({ decision, key, grants }) => (
          <Button
            key={decision}
            look={decision === "once" ? "primary" : "plain"}
            aria-disabled={!isListening || isSpent}
            aria-keyshortcuts={key}
            aria-describedby={grants || decision === "sandbox" ? id + decision : undefined}
            onClick={() => isListening && decide(decision)}
          >
            {words.decisions[decision]}
            <kbd aria-hidden>{key.toUpperCase()}</kbd>
          </Button>
        ))}
      </div>
    </div>
  );
  const input = <CodeBlock code={indented(approval.input)} language="json" />;
  return (
    <Frame
      ref={panel}
      label={words.approval}
      icon={ShieldAlert}
      asker={approval.asker}
      title={
        leavesSandbox
          ? words.leavesSandbox
          : isServers
            ? words.usesServer
            : (toolTitle ?? words.titles[effect])
      }
      tag={`${approval.name} · ${isServers ? "MCP" : words.effects[effect]}`}
      announcement={words.announceApproval(approval.name, approval.label)}
      footer={footer}
      {...turn}
    >
      <div className={styles.body} tabIndex={0}>
        <Guard fallback={input}>{preview ? <Block block={preview} /> : input}</Guard>
      </div>
      <div className={styles.why}>
        {toolTitle && (
          <p>
            <b>{approval.label}</b>
          </p>
        )}
        <p>{words.because(approval.reason)}</p>
        {offers.map(
          ({ decision, grants }) =>
            grants && (
              <p key={decision} id={id + decision}>
                <b>{words.decisions[decision]}</b> {words.stopsAsking}{" "}
                {grants.map((grant, index) => (
                  <Fragment key={index}>
                    {index > 0 && ", "}
                    <Granted grant={grant} />
                  </Fragment>
                ))}
              </p>
            ),
        )}
        {offersSandbox && (
          <p id={`${id}sandbox`}>
            <b>{words.decisions.sandbox}</b> {words.sandboxes}
          </p>
        )}
      </div>
    </Frame>
  );
}

function Granted({ grant }: { grant: Grant }): ReactNode {
  const words = useText(text).grants;
  if (grant.kind === "command") return <code>{grant.rule.join(" ")} *</code>;
  if (grant.kind === "secret_file") return <code>{grant.path}</code>;
  if (grant.kind === "tool") return <code>{grant.name}</code>;
  if (grant.kind === "site" || grant.kind === "private_site") return <code>{grant.host}</code>;
  if (grant.kind === "directory") return <code>{grant.path}/*</code>;
  return (grant.kind === "effect" && words.effects[grant.effect]) || words.alike;
}

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json;
  }
}
