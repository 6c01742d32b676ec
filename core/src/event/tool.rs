//! Events of the gate that every tool call passes. `id` is always the call's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{AskId, CallId};
use crate::message::{Call, Part};
use crate::permission::{ApprovalKind, Confinement, Grant};
use crate::text;
use crate::tool::{Effect, FileVersion, Question, Todo, UiBlock};

const PREVIEW_CHARS: usize = 2_000;

/// A call waits for the user, for as long as it takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRequested {
    pub id: CallId,
    pub approval_id: AskId,
    pub name: String,
    pub effect: Effect,
    pub kind: ApprovalKind,
    pub label: String,
    /// Why it asks.
    pub reason: String,
    /// The call's arguments.
    pub input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub directory: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<UiBlock>,
    /// What the decision `session` grants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_grant: Option<Grant>,
    /// What the decision `prefix` grants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prefix_grants: Vec<Grant>,
    /// Whether the decision `sandbox` is on offer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub offers_sandbox: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalResolved {
    pub id: CallId,
    pub approval_id: AskId,
    pub name: String,
    pub effect: Effect,
    pub decision: Decision,
    pub by: Resolver,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<Grant>,
}

/// The user took back something that an approval had granted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantRevoked {
    pub grant: Grant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Once,
    /// Also commands that begin the same way, for the rest of the session.
    Prefix,
    Session,
    /// Turns the session's sandbox on, and runs the command in it.
    Sandbox,
    Deny,
}

/// Who or what settled an approval or a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resolver {
    User,
    /// The permissions of a client that continued the run and cannot ask.
    Policy,
    Timeout,
    /// The run ended first.
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuestionAsked {
    pub id: CallId,
    pub interaction_id: AskId,
    pub questions: Vec<Question>,
    /// The MCP server that asks, during a call that goes on once it is answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuestionAnswered {
    pub id: CallId,
    pub interaction_id: AskId,
    pub by: Resolver,
    /// For each question, the labels chosen or the user's own words. Empty if dismissed.
    pub answer: Vec<Vec<String>>,
}

/// The call's effect is about to begin. A call that is refused or skipped never has this event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolStarted {
    pub id: CallId,
    pub name: String,
    pub arguments: String,
    pub effect: Effect,
    pub label: String,
    /// Absent when the sandbox is off, or has no bearing on the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Confinement>,
}

/// The one result that every call gets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolCompleted {
    pub id: CallId,
    pub name: String,
    pub label: String,
    pub outcome: Outcome,
    pub is_error: bool,
    pub duration_ms: u64,
    /// The start of the text in `content`.
    pub preview: String,
    /// As the model reads it.
    pub content: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ui: Option<UiBlock>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileVersion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
    /// Not run: the call itself was at fault.
    Invalid,
    /// Not run: the user or the permissions said no.
    Denied,
    /// Not run, for another reason.
    Skipped,
    /// Stopped part-way, with the run.
    Cancelled,
    /// It started and no result was recorded, so what it did is unknown.
    Interrupted,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

impl ToolCompleted {
    pub fn new(call: &Call, label: &str, outcome: Outcome, text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            id: call.id.clone(),
            name: call.name.clone(),
            label: label.to_owned(),
            outcome,
            is_error: outcome != Outcome::Succeeded,
            duration_ms: 0,
            preview: text::head(&text, PREVIEW_CHARS).to_owned(),
            content: vec![Part::text(text)],
            ui: None,
            files: Vec::new(),
        }
    }
}

/// The whole task list, replacing the one before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TodosUpdated {
    pub todos: Vec<Todo>,
}

/// A script's own call is about to begin. Its `id` is the script's, a dot and a number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NestedCallStarted(pub ToolStarted);

/// Its result, or its refusal. Only the script read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NestedCallCompleted {
    pub id: CallId,
    pub name: String,
    pub label: String,
    pub outcome: Outcome,
    pub duration_ms: u64,
    /// The start of its text.
    pub preview: String,
}

impl From<ToolCompleted> for NestedCallCompleted {
    fn from(
        ToolCompleted { id, name, label, outcome, duration_ms, preview, .. }: ToolCompleted,
    ) -> Self {
        Self { id, name, label, outcome, duration_ms, preview }
    }
}
