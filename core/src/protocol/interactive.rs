//! Bodies for what interactive front-ends share: commands, settings, providers and side questions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{AgentInfo, Receipt};
use crate::event::SideCallCompleted;
use crate::id::RequestId;
use crate::model::{ApiMode, ModelAddress};
use crate::permission::{Grant, Policy, Preset};
use crate::refusal::Refusal;

/// What this client's next run would use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outlook {
    #[schema(value_type = String)]
    pub workspace: PathBuf,
    #[schema(value_type = String)]
    pub cwd: PathBuf,
    /// The branch, or the short commit when HEAD is detached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<ModelAddress>,
    /// What to call the provider: its name or, for a bare URL, its host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// Absent if it cannot be used, and then `problem` says why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentInfo>,
    /// The agent chose the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub model_from_agent: bool,
    /// The efforts to offer. The first, `auto`, leaves it to the provider.
    #[serde(default)]
    #[schema(required = true)]
    pub efforts: Vec<String>,
    /// If it is known without asking the provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    /// The share of the window at which the history is compacted. Absent if it never is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compaction_threshold: Option<f64>,
    /// Absent when the flags match no preset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    /// Every preset, the narrowest first.
    #[serde(default)]
    #[schema(required = true)]
    pub presets: Vec<PresetOffer>,
    pub permissions: Policy,
    /// The project has a configuration, agents, skills or servers that are being ignored for want of trust.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_trust: bool,
    /// Memory is on.
    #[serde(default)]
    #[schema(required = true)]
    pub memory: bool,
    /// The names of those that are on.
    #[serde(default)]
    #[schema(required = true)]
    pub plugins: Vec<String>,
    /// Why no run could start, such as `provider_not_configured`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Refusal>,
    pub terminal: TerminalSettings,
}

/// Whether this client may choose a preset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PresetOffer {
    pub preset: Preset,
    pub available: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The `tui` section of the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TerminalSettings {
    /// `auto`, `dark` or `light`.
    pub theme: String,
    pub mouse: bool,
    /// `off`, `bell` or `desktop`.
    pub notify: String,
    pub padding_x: u16,
    pub content_padding_x: u16,
    /// For each action that is rebound, its keys, such as `ctrl+g`.
    pub keys: BTreeMap<String, Vec<String>>,
}

impl Default for TerminalSettings {
    fn default() -> Self {
        let (theme, notify) = ("auto".to_owned(), "bell".to_owned());
        Self {
            theme,
            mouse: true,
            notify,
            padding_x: 1,
            content_padding_x: 2,
            keys: BTreeMap::new(),
        }
    }
}

/// A slash command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommandInfo {
    /// Without the slash.
    pub name: String,
    pub aliases: Vec<String>,
    /// Its arguments, such as `[focus]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<String>,
    pub description: String,
    pub runs_in: RunsIn,
    /// It means nothing in a browser.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub terminal_only: bool,
    /// What it comes from, unless it is one of Rutter's own. Such a command sends a prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<CommandSource>,
}

impl CommandInfo {
    /// Whether this is its name or one of its aliases.
    pub fn goes_by(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }
}

/// Rutter's name for a command that other agents have. It is no alias, since a template may have the name.
pub fn command_in_place_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "config" | "theme" => "settings",
        "cost" | "status" | "usage" => "stats",
        "login" => "connect",
        "reset" | "clean" => "clear",
        "approvals" => "permission",
        _ => return None,
    })
}

/// What may follow a command's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CommandArguments {
    /// All that follows the name, such as `off review`.
    pub args: String,
    /// It may be empty.
    pub detail: String,
    /// It only finishes the word that is being typed, so Enter may take it.
    pub finishes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommandSource {
    Template,
    Skill,
    Mcp,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunsIn {
    /// Post it to the session's commands. A front-end may first offer a picker for its argument.
    Host,
    /// Each front-end carries it out in its own way.
    Client,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunCommand {
    pub request_id: RequestId,
    /// A name or an alias, without the slash.
    pub name: String,
    #[serde(default)]
    pub args: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommandResult {
    /// Markdown for the client that asked. It is no part of the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// If the command started work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
}

/// A command that the user typed. The model sees it and its output afterwards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunShell {
    pub command: String,
}

/// One row of a settings page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    pub key: String,
    pub label: String,
    pub category: String,
    pub description: String,
    /// As it applies to this client, after all layers.
    pub value: SettingChoice,
    pub choices: Vec<SettingChoice>,
    /// A project's file or a flag sets it, so the user's own value has no effect here.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overridden: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SettingChoice {
    pub value: Value,
    pub label: String,
}

/// Saved in the user's own configuration. `null` removes the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChangeSetting {
    pub key: String,
    pub value: Value,
}

/// Where a client's configuration is kept. The files need not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SettingsFiles {
    #[schema(value_type = String)]
    pub user: PathBuf,
    /// The workspace's, or the one that `--config` names.
    #[schema(value_type = String)]
    pub project: PathBuf,
    #[schema(value_type = String)]
    pub credentials: PathBuf,
}

/// A preset, or a profile of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProviderInfo {
    pub name: String,
    pub label: String,
    #[serde(rename = "baseURL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    pub api_mode: ApiMode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_model: Option<String>,
    /// The variable in which its key is looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_variable: Option<String>,
    pub key: KeySource,
    /// The last 3 characters of a stored key of 16 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_ending: Option<String>,
    pub local: bool,
    /// The user's configuration has a profile of this name.
    pub configured: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    Environment,
    Stored,
    Command,
    /// A plugin supplies it, perhaps after a sign-in.
    Plugin,
    /// It works without one.
    NotNeeded,
    Missing,
}

/// Where a profile points. What is absent follows the preset or profile of its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ProfileValues {
    #[serde(rename = "baseURL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_mode: Option<ApiMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// Tries a profile before it is saved. No answer ever holds the key.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct CheckProfile {
    /// With a model, one tiny request is sent to it. Without, the models are listed.
    pub values: ProfileValues,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Credentials {
    pub api_key: String,
}

/// Makes a profile and one of its models the user's default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ActivateProfile {
    pub model: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AskAside {
    pub question: String,
}

/// A question about a session, answered outside its conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Aside {
    pub question: String,
    pub answer: String,
    pub model: String,
    pub tokens: u64,
}

impl Aside {
    /// `None` for any other side call, and for one that gave no answer.
    pub fn of(call: &SideCallCompleted) -> Option<Self> {
        Some(Self {
            question: call.question.clone()?,
            answer: Some(call.text.trim()).filter(|answer| !answer.is_empty())?.to_owned(),
            model: call.metering.model.clone(),
            tokens: call.metering.usage.total(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedGrant {
    pub id: String,
    pub label: String,
    pub grant: Grant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileMatch {
    /// Relative to the client's working folder. A folder's ends in `/`.
    pub path: String,
}
