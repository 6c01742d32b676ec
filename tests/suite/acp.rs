//! `rutter acp`: prompts, what an editor is shown of them, and how they end.

mod asks;
mod editor;
mod sessions;

use base64::prelude::{BASE64_STANDARD, Engine};
use rutter_scripted::{Gate, Reply};
use serde_json::json;

use crate::support::{
    ALLOW_ALL, Machine, assert_has, endless_command, is_alive, png, read_file, wait_until,
    write_file,
};
use editor::{Editor, each, words};

#[test]
fn text_and_reasoning_stream_once() {
    let gate = Gate::new();
    let reply = Reply::say("First half, other half").thinking("Let me see").usage(90, 10);
    let machine = Machine::new([reply.paused_midway(&gate)]);
    let mut editor = Editor::open(&machine, &[]);
    let capabilities = &editor.introduction["agentCapabilities"];
    assert_eq!(capabilities["mcpCapabilities"], json!({"http": true, "sse": false}));
    assert_eq!(capabilities["promptCapabilities"]["audio"], false);

    let prompt = editor.prompt("Say something");
    editor.wait_for("agent_message_chunk", "Fi");
    gate.open();
    assert_eq!(editor.stop_reason(prompt), "end_turn");
    assert_eq!(editor.said(), "First half, other half");
    assert_eq!(editor.text("agent_thought_chunk"), "Let me see");
    assert_eq!(editor.text("user_message_chunk"), "", "the editor drew that itself");
    assert_eq!(editor.updates("session_info_update")[0]["title"], "Say something");
    assert_eq!(editor.updates("usage_update")[0]["used"], 100);
    assert_eq!(editor.hang_up().expect(0).stderr, "");
}

#[test]
fn n1_a_retry_neither_loses_nor_repeats_text() {
    let answer = || Reply::say("The same answer both times");
    let machine = Machine::new([answer().dropped_midway(), answer()]);
    let capabilities = json!({"session": {"notices": {}}});
    let mut editor = Editor::start(&mut machine.command(&["acp"]), capabilities);
    editor.new_session(&machine);
    assert_eq!(editor.say("Answer"), "end_turn");
    assert_eq!(editor.said(), "The same answer both times");
    assert_has(editor.updates("notice")[0]["title"].as_str().unwrap(), "retry 1/");
}

#[test]
fn calls_have_kinds_locations_diffs_and_live_output() {
    let edit = json!({"path": "a.txt", "oldText": "two", "newText": "2"});
    let todos = json!([{"content": "Edit", "status": "completed"}, {"content": "Drop", "status": "cancelled"}]);
    let machine = Machine::new([
        read_file("a.txt"),
        Reply::call("edit_file", edit),
        write_file("b.txt", "new\n"),
        Reply::shell("echo $((6 * 7))th; until [ -e go ]; do sleep 0.01; done; exit 3"),
        Reply::call("todo_write", json!({"todos": todos})),
        Reply::say("Done"),
    ]);
    machine.write("a.txt", "one\ntwo\n");
    let mut editor = Editor::open(&machine, &ALLOW_ALL);
    let prompt = editor.prompt("Work");
    editor.wait_for("tool_call_update", "42th");
    assert_eq!(editor.cards()[3]["status"], "in_progress");
    machine.write("go", "");
    assert_eq!(editor.stop_reason(prompt), "end_turn");

    let (cards, [a, b]) =
        (json!(editor.cards()), ["a.txt", "b.txt"].map(|f| machine.project.join(f)));
    assert_eq!(each(&cards, "kind"), ["read", "edit", "edit", "execute", "think"]);
    assert_eq!(each(&cards, "title")[..3], ["Read a.txt", "Edit a.txt", "Write b.txt"]);
    assert_eq!(each(&cards, "status")[2..4], ["completed", "failed"]);
    assert_eq!(cards[0]["locations"], json!([{"path": a}]));
    assert_eq!(
        cards[1]["content"],
        json!([{"type": "diff", "path": a, "oldText": "one\ntwo\n", "newText": "one\n2\n"}])
    );
    assert_eq!(cards[2]["content"], json!([{"type": "diff", "path": b, "newText": "new\n"}]));
    assert_has(&cards[3]["content"].to_string(), "exit code 3");
    assert_eq!(
        editor.updates("plan")[0]["entries"],
        json!([{"content": "Edit", "priority": "medium", "status": "completed"}])
    );
}

