//! A session's state: a fold of its timeline, and the decisions that extend it.

mod artifacts;
mod branch;
mod calls;
pub mod compaction;
mod conversation;
mod decide;
mod goal;
pub mod governor;
mod inbox;
mod note;
mod plan;
mod proof;
mod report;
mod run;
mod salvage;
mod standing;
mod step;
mod subagent_texts;
mod subagents;
mod summary;
mod task;
#[cfg(test)]
mod tests;
mod user_command;
mod writers;

pub use branch::Past;
pub use conversation::{Conversation, estimate};
pub use decide::{Command, Draft, NextRun};
pub use goal::{GoalChange, first_goal_turn};
pub use plan::PlanVerdict;
pub use proof::{ProofCommand, UnmetCriterion};
pub use report::{Reply, Report};
pub use run::{Answer, OpenCall, Run, Stage};
pub use standing::Standing;
pub use step::Step;
pub use subagents::{Bulletin, STOPPED_WITH_PARENT, SubagentCommand};
pub use task::{TaskCommand, WakeUp};
pub use writers::question_about_writers;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::artifact::ArtifactInfo;
use crate::dataset::Dataset;
use crate::event::{
    ApprovalResolved, Entry, Event, GrantsAdded, PrefixStarted, Purpose, RunKind, RunResumed,
    SessionImported, SideCallCompleted, TitleSource,
};
use crate::id::{AttemptId, Digest, RequestId, RunId};
use crate::model::ModelAddress;
use crate::permission::{Grant, Policy};
use crate::protocol::{Aside, PlanRevision};
use crate::view::Overview;

/// A title is asked for in at most this many runs.
const TITLE_ATTEMPTS: u32 = 2;
const ASIDES_KEPT: usize = 20;

/// Cheap to clone: whatever grows with the session is shared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub overview: Overview,
    pub conversation: Conversation,
    /// The run that has not ended.
    pub run: Option<Run>,
    pub prefix: Option<Arc<PrefixStarted>>,
    pub known_files: Arc<BTreeMap<PathBuf, Digest>>,
    /// Where the last run sent its requests.
    pub last_address: Option<ModelAddress>,
    /// The model that the user picked for this session.
    pub chosen_model: Option<String>,
    pub context_window: Option<u64>,
    pub has_used_shell: bool,
    /// The latest side questions that were answered, oldest first.
    pub asides: Arc<Vec<Aside>>,
    /// As it ended, for a run that carries its work on.
    last_prompt_run: Option<Arc<Run>>,
    grants: Vec<Grant>,
    delegation: subagents::Delegation,
    prompts: Arc<BTreeMap<RequestId, PromptRecord>>,
    attempts_in_flight: BTreeMap<AttemptId, Purpose>,
    calls_made: u64,
    tasks_queued: u64,
    plans: Arc<Vec<Arc<PlanRevision>>>,
    artifacts: Arc<Vec<ArtifactInfo>>,
    datasets: Arc<Vec<Dataset>>,
    proof: proof::ProofRecord,
    pursuit: goal::Pursuit,
    title_attempts: u32,
    /// Its effect is folded in. It joins the timeline before any other new event.
    arrival: Option<SessionImported>,
    /// The type of an event that matters and could not be read.
    unreadable: Option<String>,
}

/// What became of a prompt, for answering its duplicates.
#[derive(Clone, Debug, PartialEq)]
pub struct PromptRecord {
    pub seq: u64,
    pub run: Option<RunId>,
}

