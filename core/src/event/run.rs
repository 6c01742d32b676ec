//! Events of a run's life: queued, started, perhaps interrupted and resumed, and one ending.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::id::RequestId;
use crate::model::ModelAddress;
use crate::permission::Policy;

/// A run waits for a free slot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunQueued {
    pub kind: RunKind,
    /// The prompt that it is for. Absent when it carries on unfinished work or compacts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<RequestId>,
    /// Steering from before it was queued that it takes along. Later steering joins it anyway.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steering: Vec<RequestId>,
    /// What a manual compaction should take care to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    /// What a shell run runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// What a run of the kind `call` calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<UsersCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UsersCall {
    pub name: String,
    /// JSON.
    pub arguments: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    #[default]
    Prompt,
    Compaction,
    /// One tool call that the user asked for, which passes the gate as a model's does.
    Call,
    /// One command that the user typed. With no model or slot, it starts at its `tool_started`.
    Shell,
}

/// The part of its client's world that a run may record. The environment is never stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunStarted {
    #[serde(flatten)]
    pub address: ModelAddress,
    #[schema(value_type = String)]
    pub cwd: PathBuf,
    pub permissions: Policy,
    pub limits: RunLimits,
    /// The id of its agent, which it keeps to its end. Absent for `build`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The agent chose the model, so later runs do not take it over.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub model_from_agent: bool,
    /// Rutter's version.
    pub version: String,
}

/// Caps that the user set. There are none by default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunLimits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_turns: Option<u32>,
    /// Time spent working. Waiting for a slot or for the user does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens_per_session: Option<u64>,
    /// In US dollars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_cost_per_session: Option<f64>,
}

/// The host stopped during the run, which now waits for a client to continue or cancel it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunInterrupted {}

/// A client continued an interrupted run, in that client's world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunResumed(pub RunStarted);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunCompleted {
    /// Of every model call in the run.
    pub tokens: u64,
    pub text: String,
    /// The output limit cut the answer short.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The answer as JSON, when the prompt came with a schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunCancelled {
    pub error: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunTurnsExceeded {
    pub turns: u32,
    pub max_turns: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunLimitReached {
    pub limit: Limit,
    /// In milliseconds, tokens or US dollars.
    pub used: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Time,
    Tokens,
    SessionTokens,
    SessionCost,
    GoalTokens,
    GoalTime,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunFailed {
    pub error: String,
    /// Such as `timeout`, `output_truncated` or `auth`. More may be added.
    pub code: String,
}

impl RunFailed {
    pub fn new(code: &str, error: impl Into<String>) -> Self {
        Self { error: error.into(), code: code.to_owned() }
    }
}

/// Something that the user should know. The model is not told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    /// Such as `project_untrusted` or `prompt_truncated`. More may be added.
    pub code: String,
    pub message: String,
}

impl Notice {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}
