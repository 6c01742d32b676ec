//! The part of a client's world that tools see. Provider keys are taken out of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::id::SessionId;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Standing;
use rutter_core::workspace::Workspace;
use rutter_resources::config::SnapshotSettings;
use rutter_tools::{Context, Masker, Processes};

use crate::client::Client;
use crate::session::SessionLink;
use crate::settings::Settings;

/// Shorter values are placeholders, such as `none`, that would match all sorts of text.
const SHORTEST_KEY: usize = 8;
/// Tells a `rutter` that a tool starts to keep away from this host.
const SESSION_VARIABLE: &str = "RUTTER_SESSION_ID";

#[derive(Clone)]
pub struct ToolWorld {
    pub cwd: PathBuf,
    pub snapshots: SnapshotSettings,
    /// The inodes of the files that its client prints to.
    pub output_files: Vec<u64>,
    /// Whether the session's shell is confined, so that the user's own commands need another.
    pub is_sandboxed: bool,
    workspace: PathBuf,
    env: Arc<BTreeMap<String, String>>,
    umask: u32,
    keys: Vec<String>,
}

impl ToolWorld {
    /// Blocks.
    pub fn new(
        client: &Client,
        workspace: &Workspace,
        session: &Standing,
        settings: &Settings,
    ) -> Result<Self, Refusal> {
        let mut world = Self {
            cwd: working_folder(client, workspace)?,
            ..Self::at(&workspace.path, client, settings)
        };
        world.name_session(&session.overview.session.id);
        Ok(world)
    }

    /// In any folder, and in no session.
    pub fn at(folder: &Path, client: &Client, settings: &Settings) -> Self {
        let key_variables = settings.catalog(client).key_variables();
        let keys = provider_keys(client, settings);
        let mut env = client.env.clone();
        env.retain(|name, value| {
            !key_variables.contains(name) && !keys.iter().any(|key| key == value.trim())
        });
        Self {
            cwd: folder.to_owned(),
            snapshots: settings.config.snapshots.clone(),
            output_files: client.output_files.clone(),
            is_sandboxed: false,
            workspace: folder.to_owned(),
            env: Arc::new(env),
            umask: client.umask,
            keys,
        }
    }

    pub fn name_session(&mut self, id: &SessionId) {
        Arc::make_mut(&mut self.env).insert(SESSION_VARIABLE.to_owned(), id.to_string());
    }

    pub fn move_to(&mut self, workspace: &Path, cwd: &Path) {
        (self.workspace, self.cwd) = (workspace.to_owned(), cwd.to_owned());
    }

    /// `more_keys` are masked too.
    pub fn context(
        &self,
        session: &SessionLink,
        spill_folder: PathBuf,
        more_keys: Vec<String>,
    ) -> Context {
        Context {
            known_files: session.current().known_files.clone(),
            masker: Masker::new(self.keys.iter().cloned().chain(more_keys)),
            spill_folder,
            ..self.sessionless_context(session.processes.clone())
        }
    }

    /// For work that writes no file and spills no output.
    pub fn sessionless_context(&self, processes: Arc<Processes>) -> Context {
        Context {
            cwd: self.cwd.clone(),
            workspace: self.workspace.clone(),
            env: self.env.clone(),
            umask: self.umask,
            known_files: Arc::default(),
            masker: Masker::new(self.keys.iter().cloned()),
            spill_folder: PathBuf::new(),
            processes,
            sandbox: None,
            bench: None,
        }
    }
}

/// Those in the client's environment, and those that are stored.
pub fn provider_keys(client: &Client, settings: &Settings) -> Vec<String> {
    let key_variables = settings.catalog(client).key_variables();
    let stored = settings.stored_keys.values().flat_map(|stored| stored.secrets());
    let keys = key_variables.iter().filter_map(|name| client.env.get(name)).chain(stored);
    keys.map(|key| key.trim().to_owned()).filter(|key| key.len() >= SHORTEST_KEY).collect()
}

/// The client's folder if it is inside the workspace, or its like in a worktree, or else the workspace. Blocks.
pub fn working_folder(client: &Client, workspace: &Workspace) -> Result<PathBuf, Refusal> {
    if !workspace.path.is_dir() {
        let message = format!(
            "{} no longer exists; restore the folder, or run `rutter fork` with this session in another",
            workspace.path.display()
        );
        return Err(Refusal::new(ErrorCode::WorkspaceMissing, message));
    }
    let own = client.cwd.canonicalize().unwrap_or_default();
    let in_worktree =
        own.strip_prefix(&workspace.project().path).map(|rest| workspace.path.join(rest));
    let folders =
        [Some(own.clone()), in_worktree.ok().and_then(|folder| folder.canonicalize().ok())];
    let inside = folders
        .into_iter()
        .flatten()
        .find(|folder| folder.starts_with(&workspace.path) && folder.is_dir());
    Ok(inside.unwrap_or_else(|| workspace.path.clone()))
}
