import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import {
  audit,
  conversation,
  expect,
  Gate,
  messageBox,
  PHONE,
  say,
  shell,
  test,
  tool,
} from "./support";
import type { Rutter } from "./support/rutter";

const approval = (page: Page) => page.getByRole("group", { name: "Approval" });
const button = (page: Page, name: string) => approval(page).getByRole("button", { name });

/** The panel listens once its buttons do. */
async function answerByKey(page: Page, key: string) {
  await expect(button(page, "Allow once")).toBeEnabled();
  await expect(approval(page)).toBeFocused();
  await page.keyboard.press(key);
}

/** Starts a run as the terminal UI does, since `rutter run` never asks. Returns the session's id. */
async function promptAsTerminal(rutter: Rutter, text: string) {
  const { socket: socketPath } = JSON.parse(await rutter.command("host", "status", "--json"));
  const post = async (path: string, body: object, client = {}) => {
    const headers = { "Content-Type": "application/json", ...client };
    const sent = request({ socketPath, path, headers, method: "POST" }).end(JSON.stringify(body));
    return (await once(sent, "response"))[0];
  };
  const { project: cwd, env, model } = rutter;
  const flags = { baseURL: model.baseUrl, model: "scripted" };
  const held = await post("/api/clients", {
    protocolVersion: 1,
    kind: "interactive",
    cwd,
    env,
    flags,
  });
  let clientId = "";
  for await (const line of createInterface(held)) {
    if (line.startsWith("data:")) ({ clientId } = JSON.parse(line.slice("data:".length)));
    if (clientId) break;
  }
  const client = { "Rutter-Client": clientId };
  const body = { workspace: cwd, prompt: { requestId: "first", text } };
  const { id } = (await json(await post("/api/sessions", body, client))) as { id: string };
  held.destroy();
  return id;
}

test("a coding task is approved by keyboard, under the ceiling", async ({ page, rutter, open }) => {
  rutter.write("tide.js", "export function tide(hour) {\n  return hour % 11;\n}\n");
  rutter.model.script(
    tool("read_file", { path: "tide.js" }),
    tool("edit_file", { path: "tide.js", oldText: "% 11", newText: "% 12" }),
    shell("rm tide.js"),
    "The period is twelve hours now.",
  );
  await open();
  await page.getByRole("button", { name: "Preset: Ask" }).click();
  await expect(page.getByRole("menuitemradio", { name: /Full access.*--allow/ })).toBeDisabled();
  await audit(page, "composer-presets");
  await page.keyboard.press("Escape");
  await say(page, "!touch mine");
  await expect(page.getByRole("alert")).toContainText("--allow-process");
  await expect(messageBox(page)).toHaveValue("!touch mine");

  await say(page, "Fix the tide's period");
  await expect(approval(page)).toContainText("hour % 12");
  await expect(messageBox(page)).toBeHidden();
  await expect(button(page, "Allow for session")).toHaveCount(0);
  await answerByKey(page, "Enter");
  await audit(page, "approval-edit");
  expect(rutter.read("tide.js")).toContain("% 11");
  await answerByKey(page, "o");

  await expect(approval(page)).toContainText("rm tide.js");
  await approval(page).getByRole("textbox").pressSequentially("No, so keep it");
  await page.keyboard.press("Enter");
  await expect(conversation(page)).toContainText("The period is twelve hours now.");
  await expect(messageBox(page)).toBeFocused();
  expect(rutter.read("tide.js")).toContain("% 12");
  expect(JSON.stringify(rutter.model.requests.at(-1))).toContain("No, so keep it");

  await page.getByRole("button", { name: /4 turns/ }).click();
  await expect(page.getByRole("row", { name: "Turns 4 4" })).toBeVisible();
  await audit(page, "composer-stats");
});

test("typing never approves, and a grant can be revoked", async ({ page, rutter, open }) => {
  const gate = new Gate();
  rutter.model.script([gate, shell("git status --short")], shell("git status"), "Clean.");
  await open({ flags: ["--allow-write", "--allow-process", "--allow-external"] });
  await page.getByRole("button", { name: /^Preset/ }).click();
  await page.getByRole("menuitemradio", { name: /^Ask/ }).click();
  await say(page, "Look at the repository");
  await expect(page).toHaveURL(/\/s\//);

  await page.keyboard.type("also ");
  gate.open();
  await page.keyboard.type("do so, oops", { delay: 30 });
  await expect(button(page, "Allow once")).toBeEnabled();
  await page.keyboard.type(" o");
  await expect(messageBox(page)).toHaveValue("also do so, oops o");
  // Nor does a word that is typed at the panel.
  await approval(page).focus();
  await page.keyboard.type("so odd");
  await expect(button(page, "Allow once")).toBeEnabled();
  expect(rutter.model.requests).toHaveLength(1);
  await expect(button(page, "Allow this prefix")).toHaveAccessibleDescription(/git status/);
  await audit(page, "approval-command");
  await page.setViewportSize(PHONE);
  await audit(page, "approval-phone");

  await answerByKey(page, "p");
  await expect(conversation(page)).toContainText("Clean.");
  await expect(messageBox(page)).toHaveValue(/^also do/);
  await say(page, "/permissions");
  const permissions = page.getByRole("dialog", { name: "Permissions" });
  await expect(permissions.getByRole("listitem")).toContainText("git status");
  await audit(page, "permissions-phone");
  await permissions.getByRole("button", { name: /^Revoke/ }).click();
  await expect(permissions).toContainText("Nothing yet");
  await permissions.getByRole("button", { name: /^Full access/ }).click();
  await expect(page.getByRole("dialog", { name: /full access/ })).toContainText("no sandbox");
  await page.getByRole("button", { name: "Give full access" }).click();
  await expect(page.getByRole("button", { name: "Preset: Full access" })).toBeVisible();
});

test("w2_a_pending_approval_outlives_a_reload_and_the_host", async ({ page, rutter, open }) => {
  rutter.model.script(shell("echo once >> log"), "Logged.");
  await open();
  await say(page, "Log it");
  await expect(approval(page)).toBeVisible();
  await page.reload();
  await expect(approval(page)).toContainText("echo once >> log");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await expect(approval(other)).toBeVisible();

  await rutter.killHost();
  await page.reload();
  await button(page, "Allow once").click();
  await expect(conversation(page)).toContainText("Logged.");
  await expect(conversation(other)).toContainText("Logged.");
  await expect(approval(other)).toBeHidden();
  expect(rutter.read("log")).toBe("once\n");
});

test("a reason that is being typed outlasts another tab's answer", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script(shell("touch made"), "Done.");
  await open();
  await page.goto(new URL(`/s/${await promptAsTerminal(rutter, "Go")}`, page.url()).href);
  await page.getByRole("textbox", { name: "Reason to deny" }).fill("use the other file");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await button(other, "Allow once").click();
  await expect(messageBox(page)).toHaveValue("use the other file");
});

