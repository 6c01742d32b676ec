// Skills, MCP servers, memory and the context.

import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import { audit, conversation, expect, messageBox, PHONE, say, shell, test, tool } from "./support";

const SERVER = resolve(import.meta.dirname, "../../../tests/suite/mcp/server.py");
const MARKUP = "<img src=x onerror=alert(1)>";

async function command(page: Page, typed: string) {
  await say(page, `${typed} `);
  return page.getByRole("dialog").last();
}

test("a skill is built, listed, used as a command and switched off", async ({
  page,
  rutter,
  open,
}) => {
  rutter.write("../.claude/skills/broken/SKILL.md", "No front matter.");
  rutter.write("../.claude/commands/review.md", "Review $1 closely.");
  const draft = {
    name: "haiku",
    description: `Verse ${MARKUP}`,
    instructions: "Count syllables.",
    files: [{ path: "references/forms.md", content: "5-7-5" }],
  };
  rutter.model.script(JSON.stringify(draft), "Fog on the quay.", "Reviewed.");
  await open();
  const builder = await command(page, "/skills new");
  await builder.getByLabel("What should the skill do").fill("write haiku");
  await builder.getByRole("button", { name: "Draft it" }).click();
  await builder.getByLabel("Instructions").fill("Count syllables twice.");
  await builder.getByLabel("Available in").selectOption("global");
  await audit(page, "skill-builder");
  await builder.getByRole("button", { name: "Save" }).click();
  await expect(builder).toBeHidden();
  expect(rutter.read("../.agents/skills/haiku/references/forms.md")).toBe("5-7-5");

  await messageBox(page).fill("/skill:h");
  await page.getByRole("option", { name: /skill:haiku/ }).click();
  await messageBox(page).pressSequentially("fog\n");
  await expect(conversation(page)).toContainText("Fog on the quay.");
  await expect(conversation(page)).toContainText("/skill:haiku fog");
  expect(JSON.stringify(rutter.model.requests.at(-1))).toContain("Count syllables twice.");
  await say(page, "/review a.rs");
  await expect(conversation(page)).toContainText("Reviewed.");
  expect(JSON.stringify(rutter.model.requests.at(-1))).toContain("Review a.rs closely.");

  const settings = await command(page, "/skills");
  await expect(settings).toContainText(MARKUP);
  await expect(settings).toContainText("it has no description");
  await audit(page, "settings-skills");
  await settings.getByRole("switch", { name: "haiku" }).uncheck();
  await expect.poll(() => rutter.command("skills", "list")).toContain("off");
});

test("a project's server starts after trust and consent, asks before a call, and has its form filled in", async ({
  page,
  rutter,
  open,
}) => {
  rutter.write(
    ".mcp.json",
    JSON.stringify({ mcpServers: { harbour: { command: "python3", args: [SERVER, "plain"] } } }),
  );
  rutter.model.script(tool("mcp_harbour_ask", {}), "Thanks.");
  await open({ flags: ["--allow-process"] });
  await (await command(page, "/mcps")).getByRole("button", { name: "Review…" }).click();
  const question = page.getByRole("dialog", { name: "Trust this project?" });
  await expect(question).toContainText("server.py");
  await question.getByRole("button", { name: "Trust", exact: true }).click();
  await expect(question).toBeHidden();

  await command(page, "/mcps");
  const card = page.getByRole("group", { name: "harbour" });
  await expect(card).toContainText("not allowed");
  await page.getByRole("button", { name: "Grant MCP access" }).click();
  await page.getByRole("button", { name: "Allow", exact: true }).click();
  await card.getByText("Tools: 5").click();
  await page.getByRole("button", { name: "Add a server" }).click();
  const form = page.getByRole("dialog", { name: "Add a server" });
  await form.getByLabel("Name").fill("absent");
  await form.getByLabel("Its command").fill("no-such-program --stdio");
  await form.getByRole("button", { name: "Add a server" }).click();
  await expect(page.getByRole("group", { name: "absent" })).toContainText("failed");
  await audit(page, "settings-mcp");
  await page.keyboard.press("Escape");

  await say(page, "Ask me");
  await expect(page.getByText("Call this server's tool?")).toBeVisible();
  await page.getByRole("button", { name: "Allow once" }).click();
  await page.getByLabel("Answer in your own words").fill("41");
  await audit(page, "mcp-form");
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("button", { name: "Skip", exact: true }).click();
  await expect(conversation(page)).toContainText("Thanks.");
  expect(String(rutter.model.requests.at(-1)?.messages.at(-1)?.content)).toContain(
    '"age": 41, "city": "Cádiz"',
  );
});

test("the Memory tab follows what another session saves, and pins and forgets", async ({
  page,
  rutter,
  open,
}) => {
  rutter.model.script(
    "Hello.",
    tool("memory_save", {
      title: "Deploys",
      content: `Use the bastion ${MARKUP}`,
      type: "decision",
    }),
    "Noted.",
  );
  await open({ path: `/s/${await rutter.run("Hi")}/memory` });
  await expect(page.getByText("Nothing is remembered")).toBeVisible();
  await rutter.run("Remember it");
  const entry = page.getByRole("article", { name: "Deploys" });
  await expect(entry).toContainText(MARKUP);
  await page.getByRole("button", { name: "New memory" }).click();
  await page.getByLabel("What should later sessions know?").fill("I prefer tabs");
  await page.getByLabel("Available in").selectOption("global");
  await page.getByRole("button", { name: "Save" }).click();
  await entry.getByRole("button", { name: "Pin" }).click();
  await expect(page.getByRole("article")).toHaveText([/pinned/, /personal/]);
  await audit(page, "memory");

  await page.getByRole("searchbox", { name: "Search memories" }).fill("bastion");
  await expect(page.getByRole("article")).toHaveCount(1);
  await entry.getByRole("button", { name: "Forget" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await expect(page.getByText("No memory matches.")).toBeVisible();
});

test("the Context tab explains every segment", async ({ page, rutter, open }) => {
  rutter.configure({ context: { governor: "on", elide: { minBatchTokens: 500 } } });
  rutter.write("notes.txt", "a line of the notes\n".repeat(300));
  const read = tool("read_file", { path: "notes.txt" });
  rutter.model.script(read, shell("echo more >> notes.txt"), read, shell("true"), "Done.");
  await open({ path: `/s/${await rutter.run("Never shout", "--allow-process")}` });
  await say(page, "/context ");
  const tab = page.getByRole("region", { name: "Context" });
  await expect(tab).toContainText("The Governor is on");
  await expect(tab.getByRole("row", { name: /Never shout/ })).toContainText("never elided");
  await audit(page, "context");
  await page.setViewportSize(PHONE);
  await tab.getByLabel("Only outdated results").check();
  await expect(tab.getByRole("row")).toHaveText([/Segment/, /notes.txt.*stub.*read again/]);
  await audit(page, "context-phone");
});
