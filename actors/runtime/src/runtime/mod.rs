//! The handle through which the host's API reaches the actors and the log.

mod admission;
mod agents;
mod artifacts;
mod asides;
mod browsing;
mod changes;
mod commands;
mod compare;
mod context;
mod datasets;
mod doctor;
mod drafts;
mod expansion;
mod export;
mod files;
mod follow;
mod fork;
mod gc;
mod goals;
mod history;
mod import;
mod list_frames;
mod mcp;
mod memory;
mod outlook;
mod plans;
mod player;
mod plugins;
mod preferences;
mod prompts;
mod proof;
mod providers;
mod replay;
mod rewind;
mod sandbox;
mod session_ids;
mod sessions;
mod skills;
mod subagents;
mod tasks;
mod telemetry;
mod trajectory;
mod trust;
mod workspaces;
mod worktrees;

pub(crate) use asides::OpenAsides;
pub(crate) use commands::Inventory;
pub(crate) use files::FileListing;
pub use follow::Follow;
pub use trajectory::TrajectoryFilter;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use actix::{Actor, Arbiter, Handler, Message};
use futures_util::future::join_all;
pub(crate) use plugins::verifiers::awaits_plugins;
use rutter_core::id::{SessionId, WorkspaceId};
use rutter_core::protocol::Work;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, Session, Standing};
use rutter_core::view::SessionSummary;
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use rutter_eventstore::{Closing, Store};
use rutter_tools::Reaper;
use tokio_util::sync::CancellationToken;

use crate::activity::Activity;
use crate::catalog;
use crate::children::{Children, Found, ask};
use crate::client::Client;
use crate::damage;
use crate::folds;
use crate::journal::Journal;
use crate::memories::Memories;
use crate::place;
use crate::search::SearchIndex;
use crate::services::{Services, blocking};
use crate::session::{self, SessionActor};
use crate::snapshots::Snapshots;
use crate::task::Outputs;
use crate::workspace::{self, FindSession, WorkspaceActor};

/// How long runs get to kill their commands and say so, when the host stops.
const STOP_GRACE: Duration = Duration::from_secs(5);
const SPILL_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);

/// Usable from any thread. The actors live on the thread that opened it.
#[derive(Clone)]
pub struct Runtime {
    services: Arc<Services>,
}

