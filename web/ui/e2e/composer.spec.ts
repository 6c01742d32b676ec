import { renameSync } from "node:fs";
import type { Page } from "@playwright/test";
import { audit, conversation, expect, Gate, messageBox, PHONE, say, test } from "./support";

const button = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true });

test("drafts survive a reload, a second tab and a lost answer", async ({ page, rutter, open }) => {
  rutter.model.script("First answer.", "Second answer.", "Third answer.");
  const origin = await open();
  const box = messageBox(page);

  // The session is made while the user writes on.
  const slow = new Gate();
  await page.route("**/api/sessions", (route) => slow.opened.then(() => route.continue()));
  await say(page, "/usr/bin/tide crashes");
  await page.keyboard.type("and then");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("more");
  slow.open();
  await expect(conversation(page)).toContainText("First answer.");
  await expect(box).toHaveValue("and then\nmore");

  const other = await page.context().newPage();
  await other.goto(origin);
  await expect(messageBox(other)).toHaveValue("");
  await messageBox(other).fill("for a new session");
  const lists = new Gate();
  await page.route("**/api/gateway", (route) => lists.opened.then(() => route.continue()));
  await page.reload();
  await expect(box).toHaveValue("and then\nmore");

  // The host takes the prompt, and its answer is lost.
  await page.route("**/prompts", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await box.press("Enter");
  await expect(page.getByRole("alert")).toContainText("did not answer");
  lists.open();
  await expect(page.getByRole("link", { name: /tide crashes/ })).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("did not answer");
  await expect(conversation(page)).toContainText("Second answer.");
  await page.reload();
  await expect(box).toHaveValue("and then\nmore");
  await box.press("Enter");
  await say(page, "last");
  await expect(conversation(page)).toContainText("Third answer.");
  expect(
    JSON.stringify(rutter.model.requests.at(-1)).match(/and then\\nmore|"last"/g),
  ).toHaveLength(2);
  await other.reload();
  await expect(messageBox(other)).toHaveValue("for a new session");

  await box.fill("unsent");
  for (const [key, value] of [
    ["ArrowUp", "last"],
    ["ArrowUp", "and then\nmore"],
    ["ArrowDown", "last"],
    ["ArrowDown", "unsent"],
  ] as const) {
    await box.press(key);
    await expect(box).toHaveValue(value);
  }
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true, bubbles: true });
  await box.blur();
  await page.keyboard.press("/");
  await expect(box).toBeFocused();
  await expect(box).toHaveValue("unsent");

  await say(page, "word ".repeat(40_001));
  await expect(page.getByRole("alert")).toContainText("the limit is 200,000");
  expect(rutter.model.requests).toHaveLength(3);
});

