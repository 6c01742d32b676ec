//! Every event as one line for people. Each row comes from its event alone.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Level, NoticeView};
use crate::event::{Entry, Event, Metering, Outcome};
use crate::id::RunId;
use crate::message::{answer_in, calls_in};
use crate::text::one_line;
use crate::time::Timestamp;

const SUMMARY_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrajectoryRow {
    pub seq: u64,
    pub timestamp: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    #[serde(rename = "type")]
    pub kind: String,
    pub category: Category,
    pub level: Level,
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Session,
    Input,
    Run,
    Model,
    Tool,
    Approval,
    Context,
    /// From a newer version.
    #[serde(other)]
    Other,
}

impl TrajectoryRow {
    pub fn of(Entry { seq, at, run, event, .. }: &Entry) -> Self {
        let notice = NoticeView::of(event);
        let (category, summary) = describe(event);
        let level = match event {
            Event::RequestFailed(_) => Level::Error,
            Event::ToolCompleted(result) => match result.outcome {
                Outcome::Succeeded => Level::Info,
                Outcome::Failed | Outcome::Invalid => Level::Error,
                _ => Level::Warning,
            },
            _ => notice.as_ref().map_or(Level::Info, |notice| notice.level),
        };
        Self {
            seq: *seq,
            timestamp: *at,
            run_id: run.clone(),
            kind: event.kind().to_owned(),
            category,
            level,
            summary: one_line(&notice.map_or(summary, |notice| notice.text), SUMMARY_CHARS),
            duration_ms: match event {
                Event::TurnCompleted(turn) => Some(turn.metering.duration_ms),
                Event::SideCallCompleted(call) => Some(call.metering.duration_ms),
                Event::ToolCompleted(result) => Some(result.duration_ms),
                _ => None,
            },
        }
    }

    /// For an event that this version cannot read.
    pub fn unknown(seq: u64, timestamp: Timestamp, run_id: Option<RunId>, kind: String) -> Self {
        let (category, level, summary) = (Category::Other, Level::Info, String::new());
        Self { seq, timestamp, run_id, kind, category, level, summary, duration_ms: None }
    }
}