test("another client's run is steered and approved here", async ({ page, rutter, open }) => {
  const gate = new Gate();
  rutter.model.script(["Looking.", gate, shell("echo hi > made")], "Steered.", "Followed up.");
  await open();
  const id = await promptAsTerminal(rutter, "Start elsewhere");
  await page.goto(new URL(`/s/${id}`, page.url()).href);
  await expect(conversation(page)).toContainText("Looking.");
  await expect(page.getByRole("button", { name: "Stop", exact: true })).toBeVisible();

  await say(page, "Keep it short");
  await messageBox(page).fill("Then write the docs");
  await messageBox(page).press("Alt+Enter");
  await messageBox(page).fill("Never mind this");
  await page.getByRole("button", { name: /^Queue/ }).click();
  const waiting = page.getByRole("list", { name: "Waiting prompts" }).getByRole("listitem");
  await expect(waiting).toHaveText([/Steering.*short/, /Queued.*docs/, /Queued.*Never/]);
  await waiting.last().getByRole("button", { name: "Take back" }).click();
  await expect(messageBox(page)).toHaveValue("Never mind this");
  await audit(page, "composer-steering");

  gate.open();
  await button(page, "Allow once").click();
  await expect(conversation(page)).toContainText("Followed up.");
  const [, steered, followed] = rutter.model.requests.map((request) => JSON.stringify(request));
  expect(steered).toContain("Keep it short");
  expect(steered).not.toContain("write the docs");
  expect(followed).toContain("write the docs");
  expect(followed).not.toContain("Never mind");
  expect(rutter.read("made")).toBe("hi\n");
});

test("questions are answered by number and in one's own words", async ({ page, rutter, open }) => {
  const store = {
    header: "Storage",
    question: "Where should the tide tables be kept?",
    options: [
      { label: "SQLite", description: "One file, and no server to run", recommended: true },
      { label: "Postgres", description: "Shared between harbours" },
    ],
  };
  const options = [{ label: "Linux" }, { label: "macOS" }];
  const targets = { header: "Targets", question: "Which systems?", multiSelect: true, options };
  rutter.model.script(
    tool("ask_user_question", { questions: [store, targets] }),
    tool("ask_user_question", { questions: [store] }),
    "Understood.",
  );
  await open();
  await say(page, "Ask me");
  const panel = page.getByRole("group", { name: "Question", exact: true });
  await expect(panel.getByRole("radio", { name: /SQLite Recommended/ })).toBeVisible();
  await expect(panel.getByRole("button", { name: "Dismiss" })).toBeEnabled();
  await audit(page, "question");
  await page.keyboard.press("2");
  await expect(panel).toContainText("Question 2 of 2");
  await page.keyboard.press("1");
  await panel.getByRole("textbox").fill("FreeBSD");
  await page.setViewportSize(PHONE);
  await audit(page, "question-phone");
  await page.keyboard.press("Enter");

  await expect(panel).toContainText("Storage");
  expect(rutter.model.requests[1]?.messages.at(-1)?.content).toMatch(/Postgres.*Linux.*FreeBSD/s);
  await panel.getByRole("button", { name: "Dismiss" }).click();
  await expect(conversation(page)).toContainText("Understood.");
  await expect(messageBox(page)).toBeFocused();
});

test.describe("on a touch screen", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  test("Enter is a new line, and a long change leaves its buttons in view", async ({
    page,
    rutter,
    open,
  }) => {
    const content = `${"A tide table row that is wider than a phone. ".repeat(3)}\n`.repeat(80);
    rutter.model.script(tool("write_file", { path: "tides.txt", content }), "Written.");
    await open();
    await say(page, "Write the table");
    await expect(messageBox(page)).toHaveValue("Write the table\n");
    await page.getByRole("button", { name: "Send" }).tap();
    await expect(approval(page)).toContainText("wider than a phone");
    await expect(button(page, "Allow once")).toBeEnabled();
    await expect(button(page, "Allow once")).toBeInViewport({ ratio: 1 });
    await audit(page, "approval-touch");
    await button(page, "Allow once").tap();
    await expect(conversation(page)).toContainText("Written.");
    expect(rutter.read("tides.txt")).toBe(content);
  });
});
