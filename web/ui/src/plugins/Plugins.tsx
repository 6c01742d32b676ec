// The settings page for plugins, in four tabs.

import { type ReactNode, use, useState } from "react";
import { Note } from "../settings/Note";
import { SearchContext } from "../settings/rows";
import { useText } from "../text/text";
import { Tabs } from "../ui/Tabs";
import { Catalog } from "./Catalog";
import { Configuration } from "./Configuration";
import { FromFile } from "./FromFile";
import { InstallDialog, type Wanted } from "./InstallDialog";
import { Installed } from "./Installed";
import styles from "./plugins.module.css";
import { text } from "./text";

const TABS = ["installed", "catalog", "file", "configuration"] as const;

export function Plugins(): ReactNode {
  const words = useText(text);
  const [tab, setTab] = useState<(typeof TABS)[number]>("installed");
  /** The first is being asked about. */
  const [queue, setQueue] = useState<Wanted[]>([]);
  const [installed, setInstalled] = useState<string>();
  const [next] = queue;
  const install = (...wanted: Wanted[]) => {
    setInstalled(undefined);
    setQueue(wanted);
  };
  const isSearching = use(SearchContext).query !== "";
  const shown = isSearching ? "installed" : tab;
  return (
    <>
      {!isSearching && (
        <Tabs
          label={words.plugins}
          value={tab}
          tabs={TABS.map((value) => ({ value, label: words.tabs[value] }))}
          className={styles.tabs}
          onChange={(chosen) => setTab(chosen)}
        />
      )}
      {installed && <Note tone="success">{words.installed(installed)}</Note>}
      {shown === "installed" && <Installed onInstall={install} />}
      {shown === "catalog" && <Catalog onInstall={install} />}
      {shown === "file" && <FromFile onInstall={install} />}
      {shown === "configuration" && <Configuration onInstall={install} />}
      {next && (
        <InstallDialog
          key={queue.length}
          wanted={next}
          onClose={(name) => {
            setQueue(queue.slice(1));
            if (!name) return;
            setInstalled(name);
            setTab("installed");
          }}
        />
      )}
    </>
  );
}
