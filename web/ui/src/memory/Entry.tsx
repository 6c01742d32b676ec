// One memory, which can be pinned or forgotten.

import { Pin, PinOff, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, call } from "../api/client";
import type { Memory } from "../api/schema";
import { useIsReadOnly } from "../settings/scope";
import { toastError } from "../state/toasts";
import { formatDateTime } from "../text/format";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import page from "../ui/page.module.css";
import styles from "./memory.module.css";
import { text } from "./text";

const EXCERPT_CHARS = 280;

export function Entry({ memory }: { memory: Memory }): ReactNode {
  const words = useText(text);
  const isReadOnly = useIsReadOnly();
  const [isWhole, setWhole] = useState(false);
  const [isForgetting, setForgetting] = useState(false);
  const { id, title, content, pinned } = memory;
  const letters = [...content];
  const isLong = letters.length > EXCERPT_CHARS;
  const params = { path: { id } };
  const pin = () =>
    call(api.PATCH("/api/memory/{id}", { params, body: { pinned: !pinned } })).catch(toastError);
  const forget = () =>
    call(api.DELETE("/api/memory/{id}", { params: { ...params, query: { hard: true } } })).catch(
      toastError,
    );
  return (
    <article aria-label={title} className={styles.entry}>
      <header>
        <h2>{title}</h2>
        {pinned && <Badge tone="success">{words.pinned}</Badge>}
        <Badge>{words.kinds[memory.type]}</Badge>
        {!memory.project && <Badge>{words.personal}</Badge>}
        <IconButton
          icon={pinned ? PinOff : Pin}
          label={pinned ? words.unpin : words.pin}
          disabled={isReadOnly}
          onClick={pin}
        />
        <IconButton
          icon={Trash2}
          label={words.forget}
          disabled={isReadOnly}
          onClick={() => setForgetting(true)}
        />
      </header>
      {content !== title && (
        <p>{isLong && !isWhole ? `${letters.slice(0, EXCERPT_CHARS).join("")}…` : content}</p>
      )}
      <footer className={page.faint}>
        {[words.sources[memory.source], formatDateTime(memory.updatedAt), memory.topicKey, id]
          .filter(Boolean)
          .join(" · ")}
        {isLong && (
          <Button look="quiet" onClick={() => setWhole(!isWhole)}>
            {isWhole ? words.showLess : words.showMore}
          </Button>
        )}
      </footer>
      {isForgetting && (
        <Confirm
          label={words.forgetQuestion}
          verb={words.forget}
          look="danger"
          onConfirm={forget}
          onClose={() => setForgetting(false)}
        >
          <p>{words.forgetWarning}</p>
        </Confirm>
      )}
    </article>
  );
}
