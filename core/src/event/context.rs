//! Events that add to what the model sees, or rewrite it. The log itself is never rewritten.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{CallId, Digest};

/// Instructions or facts about the environment joined the conversation as a user message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextInjected {
    pub tokens: u64,
    pub sources: Vec<ContextSource>,
    /// As the model reads it.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextSource {
    /// A file's path, or a word such as `environment`, `skills` or `memory`.
    pub name: String,
    /// It is injected again when this changes.
    pub sha256: Digest,
}

impl ContextSource {
    pub const ENVIRONMENT: &str = "environment";
    pub const SKILLS: &str = "skills";
    pub const MEMORY: &str = "memory";
    /// The tools that are found by search, and what MCP servers say of themselves.
    pub const TOOLS: &str = "tools";
}

impl ContextInjected {
    pub fn of(source: &str, text: String) -> Self {
        let source = ContextSource { name: source.to_owned(), sha256: Digest::of(&text) };
        Self { tokens: crate::text::estimate_tokens(text.len()), sources: vec![source], text }
    }
}

/// A command that the user ran joined the conversation, with its output, as a user message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserCommandRecorded {
    /// As the model reads it.
    pub text: String,
}

/// Something that a provider refused is withheld from all messages so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextSetAside {
    pub what: SetAside,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SetAside {
    Reasoning,
    Images,
    /// Prompts and tool results that got no reply, from before the current request.
    Unanswered,
}

/// Tool results so far are clipped to make room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextReduced {
    /// How many were too long.
    pub messages: u32,
    pub max_bytes: u64,
}

/// Tools that a search found are offered from now on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolsLoaded {
    pub names: Vec<String>,
}

/// One batch of outdated results became stubs or, in `shadow`, would have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextGoverned {
    pub policy_version: u32,
    pub mode: GovernorMode,
    /// The turn of its run that comes next.
    pub request: u32,
    pub messages: u32,
    /// The messages, the system prompt and the tools.
    pub segments: u32,
    pub elided: u32,
    pub by_reason: BTreeMap<String, u32>,
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub tokens_saved: u64,
    /// What a provider had cached, and is sent afresh once because of this batch.
    pub tokens_uncached: u64,
    pub stubs: Vec<Stub>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stub {
    pub call_id: CallId,
    pub reason: ElisionReason,
    pub tokens_saved: u64,
    /// As the model reads it, in place of the result.
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GovernorMode {
    #[default]
    Off,
    /// It measures, and leaves requests as they are.
    Shadow,
    On,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ElisionReason {
    SupersededRead,
    DuplicateSearch,
    StaleBgOutput,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

impl ElisionReason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::SupersededRead => "the file was read again or rewritten later",
            Self::DuplicateSearch => "a later search gave the same result",
            Self::StaleBgOutput => "a later poll of the task has all of this",
            Self::Unknown => "a later result replaces it",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CompactionReason {
    Manual,
    /// The history reached the threshold.
    Auto,
    /// The provider said that the history does not fit.
    Budget,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactionStarted {
    pub reason: CompactionReason,
    /// Tokens in the context.
    pub before: u64,
    /// How many messages are to be summarised.
    pub messages: u32,
}

/// A checkpoint takes the place of the conversation up to `throughSeq`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactionCompleted {
    pub reason: CompactionReason,
    pub before: u64,
    pub after: u64,
    pub replaced: u32,
    /// Whether the summary has the headings that were asked for.
    pub structured: bool,
    pub summarized_tokens: u64,
    pub checkpoint_tokens: u64,
    /// The summariser was shown only part of the history, because the whole did not fit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    pub through_seq: u64,
    /// As the model reads it.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactionSkipped {
    pub reason: CompactionReason,
    pub before: u64,
    pub detail: String,
}

/// The history stays as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactionFailed {
    pub reason: CompactionReason,
    pub error: String,
}
