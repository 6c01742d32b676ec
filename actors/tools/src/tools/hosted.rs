//! Tools that look things up in what the host holds: skills, other tools, and MCP servers' resources.
//! They are only validated here.

use rutter_core::permission::{Access, Remote};
use rutter_core::tool::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use super::memory::MemoryCall;
use crate::arguments::given;
use crate::registry::Tool;
use crate::{Action, Context, Prepared};

/// A call that the caller turns into a job.
pub enum Hosted {
    LoadSkill(String),
    SearchSkills(String),
    SkillResource { name: String, path: String },
    ListResources { server: Option<String> },
    Mcp { server: String, request: McpRequest },
    WebSearch(String),
    Memory(MemoryCall),
}

pub enum McpRequest {
    Tool { name: String, arguments: serde_json::Value },
    Resource { uri: String },
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillLoad {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillSearch {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillResource {
    name: String,
    /// Relative to the skill's folder
    path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolSearch {
    /// Exact names, or a few words
    query: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListMcpResources {
    server: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadMcpResource {
    server: String,
    uri: String,
}

impl Hosted {
    pub(super) fn prepared(self, effect: Effect, label: String) -> Prepared {
        Prepared::plain(effect, label, Action::Hosted(self))
    }
}

impl Tool for SkillLoad {
    const NAME: &str = "skill_load";
    const DESCRIPTION: &str =
        "Load a skill's instructions. Do it before a task that the skill fits.";
    const EFFECT: Effect = Effect::Read;
    const IS_ESSENTIAL: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        Ok(Hosted::LoadSkill(self.name.clone()).prepared(Self::EFFECT, self.name))
    }
}

impl Tool for SkillSearch {
    const NAME: &str = "skill_search";
    const DESCRIPTION: &str = "Find skills by a few words, with their whole descriptions.";
    const EFFECT: Effect = Effect::Read;
    const IS_ESSENTIAL: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        Ok(Hosted::SearchSkills(self.query.clone()).prepared(Self::EFFECT, self.query))
    }
}

impl Tool for SkillResource {
    const NAME: &str = "skill_resource";
    const DESCRIPTION: &str = "Read one of a skill's files.";
    const EFFECT: Effect = Effect::Read;
    const IS_ESSENTIAL: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        let label = format!("{}: {}", self.name, self.path);
        Ok(Hosted::SkillResource { name: self.name, path: self.path }.prepared(Self::EFFECT, label))
    }
}

impl Tool for ToolSearch {
    const NAME: &str = "tool_search";
    const DESCRIPTION: &str = "Find tools that are named in <more_tools>. You have those that it finds from your next turn on.";
    const EFFECT: Effect = Effect::Internal;
    const IS_ESSENTIAL: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        Ok(Prepared {
            access: Access::new(Self::EFFECT),
            label: self.query.clone(),
            preview: None,
            action: Action::SearchTools(self.query),
        })
    }
}

impl Tool for ListMcpResources {
    const NAME: &str = "list_mcp_resources";
    const DESCRIPTION: &str =
        "List the resources and resource templates of one MCP server, or of all.";
    /// It reads the lists that the servers gave when they connected.
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        let server = given(self.server);
        Ok(Hosted::ListResources { server: server.clone() }
            .prepared(Self::EFFECT, server.unwrap_or_default()))
    }
}

impl Tool for ReadMcpResource {
    const NAME: &str = "read_mcp_resource";
    const DESCRIPTION: &str = "Read a resource of an MCP server.";
    const EFFECT: Effect = Effect::External;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        let Self { server, uri } = self;
        let names = vec![Self::NAME.to_owned(), format!("mcp__{server}__{}", Self::NAME)];
        let access = Access {
            remote: Some(Remote::Tool { names, is_mcp: true }),
            ..Access::new(Self::EFFECT)
        };
        let label = format!("{server}: {uri}");
        Ok(Prepared {
            access,
            ..Hosted::Mcp { server, request: McpRequest::Resource { uri } }
                .prepared(Self::EFFECT, label)
        })
    }
}
