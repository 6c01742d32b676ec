//! Keeping a long session within the model's window.

use rutter_scripted::{Api, Options, Reply};
use serde_json::json;

use crate::support::*;

const SUMMARY: &str = "## Goal\nThe summary.\n## Next steps\nGo on.";

fn with_window(api: Api, tokens: u64, replies: impl IntoIterator<Item = Reply>) -> Machine {
    let machine =
        Machine::with(api, Options { context_window: Some(tokens), ..Options::default() }, replies);
    machine.model.push_side(std::iter::repeat_n(Reply::say(SUMMARY), 5));
    machine
}

/// A command that prints about this many tokens.
fn printing(name: &str, tokens: usize) -> Reply {
    Reply::shell(format!("yes '{name:.<39}' | head -n {}", tokens / 10)).thinking(name)
}

#[test]
fn k3_r3_compaction_keeps_the_request_the_instructions_and_open_tasks() {
    for api in Api::ALL {
        let todos = json!({"todos": [{"content": "closed task", "status": "completed"}, {"content": "open task", "status": "pending"}]});
        let machine =
            with_window(api, 12_000, [Reply::say("Pushed."), Reply::call("todo_write", todos)]);
        machine
            .model
            .push(["one", "two", "three", "four", "five"].map(|name| printing(name, 2_000)));
        machine.model.push([Reply::say("Done.")]);
        machine.write("AGENTS.md", "project rule");
        machine.run("Push to main", &[]).expect(0);
        let lines = machine.resume(&["Now rename it, word for word"]).expect(0).lines();

        let compacted = lines.only("compaction_completed");
        assert!(compacted["after"].as_u64() < compacted["before"].as_u64());
        assert!(machine.model.side_calls()[0].contains("Push to main"));
        let last = machine.model.turns().pop().unwrap();
        for kept in [
            "The summary.",
            "Now rename it, word for word",
            "project rule",
            "open task",
            "five...",
            "Working folder",
        ] {
            assert!(last.contains(kept), "{api:?} lost {kept}");
        }
        assert!(
            !last.contains("Push to main")
                && !last.contains("closed task")
                && !last.contains("one...")
        );
        assert_eq!(machine.model.refusals(), [""; 0]);
    }
}

#[test]
fn k1_one_result_past_the_window_is_clipped_before_it_is_sent() {
    let machine = with_window(Api::Chat, 6_000, [printing("huge", 7_000), Reply::say("Done.")]);
    machine.run("Go", &[]).expect(0).lines().only("context_reduced");
    assert_has(&machine.last_results()[0], "bytes left out");
    assert_eq!(machine.model.refusals(), [""; 0]);
}

#[test]
fn k1_a_failed_summary_keeps_the_history_and_says_so() {
    let replies = [printing("one", 4_000), printing("two", 4_400), Reply::say("Done.")];
    let machine = Machine::with(
        Api::Chat,
        Options { context_window: Some(13_000), ..Options::default() },
        replies,
    );
    machine.model.push_side([Reply::error(400, "no summaries today")]);
    let finished = machine.rutter(&["run", "Go", "--allow-process"]).expect(0);
    assert_has(&finished.stderr, "compaction failed, so the history is unchanged");
    assert!(machine.model.turns().windows(2).all(|pair| pair[1].extends(&pair[0])));
}

#[test]
fn k1_a_window_that_only_the_providers_refusal_reveals_is_compacted_to() {
    let options =
        Options { context_window: Some(9_000), advertise_window: false, ..Options::default() };
    let replies = ["one", "two", "three", "four"].map(|name| printing(name, 2_000));
    let machine =
        Machine::with(Api::Chat, options, replies.into_iter().chain([Reply::say("Done.")]));
    let lines = machine.run("Go", &["-c", "limits.maxOutputTokens=200"]).expect(0).lines();
    assert_eq!(lines.field("compaction_completed", "reason"), ["budget"]);
}

#[test]
fn k2_instructions_that_fill_the_window_stop_the_run_and_are_named() {
    let machine = with_window(Api::Chat, 6_000, []);
    machine.write("AGENTS.md", "rule ".repeat(4_000));
    let finished = machine.rutter(&["run", "Go"]).expect(1);
    assert_has(finished.only_error(), "AGENTS.md instructions 5000");
    assert_eq!(machine.model.turns().len() + machine.model.side_calls().len(), 0);
}

#[test]
fn manual_compaction_takes_a_focus_and_the_next_prompt_builds_on_it() {
    let machine = with_window(
        Api::Messages,
        100_000,
        [printing("one", 500), Reply::say("First answer."), Reply::say("Second.")],
    );
    machine.run("Go", &[]).expect(0);
    let compacted = machine
        .rutter_bare(&["sessions", "compact", &machine.last_session(), "the parser"])
        .expect(0);
    assert_has(&compacted.stderr, "compacted the context");
    assert!(machine.model.side_calls()[0].contains("focus on: the parser"));

    machine.resume(&["Next"]).expect(0);
    let last = machine.model.turns().pop().unwrap();
    assert_eq!(
        ["The summary.", "First answer.", "one..."].map(|text| last.contains(text)),
        [true, true, false]
    );
}
