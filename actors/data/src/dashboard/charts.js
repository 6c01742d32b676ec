// Draws the widgets of the page's layout. Whatever comes from data is set as text, never as markup.

/**
 * @typedef {string | number | null} Cell
 * @typedef {{name: string, values: (number | null)[]}} Series
 * @typedef {object} Widget
 * @property {string} type
 * @property {string} title
 * @property {string} [unit]
 * @property {Cell} value
 * @property {Cell[]} labels
 * @property {Series[]} series
 * @property {string[]} columns
 * @property {Cell[][]} rows
 */

const SHAPES = ["svg", "line", "text", "rect", "circle", "polyline", "title"];
const [HEIGHT, LEFT, BOTTOM, LABEL_WIDTH] = [220, 48, 22, 76];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes = {}, ...children) {
  const element = SHAPES.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @type {(cell: Cell | undefined, unit?: string, isShort?: boolean) => string} */
function show(cell, unit = "", isShort = false) {
  if (typeof cell !== "number") return cell ?? "–";
  const isCompact = Math.abs(cell) >= (isShort ? 1e4 : 1e6);
  const digits =
    Math.abs(cell) < 1 || isCompact
      ? { maximumSignificantDigits: 3 }
      : { maximumFractionDigits: Math.abs(cell) < 1000 ? 2 : 0 };
  const text = cell.toLocaleString("en", {
    notation: isCompact ? "compact" : "standard",
    ...digits,
  });
  return unit === "%" ? `${text}%` : text.replace(/^-?/, (sign) => sign + (unit ?? ""));
}

/** @type {(index: number) => string} */
const color = (index) => `var(--c${index % 6})`;

/** @type {(names: string[]) => Element} */
const legend = (names) =>
  make(
    "div",
    { class: "legend" },
    ...names.map((name, index) =>
      make("span", {}, make("i", { style: `background:${color(index)}` }), name),
    ),
  );

/** Round steps that cover the values and zero. @param {number[]} values */
function ticksFor(values) {
  const least = values.reduce((one, other) => Math.min(one, other), 0);
  const most = values.reduce((one, other) => Math.max(one, other), 0);
  const rough = (most - least) / 4 || 1;
  const scale = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((round) => round * scale >= rough) ?? 10) * scale;
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  const ticks = Array.from(
    { length: Math.max(last - first, 1) + 1 },
    (_, index) => (first + index) * step,
  );
  /** @type {(value: number) => number} */
  const share = (value) => (value / step - first) / (ticks.length - 1);
  return { ticks, share };
}

