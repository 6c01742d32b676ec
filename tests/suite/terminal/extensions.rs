//! Skills, MCP servers, memory and the context, in the terminal UI.

use rutter_scripted::Reply;
use serde_json::json;

use super::*;

#[test]
fn a_skill_is_drafted_saved_switched_and_used() {
    let machine = Machine::new([Reply::say("Fog on the quay.")]);
    let draft = json!({"name": "haiku", "description": format!("Verse {HOSTILE}"), "instructions": "Count syllables."});
    machine.model.push_side([Reply::say(draft.to_string())]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "/skills new");
    terminal.wait_for("What should the skill do?");
    press(&terminal, "write haiku\r", &["Count syllables.", "Save for all projects"]);
    press(&terminal, &format!("{DOWN}\r"), &["Saved"]);

    enter(&terminal, "/skills");
    terminal.wait_for("on, user");
    press(&terminal, "\t", &["off, user"]);
    press(&terminal, "\t", &["on, user"]);
    press(&terminal, "\r", &["› /skill:haiku"]);
    terminal.send("fog\r");
    wait_until_idle(&terminal, "Fog on the quay.");
    assert!(machine.last_turn().contains("Count syllables."));
    assert_not_driven(&terminal);

    enter(&terminal, "/context");
    wait_for_all(&terminal, &["The Governor is off", "in every request"]);
}

#[test]
fn servers_start_on_consent_and_one_that_never_answers_delays_no_exit() {
    let machine =
        Machine::new([Reply::call("mcp_s_echo", json!({"text": "ahoy"})), Reply::say("Echoed.")]);
    machine.configure(json!({"mcpServers": {"s": mcp_server("plain"), "slow": mcp_server("mute")}, "mcp": {"startupWaitMs": 0}}));
    let mut terminal = open(&machine, &[]);
    enter(&terminal, "/mcps");
    wait_for_all(&terminal, &["not allowed", "all your rights"]);
    assert_eq!(machine.read("plain.pid"), "");
    press(&terminal, &format!("{DOWN}{DOWN}\r"), &["connected: 5 tools", "starting"]);
    terminal.send(ESC);
    wait_until_gone(&terminal, "Add a server");

    enter(&terminal, "Echo");
    terminal.wait_for("uses an MCP server");
    terminal.send("\r");
    wait_until_idle(&terminal, "Echoed.");
    let slow = machine.pid_in("mute.pid");
    enter(&terminal, "/exit");
    terminal.wait_exit();
    wait_until("the server has ended", || !is_alive(slow));
}

#[test]
fn a_memory_is_saved_pinned_and_forgotten() {
    let machine = Machine::new([]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "/memory");
    terminal.wait_for("Remember something");
    press(&terminal, "\r", &["What should be remembered?"]);
    press(&terminal, "Tabs, not spaces\r", &["learning, project"]);
    press(&terminal, "\r", &["Forget"]);
    press(&terminal, "\r", &["pinned, learning"]);
    press(&terminal, "\r", &["Unpin"]);
    terminal.send(&format!("{DOWN}\r"));
    terminal.wait_until("it is gone", |screen| {
        screen.contains("Remember something") && !screen.contains("Tabs, not")
    });
}
