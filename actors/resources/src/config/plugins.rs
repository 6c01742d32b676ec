//! The settings of plugins, hooks and decision providers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct PluginSettings {
    /// Folders of plugins that are used where they are, without installing.
    pub paths: Vec<PathBuf>,
    /// For each plugin, the values that its `userConfig` asks for.
    pub options: BTreeMap<String, BTreeMap<String, Value>>,
    /// The sensitive ones, which come from the stored keys.
    #[serde(skip)]
    pub secrets: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct HookSettings {
    /// Milliseconds that a hook gets, unless it has a `timeout` of its own.
    pub timeout_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct DecisionSettings {
    pub enabled: bool,
    /// As `PLUGIN:NAME`. Without one, tools decide by their own rules.
    pub provider: Option<String>,
    pub timeout_ms: u64,
    /// An answer that is less sure than this, from 0 to 1, is not used.
    pub min_confidence: f64,
}

impl Default for HookSettings {
    fn default() -> Self {
        Self { timeout_ms: 15_000 }
    }
}

impl Default for DecisionSettings {
    fn default() -> Self {
        Self { enabled: true, provider: None, timeout_ms: 1_500, min_confidence: 0.6 }
    }
}
