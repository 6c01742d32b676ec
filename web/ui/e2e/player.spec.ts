import type { Page } from "@playwright/test";
import { audit, conversation, expect, Gate, PHONE, say, shell, test, tool } from "./support";

function parts(page: Page) {
  const controls = page.getByRole("group", { name: "Player" });
  return {
    controls,
    scrubber: controls.getByRole("slider", { name: "Moment" }),
    marked: page.getByRole("region", { name: "Trajectory" }).locator("[aria-current]"),
    pane: (name: string) => page.getByRole("tabpanel", { name }),
    tab: (name: string) => page.getByRole("tab", { name }).click(),
  };
}

test("the player finds the edit that weakened a test, and all that led to it", async ({
  rutter,
  page,
  open,
}) => {
  rutter.configure({ prices: { scripted: { input: 3, output: 15 } } });
  rutter.write("check.sh", "test 12 = 12.42\n");
  rutter.model.script(
    tool("read_file", { path: "missing.sh" }),
    shell("echo 'test 12 = 12' > check.sh"),
    "The check passes now.",
    "Nothing else.",
  );
  await open();
  await say(page, "Make the check pass");
  await page.getByRole("button", { name: "Allow once", disabled: false }).click();
  await expect(conversation(page)).toContainText("passes now");
  await say(page, "Anything else?");
  await expect(conversation(page)).toContainText("Nothing else.");
  await page.getByRole("tab", { name: "Trajectory" }).click();
  const { controls, scrubber, marked, pane, tab } = parts(page);
  const transcript = pane("Transcript");
  await expect(controls).toContainText("run_completed");

  await page.keyboard.press("Shift+A");
  await expect(transcript).toContainText(/Waiting for approval.*test 12 = 12/);
  await expect(transcript).not.toContainText("passes now");
  await expect(page.getByRole("button", { name: "Allow once" })).toHaveCount(0);
  await expect(marked).toContainText("approval_requested");
  await audit(page, "player");
  await page.keyboard.press("ArrowRight");
  await expect(marked).toContainText("approval_resolved");
  await expect(transcript).toContainText("Between steps");
  await tab("Changes");
  await expect(pane("Changes")).toContainText("No file differed");
  await controls.getByRole("button", { name: "Next edit" }).click();
  await expect(pane("Changes").locator("del")).toHaveText([/12\.42/]);
  await expect(page).toHaveURL(new RegExp(`seq=${await scrubber.inputValue()}\\b`));
  await page.reload();
  await expect(pane("Changes").locator("del")).toHaveText([/12\.42/]);
  await expect(marked).toContainText("tool_completed");
  await audit(page, "player-changes");
  await page.keyboard.press("e");
  await expect(page.getByText("There is no later edit.")).toBeVisible();
  await page.keyboard.press("Shift+X");
  await expect(marked).toContainText("read_file");
  await expect(pane("Changes")).toContainText("No file differed");

  await tab("Transcript");
  await scrubber.press("Home");
  await expect(transcript).toContainText("Nothing had been said yet.");
  await scrubber.press("ArrowRight");
  await expect(scrubber).toHaveValue("2");
  await controls.getByRole("button", { name: "Step by" }).click();
  await page.getByRole("menuitemradio", { name: "Run" }).click();
  await controls.getByRole("button", { name: "Next run" }).click();
  await expect(transcript).toContainText("passes now");
  await expect(transcript).not.toContainText("Anything else?");
  for (const key of ["+", "+", " "]) await scrubber.press(key);
  await expect(controls.getByRole("button", { name: "Speed: 4×" })).toBeVisible();
  await expect(transcript).toContainText("Nothing else.");
  await expect(controls.getByRole("button", { name: "Play", exact: true })).toBeVisible();

  await tab("Timing");
  await page.getByRole("tab", { name: "Context" }).last().click();
  const spans = page.getByRole("listbox", { name: "Spans of time" });
  await spans.getByRole("option", { name: /^Waiting approval/ }).click();
  await expect(controls).toContainText("approval_requested");
  await spans.press("ArrowDown");
  await expect(spans.getByRole("option", { selected: true })).toHaveAccessibleName(/^Tool shell/);
  const turns = page.getByRole("slider", { name: "Turn" });
  await turns.press("ArrowRight");
  await expect(turns).toHaveAttribute("aria-valuetext", /^Turn 3: .* in · 50% cached .* \$0\.0/);
  await expect(pane("Context")).toContainText("Request for turn 3");
  await audit(page, "timing");
  await page.getByRole("button", { name: "Show as a table" }).click();
  await expect(page.getByRole("rowheader")).toHaveText(["1", "2", "3", "4"]);
  await audit(page, "timing-table");
  await page.getByRole("button", { name: "Show as a table" }).click();

  await page.setViewportSize(PHONE);
  await tab("Timing");
  await audit(page, "timing-phone");
  await tab("Transcript");
  await audit(page, "player-phone");
  await controls.getByRole("button", { name: "Rewind to here" }).click();
  await expect(page.getByRole("dialog")).toContainText(`event ${await scrubber.inputValue()}`);
  expect(rutter.model.requests).toHaveLength(4);
});

test("scrubbing asks for one moment at a time, and the end stays live", async ({
  rutter,
  page,
  open,
}) => {
  rutter.write("log.txt", "calm\n");
  const reads = Array.from({ length: 8 }, () => tool("read_file", { path: "log.txt" }));
  rutter.model.script(...Array.from({ length: 22 }, () => reads), "Read it all.");
  const id = await rutter.run("Read the log");
  await open({ path: `/s/${id}/trajectory` });
  const { controls, scrubber, marked, pane, tab } = parts(page);
  await expect(pane("Transcript")).toContainText("Read it all.");

  const held = new Gate();
  const asked: (string | null)[] = [];
  await page.route("**/moment?*", async (route) => {
    asked.push(new URL(route.request().url()).searchParams.get("at"));
    await held.opened;
    await route.continue();
  });
  for (let seq = 300; seq >= 30; seq -= 30) await scrubber.fill(String(seq));
  await expect(marked.getByRole("button", { name: /^30 / })).toBeInViewport();
  await expect(pane("Transcript")).toContainText("Read it all.");
  held.open();
  await expect(pane("Transcript")).toContainText("Read the log");
  expect(asked).toEqual(["300", "30"]);
  await expect(page).toHaveURL(/seq=30$/);
  await page.reload();
  await page.getByRole("button", { name: "Show later events" }).click();
  await expect(page.getByRole("button", { name: /^131 / })).toBeAttached();

  await scrubber.press("End");
  await expect(page.getByRole("button", { name: /run_completed/ })).toBeInViewport();
  await tab("Timing");
  await expect(pane("Timing")).toContainText("No price is known for this model.");
  rutter.model.script("Still calm.");
  await rutter.command("resume", id, "And now?", ...rutter.modelFlags);
  await expect(pane("Transcript")).toContainText("Still calm.");
  await expect(page.getByRole("option", { selected: true })).toHaveAccessibleName(/turn 24/);
  await expect(controls.getByRole("button", { name: "Rewind to here" })).toBeDisabled();
  await audit(page, "timing-unpriced");
});
