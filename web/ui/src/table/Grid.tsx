// A sheet of any length, of which only the rows in view are on the page.

import { ArrowDown, ArrowUp } from "lucide-react";
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { DataFile, Sheet } from "../api/schema";
import { announce, toastError } from "../state/toasts";
import { common } from "../text/common";
import { useText } from "../text/text";
import { Failure } from "../ui/status";
import { ROW_PX, scaleOf } from "./scale";
import styles from "./table.module.css";
import { text } from "./text";
import { useRows, type View } from "./useRows";

/** As a row's index. */
const HEADER = -1;
const [LEAST_PX, MOST_PX, STEP_PX] = [48, 2_000, 32];

interface Props {
  file: DataFile;
  sheet: Sheet;
  view: View;
  onSort(column: string): void;
}

export function Grid({ file, sheet, view, onSort }: Props): ReactNode {
  const [words, { copied }] = [useText(text), useText(common)];
  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const [height, setHeight] = useState(0);
  const [top, setTop] = useState(0);
  const [active, setActive] = useState({ row: HEADER, column: 0 });
  const [widths, setWidths] = useState<Record<number, number>>({});
  const { total, error, at } = useRows(file, view, top);
  const [count, shown] = [total ?? 0, height / ROW_PX - 1];
  const scale = scaleOf(count, shown);
  const first = Math.floor(top);
  const indexes = Array.from(
    { length: Math.min(Math.ceil(shown) + 1, count - first) },
    (_, row) => first + row,
  );

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([box]) => setHeight(box?.target.clientHeight ?? 0));
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  // Other rows are about to come, and the same scroll bar would point past them.
  const order = JSON.stringify(view);
  useLayoutEffect(() => void scroller.current?.scrollTo({ top: 0 }), [order]);

  function moveTo(wantedRow: number, wantedColumn: number): void {
    const row = Math.max(HEADER, Math.min(wantedRow, count - 1));
    const column = Math.max(0, Math.min(wantedColumn, sheet.columns.length - 1));
    setActive({ row, column });
    document
      .getElementById(`${id}${HEADER}-${column}`)
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const revealing = Math.max(Math.min(top, row), row + 1 - shown, 0);
    scroller.current?.scrollTo({ top: scale.scrollTopOf(revealing) });
    setTop(revealing);
  }

  /** `to` is given the box of the column's header. */
  function resize(column: number, to: (box: DOMRect) => number): void {
    const box = document.getElementById(`${id}${HEADER}-${column}`)?.getBoundingClientRect();
    if (box) setWidths({ ...widths, [column]: Math.max(LEAST_PX, Math.min(to(box), MOST_PX)) });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { row, column } = active;
    const [isFar, page] = [event.ctrlKey || event.metaKey, Math.floor(shown)];
    const copy = (text: string) =>
      navigator.clipboard?.writeText(text).then(() => announce(copied), toastError);
    const sideways = (by: number) =>
      event.altKey ? resize(column, ({ width }) => width + by * STEP_PX) : moveTo(row, column + by);
    const keys: Record<string, (() => unknown) | undefined> = {
      ArrowUp: () => moveTo(row - 1, column),
      ArrowDown: () => moveTo(row + 1, column),
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      PageUp: () => moveTo(row - page, column),
      PageDown: () => moveTo(row + page, column),
      Home: () => moveTo(isFar ? 0 : row, 0),
      End: () => moveTo(isFar ? Infinity : row, Infinity),
      Enter: () => row === HEADER && onSort(sheet.columns[column]?.name ?? ""),
      c:
        isFar && getSelection()?.isCollapsed
          ? () => copy(String(at(row)?.[column] ?? ""))
          : undefined,
      C: isFar ? () => copy((at(row) ?? []).map(asField).join("\t")) : undefined,
    };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  const cell = (row: number, column: number) => ({
    id: `${id}${row}-${column}`,
    "data-kind": sheet.columns[column]?.type,
    "aria-selected": active.row === row && active.column === column,
  });
  const layout = {
    "--columns": sheet.columns
      .map(({ type }, column) =>
        widths[column] ? `${widths[column]}px` : `minmax(${type === "text" ? 150 : 110}px, 1fr)`,
      )
      .join(" "),
    "--digits": String(sheet.rows).length,
    height: height + scale.travel,
  } as CSSProperties;
  const isActiveShown = active.row === HEADER || indexes.includes(active.row);
  return (
    <>
      <div
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={sheet.name}
        aria-rowcount={count + 1}
        aria-activedescendant={isActiveShown ? cell(active.row, active.column).id : undefined}
        className={styles.grid}
        onScroll={({ currentTarget }) => setTop(scale.rowAt(currentTarget.scrollTop))}
        onKeyDown={onKeyDown}
      >
        <div className={styles.track} style={layout}>
          <div className={styles.window} style={{ height }}>
            <div role="row" aria-rowindex={1} className={styles.header}>
              <span aria-hidden />
              {sheet.columns.map(({ name, unit }, column) => (
                <span
                  key={name}
                  role="columnheader"
                  title={name}
                  {...cell(HEADER, column)}
                  aria-sort={
                    view.sort !== name ? undefined : view.descending ? "descending" : "ascending"
                  }
                  onClick={() => {
                    setActive({ row: HEADER, column });
                    onSort(name);
                  }}
                >
                  {view.sort === name &&
                    (view.descending ? <ArrowDown aria-hidden /> : <ArrowUp aria-hidden />)}
                  {unit ? `${name} (${unit})` : name}
                  <i
                    aria-hidden
                    className={styles.edge}
                    onClick={(event) => event.stopPropagation()}
                    onPointerDown={({ currentTarget, pointerId }) =>
                      currentTarget.setPointerCapture(pointerId)
                    }
                    onPointerMove={({ buttons, clientX, currentTarget, pointerId }) =>
                      buttons &&
                      currentTarget.hasPointerCapture(pointerId) &&
                      resize(column, ({ left }) => clientX - left)
                    }
                  />
                </span>
              ))}
            </div>
            {indexes.map((row) => (
              <div
                key={row}
                role="row"
                aria-rowindex={row + 2}
                className={styles.row}
                style={{ translate: `0 ${Math.round((first - top) * ROW_PX)}px` }}
              >
                <span role="rowheader">{row + 1}</span>
                {sheet.columns.map(({ name }, column) => {
                  const value = String(at(row)?.[column] ?? "");
                  return (
                    <span
                      key={name}
                      role="gridcell"
                      title={value}
                      {...cell(row, column)}
                      onClick={() => setActive({ row, column })}
                    >
                      {value}
                    </span>
                  );
                })}
              </div>
            ))}
          </div>
        </div>
      </div>
      {error ? (
        <Failure error={error} />
      ) : (
        <p role="status" className={styles.count}>
          {total === undefined
            ? words.sorting
            : total === sheet.rows
              ? words.rows(total)
              : words.matching(total, sheet.rows)}
        </p>
      )}
    </>
  );
}

/** For pasting into a spreadsheet, where text must stay one cell and no formula. */
function asField(value: unknown): string {
  const field = String(value ?? "").replace(/[\t\r\n]+/g, " ");
  return typeof value === "string" && /^\s*["=+@-]/.test(field) ? `'${field}` : field;
}
