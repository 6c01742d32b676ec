//! The report that explains each segment of a session's context.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::{ElisionReason, GovernorMode};
use crate::id::CallId;

/// The context as it stands. Sizes are estimates, at four bytes a token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextReport {
    pub mode: GovernorMode,
    pub policy_version: u32,
    /// With every result whole.
    pub tokens_before: u64,
    /// With the stubs in place, or as it would be with those of `shadow`.
    pub tokens_after: u64,
    /// What results that wait for a batch would save besides.
    pub tokens_waiting: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
    /// Stubs, real or in shadow, under each reason's name.
    pub by_reason: BTreeMap<String, u32>,
    /// How much a compaction would keep word for word: `instructions`, `goal` and `plan`.
    pub invariants: BTreeMap<String, u32>,
    /// In the order of the request.
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Segment {
    /// Its place in the request, from 1.
    pub id: u32,
    pub kind: SegmentKind,
    /// The call, the files or the first words.
    pub origin: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<CallId>,
    /// As it is sent.
    pub tokens: u64,
    pub criticality: Criticality,
    pub why: SegmentReason,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elided: Option<SegmentElision>,
    /// For a read: whether the agent went on to change the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SegmentKind {
    System,
    Tools,
    /// Instructions, the environment, skills or memories.
    Context,
    Checkpoint,
    Prompt,
    Reply,
    Result,
    /// Anything else that the host said in the user's place.
    #[serde(other)]
    Remark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Criticality {
    Pinned,
    High,
    Low,
    #[serde(other)]
    Normal,
}

/// Why a segment has its criticality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SegmentReason {
    /// It is in every request, or is given again after a compaction.
    Standing,
    UsersWords,
    /// It is all that is left of the earlier conversation.
    Summary,
    /// It is of the latest turns.
    Recent,
    NewestOfFile,
    /// `elided` says why.
    Outdated,
    /// It stays until a compaction.
    #[serde(other)]
    History,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SegmentElision {
    pub reason: ElisionReason,
    pub state: ElisionState,
    pub tokens_saved: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ElisionState {
    /// The model sees a stub.
    Stubbed,
    /// It would, were the Governor on.
    Shadow,
    /// No batch has taken it yet.
    #[serde(other)]
    Waiting,
}

impl Segment {
    pub fn explain(&self) -> String {
        if let Some(SegmentElision { reason, state, tokens_saved }) = &self.elided {
            let reason = reason.describe();
            return match state {
                ElisionState::Stubbed => format!("a stub, which saves {tokens_saved}: {reason}"),
                ElisionState::Shadow => format!("would be a stub: {reason}"),
                ElisionState::Waiting => format!("outdated: {reason}"),
            };
        }
        let text = match self.why {
            SegmentReason::Standing => "in every request",
            SegmentReason::UsersWords => "your words are never elided",
            SegmentReason::Summary => "stands for the earlier conversation",
            SegmentReason::Recent => "of the latest turns",
            SegmentReason::NewestOfFile => "the newest read of its file",
            SegmentReason::Outdated | SegmentReason::History => "kept until a compaction",
        };
        text.to_owned()
    }
}
