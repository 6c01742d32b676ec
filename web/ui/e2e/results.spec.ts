// Tables, Python's dashboards and other artifacts.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { audit, conversation, expect, Gate, messageBox, PHONE, say, test, tool } from "./support";

const MARKUP = "<img src=x onerror=alert(1)>";
const REGIONS = ["North", "South", "East", MARKUP];
const SALES = [
  "Sales report",
  "",
  "code;region;day;amount;units",
  ...Array.from({ length: 2_000 }, (_, row) => {
    const day = new Date(Date.UTC(2024, 0, 1 + (row % 300))).toISOString().slice(0, 10);
    return [String(row).padStart(5, "0"), REGIONS[(row % 7) % 4], day, `${row},5`, row % 9].join(
      ";",
    );
  }),
].join("\r\n");
const DASHBOARD = `from rutter_runtime import *
rows = query("SELECT region, sum(amount) AS total FROM data GROUP BY 1")
board = Dashboard("Sales by region").kpi("Total", sum(row["total"] for row in rows))
board.bar("Amount", [row["region"] for row in rows], [row["total"] for row in rows]).table("Rows", rows).save("sales")`;

function load(...names: string[]) {
  return tool("tool_search", { query: names.join(" ") });
}

async function attach(page: Page, name: string, content: string) {
  await page
    .locator("input[type=file]")
    .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });
}

function openCard(page: Page, name: string) {
  return conversation(page).getByRole("article", { name }).getByRole("button").click();
}

test("an attached table is queried and drawn by Python, and both outlast a reload", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script(
    load("data_query", "python_run", "dashboard_generate"),
    tool("data_query", { datasetId: "sales.csv", sql: "SELECT sum(amount) AS total FROM data" }),
    tool("python_run", { code: DASHBOARD, inputs: ["sales.csv"], title: "By Python" }),
    tool("dashboard_generate", { datasetId: "sales.csv", title: "By rule" }),
    "Both are drawn.",
  );
  await open();
  await attach(page, "sales.csv", SALES);
  await expect(
    page.getByRole("list", { name: "Attachments" }).getByText("sales.csv", { exact: true }),
  ).toBeVisible();
  await say(page, "What did we sell?");
  await expect(page.getByText("Run this Python?")).toBeVisible();
  await audit(page, "python-approval");
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(conversation(page)).toContainText("Both are drawn.");

  await page.reload();
  await conversation(page)
    .getByRole("button", { name: /^Query/ })
    .click();
  await expect(conversation(page)).toContainText("2000000");
  for (const name of ["By Python", "By rule"]) {
    await openCard(page, name);
    const board = page.frameLocator(`iframe[title="${name}"]`);
    await expect(board.locator("body")).toContainText("<img");
    await expect(board.locator("img")).toHaveCount(0);
    await audit(page, name.toLowerCase().replace(" ", "-"));
  }
  await openCard(page, "By Python");
  await page.getByRole("button", { name: "Details" }).click();
  await expect(page.getByRole("tabpanel", { name: "Artifacts" })).toContainText(
    /Inputssales.csv.*rutter_runtime/s,
  );
  await audit(page, "artifact-details");
});

test("the viewer sorts, filters and moves by key, and a bad table names its fault", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script("Seen.");
  await open();
  await attach(page, "broken.xlsx", "no workbook");
  await expect(page.getByText("broken.xlsx was not attached")).toBeVisible();
  await attach(page, "sales.csv", SALES);
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await say(page, "Look");
  await openCard(page, "sales.csv");
  const grid = page.getByRole("grid");
  await expect(grid.getByRole("gridcell").first()).toHaveText("00000");
  await audit(page, "table");
  await grid.press("Control+End");
  await grid.press("Home");
  await expect(grid.getByRole("gridcell", { selected: true })).toHaveText("01999");
  expect(await grid.getByRole("row").count()).toBeLessThan(50);
  await grid.getByRole("columnheader", { name: "amount" }).click();
  await grid.press("Enter");
  await expect(grid.getByRole("gridcell").first()).toHaveText("01999");
  await page.getByRole("searchbox", { name: "Filter" }).pressSequentially("onerror\n");
  await expect(page.getByText("286 of 2,000 rows")).toBeVisible();
  await expect(grid.getByRole("gridcell").nth(1)).toHaveText(MARKUP);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await grid.getByRole("gridcell").first().click();
  await grid.press("Control+Shift+C");
  const cells = await grid.getByRole("row").nth(1).getByRole("gridcell").allTextContents();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain(`${cells[0]}\t${MARKUP}\t`);
  const code = grid.getByRole("columnheader", { name: "code" });
  const { x = 0, y = 0, width = 0 } = (await code.boundingBox()) ?? {};
  await page.mouse.move(x + width - 3, y + 9);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 9);
  await page.mouse.up();
  await expect(code).toHaveCSS("width", "300px");
  await expect(code).not.toHaveAttribute("aria-sort");
  const saving = page.waitForEvent("download");
  await page.getByRole("link", { name: /sales.csv/ }).click();
  expect(readFileSync(await (await saving).path(), "utf8")).toBe(SALES);
  await page.setViewportSize(PHONE);
  await audit(page, "table-phone");
});

