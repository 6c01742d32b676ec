//! The state of the run that has not ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::{user_command, writers};
use crate::event::{
    Actor, ApprovalRequested, CompactionReason, Decision, Entry, Event, InputQueued, InputSource,
    Purpose, QuestionAnswered, RunKind, RunQueued, RunResumed, RunStarted, SubagentCalled,
    ToolCompleted, TurnCompleted, Writes,
};
use crate::id::{CallId, Digest, RunId};
use crate::message::{Call, answer_in, calls_in};
use crate::model::Finish;
use crate::time::Timestamp;
use crate::view::{Overview, Stats, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    pub queued: RunQueued,
    /// Of its own prompt, if the host wrote that.
    pub source: Option<InputSource>,
    /// As of its start or its latest resumption.
    pub started: Option<Arc<RunStarted>>,
    pub output_schema: Option<Arc<Value>>,
    pub stats: Stats,
    /// Calls of the last turn that have no result yet, in order.
    pub calls: Vec<OpenCall>,
    /// The last reply, if it called nothing and nothing has been said since.
    pub answer: Option<Answer>,
    /// Replies in a row that the output limit cut off.
    pub cut_offs: u32,
    pub max_output_tokens: u64,
    pub rejected_replies: u32,
    pub compacting: Option<CompactionReason>,
    /// How the user wants its subagents to write, once asked.
    pub writers: Option<Writes>,
    /// The latest answer to a question that a server asked during a call.
    pub elicited: Option<Arc<QuestionAnswered>>,
    pub(super) queued_at: u64,
    /// How often each call has failed since one last succeeded.
    failures: BTreeMap<Digest, u32>,
    /// The pieces of an answer that was cut off and is being continued.
    answer_so_far: String,
    active_ms: u64,
    last_event_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenCall {
    pub call: Arc<Call>,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Waiting,
    /// The user has been asked for an approval or an answer.
    Asking,
    /// The user approved the call as it was shown here.
    Approved(Arc<ApprovalRequested>),
    Started {
        label: String,
    },
    /// It has started, and is with a subagent.
    Delegated(Arc<SubagentCalled>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub text: String,
    pub finish: Finish,
}

impl Run {
    /// A run with no prompt of its own takes over the schema and any cut-off answer from `last`.
    pub(super) fn new(
        entry: &Entry,
        queued: &RunQueued,
        inputs: &[InputQueued],
        last: Option<&Self>,
    ) -> Self {
        let last = last.filter(|_| queued.kind == RunKind::Prompt && queued.request_id.is_none());
        let cut_off = last.filter(|last| last.is_cut_off());
        let prompt =
            inputs.iter().find(|input| Some(&input.request_id) == queued.request_id.as_ref());
        Self {
            id: entry.run.clone().unwrap_or_default(),
            queued: queued.clone(),
            source: prompt.and_then(|input| input.source),
            started: None,
            output_schema: prompt
                .and_then(|input| input.output_schema.clone())
                .map(Arc::new)
                .or_else(|| last?.output_schema.clone()),
            stats: Stats::default(),
            calls: user_command::call(entry.seq, queued).into_iter().collect(),
            answer: cut_off.and_then(|last| last.answer.clone()),
            cut_offs: cut_off.is_some().into(),
            max_output_tokens: 0,
            rejected_replies: 0,
            compacting: None,
            writers: None,
            elicited: None,
            queued_at: entry.seq,
            failures: BTreeMap::new(),
            answer_so_far: String::new(),
            active_ms: 0,
            last_event_at: entry.at,
        }
    }

    /// Time spent working, for a run that is working now.
    pub fn active_ms(&self, now: Timestamp) -> u64 {
        self.active_ms + now.millis_since(self.last_event_at)
    }

    pub fn is_cut_off(&self) -> bool {
        self.answer.as_ref().is_some_and(|answer| answer.finish == Finish::Length)
    }

    pub fn most_repeated_failures(&self) -> u32 {
        self.failures.values().copied().max().unwrap_or(0)
    }

    pub fn open_call(&self, id: &CallId) -> Option<&OpenCall> {
        self.calls.iter().find(|open| open.call.id == *id)
    }

    pub fn has_started(&self, id: &CallId) -> bool {
        self.open_call(id).is_some_and(|open| matches!(open.stage, Stage::Started { .. }))
    }

    /// `before` is the session as it stood before this event.
    pub(super) fn apply(&mut self, entry: &Entry, before: &Overview) {
        // Events that recovery appends come after a gap in which nothing ran.
        let is_work = entry.actor == Actor::Run
            || matches!(&entry.event, Event::SubagentUpdated(update) if update.progress.status.is_working());
        if before.session.status == Status::Running && is_work {
            self.active_ms = self.active_ms(entry.at);
        }
        if before.session.status != Status::Running || is_work {
            self.last_event_at = entry.at;
        }
        // A side question spends the session's budget, never the run's.
        if !matches!(&entry.event, Event::SideCallCompleted(call) if call.purpose.is_users_own()) {
            self.stats.apply(&entry.event);
        }
        match &entry.event {
            Event::RunStarted(start) | Event::RunResumed(RunResumed(start)) => {
                self.started = Some(Arc::new(start.clone()));
            }
            Event::InputDelivered(_) => {
                self.cut_offs = 0;
                self.failures.clear();
                self.answer = None;
                self.answer_so_far.clear();
            }
            Event::RequestStarted(request) if request.purpose == Purpose::Turn => {
                self.max_output_tokens = request.max_output_tokens;
            }
            Event::TurnCompleted(turn) => self.take_reply(turn),
            Event::TruncationRecovery(_) => {
                self.answer_so_far =
                    self.answer.take().map(|answer| answer.text).unwrap_or_default();
            }
            Event::ReplyRejected(_) => {
                self.rejected_replies += 1;
                self.answer = None;
            }
            Event::ApprovalRequested(request) => self.set_stage(&request.id, Stage::Asking),
            Event::QuestionAsked(request) if request.server.is_none() => {
                self.set_stage(&request.id, Stage::Asking)
            }
            Event::PlanProposed(plan) => self.set_stage(&plan.call_id, Stage::Asking),
            Event::PlanDecided(plan) => self.set_stage(&plan.call_id, Stage::Waiting),
            Event::ApprovalResolved(resolved) => {
                let mut approvals = before.pending.approvals.iter();
                let shown = approvals.find(|open| {
                    open.call_id == resolved.id && open.session_id == before.session.id
                });
                // Choosing the sandbox approves nothing: the call is judged again, under it.
                let approved = shown
                    .filter(|_| !matches!(resolved.decision, Decision::Deny | Decision::Sandbox));
                let stage = approved.map(|open| Stage::Approved(Arc::new(open.request.clone())));
                self.set_stage(&resolved.id, stage.unwrap_or(Stage::Waiting));
            }
            Event::QuestionAnswered(answered) if self.has_started(&answered.id) => {
                self.elicited = Some(Arc::new(answered.clone()));
            }
            Event::QuestionAnswered(answered) => {
                let open = self.open_call(&answered.id);
                if open.is_some_and(|open| writers::asks_about_writers(&open.call)) {
                    self.writers = Some(writers::chosen(&answered.answer));
                }
                self.set_stage(&answered.id, Stage::Waiting);
            }
            Event::ToolStarted(call) => {
                self.set_stage(&call.id, Stage::Started { label: call.label.clone() })
            }
            Event::SubagentCalled(called) => {
                self.set_stage(&called.id, Stage::Delegated(Arc::new(called.clone())))
            }
            Event::ToolCompleted(result) => self.close_call(result),
            Event::CompactionStarted(started) => self.compacting = Some(started.reason),
            Event::CompactionCompleted(_) | Event::CompactionFailed(_) => self.compacting = None,
            _ => {}
        }
    }

    fn take_reply(&mut self, turn: &TurnCompleted) {
        self.cut_offs = if turn.finish == Finish::Length { self.cut_offs + 1 } else { 0 };
        let open = |call: &Call| OpenCall { call: Arc::new(call.clone()), stage: Stage::Waiting };
        self.calls = calls_in(&turn.blocks).map(open).collect();
        let earlier = std::mem::take(&mut self.answer_so_far);
        self.answer = (self.calls.is_empty() && turn.finish != Finish::Pause)
            .then(|| Answer { text: earlier + &answer_in(&turn.blocks), finish: turn.finish });
    }

    fn set_stage(&mut self, id: &CallId, stage: Stage) {
        if let Some(open) = self.calls.iter_mut().find(|open| open.call.id == *id) {
            open.stage = stage;
        }
    }

    fn close_call(&mut self, result: &ToolCompleted) {
        let Some(index) = self.calls.iter().position(|open| open.call.id == result.id) else {
            return;
        };
        let call = self.calls.remove(index).call;
        if result.is_error {
            *self
                .failures
                .entry(Digest::of(format!("{} {}", call.name, call.arguments)))
                .or_default() += 1;
        } else {
            self.failures.clear();
        }
    }
}
