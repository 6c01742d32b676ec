//! The Context Governor.

use rutter_scripted::{Api, Options, Reply};

use crate::support::*;

const STUB: &str = "Left out to save room";

/// It reads one file of about 3,000 tokens ten times.
fn rereading(api: Api, mode: &str) -> (Machine, Lines) {
    let reads = (0..10).flat_map(|round| {
        [read_file("notes.txt"), Reply::shell(format!("echo {round} >> notes.txt"))]
    });
    let machine = Machine::with(api, Options::default(), reads.chain([Reply::say("Done.")]));
    machine.write("notes.txt", "a line of the notes, of some length\n".repeat(300));
    let lines = machine.run("Go", &["-c", &format!("context.governor={mode}")]).expect(0).lines();
    (machine, lines)
}

fn cache_breaks(machine: &Machine) -> usize {
    machine.model.turns().windows(2).filter(|pair| !pair[1].extends(&pair[0])).count()
}

#[test]
fn superseded_reads_become_stubs_in_batches_and_replay_still_verifies() {
    for api in Api::ALL {
        let (machine, lines) = rereading(api, "on");
        let batches = lines.all("context_governed");
        assert!((1..=3).contains(&batches.len()), "{batches:?}");
        assert_eq!(cache_breaks(&machine), batches.len());
        let results = machine.last_results();
        assert_has(&results[0], STUB);
        assert_has(&results[18], "a line of the notes");
        assert_eq!(machine.model.refusals(), [""; 0]);
        machine.verify_replay();
    }
}

#[tokio::test]
async fn shadow_measures_what_on_would_save_and_changes_no_request() {
    let saved = |lines: &Lines| {
        lines
            .all("context_governed")
            .iter()
            .map(|batch| batch["tokensSaved"].as_u64().unwrap())
            .sum::<u64>()
    };
    let (machine, lines) = rereading(Api::Chat, "shadow");
    assert_eq!(cache_breaks(&machine), 0);
    assert_eq!(saved(&lines), saved(&rereading(Api::Chat, "on").1));
    let report = machine.join(&machine.last_session()).await.slash("context", "").await;
    for reason in [
        "would be a stub",
        "the newest read of its file",
        "your words are never elided",
        "in every request",
    ] {
        assert_has(&report, reason);
    }
    assert_eq!(rereading(Api::Chat, "off").1.all("context_governed").len(), 0);
}

#[test]
fn a_users_instruction_survives_three_compactions_whose_summaries_drop_it() {
    const RULE: &str = "Never touch the vendor folder.";
    for (mode, survives) in [("on", true), ("off", false)] {
        let machine = Machine::new([Reply::say("Understood.")]);
        machine.configure(serde_json::json!({"context": {"governor": mode}}));
        machine.run(RULE, &[]).expect(0);
        for round in 0..3 {
            machine.model.push([Reply::shell("seq 2000"), Reply::say("Done.")]);
            machine.model.push_side([Reply::say(format!("## Goal\nSummary {round}."))]);
            machine.resume(&[&format!("Task {round}")]).expect(0);
            machine.rutter_bare(&["sessions", "compact", &machine.last_session()]).expect(0);
        }
        machine.model.push([Reply::say("Done.")]);
        machine.resume(&["Go on"]).expect(0);
        assert_eq!(machine.export().all("compaction_completed").len(), 3);
        assert_eq!(
            (machine.last_turn().contains("Summary 2."), machine.last_turn().contains(RULE)),
            (true, survives)
        );
        machine.verify_replay();
    }
}
