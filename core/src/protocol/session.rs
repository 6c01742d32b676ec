//! Bodies about sessions, prompts and approvals.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::event::{Decision, Delivery};
use crate::id::{Digest, RequestId, RunId};
use crate::permission::{Preset, SandboxMode};
use crate::plan::PlanSummary;
use crate::proof::Criterion;
use crate::tool::Todo;
use crate::view::{Overview, Pending, RunView, SessionSummary, Stats, TranscriptItem};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CreateSession {
    /// A workspace's id, or the absolute path of any folder inside it.
    pub workspace: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// By default, the one that `--agent` or `agents.active` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<SandboxMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Work in a new git worktree of that workspace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    /// Acceptance criteria for its Proof.
    #[serde(
        default,
        deserialize_with = "crate::proof::strictly",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub criteria: Vec<Criterion>,
    /// A first prompt. If it is refused, no session is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Prompt>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SessionPatch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// For later runs, as `id` or `provider/id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// The id of the agent for later runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<SandboxMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived: Option<bool>,
    /// A heading of at most 60 characters to list it under. Empty for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionDetail {
    #[serde(flatten)]
    pub session: SessionSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunView>,
    pub pending: Pending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanSummary>,
    pub todos: Vec<Todo>,
    pub stats: Stats,
    /// Of its last event.
    pub seq: u64,
    /// For the prompt that it was created with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// In the answer to a fork: the files that could not be brought to its worktree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl From<Overview> for SessionDetail {
    fn from(overview: Overview) -> Self {
        let Overview { session, run, pending, plan, todos, stats, seq, .. } = overview;
        Self { session, run, pending, plan, todos, stats, seq, receipt: None, warnings: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Prompt {
    /// 1 to 64 letters, digits, `_` or `-`. Sending one again changes nothing.
    pub request_id: RequestId,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display: Option<String>,
    /// Images from `POST /api/blobs`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Digest>,
    /// Files from `POST /api/datasets`. The model gets a summary of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub datasets: Vec<super::DataFile>,
    #[serde(default)]
    pub delivery: Delivery,
    /// A JSON Schema for the answer. Such a prompt always gets a run of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<super::AsGoal>,
    /// Cancel the run, or withdraw the prompt, when this client's connection ends.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancel_on_disconnect: bool,
}

impl Prompt {
    pub fn new(request_id: RequestId, text: impl Into<String>) -> Self {
        Self {
            request_id,
            text: text.into(),
            display: None,
            attachments: Vec::new(),
            datasets: Vec::new(),
            delivery: Delivery::Steer,
            output_schema: None,
            goal: None,
            cancel_on_disconnect: false,
        }
    }
}

/// Takes up what a session owes or left unfinished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Continue {
    /// Resume its goal, which has stopped, perhaps with a new budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<super::AsGoal>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancel_on_disconnect: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Compact {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancel_on_disconnect: bool,
}

/// Says that work is accepted and on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub status: ReceiptStatus,
    /// The run that took it up. Absent while it waits in the inbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
    /// Follow the session after this `seq` to see all that comes of it.
    pub after_seq: u64,
    /// Prompts in the inbox that will run in this client's world.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<RequestId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReceiptStatus {
    /// Its run waits for a slot.
    Queued,
    Running,
    /// It waits in the inbox behind a run.
    Enqueued,
    /// A compaction, or a command of the user's, has begun.
    Started,
    /// It is a duplicate of a prompt whose run has ended, or that was withdrawn.
    Ended,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Cancel {
    /// Cancel only if this is still the session's run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cancelled {
    pub cancelled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ApprovalAnswer {
    pub decision: Decision,
    /// Told to the model with a denial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct InteractionAnswer {
    /// For each question, the labels chosen or the user's own words. Empty to dismiss them.
    pub answer: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolved {
    pub resolved: bool,
}

/// The newest stretch of a transcript before some point, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Messages {
    pub items: Vec<TranscriptItem>,
    pub has_more: bool,
}

/// How full the model's window is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextUsage {
    /// An estimate for the next request.
    pub tokens: u64,
    /// False when the figure starts from the provider's own count.
    #[serde(default)]
    pub estimated: bool,
    /// Absent when it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
}
