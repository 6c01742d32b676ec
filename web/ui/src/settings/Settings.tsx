// The settings dialog. A search shows every page at once, and each row hides unless it matches.

import {
  BookOpen,
  Bot,
  ChartColumn,
  Cpu,
  Database,
  Info,
  Palette,
  Plug,
  Puzzle,
  Search,
  SearchX,
  SlidersHorizontal,
  X,
} from "lucide-react";
import type { LucideIcon } from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import { Presets } from "../agents/Presets";
import { Servers } from "../mcp/Servers";
import { Plugins } from "../plugins/Plugins";
import { Skills } from "../skills/Skills";
import { type SettingsPage, useIsNarrow, useLayout } from "../state/layout";
import { common } from "../text/common";
import { useText } from "../text/text";
import { IconButton } from "../ui/Button";
import { Modal } from "../ui/Dialog";
import { Empty } from "../ui/status";
import { About } from "./pages/About";
import { Analysis } from "./pages/Analysis";
import { Appearance } from "./pages/Appearance";
import { Data } from "./pages/Data";
import { General } from "./pages/General";
import { Models } from "./pages/Models";
import { SearchContext } from "./rows";
import styles from "./Settings.module.css";
import { text } from "./text";

const PAGES: { id: SettingsPage; icon: LucideIcon; Page: ComponentType }[] = [
  { id: "general", icon: SlidersHorizontal, Page: General },
  { id: "models", icon: Cpu, Page: Models },
  { id: "agents", icon: Bot, Page: Presets },
  { id: "plugins", icon: Puzzle, Page: Plugins },
  { id: "skills", icon: BookOpen, Page: Skills },
  { id: "mcp", icon: Plug, Page: Servers },
  { id: "analysis", icon: ChartColumn, Page: Analysis },
  { id: "appearance", icon: Palette, Page: Appearance },
  { id: "data", icon: Database, Page: Data },
  { id: "about", icon: Info, Page: About },
];

export default function Settings(): ReactNode {
  const words = useText(text);
  const closeLabel = useText(common).close;
  const chosen = useLayout(({ settings }) => settings) ?? "general";
  const [typed, setTyped] = useState("");
  const query = typed.trim();
  // On a phone, focus in the search box would raise the keyboard over the page.
  const focusesSearch = !useIsNarrow();
  const close = () => useLayout.setState({ settings: undefined });
  return (
    <Modal label={words.settings} onClose={close} className={styles.dialog}>
      <nav aria-label={words.pagesLabel} className={styles.pages}>
        {PAGES.map(({ id, icon: Icon }) => (
          <button
            key={id}
            type="button"
            aria-current={id === chosen && !query ? "page" : undefined}
            onClick={() => {
              setTyped("");
              useLayout.setState({ settings: id });
            }}
          >
            <Icon aria-hidden />
            {words.pages[id]}
          </button>
        ))}
      </nav>
      <h2 className={styles.title}>{words.settings}</h2>
      <div className={styles.bar}>
        <Search aria-hidden />
        <input
          type="search"
          data-autofocus={focusesSearch || undefined}
          aria-label={words.search}
          placeholder={words.search}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <IconButton icon={X} label={closeLabel} onClick={close} />
      </div>
      <div key={query ? "search" : chosen} className={styles.content} tabIndex={0}>
        {PAGES.filter(({ id }) => query || id === chosen).map(({ id, Page }) => (
          <section key={id} aria-label={words.pages[id]} className={styles.page}>
            <h3>{words.pages[id]}</h3>
            <SearchContext value={{ query, headings: [words.pages[id]] }}>
              <Page />
            </SearchContext>
          </section>
        ))}
        <div role="status" className={styles.nothing}>
          {query && <Empty icon={SearchX}>{words.nothingMatches(query)}</Empty>}
        </div>
      </div>
    </Modal>
  );
}
