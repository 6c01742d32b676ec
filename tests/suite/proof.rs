//! Acceptance criteria, which only real results verify and any later change makes stale.

mod outside;

use rutter_core::protocol::{LaunchFlags, RunCommand, RunShell};
use rutter_core::refusal::ErrorCode;
use rutter_scripted::Reply;
use serde_json::{Value, json};

use crate::support::*;

const CHECK: [&str; 4] = ["--criterion", "The tests pass", "--verify", "sh test.sh"];

fn project(replies: impl IntoIterator<Item = Reply>) -> Machine {
    let machine = Machine::new(replies);
    machine.write("test.sh", "echo checked >> log; grep good src/code");
    machine.write("src/code", "good\n");
    machine
}

fn ledger(run: &Finished) -> Value {
    let last: Value = serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(last["type"], "proof_ledger");
    last["ledger"].clone()
}

#[test]
fn the_exit_code_follows_real_results_and_never_the_models_word() {
    let test = || Reply::shell("sh test.sh");
    for (calls, code, status) in [
        (vec![test()], 0, "verified"),
        (vec![write_file("new", "x"), Reply::shell("sh test.sh 2>&1")], 0, "verified"),
        (vec![Reply::shell("echo bad > src/code"), test()], 10, "failed"),
        (vec![Reply::shell("sh test.sh || true")], 11, "not_checked"),
        (vec![Reply::shell("cd src"), test()], 11, "not_checked"),
        (vec![test(), Reply::shell("echo bad > src/code")], 11, "not_checked"),
        (vec![test(), write_file("new", "x")], 11, "not_checked"),
    ] {
        let machine = project(calls.into_iter().chain([Reply::say("All tests pass.")]));
        let ledger = ledger(&machine.run("Go", &CHECK).expect(code));
        assert_eq!(ledger["criteria"][0]["status"], status);
        let claim = json!({"claim": "All tests pass", "criterionId": "c1", "actual": status});
        assert_eq!(ledger["divergences"], if code == 0 { json!([]) } else { json!([claim]) });
    }
}

#[test]
fn a_verified_script_bears_out_a_claim_and_having_no_criteria_is_no_pass() {
    let machine =
        project([Reply::shell("sh check"), Reply::say("All tests pass."), Reply::say("Done.")]);
    machine.write("check", "true");
    assert_eq!(
        ledger(&machine.run("Go", &["--verify", "sh check"]).expect(0))["divergences"],
        json!([])
    );
    assert_has(&machine.run("Go", &["--proof"]).expect(11).stderr, "no criteria");
    machine.model.push([Reply::shell("ls"), Reply::say("All tests pass.")]);
    assert_ne!(ledger(&machine.run("Go", &["--verify", "ls"]).expect(0))["divergences"], json!([]));
}

#[test]
fn a_subagent_that_writes_in_the_same_folder_makes_evidence_stale() {
    use crate::subagents::{job, reader, tasks};
    for (job, code) in [(reader("JOB-A"), 0), (job("JOB-A"), 11)] {
        let machine = project([Reply::shell("sh test.sh"), tasks([job]), Reply::say("Done.")]);
        machine.model.push_for("JOB-A", [write_file("src/code", "bad"), Reply::say("Tried.")]);
        machine.run("Go", &CHECK).expect(code);
    }
}

#[test]
fn without_snapshots_any_command_but_a_check_makes_evidence_stale() {
    let commands = ["true", "ls", "sh test.sh", "test -d src"].map(Reply::shell);
    let machine = project(commands.into_iter().chain([Reply::say("Done.")]));
    machine.configure(json!({"snapshots": {"enabled": false}}));
    let checks = ["--verify", "true", "--verify", "sh test.sh", "--verify", "test -d src"];
    let ledger = ledger(&machine.run("Go", &checks).expect(11));
    assert_eq!(
        (&ledger["criteria"][0]["stale"], &ledger["summary"]["verified"]),
        (&json!(true), &json!(2))
    );
}

