//! Slash commands.

use rutter_scripted::{Api, Options, Reply};
use serde_json::json;

use super::*;

#[test]
fn model_effort_and_mode_change_within_the_session() {
    let options =
        Options { models: vec!["scripted".to_owned(), "bigger".to_owned()], ..Options::default() };
    let machine = Machine::with(Api::Chat, options, [write_file("a", "a"), Reply::say("Written.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "/models");
    terminal.wait_for("Model for this session");
    enter(&terminal, "big");
    terminal.wait_for("bigger · 127.0.0.1");
    enter(&terminal, "/effort high");
    terminal.wait_for("127.0.0.1 · high");
    enter(&terminal, "/permission");
    terminal.wait_for("Saved approvals");
    terminal.send("3");
    terminal.wait_for("no sandbox");
    terminal.send(ESC);
    terminal.wait_for("Ask, or type");
    enter(&terminal, "/permission auto");
    terminal.wait_for("mode: auto");
    enter(&terminal, "Write");
    wait_until_idle(&terminal, "Written.");
    let body = &machine.model.turns()[0].body;
    assert_eq!((&body["model"], &body["reasoning_effort"]), (&json!("bigger"), &json!("high")));

    enter(&terminal, "/new");
    wait_until_gone(&terminal, "Written.");
    terminal.wait_for("bigger · 127.0.0.1 · high · agent: build · mode: auto");
}

#[test]
fn settings_are_saved_and_applied_at_once() {
    let machine = Machine::new([]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "/prefs");
    terminal.wait_for("Settings");
    enter(&terminal, "mouse");
    wait_until("the mouse is released", || {
        String::from_utf8_lossy(&terminal.raw()).contains("\x1b[?1000l")
    });
    let saved: serde_json::Value =
        serde_json::from_str(&machine.read("../home/.config/rutter/config.json")).unwrap();
    assert_eq!(saved["tui"]["mouse"], false);
}

#[test]
fn side_questions_reports_export_and_help_work_and_leave_the_conversation_alone() {
    let machine = Machine::new([Reply::say("The answer.")]);
    machine.model.push_side([Reply::say("On the side.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Go");
    wait_until_idle(&terminal, "The answer.");
    for (command, shown) in
        [("/btw why", "On the side."), ("/help", "/effort"), ("/changelog", "0.1.0")]
    {
        enter(&terminal, command);
        terminal.wait_until(shown, |screen| screen.contains(shown) && screen.contains("Esc close"));
        terminal.send(ESC);
        terminal.wait_for("Ask, or type");
    }
    for (command, shown) in [
        ("/tools", "write_file"),
        ("/export out.jsonl", "Exported to"),
        ("/copy", "clipboard"),
        ("/nonsense", "no command /nonsense"),
    ] {
        enter(&terminal, command);
        terminal.wait_for(shown);
    }
    assert_has(&machine.read("out.jsonl"), "export_checksum");
    assert_eq!(machine.model.turns().len(), 1);
}

#[test]
fn keys_can_be_rebound_and_a_bad_binding_is_named() {
    let machine = Machine::new([]);
    machine.configure(json!({"tui": {"keys": {"find": ["ctrl+t"], "fold": ["x"]}}}));
    let terminal = open(&machine, &[]);
    terminal.wait_for("fold");
    terminal.send("xcy");
    terminal.wait_for("› xcy");
    terminal.send("\x14");
    terminal.wait_for("Find");
}

#[test]
fn a_request_is_listed_and_shown_by_part() {
    let machine = Machine::new([Reply::say("Hello.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Greet *me*");
    wait_until_idle(&terminal, "Hello.");
    enter(&terminal, "/requests");
    terminal.wait_for("turn 1");
    enter(&terminal, "/request 1");
    terminal.wait_for("4 of 4 parts");
    terminal.wait_for("instructions");
}

#[test]
fn arguments_complete_with_tab_and_enter_sends_what_is_typed() {
    let machine = Machine::new([Reply::say("Earlier answer.")]);
    machine.run("Chart the estuary", &[]).expect(0);
    let earlier = machine.last_session();
    let terminal = open(&machine, &[]);
    press(&terminal, "/permission ", &["read-only", "status"]);
    press(&terminal, "\r", &["asks before edits and commands"]);
    terminal.send(ESC);
    wait_until_gone(&terminal, "asks before edits");
    press(&terminal, "/permission au", &["❯ auto"]);
    press(&terminal, "\r", &["mode: auto"]);
    enter(&terminal, "/memory save The tide turns at noon");
    terminal.wait_for("Saved as");
    press(&terminal, "/memory forget ", &["The tide turns at noon"]);
    press(&terminal, "\t", &["› /memory forget m"]);
    press(&terminal, "\r", &["Forgotten."]);
    press(&terminal, "/resume est", &["› /resume est", &earlier[..8], "Chart the estuary"]);
    press(&terminal, "\t", &[&format!("› /resume {earlier}")]);
    press(&terminal, "\r", &["Earlier answer."]);
}

#[test]
fn a_near_miss_runs_nothing_and_a_new_session_stays_as_narrow_as_the_last() {
    let machine =
        Machine::new([Reply::say("First answer."), write_file("a", "a"), Reply::say("Refused.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "One\\");
    wait_until_gone(&terminal, "One\\");
    press(&terminal, "Two", &["Two"]);
    press(&terminal, "\r", &["First answer."]);
    assert!(machine.last_turn().user_texts().concat().contains("One\nTwo"));
    enter(&terminal, "/permission read-only");
    terminal.wait_for("mode: read-only");
    enter(&terminal, "/clean");
    wait_for_all(&terminal, &["no command /clean; did you mean /clear?", "First answer."]);
    terminal.send("\x15");
    enter(&terminal, "/clear");
    wait_until_gone(&terminal, "First answer.");
    enter(&terminal, "Write");
    wait_for_all(&terminal, &["Refused.", "mode: read-only"]);
}

#[test]
fn tab_runs_no_half_typed_command_and_typing_ahead_trusts_no_project() {
    let machine = Machine::new([Reply::say("Never.").held(&rutter_scripted::Gate::new())]);
    machine.write(".agents/agents/pilot.md", "Steer.");
    let terminal = open(&machine, &[]);
    terminal.wait_for("Trust it");
    terminal.send("2");
    terminal.send(ESC);
    wait_until_gone(&terminal, "Trust it");
    enter(&terminal, "/clear");
    wait_until_gone(&terminal, "› /clear");
    enter(&terminal, "Go");
    machine.model.wait_for_turns(1);
    press(&terminal, "/model b", &["› /model b", "Waiting for the model"]);
    terminal.send("\t");
    press(&terminal, "ig", &["› /model big"]);
    assert_has(&machine.rutter_bare(&["agents", "list"]).expect(0).stderr, "trust");
}

#[test]
fn connect_removes_a_profile_once_that_is_confirmed() {
    let machine = Machine::new([]);
    let profile = serde_json::json!({"baseURL": machine.model.base_url()});
    machine.configure(serde_json::json!({"providers": {"quay": profile}}));
    let terminal = open(&machine, &[]);
    enter(&terminal, "/connect");
    terminal.wait_for("Connect a provider");
    press(&terminal, "quay", &["Tab remove"]);
    press(&terminal, "\t", &["Remove quay, and its stored key?"]);
    press(&terminal, "2", &["Connect a provider"]);
    let config = machine.home.join(".config/rutter/config.json");
    assert!(!std::fs::read_to_string(config).unwrap().contains("quay"));
}
