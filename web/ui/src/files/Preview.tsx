// One file. HTML and SVG are shown as source, never as a page.

import { AtSign, Code, Download, File, FileQuestionMark, ImageOff, Table2 } from "lucide-react";
import { lazy, type ReactNode, useCallback, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { insertInDraft } from "../composer/draft";
import { Scroller } from "../render/Card";
import JsonTree from "../render/JsonTree";
import { Markdown, MAX_MARKDOWN_CHARS } from "../render/Markdown";
import { LinkFolder } from "../render/markdown/Link";
import { ImageShelf, type Shelf } from "../render/markdown/OwnImage";
import { useIsNarrow, useLayout } from "../state/layout";
import { MAX_TABLE_BYTES } from "../table/ingest";
import { formatBytes } from "../text/format";
import { useText } from "../text/text";
import { Button, IconButton, iconLinkClass } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Empty, Failure, Guard, Loading } from "../ui/status";
import { downloadUrl, useFile, useImage } from "./data";
import { FilePath } from "./FilePath";
import styles from "./Preview.module.css";
import { SourceView } from "./SourceView";
import { filesText } from "./text";

const TablePreview = lazy(() => import("./TablePreview"));

export function Preview({ workspaceId, path }: { workspaceId: string; path?: string }): ReactNode {
  const words = useText(filesText);
  if (path) return <FilePreview workspaceId={workspaceId} path={path} />;
  return (
    <Empty icon={File}>
      <p>{words.noPreview}</p>
      <Button onClick={() => useLayout.setState({ panel: "files" })}>{words.browse}</Button>
    </Empty>
  );
}

function FilePreview({ workspaceId, path }: { workspaceId: string; path: string }): ReactNode {
  const words = useText(filesText);
  const isNarrow = useIsNarrow();
  const line = useLayout(({ previewLine }) => previewLine);
  const { data: file, error, mutate } = useFile(workspaceId, path);
  const [prefersSource, setPrefersSource] = useState<boolean>();
  const isSource = prefersSource ?? line !== undefined;
  const [isTable, setTable] = useState(false);
  const hasTable = /\.(csv|tsv|xlsx)$/i.test(path) && !!file && file.size <= MAX_TABLE_BYTES;
  const text = file?.text ?? "";
  const formatted = useMemo(
    () => format(file?.path ?? path, text, (image) => downloadUrl(workspaceId, image)),
    [file?.path, path, text, workspaceId],
  );
  const url = downloadUrl(workspaceId, path);
  const download = (
    <a href={url} download>
      {words.download}
    </a>
  );

  function mention(): void {
    // Nothing behind the sheet can take the focus while it is open.
    if (isNarrow) flushSync(() => useLayout.setState({ panel: undefined }));
    insertInDraft(/\s/.test(path) ? `@"${path}" ` : `@${path} `);
  }

  function body(): ReactNode {
    if (error) return <Failure error={error} onRetry={mutate} />;
    if (!file) return <Loading />;
    if (file.kind === "image") return <Picture workspaceId={workspaceId} path={path} />;
    if (hasTable && isTable) {
      return (
        <Guard fallback={<Loading />}>
          <TablePreview workspaceId={workspaceId} path={path} />
        </Guard>
      );
    }
    if (file.kind !== "text") {
      return (
        <Empty icon={FileQuestionMark}>
          {hasTable ? (
            <Button onClick={() => setTable(true)}>{words.asTable}</Button>
          ) : (
            <p>{words.binary(formatBytes(file.size))}</p>
          )}
          {download}
        </Empty>
      );
    }
    if (text === "") return <Empty icon={File}>{words.emptyFile}</Empty>;
    if (!formatted || isSource) return <SourceView text={text} path={path} line={line} />;
    return (
      <Scroller label={words.contents} className={styles.formatted}>
        {formatted}
      </Scroller>
    );
  }

  return (
    <>
      <div className={styles.bar}>
        <FilePath path={path} />
        {formatted && (
          <IconButton
            icon={Code}
            label={words.source}
            aria-pressed={isSource}
            onClick={() => setPrefersSource(!isSource)}
          />
        )}
        {hasTable && (
          <IconButton
            icon={Table2}
            label={words.asTable}
            aria-pressed={isTable}
            onClick={() => setTable(!isTable)}
          />
        )}
        <IconButton icon={AtSign} label={words.mention} onClick={mention} />
        <CopyButton text={path} label={words.copyPath} />
        {file && !error && (
          <a
            href={url}
            download
            title={words.download}
            aria-label={words.download}
            className={iconLinkClass}
          >
            <Download aria-hidden />
          </a>
        )}
      </div>
      {file?.kind === "text" && file.truncated && !isTable && (
        <p className={styles.notice}>
          {words.cut(formatBytes(file.size))} {download}
        </p>
      )}
      {body()}
    </>
  );
}

/** Nothing for a file that has only its source to show, such as JSON that does not parse. */
export function format(path: string, text: string, urlOf: Shelf["urlOf"]): ReactNode {
  if (/\.(md|markdown)$/i.test(path) && text && text.length <= MAX_MARKDOWN_CHARS) {
    const folder = path.replace(/[^/]*$/, "");
    return (
      <LinkFolder value={folder}>
        <ImageShelf value={{ folder, urlOf }}>
          <Markdown text={text} />
        </ImageShelf>
      </LinkFolder>
    );
  }
  try {
    return /\.json$/i.test(path) ? <JsonTree value={JSON.parse(text)} /> : undefined;
  } catch {
    return undefined;
  }
}

function Picture({ workspaceId, path }: { workspaceId: string; path: string }): ReactNode {
  const words = useText(filesText);
  const { data: bytes, error, mutate } = useImage(workspaceId, path);
  const [broken, setBroken] = useState<Blob>();
  const show = useCallback(
    (image: HTMLImageElement | null) => {
      if (!image || !bytes) return;
      const url = (image.src = URL.createObjectURL(bytes));
      return () => URL.revokeObjectURL(url);
    },
    [bytes],
  );
  if (!bytes) return error ? <Failure error={error} onRetry={mutate} /> : <Loading />;
  if (broken === bytes) return <Empty icon={ImageOff}>{words.badImage}</Empty>;
  return (
    <Scroller label={words.contents} className={styles.picture}>
      <img ref={show} alt={path} onError={() => setBroken(bytes)} />
    </Scroller>
  );
}
