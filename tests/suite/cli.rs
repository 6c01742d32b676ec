//! The command line as people and scripts use it, and as they get it wrong.

use std::io::{Read, Write};
use std::process::Stdio;

use rutter_scripted::{Api, Gate, Options, Reply};
use serde_json::json;

use crate::support::*;

fn with_stdin(machine: &Machine, args: &[&str], input: &[u8]) -> Finished {
    let mut running = Running::start(machine.command(args).stdin(Stdio::piped()));
    // It may refuse the input before all of it is written.
    _ = running.child.stdin.take().unwrap().write_all(input);
    running.finish()
}

#[test]
fn each_mistake_gets_one_line_with_the_cause_and_the_next_step() {
    let mut machine = Machine::with(
        Api::Chat,
        Options { key: Some("the-right-key".to_owned()), ..Options::default() },
        [],
    );
    let url = machine.model.base_url();
    let closed_port = format!(
        "http://{}/v1",
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
    );
    machine.set_env("RUTTER_API_KEY", "a-wrong-key");
    assert_has(machine.rutter(&["run", "Hi"]).expect(1).only_error(), "RUTTER_API_KEY");
    machine.set_env("RUTTER_API_KEY", "the-right-key");
    let cases: [(&[&str], i32, &str); 12] = [
        (&["run", "Hi"], 1, "--base-url URL --model ID"),
        (&["run", "Hi", "--base-url", &closed_port, "--model", "m"], 1, "check the URL"),
        (&["run", "Hi", "--base-url", "localhost:8080", "--model", "m"], 1, "http://"),
        (&["run", "Hi", "--base-url", &url, "--model", "scriptd"], 1, "scriptd"),
        (&["run", "Hi", "-c", "limits.maxTurns=lots"], 2, "limits.maxTurns"),
        (&["run", "Hi", "--config", "missing.json"], 2, "missing.json"),
        (&["run", "Hi", "--cwd", "missing"], 2, "--cwd"),
        (&["run", "Hi", "--detach", "--standalone"], 2, "--detach"),
        (&["resume", "ffffffff", "Hi"], 1, "rutter sessions list"),
        (&["watch", "../../host"], 1, "rutter sessions list"),
        (&["export", ""], 1, "rutter sessions list"),
        (&["sessions", "delete", "."], 1, "rutter sessions list"),
    ];
    for (args, code, wanted) in cases {
        assert_has(machine.rutter_bare(args).expect(code).only_error(), wanted);
    }
    machine.configure(json!({"limit": {}}));
    assert_has(
        machine.rutter(&["run", "Hi"]).expect(2).only_error(),
        ".config/rutter/config.json: limit: unknown field",
    );
}

#[test]
fn s3_a_refused_prompt_leaves_no_session() {
    let machine = Machine::new([]);
    machine.write("not.png", "text");
    assert_has(machine.rutter(&["run", " \n "]).expect(2).only_error(), "blank");
    assert_has(
        machine.rutter(&["run", "Hi", "--image", "not.png"]).expect(2).only_error(),
        "not.png",
    );
    assert_has(machine.rutter(&["run", "Hi", "--allow", "a | b"]).expect(2).only_error(), "a | b");
    for length in [200_001, 5_000_000] {
        assert_has(
            with_stdin(&machine, &["run", "-"], &vec![b'x'; length]).expect(2).only_error(),
            "200000",
        );
    }
    assert_has(machine.rutter(&["resume", "--last"]).expect(1).only_error(), "rutter run");
    assert_eq!(machine.report(&["sessions", "list"]), json!([]));
}

#[test]
fn s4_standard_input_is_the_prompt_or_follows_it() {
    let machine = Machine::new([Reply::say("One."), Reply::say("Two.")]);
    with_stdin(&machine, &["run", "-"], b"\xEF\xBB\xBFfrom a pipe").expect(0);
    assert_eq!(machine.export().field("input_delivered", "text"), ["from a pipe"]);
    with_stdin(&machine, &["run", "Review", "this", "-"], b"caf\xE9\n").expect(0);
    assert_eq!(
        machine.export().field("input_delivered", "text"),
        ["Review this\n\n<stdin>\ncaf\u{fffd}\n</stdin>"]
    );
}

#[test]
fn h3_open_but_silent_standard_input_is_not_waited_for_and_json_always_has_an_ending() {
    let machine = Machine::new([Reply::say("Done.")]);
    let running = Running::start(machine.command(&["run", "Hi", "--json"]).stdin(Stdio::piped()));
    let finished = running.finish().expect(0);
    assert_eq!(
        (finished.lines().kinds().last().copied(), finished.stderr.as_str()),
        (Some("run_completed"), "")
    );
    assert_eq!(
        machine.run("Script ran out", &[]).expect(1).lines().kinds().last(),
        Some(&"run_failed")
    );
    assert_eq!(
        machine.rutter_bare(&["run", "Hi", "--json"]).expect(1).lines().only("error")["code"],
        "provider_not_configured"
    );
}

#[test]
fn a_closed_pipe_ends_a_command_quietly_and_cancels_its_run() {
    let gate = Gate::new();
    let machine = Machine::new([endless_command().held(&gate)]);
    let mut child = machine
        .command(&["run", "Go", "--json"])
        .args(ALLOW_ALL)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    gate.open();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(130), Vec::new()));
    let id = machine.last_session();
    assert_eq!(
        machine.rutter_bare(&["watch", &id, "--until-idle"]).expect(0).lines().kinds().last(),
        Some(&"run_cancelled")
    );

    for args in
        [&["export", &id][..], &["watch", &id], &["sessions", "list"], &["completions", "bash"]]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let output = machine.bare(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{args:?}");
    }
}

