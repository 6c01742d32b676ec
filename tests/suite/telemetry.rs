//! OpenTelemetry export, to a collector that each test starts.

mod collector;

use std::time::{Duration, Instant};

use opentelemetry_proto::tonic::trace::v1::Span;
use rutter_core::protocol::AskAside;
use rutter_scripted::{Gate, Reply};
use serde_json::{Value, json};

use crate::subagents::{reader, tasks};
use crate::support::{Machine, assert_has, read_file, wait_until, write_file};
use collector::{Answer, Collector, attributes};

const RUN: &str = "invoke_agent build";
const CHAT: &str = "chat scripted";

fn traced(collector: &Collector, replies: impl IntoIterator<Item = Reply>) -> Machine {
    let machine = Machine::new(replies);
    machine.configure(json!({"telemetry": {"enabled": true, "endpoint": collector.url}}));
    machine
}

fn names(spans: &[Span]) -> Vec<&str> {
    spans.iter().map(|span| span.name.as_str()).collect()
}

#[track_caller]
fn assert_attributes(span: &Span, expected: Value) {
    let all = attributes(&span.attributes);
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&all[key], value, "{key} in {all:#}");
    }
}

#[track_caller]
fn assert_under(child: &Span, parent: &Span) {
    assert_eq!((&child.trace_id, &child.parent_span_id), (&parent.trace_id, &parent.span_id));
}

fn doctor_on_telemetry(machine: &Machine) -> Option<Value> {
    let checks: Value =
        serde_json::from_str(&machine.rutter(&["doctor", "--json"]).stdout).unwrap();
    checks.as_array().unwrap().iter().find(|check| check["name"] == "telemetry").cloned()
}

/// Each kind of content has `PRIVATE` in it.
fn private_work() -> [Reply; 3] {
    [
        write_file("PRIVATE-path", "PRIVATE-argument").thinking("PRIVATE-thought"),
        Reply::shell("echo PRIVATE-output; exit 1"),
        Reply::error(400, "PRIVATE-error"),
    ]
}

#[test]
fn a_standalone_run_is_one_trace_by_the_time_that_it_exits() {
    let collector = Collector::start([]);
    let machine = traced(
        &collector,
        [
            Reply::error(503, "busy").header("retry-after", "0"),
            read_file("a.txt").and_call("read_file", json!({"path": "missing"})).usage(100, 10),
            Reply::say("Done").usage(200, 5),
        ],
    );
    machine.write("a.txt", "a");
    let log = machine.run("Read", &["--standalone"]).expect(0).lines();

    let spans = collector.spans();
    let read = "execute_tool read_file";
    assert_eq!(names(&spans), [CHAT, CHAT, read, read, CHAT, RUN]);
    let (run, inside) = spans.split_last().unwrap();
    assert!(run.parent_span_id.is_empty() && run.status.is_none());
    for span in inside {
        assert_under(span, run);
        assert!(run.start_time_unix_nano <= span.start_time_unix_nano);
        assert!(span.end_time_unix_nano <= run.end_time_unix_nano);
    }
    assert_attributes(
        run,
        json!({
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": "build",
            "gen_ai.conversation.id": log.0[0]["sessionId"],
            "gen_ai.usage.input_tokens": 300,
            "gen_ai.usage.output_tokens": 15,
            "rutter.outcome": "completed",
        }),
    );
    assert_attributes(
        &spans[0],
        json!({"error.type": "unavailable", "http.response.status_code": 503}),
    );
    assert_attributes(
        &spans[1],
        json!({
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "custom",
            "gen_ai.request.model": "scripted",
            "gen_ai.response.finish_reasons": ["tool_call"],
            "gen_ai.usage.input_tokens": 100,
            "server.address": "127.0.0.1",
        }),
    );
    let call = |id: &str| {
        spans.iter().find(|span| attributes(&span.attributes)["gen_ai.tool.call.id"] == id).unwrap()
    };
    assert_attributes(call("call_1"), json!({"gen_ai.tool.name": "read_file", "error.type": null}));
    assert!(call("call_2").status.is_some());
}

