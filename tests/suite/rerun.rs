//! `--model replay:FILE`: recorded replies, real tools, and the first result that differs.

use std::fs;
use std::path::{Path, PathBuf};

use rutter_core::event::Decision;
use rutter_core::protocol::{Compact, LaunchFlags, RunCommand};
use rutter_scripted::{Gate, Reply};
use serde_json::json;

use crate::subagents::worktrees::{git, writers};
use crate::subagents::{job_with, reader, tasks};
use crate::support::*;

/// Saves the latest session beside the project, as `--model` names it from there.
fn save(machine: &Machine) -> &'static str {
    let export = machine.rutter_bare(&["export", &machine.last_session()]).expect(0).stdout;
    fs::write(recording(machine), export).unwrap();
    "replay:../saved.jsonl"
}

fn recording(machine: &Machine) -> PathBuf {
    machine.project.with_file_name("saved.jsonl")
}

fn other_project(machine: &Machine, name: &str, note: &str) -> PathBuf {
    let folder = machine.home.join(name);
    fs::create_dir_all(folder.join(".git")).unwrap();
    fs::write(folder.join("note"), note).unwrap();
    folder
}

fn rerun_in(machine: &Machine, folder: &Path, args: &[&str]) -> Finished {
    let place = ["run", "--model", "replay:../saved.jsonl", "--json", "--cwd", &text(folder)];
    Running::start(machine.bare(&place).args(args)).finish()
}

#[tokio::test]
async fn a_whole_trajectory_reruns_elsewhere_with_its_prompts_steering_and_compaction() {
    let (machine, gate) = (Machine::new([]), Gate::new());
    let here = text(&machine.project);
    machine.write("note", "one\ntwo\n");
    machine.model.push([
        Reply::shell(format!("cat {here}/note \"{here}/note\"; echo took $$ ms; sleep 600 &"))
            .held(&gate),
        write_file(&format!("{here}/made"), &format!("{here}-other .{here}")).thinking("Write it."),
        Reply::say("First."),
        Reply::shell("seq 20000"),
        Reply::say("Second."),
        Reply::say("Third."),
    ]);
    machine.model.push_side([Reply::say("## Goal\nThe recorded summary.")]);
    let all = LaunchFlags { allow_write: true, allow_process: true, ..LaunchFlags::default() };
    let mut client = machine.client_with(all).await;
    client.say("begin").await;
    machine.model.wait_for_turns(1);
    client.say("steer").await;
    gate.open();
    client.wait_for("run_completed").await;
    client.say("more").await;
    client.wait_for("run_completed").await;
    client.compact(&client.session, &Compact::default()).await.unwrap();
    client.wait_for("compaction_completed").await;
    client.wait_for("run_completed").await;
    client.say("last").await;
    client.wait_for("run_completed").await;
    save(&machine);
    let sent = machine.model.requests().len();
    let provider = json!({"baseURL": machine.model.base_url(), "model": "scripted"});
    machine.configure(
        json!({"provider": provider, "fallbackModel": "scripted", "titles": {"auto": true}}),
    );

    let same = other_project(&machine, "it's a copy", "one\ntwo\n");
    let lines = rerun_in(&machine, &same, &ALLOW_ALL).expect(0).lines();
    assert_eq!(lines.field("input_delivered", "text"), ["begin", "steer", "more", "last"]);
    assert_eq!(lines.all("input_delivered")[1]["steering"], true);
    assert_eq!(lines.field("run_completed", "text"), ["First.", "Second.", "Third."]);
    assert_has(lines.field("compaction_completed", "text")[0], "The recorded summary.");
    assert_eq!(lines.field("notice", "code"), ["replay_started", "replay_matched"]);
    assert_has(lines.field("notice", "message")[1], "matched (3 compared)");
    assert_eq!(fs::read_to_string(same.join("made")).unwrap(), format!("{here}-other .{here}"));
    assert_eq!(lines.field("run_started", "model"), ["replay:saved.jsonl"; 3]);
    assert!(lines.all("turn_completed").iter().all(|turn| turn["costUsd"] == 0.0));
    let session = machine.last_session();
    machine.rutter_bare(&["replay", &session, "--verify"]).expect(0);

    // The session remembers its recording, which has nothing more to say to anything.
    let spent = machine.rutter_bare(&["resume", &session, "again", "--json"]).expect(1).lines();
    assert_eq!(spent.only("run_failed")["code"], "replay_exhausted");
    let compaction = machine.rutter_bare(&["sessions", "compact", &session]).expect(1);
    assert_has(&compaction.stderr, "the model is a recording");

    let changed = other_project(&machine, "changed", "one\nTWO\n");
    let lines = rerun_in(&machine, &changed, &ALLOW_ALL).expect(1).lines();
    assert_eq!(lines.field("notice", "code"), ["replay_started", "replay_differs"]);
    let difference = lines.field("notice", "message")[1];
    assert_has(difference, "turn 1 differs from the recording: shell cat ");
    assert_has(difference, "at line 2:\nrecorded: two\nnow: TWO");
    assert_eq!(lines.field("run_completed", "text"), ["First.", "Second.", "Third."]);
    assert_eq!(machine.model.requests().len(), sent);
}

