//! Bodies about agents: those that can be chosen, and the files that define them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The agent of a session that names none.
pub const BUILD_AGENT: &str = "build";
pub const PLAN_AGENT: &str = "plan";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentMode {
    /// A user chooses it for a session.
    Primary,
    /// A model hands it tasks.
    Subagent,
    #[default]
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentSource {
    /// `--agents`.
    Flag,
    Project,
    Global,
    Plugin,
    #[default]
    BuiltIn,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentInfo {
    pub id: String,
    pub name: String,
    /// On one line, and clipped.
    pub description: String,
    pub mode: AgentMode,
    pub source: AgentSource,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    pub read_only: bool,
    /// Only in the list of agents.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    /// A picker lists it.
    pub offered: bool,
    /// Shift+Tab stops at it.
    pub cycled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentList {
    /// `build`, `plan`, then the rest by name.
    pub items: Vec<AgentInfo>,
    /// The id of the one that a new session starts with.
    pub default: String,
    /// One for each definition that cannot be used, and one if the project's are not trusted.
    pub warnings: Vec<String>,
}

/// Which `.agents/agents` folder: the project's, or the one in the user's home.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentScope {
    Project,
    Global,
}

/// What an editor shows of an agent. The file's other keys are never touched.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentValues {
    /// For a new agent, by default the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<AgentScope>,
    /// For a new agent, the id of its workspace in place of the client's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// A new agent's id is made from it.
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub instructions: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default)]
    pub reasoning: AgentReasoning,
    #[serde(default)]
    pub text: AgentText,
    /// If absent, it stays as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<AgentMode>,
    /// If absent, it stays as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    /// The only tools, such as `Read, Grep`. Empty for no such list. If absent, it stays as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<String>,
    /// For a change: the values that the editor began with. Those that are the same here stay as
    /// the file now has them. One that has changed in both gives `agent_conflict`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(no_recursion)]
    pub opened: Option<Box<AgentValues>>,
    /// With `opened`: where a value has changed in both, this one replaces the file's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overwrite: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct AgentReasoning {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct AgentText {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<AgentFormat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verbosity: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentFormat {
    /// `text` or `json_object`.
    #[serde(rename = "type")]
    pub kind: String,
}

/// A file in one of the two folders that Rutter edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentDefinition {
    pub id: String,
    pub scope: AgentScope,
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// Absent if the file is broken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<AgentValues>,
    pub state: AgentState,
    /// What is wrong with the file, or what overrides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    /// The next run uses it.
    Live,
    /// Its project is not trusted.
    Untrusted,
    /// Another definition of its id comes first.
    Overridden,
    Broken,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentDefinitions {
    pub items: Vec<AgentDefinition>,
    pub default_scope: AgentScope,
    pub directories: AgentDirectories,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentDirectories {
    #[schema(value_type = String)]
    pub project: PathBuf,
    /// Absent without a home folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub global: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentSaved {
    pub agent: AgentDefinition,
    /// Whether the change applies to the next run. If not, the agent's `state` says why.
    pub live: bool,
}

/// Has the model write an agent. Nothing is saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DraftAgent {
    /// What the agent is for or, where `current` has instructions, what to change.
    pub request: String,
    /// Only its name, description and instructions are ever changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<AgentValues>,
}

/// The values that an editor offers. An empty list means that the setting has no effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentOptions {
    pub efforts: Vec<String>,
    pub summaries: Vec<String>,
    pub formats: Vec<String>,
    pub verbosities: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentModel {
    /// As an agent's `model` names it.
    pub name: String,
    pub options: AgentOptions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentModels {
    /// Those of every connected provider that answered.
    pub items: Vec<AgentModel>,
    /// For any other model.
    pub options: AgentOptions,
}

impl AgentList {
    /// The agent that Shift+Tab goes to from this one.
    pub fn after(&self, id: &str) -> Option<&AgentInfo> {
        let later = self.items.iter().skip_while(|agent| agent.id != id).skip(1);
        later.chain(&self.items).find(|agent| agent.cycled)
    }
}
