// A draft's images and tables, and taking in the files that are dropped on the page.

import { Table2, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { openImport } from "../branch/open";
import { formatPercent } from "../text/format";
import { useText } from "../text/text";
import { Spinner } from "../ui/status";
import styles from "./Card.module.css";
import { draftOf } from "./draft";
import { attachFiles, dropUpload, useUploads } from "./uploads";
import { offerFocusToBox } from "./state";
import { text } from "./text";

export function Attachments({ owner }: { owner: string }): ReactNode {
  const words = useText(text);
  const draft = draftOf(owner);
  const images = draft((state) => state.images);
  const tables = draft((state) => state.tables) ?? [];
  const uploads = useUploads().uploads.filter((upload) => upload.owner === owner);
  if (images.length + tables.length + uploads.length === 0) return null;
  return (
    <ul className={styles.images} aria-label={words.images}>
      {images.map((image) => (
        <Thumbnail
          key={image.hash}
          name={image.name}
          onRemove={() => draft.setState({ images: images.filter((other) => other !== image) })}
        >
          <img src={`/api/blobs/${image.hash}`} alt={image.name} />
        </Thumbnail>
      ))}
      {tables.map((table) => (
        <Thumbnail
          key={table.sha256}
          name={table.name}
          onRemove={() => draft.setState({ tables: tables.filter((other) => other !== table) })}
        >
          <span className={styles.table}>
            <Table2 aria-hidden />
            <span className="ellipsis">{table.name}</span>
          </span>
        </Thumbnail>
      ))}
      {uploads.map((upload) => (
        <Thumbnail key={upload.id} name={upload.file.name} onRemove={() => dropUpload(upload)}>
          {upload.progress === undefined ? <Spinner /> : formatPercent(upload.progress)}
          <span className="visually-hidden">{words.uploading(upload.file.name)}</span>
        </Thumbnail>
      ))}
    </ul>
  );
}

interface ThumbnailProps {
  name: string;
  onRemove(): void;
  children: ReactNode;
}

function Thumbnail({ name, onRemove, children }: ThumbnailProps): ReactNode {
  const label = useText(text).remove(name);
  const remove = () => {
    onRemove();
    offerFocusToBox();
  };
  return (
    <li title={name}>
      {children}
      <button type="button" aria-label={label} title={label} onClick={remove}>
        <X aria-hidden />
      </button>
    </li>
  );
}

/** Whether files are being dragged over the page. A drop anywhere counts, or it would leave the page. */
export function useFileDrop(owner: string): boolean {
  const [isDropping, setDropping] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop", then: (event: DragEvent) => void) => {
      const hear = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        then(event);
      };
      window.addEventListener(type, hear, { signal: listening.signal });
    };
    listen("dragover", () => setDropping(true));
    listen("dragleave", ({ relatedTarget }) => setDropping(relatedTarget !== null));
    listen("drop", ({ dataTransfer }) => {
      setDropping(false);
      const files = [...(dataTransfer?.files ?? [])];
      const log = files.find(({ name }) => /\.jsonl$/i.test(name));
      attachFiles(
        owner,
        files.filter((file) => file !== log),
      );
      offerFocusToBox();
      if (log) openImport(log);
    });
    return () => listening.abort();
  }, [owner]);
  return isDropping;
}