#[test]
fn images_links_and_embedded_files_reach_the_model() {
    let machine = Machine::new([Reply::say("Seen")]);
    let mut editor = Editor::open(&machine, &[]);
    let blocks = json!([
        {"type": "text", "text": "Compare"},
        {"type": "resource_link", "name": "a b.rs", "uri": "file:///src/a%20b.rs"},
        {"type": "text", "text": " with "},
        {"type": "resource", "resource": {"uri": "file:///src/c.rs#L1:2", "text": "unsaved();"}},
        {"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(png(4, 4))},
    ]);
    assert_eq!(editor.call("session/prompt", json!({"prompt": blocks}))["stopReason"], "end_turn");
    let turn = &machine.model.turns()[0];
    let typed = "Compare @/src/a b.rs with @/src/c.rs#L1:2";
    assert!(turn.contains(&format!("{typed}\n\n@/src/c.rs#L1:2 holds:\n```\nunsaved();\n```")));
    assert_eq!(turn.image_count(), 1);

    let mut later = Editor::start(&mut machine.command(&["acp"]), json!({}));
    later.reopen("session/load", &machine, editor.id());
    assert_eq!(later.text("user_message_chunk"), typed);
    assert_eq!(later.updates("user_message_chunk")[1]["content"]["mimeType"], "image/png");
}

#[test]
fn cancelling_kills_the_command_and_takes_steering_back() {
    let machine = Machine::new([endless_command(), Reply::say("Afresh")]);
    let mut editor = Editor::open(&machine, &ALLOW_ALL);
    let prompt = editor.prompt("Work");
    let pid = machine.pid_in("pid");
    let steering = editor.prompt("And another thing");
    editor.notify("session/cancel", json!({"sessionId": editor.session}));
    assert_eq!([editor.stop_reason(prompt), editor.stop_reason(steering)], ["cancelled"; 2]);
    assert_eq!(editor.cards()[0]["status"], "failed");
    wait_until("the command is dead", || !is_alive(pid));

    assert_eq!(editor.say("Start over"), "end_turn");
    assert_eq!(editor.said(), "Afresh");
    assert!(!machine.model.turns()[1].contains("And another thing"));
}

#[test]
fn a_prompt_ends_with_its_request_its_session_or_its_editor() {
    let never = Gate::new();
    let machine = Machine::new(std::iter::repeat_n(Reply::say("Late").held(&never), 3));
    let mut editor = Editor::open(&machine, &[]);
    let prompt = editor.prompt("One");
    machine.model.wait_for_turns(1);
    editor.notify("$/cancel_request", json!({"requestId": prompt}));
    assert_eq!(editor.stop_reason(prompt), "cancelled");

    let prompt = editor.prompt("Two");
    machine.model.wait_for_turns(2);
    editor.call("session/close", json!({}));
    assert_eq!(editor.stop_reason(prompt), "cancelled");
    assert_has(&editor.error("session/prompt", words("Three")).1, "is not open here");

    let session = editor.id().to_owned();
    wait_until("the run has ended", || machine.export().all("run_cancelled").len() == 2);
    editor.reopen("session/resume", &machine, &session);
    editor.prompt("Four");
    machine.model.wait_for_turns(3);
    editor.hang_up().expect(0);
    wait_until("the run has ended", || machine.export().all("run_cancelled").len() == 3);
}

#[test]
fn a_second_prompt_steers_the_first() {
    let gate = Gate::new();
    let machine = Machine::new([Reply::say("One. ").held(&gate), Reply::say("Two.")]);
    let mut editor = Editor::open(&machine, &[]);
    let first = editor.prompt("Begin");
    machine.model.wait_for_turns(1);
    let second = editor.prompt("Also this");
    wait_until("it is queued", || machine.export().all("input_queued").len() == 2);
    gate.open();
    assert_eq!([editor.stop_reason(first), editor.stop_reason(second)], ["end_turn"; 2]);
    assert_eq!(editor.said(), "One. Two.");
}

#[test]
fn limits_are_stop_reasons_and_failures_are_errors() {
    let machine =
        Machine::new([read_file("a"), Reply::say("Cut").cut_off(), Reply::error(401, "bad key")]);
    let mut editor =
        Editor::open(&machine, &["--max-turns", "1", "-c", "limits.truncationRecoveries=0"]);
    assert_eq!(editor.say("Read"), "max_turn_requests");
    assert_has(&editor.said(), "stopped at the turn limit of 1");
    assert_eq!(editor.say("Write"), "max_tokens");
    let prompt = editor.prompt("Fail");
    let error = &editor.response(prompt)["error"];
    assert_eq!(error["data"]["code"], "auth");
    assert_has(error["message"].as_str().unwrap(), "401");
}

#[test]
fn commands_answer_with_text_or_start_a_run() {
    let machine = Machine::new([Reply::say("Hello"), Reply::say("Asked"), Reply::say("A path")]);
    let mut editor = Editor::open(&machine, &[]);
    editor.wait_for("available_commands_update", "compact");
    let listed = editor.updates("available_commands_update")[0]["availableCommands"].clone();
    let names = each(&listed, "name");
    assert!(names.contains(&"goal") && !names.contains(&"exit"), "{names:?}");

    editor.say("Hi");
    assert_eq!(editor.say("/help"), "end_turn");
    assert_has(&editor.said(), "- `/goal`: Keep working");
    assert_eq!(editor.say("/permission status"), "end_turn");
    assert_has(&editor.said(), "The mode is **ask**");
    assert_eq!(editor.say("/ask Tabs or spaces?"), "end_turn");
    assert!(editor.said().ends_with("Asked"));
    assert_eq!(editor.say("/compact"), "end_turn");
    assert_has(&editor.said(), "compacted");
    assert_eq!(editor.say("/etc/hosts is what?"), "end_turn");
    assert!(editor.said().ends_with("A path"));
    assert_eq!(editor.text("user_message_chunk"), "");

    assert_has(&editor.error("session/prompt", words("/stast")).1, "did you mean /stats?");
    assert_has(&editor.error("session/prompt", words("/undo")).1, "rutter resume");
}

#[test]
fn a_goal_is_one_prompt_however_many_runs_it_takes() {
    let evidence = json!([{"kind": "file", "detail": "a.txt is there"}]);
    let done = json!({"status": "complete", "summary": "It is there", "evidence": evidence});
    let machine = Machine::new([
        write_file("a.txt", "a"),
        Reply::say("Half way"),
        Reply::call("update_goal", done),
        Reply::say("All the way"),
    ]);
    let mut editor = Editor::open(&machine, &ALLOW_ALL);
    assert_eq!(editor.say("/goal Make a.txt"), "end_turn");
    assert_has(&editor.said(), "All the way");
    assert_eq!(machine.export().all("run_completed").len(), 2);
}

#[test]
fn bad_input_gets_an_error_and_the_agent_goes_on() {
    let machine = Machine::new([Reply::say("Still here")]);
    let mut editor = Editor::open(&machine, &[]);
    editor.write("{not json");
    editor.read_to(|message| message["error"]["code"] == -32700);
    let image =
        |data| json!({"prompt": [{"type": "image", "mimeType": "image/png", "data": data}]});
    let audio = json!({"prompt": [{"type": "audio", "mimeType": "audio/wav", "data": ""}]});
    let place = |cwd| json!({"cwd": cwd, "mcpServers": []});
    for (method, params, code) in [
        ("no/such_method", json!({}), -32601),
        ("_an/extension", json!({}), -32601),
        ("session/prompt", json!({"prompt": 7}), -32602),
        ("session/prompt", words(" "), -32602),
        ("session/prompt", image("!"), -32602),
        ("session/prompt", image("AAAA"), -32602),
        ("session/prompt", audio, -32602),
        ("session/prompt", json!({"sessionId": "other", "prompt": []}), -32002),
        ("session/new", place("."), -32602),
        (
            "session/load",
            json!({"sessionId": "none", "cwd": machine.project, "mcpServers": []}),
            -32002,
        ),
        ("session/set_mode", json!({"modeId": "reckless"}), -32602),
        ("session/set_config_option", json!({"configId": "colour", "value": "red"}), -32602),
    ] {
        let (got, message) = editor.error(method, params.clone());
        assert_eq!((got, message.lines().count()), (code, 1), "{method} {params}: {message}");
    }
    assert_eq!(editor.say("Hello?"), "end_turn");
    assert_eq!(editor.said(), "Still here");
}