test("the palette, paths, pickers and commands", async ({ page, rutter, open }) => {
  rutter.write("src/tide table.ts", "");
  rutter.write("src/moon.ts", "");
  rutter.model.script("Read it.");
  await open({ flags: ["--allow-process"] });
  const box = messageBox(page);
  const selected = page.getByRole("option", { selected: true });

  await box.pressSequentially("/");
  await expect(selected).toContainText("/help");
  await expect(page.getByRole("option", { name: /^\/exit/ })).toHaveCount(0);
  await audit(page, "composer-palette");
  await box.press("Enter");
  await expect(page.getByRole("dialog", { name: "Commands and keys" })).toContainText("/compact");
  await audit(page, "composer-help");
  await page.keyboard.press("Escape");
  await box.pressSequentially("/permission re");
  await expect(selected).toHaveText("read-only");
  await audit(page, "composer-arguments");
  await box.press("Tab");
  await expect(box).toHaveValue("/permission read-only ");
  await say(page, "/modle x");
  await expect(page.getByRole("alert")).toContainText("did you mean /model");
  await say(page, "/tools");
  await expect(page.getByRole("dialog", { name: "/tools" })).toContainText("read_file");
  await page.keyboard.press("Escape");

  await say(page, "/models");
  await expect(page.getByRole("option", { name: /scripted-large/ })).toBeVisible();
  await audit(page, "composer-models");
  await page.keyboard.type("large");
  await page.keyboard.press("Enter");
  await expect(box).toBeFocused();
  await say(page, "/effort");
  await page.getByRole("menuitemradio", { name: "High", exact: true }).click();
  await expect(page).not.toHaveURL(/\/s\//);

  await box.pressSequentially("Read @tide");
  await expect(selected).toHaveText("src/tide table.ts");
  await box.press("Tab");
  await box.pressSequentially("@moo");
  await expect(selected).toHaveText("src/moon.ts");
  await box.press("Escape");
  await expect(box).toHaveValue('Read @"src/tide table.ts" @moo');
  await box.press("Enter");
  await expect(conversation(page)).toContainText("Read it.");
  expect(rutter.model.requests[0]).toMatchObject({
    model: "scripted-large",
    reasoning_effort: "high",
  });
  await expect(button(page, /^Context: .* tokens/)).toBeVisible();
  await box.fill("/export tide.jsonl");
  const [download] = await Promise.all([page.waitForEvent("download"), box.press("Enter")]);
  expect(download.suggestedFilename()).toBe("tide.jsonl");

  await say(page, "/new");
  await expect(page).toHaveURL(/\/w\//);
  await expect(button(page, "Model: scripted-large")).toBeVisible();
  await say(page, "/permission status");
  await expect(conversation(page)).toContainText("The mode is");
  await say(page, "!echo by hand > made");
  await expect(() => expect(rutter.read("made")).toBe("by hand\n")).toPass();
  await page.setViewportSize(PHONE);
  await box.pressSequentially("/");
  await expect(selected).toBeVisible();
  await audit(page, "composer-palette-phone");
});

test("images are attached, refused by name, kept and sent", async ({ page, rutter, open }) => {
  rutter.model.script("Nice colours.");
  await open();
  await expect(messageBox(page)).toBeEditable();
  const give = (how: "paste" | "drop", hues: number[]) =>
    messageBox(page).evaluate(
      async (box, { how, hues }) => {
        const data = new DataTransfer();
        for (const hue of hues) {
          const canvas = new OffscreenCanvas(64, 48);
          const pen = canvas.getContext("2d");
          if (pen) pen.fillStyle = `hsl(${hue} 45% 55%)`;
          pen?.fillRect(0, 0, 64, 48);
          data.items.add(
            new File([await canvas.convertToBlob()], `${hue}.png`, { type: "image/png" }),
          );
        }
        const init = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
        box.dispatchEvent(
          how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init),
        );
      },
      { how, hues },
    );
  const images = page.getByRole("list", { name: "Attachments" }).getByRole("img");

  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    button(page, "Attach images or tables").click(),
  ]);
  await chooser.setFiles([
    { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("text") },
    { name: "broken.png", mimeType: "image/png", buffer: Buffer.from("no image") },
  ]);
  await expect(page.getByRole("alert")).toContainText(/notes.txt was not.*broken.png was not/s);
  await give("paste", [0]);
  await give("drop", [40, 80, 120, 160, 200, 240, 280, 320]);
  await expect(page.getByRole("alert")).toContainText("320.png was not attached");
  await expect(images).toHaveCount(8);
  await page.setViewportSize(PHONE);
  await audit(page, "composer-images-phone");
  await button(page, "Remove 40.png").click();

  await page.reload();
  await expect(images).toHaveCount(7);
  await expect(images.first()).toHaveJSProperty("naturalWidth", 64);
  await button(page, "Send").click();
  await expect(conversation(page)).toContainText("Nice colours.");
  await expect(images).toHaveCount(0);
  expect(JSON.stringify(rutter.model.requests[0]).match(/data:image\//g)).toHaveLength(7);
});

test("side questions, Stop, and a compaction", async ({ page, rutter, open }) => {
  const [never, summary] = [new Gate(), new Gate()];
  rutter.model.script(["Working.", never], "It is **tide.js**.", "Twelve hours.", [never]);
  await open();
  await say(page, `Fix the tides. ${"They are wrong. ".repeat(400)}`);
  await expect(conversation(page)).toContainText("Working.");
  const panel = page.getByRole("region", { name: "Side question" });

  await say(page, "/btw Which file?");
  await expect(panel).toContainText("It is tide.js.");
  await say(page, "/btw Which period?");
  await expect(panel).toContainText("2/2");
  await button(page, "Earlier answer").click();
  await expect(panel).toContainText("Which file?");
  await audit(page, "composer-aside");
  await page.keyboard.press("ArrowRight");
  await expect(panel).toContainText("Twelve hours.");
  await say(page, "/btw And slowly?");
  await expect.poll(() => rutter.model.requests.length).toBe(4);
  await page.setViewportSize(PHONE);
  await audit(page, "composer-aside-phone");
  await panel.getByRole("button", { name: "Cancel" }).click();
  await say(page, "/btw");
  await expect(panel).toContainText("2/2");
  await page.keyboard.press("Escape");
  await expect(panel).toBeHidden();
  await expect(conversation(page)).not.toContainText("Which file?");

  await button(page, "Stop").last().click();
  await expect(button(page, "Send")).toBeVisible();
  rutter.model.script("Done.", [summary, "A summary."]);
  await say(page, "Go on");
  await expect(conversation(page)).toContainText("Done.");
  await expect(button(page, "Send")).toBeVisible();
  await say(page, "/compact");
  await expect(messageBox(page)).toHaveAttribute("placeholder", /Compacting/);
  await say(page, "Afterwards");
  await expect(button(page, "Send")).toBeDisabled();
  summary.open();
  await expect(button(page, "Send")).toBeEnabled();
  await expect(messageBox(page)).toHaveValue("Afterwards");
});

test("what stands in the way is shown with its way out", async ({ page, rutter, open }) => {
  rutter.model.script("Hello.");
  const id = await rutter.run("Hi");
  rutter.write(".rutter/config.json", "{}");
  const origin = await open({ path: `/s/${id}` });
  const notice = (text: string) => page.getByRole("status").filter({ hasText: text });
  await page.request.patch(`${origin}/api/sessions/${id}`, {
    data: { archived: true },
    headers: { origin },
  });
  await expect(notice("is archived")).toBeVisible();
  await expect(notice("until you trust it")).toBeVisible();
  await audit(page, "composer-notices");
  await notice("is archived").getByRole("button").click();
  await expect(notice("is archived")).toBeHidden();

  renameSync(rutter.project, `${rutter.project}.moved`);
  await page.reload();
  await expect(notice("is gone")).toBeVisible();
  renameSync(`${rutter.project}.moved`, rutter.project);
  await notice("is gone").getByRole("button").click();
  await notice("until you trust it").getByRole("button").click();
  await expect(page.getByRole("dialog", { name: /Trust/ })).toBeVisible();
});

test("Esc keeps what was written, and returns a waiting prompt", async ({ page, rutter, open }) => {
  rutter.model.script(["The first half", new Gate()]);
  await open();
  await say(page, "Explain");
  await expect(conversation(page)).toContainText("The first half");
  await say(page, "more briefly");
  await expect(page.getByRole("list", { name: "Waiting prompts" })).toContainText("Steering");
  await messageBox(page).press("Escape");
  await expect(messageBox(page)).toHaveValue("more briefly");
  await page.reload();
  await expect(conversation(page)).toContainText(/The first half.*Cancelled/);
  await expect(page.getByRole("list", { name: "Waiting prompts" })).toHaveCount(0);
});

test("a short id opens its session, /clear keeps its preset, and its draft outlives it", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script("Hello.");
  const id = await rutter.run("Greet");
  const origin = await open({
    path: `/s/${id.slice(0, 8)}`,
    flags: ["--allow-write", "--allow-process"],
  });
  await expect(page).toHaveURL(`${origin}/s/${id}`);
  await page.getByRole("button", { name: "Preset: Edits and commands" }).click();
  await page.getByRole("menuitemradio", { name: /^Read only/ }).click();
  await expect(page.getByRole("button", { name: "Preset: Read only" })).toBeVisible();
  await say(page, "/tmp is full");
  await expect(page.getByRole("alert")).toContainText("start with a space");
  await say(page, "/clear");
  await expect(page).toHaveURL(/\/w\//);
  await expect(page.getByRole("button", { name: "Preset: Read only" })).toBeVisible();

  await page.goBack();
  await expect(conversation(page)).toContainText("Hello.");
  await messageBox(page).fill("half a thought");
  await rutter.command("sessions", "delete", id);
  await expect(page).toHaveURL(/\/w\//);
  await expect(messageBox(page)).toHaveValue("half a thought");
  expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toContain(id);
  await page.goto(`${origin}/s/${id}`);
  await expect(page.getByText("There is no such session.")).toBeVisible();
});
