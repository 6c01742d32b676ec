//! Stores and exports that earlier versions wrote, in `tests/fixtures`. Every version must take them.

mod recording;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::damage::{Timelines, timelines};
use crate::support::*;

/// Each holds `store.tar.gz`, and `export.jsonl` with all the sessions in that store.
fn fixtures() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let mut folders = Vec::from_iter(root.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    folders.retain(|folder| folder.is_dir());
    assert!(!folders.is_empty());
    folders
}

fn recorded(fixture: &Path) -> Timelines {
    timelines(&fs::read_to_string(fixture.join("export.jsonl")).unwrap())
}

/// The fixtures grow older, and their snapshots must not expire.
fn keeper() -> Machine {
    let machine = Machine::new([]);
    machine.configure(
        json!({"snapshots": {"retentionDays": 100_000}, "analysis": {"retentionDays": 100_000}}),
    );
    machine
}

fn with_store(fixture: &Path) -> Machine {
    let machine = keeper();
    fs::create_dir_all(machine.state()).unwrap();
    let (archive, state) = (text(&fixture.join("store.tar.gz")), text(&machine.state()));
    Running::start(&mut machine.program("tar", &["-xzf", &archive, "-C", &state]))
        .finish()
        .expect(0);
    machine
}

fn check_whole_and_usable(machine: &Machine, recorded: &Timelines) {
    let report = machine.doctor();
    assert!(report.is_sound() && !report.text().contains("expired"), "{}", report.text());
    assert!(machine.all_timelines(0) == *recorded);
    // A subagent is in no list, and is verified with its parent.
    let roots = recorded.iter().filter(|(_, events)| events[0]["data"]["parent"].is_null());
    let listed = machine.report(&["sessions", "list"]);
    assert_eq!(listed.as_array().unwrap().len(), roots.clone().count());
    roots.for_each(|(session, _)| machine.verify_and_resume(session));
    assert_eq!(machine.model.refusals(), [""; 0]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the sessions work in /srv")]
fn every_store_opens_whole_lists_verifies_and_resumes() {
    for fixture in fixtures() {
        check_whole_and_usable(&with_store(&fixture), &recorded(&fixture));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the sessions work in /srv")]
fn every_store_is_as_whole_after_a_repair_and_a_collection() {
    for fixture in fixtures() {
        let machine = with_store(&fixture);
        fs::write(machine.state().join("store/format"), "damaged").unwrap();
        assert!(!machine.doctor().is_sound());
        machine.repair();
        machine.rutter_bare(&["gc"]).expect(0);
        check_whole_and_usable(&machine, &recorded(&fixture));
    }
}

#[test]
fn every_export_imports_whole_lists_verifies_and_resumes() {
    for fixture in fixtures() {
        let machine = keeper();
        machine.rutter_bare(&["import", &text(&fixture.join("export.jsonl"))]).expect(0);
        check_whole_and_usable(&machine, &recorded(&fixture));
    }
}

#[test]
fn every_event_in_them_can_still_be_read() {
    for line in fixtures().iter().flat_map(|fixture| recorded(fixture).into_values().flatten()) {
        let kind = line["type"].as_str().unwrap();
        let event = rutter_core::event::Event::decode(kind, &line["data"]);
        assert!(matches!(event, Ok(Some(_))), "{line}: {event:?}");
    }
}
