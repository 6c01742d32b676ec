//! Finds the checkout that a worktree belongs to, and what a workspace has from it.

use rutter_core::id::WorkspaceId;
use rutter_core::workspace::Workspace;
use rutter_eventstore::{Error, Store};
use rutter_resources::agents::Sources;
use rutter_resources::locations;

use crate::client::Client;
use crate::journal::load_workspace;
use crate::settings::Settings;

/// Blocks.
pub fn load(store: &Store, id: &WorkspaceId) -> Result<Workspace, Error> {
    with_checkout(store, load_workspace(store, id)?.0)
}

/// Whether it may be a worktree whose checkout is yet to be looked up. It reads nothing.
pub fn may_lack_checkout(workspace: &Workspace) -> bool {
    workspace.checkout.is_none()
        && workspace.path.parent().is_some_and(|folder| folder.ends_with("rutter/worktrees"))
}

/// Blocks.
pub fn with_checkout(store: &Store, workspace: Workspace) -> Result<Workspace, Error> {
    let found = may_lack_checkout(&workspace).then(|| locations::main_checkout(&workspace.path));
    let Some(path) = found.flatten() else { return Ok(workspace) };
    let id = WorkspaceId::of(&path);
    let (known, _) = load_workspace(store, &id)?;
    Ok(Workspace { checkout: Some(Box::new(Workspace { id, path, ..known })), ..workspace })
}

/// With whatever of the configuration is sound. Blocks.
pub fn read(client: &Client, workspace: &Workspace) -> (Sources, Settings) {
    let (settings, _) = Settings::read(client, workspace);
    (sources(client, workspace, &settings), settings)
}

pub fn sources(client: &Client, workspace: &Workspace, settings: &Settings) -> Sources {
    let project = workspace.project();
    Sources {
        inline: client.flags.agents.clone(),
        project: project.path.clone(),
        trusted_config: project.trusted_config.clone(),
        trusts_anyway: client.flags.trust_project,
        personal: Sources::personal_folders(&client.env),
        plugins: settings.plugins.clone(),
    }
}
