//! Trusting a project's configuration, and ceasing to.

use std::sync::Arc;

use rutter_core::id::Digest;
use rutter_core::permission::{Intent, Policy, authorise};
use rutter_core::protocol::{ResourceScope, WorkspaceInfo};
use rutter_core::refusal::Refusal;
use rutter_core::tool::Effect;
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use rutter_resources::config::Config;
use rutter_resources::mcp::Transport;

use super::Runtime;
use super::workspaces::{describe, project_config};
use crate::client::Client;
use crate::servers::{Muster, Roster};
use crate::services::blocking;
use crate::settings::Settings;

impl Runtime {
    /// Trusts the project's configuration, provided that it still is what the user was shown.
    pub async fn trust(
        &self,
        client: &Arc<Client>,
        id: &str,
        shown: Digest,
    ) -> Result<WorkspaceInfo, Refusal> {
        client.authorise(Intent::Manage)?;
        let workspace = self.opened(id).await?;
        let (project, config, owner) = (workspace.project().clone(), shown.clone(), client.clone());
        blocking(move || check(&owner, project, shown)).await??;
        self.change_trust(client, workspace, WorkspaceCommand::Trust { config }).await
    }

    pub async fn revoke_trust(
        &self,
        client: &Arc<Client>,
        id: &str,
    ) -> Result<WorkspaceInfo, Refusal> {
        client.authorise(Intent::Manage)?;
        self.change_trust(client, self.opened(id).await?, WorkspaceCommand::RevokeTrust).await
    }

    async fn change_trust(
        &self,
        client: &Arc<Client>,
        workspace: Workspace,
        command: WorkspaceCommand,
    ) -> Result<WorkspaceInfo, Refusal> {
        self.ask_workspace(&workspace.project().id, Some(command)).await?;
        let workspace = self.ask_workspace(&workspace.id, None).await?;
        let workspace = self.journal().with(|store| describe(store, workspace)).await?;
        if !workspace.trusted {
            // A broken configuration is reported when it is next used.
            _ = self.muster(client, workspace.workspace.clone(), Muster::Prune).await;
        }
        self.journal().lists.outdate_files();
        Ok(workspace)
    }
}

fn check(client: &Client, workspace: Workspace, shown: Digest) -> Result<(), Refusal> {
    if project_config(&workspace).is_none_or(|config| config.hash != shown) {
        let message = "the project's configuration has changed since it was shown; read it again";
        return Err(Refusal::invalid(message).about("configHash"));
    }
    let (before, _) = Settings::read(client, &workspace);
    let trusting = Workspace { trusted_config: Some(shown), ..workspace };
    let (after, _) = Settings::read(client, &trusting);

    // A folder that is missing for now could turn out to be anywhere.
    let anywhere = |_| Policy { directories: vec!["/".into()], ..client.policy() };
    let mut widened = after.policy(client, &trusting.path).unwrap_or_else(anywhere);
    // A command that fetches a key runs without anyone being asked.
    if key_commands(&after.config).any(|new| key_commands(&before.config).all(|old| old != new)) {
        widened.allowed.insert(Effect::Process);
    }
    // So do hooks and plugins.
    if (&after.config.hooks, &after.config.plugins, &after.config.plugin_overrides)
        != (&before.config.hooks, &before.config.plugins, &before.config.plugin_overrides)
    {
        widened.allowed.insert(Effect::Process);
    }
    // So does a server, once there is consent.
    let roster = Roster::read(client, &trusting, &after, Muster::Prune);
    if roster.startable().any(|(server, launch)| {
        server.scope == ResourceScope::Project
            && matches!(launch.transport, Transport::Stdio { .. })
    }) {
        widened.allowed.insert(Effect::Process);
    }
    let present = before.policy(client, &trusting.path).unwrap_or_else(|_| client.policy());
    authorise(&present, Intent::Trust(&widened))
}

fn key_commands(config: &Config) -> impl Iterator<Item = &String> {
    let profiles = config.provider.iter().chain(config.providers.values());
    profiles.filter_map(|profile| profile.api_key_command.as_ref())
}
