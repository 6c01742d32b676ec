//! Choosing, writing and deleting agents in the terminal UI.

use rutter_scripted::{Gate, Reply};

use super::*;

const SHIFT_TAB: &str = "\x1b[Z";

#[test]
fn shift_tab_the_picker_and_the_command_choose_the_agent() {
    let machine = Machine::new([write_file("a", "a"), Reply::say("Planned.")]);
    machine.save_agent("tester", &format!("mode: all\ndescription: Tests {HOSTILE}"), "Test.");
    machine.save_agent("helper", "description: Names no mode", "Help.");
    machine.save_agent("broken", "tools: [Read", "");
    let terminal = open(&machine, &["--allow-write"]);
    terminal.wait_for("agent: build");
    // The prompt follows the key at once, and must not overtake it.
    press(&terminal, "Go", &["› Go"]);
    terminal.send(&format!("{SHIFT_TAB}\r"));
    wait_until_idle(&terminal, "Planned.");
    terminal.wait_for("agent: plan (read-only)");
    assert_eq!(machine.read("a"), "");
    press(&terminal, SHIFT_TAB, &["agent: tester"]);
    terminal.send(SHIFT_TAB);
    wait_until_gone(&terminal, "agent: tester");

    enter(&terminal, "/agents");
    wait_for_all(&terminal, &["build (default) ✓", "Names no mode", "cannot be read"]);
    assert_not_driven(&terminal);
    press(&terminal, "helper", &["› helper"]);
    press(&terminal, "\r", &["agent: helper"]);
    press(&terminal, "/agent:te", &["/agent:tester"]);
    press(&terminal, "\r", &["agent: tester"]);
}

#[test]
fn the_model_drafts_an_agent_which_is_edited_trusted_and_deleted() {
    let machine = Machine::new([]);
    machine.model.push_side([Reply::say(
        "---\nname: Poet\ndescription: Rhymes.\n---\nUse C:\\new.\nRhyme.",
    )]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "/agents new a poet");
    wait_for_all(&terminal, &["New agent", "Rhymes."]);
    press(&terminal, "5", &["› Use C:\\new.\n   Rhyme."]);
    press(&terminal, "\nAlways.", &["Always."]);
    press(&terminal, "\r", &["New agent"]);
    press(&terminal, "1", &["Saved poet", "once you trust"]);
    assert_has(&machine.read(".agents/agents/poet.md"), "Use C:\\new.\nRhyme.\nAlways.\n");
    press(&terminal, "1", &["Trust this project's agents?", ".agents/agents/poet.md"]);
    terminal.send(&format!("{DOWN}\r"));
    wait_until("it is trusted", || machine.report(&["agents", "list"])[4]["id"] == "poet");
    enter(&terminal, "/agents poet");
    terminal.wait_for("agent: Poet");
    enter(&terminal, "/agents delete poet");
    terminal.wait_for("Yes, delete the file");
    press(&terminal, "2", &["Deleted the agent poet.", "no agent: /agents"]);
}

#[test]
fn a_cancelled_draft_and_a_file_that_changed_meanwhile_lose_nothing_typed() {
    let (machine, never) = (Machine::new([]), Gate::new());
    machine.model.push_side([Reply::say("Late.").held(&never)]);
    machine.save_agent("poet", "description: Rhymes", "Old.");
    let terminal = open(&machine, &[]);
    enter(&terminal, "/agents edit poet");
    terminal.wait_for("Edit poet");
    press(&terminal, "5", &["Added to the system prompt."]);
    press(&terminal, " Typed.\r", &["Edit poet", "Old. Typed."]);
    press(&terminal, "2", &["What should change?"]);
    press(&terminal, "Shorter\r", &["Building with Rutter"]);
    machine.model.wait_for_side_calls(1);
    press(&terminal, ESC, &["Edit poet", "Old. Typed."]);

    machine.save_agent("poet", "description: Rhymes\nreadOnly: true", "By hand.");
    press(&terminal, "1", &["has also changed", "Edit poet"]);
    press(&terminal, "1", &["Saved poet"]);
    let saved = std::fs::read_to_string(machine.home.join(".agents/agents/poet.md")).unwrap();
    assert_has(&saved, "readOnly: true\n---\n\nOld. Typed.");
}
