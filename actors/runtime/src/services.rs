//! What all actors of one host share.

use rutter_resources::plugin::Index;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use actix::ArbiterHandle;
use rutter_core::id::{SessionId, WorkspaceId};
use rutter_core::refusal::Refusal;
use rutter_core::session::Session;
use rutter_core::time::Timestamp;
use rutter_providers::Connector;
use rutter_tools::{Holdings, Reaper, SandboxRequest};
use tokio_util::sync::CancellationToken;

use crate::activity::Activity;
use crate::children::{Children, stopped};
use crate::journal::Journal;
use crate::landmarks::Landmarks;
use crate::live::LiveBoards;
use crate::memories::Memories;
use crate::runtime::OpenAsides;
use crate::scheduler::Scheduler;
use crate::search::SearchIndex;
use crate::snapshots::Snapshots;
use crate::succession::Succession;
use crate::task::Outputs;
use crate::telemetry::Telemetry;
use crate::workspace::WorkspaceActor;

pub struct Services {
    pub journal: Journal,
    /// The thread on which the actors live.
    pub arbiter: ArbiterHandle,
    pub workspaces: Mutex<Children<WorkspaceId, WorkspaceActor>>,
    pub live: LiveBoards,
    pub scheduler: Scheduler,
    /// Held from counting the busy workspaces until a run is queued.
    pub admission: tokio::sync::Mutex<()>,
    /// Held from comparing a file with the store until it is stored.
    pub importing: tokio::sync::Mutex<()>,
    /// Held while a subagent's worktree is made, taken up, merged or removed.
    pub worktrees: tokio::sync::Mutex<()>,
    pub search: SearchIndex,
    pub memories: Memories,
    pub tables: rutter_data::Tables,
    pub snapshots: Snapshots,
    pub landmarks: Landmarks,
    pub asides: OpenAsides,
    pub succession: Succession,
    pub task_outputs: Outputs,
    pub telemetry: Telemetry,
    pub connector: Connector,
    pub reaper: Arc<Reaper>,
    pub plugin_index: Arc<Index>,
    /// Clients, streams, tasks, and runs that are not waiting for the user.
    pub activity: Activity,
    /// Run and Task actors, waiting or not.
    pub runs: Activity,
    /// Fires when the host begins to stop, on request or because a write failed.
    pub stopping: CancellationToken,
    /// Fires once runs have recorded their last events.
    pub stopped: CancellationToken,
    pub state_folder: PathBuf,
    pub spill_root: PathBuf,
}

impl Services {
    /// Where a session's over-long command output is kept.
    pub fn spill_folder(&self, session: &SessionId) -> PathBuf {
        self.spill_root.join(session.as_str())
    }

    pub fn holdings(&self, session: Arc<Session>) -> Holdings {
        Holdings { session, store: self.journal.store.clone(), tables: self.tables.clone() }
    }

    /// Adds the state folder to what a sandbox hides.
    pub fn hidden_from(&self, mut request: SandboxRequest) -> SandboxRequest {
        request.hidden.push(self.state_folder.clone());
        request
    }
}

pub fn now() -> Timestamp {
    jiff::Timestamp::now().into()
}

pub fn new_id<Id: From<String>>() -> Id {
    uuid::Uuid::new_v4().to_string().into()
}

/// Runs work that reads files or takes long off the actors' thread.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(|_| stopped())
}
