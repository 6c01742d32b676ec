//! How long the contents of changed files, artifacts and the output of tasks are kept, and the daily sweep.

use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rutter_core::permission::Intent;
use rutter_core::refusal::Refusal;
use rutter_core::workspace::Workspace;
use rutter_eventstore::{Error, Expiry};
use rutter_resources::config::Config;

use crate::catalog;
use crate::client::Client;
use crate::runtime::Runtime;
use crate::services::{Services, now};
use crate::settings::Settings;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// An empty file in the state folder, whose time is that of the last sweep.
const SWEPT: &str = "swept";

#[derive(Clone, Copy)]
pub struct Retention {
    life: Duration,
    max_bytes: u64,
    task_output_life: Duration,
    artifact_life: Duration,
}

impl Retention {
    /// No project's file has a say, since the store holds the other projects too. Blocks.
    pub fn of(client: &Client) -> Result<Self, Refusal> {
        let settings = match client.flags.config {
            Some(_) => Settings::load(client, &Workspace::default()),
            None => Settings::personal(client),
        };
        let Config { snapshots, tasks, analysis, .. } = settings?.config;
        let days = |days: u64| Duration::from_secs(days.saturating_mul(DAY.as_secs()));
        Ok(Self {
            life: days(snapshots.retention_days),
            task_output_life: days(tasks.retention_days),
            artifact_life: days(analysis.retention_days),
            max_bytes: snapshots.max_store_mb.saturating_mul(1 << 20),
        })
    }

    /// Blocks.
    pub fn expire_task_output(self, services: &Services) {
        if let Ok(busy) = catalog::busy(&services.journal.store) {
            let busy: Vec<_> = busy.into_iter().map(|session| session.id).collect();
            services.task_outputs.expire(self.task_output_life, &busy);
        }
    }

    pub fn expiry(self) -> Expiry {
        let ago = |life: Duration| {
            now().millis().saturating_sub(i64::try_from(life.as_millis()).unwrap_or(i64::MAX))
        };
        Expiry {
            before_ms: ago(self.life),
            max_bytes: self.max_bytes,
            kinds_apart: &["artifact_published", "dataset_added"],
            apart_before_ms: ago(self.artifact_life),
        }
    }
}

impl Runtime {
    /// Comes with new work, which is what makes the store grow, so that looking erases nothing.
    /// Nothing waits for it, not even the host's exit.
    pub(in crate::runtime) fn sweep_if_due(&self, client: &Arc<Client>) {
        if client.authorise(Intent::Manage).is_ok() {
            let (services, client) = (self.services.clone(), client.clone());
            tokio::task::spawn_blocking(move || sweep_if_due(&services, &client));
        }
    }
}

fn sweep_if_due(services: &Services, client: &Client) {
    let mark = services.state_folder.join(SWEPT);
    let since = mark.metadata().and_then(|mark| mark.modified()).map(|time| time.elapsed());
    if matches!(since, Ok(Ok(since)) if since < DAY) {
        return;
    }
    let Ok(retention) = Retention::of(client) else { return };
    // Marked first, so that a sweep that fails is not tried at every prompt.
    if File::create(&mark).and_then(|mark| mark.set_modified(SystemTime::now())).is_err() {
        return;
    }
    retention.expire_task_output(services);
    services.snapshots.forget_unused(retention.life);
    services.tables.forget_older_than(retention.artifact_life.min(DAY * 7));
    match services.journal.store.collector().expire(retention.expiry()) {
        Ok(expired) => tracing::info!(expired.count, expired.bytes, "old snapshots were swept"),
        // The next host takes it up.
        Err(Error::Closed) => _ = fs::remove_file(mark),
        Err(error) => tracing::warn!(%error, "old snapshots were not swept"),
    }
}
