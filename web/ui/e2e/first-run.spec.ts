// The page with no session: connecting a first provider, and starting in a project.

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { audit, conversation, expect, messageBox, PHONE, say, test } from "./support";
import { SCRIPT_BUDGET_BYTES, watchScripts } from "./support/scripts";

const KEY = "sk-first-run-0123456789-71B";
const CONFIG = "../.config/rutter/config.json";

test("a first run connects a provider and gets an answer, and the key never comes back", async ({
  page,
  rutter,
}) => {
  const received: string[] = [];
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => received.push(String(payload))),
  );
  page.on("response", async (response) => received.push(await response.text().catch(() => "")));
  await page.goto(await rutter.serve());
  const start = page.getByRole("main");
  await expect(start.getByRole("heading", { name: "Welcome to Rutter" })).toBeVisible();
  await expect(start.getByRole("button", { name: "Anthropic" })).toBeVisible();
  await audit(page, "welcome");
  await page.setViewportSize(PHONE);
  await audit(page, "welcome-phone");

  await start.getByRole("button", { name: "Another server" }).click();
  await page.keyboard.type("not an address");
  await start.getByLabel("API key").fill(`  ${KEY} `);
  await start.getByLabel("Name", { exact: true }).fill("workshop");
  await page.keyboard.press("Enter");
  await expect(start.getByRole("alert")).toContainText("http");
  await audit(page, "connect-address-phone");
  await page.setViewportSize({ width: 1280, height: 800 });
  await start.getByLabel("Address").fill(rutter.model.baseUrl);
  await start.getByRole("button", { name: "Try again" }).click();

  await expect(start.getByRole("option")).toHaveCount(2);
  await page.keyboard.type("LARGE");
  await expect(start.getByRole("option")).toHaveText([/scripted-large/, /LARGE as typed/]);
  rutter.model.script({ status: 401 });
  await page.keyboard.press("Enter");
  await expect(start.getByRole("alert")).toContainText("a scripted failure");
  await audit(page, "connect-model");
  expect(rutter.read(CONFIG)).not.toContain("workshop");
  expect(existsSync(join(rutter.home, ".config/rutter/credentials.json"))).toBe(false);
  expect(await page.content()).not.toContain(KEY);

  await start.getByRole("button", { name: "Back" }).click();
  await expect(start.getByLabel("API key")).toHaveValue(`  ${KEY} `);
  await start.getByRole("button", { name: "Continue" }).click();
  await expect(start.getByRole("combobox", { name: "Model" })).toBeFocused();
  rutter.model.script("OK", "Fair winds.");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(start.getByRole("button", { name: "harbour", exact: true })).toBeVisible();
  expect(JSON.parse(rutter.read(CONFIG)).provider).toEqual({
    preset: "workshop",
    model: "scripted-large",
  });
  expect(rutter.read("../.config/rutter/credentials.json")).toContain(`"${KEY}"`);

  await expect(messageBox(page)).toBeFocused();
  await say(page, "How is the weather?");
  await expect(conversation(page)).toContainText("Fair winds.");
  expect(rutter.model.requests.at(-1)?.model).toBe("scripted-large");
  const kept = await page.evaluate(() => [
    JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie, location.href]),
    ...Array.from(document.querySelectorAll("input"), ({ value }) => value),
  ]);
  expect(received.join()).toContain("workshop");
  expect([...received, ...kept, await page.content()].filter((it) => it.includes(KEY))).toEqual([]);
});

test("the start page shows its project, and says when there is none", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script("Done.", "Done.");
  await rutter.run(`Chart the <b>reef</b>, ${"and every rock around it, ".repeat(4)}`);
  const id = await rutter.run("Mend the sails");
  const origin = await open();
  const start = page.getByRole("main");
  const latest = start.getByRole("region", { name: "Latest sessions" }).getByRole("link");
  await expect(latest).toHaveText([/^Mend the sails/, /^Chart the <b>reef/]);
  await expect(start.locator("p", { hasText: rutter.project })).toContainText("main");
  await audit(page, "start");
  await page.setViewportSize(PHONE);
  await audit(page, "start-phone");
  await latest.first().click();
  await expect(page).toHaveURL(`${origin}/s/${id}`);

  const path = join(rutter.home, "lighthouse");
  mkdirSync(path);
  await page.request.post(`${origin}/api/workspaces`, { data: { path }, headers: { origin } });
  await page.goto(`${origin}/w/nowhere`);
  await expect(start.getByRole("heading", { name: "There is no such project" })).toBeVisible();
  await start.getByRole("button", { name: "Switch project" }).click();
  await page.getByRole("menuitemradio", { name: "lighthouse" }).click();
  await expect(start.getByRole("button", { name: "lighthouse", exact: true })).toBeVisible();
  await expect(latest).toHaveCount(0);

  rmSync(path, { recursive: true });
  await page.reload();
  await expect(start.getByRole("heading", { name: "folder is missing" })).toBeVisible();
  await audit(page, "start-missing-phone");
});

test("the first conversation shows within the budget for scripts", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script("A **short** answer.");
  const id = await rutter.run("A question");
  const scripts = watchScripts(page);
  await open({ path: `/s/${id}` });
  await expect(conversation(page).locator("strong")).toHaveText("short");
  const bytes = await scripts.gzippedBytes();
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(SCRIPT_BUDGET_BYTES);
});

test("a refusal for want of a model goes once one is connected, which can be removed again", async ({
  page,
  rutter,
}) => {
  await page.goto(await rutter.serve());
  await say(page, "Anyone there?");
  const refusal = page.getByText("Connect a model first, above.");
  await expect(refusal).toBeVisible();
  await page.getByRole("button", { name: "Another server" }).click();
  await page.getByLabel("Address").fill(rutter.model.baseUrl);
  await page.getByLabel("Name", { exact: true }).fill("workshop");
  await page.getByRole("button", { name: "Continue" }).click();
  rutter.model.script("OK");
  await page.getByRole("option", { name: /scripted-large/ }).click();
  await page.getByRole("button", { name: "Check and use" }).click();
  await expect(refusal).toBeHidden();
  await expect(messageBox(page)).toHaveValue("Anyone there?");

  await say(page, "/connect ");
  await page
    .getByRole("group", { name: "workshop" })
    .getByRole("button", { name: "Remove" })
    .click();
  await audit(page, "provider-remove");
  await page
    .getByRole("dialog", { name: "Remove workshop?" })
    .getByRole("button", { name: "Remove" })
    .click();
  await expect(page.getByRole("group", { name: "workshop" })).toBeHidden();
  expect(rutter.read(CONFIG)).not.toContain("workshop");
});
