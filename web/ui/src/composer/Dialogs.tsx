// The dialogs that commands open.

import type { ReactNode } from "react";
import { Markdown } from "../render/Markdown";
import { useText } from "../text/text";
import { Dialog } from "../ui/Dialog";
import { useCommands } from "./commands";
import { ConfirmFullAccess } from "./ConfirmFullAccess";
import styles from "./Dialogs.module.css";
import { helpText } from "./helpText";
import { type OpenDialog, useComposer } from "./state";
import { matchCommands, namesOf } from "./syntax";

export default function Dialogs({ dialog }: { dialog: OpenDialog }): ReactNode {
  if (dialog.kind === "fullAccess") return <ConfirmFullAccess onClose={close} />;
  if (dialog.kind === "help") return <Help />;
  return (
    <Dialog label={dialog.title} onClose={close} className={styles.wide}>
      <div tabIndex={0} data-autofocus className={styles.page}>
        <Markdown text={dialog.markdown} />
      </div>
    </Dialog>
  );
}

function close(): void {
  useComposer.setState({ dialog: undefined });
}

function Help(): ReactNode {
  const words = useText(helpText);
  const commands = matchCommands(useCommands() ?? [], "").filter(({ source }) => !source);
  return (
    <Dialog label={words.title} onClose={close} className={styles.wide}>
      <div tabIndex={0} data-autofocus className={`${styles.page} ${styles.help}`}>
        <h3>{words.commands}</h3>
        <dl>
          {commands.map((command) => (
            <div key={command.name}>
              <dt>
                <code>
                  /{namesOf(command).join(", /")} <span>{command.usage}</span>
                </code>
              </dt>
              <dd>{command.description}</dd>
            </div>
          ))}
        </dl>
        <h3>{words.keys}</h3>
        <dl>
          {words.keyRows.map(({ keys, does }) => (
            <div key={does}>
              <dt>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
      </div>
    </Dialog>
  );
}
