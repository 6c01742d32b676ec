//! Imports a file: all of it or, if any of it is refused, nothing.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::Stream;
use rutter_core::event::SessionImported;
use rutter_core::id::WorkspaceId;
use rutter_core::permission::Intent;
use rutter_core::protocol::{Import, ImportOutcome, ImportedSession};
use rutter_core::refusal::Refusal;
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use tempfile::NamedTempFile;

use super::Runtime;
use crate::children::stopped;
use crate::client::Client;
use crate::imports::{self, Found, Planned, Spool};
use crate::journal::shutting_down;
use crate::services::blocking;
use crate::session::Hold;

impl Runtime {
    /// Answers with the file's sessions, in its order.
    pub async fn import(
        &self,
        client: &Arc<Client>,
        request: Import,
        upload: impl Stream<Item = Result<Bytes, Refusal>>,
    ) -> Result<Vec<ImportedSession>, Refusal> {
        let busy = self.activity().begin();
        client.authorise(Intent::Manage)?;
        let file = self.spool().receive(upload).await?;
        let (runtime, client) = (self.clone(), client.clone());
        // A task of its own, so that a caller who leaves does not stop it half-way.
        let import = tokio::spawn(async move {
            let _busy = busy;
            runtime.import_file(&client, &request, file).await
        });
        import.await.map_err(|_| stopped())?
    }

    /// Finishes an import that the last host had accepted, and clears whatever else it left.
    pub(super) async fn finish_import(&self) -> Result<(), Refusal> {
        let (journal, spool) = (self.journal().clone(), self.spool());
        blocking(move || {
            let finish = |plan: Vec<_>| imports::store_all(&journal, spool.accepted()?, &plan);
            // It gets this one try, or a full disk would stop every host at its start.
            if let Some(Err(refusal)) = spool.owed().map(finish) {
                tracing::error!(%refusal, "an import was not finished; import its file again");
            }
            spool.clear();
        })
        .await
    }

    async fn import_file(
        &self,
        client: &Arc<Client>,
        request: &Import,
        file: NamedTempFile,
    ) -> Result<Vec<ImportedSession>, Refusal> {
        let _alone = self.services.importing.lock().await;
        if self.stopping().is_cancelled() {
            return Err(shutting_down());
        }
        let (journal, spool) = (self.journal().clone(), self.spool());
        let survey = blocking(move || {
            imports::survey(&journal, spool.read(file.as_file())?).map(|found| (found, file))
        });
        let (sessions, file) = survey.await??;

        let (mut plan, mut held) = (Vec::new(), Vec::new());
        for found in sessions.iter().filter(|found| found.is_news()) {
            let (workspace_id, workspace) = match &found.before {
                Some(before) => {
                    let own = &before.session;
                    held.push(
                        self.ask_session(&own.workspace_id, &own.id, Hold(before.seq)).await?,
                    );
                    (own.workspace_id.clone(), own.workspace.clone())
                }
                None => {
                    let workspace = self.destination(client, request, &found.folder).await?;
                    (workspace.id, workspace.path)
                }
            };
            let imported = SessionImported { workspace_id, workspace, redacted: found.redacted };
            plan.push(Planned { id: found.id.clone(), imported, before: found.before.clone() });
        }
        self.carry_out(file, plan).await?;
        drop(held);

        let mut imported = Vec::new();
        for found in &sessions {
            let session = self.find(found.id.as_str()).await?;
            let is_moved = !found.is_listed && session.workspace != found.folder;
            imported.push(ImportedSession {
                session,
                moved_from: is_moved.then(|| found.folder.clone()),
                outcome: outcome(found),
                events: found.last_seq.saturating_sub(found.stored_seq()),
            });
        }
        Ok(imported)
    }

    async fn carry_out(&self, file: NamedTempFile, plan: Vec<Planned>) -> Result<(), Refusal> {
        if plan.is_empty() {
            return Ok(());
        }
        let (services, spool) = (self.services.clone(), self.spool());
        blocking(move || {
            // An erased session of the same id may have left its text there.
            let added = plan.iter().filter(|planned| planned.before.is_none());
            added.for_each(|planned| services.search.forget(&planned.id));
            let stored = spool
                .accept(file, &plan)
                .and_then(|()| imports::store_all(&services.journal, spool.accepted()?, &plan));
            // A host that is stopping, as it does when a write fails, leaves the rest to the next.
            if stored.is_ok() || !services.stopping.is_cancelled() {
                spool.finish();
            }
            stored
        })
        .await?
    }

    /// Opening a folder trusts nothing in it.
    async fn destination(
        &self,
        client: &Arc<Client>,
        request: &Import,
        folder: &Path,
    ) -> Result<Workspace, Refusal> {
        // A redacted file has `~` for a home, which names no folder.
        if folder.is_absolute() && !folder.components().any(|part| part == Component::ParentDir) {
            let path = folder.components().collect::<PathBuf>();
            let id = WorkspaceId::of(&path);
            let known = self.ask_workspace(&id, None).await?;
            if known.exists() {
                return Ok(known);
            }
            if request.keep_folders {
                return self.ask_workspace(&id, Some(WorkspaceCommand::Use { path })).await;
            }
        }
        let own = client.cwd.to_string_lossy();
        self.workspace_for_session(client, request.workspace.as_deref().unwrap_or(&own)).await
    }

    fn spool(&self) -> Spool {
        Spool::in_folder(&self.services.state_folder)
    }
}

fn outcome(found: &Found) -> ImportOutcome {
    match (found.is_listed, found.is_news()) {
        (false, _) => ImportOutcome::Added,
        (true, true) => ImportOutcome::Extended,
        (true, false) => ImportOutcome::Unchanged,
    }
}
