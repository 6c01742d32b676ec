import type { Page } from "@playwright/test";
import { audit, expect, Gate, messageBox, PHONE, say, shell, test, tool } from "./support";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const TIDE =
  "// Metres above the datum.\nexport function height(hour: number): number {\n  return Math.cos(hour / 12);\n}\n";

async function openPanel(page: Page) {
  await page.getByRole("button", { name: "Files panel" }).click();
  const panel = page.getByRole("complementary", { name: "Files" });
  const item = (name: string) => panel.getByRole("treeitem", { name, exact: true });
  const tab = (name: string) => panel.getByRole("tab", { name }).click();
  return {
    panel,
    item,
    tab,
    contents: panel.getByRole("group", { name: "File contents" }),
    async preview(name: string) {
      await tab("Files");
      await item(name).click();
    },
  };
}

test("the project's files are browsed and previewed", async ({ rutter, page, open }) => {
  rutter.write("src/tide.ts", TIDE);
  rutter.write(
    "README.md",
    "# Harbour\n\nTide tables for small ports. Start with [the data](ports.json).\n",
  );
  rutter.write("ports.json", '{"ports":[{"name":"Brest","range":5.9,"open":true}]}');
  rutter.write("dot.png", Buffer.from(PNG, "base64"));
  rutter.write("gauge.bin", Buffer.from([0, 1, 2, 0, 255]));
  rutter.write(
    "long.js",
    Array.from({ length: 120_000 }, (_, n) => `const line${n + 1} = ${n};\n`).join(""),
  );
  for (let n = 1000; n <= 2000; n++) rutter.write(`tables/${n}.csv`, "");
  await open();
  const { panel, item, tab, contents, preview } = await openPanel(page);

  await item("tables").click();
  await item("Show more").click();
  await expect(item("2000.csv")).toBeAttached();
  for (const key of ["ArrowLeft", "ArrowLeft", "s", "ArrowRight"]) await page.keyboard.press(key);
  await expect(item("tide.ts")).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await audit(page, "files");
  await page.keyboard.press("Enter");
  await expect(contents.getByText("export", { exact: true })).toHaveAttribute("style", /--purple/);
  await expect(panel.getByRole("tabpanel", { name: "Preview" })).toBeFocused();
  await audit(page, "preview");
  await tab("Files");
  await expect(item("tide.ts")).toBeVisible();

  await preview("README.md");
  await expect(contents.getByRole("heading", { name: "Harbour" })).toBeVisible();
  await contents.getByRole("button", { name: "the data" }).click();
  await expect(item("range: 5.9")).toBeVisible();
  await audit(page, "preview-json");
  await preview("dot.png");
  await expect(contents.getByRole("img")).toHaveJSProperty("naturalWidth", 1);
  await preview("gauge.bin");
  await expect(panel).toContainText("is not text");
  const download = page.waitForEvent("download");
  await panel.getByRole("link", { name: "Download" }).last().click();
  expect((await download).suggestedFilename()).toBe("gauge.bin");
  await preview("long.js");
  await expect(panel).toContainText("Only the start of this");
  await contents.evaluate((element) => element.scrollTo({ top: 50_000 * 20 }));
  await expect(contents.getByText("50010", { exact: true })).toHaveAttribute("style", /--orange/);
  expect(await contents.locator("[data-number]").count()).toBeLessThan(200);
  await audit(page, "preview-long");

  const handle = panel.getByRole("separator");
  await handle.press("End");
  await expect.poll(() => page.getByRole("main").evaluate((main) => main.clientWidth)).toBe(360);
  await handle.dblclick();
  await handle.hover();
  await page.mouse.down();
  await page.mouse.move(1280 - 500, 400);
  await page.mouse.up();
  await page.reload();
  await openPanel(page);
  await expect(handle).toHaveAttribute("aria-valuenow", /^(499|500|501)$/);

  await page.setViewportSize(PHONE);
  await item("README.md").click();
  await expect(contents).toContainText("Tide tables");
  await audit(page, "preview-phone");
  await panel.getByRole("button", { name: "Mention in the message" }).click();
  await expect(messageBox(page)).toHaveValue("@README.md ");
  await expect(messageBox(page)).toBeFocused();
});

