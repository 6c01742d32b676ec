//! Finding and choosing agents.

mod drafting;
mod files;
mod models;

use std::sync::Arc;

use rutter_core::protocol::{AgentInfo, AgentList, BUILD_AGENT};
use rutter_core::refusal::Refusal;
use rutter_core::text::count;
use rutter_core::workspace::Workspace;
use rutter_resources::agents::Agent;

use super::{Runtime, Scope};
use crate::active_agent;
use crate::client::Client;
use crate::place;
use crate::services::blocking;

impl Runtime {
    pub async fn agents(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<AgentList, Refusal> {
        let (client, workspace) = (client.clone(), self.situation(client, scope).await?.0);
        blocking(move || {
            let (sources, settings) = place::read(&client, &workspace);
            let catalog = sources.load();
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

    /// The id of the agent that a user names, if they may choose it.
    pub(super) async fn choose_agent(
        &self,
        client: &Arc<Client>,
        workspace: &Workspace,
        name: String,
    ) -> Result<String, Refusal> {
        let (client, workspace) = (client.clone(), workspace.clone());
        Ok(blocking(move || active_agent::choose(&place::read(&client, &workspace).0, &name))
            .await??
            .id)
    }

    /// The agent of a new session. `None` for the default.
    pub(super) async fn first_agent(
        &self,
        client: &Arc<Client>,
        workspace: &Workspace,
        named: Option<String>,
    ) -> Result<Option<String>, Refusal> {
        let (client, workspace) = (client.clone(), workspace.clone());
        let agent = blocking(move || {
            let (sources, settings) = place::read(&client, &workspace);
            let id =
                named.unwrap_or_else(|| active_agent::default_id(&client, &settings, &sources));
            active_agent::choose(&sources, &id)
        });
        Ok(Some(agent.await??.id).filter(|id| id != BUILD_AGENT))
    }
}
