// Measures the web UI in Chromium, against the real binary and a scripted model.
// RUTTER_BIN names the binary. BENCH_EVENTS shortens the long session, for a quick try.

import type { BrowserContext, Page } from "@playwright/test";
import { conversation, expect, say, test } from "../e2e/support";
import { SCRIPT_BUDGET_BYTES, watchScripts } from "../e2e/support/scripts";
import { buildSession, type Built } from "./sessions";

const SIZES = [100, Number(process.env.BENCH_EVENTS ?? 10_000)];
const REPEATS = 7;
/** At 60 frames a second: 2,400 pixels a second, for ten seconds up and ten down. */
const SCROLL = { pixelsPerFrame: 40, framesEachWay: 600 };
const DROPPED_GAP_MS = 25;

test("figures", async ({ browser, context, rutter }) => {
  const login = new URL(await rutter.serve(...rutter.modelFlags));
  await context.request.get(login.href);
  const sessions: Built[] = [];
  for (const size of SIZES)
    sessions.push(await buildSession(rutter, context.request, login.origin, size));

  const bytes = await inNewTab(context, async (page) => {
    const scripts = watchScripts(page);
    for (const first of sessions.slice(0, 1)) await open(page, first);
    return scripts.gzippedBytes();
  });
  // They take turns, so that a disturbance falls on both.
  const opens = sessions.map((): number[] => []);
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [index, one] of sessions.entries())
      opens[index]?.push(await inNewTab(context, (page) => open(page, one)));
  }
  const scrolls = [];
  for (const one of sessions) scrolls.push(await inNewTab(context, (page) => scroll(page, one)));

  const medians = opens.map(median);
  const [short = NaN, long = NaN] = medians;
  const table = [
    ["", ...sessions.map(({ events }) => `${events.toLocaleString("en")} events`)],
    ["---", "---", "---"],
    [`open, median of ${REPEATS}, ms`, ...medians.map((ms) => ms.toFixed(0))],
    [`frames over ${DROPPED_GAP_MS} ms`, ...scrolls.map(({ gaps }) => describeDrops(gaps))],
    ["longest frame, ms", ...scrolls.map(({ gaps }) => Math.max(...gaps).toFixed(0))],
    ["pixels scrolled", ...scrolls.map(({ pixels }) => pixels.toLocaleString("en"))],
  ];
  console.log(`Chromium ${browser.version()}

Gzipped script before the first conversation: ${(bytes / 1000).toFixed(1)} KB (target ${SCRIPT_BUDGET_BYTES / 1000} KB)
Opening the long session against the short one: ${(long / short).toFixed(2)}x (target 2x)

${table.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
});

test("table", async ({ page, rutter, open }) => {
  const rows = Array.from(
    { length: 1_000_000 },
    (_, row) => `${row},region ${row % 9},${row % 977}.5`,
  );
  rutter.model.script("Seen.");
  await open();
  const buffer = Buffer.from(["id,region,amount", ...rows].join("\n"));
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "long.csv", mimeType: "text/csv", buffer });
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await say(page, "Look");
  await conversation(page).getByRole("button", { name: "long.csv" }).click();
  await expect(page.getByRole("tabpanel").getByText("1,000,000 rows")).toBeVisible();
  const { gaps } = await page
    .getByRole("grid")
    .evaluate(scrollSteadily, { ...SCROLL, beginning: "region" });
  console.log(`A million rows: ${describeDrops(gaps)} frames over ${DROPPED_GAP_MS} ms`);
});

async function inNewTab<T>(context: BrowserContext, use: (page: Page) => Promise<T>): Promise<T> {
  const page = await context.newPage();
  const result = await use(page);
  await page.close();
  return result;
}

/** Milliseconds from the start of the navigation to the frame that holds the last answer. */
async function open(page: Page, { url, ending }: Built): Promise<number> {
  // It is timed inside the page, since the driver's own delays would flatter the ratio.
  await page.addInitScript((ending) => {
    const look = () => {
      if (document.querySelector("main")?.textContent.includes(ending)) performance.mark("shown");
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, ending);
  await page.goto(url, { waitUntil: "commit" });
  const shown = await page.waitForFunction(
    () => performance.getEntriesByName("shown")[0]?.startTime,
  );
  return Number(await shown.jsonValue());
}

/** Up, which loads older turns, and down again. At either end of the session it turns round. */
async function scroll(page: Page, session: Built): Promise<{ gaps: number[]; pixels: number }> {
  await open(page, session);
  await expect(conversation(page).getByText(session.ending)).toBeInViewport();
  await page.waitForLoadState("networkidle");
  return conversation(page).evaluate(scrollSteadily, { ...SCROLL, beginning: session.beginning });
}

/** Runs in the page. */
async function scrollSteadily(region: Element, plan: typeof SCROLL & { beginning: string }) {
  const gaps = [];
  let pixels = 0;
  let step = -plan.pixelsPerFrame;
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 2 * plan.framesEachWay; frame++) {
    if (frame === plan.framesEachWay) step = plan.pixelsPerFrame;
    const before = region.scrollTop;
    region.scrollBy({ top: step, behavior: "instant" });
    const moved = Math.round(Math.abs(region.scrollTop - before));
    // A wait for older turns is not the end, and shows as fewer pixels.
    if (moved === 0 && (step > 0 || region.textContent.includes(plan.beginning))) step = -step;
    pixels += moved;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return { gaps, pixels };
}

function describeDrops(gaps: number[]): string {
  const dropped = gaps.filter((gap) => gap > DROPPED_GAP_MS).length;
  return `${dropped} of ${gaps.length} (${((100 * dropped) / gaps.length).toFixed(1)}%)`;
}

function median(samples: number[]): number {
  return samples.toSorted((one, other) => one - other)[samples.length >> 1] ?? NaN;
}
