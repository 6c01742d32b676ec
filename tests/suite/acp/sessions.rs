//! Opening, listing and configuring sessions from an editor, and sharing them with other screens.

use rutter_core::permission::Preset;
use rutter_core::protocol::SessionPatch;
use rutter_scripted::{Api, Options, Reply};
use serde_json::json;

use super::editor::{Editor, each};
use crate::support::{Machine, assert_has, read_file, write_file};

#[test]
fn loading_replays_all_of_a_history_and_resuming_none() {
    const READS: usize = 60;
    let machine = Machine::new((0..READS).map(|number| read_file(&format!("{number}.txt"))));
    (0..READS).for_each(|number| machine.write(&format!("{number}.txt"), "text"));
    machine.model.push([write_file("a.txt", "a\n"), Reply::say("Old. ").thinking("Hm")]);
    machine.model.push([Reply::say("New.")]);
    machine.run("From a shell", &[]).expect(0);
    let session = machine.last_session();

    let mut editor = Editor::start(&mut machine.command(&["acp"]), json!({}));
    assert_eq!(editor.reopen("session/load", &machine, &session)["modes"]["currentModeId"], "ask");
    assert_eq!(editor.text("user_message_chunk"), "From a shell");
    assert_eq!([editor.text("agent_thought_chunk"), editor.said()], ["Hm", "Old. "]);
    let cards = json!(editor.cards());
    assert_eq!(each(&cards, "status"), ["completed"; READS + 1]);
    assert_eq!(cards[0]["title"], "Read 0.txt");
    assert_eq!(cards[READS]["content"][0]["newText"], "a\n");

    let mut editor = Editor::start(&mut machine.command(&["acp"]), json!({}));
    editor.reopen("session/resume", &machine, &session);
    assert_eq!(editor.say("From an editor"), "end_turn");
    assert_eq!(editor.said(), "New.");
    assert!(machine.model.turns().last().unwrap().contains("From a shell"));
}

#[tokio::test]
async fn what_another_screen_does_shows_in_the_editor() {
    let machine = Machine::new([write_file("a.txt", "a"), Reply::say("Done")]);
    let mut editor = Editor::open(&machine, &[]);
    let mut browser = machine.join(editor.id()).await;
    browser.say("From the browser").await;
    editor.choose("once");
    browser.wait_for("run_completed").await;
    let patch = SessionPatch { preset: Some(Preset::FullAccess), ..SessionPatch::default() };
    browser.update_session(editor.id(), &patch).await.unwrap();

    editor.wait_for("config_option_update", r#""currentValue":"full-access""#);
    assert_eq!([editor.text("user_message_chunk"), editor.said()], ["From the browser", "Done"]);
    assert_eq!(machine.read("a.txt"), "a");
}

#[test]
fn modes_models_and_efforts_apply_to_the_next_prompt() {
    let options = Options { models: vec!["scripted".into(), "other".into()], ..Options::default() };
    let machine = Machine::with(Api::Chat, options, [write_file("a.txt", "a"), Reply::say("Done")]);
    let mut editor = Editor::start(&mut machine.command(&["acp"]), json!({}));
    let opened = editor.new_session(&machine);
    assert_eq!(
        each(&opened["modes"]["availableModes"], "id"),
        ["read-only", "ask", "workspace-write", "full-access", "plan"]
    );
    assert_eq!(each(&opened["configOptions"][1]["options"], "value"), ["scripted", "other"]);

    let choices =
        [("mode", "plan"), ("mode", "workspace-write"), ("model", "other"), ("effort", "high")];
    let [.., last] = choices.map(|(option, value)| {
        editor.call("session/set_config_option", json!({"configId": option, "value": value}))
    });
    assert_eq!(each(&last["configOptions"], "currentValue"), ["workspace-write", "other", "high"]);
    assert_eq!(editor.say("Write"), "end_turn");
    assert_eq!(machine.read("a.txt"), "a");
    assert_eq!(machine.export().only("run_started")["model"], "other");
}

#[test]
fn a_read_only_agent_offers_no_wider_mode() {
    let machine = Machine::new([]);
    let mut editor = Editor::open(&machine, &["--read-only"]);
    let (_, message) = editor.error("session/set_mode", json!({"modeId": "full-access"}));
    assert_has(&message, "not on offer");
}

#[test]
fn each_session_works_in_its_own_folders_even_on_a_private_host() {
    let machine = Machine::new([]);
    let (elsewhere, added) = (machine.home.join("elsewhere"), machine.home.join("added"));
    for folder in [elsewhere.join(".git"), added.clone(), machine.project.join("inner")] {
        std::fs::create_dir_all(folder).unwrap();
    }
    let mut agent = machine.command(&["acp", "--standalone", "--allow-write"]);
    let mut editor = Editor::start(&mut agent, json!({}));
    let folders = [machine.project.join("inner"), elsewhere];
    let sessions = folders.each_ref().map(|cwd| {
        let place = json!({"cwd": cwd, "additionalDirectories": [added], "mcpServers": []});
        editor.call("session/new", place)["sessionId"].take()
    });
    for (session, folder) in sessions.iter().zip(&folders) {
        let outside = added.join(folder.file_name().unwrap());
        let writes =
            write_file("here", "").and_call("write_file", json!({"path": outside, "content": ""}));
        machine.model.push([writes, Reply::say("Done")]);
        editor.session = session.clone();
        assert_eq!(editor.say("Write"), "end_turn");
        assert!(folder.join("here").exists() && outside.exists());
    }
    let listed = editor.call("session/list", json!({}));
    assert_eq!(listed["sessions"].as_array().unwrap().len(), 2);
    editor.hang_up().expect(0);
    assert_eq!(machine.host_pid(), None);
}

#[test]
fn sessions_that_had_a_prompt_are_listed_until_they_are_deleted() {
    let machine = Machine::new([Reply::say("Hello")]);
    let mut editor = Editor::open(&machine, &[]);
    editor.new_session(&machine);
    editor.say("Greet me");
    let here = json!({"cwd": machine.project});
    let listed = editor.call("session/list", here.clone())["sessions"].take();
    assert_eq!(each(&listed, "sessionId"), [editor.id()]);
    assert_eq!((&listed[0]["title"], &listed[0]["cwd"]), (&json!("Greet me"), &here["cwd"]));
    assert_eq!(editor.call("session/list", json!({"cwd": machine.home}))["sessions"], json!([]));

    editor.call("session/delete", json!({}));
    assert_eq!(editor.call("session/list", here)["sessions"], json!([]));
}

#[test]
fn with_no_provider_it_says_so_and_makes_no_session() {
    let machine = Machine::new([]);
    let mut editor = Editor::start(&mut machine.bare(&["acp"]), json!({}));
    let request = editor.send("session/new", json!({"cwd": machine.project, "mcpServers": []}));
    let error = &editor.response(request)["error"];
    assert_eq!(error["data"]["code"], "provider_not_configured", "{error}");
    assert_has(error["message"].as_str().unwrap(), "--base-url");
    assert_eq!(machine.report(&["sessions", "list"]), json!([]));
}
