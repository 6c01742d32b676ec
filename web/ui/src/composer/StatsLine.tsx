// One line on the latest run, which opens to the session's totals.

import type { ReactNode } from "react";
import type { Stats } from "../api/schema";
import { useSession } from "../state/session";
import { formatCost, formatCount, formatDuration, formatPercent } from "../text/format";
import { useText } from "../text/text";
import { Popover } from "../ui/Menu";
import styles from "./Composer.module.css";
import { text } from "./text";

const UNKNOWN = "—";

export function StatsLine(): ReactNode {
  const words = useText(text).stats;
  const run = useSession(({ view }) => view?.overview.lastRun?.stats);
  const session = useSession(({ view }) => view?.overview.stats);
  if (!run || !session || session.turns + session.toolCalls === 0)
    return <div className={styles.stats} />;
  const [latest, total] = [figures(run), figures(session)];
  const parts =
    run.turns === 0
      ? [words.title]
      : [
          words.turnCount(run.turns),
          words.stepCount(run.toolCalls),
          `${words.short.model} ${latest.model}`,
          `${words.short.tools} ${latest.tools}`,
          latest.firstToken !== UNKNOWN && `${words.short.firstToken} ${latest.firstToken}`,
          latest.speed !== UNKNOWN && `${latest.speed} tok/s`,
          `${words.short.cache} ${latest.cache}`,
          `${latest.input} ${words.short.input}`,
          latest.cost !== UNKNOWN && latest.cost,
        ];
  const line = (
    <button type="button" title={words.title} className={styles.statsLine}>
      {parts.map((part, index) => part && <span key={index}>{part} </span>)}
    </button>
  );
  return (
    <div className={styles.stats}>
      <Popover label={words.title} trigger={line} side="top" className={styles.totals}>
        <table>
          <thead>
            <tr>
              <td />
              <th scope="col">{words.lastRun}</th>
              <th scope="col">{words.session}</th>
            </tr>
          </thead>
          <tbody>
            {ROWS.map((row) => (
              <tr key={row}>
                <th scope="row">{words.rows[row]}</th>
                <td>{latest[row]}</td>
                <td>{total[row]}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {session.decisions && (
          <p>{words.decisions(session.decisions.answered, session.decisions.fellBack)}</p>
        )}
        {total.cost.endsWith("+") && <p>{words.unpriced}</p>}
      </Popover>
    </div>
  );
}

const ROWS = [
  "turns",
  "steps",
  "model",
  "tools",
  "firstToken",
  "speed",
  "cache",
  "input",
  "output",
  "cost",
] as const;

function figures(stats: Stats): Record<(typeof ROWS)[number], string> {
  const { inputTokens, outputTokens, cachedInputTokens: cached, costUsd, modelMs } = stats;
  const { firstTokenMs = 0, firstTokenCalls } = stats;
  return {
    turns: formatCount(stats.turns),
    steps: formatCount(stats.toolCalls),
    model: formatDuration(modelMs),
    tools: formatDuration(stats.toolMs),
    firstToken: firstTokenCalls ? formatDuration(firstTokenMs / firstTokenCalls) : UNKNOWN,
    speed: modelMs ? formatCount(Math.round((outputTokens * 1000) / modelMs)) : UNKNOWN,
    cache:
      typeof cached === "number" && inputTokens ? formatPercent(cached / inputTokens) : UNKNOWN,
    input: formatCount(inputTokens),
    output: formatCount(outputTokens),
    cost:
      typeof costUsd === "number"
        ? formatCost(costUsd) + (stats.unpricedCalls ? "+" : "")
        : UNKNOWN,
  };
}