#[test]
fn a_call_that_ends_otherwise_stops_the_rerun_until_it_is_tried_again() {
    let machine = Machine::new([
        read_file("note").and_call("shell", json!({"command": "echo ran >> runs"})),
        Reply::say("It ran."),
        Reply::say("A real answer."),
    ]);
    machine.write("note", "text");
    machine.run("go", &[]).expect(0);
    save(&machine);

    let folder = other_project(&machine, "copy", "text");
    let lines = rerun_in(&machine, &folder, &["something else"]).expect(1).lines();
    assert_eq!(
        lines.field("notice", "code"),
        ["replay_started", "replay_prompt_differs", "replay_differs"]
    );
    assert_has(
        lines.field("notice", "message")[2],
        "was denied, where the recorded call succeeded",
    );
    assert_eq!(lines.only("run_failed")["code"], "replay_stopped");
    assert!(!folder.join("runs").exists());

    machine.kill_host();
    let session = machine.last_session();
    let again = Running::start(machine.bare(&["resume", &session, "--json"]).args(ALLOW_ALL))
        .finish()
        .expect(0);
    assert_eq!(again.lines().field("tool_started", "name"), ["shell"]);
    assert_eq!(again.lines().only("run_completed")["text"], "It ran.");
    assert_eq!(machine.rutter(&["resume", &session, "and?"]).expect(0).stdout, "A real answer.\n");
}

#[test]
fn runs_that_were_cut_short_end_where_they_did_and_a_spilled_output_is_found_again() {
    let machine = Machine::new([Reply::shell("seq 20000")]);
    let first = machine.run("count", &["--max-turns", "1"]).expect(3).lines();
    let output = first.only("tool_completed")["content"][0]["text"].as_str().unwrap();
    let spill = output.split_once("of the output in ").unwrap().1.split_once(']').unwrap().0;
    machine.model.push([Reply::call("read_file", json!({"path": spill, "limit": 3}))]);
    machine.resume(&["read it", "--max-turns", "1"]).expect(3);
    save(&machine);

    let lines = rerun_in(&machine, &machine.project, &ALLOW_ALL).expect(0).lines();
    assert_eq!(
        lines.field("notice", "code"),
        ["replay_started", "replay_run_ended", "replay_matched", "replay_exhausted"]
    );
    assert!(!lines.field("tool_started", "arguments")[1].contains(spill));
}

#[tokio::test]
async fn a_session_can_turn_to_a_recording_whose_calls_ask_as_usual() {
    let machine =
        Machine::new([write_file("made", "text"), Reply::say("Made."), Reply::say("Real.")]);
    machine.run("make it", &[]).expect(0);
    let model = save(&machine);
    fs::remove_file(machine.project.join("made")).unwrap();

    let mut client = machine.client().await;
    let choose = async |client: &Client, model: &str| {
        let command =
            RunCommand { request_id: "pick".into(), name: "model".into(), args: model.into() };
        client.run_command(Some(&client.session), &command).await
    };
    assert_has(&choose(&client, "replay:absent").await.unwrap_err().to_string(), "cannot read");
    choose(&client, model).await.unwrap();
    client.say("make it").await;
    assert_eq!(client.decide(Decision::Once).await["name"], "write_file");
    assert_eq!(client.wait_for("run_completed").await["text"], "Made.");
    assert_eq!((machine.read("made"), machine.model.turns().len()), ("text".to_owned(), 2));

    choose(&client, "scripted").await.unwrap();
    client.say("and now").await;
    assert_eq!(client.wait_for("run_completed").await["text"], "Real.");
}

fn last_seq(lines: &Lines) -> String {
    lines.durable().last().unwrap()["seq"].to_string()
}

#[test]
fn rewinds_and_forks_count_in_the_recording_and_in_its_rerun() {
    let machine = Machine::new(["One.", "Rewound.", "Two."].map(Reply::say));
    let answer = |args: &[&str]| machine.rutter_bare(args).expect(0).stdout;
    let after_one = last_seq(&machine.run("first", &[]).expect(0).lines());
    let recorded = machine.last_session();
    machine.resume(&["a mistake"]).expect(0);
    answer(&["rewind", &recorded, "--to", &after_one, "--yes"]);
    let fork = answer(&["fork", &recorded]);
    machine.rutter(&["resume", fork.trim(), "second"]).expect(0);
    fs::write(recording(&machine), answer(&["export", fork.trim()])).unwrap();
    let model = "replay:../saved.jsonl";
    assert_eq!(answer(&["run", "--model", model]), "One.\nTwo.\n");
    // The recorded session's own turns are not played again.
    assert_eq!(answer(&["resume", &recorded, "second", "--model", model]), "Two.\n");

    let first =
        machine.rutter_bare(&["run", "first", "--model", model, "--json"]).expect(0).lines();
    let rerun = first.0[0]["sessionId"].as_str().unwrap();
    assert_eq!(answer(&["resume", rerun, "second"]), "Two.\n");
    answer(&["rewind", rerun, "--to", &last_seq(&first), "--yes"]);
    assert_eq!(answer(&["resume", answer(&["fork", rerun]).trim(), "second"]), "Two.\n");
    assert_eq!(answer(&["resume", rerun, "second"]), "Two.\n");
}