test("a table comes back with a prompt that is undone or edited", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script("One.", "Two.", "Three.");
  const toldOfIt = () => JSON.stringify(rutter.model.requests.at(-1)).match(/<dataset id/g)?.length;
  const chip = page.getByRole("list", { name: "Attachments" }).getByText("a.csv", { exact: true });
  await open();
  await attach(page, "a.csv", "n,m\n1,2");
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await say(page, "Sum it");
  await expect(conversation(page)).toContainText("One.");
  await say(page, "/undo ");
  await page.getByRole("dialog").getByRole("button", { name: "Rewind", exact: true }).click();
  await expect(chip).toBeVisible();
  await expect(conversation(page).getByRole("article", { name: "a.csv" })).toBeHidden();
  await page.getByRole("button", { name: "Send" }).click();
  await expect(conversation(page)).toContainText("Two.");
  expect(toldOfIt()).toBe(1);

  await conversation(page).getByText("Sum it").last().hover();
  await page.getByRole("button", { name: "Edit and resend" }).click();
  await expect(page.getByRole("dialog").getByRole("textbox").first()).toHaveValue("Sum it");
  await page.getByRole("button", { name: "Fork and send" }).click();
  await expect(conversation(page)).toContainText("Three.");
  await expect(conversation(page)).not.toContainText("<dataset");
  expect(toldOfIt()).toBe(1);
});

test("files that come before the page knows its project are not lost", async ({ page, open }) => {
  const slow = new Gate();
  await open();
  await page.route("**/api/gateway", (route) => slow.opened.then(() => route.continue()));
  await page.reload();
  await attach(page, "a.csv", "n,m\n1,2");
  await attach(page, "notes.txt", "text");
  await expect(messageBox(page)).toBeDisabled();
  slow.open();
  await expect(messageBox(page)).toBeEnabled();
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveText("a.csv");
  await expect(page.getByRole("alert")).toContainText("notes.txt was not attached");
});

test("a decider that is missing is named, and counted in the totals", async ({
  page,
  rutter,
  open,
}) => {
  rutter.configure({ decisions: { provider: "harbour:typo" } });
  rutter.write("a.csv", "region,amount,units\nNorth,1.5,2\nSouth,2.5,7\nNorth,4.5,3\n");
  rutter.model.script(
    tool("data_inspect", { path: "a.csv" }),
    tool("dashboard_generate", { datasetId: "a.csv" }),
    "Drawn.",
  );
  await open();
  await say(page, "Draw it");
  await expect(conversation(page)).toContainText("Drawn.");
  await expect(conversation(page)).toContainText("has the decider harbour:typo");
  await page.getByRole("button", { name: /^3 turns/ }).click();
  await expect(page.getByRole("dialog")).toContainText("0 answered, 1 fell back to rules");
  await audit(page, "stats-decisions");
});

test("a document is previewed, copied with approval and deleted", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script(
    load("artifact_create"),
    tool("artifact_create", {
      fileName: "tide.svg",
      text: '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>',
    }),
    tool("artifact_create", {
      fileName: "notes.md",
      text: `# Tides\n${MARKUP}\n\n![Own](./tide.svg) ![Lost](lost.png) ![Far](http://localhost:9/tide.svg)`,
    }),
    "Written.",
  );
  await open();
  await say(page, "Write");
  await expect(conversation(page)).toContainText("Written.");
  await say(page, "/artifacts ");
  const panel = page.getByRole("tabpanel", { name: "Artifacts" });
  await panel.getByRole("button", { name: /notes.md/ }).click();
  await expect(panel.getByRole("heading", { name: "Tides" })).toBeVisible();
  await expect(panel.getByAltText("Own")).toHaveJSProperty("naturalWidth", 30);
  await expect(panel.locator("img")).toHaveCount(1);
  await panel.getByRole("button", { name: "Copy to the workspace" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(() => expect(rutter.read("notes.md")).toContain("# Tides")).toPass();
  await panel.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(panel.getByRole("button", { name: /tide.svg/ })).toBeVisible();
  await expect(panel.getByRole("button", { name: /notes.md/ })).toBeHidden();
  await expect(conversation(page).getByRole("article", { name: "notes.md" })).toContainText(
    "Deleted",
  );
  await say(page, "/artifacts moon");
  await expect(panel.getByRole("searchbox")).toHaveValue("moon");
  await expect(panel.getByRole("article")).toHaveCount(0);

  await say(page, "/settings ");
  await page.getByRole("button", { name: "Analysis" }).click();
  await expect(page.getByRole("dialog")).toContainText("python3");
  await audit(page, "settings-analysis");
});

test("a page can neither read the cookie nor reach a server", async ({ browser, rutter }) => {
  const visits: unknown[] = [];
  const server = createServer((request, answer) =>
    answer.end(String(visits.push(request.url))),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const text = `<body><script>
    const loads = (tag) => new Promise((onload, onerror) => document.body.append(Object.assign(document.createElement(tag), { onload, onerror, src: "http://${address}/" + tag })));
    const tries = [() => document.cookie, () => parent.document, () => localStorage, () => fetch("/api/sessions"), () => fetch("http://${address}", { mode: "no-cors" }), () => loads("img"), () => loads("script"),
      () => new Promise((onopen, onerror) => Object.assign(new WebSocket("ws://${address}"), { onopen, onerror }))];
    Promise.allSettled(tries.map(async (one) => one())).then((all) => document.body.append(all.filter((one) => one.reason).length + " of 8 refused"));
    </script><a href="http://${address}/away">Leave</a>`;
  rutter.model.script(
    load("artifact_create"),
    tool("artifact_create", { fileName: "page.html", text }),
    "Written.",
  );
  // A context of its own, since the usual one fails a test on each refusal.
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(await rutter.serve(...rutter.modelFlags));
  await say(page, "Write");
  await openCard(page, "page.html");
  const opening = context.waitForEvent("page");
  await page.getByRole("button", { name: "Open in a new tab" }).click();
  for (const tab of [page, await opening]) {
    const frame = tab.frameLocator("iframe");
    await expect(frame.locator("body")).toContainText("8 of 8 refused");
    await frame.getByRole("link").click();
    await expect(frame.getByRole("link", { name: "Leave" })).toBeHidden();
  }
  await context.close();
  server.close();
  expect(visits).toEqual([]);
});
