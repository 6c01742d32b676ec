//! Bodies of the routes for skills.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AgentScope;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillList {
    /// By name. One that is shadowed follows the one that is used.
    pub items: Vec<SkillInfo>,
    /// One for each skill or prompt template that cannot be used.
    pub warnings: Vec<ResourceWarning>,
    /// The project's skills and templates, if they were left unread for want of trust.
    #[schema(value_type = Vec<String>)]
    pub untrusted: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillInfo {
    pub name: String,
    pub description: String,
    pub scope: ResourceScope,
    /// Of its `SKILL.md`.
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// What loading it adds to the context.
    pub tokens: u64,
    pub enabled: bool,
    /// Another of its name comes first.
    pub shadowed: bool,
    /// Only the user may call on it, so the model is not told of it.
    pub manual: bool,
}

/// Whose a skill, a template or a server is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResourceScope {
    /// The command line's, or an editor's.
    Flag,
    Project,
    /// In a folder that the configuration names.
    Config,
    User,
    Plugin,
    BuiltIn,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

/// A skill, a template or a server that is at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceWarning {
    pub name: String,
    #[schema(value_type = String)]
    pub path: PathBuf,
    pub problem: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SwitchSkill {
    /// The id of a workspace, in place of the client's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    pub enabled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ValidateSkills {
    /// A skill, or a folder of skills. By default, all that a run would find.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
}

/// How skills measure up to the Agent Skills specification, which is stricter than loading them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillReport {
    pub checked: usize,
    pub problems: Vec<ResourceWarning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DraftSkill {
    /// What the skill should do or, with `current`, what to change.
    pub idea: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<SkillDraft>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillDraft {
    pub name: String,
    pub description: String,
    pub instructions: String,
    #[serde(default)]
    #[schema(required = true)]
    pub files: Vec<SkillFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillFile {
    /// Under `scripts/`, `references/` or `assets/`.
    pub path: String,
    pub content: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SaveSkill {
    pub scope: AgentScope,
    pub draft: SkillDraft,
    /// Replace the files of a skill of this name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overwrite: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillSaved {
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// It loads once the project is trusted.
    pub needs_trust: bool,
}

impl ResourceScope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Project => "project",
            Self::Config => "config",
            Self::User => "user",
            Self::Plugin => "plugin",
            Self::BuiltIn => "built-in",
            Self::Unknown => "other",
        }
    }
}

impl SkillInfo {
    pub fn status(&self) -> &'static str {
        match self {
            Self { shadowed: true, .. } => "shadowed",
            Self { enabled: false, .. } => "off",
            Self { manual: true, .. } => "manual",
            _ => "on",
        }
    }
}

impl fmt::Display for ResourceWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({}): {}", self.name, self.path.display(), self.problem)
    }
}
