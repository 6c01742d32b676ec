//! `rutter gc`, and the retention of snapshots.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rutter_core::event::Decision;
use rutter_core::protocol::{Collect, Fork, Prompt, RunCommand};
use rutter_scripted::{Gate, Reply};
use serde_json::{Value, json};

use crate::browsing::http::Browser;
use crate::support::*;

const SECRET: &str = "xylophone-secret";
const DAY: Duration = Duration::from_secs(24 * 3600);

/// The files at or under `path` that hold these bytes.
fn holders(path: &Path, wanted: impl AsRef<[u8]> + Copy) -> Vec<PathBuf> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|entry| holders(&entry.unwrap().path(), wanted)).collect();
    }
    let (content, wanted) = (fs::read(path).unwrap_or_default(), wanted.as_ref());
    let holds = content.windows(wanted.len()).any(|window| window == wanted);
    holds.then(|| path.to_owned()).into_iter().collect()
}

#[track_caller]
fn assert_erased(machine: &Machine, wanted: impl AsRef<[u8]> + Copy) {
    assert_eq!(holders(&machine.state(), wanted), Vec::<PathBuf>::new());
}

fn is_blob(machine: &Machine, content: &str) -> bool {
    !holders(&machine.state().join("store/blobs"), content).is_empty()
}

fn items(machine: &Machine, path: &str) -> usize {
    Browser::attach(machine, json!({})).get(path).ok()["items"].as_array().unwrap().len()
}

async fn slash_gc(client: &Client, args: &str) -> Result<String, rutter_client::Error> {
    let command = RunCommand { request_id: "gc".into(), name: "gc".into(), args: args.into() };
    Ok(client.run_command(None, &command).await?.text.unwrap())
}

#[tokio::test]
async fn no_byte_of_a_deleted_session_stays_and_other_work_goes_on() {
    let gate = Gate::new();
    let machine = Machine::new([
        write_file("note", SECRET),
        Reply::shell("cat note; rm note; seq 200000 | tee numbers"),
        Reply::say(format!("It was {SECRET}.")),
        Reply::say("Second."),
        Reply::say("Not disturbed.").held(&gate),
        Reply::say("Seen."),
    ]);
    let (state, mut doomed) = (machine.state(), machine.client().await);
    let (picture, upload) = (png(7, 7), png(9, 9));
    let attachments = vec![doomed.put_image(picture.clone()).await.unwrap().hash];
    let prompt = Prompt { attachments, ..Prompt::new("first".into(), format!("keep {SECRET}")) };
    doomed.prompt(&doomed.session, &prompt).await.unwrap();
    doomed.decide(Decision::Once).await;
    doomed.decide(Decision::Once).await;
    doomed.wait_for("run_completed").await;
    doomed.say("again").await;
    doomed.wait_for("run_completed").await;
    assert_eq!(items(&machine, &format!("/search?q={SECRET}")), 1);
    let typed = [json!({"text": format!("keep {SECRET}")}), json!({"text": "other"})];
    fs::write(state.join("history.jsonl"), format!("{}\n{}\n", typed[0], typed[1])).unwrap();
    for place in
        ["store/events", "store/blobs", "snapshots", "search.db", "output", "history.jsonl"]
    {
        assert_ne!(holders(&state.join(place), SECRET).len(), 0, "{place}");
    }

    let mut other = machine.client().await;
    other.say("work on").await;
    machine.model.wait_for_turns(5);
    let attachments = vec![other.put_image(upload).await.unwrap().hash];
    let events = doomed.events(&doomed.session, 0).await.unwrap().items.len() + 1;
    machine.rutter_bare(&["sessions", "delete", &doomed.session]).expect(0);
    assert_has(machine.rutter_bare(&["gc", "--read-only"]).expect(1).only_error(), "--read-only");
    assert_has(&slash_gc(&other, "").await.unwrap(), "`/gc now` would erase");
    assert_has(&slash_gc(&other, "all").await.unwrap_err().to_string(), "/gc now");
    let preview = machine.report(&["gc", "--dry-run"]);
    assert_eq!((&preview["applied"], &preview["bytesAfter"]), (&json!(false), &Value::Null));
    assert_ne!(holders(&state.join("store"), &picture).len(), 0);

    let done = machine.report(&["gc"]);
    for field in ["sessionsErased", "eventsErased", "unused", "sessionsKept", "blobsKept"] {
        assert_eq!(done[field], preview[field], "{field}");
    }
    assert_eq!([&done["sessionsErased"], &done["sessionsKept"]], [1, 1]);
    // Its summary in memory was saved after each of two runs, and then forgotten.
    assert_eq!([&done["eventsErased"], &done["memoriesErased"]], [events + 3, 1]);
    assert!(done["bytesAfter"].as_u64().unwrap() < done["bytesBefore"].as_u64().unwrap());
    assert_erased(&machine, SECRET);
    assert_erased(&machine, &picture);
    assert_erased(&machine, &doomed.session);
    assert_eq!(fs::read_to_string(state.join("history.jsonl")).unwrap(), format!("{}\n", typed[1]));

    gate.open();
    other.wait_for("run_completed").await;
    let prompt = Prompt { attachments, ..Prompt::new("look".into(), "look") };
    other.prompt(&other.session, &prompt).await.unwrap();
    other.wait_for("run_completed").await;
    machine.kill_host();
    machine.rutter_bare(&["replay", &other.session, "--verify"]).expect(0);
    assert_eq!(items(&machine, "/search?q=disturbed"), 1);
    assert_has(&machine.rutter_bare(&["gc"]).expect(0).stdout, "nothing to erase");
}

