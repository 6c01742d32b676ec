//! Folds a stretch of a session's timeline into spans. Each is made by the event that ends it.

use std::collections::HashMap;

use opentelemetry_proto::tonic::trace::v1::Span;
use rutter_core::event::{
    ApprovalRequested, Entry, Event, Metering, ModelChanged, Outcome, PlanProposed, Purpose,
    QuestionAsked, RequestFailed, RunResumed, SubagentCalled, ToolCompleted,
};
use rutter_core::id::{AttemptId, CallId, RunId, SessionId};
use rutter_core::message::{Block, calls_in, text_in};
use rutter_core::model::{FailureKind, Finish, ModelAddress, Usage};
use rutter_core::protocol::BUILD_AGENT;
use rutter_core::text::head;
use rutter_core::time::Timestamp;
use rutter_core::view::Stats;
use serde_json::{Value, json};

use crate::Content;
use crate::ids::{self, Parent};
use crate::span::Draft;

/// A model may call a tool by any name.
const MAX_NAME_CHARS: usize = 64;

pub enum Subject {
    /// From its `run_queued` on.
    Run { id: RunId, parent: Parent },
    /// The requests of a side question, which is part of no run.
    Aside(ModelAddress),
}

pub struct Tracer {
    session: SessionId,
    content: Content,
    run: Option<Run>,
    address: ModelAddress,
    requests: HashMap<AttemptId, Request>,
    calls: HashMap<CallId, Call>,
}

struct Run {
    id: RunId,
    parent: Parent,
    queued_at: Option<Timestamp>,
    agent: String,
    prompts: Vec<String>,
    /// Without its subagents, which have spans of their own.
    used: Stats,
    has_ended: bool,
}

struct Request {
    at: Timestamp,
    purpose: Purpose,
    model: String,
    max_output_tokens: u64,
}

#[derive(Default)]
struct Call {
    /// When its effect began or, until then, when it began to wait.
    at: Option<Timestamp>,
    arguments: Option<String>,
    approval_ms: Option<u64>,
}

impl Tracer {
    pub fn new(session: SessionId, subject: Subject, content: Content) -> Self {
        let (run, address) = match subject {
            Subject::Run { id, parent } => (Some(Run::new(id, parent)), ModelAddress::default()),
            Subject::Aside(address) => (None, address),
        };
        Self { session, content, run, address, requests: HashMap::new(), calls: HashMap::new() }
    }