impl Session {
    /// Before a rewind of the conversation, call [`Self::return_to`].
    pub fn apply(&mut self, entry: &Entry) {
        if let Some(run) = &mut self.run {
            run.apply(entry, &self.overview);
        }
        self.keep_plans(entry);
        self.keep_artifacts(entry);
        self.keep_proof(entry);
        self.overview.apply(entry);
        self.pursuit.apply(&entry.event, self.overview.goal.as_ref());
        self.apply_to_delegation(&entry.event);
        self.conversation.apply(entry);
        match &entry.event {
            Event::SessionUpdated(update) if update.preset.is_some() => self.grants.clear(),
            Event::ModelChanged(change) if change.fallback.is_none() => {
                self.chosen_model = Some(change.model.clone());
            }
            Event::InputQueued(input) => {
                let record = PromptRecord { seq: entry.seq, run: None };
                Arc::make_mut(&mut self.prompts).insert(input.request_id.clone(), record);
            }
            Event::InputDelivered(input) => self.assign(&input.request_id, entry),
            Event::RunQueued(queued) => {
                let inputs = &self.overview.pending.inputs;
                self.run = Some(Run::new(entry, queued, inputs, self.last_prompt_run.as_deref()));
                if let Some(request) = &queued.request_id {
                    self.assign(request, entry);
                }
            }
            Event::RunStarted(start) | Event::RunResumed(RunResumed(start))
                if !start.model_from_agent =>
            {
                self.last_address = Some(start.address.clone());
            }
            Event::PrefixStarted(prefix) => self.prefix = Some(Arc::new(prefix.clone())),
            Event::RequestStarted(request) => {
                self.attempts_in_flight.insert(request.attempt_id.clone(), request.purpose);
                self.title_attempts += u32::from(request.purpose == Purpose::Title);
                if request.purpose == Purpose::Turn {
                    self.context_window = request.context_window;
                }
            }
            Event::RequestFailed(failed) => _ = self.attempts_in_flight.remove(&failed.attempt_id),
            Event::SideCallCompleted(call) => {
                self.attempts_in_flight.remove(&call.metering.attempt_id);
                self.keep_aside(call);
            }
            Event::TurnCompleted(turn) => {
                self.attempts_in_flight.remove(&turn.metering.attempt_id);
                self.calls_made += u64::from(turn.calls);
            }
            Event::ApprovalResolved(ApprovalResolved { grants, .. })
            | Event::GrantsAdded(GrantsAdded { grants }) => {
                self.grants.retain(|grant| !grants.contains(grant));
                self.grants.extend_from_slice(grants);
            }
            Event::GrantRevoked(revoked) => self.grants.retain(|grant| *grant != revoked.grant),
            Event::ToolCompleted(result) if !result.files.is_empty() => {
                let versions =
                    result.files.iter().map(|file| (file.path.clone(), file.sha256.clone()));
                Arc::make_mut(&mut self.known_files).extend(versions);
            }
            Event::TaskQueued(_) => self.tasks_queued += 1,
            Event::ToolStarted(call) => self.has_used_shell |= call.name == "shell",
            event if event.voids_work() => self.void_work(),
            event if event.ends_run() => {
                let ended = self.run.take().filter(|run| run.queued.kind == RunKind::Prompt);
                self.last_prompt_run = ended.map(Arc::new).or(self.last_prompt_run.take());
            }
            _ => {}
        }
    }

    /// Passes over an event that this version does not know, and that says it may be skipped.
    pub fn skip(&mut self, seq: u64) {
        self.overview.seq = seq;
    }

    /// Passes over an event that matters. The session can then be read but not changed.
    pub fn skip_required(&mut self, seq: u64, kind: &str) {
        self.skip(seq);
        self.unreadable.get_or_insert_with(|| kind.to_owned());
    }

    pub fn exists(&self) -> bool {
        self.overview.seq > 0 && !self.overview.session.deleted
    }

    pub fn prompt(&self, request: &RequestId) -> Option<&PromptRecord> {
        self.prompts.get(request)
    }

    /// What a client may do here, given the session's preset and grants.
    pub fn policy(&self, client: &Policy) -> Policy {
        let session = &self.overview.session;
        client.with_sandbox(session.sandbox).within(session.preset, &self.grants)
    }

    pub fn grants(&self) -> &[Grant] {
        &self.grants
    }

    pub fn wants_title(&self) -> bool {
        self.overview.session.title_source == Some(TitleSource::Prompt)
            && self.run.as_ref().is_none_or(|run| run.source.is_none())
            && self.title_attempts < TITLE_ATTEMPTS
            && !self.attempts_in_flight.values().any(|purpose| *purpose == Purpose::Title)
    }

    fn keep_aside(&mut self, call: &SideCallCompleted) {
        let Some(aside) = Aside::of(call) else { return };
        let asides = Arc::make_mut(&mut self.asides);
        asides.push(aside);
        asides.drain(..asides.len().saturating_sub(ASIDES_KEPT));
    }

    fn assign(&mut self, request: &RequestId, entry: &Entry) {
        if let Some(record) = Arc::make_mut(&mut self.prompts).get_mut(request) {
            record.run.clone_from(&entry.run);
        }
    }
}
