//! Background tasks: their output, their lives, and waking the model.

mod lifetimes;
mod wake_ups;

use rutter_core::event::{Decision, TaskStatus};
use rutter_core::protocol::{Frame, LaunchFlags};
use rutter_core::refusal::ErrorCode;
use rutter_scripted::Reply;
use serde_json::json;

use crate::support::*;

/// Starts a grandchild, writes its pid to `pid`, and never ends.
const SERVER: &str = "echo listening; sh -c 'sleep 600 & echo $! > pid; wait'";

pub fn bg_run(command: &str) -> Reply {
    Reply::call("bg_run", json!({"command": command}))
}

/// A task with this name, which runs `then` once the project has a file of the same name.
pub fn task_awaiting(name: &str, then: &str) -> Reply {
    let command = format!("until [ -e {name} ]; do sleep 0.02; done; {then}");
    Reply::call("bg_run", json!({"command": command, "label": name}))
}

fn wait_for_task(id: &str) -> Reply {
    Reply::call("bg_output", json!({"id": id, "waitMs": 60_000}))
}

/// An interactive client, whose first run has ended.
async fn started(machine: &Machine) -> Client {
    let flags = LaunchFlags { allow_process: true, allow_write: true, ..LaunchFlags::default() };
    let mut client = machine.client_with(flags).await;
    client.say("go").await;
    client.wait_for("run_completed").await;
    client
}