#[test]
fn nothing_is_sent_unless_the_configuration_says_so() {
    let collector = Collector::start([]);
    let mut machine = Machine::new([Reply::say("One"), Reply::say("Two")]);
    machine.set_env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    machine.set_env("OTEL_TRACES_EXPORTER", "otlp");
    machine.write(".rutter/config.json", r#"{"telemetry": {"enabled": true}}"#);
    machine.run("In a project that is not trusted", &["--standalone"]).expect(0);
    assert_eq!(doctor_on_telemetry(&machine), None);

    machine.set_env("OTEL_SDK_DISABLED", "true");
    machine.run("Switched off", &["--standalone", "-c", "telemetry.enabled=true"]).expect(0);
    assert_eq!(collector.requests(), 0);
}

#[test]
fn content_is_sent_only_when_asked_for() {
    let collector = Collector::start([]);
    let machine = traced(&collector, private_work());
    machine.run("PRIVATE-prompt", &["--standalone"]).expect(1);
    assert_attributes(&collector.wait_for(RUN), json!({"error.type": "rejected"}));
    let sent =
        || format!("{:?}", collector.accepted().iter().map(|one| &one.body).collect::<Vec<_>>());
    assert!(!sent().contains("PRIVATE") && !sent().contains(machine.project.to_str().unwrap()));

    machine.model.push(private_work());
    let with_content = ["--standalone", "-c", "telemetry.includeContent=true"];
    machine.run("PRIVATE-prompt", &with_content).expect(1);
    for kind in ["prompt", "path", "argument", "thought", "output", "error"] {
        assert_has(&sent(), &format!("PRIVATE-{kind}"));
    }
}

#[test]
fn each_run_uses_its_own_clients_variables() {
    let (first, second) = (Collector::start([]), Collector::start([]));
    let mut machine = Machine::new([Reply::say("One"), Reply::say("Two")]);
    machine.configure(json!({"telemetry": {"enabled": true}}));
    machine.set_env("OTEL_EXPORTER_OTLP_ENDPOINT", &first.url);
    machine.run("Starts the host", &[]).expect(0);
    for (name, value) in [
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", format!("{}/own/path", second.url).as_str()),
        ("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20token, x-team=core"),
        ("OTEL_SERVICE_NAME", "nightly"),
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=overruled,ci.job=7"),
        ("TRACEPARENT", &format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8))),
    ] {
        machine.set_env(name, value);
    }
    machine.run("Uses that host", &[]).expect(0);

    let run = second.wait_for(RUN);
    assert_eq!((run.trace_id, run.parent_span_id), (vec![0xab; 16], vec![0xcd; 8]));
    let export = &second.accepted()[0];
    for line in ["POST /own/path ", "authorization: Bearer token", "x-team: core", "x-protobuf"] {
        assert_has(&export.head.join("\n"), line);
    }
    let resource = attributes(&export.body.resource_spans[0].resource.as_ref().unwrap().attributes);
    assert_eq!([&resource["service.name"], &resource["ci.job"]], ["nightly", "7"]);
    first.wait_for(RUN);
    assert_eq!(names(&first.spans()), [CHAT, RUN]);
    assert_has(&first.accepted()[0].head[0], "POST /v1/traces ");
}

#[test]
fn a_subagents_run_is_under_the_call_that_started_it() {
    let collector = Collector::start([]);
    let machine = traced(&collector, [tasks([reader("Look")]), Reply::say("Done")]);
    machine.model.push_for("Look", [Reply::say("Seen")]);
    machine.run("Delegate", &["--standalone"]).expect(0);
    let [run, call, subagent] =
        [RUN, "execute_tool task", "invoke_agent explore"].map(|name| collector.wait_for(name));
    assert_under(&call, &run);
    assert_under(&subagent, &call);
    let spans = collector.spans();
    assert_eq!(spans.iter().filter(|span| span.parent_span_id == subagent.span_id).count(), 1);
}

