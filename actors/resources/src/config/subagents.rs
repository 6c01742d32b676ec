//! The settings of subagents.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct BuiltinPlugins {
    pub subagents: SubagentSettings,
    pub memory: super::MemorySettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SubagentSettings {
    /// Levels of subagents below a session. 0 turns them off.
    pub max_depth: usize,
    /// Subagents of one parent that work at once.
    pub max_concurrent_per_parent: NonZeroUsize,
    /// Subagents at any depth below one session that work at once.
    pub max_concurrent_total: NonZeroUsize,
    /// Subagents that may wait their turn. One more is refused.
    pub max_queued: usize,
    /// Turns in one run of a subagent.
    pub max_turns: Option<NonZeroU32>,
    /// Milliseconds that one run of a subagent may work.
    pub timeout_ms: Option<NonZeroU64>,
    /// Bytes of a report that its parent reads.
    pub result_max_bytes: NonZeroUsize,
    pub parallel_writes: ParallelWrites,
}

/// What subagents do that would write at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParallelWrites {
    /// Each gets a git worktree. Where none can be made, they take turns.
    Worktree,
    /// The user chooses, once in a run. With nobody to ask, they take turns.
    Ask,
    /// They take turns in the project's folder.
    Serial,
    /// All write in the project's folder at once.
    Shared,
}

impl Default for SubagentSettings {
    fn default() -> Self {
        Self {
            max_depth: 3,
            max_concurrent_per_parent: const { NonZeroUsize::new(4).unwrap() },
            max_concurrent_total: const { NonZeroUsize::new(8).unwrap() },
            max_queued: 16,
            max_turns: None,
            timeout_ms: None,
            result_max_bytes: const { NonZeroUsize::new(50_000).unwrap() },
            parallel_writes: ParallelWrites::Worktree,
        }
    }
}
