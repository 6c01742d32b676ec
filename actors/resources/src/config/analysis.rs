//! The settings of Python, code mode, the browser check and what they publish.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct AnalysisSettings {
    /// Offer `python_run`.
    pub enabled: bool,
    /// Milliseconds that a script gets, unless its call asks for others.
    pub timeout_ms: u64,
    pub isolation: Isolation,
    /// A name in PATH, or a whole path.
    pub python: String,
    /// Days that the bytes of artifacts and datasets are kept.
    pub retention_days: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Confine Python where a sandbox can be had, and say so where it cannot.
    Preferred,
    /// Refuse to run it unconfined.
    #[serde(alias = "strict")]
    Required,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ForgeSettings {
    pub javascript: JavaScriptSettings,
    pub guides: GuideSettings,
    pub browser: BrowserSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct JavaScriptSettings {
    /// Offer `js_run`.
    pub enabled: bool,
    /// Milliseconds that a script gets with its calls, unless it asks for others.
    pub timeout_ms: u64,
    pub memory_bytes: usize,
    pub max_tool_calls: u32,
    /// Reads that run at once. Any other call runs alone.
    pub max_concurrency: usize,
    pub max_output_chars: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct GuideSettings {
    /// Offer `forge_guide`.
    pub enabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct BrowserSettings {
    /// Offer `browser_check`.
    pub enabled: bool,
    /// The whole path of Chromium, Chrome or Edge. By default, the first that is found.
    pub program: Option<PathBuf>,
}

impl Default for AnalysisSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            timeout_ms: 120_000,
            isolation: Isolation::Preferred,
            python: "python3".to_owned(),
            retention_days: 90,
        }
    }
}

impl Default for JavaScriptSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            timeout_ms: 30_000,
            memory_bytes: 32 << 20,
            max_tool_calls: 50,
            max_concurrency: 4,
            max_output_chars: 16_000,
        }
    }
}

impl Default for GuideSettings {
    fn default() -> Self {
        Self { enabled: true }
    }
}

impl Default for BrowserSettings {
    fn default() -> Self {
        Self { enabled: true, program: None }
    }
}
