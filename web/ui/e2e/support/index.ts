// What every browser test gets. Each also fails on a script error, a policy violation or a request to another host.

import { setTimeout } from "node:timers/promises";
import { test as base, type BrowserContext, expect, type Page } from "@playwright/test";
import axe from "axe-core";
import { Rutter } from "./rutter";

export { expect };
export { Gate, shell, tool } from "./model";

interface Fixtures {
  rutter: Rutter;
  /** Starts the gateway on the scripted model, logs in, and goes to `path`. Returns the origin. */
  open(options?: { path?: string; flags?: string[] }): Promise<string>;
}

export const test = base.extend<Fixtures>({
  rutter: async ({ context }, use) => {
    const faults: string[] = [];
    context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(blob:|data:|http:\/\/(127\.0\.0\.1|localhost):)/.test(request.url()))
        faults.push(request.url());
    });
    if (process.env.JITTER) await delayRequests(context, Number(process.env.JITTER));
    const rutter = new Rutter();
    await rutter.start();
    await use(rutter);
    await rutter.stop();
    expect(faults).toEqual([]);
  },
  open: async ({ rutter, page }, use) => {
    await use(async ({ path = "/", flags = [] } = {}) => {
      const login = new URL(await rutter.serve(...rutter.modelFlags, ...flags));
      await page.request.get(login.href);
      await page.goto(login.origin + path);
      // Keys that a test presses do not wait for the box to be enabled.
      await expect(page.getByRole("main")).toBeVisible();
      await expect(messageBox(page).and(page.locator(":disabled"))).toHaveCount(0);
      return login.origin;
    });
  },
});

/** Lets requests overtake each other, which brings out the races that a quick machine hides. */
function delayRequests(context: BrowserContext, longestMs: number) {
  return context.route("**/*", async (route) => {
    await setTimeout(Math.random() * longestMs);
    await route.continue();
  });
}

export function messageBox(page: Page) {
  return page.getByRole("textbox", { name: "Message", exact: true });
}

export function conversation(page: Page) {
  return page.getByRole("region", { name: "Conversation" });
}

export async function say(page: Page, text: string) {
  await messageBox(page).fill(text);
  await messageBox(page).press("Enter");
}

/** Fails on any serious finding of axe, in dark or in light. With SCREENSHOTS set, saves pictures there. */
export async function audit(page: Page, name: string) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
    // An open menu's focus guards pass the focus on at once, which axe cannot tell.
    const run = `axe.run({ exclude: "[data-base-ui-focus-guard]" }, { iframes: false })`;
    const { violations } = await page.evaluate<axe.AxeResults>(run);
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    const findings = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect.soft(findings, `${name}, ${colorScheme}`).toEqual([]);
  }
}

export const PHONE = { width: 390, height: 780 };
