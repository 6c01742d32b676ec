// Browsers cap an element's height, so in a long table a pixel of the scroll bar passes more than one of rows.

export const ROW_PX = 28;
const MAX_TRAVEL_PX = 8_000_000;

export interface Scale {
  /** How far it can be scrolled. */
  travel: number;
  /** The row at the top, with the share of it that is out of view. */
  rowAt(scrollTop: number): number;
  scrollTopOf(row: number): number;
}

/** `shown` is how many rows fit, and need not be whole. */
export function scaleOf(total: number, shown: number): Scale {
  const hidden = Math.max(total - shown, 0);
  const travel = Math.min(hidden * ROW_PX, MAX_TRAVEL_PX);
  return {
    travel,
    rowAt: (scrollTop) => travel && Math.min(Math.max(scrollTop / travel, 0), 1) * hidden,
    scrollTopOf: (row) => hidden && (row / hidden) * travel,
  };
}
