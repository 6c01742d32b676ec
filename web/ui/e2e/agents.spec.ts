import { audit, conversation, expect, messageBox, PHONE, say, test, tool } from "./support";

test("Shift+Tab, the picker and a command choose the agent", async ({ page, rutter, open }) => {
  const badge = (name: string) => page.getByRole("button", { name: `Agent: ${name}` }).first();
  rutter.write(".claude/agents/critic.md", "---\ndescription: Finds <b>fault</b>\n---\nBe harsh.");
  rutter.write(".claude/agents/broken.md", "---\ntools: [Read\n---\n");
  rutter.model.script(tool("write_file", { path: "a", content: "a" }), "Planned.");
  await open({ flags: ["--allow-write", "--trust-project"] });
  await messageBox(page).fill("Go");
  await messageBox(page).press("Shift+Tab");
  await messageBox(page).press("Enter");
  await expect(conversation(page)).toContainText("Planned.");
  expect(JSON.stringify(rutter.model.requests[1])).toContain("this run is read-only");

  await badge("plan").click();
  await expect(page.getByRole("option", { name: /^critic/ })).toContainText("<b>fault</b>");
  await expect(page.getByText(/broken\.md: `tools` cannot be read/)).toBeVisible();
  await audit(page, "agent-picker");
  await page.getByRole("combobox", { name: "Search agents" }).fill("crit");
  await page.keyboard.press("Enter");
  await expect(badge("critic")).toBeVisible();
  await say(page, "/agent:build");
  await expect(badge("build")).toBeVisible();

  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Agent presets" }).click();
  await page.getByRole("button", { name: "Use in this session" }).last().click();
  await audit(page, "agent-presets");
  await page.keyboard.press("Escape");
  await page.setViewportSize(PHONE);
  await expect(badge("critic")).toBeVisible();
  await audit(page, "agent-phone");
});

test("an agent is drafted, trusted, edited, tried and deleted", async ({ page, rutter, open }) => {
  const window = page.getByRole("dialog", { name: "Agents" });
  const press = (name: string) => page.getByRole("button", { name, exact: true }).last().click();
  const file = ".agents/agents/poet.md";
  rutter.model.script("---\nname: Poet\ndescription: Writes verse.\n---\nRhyme.", "Roses.");
  await open();
  await say(page, "/agents new a poet");
  await expect(window).toContainText("It loads once you trust this project.");
  await expect(window.getByRole("button", { name: "Save agent definition" })).toBeDisabled();
  await audit(page, "agent-editor");
  await press("Trust the project");
  await press("Trust");
  await expect(page.getByRole("dialog", { name: "Trust this project?" })).toHaveCount(0);

  rutter.write(file, rutter.read(file).replace("mode:", "# Mine\ntools: Read\nmode:") + "Scan.");
  await window.getByLabel("Instructions").fill("Rhyme always.");
  await window.getByLabel("Reasoning effort").selectOption("high");
  await press("Save agent definition");
  await expect(window).toContainText("has also changed since you opened it, in its instructions");
  await audit(page, "agent-conflict");
  await press("Save agent definition");
  await press("Try it in a new session");
  expect(rutter.read(file)).toContain("# Mine\ntools: Read");
  await say(page, "Write");
  await expect(conversation(page)).toContainText("Roses.");
  expect(JSON.stringify(rutter.model.requests[1])).toContain("Rhyme always.");
  expect(rutter.model.requests[1]?.reasoning_effort).toBe("high");

  await press("Agents");
  await expect(window.getByRole("list", { name: "Templates" }).getByRole("button")).toHaveCount(12);
  await audit(page, "agents-window");
  await window.getByRole("button", { name: /^Poet/ }).click();
  rutter.model.script("Sorry, no.");
  await window.getByLabel("What should change").fill("Shorter");
  await press("Refine with Rutter");
  await expect(window.getByLabel("Instructions")).toHaveValue("Sorry, no.");
  await press("Undo the rewrite");
  await expect(window.getByLabel("Instructions")).toHaveValue("Rhyme always.");
  await window.getByRole("tab", { name: "Agent config" }).click();
  await expect(window).toContainText("curl -X PUT");
  await window.getByRole("tab", { name: "Sessions" }).click();
  await expect(window.getByRole("list", { name: "Sessions" })).toContainText("Write");
  await press("Back to the list");
  await press("Delete poet");
  await press("Delete");
  await expect(window).toContainText("None is saved");
});
