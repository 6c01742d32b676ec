//! Bodies about forks and rewinds.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Prompt;
use crate::event::{Conflict, FileChange, RewindScope};
use crate::time::Timestamp;
use crate::view::SessionSummary;

/// With neither `at` nor `before`, the fork has all that the session has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Fork {
    /// The last event to share. Inside a turn, the cut moves to after the turn's results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    /// The `seq` of a prompt in the transcript, which the fork goes without.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Give it a git worktree of its own, with the files as they stood.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    /// A first prompt of its own. If it is refused, no fork is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Prompt>,
}

/// It takes one of `to`, `before` and `step`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Rewind {
    /// The last event to keep. Inside a turn, the cut moves to after the turn's results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<u64>,
    /// The `seq` of a prompt or of a rewind, which is taken back with all that followed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<RewindStep>,
    /// By default both or, when a rewind is taken back, whatever that one covered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<RewindScope>,
    /// Also restore the files that changed while another writer was live.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub include_unattributed: bool,
    /// Only say what it would do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// A preview's `seq`. The rewind is refused if the session has run or been rewound since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub if_seq: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RewindStep {
    /// To before the latest prompt.
    Undo,
    /// To before the latest rewind, if no prompt has followed it.
    Redo,
}

/// What a rewind would do, or did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RewindPlan {
    pub applied: bool,
    /// Of the session's last event.
    pub seq: u64,
    pub to_seq: u64,
    pub scope: RewindScope,
    /// The rewind that it takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<u64>,
    /// Messages that leave the model's conversation.
    pub dropped_messages: usize,
    /// Messages that come back to it.
    pub restored_messages: usize,
    /// The prompt that it goes to before, for editing and sending again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// `before` is the file now. With no `after`, it is deleted.
    pub files: Vec<FileChange>,
    /// Files that are left as they are.
    pub conflicts: Vec<Conflict>,
    /// What the snapshots of this stretch did not cover.
    pub uncovered: Vec<String>,
}

/// A place to rewind or fork to before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RewindPoint {
    pub seq: u64,
    pub timestamp: Timestamp,
    /// Otherwise it is a prompt.
    pub is_rewind: bool,
    /// On one line.
    pub text: String,
}

/// One row of a family tree. A session comes before its forks, and they come oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Relative {
    pub session: SessionSummary,
    /// How many of its ancestors are listed.
    pub depth: usize,
}