#[tokio::test]
async fn a_fork_keeps_what_it_shares_with_an_erased_parent_until_it_goes_too() {
    let machine = Machine::new(["One.", "Two.", SECRET, "Fork."].map(Reply::say));
    let mut parent = machine.client().await;
    for prompt in ["shared one", "shared two"] {
        parent.say(prompt).await;
        parent.wait_for("run_completed").await;
    }
    let child = parent.fork(&parent.session, &Fork::default()).await.unwrap().session.id;
    let grandchild = parent.fork(child.as_str(), &Fork::default()).await.unwrap().session.id;
    parent.say("own").await;
    parent.wait_for("run_completed").await;
    let mut fork = machine.join(grandchild.as_str()).await;
    let events = fork.events(&fork.session, 0).await.unwrap().items;

    for id in [&parent.session, child.as_str()] {
        parent.delete_session(id).await.unwrap();
        assert_has(&slash_gc(&fork, "now").await.unwrap(), "**Deleted sessions:** 1 ");
        assert_erased(&machine, SECRET);
        assert_eq!(fork.events(&fork.session, 0).await.unwrap().items, events);
    }
    fork.say("go on").await;
    fork.wait_for("run_completed").await;
    machine.kill_host();
    machine.rutter_bare(&["replay", &fork.session, "--verify"]).expect(0);
    assert_eq!(machine.report(&["sessions", "list"]).as_array().unwrap().len(), 1);
    assert_eq!(items(&machine, &format!("/sessions/{}/runs", fork.session)), 3);

    machine.rutter_bare(&["sessions", "delete", &fork.session]).expect(0);
    assert_eq!(machine.report(&["gc"])["blobsKept"]["count"], 0);
    assert_erased(&machine, "shared one");
}

#[tokio::test]
async fn an_erased_session_can_be_imported_again_while_it_is_still_watched() {
    let machine =
        Machine::new([write_file("note", SECRET), Reply::say("One."), Reply::say("Two.")]);
    machine.run("first", &[]).expect(0);
    let id = machine.last_session();
    machine.write("saved.jsonl", machine.rutter_bare(&["export", &id]).expect(0).stdout);
    machine.rutter_bare(&["import", "saved.jsonl"]).expect(0);
    let mut watcher = machine.join(&id).await;
    watcher.delete_session(&id).await.unwrap();
    watcher.wait_for("session_deleted").await;
    watcher.collect(&Collect::default()).await.unwrap();
    assert_erased(&machine, SECRET);

    machine.rutter_bare(&["import", "saved.jsonl"]).expect(0);
    let mut client = machine.join(&id).await;
    client.say("second").await;
    // It has the seq that the deletion had.
    client.wait_for("session_imported").await;
    client.wait_for("run_completed").await;
    machine.rutter_bare(&["replay", &id, "--verify"]).expect(0);

    client.delete_session(&id).await.unwrap();
    client.collect(&Collect::default()).await.unwrap();
    assert_erased(&machine, &id);
}

#[test]
fn snapshots_expire_by_the_users_own_settings_once_a_day_or_when_asked() {
    let writes = |name| [write_file(name, &format!("snapshot-of{name}")), Reply::say("Done.")];
    let machine = Machine::new([writes("a"), writes("b")].into_iter().flatten());
    machine.run("write a", &[]).expect(0);
    let mark = machine.state().join("swept");
    wait_until("the first sweep has begun", || mark.exists());
    machine.write(".rutter/config.json", json!({"snapshots": {"retentionDays": 0}}).to_string());
    assert_eq!(machine.report(&["gc", "--trust-project"])["expired"]["count"], 0);
    fs::remove_dir_all(machine.project.join(".rutter")).unwrap();

    machine.configure(json!({"snapshots": {"maxStoreMb": 0}}));
    machine.run("write b", &[]).expect(0);
    assert_eq!(machine.report(&["gc", "--dry-run"])["expired"], json!({"count": 2, "bytes": 24}));
    machine.configure(json!({"snapshots": {"retentionDays": 0}}));
    let abandoned = machine.state().join("snapshots/abandoned");
    fs::create_dir(&abandoned).unwrap();
    for path in [&mark, &abandoned] {
        File::open(path).unwrap().set_modified(SystemTime::now() - DAY).unwrap();
    }
    machine.model.push([Reply::say("Nothing to write.")]);
    machine.run("a day later", &[]).expect(0);
    wait_until("the contents have expired", || !is_blob(&machine, "snapshot-of"));
    assert!(!abandoned.exists());

    machine.model.push(writes("c"));
    machine.run("write c", &[]).expect(0);
    assert!(is_blob(&machine, "snapshot-ofc"));
    assert_eq!(machine.report(&["gc"])["expired"]["count"], 1);
    assert!(!is_blob(&machine, "snapshot-ofc"));
    let id = machine.last_session();
    machine.rutter_bare(&["replay", &id, "--verify"]).expect(0);
    machine.rutter_bare(&["export", &id]).expect(0);
}
