//! The facts on a session's timeline.
//!
//! These are stored for ever: names and fields may be added, never changed or removed.

mod artifact;
mod branch;
mod context;
mod files;
mod goal;
mod input;
mod line;
mod plan;
mod plugin;
mod proof;
mod request;
mod run;
mod session;
mod subagent;
mod task;
mod tool;

pub use artifact::*;
pub use branch::*;
pub use context::*;
pub use files::*;
pub use goal::*;
pub use input::*;
pub use line::{EventLine, SCHEMA_VERSION};
pub use plan::*;
pub use plugin::*;
pub use proof::*;
pub use request::*;
pub use run::*;
pub use session::*;
pub use subagent::*;
pub use task::*;
pub use tool::*;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{Digest, RunId};
use crate::message::images_in;
use crate::time::Timestamp;

/// An event in its place on a timeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub seq: u64,
    pub at: Timestamp,
    pub actor: Actor,
    pub run: Option<RunId>,
    pub event: Event,
}

/// Who appended an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Session,
    Run,
    Task,
}

impl Actor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Run => "run",
            Self::Task => "task",
        }
    }

    pub fn named(name: &str) -> Self {
        [Self::Run, Self::Task]
            .into_iter()
            .find(|actor| actor.name() == name)
            .unwrap_or(Self::Session)
    }
}

/// Declares the events of one kind of timeline, each a struct under its type name.
///
/// The name is matched as a token, since utoipa would not see it as a `literal`.
macro_rules! events {
    ($(#[$doc:meta])* $enum:ident { $($kind:tt => $name:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
        #[serde(tag = "type", content = "data")]
        pub enum $enum {
            $(#[serde(rename = $kind)] $name($name),)*
        }

        impl $enum {
            pub const KINDS: &[&str] = &[$($kind),*];

            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => $kind,)*
                }
            }

            /// The JSON that is stored as the event's `data`.
            pub fn payload(&self) -> serde_json::Result<Vec<u8>> {
                match self {
                    $(Self::$name(data) => serde_json::to_vec(data),)*
                }
            }

            /// `None` for a type that this version does not know.
            pub fn decode<'de, D: serde::Deserializer<'de>>(
                kind: &str,
                data: D,
            ) -> Result<Option<Self>, D::Error> {
                Ok(match kind {
                    $($kind => Some(Self::$name(Deserialize::deserialize(data)?)),)*
                    _ => None,
                })
            }
        }

        $(impl From<$name> for $enum {
            fn from(data: $name) -> Self {
                Self::$name(data)
            }
        })*
    };
}
pub(crate) use events;

