//! What one session leaves to the next.

use rutter_core::protocol::LaunchFlags;
use rutter_scripted::Reply;
use serde_json::json;

use crate::support::*;

const FACT: &str = "Staging deploys go through the quayside bastion";

fn having_saved(arguments: serde_json::Value) -> (Machine, String) {
    let machine = Machine::new([Reply::call("memory_save", arguments), Reply::say("Noted.")]);
    machine.run("Remember this", &[]).expect(0);
    let id =
        machine.last_results()[0].trim_start_matches("Saved as ").trim_end_matches('.').to_owned();
    (machine, id)
}

fn is_recalled(machine: &Machine, args: &[&str]) -> bool {
    machine.model.push([Reply::say("Hello.")]);
    machine.run("How do I deploy?", args).expect(0);
    machine.last_turn().contains("quayside")
}

#[test]
fn a_memory_reaches_another_sessions_request_even_after_its_index_is_lost() {
    let (machine, _) = having_saved(json!({"content": FACT, "type": "Discovery"}));
    assert!(is_recalled(&machine, &[]));
    machine.verify_replay();

    machine.rutter_bare(&["host", "stop"]);
    let indexes: Vec<_> = std::fs::read_dir(machine.state())
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| text(path).contains("memor"))
        .collect();
    assert!(!indexes.is_empty());
    indexes.iter().for_each(|path| std::fs::write(path, "not a database").unwrap());
    assert!(is_recalled(&machine, &[]));

    assert!(!is_recalled(&machine, &["-c", "builtinPlugins.memory.enabled=false"]));
    assert!(!machine.last_turn().contains("memory_save"));
}

#[test]
fn only_a_personal_memory_reaches_another_project() {
    for (scope, reaches) in [("project", false), ("personal", true)] {
        let (mut machine, _) = having_saved(json!({"content": FACT, "scope": scope}));
        machine.project = machine.project.with_file_name("other");
        machine.write(".git/HEAD", "");
        assert_eq!(is_recalled(&machine, &[]), reaches);
    }
}

#[tokio::test]
async fn a_forgotten_memory_is_never_recalled_or_found_and_gc_erases_it() {
    let (machine, id) = having_saved(json!({"content": FACT}));
    let client = machine.client().await;
    client.slash("memory", &format!("pin {id}")).await;
    assert_has(&client.slash("memory", "bastion").await, "pinned");
    client.slash("memory", &format!("forget {id}")).await;
    assert_has(&client.slash("memory", "bastion").await, "No memory matches");
    drop(client);

    machine.rutter_bare(&["host", "stop"]);
    assert!(!is_recalled(&machine, &[]));
    assert_eq!(machine.report(&["gc"])["memoriesErased"], 1);
    assert!(!is_recalled(&machine, &[]));
}

#[tokio::test]
async fn recall_keeps_to_its_budget_with_the_pinned_first() {
    let (machine, id) = having_saved(json!({"content": FACT}));
    let client = machine.client().await;
    client.slash("memory", &format!("pin {id}")).await;
    for number in 0..60 {
        client
            .slash("memory", &format!("save Deploy note {number}: {}", "long ".repeat(100)))
            .await;
    }
    assert!(is_recalled(&machine, &["-c", "builtinPlugins.memory.injectBudgetTokens=300"]));
    let recalled = machine
        .export()
        .all("session_context_injected")
        .into_iter()
        .find(|data| data.to_string().contains("quayside"))
        .unwrap()["text"]
        .clone();
    assert!(recalled.as_str().unwrap().len() <= 1_200);
}

#[test]
fn a_compaction_leaves_memories_for_later_sessions() {
    let machine = Machine::new([Reply::shell("seq 2000"), Reply::say("Done.")]);
    machine.model.push_side([Reply::say(format!(
        "## Goal\nCount.\n## Worth remembering\n- [config] Deploys: {FACT}"
    ))]);
    machine.run("Count", &[]).expect(0);
    machine.rutter_bare(&["sessions", "compact", &machine.last_session()]).expect(0);
    assert!(is_recalled(&machine, &[]));
}

/// With the id of the interactive session that did.
async fn having_written_a_script() -> (Machine, String) {
    let machine =
        Machine::new([write_file("deploy.sh", "true"), Reply::say("Wrote the quayside script.")]);
    let mut client =
        machine.client_with(LaunchFlags { allow_write: true, ..LaunchFlags::default() }).await;
    client.say("Write the deploy script").await;
    client.wait_for("run_completed").await;
    (machine, client.session.to_string())
}

#[tokio::test]
async fn a_session_that_changed_files_leaves_a_summary_which_goes_with_it() {
    let (machine, session) = having_written_a_script().await;
    assert!(is_recalled(&machine, &[]));
    machine.rutter_bare(&["sessions", "delete", &session]).expect(0);
    assert!(!is_recalled(&machine, &[]));
}

#[tokio::test]
async fn work_that_was_forked_away_or_undone_is_not_recalled_as_done() {
    let (machine, session) = having_written_a_script().await;
    let prompt = machine.export().0.iter().find(|line| line["type"] == "input_delivered").unwrap()
        ["seq"]
        .to_string();
    let fork = machine.report(&["fork", &session, "--before", &prompt]);
    machine.model.push([Reply::say("Done.")]);
    machine.rutter(&["resume", fork["id"].as_str().unwrap(), "Write the deploy script"]).expect(0);
    assert!(!machine.last_turn().contains("quayside"));

    assert!(is_recalled(&machine, &[]));
    machine.rutter_bare(&["rewind", &session, "--undo", "--yes"]).expect(0);
    assert!(!is_recalled(&machine, &[]) && machine.last_turn().contains("rewound this session"));
}