#[test]
fn a_resumed_run_stays_in_its_trace_and_repeats_no_span() {
    let (collector, never) = (Collector::start([]), Gate::new());
    let replies = [Reply::shell("true"), Reply::say("Cut short").held(&never), Reply::say("Done")];
    let machine = traced(&collector, replies);
    let running = machine.start_run("Work", &[]);
    machine.model.wait_for_turns(2);
    machine.rutter_bare(&["host", "stop"]).expect(0);
    running.finish();
    collector.wait_for("run_interrupted");
    machine.resume(&[]).expect(0);

    let (run, spans) = (collector.wait_for(RUN), collector.spans());
    assert_eq!(names(&spans), [CHAT, "execute_tool shell", CHAT, "run_interrupted", CHAT, RUN]);
    spans[..5].iter().for_each(|span| assert_under(span, &run));
    assert_attributes(&run, json!({"rutter.turns": 2}));
}

#[tokio::test]
async fn side_calls_are_traced_too() {
    let collector = Collector::start([]);
    let machine = traced(&collector, [Reply::say("word ".repeat(2_000)), Reply::say("Two")]);
    machine.run("First", &[]).expect(0);
    machine.resume(&["Second"]).expect(0);
    let session = machine.last_session();
    machine.rutter(&["sessions", "compact", &session, "-c", "compaction.keepTurns=0"]).expect(0);
    let question = AskAside { question: "Why?".to_owned() };
    machine.join(&session).await.ask_aside(&session, &question).await.unwrap();

    let with_purpose = |purpose: &str| {
        let mut spans = collector.spans().into_iter();
        spans.find(|span| attributes(&span.attributes)["rutter.purpose"] == purpose)
    };
    wait_until("both have come", || {
        with_purpose("aside").and(with_purpose("compaction")).is_some()
    });
    assert!(with_purpose("aside").unwrap().parent_span_id.is_empty());
    assert!(!with_purpose("compaction").unwrap().parent_span_id.is_empty());
}

#[test]
fn h1_a_silent_collector_delays_only_the_exit_and_that_briefly() {
    let collector = Collector::start([Answer::Silence; 8]);
    let mut machine = traced(&collector, [Reply::say("Done")]);
    machine.set_env("OTEL_EXPORTER_OTLP_TIMEOUT", "600000");
    let state = machine.home.join("private");
    let mut running = machine.start_run("Work", &["--standalone", "--db", state.to_str().unwrap()]);
    running.wait_for("run_completed");
    let answered = Instant::now();
    running.finish().expect(0);
    assert!(answered.elapsed() < Duration::from_secs(15));
    assert_has(&std::fs::read_to_string(state.join("host.log")).unwrap(), "spans were lost");
}

#[test]
fn a_batch_is_sent_again_after_trouble_that_may_pass() {
    let collector = Collector::start([Answer::HangUp]);
    let machine = traced(&collector, [Reply::say("Done")]);
    machine.run("Work", &[]).expect(0);
    collector.wait_for(RUN);
    assert_eq!((collector.requests(), collector.spans().len()), (2, 2));
    assert_eq!(doctor_on_telemetry(&machine).unwrap()["level"], "info");
}

#[test]
fn a_collector_that_refuses_is_named_by_the_log_and_the_doctor() {
    let collector = Collector::start([Answer::Status(401); 2]);
    let machine = traced(&collector, [Reply::say("Done")]);
    machine.run("Work", &[]).expect(0);
    let log = || std::fs::read_to_string(machine.state().join("host.log")).unwrap();
    wait_until("the loss is logged", || log().contains("answered 401"));

    for (level, detail) in [("error", "OTEL_EXPORTER_OTLP_HEADERS"), ("warning", "spans were lost")]
    {
        let check = doctor_on_telemetry(&machine).unwrap();
        assert_eq!(check["level"], level);
        assert_has(check["detail"].as_str().unwrap(), detail);
    }
}