events! {
    /// The `type` and `data` of an event on a session's timeline.
    Event {
        "session_created" => SessionCreated,
        "session_titled" => SessionTitled,
        "session_updated" => SessionUpdated,
        "session_deleted" => SessionDeleted,
        "session_forked" => SessionForked,
        "session_rewound" => SessionRewound,
        "session_imported" => SessionImported,
        "model_changed" => ModelChanged,

        "input_queued" => InputQueued,
        "input_withdrawn" => InputWithdrawn,
        "input_delivered" => InputDelivered,

        "goal_set" => GoalSet,
        "goal_edited" => GoalEdited,
        "goal_status_changed" => GoalStatusChanged,
        "goal_reported" => GoalReported,
        "goal_held" => GoalHeld,
        "goal_cleared" => GoalCleared,

        "run_queued" => RunQueued,
        "run_started" => RunStarted,
        "run_interrupted" => RunInterrupted,
        "run_resumed" => RunResumed,
        "run_completed" => RunCompleted,
        "run_cancelled" => RunCancelled,
        "run_turns_exceeded" => RunTurnsExceeded,
        "run_limit_reached" => RunLimitReached,
        "run_failed" => RunFailed,
        "notice" => Notice,

        "prefix_started" => PrefixStarted,
        "request_started" => RequestStarted,
        "request_failed" => RequestFailed,
        "request_retry" => RequestRetry,
        "turn_completed" => TurnCompleted,
        "side_call_completed" => SideCallCompleted,
        "response_truncated" => ResponseTruncated,
        "truncation_recovery" => TruncationRecovery,
        "reply_rejected" => ReplyRejected,

        "criterion_set" => CriterionSet,
        "criterion_removed" => CriterionRemoved,
        "criterion_judged" => CriterionJudged,
        "evidence_recorded" => EvidenceRecorded,
        "proof_scope_seen" => ScopeSeen,
        "proof_scope_changed" => ScopeChanged,
        "proof_updated" => ProofUpdated,
        "proof_divergence" => ProofDivergence,

        "subagent_started" => SubagentStarted,
        "subagent_called" => SubagentCalled,
        "subagent_updated" => SubagentUpdated,
        "subagent_worktree_closed" => SubagentWorktreeClosed,
        "grants_added" => GrantsAdded,

        "approval_requested" => ApprovalRequested,
        "approval_resolved" => ApprovalResolved,
        "question_asked" => QuestionAsked,
        "question_answered" => QuestionAnswered,
        "plan_proposed" => PlanProposed,
        "plan_decided" => PlanDecided,
        "tool_started" => ToolStarted,
        "tool_completed" => ToolCompleted,
        "files_changed" => FilesChanged,
        "todos_updated" => TodosUpdated,
        "grant_revoked" => GrantRevoked,
        "user_command_recorded" => UserCommandRecorded,
        "nested_call_started" => NestedCallStarted,
        "nested_call_completed" => NestedCallCompleted,

        "hook_ran" => HookRan,
        "plugin_hook_failed" => PluginHookFailed,
        "decision_completed" => DecisionCompleted,
        "decision_fallback" => DecisionFallback,
        "artifact_published" => ArtifactPublished,
        "artifact_deleted" => ArtifactDeleted,
        "dataset_added" => DatasetAdded,

        "task_queued" => TaskQueued,
        "task_started" => TaskStarted,
        "task_stopping" => TaskStopping,
        "task_ended" => TaskEnded,

        "session_context_injected" => ContextInjected,
        "context_set_aside" => ContextSetAside,
        "context_reduced" => ContextReduced,
        "context_governed" => ContextGoverned,
        "tools_loaded" => ToolsLoaded,
        "compaction_started" => CompactionStarted,
        "compaction_completed" => CompactionCompleted,
        "compaction_skipped" => CompactionSkipped,
        "compaction_failed" => CompactionFailed,
    }
}

impl Event {
    pub fn ends_run(&self) -> bool {
        matches!(
            self,
            Self::RunCompleted(_)
                | Self::RunCancelled(_)
                | Self::RunTurnsExceeded(_)
                | Self::RunLimitReached(_)
                | Self::RunFailed(_)
        )
    }

    /// Whether a reader that skipped it would misread all that follows.
    pub fn is_required(&self) -> bool {
        matches!(self, Self::SessionForked(_) | Self::SessionRewound(_) | Self::SessionImported(_))
    }

    /// Whether the run, the grants and all that was pending end here, with no event of their own.
    pub fn voids_work(&self) -> bool {
        matches!(self, Self::SessionForked(_) | Self::SessionImported(_))
    }

    /// The event whose conversation this one goes back to.
    pub fn rewinds_conversation_to(&self) -> Option<u64> {
        match self {
            Self::SessionRewound(rewound) if rewound.scope.has_conversation() => {
                Some(rewound.to_seq)
            }
            _ => None,
        }
    }

    pub fn file_changes(&self) -> &[FileChange] {
        match self {
            Self::FilesChanged(FilesChanged { files, .. })
            | Self::SessionRewound(SessionRewound { files, .. }) => files,
            _ => &[],
        }
    }

    /// The blobs that may be erased while this event lives on.
    pub fn expirable_blobs(&self) -> Vec<&Digest> {
        match self {
            Self::ArtifactPublished(ArtifactPublished { artifact, recipe }) => {
                let inputs = recipe.iter().flat_map(|recipe| &recipe.inputs);
                artifact.files.iter().chain(inputs).map(|file| &file.sha256).collect()
            }
            Self::DatasetAdded(added) => vec![&added.0.sha256],
            _ => self.file_changes().iter().flat_map(FileChange::blobs).collect(),
        }
    }

    /// The blobs without which this event cannot be replayed.
    pub fn blobs(&self) -> Vec<&Digest> {
        match self {
            Self::InputQueued(InputQueued { attachments, .. })
            | Self::InputDelivered(InputDelivered { attachments, .. }) => {
                attachments.iter().map(|image| &image.hash).collect()
            }
            Self::ToolCompleted(result) => {
                images_in(&result.content).map(|image| &image.hash).collect()
            }
            Self::PrefixStarted(prefix) => vec![&prefix.system, &prefix.tools],
            Self::RequestStarted(request) if request.purpose != Purpose::Turn => {
                vec![&request.body_hash]
            }
            _ => Vec::new(),
        }
    }
}
