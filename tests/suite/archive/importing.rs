//! A session that travels between stores.

use std::fs::{self, File};

use rutter_core::event::Decision;
use rutter_core::id::Digest;
use rutter_scripted::Reply;
use serde_json::{Value, json};

use super::{events, push, with_blobs_and_events, with_events};
use crate::support::*;

#[test]
fn a_session_goes_there_and_back_and_a_divergent_copy_is_refused() {
    let here = Machine::new([read_file("picture.png"), Reply::say("One."), Reply::say("Two.")]);
    here.write("picture.png", png(4, 4));
    here.run("first", &[]).expect(0);
    let id = here.last_session();
    let short = here.exported(&[&id]);
    here.resume(&["second"]).expect(0);
    let long = here.exported(&[&id]);

    let there = Machine::new([Reply::say("Three."), Reply::say("Four.")]);
    let outcome = |machine: &Machine, text: &str| {
        let report: Value =
            serde_json::from_str(&machine.import(text, &["--json"]).expect(0).stdout).unwrap();
        assert_eq!(report[0]["session"]["workspace"], json!(machine.project));
        assert_eq!(machine.listed().len(), 1);
        report[0]["outcome"].as_str().unwrap().to_owned()
    };
    assert_eq!(outcome(&there, &format!("\u{feff}{}", short.replace('\n', "\r\n\r\n"))), "added");
    assert_eq!(outcome(&there, &short), "unchanged");
    let (_served, browser) = there.browse(&[]);
    let search = || browser.get("/api/search?q=Two.").ok()["items"].clone();
    assert_eq!(search(), json!([]));
    assert_eq!(outcome(&there, &long), "extended");
    assert_eq!(outcome(&there, &short), "unchanged");
    assert_eq!(search()[0]["session"]["id"], *id);
    assert_eq!(events(&there.exported(&[&id])), events(&long));
    there.rutter_bare(&["replay", &id, "--verify"]).expect(0);

    // The first store's actor is still loaded, and must go on from the events that came back.
    assert_eq!(there.resume(&["third"]).expect(0).lines().all("session_imported").len(), 1);
    assert_eq!(outcome(&here, &there.exported(&[&id])), "extended");
    here.model.push([Reply::say("Five.")]);
    here.resume(&["fifth"]).expect(0);
    assert_has(&here.rutter_bare(&["replay", &id, "--request", "5"]).expect(0).stdout, "Three.");
    here.rutter_bare(&["replay", &id, "--verify"]).expect(0);

    there.resume(&["fourth"]).expect(0);
    let (own, divergent) = (there.exported(&[&id]), here.exported(&[&id]));
    assert_has(there.import(&divergent, &[]).expect(1).only_error(), "went on differently here");
    assert_eq!(there.exported(&[&id]), own);
    let compared = there.rutter_bare(&["diff", &id, "in.jsonl"]);
    assert_has(&compared.stdout, "fifth");
    assert_has(&compared.stderr, "Both have one id");

    there.rutter_bare(&["sessions", "delete", &id]).expect(0);
    assert_has(there.import(&divergent, &[]).expect(1).only_error(), "rutter gc");
    there.rutter_bare(&["gc"]).expect(0);
    assert_eq!(outcome(&there, &divergent), "added");
    assert_eq!(events(&there.exported(&[&id])), events(&divergent));
}

#[tokio::test]
async fn an_import_brings_no_grant_or_pending_work_to_life() {
    let here = Machine::new([Reply::shell("echo one"), write_file("planted", "x")]);
    let mut client = here.client().await;
    client.say("go").await;
    client.decide(Decision::Session).await;
    client.wait_for("approval_requested").await;
    client.say("and more").await;
    let (id, export) = (client.session.clone(), here.exported(&[&client.session]));

    let there = Machine::new([Reply::shell("echo two")]);
    there.import(&export, &[]).expect(0);
    there.kill_host();
    let session = &there.listed()[0];
    assert_eq!((&session["status"], &session["queuedInputs"]), (&json!("idle"), &json!(0)));
    assert_eq!(events(&there.exported(&[&id])), events(&export));
    there.rutter_bare(&["resume", &id, "where to?"]).expect(1);
    assert_eq!(here.model.turns().len(), 2, "the file's address is not used");

    let mut client = there.join(&id).await;
    client.say("again").await;
    assert_eq!(client.wait_for("approval_requested").await["name"], "shell");
    assert_eq!(there.read("planted"), "");
    assert!(!there.model.turns()[0].contains("and more"));
}