    /// A title may still be on its way when its run ends.
    pub fn is_done(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.has_ended) && self.requests.is_empty()
    }

    pub fn apply(&mut self, entry: &Entry) -> Option<Span> {
        let draft = self.apply_to_requests(entry).or_else(|| self.apply_to_run(entry))?;
        Some(draft.with("gen_ai.conversation.id", self.session.as_str()).finish())
    }

    fn apply_to_requests(&mut self, entry: &Entry) -> Option<Draft> {
        match &entry.event {
            Event::RequestStarted(started) => {
                let is_ours = match &self.run {
                    Some(run) => !run.has_ended && !started.purpose.is_users_own(),
                    None => started.purpose == Purpose::Aside,
                };
                let request = Request {
                    at: entry.at,
                    purpose: started.purpose,
                    model: started.model.clone(),
                    max_output_tokens: started.max_output_tokens,
                };
                self.requests.extend(is_ours.then(|| (started.attempt_id.clone(), request)));
                None
            }
            Event::TurnCompleted(turn) => {
                let reason = match turn.finish {
                    Finish::Length => "length",
                    Finish::Refusal => "content_filter",
                    Finish::Stop | Finish::Pause if turn.calls > 0 => "tool_call",
                    Finish::Stop | Finish::Pause => "stop",
                };
                let draft = self.reply(entry, &turn.metering)?;
                for call in calls_in(&turn.blocks) {
                    self.call(&call.id).arguments = self.content.text(&call.arguments);
                }
                Some(
                    draft
                        .with("rutter.turn", u64::from(turn.turn))
                        .with("gen_ai.response.finish_reasons", [reason])
                        .with("gen_ai.output.messages", self.content.output(&turn.blocks, reason)),
                )
            }
            Event::SideCallCompleted(call) => {
                let output = self.content.output(&[Block::text(&call.text)], "stop");
                Some(self.reply(entry, &call.metering)?.with("gen_ai.output.messages", output))
            }
            Event::RequestFailed(RequestFailed { attempt_id, kind, error, status, .. }) => {
                let draft = self.chat(attempt_id, entry.at)?;
                let draft = draft.with("http.response.status_code", status.map(u64::from));
                Some(match kind {
                    FailureKind::Abandoned => draft.with("rutter.outcome", "abandoned"),
                    kind => draft.failed(&name_of(json!(kind)), self.content.text(error)),
                })
            }
            _ => None,
        }
    }

    fn apply_to_run(&mut self, entry: &Entry) -> Option<Draft> {
        let run = self.run.as_mut().filter(|run| entry.run.as_ref() == Some(&run.id))?;
        run.queued_at.get_or_insert(entry.at);
        match &entry.event {
            Event::RunStarted(start) | Event::RunResumed(RunResumed(start)) => {
                run.agent = start.agent.clone().unwrap_or_else(|| BUILD_AGENT.to_owned());
                self.address = start.address.clone();
            }
            Event::ModelChanged(ModelChanged { fallback: Some(address), .. }) => {
                self.address = address.clone()
            }
            Event::InputDelivered(input) => run.prompts.extend(self.content.text(&input.text)),
            Event::ApprovalRequested(ApprovalRequested { id, .. })
            | Event::QuestionAsked(QuestionAsked { id, .. })
            | Event::PlanProposed(PlanProposed { call_id: id, .. })
            | Event::SubagentCalled(SubagentCalled { id, .. }) => {
                self.call(id).at.get_or_insert(entry.at);
            }
            Event::ApprovalResolved(resolved) => {
                let call = self.call(&resolved.id);
                call.approval_ms = call.at.map(|asked| entry.at.millis_since(asked));
            }
            Event::ToolStarted(started) => self.call(&started.id).at = Some(entry.at),
            Event::ToolCompleted(result) => return self.execute_tool(result, entry.at),
            // The run's own span waits for its ending, which may never come.
            Event::RunInterrupted(_) => {
                let (name, id) = ("run_interrupted".to_owned(), ids::of_event(&run.id, entry.seq));
                let draft = Draft::new(name, run.inside(), id, entry.at, entry.at);
                return Some(draft.failed("interrupted", None));
            }
            event if event.ends_run() => return self.invoke_agent(event, entry.at),
            _ => {}
        }
        None
    }

    fn call(&mut self, id: &CallId) -> &mut Call {
        self.calls.entry(id.clone()).or_default()
    }

    fn chat(&mut self, attempt: &AttemptId, end: Timestamp) -> Option<Draft> {
        let Request { at, purpose, model, max_output_tokens } = self.requests.remove(attempt)?;
        let parent = self.run.as_ref().map_or_else(|| Parent::root(attempt.as_str()), Run::inside);
        Some(
            Draft::new(format!("chat {model}"), parent, ids::of_request(attempt), at, end)
                .with("gen_ai.operation.name", "chat")
                .sent_to(&self.address)
                .with("gen_ai.request.model", model)
                .with("gen_ai.request.max_tokens", max_output_tokens)
                .with("rutter.purpose", name_of(json!(purpose))),
        )
    }

    fn reply(&mut self, entry: &Entry, metering: &Metering) -> Option<Draft> {
        let draft = self.chat(&metering.attempt_id, entry.at)?;
        self.run.iter_mut().for_each(|run| run.used.apply(&entry.event));
        let first_chunk = metering.ttft_ms.map(|millis| millis as f64 / 1000.0);
        Some(
            draft
                .with_usage(&metering.usage)
                .with("gen_ai.response.time_to_first_chunk", first_chunk)
                .with("rutter.cost_usd", metering.cost_usd),
        )
    }

    fn execute_tool(&mut self, result: &ToolCompleted, end: Timestamp) -> Option<Draft> {
        let (run, call) = (self.run.as_ref()?, self.calls.remove(&result.id).unwrap_or_default());
        let (name, id) = (head(&result.name, MAX_NAME_CHARS), ids::of_call(&run.id, &result.id));
        let outcome = name_of(json!(result.outcome));
        let start = call.at.unwrap_or(end);
        let draft = Draft::new(format!("execute_tool {name}"), run.inside(), id, start, end)
            .with("gen_ai.operation.name", "execute_tool")
            .with("gen_ai.tool.name", name)
            .with("gen_ai.tool.type", "function")
            .with("gen_ai.tool.call.id", result.id.as_str())
            .with("gen_ai.tool.call.arguments", call.arguments)
            .with("rutter.outcome", outcome.as_str())
            .with("rutter.approval_wait_ms", call.approval_ms);
        let text = self.content.text(&text_in(&result.content));
        Some(match result.outcome {
            Outcome::Succeeded => draft.with("gen_ai.tool.call.result", text),
            Outcome::Cancelled | Outcome::Skipped => draft,
            _ => draft.failed(&outcome, text),
        })
    }

    fn invoke_agent(&mut self, ending: &Event, end: Timestamp) -> Option<Draft> {
        let run = self.run.as_mut()?;
        run.has_ended = true;
        let Stats { input_tokens, output_tokens, cached_input_tokens, cost_usd, turns, .. } =
            run.used;
        let usage = Usage {
            input: input_tokens,
            output: output_tokens,
            cached_input: cached_input_tokens,
            ..Usage::default()
        };
        let (name, start) = (format!("invoke_agent {}", run.agent), run.queued_at.unwrap_or(end));
        let outcome = ending.kind().trim_start_matches("run_");
        let mut draft = Draft::new(name, run.parent, ids::of_run(&run.id), start, end)
            .with("gen_ai.operation.name", "invoke_agent")
            .with("gen_ai.agent.name", run.agent.as_str())
            .with("gen_ai.input.messages", self.content.input(&run.prompts))
            .with_usage(&usage)
            .with("rutter.run.id", run.id.as_str())
            .with("rutter.outcome", outcome)
            .with("rutter.turns", u64::from(turns))
            .with("rutter.cost_usd", cost_usd);
        // A run that ends while it waits for a slot has no model yet.
        if !self.address.model.is_empty() {
            draft = draft
                .with_provider(&self.address)
                .with("gen_ai.request.model", self.address.model.as_str());
        }
        Some(match ending {
            Event::RunCompleted(completed) => {
                let reason = if completed.truncated { "length" } else { "stop" };
                let output = self.content.output(&[Block::text(&completed.text)], reason);
                draft.with("gen_ai.output.messages", output)
            }
            Event::RunCancelled(_) => draft,
            Event::RunFailed(failed) => {
                draft.failed(&failed.code, self.content.text(&failed.error))
            }
            _ => draft.failed(outcome, None),
        })
    }
}

impl Run {
    fn new(id: RunId, parent: Parent) -> Self {
        Self {
            id,
            parent,
            queued_at: None,
            agent: BUILD_AGENT.to_owned(),
            prompts: Vec::new(),
            used: Stats::default(),
            has_ended: false,
        }
    }

    fn inside(&self) -> Parent {
        self.parent.under(ids::of_run(&self.id))
    }
}

/// An enum's value as the log spells it.
fn name_of(value: Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
