//! Opening, listing and changing workspaces, and writing a first configuration.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::id::WorkspaceId;
use rutter_core::permission::Intent;
use rutter_core::protocol::{ProjectConfig, SetupResult, WorkspaceInfo, WorkspacePatch};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use rutter_eventstore::{Error, Store};
use rutter_resources::config;
use rutter_resources::project::ProjectFiles;
use rutter_resources::{agents, library, locations};

use super::Runtime;
use crate::catalog::{self, SessionFilter};
use crate::client::Client;
use crate::journal::{self, WORKSPACE_STREAMS};
use crate::services::blocking;
use crate::tool_world::working_folder;
use crate::{own_files, place};

impl Runtime {
    /// `archived` is `None` to list both kinds.
    pub async fn list_workspaces(
        &self,
        archived: Option<bool>,
    ) -> Result<Vec<WorkspaceInfo>, Refusal> {
        let list = self.journal().with(move |store| {
            let mut listed = Vec::new();
            for stream in store.streams(WORKSPACE_STREAMS)? {
                let id = WorkspaceId::from(stream.trim_start_matches(WORKSPACE_STREAMS));
                let (workspace, _) = match journal::load_workspace(store, &id) {
                    // Using it gives the error, and it hides no other.
                    Err(Error::Damaged { .. }) => continue,
                    loaded => loaded?,
                };
                if archived.is_none_or(|wanted| workspace.archived == wanted) {
                    listed.push(describe(store, workspace)?);
                }
            }
            Ok(listed)
        });
        list.await
    }

    pub async fn open_workspace(
        &self,
        client: &Client,
        path: &Path,
    ) -> Result<WorkspaceInfo, Refusal> {
        client.authorise(Intent::Start)?;
        let Workspace { id, path, .. } = self.locate(&path.to_string_lossy()).await?;
        self.change_workspace(&id, WorkspaceCommand::Open { path }).await
    }

    pub async fn update_workspace(
        &self,
        client: &Client,
        id: &str,
        patch: WorkspacePatch,
    ) -> Result<WorkspaceInfo, Refusal> {
        client.authorise(Intent::Manage)?;
        let id = self.opened(id).await?.id;
        if patch.archived == Some(true) && self.busy_workspaces().await?.contains(&id) {
            let message = "a project cannot be archived during a run; let it end, or stop it";
            return Err(Refusal::new(ErrorCode::RunsActive, message));
        }
        self.change_workspace(&id, WorkspaceCommand::Update(patch)).await
    }

    /// Writes an example configuration, with its schema beside it, unless there is one.
    pub async fn setup(&self, client: &Client, global: bool) -> Result<SetupResult, Refusal> {
        client.authorise(Intent::Manage)?;
        let path = if global {
            own_files::config_home(client)?.join(locations::CONFIG_FILE)
        } else {
            locations::project_config(&self.locate_client(client).await?.project().path)
        };
        blocking(move || match write_example(&path) {
            Ok(created) => Ok(SetupResult { path, created }),
            Err(error) => Err(own_files::unwritable(&path, &error)),
        })
        .await?
    }

    /// Finds a workspace by its id or by a folder inside it. It records nothing, so the answer
    /// may be a workspace that has never been opened.
    pub(super) async fn locate(&self, id_or_path: &str) -> Result<Workspace, Refusal> {
        let folder = PathBuf::from(id_or_path);
        if !folder.is_absolute() {
            return self.opened(id_or_path).await;
        }
        let path = blocking(move || {
            let real = folder.canonicalize().ok().filter(|real| real.is_dir());
            real.map(|real| locations::workspace_root(&real).to_owned())
        });
        let missing = || {
            Refusal::new(
                ErrorCode::WorkspaceMissing,
                format!("{id_or_path} is not a folder; check the path"),
            )
        };
        let path = path.await?.ok_or_else(missing)?;
        let id = WorkspaceId::of(&path);
        let known = self.ask_workspace(&id, None).await?;
        self.with_checkout(Workspace { id, path, ..known }).await
    }

    pub(super) async fn opened(&self, id: &str) -> Result<Workspace, Refusal> {
        let is_id = id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let known =
            if is_id { self.ask_workspace(&id.into(), None).await? } else { Workspace::default() };
        Some(known).filter(Workspace::exists).ok_or_else(|| {
            let message = format!("no workspace has the id {id:?}; open its folder first");
            Refusal::new(ErrorCode::NotFound, message)
        })
    }

    pub(super) async fn locate_client(&self, client: &Client) -> Result<Workspace, Refusal> {
        self.locate(&client.cwd.to_string_lossy()).await
    }

    /// Naming a folder opens it. An id must be of a workspace that is open, and still there.
    pub(super) async fn workspace_for_session(
        &self,
        client: &Arc<Client>,
        id_or_path: &str,
    ) -> Result<Workspace, Refusal> {
        let workspace = self.locate(id_or_path).await?;
        if Path::new(id_or_path).is_absolute() {
            let command = WorkspaceCommand::Use { path: workspace.path };
            return self.ask_workspace(&workspace.id, Some(command)).await;
        }
        if workspace.archived {
            let message = "this project is archived; unarchive it, or open its folder again";
            return Err(Refusal::new(ErrorCode::WorkspaceArchived, message));
        }
        let client = client.clone();
        blocking(move || working_folder(&client, &workspace).map(|_| workspace)).await?
    }

    pub(super) async fn change_workspace(
        &self,
        id: &WorkspaceId,
        command: WorkspaceCommand,
    ) -> Result<WorkspaceInfo, Refusal> {
        let workspace = self.ask_workspace(id, Some(command)).await?;
        self.journal().with(|store| describe(store, workspace)).await
    }
}

pub(super) fn describe(store: &Store, workspace: Workspace) -> Result<WorkspaceInfo, Error> {
    let workspace = place::with_checkout(store, workspace)?;
    let config = project_config(&workspace);
    let trusted = config
        .as_ref()
        .is_some_and(|config| workspace.project().trusted_config.as_ref() == Some(&config.hash));
    let newest =
        SessionFilter { workspace: Some(workspace.id.clone()), limit: 1, ..Default::default() };
    let used_at = catalog::list(store, &newest)?.items.pop().map(|session| session.updated_at);
    Ok(WorkspaceInfo {
        name: workspace.name(),
        updated_at: used_at.max(workspace.opened_at),
        exists: workspace.path.is_dir(),
        config,
        trusted,
        workspace,
    })
}

/// Blocks.
pub(super) fn project_config(workspace: &Workspace) -> Option<ProjectConfig> {
    let workspace = workspace.project();
    let files = ProjectFiles::read(&workspace.path).ok()?;
    let (hash, mcp) = (files.hash(), files.mcp.ok().flatten().map(|file| file.text));
    let agents = agents::project_files(&workspace.path);
    let prompts: Vec<_> = library::project_files(&workspace.path).collect();
    let has_others = !agents.is_empty() || !prompts.is_empty() || mcp.is_some();
    let text = files.config.map(|file| file.text).or(has_others.then(String::new))?;
    Some(ProjectConfig {
        hash,
        path: locations::project_config(&workspace.path),
        text,
        agents,
        prompts,
        mcp,
    })
}

/// Whether the configuration was created. Neither file is ever written through a link.
fn write_example(path: &Path) -> io::Result<bool> {
    let create = |path: &Path, text: &str| match std::fs::File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()).map(|()| true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    };
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    create(&path.with_file_name("config.schema.json"), &format!("{:#}\n", config::schema()))?;
    create(path, config::EXAMPLE)
}