#[test]
fn a_backup_holds_forks_large_blobs_and_events_from_the_future() {
    let here = Machine::new([Reply::say("One.")]);
    let nothing = here.exported(&["--all"]);
    assert_has(&here.import(&nothing, &[]).expect(0).stderr, "no sessions");
    here.run("first", &[]).expect(0);
    let parent = here.last_session();
    let content = "large\n".repeat(300_000);
    let longer = with_blob(&here.exported(&[&parent]), &content);
    assert_has(&here.import(&longer, &[]).expect(0).stdout, "extended by 2 events");
    let fork = here.rutter_bare(&["fork", &parent]).expect(0).stdout.trim().to_owned();

    let there = Machine::new([]);
    there.write("backup.jsonl", here.exported(&["--all"]));
    let backup = File::open(there.project.join("backup.jsonl")).unwrap();
    let restored = Running::start(there.bare(&["import", "-", "--keep-folders"]).stdin(backup));
    assert_eq!(restored.finish().expect(0).stdout.matches("added").count(), 2);
    assert!(there.listed().iter().all(|session| session["workspace"] == json!(here.project)));
    for id in [&parent, &fork] {
        let export = there.exported(&[id]);
        assert_eq!(events(&export), events(&here.exported(&[id])));
        assert_has(&export, r#""data":{"novel":[1.5,null]}"#);
        assert_eq!(export.matches(r#""retention":"expirable""#).count(), 3);
    }
    assert_has(there.rutter_bare(&["replay", "backup.jsonl"]).expect(1).only_error(), "holds 2");
}

/// Adds a change to a file whose earlier content has expired, and an event of an unknown type.
fn with_blob(export: &str, content: &str) -> String {
    let (before, after) = (Digest::of("expired"), Digest::of(content));
    let state = |hash: &Digest| json!({"sha256": hash, "bytes": 1, "mode": 0o644});
    let file = json!({"path": "a", "before": state(&before), "after": state(&after), "added": 1, "removed": 1});
    with_blobs_and_events(export, &[content], |lines| {
        push(lines, "files_changed", json!({"asOfSeq": 2, "files": [file]}));
        lines.last_mut().unwrap().blobs = vec![before, after];
        push(lines, "from_the_future", json!({"novel": [1.5, null]}));
    })
}

#[test]
fn the_next_host_finishes_an_import_that_a_killed_one_had_accepted() {
    let here = Machine::new([Reply::say("One.")]);
    here.run("first", &[]).expect(0);
    let id = here.last_session();
    let export = with_events(&here.exported(&[&id]), |lines| {
        (0..10_000).for_each(|number| push(lines, "from_the_future", json!(number)));
    });

    let there = Machine::new([]);
    there.write("in.jsonl", &export);
    there.listed();
    let (host, spool) = (there.host_pid().unwrap(), there.state().join("imports"));
    let mut import = Running::start(&mut there.bare(&["import", "in.jsonl"]));
    wait_until("the file is accepted", || {
        spool.join("plan.json").exists() || import.child.try_wait().unwrap().is_some()
    });
    signal(host, rustix::process::Signal::KILL);
    wait_until("the host is dead", || !is_alive(host));
    fs::write(spool.join(".tmpleftover"), "half an upload").unwrap();

    assert_eq!(there.listed()[0]["imported"], true);
    assert!(!spool.exists());
    assert!(events(&there.exported(&[&id])) == events(&export));
}

#[test]
fn looking_at_a_file_leaves_the_users_store_alone() {
    let here = Machine::new([Reply::say("One.")]);
    here.run("first", &[]).expect(0);
    let id = here.last_session();
    let sent = here.rutter_bare(&["replay", &id, "--request", "1"]).expect(0).stdout;

    let there = Machine::new([]);
    there.write("run", here.exported(&[&id]));
    let shown = there.rutter_bare(&["replay", "run", "--request", "1", "--read-only"]).expect(0);
    assert_eq!(shown.stdout, sent);
    let missing = there.rutter_bare(&["replay", "gone.jsonl"]).expect(2);
    assert_has(missing.only_error(), "gone.jsonl: there is no such file");
    assert!(!there.state().exists());
    assert_eq!(fs::read_dir(&there.env["TMPDIR"]).unwrap().count(), 0);
}

#[test]
fn a_backup_of_several_projects_that_joins_one_says_how_to_keep_them_apart() {
    let (here, there) = (Machine::new([Reply::say("One."), Reply::say("Two.")]), Machine::new([]));
    here.write_at_home("second/note", "x");
    here.run("Go", &[]).expect(0);
    here.run("Go", &["--cwd", &text(&here.home.join("second"))]).expect(0);
    let backup = here.exported(&["--all"]);
    assert_has(&there.import(&backup, &[]).expect(0).stderr, "from 2 folders");
    for session in there.listed() {
        there.rutter_bare(&["sessions", "delete", session["id"].as_str().unwrap()]).expect(0);
    }
    there.rutter_bare(&["gc"]).expect(0);
    assert_eq!(there.import(&backup, &["--keep-folders"]).expect(0).stderr, "");
    assert!(there.listed().iter().any(|session| session["workspace"] == json!(here.project)));
}