test("changes follow the run, and open to their diffs", async ({ rutter, page, open }) => {
  rutter.write("src/tide.ts", TIDE);
  rutter.write("old.txt", "Stale.\n");
  rutter.git("add", ".");
  rutter.git("commit", "--quiet", "--message=Start");
  rutter.write("src/tide.ts", TIDE.replace("Metres", "Feet"));
  const gate = new Gate();
  rutter.model.script(
    tool("read_file", { path: "src/tide.ts" }),
    tool("edit_file", { path: "src/tide.ts", oldText: "12", newText: "12.42" }),
    [gate, shell("echo 'Check the datum.' > NOTES.md && rm old.txt")],
    "Done.",
  );
  await open({ flags: ["--allow-write", "--allow-process"] });
  await say(page, "Fix the period");
  await page.waitForURL(/\/s\//);
  const { panel, tab, contents } = await openPanel(page);
  await tab("Changes");
  const rows = panel.getByRole("listitem");
  await expect(rows).toHaveText([/tide\.ts src\s*\+1 −1.*Modified/]);
  gate.open();
  await expect(rows).toHaveText([/NOTES\.md.*Added/, /old\.txt.*Deleted/, /tide\.ts/]);
  await panel.getByRole("button", { name: /^tide\.ts/ }).click();
  await expect(panel.locator("ins")).toHaveText([/12\.42/]);
  await tab("Against HEAD");
  await expect(panel.locator("ins")).toHaveText([/Feet/, /12\.42/]);
  await audit(page, "changes");
  await panel.getByRole("button", { name: "Open file" }).click();
  await expect(contents).toContainText("12.42");
  await page.setViewportSize(PHONE);
  await tab("Changes");
  await panel.getByRole("button", { name: /^tide\.ts/ }).click();
  await expect(panel.locator("ins")).toHaveCount(1);
  await audit(page, "changes-phone");

  await rutter.command("rewind", page.url().split("/").at(-1) ?? "", "--to", "1", "--yes");
  await expect(panel).toContainText("will be listed here");
});

test("u1_changes_say_what_is_in_doubt_not_covered_or_expired", async ({ rutter, page, open }) => {
  rutter.configure({ snapshots: { maxFileMb: 1, maxStoreMb: 0 } });
  rutter.write("gauge.csv", "0\n".repeat(600_000));
  rutter.model.script(
    shell("sleep 600 &"),
    shell("kill $!; wait; echo calm > log.txt; echo 1 >> gauge.csv"),
    "Done.",
  );
  const id = await rutter.run("Log the tide", "--allow-process", "--allow-write");
  await open({ path: `/s/${id}` });
  const { panel, tab } = await openPanel(page);
  await tab("Changes");
  await expect(panel.getByRole("note", { name: "Not covered" })).toContainText("gauge.csv");
  const log = panel.getByRole("button", { name: /^log\.txt.*Unattributed/ });
  await log.click();
  await expect(panel.locator("ins")).toHaveText([/calm/]);
  await expect(panel).toContainText("may not be this session's");
  await panel.getByRole("button", { name: /^gauge\.csv/ }).click();
  await expect(panel).toContainText("its content was never kept");
  await audit(page, "changes-in-doubt");

  await rutter.command("gc");
  await page.reload();
  await openPanel(page);
  await tab("Changes");
  await log.click();
  await expect(panel).toContainText("its content has expired");
});

test("w1_file_names_and_pages_stay_text", async ({ rutter, page, open }) => {
  const name = "<img src=x onerror=alert(1)> &path=#.html";
  const markup = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>';
  for (const file of [name, "logo.svg", "photo\u202egnp.sh"]) rutter.write(file, markup);
  await open();
  const { panel, item, contents, preview } = await openPanel(page);
  await expect(panel.getByRole("treeitem", { name: /^photo ?U\+202E ?gnp\.sh$/ })).toBeVisible();
  await expect(item(name)).toBeVisible();
  for (const file of [name, "logo.svg"]) {
    await preview(file);
    await expect(contents).toHaveText(markup);
    await expect(panel.locator("img, script, iframe")).toHaveCount(0);
  }
});

test("a project's table opens in the viewer, and a phone's panel makes way for a mention", async ({
  rutter,
  page,
  open,
}) => {
  rutter.write("ports.csv", "port;range\r\nBrest;5,9\r\nVigo;3,5\r\n");
  await open();
  const { panel, preview } = await openPanel(page);
  await preview("ports.csv");
  await panel.getByRole("button", { name: "Show as a table" }).click();
  await expect(panel.getByRole("gridcell", { name: "5.9" })).toBeVisible();
  await audit(page, "files-table");
  await page.setViewportSize(PHONE);
  await page.getByRole("button", { name: /^Mention/ }).click();
  await expect(messageBox(page)).toBeFocused();
  await expect(messageBox(page)).toHaveValue("@ports.csv ");
});

test("a rewind can also take back what changed beside a server", async ({ rutter, page, open }) => {
  rutter.write("log.txt", "rough\n");
  rutter.model.script(shell("sleep 600 &"), shell("kill $!; wait; echo calm > log.txt"), "Done.");
  const id = await rutter.run("Log the tide", "--allow-process", "--allow-write");
  await open({ path: `/s/${id}` });
  await say(page, "/undo ");
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("list", { name: /^In conflict/ })).toContainText("log.txt");
  await audit(page, "rewind-unattributed");
  await dialog.getByLabel("Also take back").check();
  await expect(dialog.getByRole("list", { name: "Files" })).toContainText("log.txt");
  await dialog.getByRole("button", { name: "Rewind" }).click();
  await expect.poll(() => rutter.read("log.txt")).toBe("rough\n");
});
