//! A workspace, with the checkout whose agents, skills, memories and trust it has.

use rutter_core::id::WorkspaceId;
use rutter_core::workspace::Workspace;
use rutter_eventstore::{Error, Store};
use rutter_resources::agents::Sources;
use rutter_resources::locations;

use crate::client::Client;
use crate::journal::load_workspace;
use crate::settings::Settings;

pub struct Place {
    pub workspace: Workspace,
    /// Another than the workspace only for a worktree that Rutter made.
    pub project: Workspace,
}

impl Place {
    /// Blocks.
    pub fn load(store: &Store, id: &WorkspaceId) -> Result<Self, Error> {
        Self::of(store, load_workspace(store, id)?.0)
    }

    /// Blocks.
    pub fn of(store: &Store, workspace: Workspace) -> Result<Self, Error> {
        let is_made = workspace.path.parent().is_some_and(|folder| folder.ends_with("worktrees"));
        let project = match is_made.then(|| locations::main_checkout(&workspace.path)).flatten() {
            Some(path) => {
                let (known, _) = load_workspace(store, &WorkspaceId::of(&path))?;
                Workspace { path, ..known }
            }
            None => workspace.clone(),
        };
        Ok(Self { workspace, project })
    }

    /// With whatever of the configuration is sound. Blocks.
    pub fn read(&self, client: &Client) -> (Sources, Settings) {
        let (settings, _) = Settings::read(client, &self.workspace);
        (self.sources(client, &settings), settings)
    }

    /// `settings` are the workspace's. Blocks.
    pub fn sources(&self, client: &Client, settings: &Settings) -> Sources {
        Sources {
            inline: client.flags.agents.clone(),
            project: self.project.path.clone(),
            trusted_config: self.project.trusted_config.clone(),
            trusts_anyway: client.flags.trust_project,
            personal: Sources::personal_folders(&client.env),
            plugins: match self.project.path == self.workspace.path {
                true => settings.plugins.clone(),
                false => Settings::read(client, &self.project).0.plugins,
            },
        }
    }
}
