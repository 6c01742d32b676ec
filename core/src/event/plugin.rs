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

/// A hook crashed, was late or gave no usable answer. A client is told of each fault once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PluginHookFailed {
    /// A plugin's name, or `config`.
    pub source: String,
    /// Its moment, such as `PreToolUse`.
    pub hook: String,
    pub error: String,
    /// Whether the run went on without it.
    pub continued: bool,
}

impl PluginHookFailed {
    pub fn describe(&self) -> String {
        format!(
            "a {} hook of {} failed, and was passed over: {}",
            self.hook, self.source, self.error
        )
    }
}

/// A request to a decision provider. Neither its questions nor their answers are kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Consultation {
    /// The request's `id`, which is the name of the tool that asked.
    pub decision_id: String,
    pub provider: String,
    pub latency_ms: u64,
}

/// A decision provider's answer was taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionCompleted {
    #[serde(flatten)]
    pub consultation: Consultation,
    /// How many questions were asked.
    pub decision_count: u32,
    /// How many of their answers were not usable.
    pub rejected_count: u32,
    pub confidence_min: f64,
}

/// A decision provider gave nothing usable, so the tool's own rules decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DecisionFallback {
    #[serde(flatten)]
    pub consultation: Consultation,
    pub reason: FallbackReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FallbackReason {
    Unsure,
    Invalid,
    Timeout,
    /// The circuit was open, so it was not asked.
    Skipped,
    /// No plugin that is on has the provider.
    Missing,
    #[serde(other)]
    Failed,
}

impl FallbackReason {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
