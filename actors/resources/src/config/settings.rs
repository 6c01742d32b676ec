//! Every setting, with its default. The comments here become the published schema.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use rutter_core::event::RunLimits;
use rutter_core::permission::Rule;
use rutter_providers::{Price, Profile};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    BuiltinPlugins, ContextSettings, McpSettings, PlanSettings, SandboxSettings, SnapshotSettings,
    Switch, TaskSettings, TuiSettings, WebSearchSettings,
};

const SCHEMA_VERSION: u32 = 1;

/// Rutter's configuration file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[schemars(title = "Rutter configuration")]
pub struct Config {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of this file's format, which is 1.
    pub schema_version: Option<u32>,
    /// The provider and model to use when no flag names one.
    pub provider: Option<Profile>,
    /// Named profiles, used as `--model name/id`.
    pub providers: BTreeMap<String, Profile>,
    /// Takes over for the rest of a run when the model stays unavailable: `id` or `profile/id`.
    pub fallback_model: Option<String>,
    /// Prices by `id` or `profile/id`, in place of the built-in ones.
    pub prices: BTreeMap<String, Price>,
    pub agents: AgentSettings,
    pub limits: LimitSettings,
    pub builtin_plugins: BuiltinPlugins,
    pub compaction: CompactionSettings,
    pub context: ContextSettings,
    pub permissions: PermissionSettings,
    /// Folders that count as part of the workspace, relative to this file.
    pub additional_directories: Vec<PathBuf>,
    /// More folders of skills, relative to this file.
    pub skills: Vec<PathBuf>,
    /// Turns skills on and off by name.
    pub skill_overrides: BTreeMap<String, Switch>,
    pub mcp: McpSettings,
    /// MCP servers by name, each as in `.mcp.json`.
    pub mcp_servers: BTreeMap<String, serde_json::Value>,
    pub websearch: WebSearchSettings,
    pub analysis: super::AnalysisSettings,
    pub forge: super::ForgeSettings,
    pub plugins: super::PluginSettings,
    /// Turns plugins on and off by name.
    pub plugin_overrides: BTreeMap<String, Switch>,
    /// Commands to run at moments of a session, in Claude Code's format.
    pub hooks: BTreeMap<String, Vec<serde_json::Value>>,
    pub plugin_hooks: super::HookSettings,
    pub decisions: super::DecisionSettings,
    pub plan: PlanSettings,
    pub sandbox: SandboxSettings,
    pub goal: super::GoalSettings,
    pub snapshots: SnapshotSettings,
    pub tasks: TaskSettings,
    pub telemetry: super::TelemetrySettings,
    pub titles: TitleSettings,
    pub tui: TuiSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct AgentSettings {
    /// The agent that new sessions start with. By default it is `build`.
    pub active: Option<String>,
    /// How hard the model thinks, in the provider's words: usually low, medium or high.
    pub effort: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct LimitSettings {
    /// Turns in one run.
    pub max_turns: Option<NonZeroU32>,
    /// Milliseconds that one run may work, not counting waits for a slot or for the user.
    pub timeout_ms: Option<NonZeroU64>,
    /// Tokens in one run, over every model call.
    pub max_tokens: Option<NonZeroU64>,
    /// Tokens in a session's whole life, over every model call.
    pub max_tokens_per_session: Option<NonZeroU64>,
    /// US dollars in a session's whole life, over every model call.
    pub max_cost_per_session: Option<f64>,
    /// Tokens in one reply. By default it follows the model.
    pub max_output_tokens: Option<NonZeroU64>,
    /// Caps the context at four characters a token. 800000 where the window is unknown.
    pub max_context_chars: Option<NonZeroU64>,
    /// Milliseconds of silence before a reply begins. By default it follows the provider.
    pub first_token_timeout_ms: Option<NonZeroU64>,
    /// Milliseconds of silence within a reply. By default it follows the provider.
    pub idle_timeout_ms: Option<NonZeroU64>,
    /// Retries of one request after an error that may pass.
    pub retries: u32,
    /// Retries of one request after silence.
    pub first_token_retries: u32,
    /// Times in a row that the rest of a cut-off reply is asked for.
    pub truncation_recoveries: u32,
    /// A run waits, first in and first out, while this many others are working.
    pub max_runs: NonZeroUsize,
    /// Workspaces that may have runs at once. A run in one more is refused.
    pub max_workspaces: Option<NonZeroUsize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct CompactionSettings {
    /// Summarise the history when it reaches the threshold.
    pub auto: bool,
    /// The share of the window at which that happens.
    #[schemars(range(min = 0.1, max = 1))]
    pub threshold: f64,
    /// Latest turns to keep as they are, if they fit.
    pub keep_turns: usize,
    /// Tokens in a summary.
    pub max_output_tokens: NonZeroU64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct PermissionSettings {
    /// Commands that run without asking, by their first words, such as "cargo test".
    pub allow: Vec<String>,
    /// Commands that never run, such as "git push".
    pub deny: Vec<String>,
    /// Secret files that may be read without asking, by name or whole path. `*` matches any text.
    pub allow_secret_files: Vec<String>,
    /// MCP tools, or `websearch`, that run without asking, such as "mcp_github_*".
    pub allow_tools: Vec<String>,
    /// Hosts whose pages are fetched without asking, such as "*.rust-lang.org".
    pub allow_sites: Vec<String>,
    /// The same for hosts on this machine or a private network, such as "localhost:3000".
    pub allow_private_sites: Vec<String>,
    /// Milliseconds after which an unanswered approval is denied. By default it waits.
    pub approval_timeout_ms: Option<NonZeroU64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct TitleSettings {
    /// Ask the model to title each session. Otherwise the title is the start of the prompt.
    pub auto: bool,
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self {
            max_turns: None,
            timeout_ms: None,
            max_tokens: None,
            max_tokens_per_session: None,
            max_cost_per_session: None,
            max_output_tokens: None,
            max_context_chars: None,
            first_token_timeout_ms: None,
            idle_timeout_ms: None,
            retries: 5,
            first_token_retries: 1,
            truncation_recoveries: 2,
            max_runs: const { NonZeroUsize::new(16).unwrap() },
            max_workspaces: None,
        }
    }
}

impl Default for CompactionSettings {
    fn default() -> Self {
        let max_output_tokens = const { NonZeroU64::new(16_000).unwrap() };
        Self { auto: true, threshold: 0.85, keep_turns: 2, max_output_tokens }
    }
}

impl Default for TitleSettings {
    fn default() -> Self {
        Self { auto: true }
    }
}

impl LimitSettings {
    /// A model's window in tokens, within `maxContextChars`.
    pub fn cap_window(&self, window: Option<u64>) -> Option<u64> {
        window.into_iter().chain(self.max_context_chars.map(|chars| chars.get() / 4)).min()
    }

    pub fn for_run(&self) -> RunLimits {
        RunLimits {
            max_turns: self.max_turns.map(NonZeroU32::get),
            timeout_ms: self.timeout_ms.map(NonZeroU64::get),
            max_tokens: self.max_tokens.map(NonZeroU64::get),
            max_tokens_per_session: self.max_tokens_per_session.map(NonZeroU64::get),
            max_cost_per_session: self.max_cost_per_session,
        }
    }
}

impl Config {
    /// What the types cannot say.
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.schema_version.is_some_and(|version| version != SCHEMA_VERSION) {
            return Err(format!(
                "schemaVersion: this version of Rutter reads only {SCHEMA_VERSION}"
            ));
        }
        if !(0.1..=1.0).contains(&self.compaction.threshold) {
            return Err("compaction.threshold: expected a share from 0.1 to 1".to_owned());
        }
        if self.limits.max_cost_per_session.is_some_and(|dollars| dollars <= 0.0) {
            return Err("limits.maxCostPerSession: expected an amount above 0".to_owned());
        }
        self.tui.validate()?;
        let mut rules = self.permissions.allow.iter().chain(&self.permissions.deny);
        rules
            .try_for_each(|rule| Rule::parse(rule).map(drop))
            .map_err(|problem| format!("permissions: {problem}"))
    }
}
