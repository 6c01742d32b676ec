//! The settings of MCP servers, the web, memory and the Context Governor.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use rutter_core::event::GovernorMode;
use rutter_core::session::governor::Governor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct McpSettings {
    /// Connect to servers without asking first. Not for a project to set.
    pub allow: bool,
    /// The same as `mcpServers`.
    pub servers: BTreeMap<String, Value>,
    /// Turns servers on and off by name, wherever they are defined.
    pub overrides: BTreeMap<String, Switch>,
    /// Also use the servers in Claude Code's `~/.claude.json`.
    pub claude_servers: bool,
    /// Milliseconds that a run's first request waits for servers that are starting.
    pub startup_wait_ms: u64,
    /// Milliseconds that a call may go without an answer or progress, unless the user is being asked.
    pub call_timeout_ms: NonZeroU64,
    /// Bytes of tool definitions in a request. Servers that do not fit have theirs found by search.
    pub max_tool_bytes: usize,
    /// The registry that the catalog of servers is synced from.
    #[serde(rename = "registryURL")]
    pub registry_url: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    pub enabled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct WebSearchSettings {
    /// By default, the first that has a key or an address, and then DuckDuckGo.
    pub provider: Option<SearchProvider>,
    /// The address of a SearXNG instance, or another address for the chosen provider.
    #[serde(rename = "baseURL")]
    pub base_url: Option<String>,
    /// The variable that holds the chosen provider's key, in place of its usual one.
    pub api_key_env: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SearchProvider {
    Searxng,
    DuckduckgoInstant,
    DuckduckgoHtml,
    Tavily,
    Brave,
    Serpapi,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct MemorySettings {
    /// Off, nothing is saved or recalled. What was saved is kept.
    pub enabled: bool,
    /// Tokens of memories at the start of a session, and after a compaction.
    pub inject_budget_tokens: usize,
    /// How many of those are chosen for matching the prompt.
    pub recall_limit: usize,
    /// Keep a short summary of each interactive session that changed files, and of each compacted one.
    pub session_summaries: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ContextSettings {
    /// Read CLAUDE.md in folders that have no AGENTS.md.
    pub claude_md_fallback: bool,
    /// Bytes of instructions that are added at once.
    pub max_bytes: usize,
    /// `on` turns outdated results into stubs and keeps your instructions through compaction. `shadow` only measures.
    #[schemars(with = "String", extend("enum" = ["off", "shadow", "on"]))]
    pub governor: GovernorMode,
    pub elide: ElideSettings,
    pub invariants: InvariantSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ElideSettings {
    /// A result stays whole until this many replies have followed it.
    pub min_age_turns: usize,
    /// The least that a batch of stubs must save, since each breaks the provider's cache.
    pub min_batch_tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct InvariantSettings {
    /// The size of what a checkpoint keeps word for word.
    pub max_chars: usize,
}

impl ContextSettings {
    pub fn governor(&self) -> Governor {
        Governor {
            mode: self.governor,
            min_age_turns: self.elide.min_age_turns,
            min_batch_tokens: self.elide.min_batch_tokens,
            max_invariant_chars: self.invariants.max_chars,
        }
    }
}

impl Default for McpSettings {
    fn default() -> Self {
        Self {
            allow: false,
            servers: BTreeMap::new(),
            overrides: BTreeMap::new(),
            claude_servers: true,
            startup_wait_ms: 5_000,
            call_timeout_ms: const { NonZeroU64::new(600_000).unwrap() },
            max_tool_bytes: 24_000,
            registry_url: "https://registry.modelcontextprotocol.io".to_owned(),
        }
    }
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self {
            enabled: true,
            inject_budget_tokens: 1_500,
            recall_limit: 8,
            session_summaries: true,
        }
    }
}

impl Default for ContextSettings {
    fn default() -> Self {
        Self {
            claude_md_fallback: true,
            max_bytes: 32_768,
            governor: GovernorMode::Off,
            elide: ElideSettings::default(),
            invariants: InvariantSettings::default(),
        }
    }
}

impl Default for ElideSettings {
    fn default() -> Self {
        Self { min_age_turns: 2, min_batch_tokens: 8_000 }
    }
}

impl Default for InvariantSettings {
    fn default() -> Self {
        Self { max_chars: 4_000 }
    }
}
