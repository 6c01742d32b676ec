//! What a run does when its provider fails, stalls, cuts it off or changes.

use rustix::process::Signal;
use rutter_scripted::{Api, Gate, Options, Reply, ScriptedModel};
use serde_json::json;

use crate::support::*;

fn busy(status: u16) -> Reply {
    Reply::error(status, "busy").header("retry-after-ms", "1")
}

#[test]
fn n1_retries_are_visible_and_bounded() {
    let machine =
        Machine::new([busy(429), busy(503), Reply::say("At last."), busy(500), busy(500)]);
    let finished = machine.rutter(&["run", "Go"]).expect(0);
    assert_has(&finished.stderr, "retry 2/5");
    let failed = machine.run("Go", &["-c", "limits.retries=1"]).expect(1).lines();
    assert_eq!(
        (failed.all("request_retry").len(), failed.field("run_failed", "code")),
        (1, vec!["unavailable"])
    );
    assert_eq!(failed.all("request_failed")[0]["status"], 500);
}

#[test]
fn n1_a_long_wait_is_not_taken_and_a_short_one_can_be_cancelled() {
    let machine = Machine::new([
        Reply::error(429, "slow down").header("retry-after", "86400"),
        Reply::error(429, "slow down").header("retry-after", "55"),
    ]);
    assert_eq!(machine.run("Go", &[]).expect(1).lines().all("request_retry").len(), 0);

    let mut run = machine.start_run("Go", &[]);
    run.wait_for("request_retry");
    run.signal(Signal::INT);
    assert_eq!(run.finish().expect(130).lines().kinds().last(), Some(&"run_cancelled"));
}

#[test]
fn n2_silence_before_or_during_a_reply_times_out() {
    let never = Gate::new();
    let machine = Machine::new([
        Reply::say("Never").held(&never),
        Reply::say("Half way there").paused_midway(&never),
    ]);
    machine.configure(json!({"limits": {"firstTokenTimeoutMs": 1_000, "idleTimeoutMs": 50}}));
    let lines = machine.run("Go", &[]).expect(1).lines();
    assert_eq!(
        (lines.field("request_failed", "kind"), lines.field("run_failed", "code")),
        (vec!["timeout"; 2], vec!["timeout"])
    );
}

#[test]
fn c3_a_reply_that_breaks_off_runs_no_tool_and_is_tried_again() {
    for api in Api::ALL {
        let broken = Reply::say("About to run it")
            .and_call("shell", json!({"command": "touch ran"}))
            .dropped_midway();
        let machine = Machine::with(api, Options::default(), [broken, Reply::say("Second try.")]);
        assert_eq!(
            machine.rutter(&["run", "Go", "--allow-process"]).expect(0).stdout,
            "Second try.\n"
        );
        assert!(!machine.project.join("ran").exists());
        assert!(machine.model.turns()[0].raw == machine.model.turns()[1].raw);
    }
}

#[test]
fn s5_a_call_cut_off_mid_arguments_is_not_run_and_the_history_stays_valid() {
    for api in Api::ALL {
        let cut = Reply::empty().and_raw_call("write_file", "{\"path\":").cut_off();
        let machine =
            Machine::with(api, Options::default(), [cut, Reply::say("Smaller next time.")]);
        assert_eq!(machine.run("Go", &[]).expect(0).lines().all("tool_started").len(), 0);
        assert_has(&machine.last_results()[0], "cut this call off");
    }
}

#[test]
fn a_cut_off_answer_is_continued_and_joined_until_recoveries_run_out() {
    let machine = Machine::new([Reply::say("one, ").cut_off(), Reply::say("two.")]);
    assert_eq!(machine.rutter(&["run", "Count"]).expect(0).stdout, "one, two.\n");

    machine.model.push(["a", "b", "c"].map(|text| Reply::say(text).cut_off()));
    let lines = machine.run("Count", &[]).expect(0).lines();
    assert_eq!(
        (lines.field("run_completed", "text"), &lines.only("run_completed")["truncated"]),
        (vec!["abc"], &json!(true))
    );

    machine.model.push(std::iter::repeat_n(Reply::empty().thinking("endless").cut_off(), 3));
    assert_eq!(
        machine.run("Think", &[]).expect(1).lines().field("run_failed", "code"),
        ["output_truncated"]
    );
}

#[test]
fn s3_an_empty_reply_is_asked_for_once_more_and_the_session_can_go_on() {
    for api in Api::ALL {
        let machine = Machine::with(
            api,
            Options::default(),
            [Reply::empty(), Reply::empty(), Reply::say("Here.")],
        );
        assert_has(&machine.rutter(&["run", "Go"]).expect(0).stderr, "without an answer");
        assert_eq!(machine.rutter(&["resume", "--last", "Hello?"]).expect(0).stdout, "Here.\n");
    }
}

