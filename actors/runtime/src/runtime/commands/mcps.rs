//! `/mcps`, for front-ends that have no view of their own for it.

use std::sync::Arc;

use rutter_core::protocol::{
    ChangeMcp, GiveMcpConsent, MCP_CONSEQUENCES, McpList, McpLogin, McpState,
};
use rutter_core::refusal::Refusal;
use rutter_core::text::fenced;

use super::markdown::escape;
use super::verb_of;
use crate::client::Client;
use crate::runtime::{Runtime, Scope};

impl Runtime {
    pub(super) async fn mcps_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        args: &str,
    ) -> Result<String, Refusal> {
        let (verb, name) = verb_of(args);
        let change = |enabled, connect| {
            self.change_mcp_server(
                client,
                scope,
                name,
                ChangeMcp { workspace: None, enabled, connect },
            )
        };
        let list = match verb.as_str() {
            "" | "list" => self.mcp_servers(client, scope).await?,
            "allow" => {
                self.give_mcp_consent(
                    client,
                    scope,
                    GiveMcpConsent { workspace: None, confirmed: true, remember: false },
                )
                .await?;
                self.check_mcp_servers(client, scope).await?
            }
            "on" | "off" => change(Some(verb == "on"), false).await?,
            "connect" => {
                change(None, true).await?;
                self.check_mcp_servers(client, scope).await?
            }
            "login" => {
                let page = self
                    .mcp_login(client, scope, name, McpLogin::default())
                    .await?
                    .url
                    .unwrap_or_default();
                return Ok(format!("Open this page to sign in:\n\n{}", fenced("", &page)));
            }
            "logout" => self.mcp_logout(client, scope, name).await?,
            _ => {
                return Err(Refusal::invalid(
                    "/mcps takes allow, or on, off, connect, login or logout and a name",
                ));
            }
        };
        Ok(table(&list))
    }
}

fn table(list: &McpList) -> String {
    let rows = list.items.iter().map(|server| {
        format!(
            "| {} | {} | {} |\n",
            escape(&server.name),
            server.scope.name(),
            escape(server.standing())
        )
    });
    let mut text = match rows.collect::<String>() {
        rows if rows.is_empty() => {
            "There are no MCP servers. `rutter mcp add` adds one.\n".to_owned()
        }
        rows => format!("| Server | From | State |\n|---|---|---|\n{rows}"),
    };
    if list.items.iter().any(|server| server.state == McpState::NotAllowed) {
        text += &format!("\n{MCP_CONSEQUENCES} `/mcps allow` starts them.\n");
    }
    text.extend(list.untrusted.iter().map(|path| {
        format!("\nIgnored until you read it and run `rutter trust`: {}", escape(path.display()))
    }));
    text
}