/// What a request is about.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    /// A session that is yet to be made, in the workspace of the client's folder.
    Client,
    /// The same, in the workspace with this id.
    Workspace(&'a str),
    Session(&'a str),
}

impl Runtime {
    /// Opens the store in a state folder whose lock the caller holds, and settles what a crash
    /// left unfinished. It starts no work.
    ///
    /// `likely_env` says where the first client keeps its plugins, which are read while the store opens.
    pub async fn open(
        state_folder: &Path,
        likely_env: &BTreeMap<String, String>,
    ) -> Result<Self, Refusal> {
        let plugin_index = crate::plugins::read_ahead(likely_env);
        damage::finish_swap(state_folder)?;
        let store_folder = state_folder.join(damage::STORE_FOLDER);
        let store = blocking(move || Store::open(&store_folder)).await?;
        let store =
            store.map_err(|error| Refusal::new(ErrorCode::StoreFailed, error.to_string()))?;
        let stopping = CancellationToken::new();
        let journal = Journal::new(store, stopping.clone());
        let services = Services {
            memories: Memories::new(state_folder, journal.clone()),
            tables: rutter_data::Tables::in_folder(state_folder),
            journal,
            arbiter: Arbiter::current(),
            workspaces: Mutex::new(Children::new()),
            live: Default::default(),
            scheduler: Default::default(),
            admission: Default::default(),
            importing: Default::default(),
            worktrees: Default::default(),
            search: SearchIndex::in_folder(state_folder),
            asides: Default::default(),
            succession: Default::default(),
            snapshots: Snapshots::in_folder(state_folder),
            landmarks: Default::default(),
            state_folder: state_folder.to_owned(),
            task_outputs: Outputs::in_folder(state_folder),
            telemetry: Default::default(),
            connector: Default::default(),
            reaper: Reaper::new(),
            plugin_index,
            activity: Activity::default(),
            runs: Activity::default(),
            stopping,
            stopped: CancellationToken::new(),
            spill_root: state_folder.join("output"),
        };
        let runtime = Self::of(&Arc::new(services));
        catalog::rebuild_if_stale(runtime.journal()).await?;
        runtime.finish_import().await?;
        runtime.recover().await?;
        // The host would stop at once, and its client would never learn why.
        if let Some(reason) = runtime.journal().store.halted() {
            return Err(Refusal::new(ErrorCode::StoreFailed, reason));
        }
        actix::spawn(runtime.clone().replace_fallen_sessions());
        Ok(runtime)
    }

    /// For an actor that has to reach another session.
    pub(crate) fn of(services: &Arc<Services>) -> Self {
        Self { services: services.clone() }
    }

    /// Whoever needs the host to stay counts themselves here.
    pub fn activity(&self) -> &Activity {
        &self.services.activity
    }

    /// Fired to stop the host. A failed write fires it too.
    pub fn stopping(&self) -> &CancellationToken {
        &self.services.stopping
    }

    /// Fires once runs have recorded their last events.
    pub fn stopped(&self) -> &CancellationToken {
        &self.services.stopped
    }

    pub fn store_problem(&self) -> Option<String> {
        self.journal().store.halted().or_else(|| self.journal().store.loss())
    }

    /// Runs and tasks that have not ended, except runs that wait to be continued.
    pub async fn work(&self) -> Result<Vec<Work>, Refusal> {
        let mut work = Vec::new();
        for session in self.journal().with(catalog::busy).await? {
            let tasks = match session.running_tasks {
                0 => Vec::new(),
                _ => self.standing(&session).await?.overview.live_tasks().cloned().collect(),
            };
            let SessionSummary { id: session_id, title, status, .. } = session;
            work.push(Work { session_id, title, status, tasks });
        }
        Ok(work)
    }

    /// Interrupts every run, leaving it ready to be continued, and ends the event streams.
    pub async fn stop(&self) {
        self.services.stopping.cancel();
        _ = tokio::time::timeout(STOP_GRACE, self.services.runs.idle_for(Duration::ZERO)).await;
        self.services.stopped.cancel();
        self.services.telemetry.flush().await;
    }

    /// Tidying makes the next start quick, at the price of a slower exit. Blocks.
    pub fn close(self, closing: Closing) {
        if matches!(closing, Closing::Tidy) {
            self.sweep_spills();
        }
        self.journal().store.clone().close(closing);
    }

    fn sweep_spills(&self) {
        for folder in self.services.spill_root.read_dir().into_iter().flatten().flatten() {
            let age = folder
                .metadata()
                .and_then(|folder| folder.modified())
                .map(|modified| modified.elapsed());
            if matches!(age, Ok(Ok(age)) if age > SPILL_LIFE) {
                _ = std::fs::remove_dir_all(folder.path());
            }
        }
    }

    /// Loading a session recovers it. One that is damaged does not hold up the others.
    async fn recover(&self) -> Result<(), Refusal> {
        let cut_short = self.journal().with(catalog::busy).await?;
        for outcome in join_all(cut_short.iter().map(|session| self.state(session))).await {
            if let Err(refusal) = outcome {
                tracing::error!(%refusal, "a session was not recovered");
            }
        }
        self.recover_subagents(&cut_short).await;
        Ok(())
    }

    /// Loading a session whose actor panicked ends the run that it was driving.
    async fn replace_fallen_sessions(self) {
        let Services { stopping, succession, .. } = &*self.services;
        while let Some(vacancies) = stopping.run_until_cancelled(succession.vacancies()).await {
            for (id, workspace) in vacancies {
                _ = self.ask_session(&workspace, &id, session::Execute(Vec::new())).await;
            }
        }
    }

    fn journal(&self) -> &Journal {
        &self.services.journal
    }

    pub(crate) async fn workspace_actor(
        &self,
        id: &WorkspaceId,
    ) -> Result<Found<WorkspaceActor>, Refusal> {
        let mut workspaces =
            self.services.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(workspaces.get_or_start(id, |callers| {
            let (id, services) = (id.clone(), self.services.clone());
            WorkspaceActor::start_in_arbiter(&self.services.arbiter, |_| {
                WorkspaceActor::new(id, services, callers)
            })
        }))
    }

    async fn ask_workspace(
        &self,
        id: &WorkspaceId,
        command: Option<WorkspaceCommand>,
    ) -> Result<Workspace, Refusal> {
        self.with_checkout(ask(|| self.workspace_actor(id), workspace::Execute(command)).await?)
            .await
    }

    async fn with_checkout(&self, workspace: Workspace) -> Result<Workspace, Refusal> {
        match place::may_lack_checkout(&workspace) {
            true => self.journal().with(|store| place::with_checkout(store, workspace)).await,
            false => Ok(workspace),
        }
    }

    async fn ask_session<M, T>(
        &self,
        workspace: &WorkspaceId,
        session: &SessionId,
        message: M,
    ) -> Result<T, Refusal>
    where
        SessionActor: Handler<M, Context = actix::Context<SessionActor>>,
        M: Message<Result = Result<T, Refusal>> + Clone + Send + 'static,
        T: Send,
    {
        ask(|| ask(|| self.workspace_actor(workspace), FindSession(session.clone())), message).await
    }

    async fn find(&self, id: &str) -> Result<SessionSummary, Refusal> {
        catalog::find(self.journal(), id).await
    }

    async fn execute(
        &self,
        session: &SessionSummary,
        commands: Vec<Command>,
    ) -> Result<Arc<Session>, Refusal> {
        self.ask_session(&session.workspace_id, &session.id, session::Execute(commands)).await
    }

    async fn situation(
        &self,
        client: &Client,
        scope: Scope<'_>,
    ) -> Result<(Workspace, Standing), Refusal> {
        let summary = match scope {
            Scope::Client => return Ok((self.locate_client(client).await?, Standing::default())),
            Scope::Workspace(id) => return Ok((self.locate(id).await?, Standing::default())),
            Scope::Session(id) => self.find(id).await?,
        };
        Ok((self.ask_workspace(&summary.workspace_id, None).await?, self.standing(&summary).await?))
    }

    /// Loads no actor for a session at rest, so it is as quick for a long one as for a short one.
    async fn standing(&self, session: &SessionSummary) -> Result<Standing, Refusal> {
        let id = session.id.clone();
        match self.journal().with(move |store| folds::standing(store, &id)).await? {
            Some(standing) => Ok(standing),
            None => Ok(self.state(session).await?.standing()),
        }
    }

    async fn state(&self, session: &SessionSummary) -> Result<Arc<Session>, Refusal> {
        self.execute(session, Vec::new()).await
    }
}
