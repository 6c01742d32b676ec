//! Bodies about the host, its clients and their configuration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::id::{Digest, SessionId};
use crate::model::{ApiMode, ModelAddress};
use crate::permission::ClientKind;
use crate::time::Timestamp;
use crate::view::{Level, Status, TaskView};
use crate::workspace::{Workspace, WorkspaceColor};

/// Every version answers with at least these fields, so any client can tell what it has met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub name: String,
    pub version: String,
    pub protocol_version: u32,
    /// When its binary was written, in milliseconds. It orders builds of one version.
    pub build: u64,
    pub capabilities: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct HostStatus {
    pub pid: u32,
    pub version: String,
    pub protocol_version: u32,
    #[schema(value_type = String)]
    pub state_folder: PathBuf,
    #[schema(value_type = String)]
    pub socket: PathBuf,
    #[schema(value_type = String)]
    pub log_file: PathBuf,
    pub clients: usize,
    /// Sessions with a run or a background task that has not ended.
    pub work: Vec<Work>,
    /// Why the store takes no more events, or what it lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub store_problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    pub session_id: SessionId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskView>,
}

impl Work {
    pub fn has_run(&self) -> bool {
        matches!(self.status, Status::Queued | Status::Running | Status::AwaitingInput)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct StopHost {
    /// Refuse with `runs_active` while there is work or an attached client.
    pub if_idle: bool,
}

/// A client's world. The host keeps it in memory and never stores the environment.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Attach {
    pub protocol_version: u32,
    pub kind: ClientKind,
    #[schema(value_type = String)]
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    /// For the files and commands of its runs. 18, which is 022 in octal, by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub umask: Option<u32>,
    /// The inodes of the files that it prints to, which are no change to the workspace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub output_files: Vec<u64>,
    #[serde(default)]
    pub flags: LaunchFlags,
    /// Its mount and network namespaces on Linux, which must be the host's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
}

/// Unset flags are left out, so that a host too old to know one refuses only those who use it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct LaunchFlags {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(rename = "baseURL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_mode: Option<ApiMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// The agent of the sessions that it creates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// More agents, as a JSON object with each one's settings and `prompt` under its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agents: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_write: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_process: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_external: bool,
    /// Connect to the configured MCP servers, and call their tools without asking.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_mcp: bool,
    /// Run Python without asking, and no other command.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_analysis: bool,
    /// More MCP servers, which need no further consent: JSON as in `.mcp.json`, or such a file's path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mcp_config: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sandbox: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub add_dirs: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deny: Vec<String>,
    /// A file to read in place of the project's configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub config: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trust_project: bool,
    /// Give each session that it creates or forks a git worktree of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    /// Settings as `key=value`, over all files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OpenWorkspace {
    /// Any folder inside it.
    #[schema(value_type = String)]
    pub path: PathBuf,
}

/// A workspace, with what its configuration file holds now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceInfo {
    #[serde(flatten)]
    pub workspace: Workspace,
    /// Its label, or else its folder's name.
    #[serde(default)]
    #[schema(required = true)]
    pub name: String,
    /// The later of its last opening and its newest session's update.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Timestamp>,
    pub exists: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<ProjectConfig>,
    /// Whether the configuration as it stands is the one that the user trusted.
    pub trusted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct WorkspacePatch {
    /// Up to 200 characters. An empty one clears it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    /// `null` clears it.
    #[serde(deserialize_with = "even_if_null", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<WorkspaceColor>)]
    pub color: Option<Option<WorkspaceColor>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived: Option<bool>,
}

fn even_if_null<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectConfig {
    #[schema(value_type = String)]
    pub path: PathBuf,
    pub hash: Digest,
    /// Empty in a project that has something else to trust, and no such file.
    pub text: String,
    /// The project's agent files, which trust also lets load.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub agents: Vec<PathBuf>,
    /// Its skills and prompt templates, likewise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub prompts: Vec<PathBuf>,
    /// The text of its `.mcp.json`, which `hash` covers too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mcp: Option<String>,
}

impl ProjectConfig {
    /// What there is to trust: each a warning, and the text or the files that it is about.
    pub fn sections(&self, root: &std::path::Path) -> Vec<(&'static str, String)> {
        let names = |paths: &[PathBuf]| {
            paths
                .iter()
                .map(|path| format!("{}\n", path.strip_prefix(root).unwrap_or(path).display()))
                .collect()
        };
        let sections: [(_, String); 4] = [
            (
                "This project has its own configuration. It can choose where your code and keys are sent, and which commands run unasked.",
                self.text.clone(),
            ),
            (
                "Its .mcp.json names MCP servers. Once you allow those, they run with all your rights.",
                self.mcp.clone().unwrap_or_default(),
            ),
            (
                "This project has its own agents. They, and any added later, can instruct the model and choose it, but never allow more than you do.",
                names(&self.agents),
            ),
            (
                "This project has its own skills or prompt templates. They, and any added later, can instruct the model.",
                names(&self.prompts),
            ),
        ];
        sections
            .into_iter()
            .map(|(warning, text)| (warning, text.trim_end().to_owned()))
            .filter(|(_, text)| !text.is_empty())
            .collect()
    }

    /// Such as `agents and skills`. `None` if there is a configuration, which is then what matters most.
    pub fn parts_without_file(&self) -> Option<String> {
        let parts = [
            (!self.agents.is_empty(), "agents"),
            (!self.prompts.is_empty(), "skills"),
            (self.mcp.is_some(), "MCP servers"),
        ];
        let parts: Vec<_> =
            parts.into_iter().filter(|(is_there, _)| *is_there).map(|(_, name)| name).collect();
        (self.text.is_empty() && !parts.is_empty()).then(|| parts.join(" and "))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TrustProject {
    /// The hash of the configuration that the user was shown.
    pub config_hash: Digest,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Setup {
    /// Write the user's own configuration rather than the project's.
    pub global: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetupResult {
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// False if a file was already there, which is left alone.
    pub created: bool,
}

/// One finding of `rutter doctor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub name: String,
    pub level: Level,
    pub detail: String,
    /// The events that the finding is about, if it is about damage to any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damage: Vec<Damage>,
}

/// Events that cannot be read or, with `blob`, the first that links a blob which cannot be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Damage {
    /// The timeline's name in the store, such as `session/ID` or `workspace/ID`.
    pub stream: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<SessionId>,
    pub first_seq: u64,
    pub last_seq: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob: Option<Digest>,
}

impl Check {
    pub fn new(name: &str, level: Level, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), level, detail: detail.into(), damage: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelListing {
    pub provider: String,
    pub id: String,
    /// What `/model` and a session's `model` take to choose it.
    #[serde(default)]
    #[schema(required = true)]
    pub address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
}

impl ModelListing {
    pub fn new(provider: String, id: String, context_window: Option<u64>) -> Self {
        Self { address: ModelAddress::name_of(&provider, &id), provider, id, context_window }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changelog {
    /// The version that was asked for, or else the host's own.
    pub version: String,
    /// Markdown.
    pub text: String,
}
