//! Gives a session a git worktree of its own, which is then its workspace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::id::{SessionId, WorkspaceId};
use rutter_core::permission::Intent;
use rutter_core::protocol::WorkspacePatch;
use rutter_core::refusal::Refusal;
use rutter_core::text::head;
use rutter_core::view::SessionSummary;
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use rutter_replay::rewind::Stretch;
use rutter_resources::locations;
use rutter_snapshots::restore;
use rutter_tools::Repository;

use super::Runtime;
use crate::client::Client;
use crate::journal::session_stream;
use crate::rewinding::Disk;
use crate::services::blocking;
use crate::timeline::Timeline;

const ID_CHARS: usize = 8;
/// The largest uncommitted file that a fork takes along.
const LARGEST_COPIED: u64 = 64 << 20;
/// How many files that could not be brought along are named.
const NAMED_FAILURES: usize = 10;

pub(super) struct Worktree {
    pub workspace: Workspace,
    repository: Repository,
    branch: String,
    is_new: bool,
}

impl Runtime {
    /// A checkout of HEAD. Asking again for the same session finds the same one.
    pub(super) async fn add_worktree(
        &self,
        client: &Arc<Client>,
        source: &WorkspaceId,
        session: &SessionId,
    ) -> Result<Worktree, Refusal> {
        client.authorise(Intent::Manage)?;
        let source = self.opened(source.as_str()).await?;
        let short_id = head(session.as_str(), ID_CHARS);
        let name = format!("{}-{short_id}", source.path.file_name().unwrap_or_default().display());
        let folder: PathBuf = locations::worktrees(&client.env)
            .ok_or_else(|| no_worktree("there is no home folder; set HOME"))?
            .join(name);
        let repository = Repository::open(self.tool_context(client, source).await?)
            .await
            .map_err(no_worktree)?;
        let (branch, marker) = (format!("rutter/{short_id}"), folder.join(".git"));
        let is_new = blocking(move || !marker.exists()).await?;
        if is_new {
            repository.add_worktree(&folder, &branch).await.map_err(no_worktree)?;
        }
        let workspace = self.workspace_for_session(client, &folder.to_string_lossy()).await?;
        Ok(Worktree { workspace, repository, branch, is_new })
    }

    /// Copies the parent's uncommitted files, then puts each file that the parent ever changed as
    /// it stood after `seq`. Answers with what could not be.
    pub(super) async fn furnish(
        &self,
        client: &Client,
        worktree: &Worktree,
        parent: &SessionSummary,
        seq: u64,
    ) -> Result<Vec<String>, Refusal> {
        let uncommitted = worktree.repository.uncommitted().await.map_err(no_worktree)?;
        let submodules = worktree.repository.submodules().await.map_err(no_worktree)?;
        let (source, stream) = (parent.workspace.clone(), session_stream(&parent.id));
        let (workspace, umask) = (worktree.workspace.path.clone(), client.umask);
        let write = self.journal().with(move |store| {
            let disk = Disk { store, workspace: &workspace, umask };
            let then = Timeline::read(store, &stream, |timeline| {
                Stretch::files_at(seq, timeline.after(0))
            })?;
            let copy = |path: &String| match restore::read(&source, path, LARGEST_COPIED) {
                Ok(Some(file)) if file.state.sha256.is_none() => {
                    Err(format!("it is over {} MB", LARGEST_COPIED >> 20))
                }
                read => read
                    .and_then(|file| restore::write(&workspace, path, file.as_ref(), umask))
                    .map_err(|error| error.to_string()),
            };
            let mut outcomes: Vec<_> = uncommitted
                .iter()
                .filter(|path| !then.contains_key(*path))
                .map(|path| (path, copy(path)))
                .collect();
            // A file may have to make way for a folder, or a folder for a file.
            let (gone, kept): (Vec<_>, Vec<_>) =
                then.iter().partition(|(_, state)| state.is_none());
            outcomes.extend(gone.into_iter().chain(kept).map(|(path, state)| {
                // git would neither see it there, nor fill a folder that is not empty.
                match submodules.iter().any(|submodule| Path::new(path).starts_with(submodule)) {
                    true => (path, Err("it is in a submodule".to_owned())),
                    false => (path, disk.write(path, state.as_ref())),
                }
            }));
            let failures = outcomes.into_iter().filter_map(|(path, outcome)| {
                Some(format!("{path} was not brought to the worktree: {}", outcome.err()?))
            });
            let mut failures: Vec<_> = failures.collect();
            let unnamed = failures.drain(NAMED_FAILURES.min(failures.len())..).count();
            failures.extend((unnamed > 0).then(|| format!("nor were {unnamed} more")));
            Ok(failures)
        });
        write.await
    }

    /// Removes a new worktree if the session that it was made for was refused.
    pub(super) async fn keep_if_used<T>(
        &self,
        worktree: Worktree,
        outcome: Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let Worktree { workspace, repository, branch, is_new } = worktree;
        if outcome.is_err() && is_new {
            if let Err(problem) = repository.remove_worktree(&workspace.path, &branch).await {
                tracing::warn!(problem, "an unused worktree is left behind");
            }
            let hide = WorkspacePatch { archived: Some(true), ..WorkspacePatch::default() };
            self.change_workspace(&workspace.id, WorkspaceCommand::Update(hide)).await?;
        }
        outcome
    }
}

fn no_worktree(problem: impl std::fmt::Display) -> Refusal {
    Refusal::invalid(format!("no worktree can be made: {problem}"))
}
