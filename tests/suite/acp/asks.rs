//! Approvals, questions and plans, put to the user in an editor.

use rutter_core::event::Decision;
use rutter_scripted::Reply;
use serde_json::{Value, json};

use super::editor::{Editor, each};
use crate::subagents::{job, tasks};
use crate::support::{Machine, assert_has, write_file};

const PERMISSION: &str = "session/request_permission";

fn questions() -> Reply {
    let ask = |header: &str, several| {
        let options = json!([{"label": "Red", "recommended": true}, {"label": "Blue"}]);
        json!({"header": header, "question": format!("{header}?"), "multiSelect": several, "options": options})
    };
    Reply::call("ask_user_question", json!({"questions": [ask("Roof", false), ask("Walls", true)]}))
}

#[test]
fn an_approval_shows_its_change_and_can_be_given_for_the_session_or_denied() {
    let machine = Machine::new([
        write_file("a.txt", "a\n"),
        write_file("b.txt", "b\n"),
        Reply::shell("touch c.txt"),
        Reply::say("Done"),
    ]);
    let mut editor = Editor::open(&machine, &[]);
    let prompt = editor.prompt("Write");
    let write = editor.choose("session");
    assert_eq!(each(&write["options"], "kind"), ["allow_once", "allow_always", "reject_once"]);
    assert_eq!(write["toolCall"]["toolCallId"], editor.cards()[0]["toolCallId"]);
    assert_eq!(write["toolCall"]["content"][0]["newText"], "a\n");
    let command = editor.choose("deny");
    assert_eq!(command["toolCall"]["title"], "touch c.txt");

    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert_eq!(each(&json!(editor.cards()), "status"), ["completed", "completed", "failed"]);
    assert_eq!(machine.read("b.txt"), "b\n");
    assert!(!machine.project.join("c.txt").exists());
}

#[tokio::test]
async fn an_approval_that_another_screen_answers_is_withdrawn() {
    let machine = Machine::new([write_file("a.txt", "a"), Reply::say("Done")]);
    let mut editor = Editor::open(&machine, &[]);
    let mut browser = machine.join(editor.id()).await;
    let prompt = editor.prompt("Write");
    let request = editor.next(PERMISSION);
    browser.decide(Decision::Once).await;
    assert_eq!(editor.next("$/cancel_request")["params"]["requestId"], request["id"]);
    assert_eq!(editor.stop_reason(prompt), "end_turn");

    editor.reply(&request, json!({"outcome": {"outcome": "selected", "optionId": "deny"}}));
    assert_eq!(editor.say("/stats"), "end_turn");
    assert_eq!(machine.read("a.txt"), "a");
}

#[test]
fn an_approval_that_gets_no_choice_allows_nothing() {
    let machine =
        Machine::new([write_file("a.txt", "a"), Reply::say("Denied"), write_file("a.txt", "a")]);
    let mut editor = Editor::open(&machine, &[]);
    let prompt = editor.prompt("Write");
    editor.choose("not-on-offer");
    assert_eq!(editor.stop_reason(prompt), "end_turn");

    let prompt = editor.prompt("Again");
    let request = editor.next(PERMISSION);
    editor.reply(&request, json!({"outcome": {"outcome": "cancelled"}}));
    assert_eq!(editor.stop_reason(prompt), "cancelled");
    assert!(!machine.project.join("a.txt").exists());
}

#[test]
fn an_approval_outlives_its_host_and_is_asked_again() {
    let machine = Machine::new([write_file("a.txt", "a"), Reply::say("Done")]);
    let mut editor = Editor::open(&machine, &[]);
    let prompt = editor.prompt("Write");
    editor.next(PERMISSION);
    machine.kill_host();
    assert_has(editor.response(prompt)["error"]["message"].as_str().unwrap(), "host was lost");

    let prompt = editor.prompt("Go on");
    editor.choose("once");
    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert_eq!((machine.read("a.txt"), editor.cards().len()), ("a".to_owned(), 1));
}

#[test]
fn a_subagents_approval_names_it() {
    let machine = Machine::new([tasks([job("Scribble")]), Reply::say("Done")]);
    machine.model.push_for("Scribble", [write_file("a.txt", "a"), Reply::say("Written")]);
    let mut editor = Editor::open(&machine, &[]);
    let prompt = editor.prompt("Delegate");
    let asked = editor.choose("once");
    assert_eq!(asked["toolCall"]["title"], "general (Do scribble): Write a.txt");
    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert_eq!(each(&json!(editor.cards()), "status"), ["completed"; 2]);
    assert_eq!(machine.read("a.txt"), "a");
}

#[test]
fn questions_are_a_form_where_the_editor_has_forms() {
    let machine = Machine::new([questions(), questions(), Reply::say("Done")]);
    let capabilities = json!({"elicitation": {"form": {}}});
    let mut editor = Editor::start(&mut machine.command(&["acp"]), capabilities);
    editor.new_session(&machine);
    let prompt = editor.prompt("Paint");
    let form = editor.next("elicitation/create");
    let fields = &form["params"]["requestedSchema"]["properties"];
    assert_eq!(each(&fields["q01_choice"]["oneOf"], "title"), ["Red (recommended)", "Blue"]);
    assert_eq!(fields["q02_choice"]["type"], "array");
    let content = json!({"q01_choice": "Red", "q01_words": "Slate", "q02_choice": ["Red", "Blue"]});
    editor.reply(&form, json!({"action": "accept", "content": content}));
    let form = editor.next("elicitation/create");
    editor.reply(&form, json!({"action": "decline"}));

    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert_eq!(answers(&machine), [json!([["Slate"], ["Red", "Blue"]]), json!([])]);
}

#[test]
fn questions_are_buttons_elsewhere() {
    let machine = Machine::new([questions(), questions(), Reply::say("Done")]);
    let mut editor = Editor::open(&machine, &[]);
    let prompt = editor.prompt("Paint");
    let titles =
        ["2", "1", "dismiss"].map(|option| editor.choose(option)["toolCall"]["title"].take());
    assert_eq!(titles, ["Roof?", "Walls?", "Roof?"]);
    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert_eq!(answers(&machine), [json!([["Blue"], ["Red"]]), json!([])]);
}

fn answers(machine: &Machine) -> Vec<Value> {
    machine.export().all("question_answered").iter().map(|data| data["answer"].clone()).collect()
}

#[test]
fn an_approved_plan_is_built_within_the_same_prompt() {
    let plan = |step| Reply::call("exit_plan", json!({"title": "Greet", "plan": step}));
    let machine = Machine::new([plan("1. Wave"), plan("1. Bow"), Reply::say("Built")]);
    let mut editor = Editor::open(&machine, &[]);
    editor.call("session/set_mode", json!({"modeId": "plan"}));
    let prompt = editor.prompt("Plan it");
    assert_eq!(editor.choose("later")["toolCall"]["title"], "Carry out the plan: Greet");
    assert_has(&editor.said(), "1. Wave");
    assert_eq!(editor.stop_reason(prompt), "end_turn");

    let prompt = editor.prompt("More formal");
    editor.choose("approve");
    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert!(editor.said().ends_with("Built"));
    assert_eq!(
        each(&json!(editor.updates("current_mode_update")), "currentModeId"),
        ["plan", "ask"]
    );
}
