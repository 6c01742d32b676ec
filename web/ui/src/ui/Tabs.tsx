import { Tabs as Base } from "@base-ui/react/tabs";
import type { ReactNode } from "react";
import styles from "./controls.module.css";

interface Props<T extends string> {
  label: string;
  value: T;
  tabs: { value: T; label: ReactNode }[];
  onChange(value: T): void;
  className?: string;
}

/** A row of tabs. The caller shows what is chosen. */
export function Tabs<T extends string>({
  label,
  value,
  tabs,
  onChange,
  className,
}: Props<T>): ReactNode {
  return (
    <Base.Root value={value} onValueChange={onChange} className={className}>
      <Base.List aria-label={label} className={styles.tabs} activateOnFocus>
        {tabs.map((tab) => (
          <Base.Tab
            key={tab.value}
            value={tab.value}
            className={styles.tab}
            ref={tab.value === value ? reveal : undefined}
          >
            {tab.label}
          </Base.Tab>
        ))}
      </Base.List>
    </Base.Root>
  );
}

/** A command can choose a tab that the row has no room for. */
function reveal(tab: HTMLElement | null): void {
  tab?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
