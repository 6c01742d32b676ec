//! The Task actor: one background command, from its start to the record of its end.
//!
//! It takes no orders. It watches its session's state, and kills the command once the log says so.

mod outputs;

pub use outputs::Outputs;

use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use rutter_core::event::{TaskEnding, TaskStarted, TaskStatus, TaskStopper, TaskStopping};
use rutter_core::id::TaskId;
use rutter_core::protocol::TaskProgress;
use rutter_core::session::{Command, Session, TaskCommand, WakeUp};
use rutter_tools::{Background, Ending, Exit, Launch};

use crate::activity::Busy;
use crate::place;
use crate::services::{Services, blocking};
use crate::session::{SessionLink, TaskOver};
use crate::world::World;

/// It keeps the host alive, and through its link the session loaded.
pub struct TaskActor {
    id: TaskId,
    session: SessionLink,
    _reasons_to_stay: [Busy; 2],
}

pub struct Task {
    pub id: TaskId,
    pub services: Arc<Services>,
    pub session: SessionLink,
    /// Of the run that started it.
    pub world: Arc<World>,
    pub timeout: Option<Duration>,
    pub ends_with_client: bool,
}

impl Actor for TaskActor {
    type Context = Context<Self>;
}

impl Drop for TaskActor {
    fn drop(&mut self) {
        if is_live(&self.session.current(), &self.id) {
            self.session.tell(Command::Task(TaskCommand::Lose(self.id.clone())));
        }
    }
}

impl TaskActor {
    pub fn launch(task: Task, launch: Launch) {
        let Services { activity, runs, .. } = &*task.services;
        let _reasons_to_stay = [activity.begin(), runs.begin()];
        let actor = Self { id: task.id.clone(), session: task.session.clone(), _reasons_to_stay };
        Self::create(|context| {
            let life = fut::wrap_future(task.live(launch));
            context.spawn(life.map(|(), _, context: &mut Context<Self>| context.stop()));
            actor
        });
    }
}

impl Task {
    async fn live(self, launch: Launch) {
        let (services, session) = (self.services.clone(), self.session.current());
        let folder = services.task_outputs.folder(&session.overview.session.id, &self.id);
        _ = blocking(move || services.task_outputs.forget_unlisted(&session.overview)).await;
        let ending = match launch.start(folder, self.world.config.tasks.max_output_bytes).await {
            Ok(command) => self.watch(command).await,
            Err(error) => TaskEnding { error: Some(error), ..TaskEnding::default() },
        };
        // A recording brings its own wake-ups, as prompts.
        let is_rerun = self.world.endpoint.recording().is_some();
        let wake_up = if is_rerun { WakeUp::Never } else { WakeUp::IfUnexpected };
        let world = self.world_for_wake_up().await;
        self.session.end_task(TaskOver { id: self.id.clone(), ending, wake_up, world }).await;
    }

    async fn watch(&self, command: Background) -> TaskEnding {
        self.services.snapshots.note_task(&self.world.workspace, &self.session.processes);
        let started = TaskStarted { task_id: self.id.clone(), pid: command.pid() };
        let recorded = self.session.execute(vec![Command::Task(TaskCommand::Start(started))]).await;
        let session_id = self.session.current().overview.session.id.clone();
        let pen = self.services.live.board(&session_id).task_pen(self.id.clone());
        let show = |offset, text| {
            let (session_id, task_id) = (session_id.clone(), self.id.clone());
            pen.show(TaskProgress { session_id, task_id, offset, text });
        };
        let stop = async {
            if recorded.is_ok() {
                self.reason_to_stop().await;
            }
        };
        let Exit { ending, output_bytes } = command.run(self.timeout, stop, show).await;
        TaskEnding {
            exit_code: ending.and_then(Ending::exit_code),
            signal: if let Some(Ending::Signalled(signal)) = ending { Some(signal) } else { None },
            timed_out: matches!(ending, Some(Ending::TimedOut(_))),
            // Anyone else who stops a task is in the log already.
            stopped_by: (ending == Some(Ending::Cancelled)).then_some(TaskStopper::Host),
            error: None,
            output_bytes: Some(output_bytes),
        }
    }

    async fn reason_to_stop(&self) {
        let mut state = self.session.state.clone();
        let is_unwanted = |session: &Arc<Session>| {
            !session.overview.task(&self.id).is_ok_and(|task| task.status == TaskStatus::Running)
        };
        tokio::select! {
            biased;
            () = self.services.stopping.cancelled() => {}
            // This also returns if the session's actor has fallen.
            () = async { _ = state.wait_for(is_unwanted).await } => {}
            () = self.world.client.gone.cancelled(), if self.ends_with_client => {
                let stop = TaskStopping { task_id: self.id.clone(), by: TaskStopper::Client };
                _ = self.session.execute(vec![Command::Task(TaskCommand::Stop(stop))]).await;
            }
        }
    }

    /// The same client's, resolved afresh: its model, configuration or trust may have changed.
    /// Without one, the wake-up waits for a client to continue the session.
    async fn world_for_wake_up(&self) -> Option<Arc<World>> {
        if self.ends_with_client || self.services.stopping.is_cancelled() {
            return None;
        }
        let (client, session) = (self.world.client.clone(), self.session.current());
        let id = session.overview.session.workspace_id.clone();
        let workspace =
            self.services.journal.with(move |store| place::load(store, &id)).await.ok()?;
        let world =
            blocking(move || World::resolve(client, &workspace, &session)).await.ok()?.ok()?;
        Some(Arc::new(world))
    }
}

pub fn is_live(session: &Session, id: &TaskId) -> bool {
    session.overview.task(id).is_ok_and(|task| task.status.is_live())
}