/** Lines, columns and points. @type {(widget: Widget, width: number) => Element[]} */
function plot({ type, title, labels, series, unit }, width) {
  const up = ticksFor(series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const across = type === "scatter" && ticksFor(labels.map(Number));
  const slot = (width - LEFT) / Math.max(labels.length, 1);
  /** @type {(value: number) => number} */
  const y = (value) => 6 + (HEIGHT - BOTTOM - 6) * (1 - up.share(value));
  /** @type {(index: number) => number} */
  const x = (index) =>
    LEFT + (across ? (width - LEFT) * across.share(Number(labels[index])) : slot * (index + 0.5));
  const svg = make("svg", { width, height: HEIGHT, role: "img", "aria-label": title });
  for (const tick of up.ticks)
    svg.append(
      make("line", { x1: LEFT, x2: width, y1: y(tick), y2: y(tick) }),
      make("text", { x: LEFT - 8, y: y(tick) + 4, "text-anchor": "end" }, show(tick, unit, true)),
    );
  const marks = across
    ? across.ticks.map((tick) => ({ at: LEFT + (width - LEFT) * across.share(tick), label: tick }))
    : labels
        .map((label, index) => ({ at: x(index), label }))
        .filter((_, index) => index % Math.ceil(LABEL_WIDTH / slot) === 0);
  for (const { at, label } of marks)
    svg.append(
      make(
        "text",
        { x: at, y: HEIGHT - 4, "text-anchor": "middle" },
        show(label, "", true).slice(0, 12),
      ),
    );
  series.forEach(({ name, values }, which) => {
    const points = values.flatMap((value, index) => (value === null ? [] : [{ value, index }]));
    const [fill, thickness] = [color(which), (slot * 0.8) / series.length];
    if (type === "line")
      svg.append(
        make("polyline", {
          points: points.map(({ value, index }) => `${x(index)},${y(value)}`).join(" "),
          fill: "none",
          stroke: fill,
          "stroke-width": 2,
        }),
      );
    for (const { value, index } of points) {
      const tip = make("title", {}, `${show(labels[index])} · ${name}: ${show(value, unit)}`);
      const box = {
        x: x(index) - slot * 0.4 + which * thickness,
        y: Math.min(y(value), y(0)),
        width: thickness,
        height: Math.abs(y(value) - y(0)),
      };
      svg.append(
        type === "column"
          ? make("rect", { ...box, rx: 2, fill }, tip)
          : make(
              "circle",
              { cx: x(index), cy: y(value), r: slot > 8 || across ? 3 : 1, fill },
              tip,
            ),
      );
    }
  });
  return series.length > 1 ? [svg, legend(series.map(({ name }) => name))] : [svg];
}

/** @type {(widget: Widget) => Element[]} */
function bars({ labels, series, unit }) {
  const { share } = ticksFor(series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const cells = labels.flatMap((label, index) =>
    series.flatMap(({ values }, which) => {
      const [from, to] = [share(0), share(values[index] ?? 0)];
      const style = `margin-left:${Math.min(from, to) * 100}%;width:${Math.abs(to - from) * 100}%;background:${color(which)}`;
      return [
        make("span", { title: show(label) }, which ? "" : show(label)),
        make("div", {}, make("i", { style })),
        make("span", { class: "number" }, show(values[index], unit, true)),
      ];
    }),
  );
  return [
    make("div", { class: "bars" }, ...cells),
    ...(series.length > 1 ? [legend(series.map(({ name }) => name))] : []),
  ];
}

/** @type {(widget: Widget) => Element[]} */
function donut({ title, labels, series, unit }) {
  const values = (series[0]?.values ?? []).map((value) => Math.max(value ?? 0, 0));
  const whole = values.reduce((sum, value) => sum + value, 0) || 1;
  let before = 0;
  const slices = values.map((value, index) => {
    const dashes = {
      "stroke-dasharray": `${value / whole} 1`,
      "stroke-dashoffset": -before / whole,
    };
    before += value;
    return make("circle", {
      r: 38,
      pathLength: 1,
      fill: "none",
      stroke: color(index),
      "stroke-width": 20,
      transform: "rotate(-90)",
      ...dashes,
    });
  });
  const names = values.map(
    (value, index) =>
      `${show(labels[index])} · ${show(value, unit, true)} · ${Math.round((100 * value) / whole)}%`,
  );
  return [
    make(
      "div",
      { class: "ring" },
      make(
        "svg",
        { width: 130, viewBox: "-50 -50 100 100", role: "img", "aria-label": title },
        ...slices,
      ),
      legend(names),
    ),
  ];
}

/** @type {(widget: Widget) => Element[]} */
function table({ columns, rows }) {
  /** @type {(tag: string, cells: Cell[]) => Element} */
  const row = (tag, cells) =>
    make(
      "tr",
      {},
      ...cells.map((cell, index) =>
        make(tag, { class: typeof rows[0]?.[index] === "number" ? "number" : "" }, `${cell ?? ""}`),
      ),
    );
  return [make("table", {}, row("th", columns), ...rows.map((cells) => row("td", cells)))];
}

/** @type {Record<string, (widget: Widget, width: number) => Element[]>} */
const DRAW = {
  kpi: ({ value, unit }) => [make("b", { title: `${value}` }, show(value, unit))],
  text: ({ value }) => [make("div", { style: "white-space:pre-wrap" }, show(value))],
  bar: bars,
  donut,
  table,
};

/** @type {{title: string, subtitle?: string, notes?: string[], widgets: Widget[]}} */
const layout = JSON.parse(document.getElementById("layout")?.textContent ?? "{}");
const [kpis, charts] = [make("div", { class: "kpis" }), make("div", { class: "charts" })];
const remarks = [layout.subtitle ?? "", ...(layout.notes ?? [])].map((text) => make("p", {}, text));
document.title = layout.title;
document.body.append(make("main", {}, make("h1", {}, layout.title), ...remarks, kpis, charts));
for (const widget of layout.widgets) {
  const body = make("div");
  (widget.type === "kpi" ? kpis : charts).append(
    make("section", { class: widget.type }, make("h2", {}, widget.title), body),
  );
  let drawnAt = -1;
  const draw = () => {
    if (drawnAt !== body.clientWidth)
      body.replaceChildren(...(DRAW[widget.type] ?? plot)(widget, (drawnAt = body.clientWidth)));
  };
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(body);
  draw();
}
