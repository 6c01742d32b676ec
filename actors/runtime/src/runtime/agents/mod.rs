//! Finding and choosing agents.

mod drafting;
mod files;
mod models;

use std::sync::Arc;

use rutter_core::id::WorkspaceId;
use rutter_core::protocol::{AgentInfo, AgentList, BUILD_AGENT};
use rutter_core::refusal::Refusal;
use rutter_core::text::count;
use rutter_core::workspace::Workspace;
use rutter_resources::agents::{Agent, Sources};
use rutter_resources::locations;

use super::{Runtime, Scope};
use crate::active_agent;
use crate::client::Client;
use crate::services::blocking;
use crate::settings::Settings;

impl Runtime {
    pub async fn agents(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<AgentList, Refusal> {
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        let sources = self.agent_sources(&client, &workspace).await?;
        blocking(move || {
            let (catalog, (settings, _)) = (sources.load(), Settings::read(&client, &workspace));
            let mut warnings: Vec<_> = catalog.warnings.iter().map(ToString::to_string).collect();
            if !catalog.untrusted.is_empty() {
                let files = count(catalog.untrusted.len(), "agent file");
                warnings.push(format!(
                    "This project has {files} that will load once you trust it: run `rutter trust`"
                ));
            }
            let describe = |agent: &Agent| AgentInfo {
                instructions: agent.instructions.clone(),
                ..active_agent::describe(agent)
            };
            AgentList {
                items: catalog.agents.iter().map(describe).collect(),
                default: active_agent::default_id(&client, &settings, &sources),
                warnings,
            }
        })
        .await
    }

    pub(super) async fn agent_sources(
        &self,
        client: &Client,
        workspace: &Workspace,
    ) -> Result<Sources, Refusal> {
        Ok(active_agent::sources(client, &self.project_of(workspace).await?))
    }

    /// A worktree that Rutter made has the agents, the memories and the trust of the checkout that
    /// it came from.
    pub(super) async fn project_of(&self, workspace: &Workspace) -> Result<Workspace, Refusal> {
        let path = workspace.path.clone();
        let origin = match path.parent().is_some_and(|folder| folder.ends_with("worktrees")) {
            true => blocking(move || locations::main_checkout(&path)).await?,
            false => None,
        };
        let Some(path) = origin else { return Ok(workspace.clone()) };
        let known = self.ask_workspace(&WorkspaceId::of(&path), None).await?;
        Ok(Workspace { path, ..known })
    }

    /// The id of the agent that a user names, if they may choose it.
    pub(super) async fn choose_agent(
        &self,
        client: &Client,
        workspace: &Workspace,
        name: String,
    ) -> Result<String, Refusal> {
        let sources = self.agent_sources(client, workspace).await?;
        Ok(blocking(move || active_agent::choose(&sources, &name)).await??.id)
    }

    /// The agent of a new session. `None` for the default.
    pub(super) async fn first_agent(
        &self,
        client: &Arc<Client>,
        workspace: &Workspace,
        named: Option<String>,
    ) -> Result<Option<String>, Refusal> {
        let sources = self.agent_sources(client, workspace).await?;
        let (client, workspace) = (client.clone(), workspace.clone());
        let agent = blocking(move || {
            let id = named.unwrap_or_else(|| {
                let (settings, _) = Settings::read(&client, &workspace);
                active_agent::default_id(&client, &settings, &sources)
            });
            active_agent::choose(&sources, &id)
        });
        Ok(Some(agent.await??.id).filter(|id| id != BUILD_AGENT))
    }
}
