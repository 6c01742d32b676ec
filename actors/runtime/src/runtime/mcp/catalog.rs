//! Searching the saved copy of the MCP registry, and adding a server from it.

use std::sync::Arc;

use rutter_core::permission::Intent;
use rutter_core::protocol::{AddMcp, AgentScope, InstallMcp, McpCatalog, McpList};
use rutter_core::refusal::Refusal;
use rutter_plugins::registry::{Definition, Search};
use rutter_providers::StoredKey;

use super::files::Namesake;
use super::not_permitted;
use crate::client::Client;
use crate::own_files;
use crate::runtime::plugins::depot;
use crate::runtime::{Runtime, Scope};
use crate::services::blocking;
use crate::settings::Settings;

impl Runtime {
    pub async fn mcp_catalog(
        &self,
        client: &Client,
        words: String,
        remote: Option<bool>,
        offset: usize,
        limit: usize,
    ) -> Result<McpCatalog, Refusal> {
        let depot = depot(client)?;
        blocking(move || depot.search_registry(Search { words, remote, offset, limit })).await
    }

    /// No project has a say in which registry.
    pub async fn sync_mcp_catalog(&self, client: &Arc<Client>) -> Result<McpCatalog, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        let owner = client.clone();
        let address = blocking(move || Settings::personal(&owner)).await??.config.mcp.registry_url;
        depot(client)?.sync_registry(&address).await?;
        self.mcp_catalog(client, String::new(), None, 0, 0).await
    }

    pub async fn install_mcp_server(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: InstallMcp,
    ) -> Result<McpList, Refusal> {
        let (depot, InstallMcp { server, way, name, scope: shelf, values, replace }) =
            (depot(client)?, request);
        let server = blocking(move || depot.registry_server(&server)).await??;
        let name = name.unwrap_or_else(|| server.describe().short_name);
        let owner = self.key_owner(client, scope, &name, shelf == AgentScope::Project).await?;
        let Definition { value, secrets } = server
            .define(way, &owner, &values)
            .map_err(|problem| Refusal::invalid(problem).about("values"))?;
        let namesake = if replace { Namesake::MakesWay } else { Namesake::Refuses };
        let request = AddMcp { name: name.clone(), scope: shelf, definition: value };
        self.put_mcp_server(client, scope, request, namesake).await?;
        let env = client.env.clone();
        let store = move |(variable, api_key): (String, String)| {
            own_files::store_key(
                &env,
                &variable,
                Some(StoredKey { api_key, ..StoredKey::default() }),
            )
        };
        if let Err(refusal) = blocking(move || secrets.into_iter().try_for_each(store)).await? {
            _ = self.remove_mcp_server(client, scope, &name).await;
            return Err(refusal);
        }
        self.after_mcp_change(client, scope).await
    }

    /// Whose its keys are. Two projects may each have a server of one name.
    pub(super) async fn key_owner(
        &self,
        client: &Client,
        scope: Scope<'_>,
        name: &str,
        is_projects: bool,
    ) -> Result<String, Refusal> {
        Ok(if is_projects {
            format!("{name}@{}", self.situation(client, scope).await?.0.project().id)
        } else {
            name.to_owned()
        })
    }
}
