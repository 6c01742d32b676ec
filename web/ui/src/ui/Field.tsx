import type { ReactNode } from "react";
import styles from "./controls.module.css";

/** A form's control under its label. */
export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className={styles.field}>
      <span>{label}</span>
      {children}
    </label>
  );
}
