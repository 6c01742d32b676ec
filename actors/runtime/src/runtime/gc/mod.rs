//! Erases deleted sessions, and whatever nothing refers to, while the host goes on serving.

mod deleted;
mod prompt_history;
mod retention;

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, PoisonError};

use futures_util::future::join_all;
use rutter_core::permission::Intent;
use rutter_core::protocol::{BlobTotal, Collect, Collected};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_eventstore::Amount;
use walkdir::WalkDir;

use super::Runtime;
use crate::children::{UnloadDeleted, stopped};
use crate::client::Client;
use crate::memories;
use crate::services::{Services, blocking};
use deleted::Deleted;
use retention::Retention;

impl Runtime {
    pub async fn collect(
        &self,
        client: &Arc<Client>,
        Collect { dry_run }: Collect,
    ) -> Result<Collected, Refusal> {
        client.authorise(Intent::Manage)?;
        let (runtime, client, busy) = (self.clone(), client.clone(), self.activity().begin());
        // A task of its own, so that a caller who leaves does not stop it half-way.
        let collection = tokio::spawn(async move {
            let (services, _busy) = (runtime.services.clone(), busy);
            let collected = blocking(move || collect(&services, Retention::of(&client)?, dry_run));
            let collected = collected.await;
            runtime.unload_deleted().await;
            collected?
        });
        collection.await.map_err(|_| stopped())?
    }

    /// Or one that is imported again would meet the actor that remembers its deletion.
    async fn unload_deleted(&self) {
        let loaded =
            self.services.workspaces.lock().unwrap_or_else(PoisonError::into_inner).alive();
        join_all(loaded.iter().map(|(_, workspace)| workspace.send(UnloadDeleted))).await;
    }
}

/// Blocks.
fn collect(services: &Services, retention: Retention, dry_run: bool) -> Result<Collected, Refusal> {
    let (store, failed) = (&services.journal.store, |error| services.journal.refusal(&error));
    let collector = store.collector();
    let bytes_before = size_on_disk(&services.state_folder);
    let deleted = Deleted::find(store).map_err(failed)?;
    let memories = memories::condemned(store).map_err(failed)?;
    let streams = &deleted.streams() | &memories;
    let tally = if dry_run {
        collector.measure(&streams, retention.expiry())
    } else {
        // These go first, since afterwards nothing says which sessions there were.
        erase_files(services, &deleted)?;
        retention.expire_task_output(services);
        if !memories.is_empty() {
            services.memories.erase_index().map_err(|(file, error)| unerased(&file, &error))?;
        }
        collector.erase(&streams, retention.expiry(), &deleted)
    };
    let tally = tally.map_err(failed)?;
    let total = |Amount { count, bytes }| BlobTotal { count, bytes };
    Ok(Collected {
        applied: !dry_run,
        bytes_before,
        bytes_after: (!dry_run).then(|| size_on_disk(&services.state_folder)),
        sessions_erased: deleted.sessions.len() as u64,
        memories_erased: memories.len() as u64,
        events_erased: tally.events_erased,
        unused: total(tally.unused),
        expired: total(tally.expired),
        sessions_kept: deleted.others,
        events_kept: tally.events_kept,
        blobs_kept: total(tally.blobs_kept),
    })
}

/// What the sessions left outside the store.
fn erase_files(services: &Services, deleted: &Deleted<'_>) -> Result<(), Refusal> {
    // Every time, so that one which a call was using during the last erasure goes now.
    services.snapshots.forget_all();
    services.tables.forget_older_than(std::time::Duration::ZERO);
    if deleted.sessions.is_empty() {
        return Ok(());
    }
    for session in &deleted.sessions {
        let outputs =
            [services.spill_folder(session), services.task_outputs.session_folder(session)];
        for folder in outputs.iter().filter(|folder| folder.exists()) {
            std::fs::remove_dir_all(folder).map_err(|error| unerased(folder, &error))?;
        }
    }
    services.search.erase().map_err(|(file, error)| unerased(&file, &error))?;
    prompt_history::forget(services, &deleted.sessions)
}

fn unerased(path: &Path, error: &std::io::Error) -> Refusal {
    let path = path.display();
    let message =
        format!("cannot erase from {path}: {error}; check its permissions, then try again");
    Refusal::new(ErrorCode::Internal, message)
}

/// Files may come and go meanwhile.
fn size_on_disk(state_folder: &Path) -> u64 {
    let files = WalkDir::new(state_folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| file.metadata().ok()).map(|file| file.blocks() * 512).sum()
}