/// An event that has a notice is summed up by that instead.
fn describe(event: &Event) -> (Category, String) {
    use Category::{Approval, Context, Input, Model, Run, Session, Tool};
    let none = String::new;
    match event {
        Event::SessionCreated(created) => (Session, created.workspace.display().to_string()),
        Event::SessionTitled(titled) => (Session, titled.title.clone()),
        Event::SessionUpdated(update) => (Session, plain(update)),
        Event::SessionDeleted(_)
        | Event::SessionForked(_)
        | Event::SessionRewound(_)
        | Event::SessionImported(_)
        | Event::ModelChanged(_) => (Session, none()),

        Event::InputQueued(input) => (Input, input.caption()),
        Event::InputDelivered(input) => (Input, input.caption()),
        Event::InputWithdrawn(_) => (Input, none()),

        Event::GoalSet(set) => (Session, set.objective.clone()),
        Event::GoalEdited(edited) => (Session, edited.objective.clone()),
        Event::GoalReported(reported) => (Session, reported.report.summary.clone()),
        Event::GoalStatusChanged(_) | Event::GoalHeld(_) | Event::GoalCleared(_) => {
            (Session, none())
        }

        Event::RunQueued(queued) => (Run, plain(&queued.kind)),
        Event::RunStarted(start) => (Run, start.address.model.clone()),
        Event::RunResumed(resumed) => (Run, resumed.0.address.model.clone()),
        Event::RunCompleted(completed) => (Run, format!("{} tokens", completed.tokens)),
        Event::RunInterrupted(_)
        | Event::RunCancelled(_)
        | Event::RunTurnsExceeded(_)
        | Event::RunLimitReached(_)
        | Event::RunFailed(_)
        | Event::Notice(_) => (Run, none()),

        Event::RequestStarted(request) => {
            let purpose = plain(&request.purpose);
            (Model, format!("{purpose} to {}, {} bytes", request.model, request.body_bytes))
        }
        Event::RequestFailed(failed) => (Model, failed.error.clone()),
        Event::TurnCompleted(turn) => {
            let calls: Vec<_> = calls_in(&turn.blocks).map(|call| call.name.as_str()).collect();
            let said = if calls.is_empty() { answer_in(&turn.blocks) } else { calls.join(", ") };
            (Model, format!("turn {} of its run, {}: {said}", turn.turn, tokens(&turn.metering)))
        }
        Event::SideCallCompleted(call) => {
            (Model, format!("{}, {}: {}", plain(&call.purpose), tokens(&call.metering), call.text))
        }
        Event::ResponseTruncated(cut) => (Model, format!("at {} tokens", cut.max_output_tokens)),
        Event::RequestRetry(_) | Event::TruncationRecovery(_) | Event::ReplyRejected(_) => {
            (Model, none())
        }

        Event::ApprovalRequested(asked) => (Approval, format!("{} {}", asked.name, asked.label)),
        Event::ApprovalResolved(resolved) => {
            let (decision, by) = (plain(&resolved.decision), plain(&resolved.by));
            (Approval, format!("{}: {decision} ({by})", resolved.name))
        }
        Event::QuestionAsked(asked) => {
            let questions = asked.questions.iter().map(|question| question.question.as_str());
            (Approval, questions.collect::<Vec<_>>().join(" "))
        }
        Event::QuestionAnswered(answered) => (Approval, answered.answer.concat().join(", ")),
        Event::PlanProposed(plan) => {
            (Approval, format!("revision {}: {}", plan.revision, plan.content.title))
        }
        Event::PlanDecided(_) => (Approval, none()),
        Event::GrantRevoked(revoked) => (Approval, revoked.grant.label()),
        Event::GrantsAdded(added) => (
            Approval,
            added.grants.iter().map(|grant| grant.label()).collect::<Vec<_>>().join(", "),
        ),

        Event::SubagentStarted(started) => (Tool, started.parentage.asker()),
        Event::SubagentCalled(called) => (Tool, called.label.clone()),
        Event::SubagentUpdated(update) => {
            let (id, progress) =
                (crate::text::head(update.subagent_id.as_str(), 8), &update.progress);
            let activity = progress.activity.as_deref().unwrap_or_default();
            (Tool, format!("{id} {} {activity}", progress.status.name()))
        }
        Event::SubagentWorktreeClosed(closed) => {
            (Tool, format!("{} {}", closed.name, plain(&closed.fate)))
        }

        Event::CriterionSet(set) => {
            (Session, format!("{}: {}", set.criterion_id, set.criterion.text))
        }
        Event::CriterionRemoved(removed) => (Session, removed.criterion_id.to_string()),
        Event::CriterionJudged(judged) => {
            (Session, format!("{}: {}", judged.criterion_id, plain(&judged.judgement)))
        }
        Event::EvidenceRecorded(recorded) => {
            (Tool, format!("{}: {}", recorded.0.criterion_id, recorded.0.finding))
        }
        Event::ScopeSeen(seen) => (Session, seen.criterion_id.to_string()),
        Event::ScopeChanged(changed) => {
            (Session, format!("{}: {}", changed.criterion_id, changed.cause))
        }
        Event::ProofUpdated(update) => {
            let status = if update.stale { "stale" } else { update.status.describe() };
            (Session, format!("{}: {status}", update.criterion_id))
        }
        Event::ProofDivergence(_) => (Run, none()),

        Event::ToolStarted(call) => {
            let how = call.sandbox.map(|how| format!(" ({})", how.name())).unwrap_or_default();
            (Tool, format!("{}{how} {}", call.name, call.label))
        }
        Event::ToolCompleted(result) => {
            (Tool, format!("{} {}: {}", result.name, plain(&result.outcome), result.label))
        }
        Event::NestedCallStarted(call) => (Tool, format!("{} {}", call.0.name, call.0.label)),
        Event::NestedCallCompleted(result) => {
            (Tool, format!("{} {}: {}", result.name, plain(&result.outcome), result.label))
        }
        Event::ArtifactPublished(_) | Event::DatasetAdded(_) => (Tool, none()),
        Event::HookRan(ran) => (Tool, format!("{} of {}", ran.moment, ran.source)),
        Event::PluginHookFailed(_) => (Tool, none()),
        Event::DecisionCompleted(completed) => (Tool, completed.consultation.provider.clone()),
        Event::DecisionFallback(fallback) => {
            (Tool, format!("{}: {}", fallback.consultation.provider, fallback.reason.name()))
        }
        Event::ArtifactDeleted(deleted) => (Session, deleted.id.to_string()),
        Event::FilesChanged(changed) => {
            let paths = changed.files.iter().take(SUMMARY_CHARS).map(|file| file.path.as_str());
            (Tool, paths.collect::<Vec<_>>().join(", "))
        }
        Event::TodosUpdated(update) => (Tool, format!("{} in the list", update.todos.len())),
        Event::UserCommandRecorded(command) => (Tool, command.text.clone()),

        Event::TaskQueued(task) => (Tool, format!("{}: {}", task.task_id, task.command)),
        Event::TaskStarted(task) => (Tool, format!("{}: pid {}", task.task_id, task.pid)),
        Event::TaskStopping(task) => (Tool, format!("{} ({})", task.task_id, plain(&task.by))),
        Event::TaskEnded(task) => (Tool, format!("{} {}", task.task_id, plain(&task.status))),

        Event::PrefixStarted(prefix) => (Context, prefix.params.model.clone()),
        Event::ContextInjected(context) => {
            let names = context.sources.iter().map(|source| source.name.as_str());
            (Context, names.collect::<Vec<_>>().join(", "))
        }
        Event::ContextGoverned(batch) => {
            (Context, format!("{}: {} tokens saved", plain(&batch.mode), batch.tokens_saved))
        }
        Event::ToolsLoaded(loaded) => (Context, loaded.names.join(", ")),
        Event::CompactionStarted(started) => {
            (Context, format!("{}, at {} tokens", plain(&started.reason), started.before))
        }
        Event::ContextSetAside(_)
        | Event::ContextReduced(_)
        | Event::CompactionCompleted(_)
        | Event::CompactionSkipped(_)
        | Event::CompactionFailed(_) => (Context, none()),
    }
}

fn tokens(metering: &Metering) -> String {
    format!("{} in and {} out", metering.usage.input, metering.usage.output)
}

/// A value under its stored names, without JSON's punctuation.
fn plain(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace(['"', '{', '}'], "")
}
