//! Bodies of the routes for MCP servers. No answer holds a variable's, a header's or a token's value.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{AgentScope, ResourceScope};

/// The servers as one client has them in one workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct McpList {
    pub consent: McpConsent,
    pub items: Vec<McpServer>,
    /// The project's `.mcp.json`, if it was left unread for want of trust.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub untrusted: Option<PathBuf>,
}

/// Whether servers may be started and connected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum McpConsent {
    /// By `--allow-mcp`.
    Flag,
    /// For this client in this workspace, until it leaves.
    Granted,
    /// By `mcp.allow`.
    Remembered,
    /// The client is read-only.
    Blocked,
    #[serde(other)]
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct McpServer {
    pub name: String,
    pub scope: ResourceScope,
    /// The file that defines it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
    /// `stdio` or `http`. Absent if its definition cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    /// Its command line, or its address without the query.
    pub target: String,
    pub enabled: bool,
    /// It is defined in a file that Rutter may change.
    pub removable: bool,
    pub state: McpState,
    /// Why it is `invalid` or has `failed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub signed_in: bool,
    /// The name and version that it gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    pub tools: Vec<McpTool>,
    /// The slash commands that its prompts are, without the slash.
    pub prompts: Vec<String>,
    pub resources: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum McpState {
    Disabled,
    /// Its definition is at fault.
    Invalid,
    /// It waits for the user's consent.
    NotAllowed,
    Starting,
    Connected,
    NeedsSignIn,
    /// It waits for the user to agree in their browser.
    SigningIn,
    Failed,
    /// It starts when it is first needed.
    #[serde(other)]
    Idle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct McpTool {
    pub name: String,
    /// What the model calls it.
    pub alias: String,
    pub description: String,
    /// The server says that it changes nothing. Rutter asks all the same.
    pub read_only: bool,
    /// The server says that it may destroy something.
    pub destructive: bool,
    /// Why it is not offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ChangeMcp {
    /// The id of a workspace, in place of the client's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// Saved in the user's own configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Start it afresh.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub connect: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GiveMcpConsent {
    /// The id of a workspace, in place of the client's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// The user was told that servers run with all their rights. It must be true.
    pub confirmed: bool,
    /// Save it as `mcp.allow`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remember: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AddMcp {
    pub name: String,
    /// `project` writes to `.mcp.json`, and `global` to the user's configuration.
    pub scope: AgentScope,
    /// As under its name in `mcpServers`. Or text: an address, a command line, or such JSON.
    pub definition: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct McpLogin {
    /// Ends a sign-in with the address that the browser was sent to, if it could not reach it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirect: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct McpSignIn {
    /// The page to open: HTTPS, or HTTP on loopback. Absent once the sign-in has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// What front-ends tell the user before they ask for consent.
pub const MCP_CONSEQUENCES: &str = "MCP servers are programs that run with all your rights, outside \
    the sandbox, or services that receive what the model sends them.";

impl McpConsent {
    pub fn is_given(self) -> bool {
        !matches!(self, Self::Missing | Self::Blocked)
    }
}

impl McpState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Disabled => "off",
            Self::Invalid => "invalid",
            Self::NotAllowed => "not allowed",
            Self::Idle => "not started",
            Self::Starting => "starting",
            Self::Connected => "connected",
            Self::NeedsSignIn => "needs sign-in",
            Self::SigningIn => "signing in",
            Self::Failed => "failed",
        }
    }
}

impl McpServer {
    /// Its state in words, with what it offers or what is wrong.
    pub fn standing(&self) -> String {
        use crate::text::count;
        match &self.problem {
            Some(problem) => format!("{}: {problem}", self.state.name()),
            None if self.state == McpState::Connected => format!(
                "connected: {}, {}, {}",
                count(self.tools.iter().filter(|tool| tool.problem.is_none()).count(), "tool"),
                count(self.prompts.len(), "prompt"),
                count(self.resources, "resource")
            ),
            None => self.state.name().to_owned(),
        }
    }
}