#[test]
fn r4_c5_a_session_moves_between_apis_and_keys_without_its_reasoning() {
    let mut machine = Machine::new([]);
    for (index, api) in
        [Api::Messages, Api::Responses, Api::Chat, Api::Messages].into_iter().enumerate()
    {
        machine.api = api;
        machine.set_env("RUTTER_API_KEY", &format!("key-number-{index}"));
        machine.model.push([
            Reply::shell("true").thinking(format!("private thought {index}")),
            Reply::say("Done."),
        ]);
        if index == 0 { machine.run("Go", &[]) } else { machine.resume(&["Again"]) }.expect(0);
        let last = machine.model.turns().pop().unwrap();
        assert!(
            (0..index).all(|earlier| !last.contains(&format!("private thought {earlier}"))),
            "{api:?}"
        );
    }
    assert_eq!(machine.model.refusals(), [""; 0]);
}

#[test]
fn r4_reasoning_that_does_not_verify_is_dropped_once() {
    let rejection =
        || Reply::error(400, "messages.1.content.0: Invalid `signature` in `thinking` block");
    let machine = Machine::with(
        Api::Messages,
        Options::default(),
        [Reply::shell("true").thinking("signed"), rejection(), rejection()],
    );
    let lines = machine.run("Go", &[]).expect(1).lines();
    assert_eq!(lines.field("context_set_aside", "what"), ["reasoning"]);
    assert_eq!(
        machine.model.turns().iter().map(|turn| turn.contains("signed")).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn c7_a_server_that_silently_drops_most_of_the_prompt_is_reported_once() {
    let machine =
        Machine::new([Reply::shell("true").usage(4_000, 5), Reply::say("Hm.").usage(4_000, 5)]);
    let lines = machine.run(&"word ".repeat(8_000), &[]).expect(0).lines();
    assert_eq!(lines.field("notice", "code"), ["prompt_truncated"]);
}

#[test]
fn c8_a_refused_output_limit_is_lowered_before_anything_is_compacted() {
    let refusal = Reply::error(
        400,
        "max_tokens is too large: 16384. This model supports at most 4096 completion tokens, whereas you provided 16384.",
    );
    let machine = Machine::new([refusal, Reply::say("Fits.")]);
    let lines = machine.run("Go", &[]).expect(0).lines();
    assert_eq!(lines.all("request_started")[1]["maxOutputTokens"], 4096);
    assert_eq!(lines.all("compaction_started").len(), 0);
}

#[test]
fn the_fallback_model_takes_over_for_the_rest_of_the_run_only() {
    let machine = Machine::new([busy(503), Reply::say("Back again.")]);
    let spare = ScriptedModel::start([Reply::shell("true"), Reply::say("From the spare.")]);
    let profiles = json!({"spare": {"baseURL": spare.base_url(), "apiMode": "messages"}});
    machine.configure(
        json!({"providers": profiles, "fallbackModel": "spare/scripted", "limits": {"retries": 0}}),
    );
    let lines = machine.run("Go", &[]).expect(0).lines();
    assert_eq!(
        (
            lines.field("run_completed", "text"),
            &lines.only("model_changed")["fallback"]["provider"]
        ),
        (vec!["From the spare."], &json!("spare"))
    );
    assert_eq!(
        machine.rutter_bare(&["resume", "--last", "More"]).expect(0).stdout,
        "Back again.\n"
    );
}

#[test]
fn a_gateway_profile_sends_its_extras_and_renews_its_key() {
    let options = Options { key: Some("fresh-token-value".to_owned()), ..Options::default() };
    let machine = Machine::with(Api::Chat, options, [Reply::shell("cat token"), Reply::say("In.")]);
    machine.write("token", "stale-token-value");
    machine.configure(json!({"provider": {
        "baseURL": machine.model.base_url(),
        "model": "scripted",
        "contextWindow": 100_000,
        "apiKeyCommand": "cat token; echo fresh-token-value > token",
        "headers": {"x-team": "blue"},
        "query": {"api-version": "7"},
        "body": {"user": "me"},
    }}));
    machine.rutter_bare(&["run", "Go", "--allow-process", "--effort", "high"]).expect(0);
    let last = machine.model.turns().pop().unwrap();
    assert_eq!((last.headers["x-team"].as_str(), last.query.as_str()), ("blue", "api-version=7"));
    assert_eq!(
        (&last.body["user"], &last.body["reasoning_effort"]),
        (&json!("me"), &json!("high"))
    );
    assert_has(&last.tool_results()[0], "[redacted]");
}

#[test]
fn a_local_preset_gets_few_tools_and_no_title_call_yet_every_tool_answers() {
    let machine = Machine::new([Reply::call("list_files", json!({})), Reply::say("Done.")]);
    machine.configure(json!({"titles": {"auto": true}, "provider": {"preset": "llamacpp", "baseURL": machine.model.base_url(), "model": "scripted"}}));
    let lines = machine.rutter_bare(&["run", "Go", "--json"]).expect(0).lines();
    assert_eq!(machine.model.turns()[0].tool_names().len(), 6);
    assert_eq!(
        (lines.field("request_started", "purpose"), lines.field("tool_completed", "outcome")),
        (vec!["turn"; 2], vec!["succeeded"])
    );
}
