//! Events about requests to a model. Together they let any request be rebuilt, byte for byte.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{AttemptId, Digest, Origin};
use crate::message::Block;
use crate::model::{FailureKind, Finish, RequestParams, Usage};

/// What every request begins with from here on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrefixStarted {
    pub params: RequestParams,
    /// The blob that holds the system prompt.
    pub system: Digest,
    /// The blob that holds the tools' names, descriptions and schemas.
    pub tools: Digest,
}

/// A request is about to be sent. A turn's body is a pure function of the events before this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestStarted {
    pub attempt_id: AttemptId,
    pub purpose: Purpose,
    pub model: String,
    /// The version of the code that built the body.
    pub builder: u32,
    pub max_output_tokens: u64,
    /// A side call's body is stored whole, as the blob with this hash.
    pub body_hash: Digest,
    pub body_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
}

/// Anything but a turn is a side call, which is costed but stays outside the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Turn,
    Title,
    Compaction,
    /// A side question of the user's.
    Aside,
    /// Writing or revising an agent's instructions.
    AgentDraft,
    /// Writing or revising a skill.
    SkillDraft,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

impl Purpose {
    /// What a call is called that has no turn's number.
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Compaction => "compaction",
            Self::Aside => "side question",
            Self::AgentDraft => "agent draft",
            Self::SkillDraft => "skill draft",
            Self::Turn | Self::Unknown => "side call",
        }
    }

    /// Such a call belongs to the session, and goes on when a run ends.
    pub fn outlives_run(self) -> bool {
        self == Self::Title || self.is_users_own()
    }

    /// The user asked for it beside any run, so it spends no run's or goal's budget.
    pub fn is_users_own(self) -> bool {
        matches!(self, Self::Aside | Self::AgentDraft | Self::SkillDraft)
    }
}

/// An attempt gave no reply. Clients discard the text that it streamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestFailed {
    pub attempt_id: AttemptId,
    pub purpose: Purpose,
    pub kind: FailureKind,
    pub error: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_request_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// What had streamed by then. The model never sees it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial_text: Option<String>,
}

impl RequestFailed {
    pub fn abandoned(attempt_id: AttemptId, purpose: Purpose) -> Self {
        Self {
            attempt_id,
            purpose,
            kind: FailureKind::Abandoned,
            error: "the request was given up before its reply ended".to_owned(),
            status: None,
            provider_request_id: None,
            body: None,
            partial_text: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestRetry {
    pub attempt: u32,
    pub of: u32,
    pub reason: String,
    pub after_ms: u64,
}

/// What one successful request took.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Metering {
    pub attempt_id: AttemptId,
    pub model: String,
    pub usage: Usage,
    /// The provider reported no usage, so it was worked out from sizes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub usage_estimated: bool,
    /// Absent when the price is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    pub duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttft_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_request_id: Option<String>,
}

/// The model replied. Any calls in the reply are yet to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnCompleted {
    /// From 1 in each run.
    pub turn: u32,
    /// Of the run so far.
    pub tokens: u64,
    /// How many of the blocks are calls.
    pub calls: u32,
    #[serde(flatten)]
    pub metering: Metering,
    pub finish: Finish,
    pub origin: Origin,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SideCallCompleted {
    pub purpose: Purpose,
    #[serde(flatten)]
    pub metering: Metering,
    pub text: String,
    /// The side question that `text` answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResponseTruncated {
    pub turn: u32,
    pub max_output_tokens: u64,
}

/// The model is asked to go on from where it was cut off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TruncationRecovery {
    pub attempt: u32,
    pub of: u32,
    pub reason: String,
    pub max_output_tokens: u64,
    /// As the model reads it.
    pub text: String,
}

/// An answer was not accepted, and the model is asked for another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplyRejected {
    pub reason: String,
    /// As the model reads it.
    pub text: String,
}