#[tokio::test]
async fn a_task_is_approved_like_a_command_shows_live_and_stops_from_any_client() {
    let start =
        Reply::call("bg_run", json!({"command": "echo listening; sleep 600", "label": "harmless"}));
    let machine = Machine::new([start, Reply::say("Up.")]);
    let mut client = machine.client().await;
    client.say("go").await;
    assert_eq!(client.decide(Decision::Once).await["label"], "echo listening; sleep 600");
    let pid = client.wait_for("task_started").await["pid"].as_i64().unwrap() as i32;
    client.wait_for("run_completed").await;
    assert_has(&machine.last_results()[0], &format!("[running, pid {pid}; background task bg_1]"));
    assert_has(
        &machine.rutter_bare(&["host", "status"]).stdout,
        &format!("(running, pid {pid}) harmless"),
    );

    let mut other = machine.join(&client.session).await;
    let live = loop {
        if let Frame::TaskOutput(live) = other.next_frame().await {
            break live;
        }
    };
    assert_eq!((live.offset, live.text.as_str()), (0, "listening\n"));
    let (session, id) = (&client.session, &"bg_1".into());
    let flags = LaunchFlags { read_only: true, ..LaunchFlags::default() };
    let watcher = machine.client_with(flags).await;
    let code = |error: rutter_client::Error| error.code().unwrap();
    assert_eq!(
        code(watcher.stop_task(session, id).await.unwrap_err()),
        ErrorCode::CapabilityCeiling
    );
    assert_eq!(
        code(other.stop_task(&watcher.session, id).await.unwrap_err()),
        ErrorCode::TaskNotFound
    );
    for _ in 0..2 {
        assert_eq!(other.stop_task(session, id).await.unwrap().task.state(), "stopped by the user");
    }
    assert!(!is_alive(pid));
    let rest = other.task_output(session, id, Some(6), 100).await.unwrap();
    assert_eq!((rest.text.as_str(), rest.eof, rest.status), ("ing\n", true, TaskStatus::Cancelled));

    let log = machine.rutter_bare(&["export", session]).lines();
    let own = log.durable().into_iter().filter(|line| line["actor"] == "task");
    let kinds: Vec<_> = own.map(|line| line["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["task_queued", "task_started", "task_stopping", "task_ended"]);
    assert_eq!(log.all("input_queued").len(), 1, "the user's stop wakes nobody");
}

#[test]
fn rules_folders_limits_and_bad_calls_refuse_a_task_before_it_starts() {
    let machine = Machine::new([
        bg_run("touch ran && rm -r src")
            .and_call("bg_run", json!({"command": "touch ran", "cwd": ".."}))
            .and_call("bg_run", json!({"command": "touch ran", "cwd": "file"}))
            .and_call("bg_output", json!({"id": "../bg_1"}))
            .and_call("bg_run", json!({"command": "sleep 600"}))
            .and_call("bg_run", json!({"command": "touch ran"}))
            .and_call("bg_stop", json!({"id": "bg_1"}))
            .and_call("bg_list", json!({"status": "running"})),
        Reply::say("Done."),
    ]);
    machine.write("file", "");
    machine.configure(json!({"tasks": {"maxPerSession": 1}, "permissions": {"deny": ["rm"]}}));
    let log = machine.run("Go", &[]).expect(0).lines();
    let expected = [
        "rule against `rm",
        "is outside the workspace",
        "is not a folder",
        "has no task",
        "background task bg_1",
        "tasks.maxPerSession",
        "bg_1 (stopped by the agent",
        "no such background tasks",
    ];
    assert_eq!(machine.last_results().len(), expected.len());
    machine.last_results().iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
    assert_eq!((log.all("task_queued").len(), machine.project.join("ran").exists()), (1, false));
}

#[test]
fn m2_a_flood_is_masked_and_capped_on_disk_and_stays_out_of_the_log() {
    const KEY: &str = "sk-0123456789abcdef";
    let mut machine = Machine::new([
        bg_run("yes 'a line of noise' | head -c 4000000; cat key; printf '\\n1%%\\r99%%'; exit 3"),
        wait_for_task("bg_1"),
        Reply::call("bg_output", json!({"id": "bg_1", "offset": 0, "limit": 64})),
        Reply::say("Done."),
    ]);
    machine.set_env("OPENAI_API_KEY", KEY);
    machine.write("key", KEY);
    machine.configure(json!({"tasks": {"maxOutputBytes": 100_000}}));
    let finished = machine.run("Go", &[]).expect(0);
    let results = machine.last_results();
    assert_has(
        &results[1],
        "noise\n[redacted]\n99%\n[bg_1: failed, exit 3; next_offset 4000017; eof]",
    );
    assert_has(&results[2], "bytes from offset 0 are no longer kept");
    assert!(finished.stdout.len() < 100_000);

    let folder = machine.state().join("tasks").join(machine.last_session()).join("bg_1");
    let files = || folder.read_dir().into_iter().flatten().flatten();
    let kept: String = files().map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    assert!((75_000..=100_000).contains(&kept.len()) && !kept.contains(KEY), "{}", kept.len());
    machine.configure(json!({"tasks": {"retentionDays": 0}}));
    machine.rutter_bare(&["gc"]).expect(0);
    assert_eq!(files().count(), 0);
}

#[test]
fn a_backgrounded_command_reads_as_running_and_never_as_exit_0() {
    let machine = Machine::new([
        Reply::shell("sleep 600 &"),
        Reply::shell("true & wait $!"),
        bg_run("sleep 600 & echo $! > pid; echo forked"),
        Reply::shell("until [ -s pid ]; do sleep 0.02; done"),
        Reply::call("bg_output", json!({"id": "bg_1", "waitMs": 200})),
        bg_run("(sleep 0.1; exit 7) &"),
        wait_for_task("bg_2"),
        Reply::call("bg_run", json!({"command": "sleep 600", "timeoutMs": 50})),
        wait_for_task("bg_3"),
        Reply::say("Done."),
    ]);
    let stderr =
        Running::start(machine.command(&["run", "Go"]).args(ALLOW_ALL)).finish().expect(0).stderr;
    assert_has(&stderr, "• shell sleep 600 &\n  running, pid ");
    assert_has(&stderr, "• shell true & wait $!\n  exit 0");
    let results = machine.last_results();
    assert!(results[0].starts_with("[running, pid "), "{}", results[0]);
    assert_has(&results[4], "[bg_1: running, pid ");
    assert_has(&results[6], "failed, exit 7");
    assert_has(&results[8], "failed, time limit");
    assert!(!is_alive(machine.pid_in("pid")));
}

#[test]
fn u3_no_command_takes_a_tasks_changes_for_its_own() {
    let machine = Machine::new([
        task_awaiting("go", "touch built; sleep 600"),
        Reply::shell("touch go; until [ -e built ]; do sleep 0.02; done"),
        Reply::say("Done."),
    ]);
    let log = machine.run("Go", &[]).expect(0).lines();
    let files = log.only("files_changed")["files"].as_array().unwrap();
    assert_eq!((&files[0]["path"], &files[0]["unattributed"]), (&json!("built"), &json!(true)));

    let undo = ["rewind", &machine.last_session(), "--undo", "--include-unattributed", "--yes"];
    assert_has(
        &machine.rutter_bare(&[&undo[..3], &["--dry-run"]].concat()).expect(0).stdout,
        "leave alone built",
    );
    machine.write("go", "mine");
    assert_has(&machine.rutter_bare(&undo).expect(0).stdout, "go: edited outside");
    assert!(!machine.project.join("built").exists());
}
