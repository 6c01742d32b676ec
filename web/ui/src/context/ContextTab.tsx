// Each segment of the next request, and why it is there.

import { Layers } from "lucide-react";
import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { api, call, inSession } from "../api/client";
import type { ContextReport, Segment, SegmentKind } from "../api/schema";
import { useLayout } from "../state/layout";
import { useSession } from "../state/session";
import { formatCount, formatPercent } from "../text/format";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import page from "../ui/page.module.css";
import { Empty, Failure, Loading } from "../ui/status";
import styles from "./context.module.css";
import { text } from "./text";

export default function ContextTab({ sessionId }: { sessionId: string }): ReactNode {
  const words = useText(text);
  const seq = useSession(({ view }) => view?.overview.seq);
  const [isNarrowed, setNarrowed] = useState(false);
  const {
    data: report,
    error,
    mutate,
  } = useSWR(
    ["context report", sessionId, seq],
    () => call(api.GET("/api/sessions/{sid}/context/report", inSession(sessionId))),
    { keepPreviousData: true },
  );
  if (!report) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  if (report.segments.length === 0) return <Empty icon={Layers}>{words.empty}</Empty>;
  const segments = report.segments.filter(({ elided }) => elided || !isNarrowed);
  return (
    <section aria-label={words.context} className={page.scroller}>
      <div className={page.column}>
        <Shares report={report} />
        <Governor report={report} />
        <label>
          <input type="checkbox" onChange={({ target }) => setNarrowed(target.checked)} />{" "}
          {words.onlyOutdated}
        </label>
        <table className={styles.segments}>
          <thead>
            <tr>
              <th>#</th>
              <th>{words.segment}</th>
              <th>Tokens</th>
              <th>{words.why}</th>
            </tr>
          </thead>
          <tbody>
            {segments.map((segment) => (
              <SegmentRow key={segment.id} segment={segment} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function Shares({ report }: { report: ContextReport }): ReactNode {
  const words = useText(text);
  const byKind = new Map<SegmentKind, number>();
  for (const { kind, tokens } of report.segments)
    byKind.set(kind, (byKind.get(kind) ?? 0) + tokens);
  const total = [...byKind.values()].reduce((sum, tokens) => sum + tokens, 0);
  return (
    <div className={styles.shares}>
      <h2>
        {words.about(formatCount(total))}{" "}
        {report.window && (
          <span className={page.faint}>
            {words.ofWindow(formatPercent(total / report.window), formatCount(report.window))}
          </span>
        )}
      </h2>
      <div aria-hidden className={styles.bar}>
        {[...byKind].map(([kind, tokens]) => (
          <i key={kind} data-kind={kind} style={{ flexGrow: tokens }} />
        ))}
      </div>
      <p className={page.toolbar}>
        {[...byKind].map(([kind, tokens]) => (
          <span key={kind} className={page.faint}>
            <i data-kind={kind} className={styles.swatch} />
            {words.kinds[kind]} {formatCount(tokens)}
          </span>
        ))}
      </p>
    </div>
  );
}

function Governor({ report }: { report: ContextReport }): ReactNode {
  const words = useText(text);
  const { mode, invariants } = report;
  const saved = formatCount(report.tokensBefore - report.tokensAfter);
  return (
    <div className={styles.governor}>
      <p>
        {words.modes[mode](saved)}{" "}
        {report.tokensWaiting > 0 && words.waiting(formatCount(report.tokensWaiting))}{" "}
        {mode === "on" && words.keeps(invariants.instructions ?? 0)}
      </p>
      <Button onClick={() => useLayout.setState({ settings: "general" })}>{words.change}</Button>
    </div>
  );
}

function SegmentRow({ segment }: { segment: Segment }): ReactNode {
  const words = useText(text);
  const { id, kind, origin, tokens, why, elided } = segment;
  return (
    <tr>
      <td>{id}</td>
      <td>
        <i data-kind={kind} className={styles.swatch} />
        <b>{words.kinds[kind]}</b> {origin}
      </td>
      <td>{formatCount(tokens)}</td>
      <td>
        {elided && (
          <Badge tone={elided.state === "stubbed" ? "success" : "warning"}>
            {words.states[elided.state]} −{formatCount(elided.tokensSaved)}
          </Badge>
        )}{" "}
        {elided ? words.elisions[elided.reason] : words.reasons[why]}
        {segment.used && ` · ${words.used}`}
      </td>
    </tr>
  );
}
