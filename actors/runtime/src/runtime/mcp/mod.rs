//! Showing, allowing, switching and signing in to a client's MCP servers.

mod catalog;
mod files;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rutter_core::id::WorkspaceId;
use rutter_core::permission::Intent;
use rutter_core::protocol::{
    CatalogScope, ChangeMcp, GiveMcpConsent, MCP_CONSEQUENCES, McpList, McpLogin, McpServer,
    McpSignIn, McpState, McpTool,
};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_core::workspace::Workspace;
use rutter_mcp::{NamedTool, Phase, Server};
use rutter_resources::config::Edit;
use rutter_resources::mcp::{Definition, Transport};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::expansion::prompt_command;
use super::{Runtime, Scope};
use crate::client::Client;
use crate::own_files;
use crate::run::Toolbox;
use crate::servers::{self, Muster, Roster};
use crate::services::blocking;
use crate::settings::Settings;

const CHECK_PATIENCE: Duration = Duration::from_secs(30);
const DESCRIPTION_CHARS: usize = 300;

impl Runtime {
    /// It starts nothing.
    pub async fn mcp_servers(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<McpList, Refusal> {
        let (client, (roster, servers)) =
            (client.clone(), self.muster_in(client, scope, Muster::List).await?);
        blocking(move || {
            let toolbox = Toolbox::new(Arc::default(), servers);
            let items = roster
                .definitions
                .iter()
                .map(|definition| describe(definition, &roster, &toolbox, &client))
                .collect();
            McpList { consent: roster.consent, items, untrusted: roster.untrusted }
        })
        .await
    }

    /// Starts those that may run, and waits to see how each fares.
    pub async fn check_mcp_servers(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<McpList, Refusal> {
        let (_, servers) = self.muster_in(client, scope, Muster::Start).await?;
        _ = timeout(CHECK_PATIENCE, join_all(servers.iter().map(|server| server.check()))).await;
        self.mcp_servers(client, scope).await
    }

    pub async fn give_mcp_consent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: GiveMcpConsent,
    ) -> Result<McpList, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        if !request.confirmed {
            return Err(Refusal::invalid(format!(
                "{MCP_CONSEQUENCES} Tell the user so, then confirm"
            ))
            .about("confirmed"));
        }
        if request.remember {
            edit_own(client, Edit::new(["mcp", "allow"], true)).await?;
        }
        client.servers.set_consent(&self.situation(client, scope).await?.0.id, true);
        self.after_mcp_change(client, scope).await
    }

    /// That of `--allow-mcp` stands.
    pub async fn withdraw_mcp_consent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<McpList, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        let owner = client.clone();
        if blocking(move || Settings::personal(&owner)).await??.config.mcp.allow {
            edit_own(client, Edit::new(["mcp", "allow"], Value::Null)).await?;
        }
        client.servers.set_consent(&self.situation(client, scope).await?.0.id, false);
        self.after_mcp_change(client, scope).await
    }

    pub async fn change_mcp_server(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
        change: ChangeMcp,
    ) -> Result<McpList, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        let (roster, running) = self.muster_in(client, scope, Muster::List).await?;
        let was_enabled = find(&roster, name)?.enabled;
        if let Some(enabled) = change.enabled.filter(|enabled| *enabled != was_enabled) {
            edit_own(client, Edit::new(["mcp", "overrides", name], json!({"enabled": enabled})))
                .await?;
            if find(&self.muster_in(client, scope, Muster::List).await?.0, name)?.enabled != enabled
            {
                return Err(Refusal::invalid(
                    "the project's configuration or a flag overrides this; change mcp.overrides there",
                ));
            }
        }
        if change.connect {
            let server = self.started_server(client, scope, name).await?;
            if running.iter().any(|earlier| Arc::ptr_eq(earlier, &server)) {
                server.restart().await;
            }
        }
        self.after_mcp_change(client, scope).await
    }

    pub async fn mcp_login(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
        login: McpLogin,
    ) -> Result<McpSignIn, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        let server = self.started_server(client, scope, name).await?;
        let Some(redirect) = login.redirect else {
            let failed = |problem| {
                Refusal::new(
                    ErrorCode::McpUnavailable,
                    format!("cannot sign in to {name}: {problem}"),
                )
            };
            return Ok(McpSignIn { url: Some(server.sign_in().await.map_err(failed)?) });
        };
        if server.status().phase != Phase::SigningIn {
            return Err(Refusal::invalid("no sign-in is waiting for an address; start one first"));
        }
        server
            .finish_sign_in(redirect)
            .map_err(|problem| Refusal::invalid(problem).about("redirect"))?;
        _ = timeout(CHECK_PATIENCE, server.settled()).await;
        Ok(McpSignIn { url: None })
    }

    pub async fn mcp_logout(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
    ) -> Result<McpList, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        let (roster, servers) = self.muster_in(client, scope, Muster::List).await?;
        if let Some(tokens) = find(&roster, name)?
            .launch
            .as_ref()
            .ok()
            .and_then(|launch| servers::token_file(launch, client))
        {
            blocking(move || tokens.remove()).await?.map_err(tokens_stay)?;
        }
        join_all(
            servers.iter().filter(|server| server.name == name).map(|server| server.restart()),
        )
        .await;
        self.mcp_servers(client, scope).await
    }

    /// Reads the definitions as they stand, and brings the client's servers into line with them.
    pub(crate) async fn muster(
        &self,
        client: &Arc<Client>,
        workspace: Workspace,
        muster: Muster,
    ) -> Result<(Roster, Vec<Arc<Server>>), Refusal> {
        let (client, services) = (client.clone(), self.services.clone());
        blocking(move || {
            let _turn = client.servers.take_turn();
            let settings = Settings::load(&client, &workspace)?;
            let roster = Roster::read(&client, &workspace, &settings, muster);
            let starts = muster == Muster::Start && roster.startable().next().is_some();
            let context = starts
                .then(|| servers::context(&client, &workspace, &settings, &services))
                .transpose()?;
            let servers =
                client.servers.align(&client, &workspace.id, &roster, context.as_ref(), &services);
            Ok((roster, servers))
        })
        .await?
    }

    pub(crate) async fn workspace(&self, id: &WorkspaceId) -> Result<Workspace, Refusal> {
        self.ask_workspace(id, None).await
    }

    async fn muster_in(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        muster: Muster,
    ) -> Result<(Roster, Vec<Arc<Server>>), Refusal> {
        self.muster(client, self.situation(client, scope).await?.0, muster).await
    }

    /// Someone who is there to use the servers has them started at once.
    async fn after_mcp_change(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<McpList, Refusal> {
        self.muster_in(client, scope, Muster::for_client(client)).await?;
        self.journal().lists.outdate(&[
            CatalogScope::Mcp,
            CatalogScope::Commands,
            CatalogScope::Settings,
        ]);
        self.mcp_servers(client, scope).await
    }

    async fn started_server(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
    ) -> Result<Arc<Server>, Refusal> {
        let (roster, _) = self.muster_in(client, scope, Muster::List).await?;
        let definition = find(&roster, name)?;
        if !roster.allows(definition) {
            return Err(Refusal::new(
                ErrorCode::McpNotPermitted,
                "MCP servers need your consent first; give it in /mcps, or with --allow-mcp",
            ));
        }
        let problem = definition
            .launch
            .clone()
            .err()
            .unwrap_or_else(|| "it is off; turn it on first".to_owned());
        let (_, servers) = self.muster_in(client, scope, Muster::Start).await?;
        let server = servers.into_iter().find(|server| server.name == name);
        server.ok_or_else(|| {
            Refusal::new(ErrorCode::McpUnavailable, format!("{name} cannot start: {problem}"))
        })
    }
}

