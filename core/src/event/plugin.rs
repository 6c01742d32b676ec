//! What hooks and decision providers made of something. Its effects are events of their own.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::id::CallId;

/// A hook decided, changed or said something. One that stayed silent leaves no event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookRan {
    /// Such as `PreToolUse`.
    pub moment: String,
    /// A plugin's name, or `config`.
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<CallId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<HookDecision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// For the model, which gets it before its next turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// Arguments that it changed, in Claude Code's names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Value>,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HookDecision {
    /// The user must approve the call.
    Ask,
    /// Refuses a prompt, a call or an answer.
    Block,
    /// Ends the run.
    Halt,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

/// A decision provider was consulted. Neither the question nor the answer is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionMade {
    pub provider: String,
    /// The tool that asked.
    pub consumer: String,
    pub outcome: DecisionOutcome,
    pub duration_ms: u64,
}

/// With any but `answered`, the tool's own rules decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecisionOutcome {
    Answered,
    Unsure,
    Invalid,
    Timeout,
    /// The circuit was open, so it was not asked.
    Skipped,
    #[serde(other)]
    Failed,
}

impl DecisionOutcome {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
