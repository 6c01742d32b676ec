// How a criterion's status and its check look, wherever one is shown.

import {
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CircleX,
  History,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { CriterionState, CriterionStatus, Verifier } from "../api/schema";
import { useText } from "../text/text";
import styles from "./dock.module.css";
import { proofText } from "./text";

const ICONS: Record<CriterionStatus, LucideIcon> = {
  verified: CircleCheck,
  failed: CircleX,
  not_checked: CircleDashed,
  manual_review: CircleHelp,
  not_applicable: CircleMinus,
};

export function StatusMark({ state: { status, stale } }: { state: CriterionState }): ReactNode {
  const Icon = stale ? History : ICONS[status];
  return <Icon aria-hidden className={styles.mark} data-status={stale ? "stale" : status} />;
}

export function Check({ verifier }: { verifier: Verifier }): ReactNode {
  const words = useText(proofText);
  const parts =
    verifier.kind === "command"
      ? [
          verifier.cwd,
          `$ ${verifier.command}`,
          asPattern(verifier.outputPattern),
          exitCodes(verifier.successExitCodes),
        ]
      : verifier.kind === "file"
        ? [verifier.path, asPattern(verifier.pattern), verifier.sha256]
        : verifier.kind === "data-check"
          ? [verifier.source, verifier.check, verifier.column, `= ${String(verifier.expected)}`]
          : verifier.kind === "plugin"
            ? [verifier.verifierId, verifier.input]
            : undefined;
  return parts ? <code>{parts.filter(Boolean).join("  ")}</code> : <span>{words.yourReview}</span>;
}

function asPattern(pattern?: string | null): string | undefined {
  return pattern ? `/${pattern}/` : undefined;
}

function exitCodes(codes: number[] = []): string | undefined {
  return codes.length > 0 ? `→ ${codes.join(" | ")}` : undefined;
}
