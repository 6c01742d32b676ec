// Plugins and the MCP catalog, served on loopback.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import { audit, conversation, expect, PHONE, say, test as base } from "./support";
import type { Rutter } from "./support/rutter";

const EXAMPLE = resolve(import.meta.dirname, "../../../docs/harbour");
const MARKUP = "<img src=x onerror=alert(1)>";

const test = base.extend<{ site: { url: string; files: Map<string, string | Buffer> } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
  site: async ({}, use) => {
    const files = new Map<string, string | Buffer>();
    const server = createServer(({ url = "" }, answer) =>
      answer.end(files.get(url.replace(/\?.*/, ""))),
    ).listen(0, "127.0.0.1");
    await once(server, "listening");
    await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, files });
    server.close();
  },
});

function packed(rutter: Rutter, changes: object): Buffer {
  const manifest = "../harbour-plugin/.claude-plugin/plugin.json";
  cpSync(EXAMPLE, resolve(rutter.project, "../harbour-plugin"), { recursive: true });
  rutter.write(manifest, JSON.stringify({ ...JSON.parse(rutter.read(manifest)), ...changes }));
  return execFileSync("tar", ["-cz", "harbour-plugin"], { cwd: resolve(rutter.project, "..") });
}

function click(page: Page, name: string) {
  return page.getByRole("dialog").last().getByRole("button", { name, exact: true }).click();
}

test("a plugin is installed, updated, broken and removed through a catalog", async ({
  page,
  rutter,
  site,
  open,
}) => {
  const release = (version: string, changes = {}) => {
    const plugins = [
      { name: "harbour", version, description: MARKUP, category: "ports", source: "./harbour.tgz" },
    ];
    site.files.set("/marketplace.json", JSON.stringify({ name: "port", plugins }));
    site.files.set("/harbour.tgz", packed(rutter, { version, ...changes }));
  };
  release("1.0.0");
  await open({ flags: ["--allow-process"] });
  await say(page, "/plugins ");
  await page.getByRole("tab", { name: "Catalog" }).click();
  await page.getByRole("textbox", { name: "Add a catalog" }).fill(`${site.url}/marketplace.json`);
  await click(page, "Add");
  await expect(page.getByRole("group", { name: "harbour@port" })).toContainText(MARKUP);
  await audit(page, "plugin-catalog");
  await click(page, "Install");
  await expect(page.getByRole("dialog").last()).toContainText(/all your rights.*guard.py/s);
  await audit(page, "plugin-install");
  await click(page, "Install");
  const card = page.getByRole("group", { name: "harbour", exact: true });
  await expect(card).toContainText("1.0.0");

  release("1.1.0");
  await click(page, "Check for updates");
  await expect(card).toContainText("1.1.0 is available");
  await card.getByText("Details").click();
  await audit(page, "plugins-installed");
  await click(page, "Update");
  await expect(page.getByText("It takes the place of 1.0.0.")).toBeVisible();
  await page.getByRole("switch", { name: "Do not ask again" }).check();
  await click(page, "Update");
  await expect(card).not.toContainText("is available");

  release("1.2.0");
  await click(page, "Fetch again");
  await expect(card).toContainText("harbour 1.2.0");
  release("1.1.0");
  await click(page, "Fetch again");
  await click(page, "Downgrade");
  await expect(card).toContainText("harbour 1.1.0");

  release("2.0.0", { commands: "../.." });
  await click(page, "Fetch again");
  await expect(page.getByRole("alert").filter({ hasText: "Nothing was changed" })).toBeVisible();
  await click(page, "Cancel");
  await expect(card).toContainText("harbour 1.1.0");
  await click(page, "Uninstall");
  await click(page, "Uninstall");
  await expect(card).toBeHidden();
});