#[test]
fn a_bad_recording_is_refused_before_there_is_a_session() {
    let machine = Machine::new([Reply::error(400, "no")]);
    machine.run("go", &[]).expect(1);
    let model = save(&machine);
    let refusal = |args: &[&str]| {
        let finished = Running::start(machine.bare(&["run", "--model", model]).args(args)).finish();
        finished.expect(2).only_error().to_owned()
    };
    assert_has(&refusal(&["go"]), "holds no reply");
    let export = fs::read(recording(&machine)).unwrap();
    fs::write(recording(&machine), &export[..export.len() / 2]).unwrap();
    assert_has(&refusal(&[]), "saved.jsonl: line ");
    assert_has(&refusal(&["go"]), "cut short");
    fs::remove_file(recording(&machine)).unwrap();
    assert_has(&refusal(&["go"]), "cannot read the recording");
    assert_has(machine.rutter_bare(&["run"]).expect(2).only_error(), "say what to do");
    assert_eq!(machine.report(&["sessions", "list"]).as_array().unwrap().len(), 1);
}

#[test]
fn the_demo_runs_headless_matches_its_script_and_leaves_nothing() {
    let machine = Machine::new([]);
    fs::write(machine.home.join(".config/rutter/config.json"), "not JSON").unwrap();
    let scratch = PathBuf::from(&machine.env["TMPDIR"]);
    let printed = machine.rutter_bare(&["demo"]).expect(0).stdout;
    assert_has(printed.lines().next().unwrap(), "scripted");
    for wanted in ["> A test is failing", "exit 1", "+1 -1", "exit 0", "/undo", "(5 compared)"] {
        assert_has(&printed, wanted);
    }
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);

    fs::create_dir(scratch.join(".git")).unwrap();
    let lines = machine.rutter_bare(&["demo", "--json"]).expect(0).lines();
    assert!(lines.field("session_created", "workspace")[0].ends_with("/compass"));
    assert!(!machine.state().exists());
}

#[test]
fn subagents_rerun_from_their_own_sessions_and_a_difference_in_one_fails_the_whole() {
    let machine = Machine::new([tasks([reader("JOB-A"), reader("JOB-B")]), Reply::say("Done.")]);
    machine.write("note", "one\n");
    machine.model.push_for("JOB-A", [Reply::say("Nothing.")]);
    machine.model.push_for("JOB-B", [tasks([reader("DEEP")]), Reply::say("It was read.")]);
    machine.model.push_for("DEEP", [read_file("note"), Reply::say("Read.")]);
    machine.run("TOP", &[]).expect(0);
    save(&machine);
    let sent = machine.model.requests().len();

    let lines =
        rerun_in(&machine, &other_project(&machine, "same", "one\n"), &[]).expect(0).lines();
    assert_eq!(lines.field("notice", "code"), ["replay_started", "replay_matched"]);
    machine
        .rutter_bare(&[
            "replay",
            lines.all("session_created")[0]["sessionId"].as_str().unwrap(),
            "--verify",
        ])
        .expect(0);

    let lines =
        rerun_in(&machine, &other_project(&machine, "other", "two\n"), &[]).expect(1).lines();
    assert_eq!(lines.field("notice", "code"), ["replay_started", "replay_differs"]);
    let difference = lines.all("notice")[1]["message"].to_string();
    assert_has(
        &difference,
        "turn 1 differs from the recording: read_file note gave another result",
    );
    assert_eq!(machine.model.requests().len(), sent);
}

#[test]
fn writers_rerun_in_worktrees_of_their_own() {
    let merge = Reply::call("task_merge", json!({"task_id": "agent-1"}));
    let machine = writers(&["pwd; echo 1 > one", "echo 2 > two"], [merge, Reply::say("Done.")]);
    machine.run("TOP", &[]).expect(0);
    let model = save(&machine);
    git(&machine, &["reset", "--hard", "HEAD^"]);
    assert_eq!(machine.read("one"), "");
    let rerun = Running::start(machine.bare(&["run", "--json", "--model", model]).args(ALLOW_ALL));
    let lines = rerun.finish().expect(0).lines();
    assert_eq!(lines.field("notice", "code"), ["replay_started", "replay_matched"]);
    assert_eq!(machine.read("one"), "1\n");
}

#[test]
fn a_recording_with_subagents_in_the_background_is_refused() {
    let job = job_with("JOB-A", json!({"subagent_type": "explore", "background": true}));
    let machine = Machine::new([tasks([job]), Reply::say("Begun."), Reply::say("Done.")]);
    machine.model.push_for("JOB-A", [Reply::say("Nothing.")]);
    machine.run("TOP", &[]).expect(0);
    let refused = machine.rutter_bare(&["run", "--model", save(&machine)]).expect(2);
    assert_has(&refused.stderr, "subagents in the background");
}
