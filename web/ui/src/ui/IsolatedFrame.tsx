import type { ComponentProps, ReactNode } from "react";
import styles from "./controls.module.css";

/** A page that is not Rutter's. It has an origin of its own, so neither the cookie nor this page is in its reach. */
export function IsolatedFrame(
  props: Pick<ComponentProps<"iframe">, "title" | "src" | "ref">,
): ReactNode {
  return (
    <iframe
      {...props}
      sandbox="allow-scripts allow-downloads"
      referrerPolicy="no-referrer"
      className={styles.frame}
    />
  );
}
