//! The words in which every screen reports retries, limits, compaction and endings.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::artifact::Artifact;
use crate::dataset::Dataset;
use crate::event::{
    ArtifactPublished, DatasetAdded, Event, FallbackReason, GoalReason, GoalStatus, GovernorMode,
    Limit, RunLimitReached, SessionRewound, SetAside, TaskStopper, WorktreeFate,
};
use crate::plan::PlanStatus;
use crate::text::count;

/// The codes of notices that tell of nothing amiss.
const PLAIN_NOTICES: [&str; 3] = ["replay_started", "replay_matched", "replay_run_ended"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NoticeView {
    pub level: Level,
    pub text: String,
    /// What a screen may show in place of the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Box<Card>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "t", rename_all = "snake_case")]
pub enum Card {
    Artifact(Artifact),
    Dataset(Dataset),
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl NoticeView {
    pub fn of(event: &Event) -> Option<Self> {
        use Level::{Error, Info, Warning};
        let (level, text) = match event {
            Event::Notice(notice) if PLAIN_NOTICES.contains(&notice.code.as_str()) => {
                (Info, notice.message.clone())
            }
            Event::Notice(notice) => (Warning, notice.message.clone()),
            Event::SessionForked(forked) => {
                let parent = crate::text::head(forked.from.session_id.as_str(), 8);
                (Info, format!("forked from session {parent} at event {}", forked.from.seq))
            }
            Event::SessionImported(_) => (Info, "all above was imported from a file".to_owned()),
            Event::SessionRewound(rewound) if rewound.conflicts.is_empty() => {
                (Info, describe_rewind(rewound))
            }
            Event::SessionRewound(rewound) => (Warning, describe_rewind(rewound)),
            Event::FilesChanged(changed) if !changed.uncovered.is_empty() => {
                (Info, changed.uncovered.join("; "))
            }
            Event::TaskEnded(task) if task.ending.stopped_by == Some(TaskStopper::User) => {
                (Info, format!("background task {} was stopped by the user", task.task_id))
            }
            Event::PlanDecided(decided) => {
                let status = PlanStatus::from(decided.decision).describe();
                let feedback = decided.feedback.as_ref().map(|text| format!(": {text}"));
                (Info, format!("the plan was {status}{}", feedback.unwrap_or_default()))
            }
            Event::ProofDivergence(divergence) => {
                (Warning, format!("a claim without evidence: {}", divergence.describe()))
            }
            Event::GoalStatusChanged(changed) => {
                let is_amiss = !matches!(changed.status, GoalStatus::Active | GoalStatus::Complete)
                    && !matches!(
                        changed.reason,
                        GoalReason::UserPaused | GoalReason::UserInterrupt
                    );
                (
                    if is_amiss { Warning } else { Info },
                    format!("the goal is {}", changed.describe()),
                )
            }
            Event::ArtifactPublished(ArtifactPublished { artifact, .. }) => {
                (Info, format!("published {}: {}", artifact.id, artifact.describe()))
            }
            Event::DatasetAdded(DatasetAdded(dataset)) => (
                Info,
                [format!("read {}.", dataset.describe())]
                    .iter()
                    .chain(&dataset.notes)
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            Event::GoalEdited(edited) => {
                let budget = edited.token_budget.map(|tokens| format!(", within {tokens} tokens"));
                let objective = crate::text::one_line(&edited.objective, 200);
                (Info, format!("the goal is now “{objective}”{}", budget.unwrap_or_default()))
            }
            Event::GoalCleared(_) => (Info, "the goal was cleared".to_owned()),
            Event::SubagentWorktreeClosed(closed) if closed.fate == WorktreeFate::Merged => {
                (Info, format!("merged the work of {}", closed.name))
            }
            Event::SubagentWorktreeClosed(closed) if closed.fate == WorktreeFate::Discarded => {
                (Info, format!("discarded the work of {}", closed.name))
            }
            Event::RunFailed(failure) => (Error, failure.error.clone()),
            Event::RunCancelled(cancelled) => (Info, cancelled.error.clone()),
            Event::RunInterrupted(_) => (Warning, "the host stopped during this run".to_owned()),
            Event::RunLimitReached(reached) => (Warning, describe_limit(reached)),
            Event::RunTurnsExceeded(exceeded) => {
                let limit = exceeded.max_turns;
                (
                    Warning,
                    format!(
                        "stopped at the turn limit of {limit}; carry on, or raise limits.maxTurns (--max-turns)"
                    ),
                )
            }
            Event::RunCompleted(completed) if completed.truncated => (
                Warning,
                "the answer was cut off; raise limits.maxOutputTokens for longer ones".to_owned(),
            ),
            Event::RequestRetry(retry) => {
                let seconds = retry.after_ms as f64 / 1000.0;
                let when = format!("{}/{} in {seconds:.1} s", retry.attempt, retry.of);
                (Warning, format!("retry {when}: {}", retry.reason))
            }
            Event::TruncationRecovery(recovery) => {
                let (attempt, of) = (recovery.attempt, recovery.of);
                (Warning, format!("the reply was cut off; asking for the rest ({attempt}/{of})"))
            }
            Event::HookRan(ran) => (Info, format!("{}: {}", ran.source, ran.message.as_ref()?)),
            Event::PluginHookFailed(failed) => (Warning, failed.describe()),
            Event::DecisionFallback(fallback) if fallback.reason == FallbackReason::Missing => {
                let provider = &fallback.consultation.provider;
                (
                    Warning,
                    format!("no plugin that is on has the decider {provider}; see /decisions"),
                )
            }
            Event::ReplyRejected(rejected) => {
                (Warning, format!("asking for another answer: {}", rejected.reason))
            }
            Event::ModelChanged(change) if change.fallback.is_some() => {
                (Warning, format!("falling back to {}", change.model))
            }
            Event::ModelChanged(change) => {
                (Info, format!("from here on, the model is {}", change.model))
            }
            Event::ContextSetAside(set_aside) => {
                let what = match set_aside.what {
                    SetAside::Reasoning => "reasoning",
                    SetAside::Images => "images",
                    SetAside::Unanswered => "input that got no reply",
                };
                (Warning, format!("going on without earlier {what}: {}", set_aside.reason))
            }
            Event::ContextReduced(reduced) => (
                Warning,
                format!(
                    "long tool results were clipped to {} bytes to fit the context",
                    reduced.max_bytes
                ),
            ),
            Event::ContextGoverned(batch) if batch.mode == GovernorMode::On => (
                Info,
                format!(
                    "stubs replaced {}, saving about {} tokens",
                    count(batch.stubs.len(), "outdated result"),
                    batch.tokens_saved
                ),
            ),
            Event::CompactionCompleted(done) => (
                Info,
                format!(
                    "compacted the context from about {} to {} tokens",
                    done.before, done.after
                ),
            ),
            Event::CompactionSkipped(skipped) => {
                (Info, format!("not compacted: {}", skipped.detail))
            }
            Event::CompactionFailed(failed) => (
                Warning,
                format!("compaction failed, so the history is unchanged: {}", failed.error),
            ),
            _ => return None,
        };
        let card = match event {
            Event::ArtifactPublished(published) => Some(Card::Artifact(published.artifact.clone())),
            Event::DatasetAdded(added) => Some(Card::Dataset(added.0.clone())),
            _ => None,
        };
        Some(Self { level, text, card: card.map(Box::new) })
    }
}

fn describe_rewind(rewound: &SessionRewound) -> String {
    let mut text = match rewound.undoes {
        Some(seq) => format!("took back the rewind of event {seq}"),
        None => format!("rewound {} to event {}", rewound.scope.describe(), rewound.to_seq),
    };
    let deleted = rewound.files.iter().filter(|file| file.after.is_none()).count();
    for (files, fate) in [
        (rewound.files.len() - deleted, "restored"),
        (deleted, "deleted"),
        (rewound.conflicts.len(), "in conflict, and left alone"),
    ] {
        if files > 0 {
            text += &format!("; {} {fate}", count(files, "file"));
        }
    }
    text
}

fn describe_limit(&RunLimitReached { limit, used, max }: &RunLimitReached) -> String {
    let (what, setting) = match limit {
        Limit::Time => (format!("the time limit of {} s", max / 1000.0), "--max-time"),
        Limit::GoalTime => return "stopped at the goal's limit of time".to_owned(),
        Limit::GoalTokens => {
            (format!("the goal's budget of {max} tokens ({used} used)"), "the budget")
        }
        Limit::Unknown => ("a limit".to_owned(), "it"),
        Limit::Tokens => {
            (format!("the run's limit of {max} tokens ({used} used)"), "limits.maxTokens")
        }
        Limit::SessionTokens => {
            (format!("the session's limit of {max} tokens ({used} used)"), "--max-session-tokens")
        }
        Limit::SessionCost => {
            (format!("the session's limit of ${max} (${used:.4} spent)"), "--max-session-cost")
        }
    };
    format!("stopped at {what}; raise {setting}, then carry on")
}
