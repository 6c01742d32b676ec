//! Layered configuration: the user's file, then the project's, then settings for one run.

mod analysis;
mod edit;
mod extensions;
mod goal;
mod layer;
mod plan;
mod plugins;
mod sandbox;
mod settings;
mod snapshots;
mod subagents;
mod tasks;
mod telemetry;
mod terminal;
#[cfg(test)]
mod tests;

pub use analysis::{AnalysisSettings, ForgeSettings, Isolation, JavaScriptSettings};
pub use edit::Edit;
pub use extensions::{
    ContextSettings, McpSettings, MemorySettings, SearchProvider, Switch, WebSearchSettings,
};
pub use goal::GoalSettings;
pub use layer::{ConfigError, ConfigFile, Layers};
pub use plan::PlanSettings;
pub use plugins::{DecisionSettings, HookSettings, PluginSettings};
pub use sandbox::{SandboxMechanism, SandboxSetting, SandboxSettings};
pub use settings::*;
pub use snapshots::SnapshotSettings;
pub use subagents::{BuiltinPlugins, ParallelWrites, SubagentSettings};
pub use tasks::TaskSettings;
pub use telemetry::TelemetrySettings;
pub use terminal::{Notify, Theme, TuiSettings};

/// What `rutter setup` writes. It changes nothing until a line is uncommented.
pub const EXAMPLE: &str = include_str!("example.jsonc");

/// The JSON Schema of a configuration file.
pub fn schema() -> serde_json::Value {
    let mut schema = schemars::schema_for!(Config);
    schema.insert("allowComments".to_owned(), true.into());
    schema.insert("allowTrailingCommas".to_owned(), true.into());
    schema.to_value()
}