fn find<'a>(roster: &'a Roster, name: &str) -> Result<&'a Definition, Refusal> {
    let hint = if roster.untrusted.is_some() {
        "run `rutter trust` if it is the project's"
    } else {
        "`rutter mcp list` shows them"
    };
    let missing = || {
        Refusal::new(
            ErrorCode::NotFound,
            format!("there is no MCP server named {:?}; {hint}", one_line(name, 80)),
        )
    };
    roster.definitions.iter().find(|definition| definition.name == name).ok_or_else(missing)
}

fn not_permitted(refusal: Refusal) -> Refusal {
    Refusal::new(ErrorCode::McpNotPermitted, refusal.message)
}

async fn edit_own(client: &Arc<Client>, edit: Edit) -> Result<(), Refusal> {
    let client = client.clone();
    blocking(move || own_files::edit_config(&client, &[edit])).await?
}

/// Blocks.
fn tokens_stay(error: std::io::Error) -> Refusal {
    Refusal::invalid(format!(
        "cannot remove its tokens ({error}); check the permissions of the mcp-tokens folder"
    ))
}

fn describe(
    definition: &Definition,
    roster: &Roster,
    toolbox: &Toolbox,
    client: &Client,
) -> McpServer {
    let Definition { name, launch, .. } = definition;
    let status = toolbox.server(name).map(|server| server.status());
    let (state, problem) = match (launch, status.as_ref().map(|status| status.phase.clone())) {
        _ if !definition.enabled => (McpState::Disabled, None),
        (Err(problem), _) => (McpState::Invalid, Some(problem.clone())),
        _ if !roster.allows(definition) => (McpState::NotAllowed, None),
        (_, None | Some(Phase::Resting)) => (McpState::Idle, None),
        (_, Some(Phase::Starting)) => (McpState::Starting, None),
        (_, Some(Phase::SigningIn)) => (McpState::SigningIn, None),
        (_, Some(Phase::Connected)) => (McpState::Connected, None),
        (_, Some(Phase::NeedsSignIn(problem))) => (McpState::NeedsSignIn, problem),
        (_, Some(Phase::Failed(problem))) => (McpState::Failed, Some(problem)),
    };
    let (launch, offer) =
        (launch.as_ref().ok(), status.map(|status| status.offer).unwrap_or_default());
    McpServer {
        name: name.clone(),
        scope: definition.scope,
        path: definition.path.clone(),
        transport: launch.map(|launch| {
            if matches!(launch.transport, Transport::Stdio { .. }) { "stdio" } else { "http" }
                .to_owned()
        }),
        target: definition.target.clone(),
        enabled: definition.enabled,
        removable: definition.keys.is_some(),
        state,
        problem,
        signed_in: launch
            .and_then(|launch| servers::token_file(launch, client))
            .is_some_and(|tokens| tokens.is_signed_in()),
        product: offer.product.clone(),
        tools: toolbox
            .tools
            .iter()
            .filter(|tool| tool.server == *name)
            .map(describe_tool)
            .collect(),
        prompts: offer.prompts.iter().map(|prompt| prompt_command(name, &prompt.name)).collect(),
        resources: offer.resources.len(),
    }
}

fn describe_tool(NamedTool { alias, tool, .. }: &NamedTool) -> McpTool {
    McpTool {
        name: tool.name.clone(),
        alias: alias.clone(),
        description: one_line(&tool.description, DESCRIPTION_CHARS),
        read_only: tool.read_only,
        destructive: tool.destructive,
        problem: tool.parameters.clone().err(),
    }
}