test("one from a file brings a command, a sign-in and an app", async ({ page, rutter, open }) => {
  rutter.model.script("At six.");
  const key = {
    title: "Pilot's key",
    description: "From the port.",
    required: true,
    sensitive: true,
  };
  const userConfig = { key };
  await open({ flags: ["--allow-process"] });
  await say(page, "/plugins ");
  await page.getByRole("tab", { name: "Install from file" }).click();
  await page.getByLabel("An archive").setInputFiles({
    name: "a.tgz",
    mimeType: "application/gzip",
    buffer: packed(rutter, { userConfig }),
  });
  await click(page, "Install");
  await expect(page.getByText("harbour is installed")).toBeVisible();
  await page.getByText("Details", { exact: true }).click();
  await page.getByRole("form").getByLabel("Pilot's key").fill("a-key-that-is-long-enough");
  await expect(page.getByText("It still needs: Pilot's key")).toBeVisible();
  await audit(page, "plugin-options");
  await click(page, "Save");
  await expect(page.getByText("It still needs")).toBeHidden();
  await click(page, "Models");
  await click(page, "Sign in with a code");
  await page.getByLabel("Repeat the code").fill("TIDE-42");
  await audit(page, "plugin-sign-in");
  await click(page, "Continue");
  await expect(page.getByText("Signed in", { exact: true })).toBeVisible();
  await page.keyboard.press("Escape");

  await say(page, "/harbour:tide Vigo");
  await expect(conversation(page)).toContainText("At six.");
  const app = page.frameLocator('iframe[title="Berth office"]');
  await page.getByRole("button", { name: "Berth office" }).click();
  await app.getByLabel("Ship").fill("Nao");
  await app.getByRole("button").click();
  await expect(app.getByRole("status")).toHaveText("Moored: Nao");
  await expect(conversation(page)).toBeHidden();
  await audit(page, "plugin-app");
  await page.getByRole("button", { name: "Back to the chat" }).click();
  await expect(conversation(page)).toBeVisible();
  const refetched = page.waitForResponse(/api\/plugins\?/);
  await say(page, "/memory save The tide is late");
  await refetched;
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Berth office" }).click();
  await expect(app.getByLabel("Ship")).toHaveValue("Nao");

  await page.getByRole("button", { name: "Settings" }).click();
  await click(page, "Plugins");
  await page.getByRole("switch", { name: "harbour" }).click();
  await expect(page.locator("iframe")).toHaveCount(0);
});

test("the creator writes a plugin and hands it to the model", async ({ page, rutter, open }) => {
  await page.setViewportSize(PHONE);
  await open();
  await say(page, "/plugins ");
  await page.getByRole("tab", { name: "Configuration" }).click();
  await page.getByLabel("Name", { exact: true }).fill("quay");
  await page.getByLabel("What should it do?").fill("Count ships");
  await page.getByLabel("Hooks").check();
  await click(page, "Create");
  await expect(page.getByText("with an example of each part")).toBeVisible();
  await audit(page, "plugin-creator");
  expect(rutter.read("quay/hooks/hooks.json")).toContain("PreToolUse");
  await click(page, "Have the model finish it");
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue(/quay.*Count ships/);
});

test("a server of the registry is connected with its key, and checked", async ({
  page,
  rutter,
  site,
  open,
}) => {
  const remote = {
    type: "streamable-http",
    url: `${site.url}/mcp`,
    headers: [
      { name: "X-Key", description: "From the harbour office", isSecret: true, isRequired: true },
    ],
  };
  const servers = [
    { name: "org.example/tides", description: MARKUP, remotes: [remote] },
    { name: "org.example/winds" },
  ];
  site.files.set(
    "/v0.1/servers",
    JSON.stringify({ servers: servers.map((server) => ({ server })) }),
  );
  rutter.configure({ mcp: { registryURL: site.url } });
  await open();
  await say(page, "/mcps ");
  await page.getByRole("tab", { name: "Explore" }).click();
  await click(page, "Fetch it now");
  await page.getByLabel("Search the registry").fill("TIDES");
  await expect(page.getByText("Matches: 1")).toBeVisible();
  await audit(page, "mcp-catalog");
  await click(page, "Details: tides");
  await expect(page.getByLabel("X-Key")).toHaveAttribute("type", "password");
  await page.getByLabel("X-Key").fill("key-0a1b2c3d");
  await page.getByLabel("Available in").selectOption("project");
  await page.getByLabel("Allow MCP servers").check();
  await audit(page, "mcp-install");
  await click(page, "Connect and test");
  // The site is no MCP server, which is what the check must find.
  await expect(page.getByRole("group", { name: "tides" })).toContainText(/failed/i);
  await expect(page.getByText("Servers that answer: 0 of 1.")).toBeVisible();

  await page.getByRole("tab", { name: "Explore" }).click();
  await expect(page.getByText(/^(installed|set up by hand)$/)).toHaveText([
    "installed",
    "set up by hand",
  ]);
  await audit(page, "mcp-catalog-installed");
  await click(page, "Details: tides");
  await page.getByLabel("X-Key").fill("key-9z8y7x6w");
  await page.getByLabel("Available in").selectOption("project");
  await click(page, "Replace and test");
  await expect(page.getByText("Servers that answer: 0 of 1.")).toBeVisible();
  expect(rutter.read("../.config/rutter/credentials.json")).toMatch(/^(?!.*key-0a1b).*key-9z8y/s);
  expect(rutter.read(".mcp.json")).not.toContain("key-0a1b2c3d");
});