#[test]
fn an_answer_is_held_to_its_schema() {
    let schema = json!({"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]});
    let machine = Machine::new([
        Reply::say("Three."),
        Reply::say(r#"{"count": "3"}"#),
        Reply::say("```json\n{\"count\": 3}\n```"),
    ]);
    machine.write("schema.json", format!("\u{feff}{schema:#}").replace('\n', "\r\n"));
    assert_eq!(
        machine.rutter(&["run", "Count", "--output-schema", "schema.json"]).expect(0).stdout,
        "{\"count\":3}\n"
    );
    assert!(machine.model.turns()[2].contains("want integer"));

    machine.model.push(std::iter::repeat_n(Reply::say("{}"), 3));
    let failed =
        machine.rutter(&["run", "Count", "--output-schema", &schema.to_string()]).expect(1);
    assert_eq!(failed.stdout, "");
    for bad in [r#"{"type": "whole number"}"#, r#"{"$ref": "file:///etc/hostname"}"#, "{"] {
        assert_has(
            machine.rutter(&["run", "Count", "--output-schema", bad]).expect(2).only_error(),
            "schema",
        );
    }
}

#[test]
fn escape_codes_from_a_model_never_reach_progress_or_listings() {
    let machine = Machine::new([
        Reply::say("\x1b]0;owned\x07").and_call("shell", json!({"command": ": \x1b[2J"})),
        Reply::say("Done."),
    ]);
    let progress = machine.rutter(&["run", "\x1b[31mred", "--allow-process"]).expect(0).stderr;
    let id = machine.last_session();
    let listings = [
        &["sessions", "list"][..],
        &["sessions", "show", &id],
        &["watch", &id, "--text", "--until-idle"],
    ];
    for shown in
        listings.map(|args| machine.rutter_bare(args).expect(0).stdout).iter().chain([&progress])
    {
        assert!(shown.contains('\u{fffd}') && !shown.contains(['\x1b', '\x07']), "{shown:?}");
    }
}

#[test]
fn sessions_list_newest_first_by_project_and_can_be_deleted() {
    let machine = Machine::new(std::iter::repeat_n(Reply::say("Done."), 4));
    for (prompt, folder) in [("one", "."), ("two", "."), ("elsewhere", "../home")] {
        machine.run(prompt, &["--cwd", folder]).expect(0);
    }
    let titles = |args: &[&str]| {
        machine
            .report(args)
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["title"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(titles(&["sessions", "list"]), ["elsewhere", "two", "one"]);
    assert_has(machine.rutter(&["resume", "--last"]).expect(1).only_error(), "give it a prompt");
    machine.resume(&["again"]).expect(0);
    assert_eq!(titles(&["sessions", "list", "--here"]), ["two", "one"]);

    let id = machine.last_session();
    machine.rutter_bare(&["sessions", "delete", &id]).expect(0);
    machine.kill_host();
    assert_eq!(titles(&["sessions", "list"]), ["elsewhere", "one"]);
    machine.rutter_bare(&["export", &id]).expect(1);
}

#[test]
fn setup_writes_a_config_once_and_doctor_checks_it() {
    let machine = Machine::new([]);
    assert_eq!([0, 1].map(|_| machine.report(&["setup"])["created"].clone()), [true, false]);
    assert_has(&machine.rutter_bare(&["doctor"]).expect(1).stdout, "rutter trust");
    machine.rutter_bare(&["trust"]).expect(0);
    let report = machine.rutter(&["doctor"]).expect(0).stdout;
    assert_has(&report, ".rutter/config.json");
    assert_has(&report, "scripted, with a window of 1000000 tokens");
    assert_has(&machine.rutter(&["models"]).expect(0).stdout, "scripted  1000000 tokens");
}

#[test]
fn completions_know_the_commands_and_flags() {
    let machine = Machine::new([]);
    for shell in ["bash", "zsh", "fish"] {
        let script = machine.rutter_bare(&["completions", shell]).expect(0).stdout;
        assert!(script.contains("resume") && script.contains("allow-write"), "{shell}");
    }
    assert!(!machine.state().exists());
}

#[test]
fn a_signal_ends_a_run_whose_output_nobody_reads() {
    let machine = Machine::new(
        (0..10).map(|step| Reply::shell(format!("seq {step} 9000"))).chain([endless_command()]),
    );
    let mut child = machine
        .command(&["run", "Go", "--json"])
        .args(ALLOW_ALL)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let grandchild = machine.pid_in("pid");
    signal(child.id().try_into().unwrap(), rustix::process::Signal::TERM);
    wait_until("the command is dead", || !is_alive(grandchild));
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn habits_from_other_agents_get_a_pointer() {
    let machine = Machine::new([Reply::say("Done.")]);
    for (args, tip) in [
        (&["fix the bug"][..], "rutter run"),
        (&["-p", "x"], "rutter run"),
        (&["-c"], "rutter resume"),
    ] {
        assert_has(&machine.rutter_bare(args).expect(2).stderr, tip);
    }
    let unread = with_stdin(&machine, &["run", "Review"], b"A diff").expect(0);
    assert_has(&unread.stderr, "standard input was not read; add `-`");
}