#[test]
fn the_model_is_told_its_criteria_and_each_change_to_them() {
    let machine = project([
        Reply::shell("sh test.sh"),
        write_file("notes.md", "out of scope"),
        Reply::shell("echo good too >> src/code"),
        Reply::say("Done."),
    ]);
    let criteria = json!([
        {"text": "It works", "scope": ["src"], "verifier": {"kind": "command", "command": "sh test.sh", "outputPattern": "^good$"}},
        {"text": "It has notes", "verifier": {"kind": "file", "path": "notes.md", "pattern": "scope"}},
    ]);
    machine.write("proof.json", format!("\u{feff}{criteria}\r\n"));
    let lines = machine.run("Go", &["--proof-file", "proof.json"]).expect(11).lines();
    let turns = machine.model.turns();
    let told = |turn: usize| {
        turns[turn]
            .user_texts()
            .into_iter()
            .rfind(|text| text.contains("<acceptance_criteria>"))
            .unwrap()
    };
    assert_has(
        &told(0),
        "c1 (required): It works | run `sh test.sh`, printing `^good$` | not checked",
    );
    assert_has(&told(0), "failed: the file does not exist");
    assert_has(&told(2), "verified: exit code 0");
    assert_has(&told(2), "verified: the file matches");
    assert_has(&told(3), "stale: src/code changed");
    assert!(turns.windows(2).all(|pair| pair[1].extends(&pair[0])));
    assert_eq!(lines.field("evidence_recorded", "criterionId"), ["c2", "c1", "c2"]);
    machine.rutter_bare(&["replay", &machine.last_session(), "--verify"]).expect(0);
}

#[test]
fn a_verify_belongs_to_the_criterion_before_it_and_bad_criteria_start_nothing() {
    let machine = project([Reply::say("Done.")]);
    machine.write("bad.json", r#"[{"text": "x", "verifier": {"kind": "file", "path": "../x"}}]"#);
    machine.write(
        "slip.json",
        r#"[{"text": "x", "verifier": {"kind": "file", "path": "x", "patern": "y"}}]"#,
    );
    machine.write(
        "astray.json",
        r#"[{"text": "x", "verifier": {"kind": "file", "path": "x"}, "pattern": "y"}]"#,
    );
    for (args, problem) in [
        (["--proof-file", "astray.json"], "belongs inside"),
        (["--proof-file", "slip.json"], "no \"patern\", only path, sha256, pattern"),
        (["--criterion", " "], "text needs 1 to"),
        (["--proof-file", "bad.json"], "inside the project"),
        (["--proof-file", "test.sh"], "not a JSON list"),
    ] {
        assert_has(&machine.run("Go", &args).expect(2).stderr, problem);
    }
    let args =
        ["run", "Go", "--criterion", "A", "--criterion", "B", "--verify", "b", "--verify", "c"];
    let run = machine.rutter(&args).expect(11);
    assert_eq!(run.stdout, "Done.\n");
    assert_has(
        &run.stderr,
        "  ? c1 A (awaiting review)\n  ○ c2 B [b] (not checked)\n  ○ c3 The command succeeds [c]",
    );
}

#[tokio::test]
async fn the_user_settles_criteria_and_a_crash_casts_doubt_on_them() {
    let machine = project([endless_command()]);
    let flags = LaunchFlags { allow_write: true, allow_process: true, ..LaunchFlags::default() };
    let mut client = machine.client_with(flags).await;
    let proof = async |client: &Client, args: &str| {
        let (name, args) = ("proof".to_owned(), args.to_owned());
        let command = RunCommand { request_id: "r".into(), name, args };
        let result = client.run_command(Some(&client.session), &command).await;
        result.map(|result| result.text.unwrap()).map_err(|error| error.code().unwrap())
    };
    for args in ["add It works -- sh test.sh", "add It works -- sh test.sh", "add It looks *right*"]
    {
        proof(&client, args).await.unwrap();
    }
    for (edit, shown) in [
        ("It runs -- true", "It runs"),
        ("-- false", "It runs"),
        ("It works -- sh test.sh", "It works"),
    ] {
        let report = proof(&client, &format!("edit c1 {edit}")).await.unwrap();
        assert!(report.contains(shown) && !report.contains(" -- "), "{report}");
        assert_has(&report, edit.rsplit("-- ").next().unwrap());
    }
    assert_eq!(proof(&client, "accept c1").await, Err(ErrorCode::ValidationFailed));
    assert_eq!(proof(&client, "na c1").await, Err(ErrorCode::ValidationFailed));
    assert_eq!(proof(&client, "remove c9").await, Err(ErrorCode::NotFound));
    assert_has(&proof(&client, "na c1 no runner").await.unwrap(), "not applicable: no runner");
    proof(&client, "reopen c1").await.unwrap();
    client
        .run_shell(&client.session, &RunShell { command: "sh test.sh".to_owned() })
        .await
        .unwrap();
    client.wait_for("run_completed").await;
    let report = proof(&client, "accept c2").await.unwrap();
    assert_has(&report, "2 of 2 verified");
    assert_has(&report, r"It looks \*right\*");

    client.say("go").await;
    machine.pid_in("pid");
    machine.kill_host();
    let client = machine.join(&client.session).await;
    let report = proof(&client, "").await.unwrap();
    assert_has(&report, "0 of 2 verified, 1 not checked, 1 awaiting review");
    assert_has(&client.proof(&client.session).await.unwrap().document(), "```\ngood\n```");
}
