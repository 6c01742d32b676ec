import type { ReactNode } from "react";
import styles from "./controls.module.css";

export type BadgeTone = "success" | "warning" | "danger";

/** A word or two about the thing beside it. */
export function Badge({ tone, children }: { tone?: BadgeTone; children: ReactNode }): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}
