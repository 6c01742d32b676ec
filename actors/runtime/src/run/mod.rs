//! The Run actor: it does what the log says that its run owes, one step at a time.
//!
//! It remembers only what a resumed run can do without, such as counts of retries.

mod agent;
mod answer;
mod aside;
mod compact;
mod context;
mod errands;
mod gate;
mod hooks;
mod hosted;
mod job;
mod lone_call;
mod mcp;
mod memory;
mod menu;
mod model;
mod offer;
mod proof;
mod rerun;
mod roster;
mod ruling;
mod sandbox;
mod script;
mod script_world;
mod shell;
mod skills;
mod snapshot;
mod subagents;
mod tasks;
mod title;
mod toolbox;
mod turn;
mod web_search;
mod writers;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use actix::prelude::*;
use rutter_core::event::{Event, RunCancelled, RunFailed, RunKind, RunStarted};
use rutter_core::id::RunId;
use rutter_core::permission::Policy;
use rutter_core::protocol::BUILD_AGENT;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, Report, Session, Step};
use tokio_util::sync::CancellationToken;

use crate::activity::Busy;
use crate::live::Board;
use crate::request_body::BodyBuilder;
use crate::scheduler::Ticket;
use crate::services::{Services, now};
use crate::session::{RunStopped, SessionLink};
use crate::world::World;
pub use answer::check_schema;
pub use aside::answer_aside;
pub use context::typical_prefix_tokens;
pub use lone_call::LoneCall;
use model::Model;
pub use proof::{check_files, has_file_checks};
use snapshot::{FirstScan, Recorder};
pub use toolbox::Toolbox;

/// However it ends, even by a panic, dropping it tells its session.
pub struct RunActor {
    run: RunId,
    session: SessionLink,
    _alive: Busy,
}

#[derive(Clone)]
pub struct Cancellation {
    token: CancellationToken,
    reason: Arc<OnceLock<String>>,
}

struct Driver {
    run: RunId,
    services: Arc<Services>,
    session: SessionLink,
    world: Arc<World>,
    board: Arc<Board>,
    model: Model,
    cancellation: Cancellation,
    /// Ends the current step: on cancellation, or when the run's time is up.
    interrupt: CancellationToken,
    /// Given up while the run waits for the user or for subagents.
    slot: Option<Slot>,
    errands: subagents::Errands,
    roster: Option<String>,
    body_builder: BodyBuilder,
    tools: Option<context::OfferedTools>,
    toolbox: Arc<Toolbox>,
    hooks: hooks::Hooks,
    sandbox: Option<Arc<rutter_tools::Sandbox>>,
    folders: context::Folders,
    trouble: turn::Trouble,
    lessons: turn::Lessons,
    title: title::Title,
    own_timeline: rerun::OwnTimeline,
    recorder: Recorder,
}

struct Slot {
    ticket: Ticket,
    /// A subagent's place among all that work below the user's session.
    _place: Option<Ticket>,
    _busy: Busy,
}

/// Why a step did not finish.
enum Halt {
    Interrupted,
    Failed(RunFailed),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        let code = match refusal.code {
            ErrorCode::StoreFailed => "store_failed",
            ErrorCode::ProviderNotConfigured => "provider_not_configured",
            _ => "internal",
        };
        Self::Failed(RunFailed::new(code, refusal.message))
    }
}

impl Cancellation {
    fn new(services: &Services) -> Self {
        Self { token: services.stopping.child_token(), reason: Arc::default() }
    }

    pub fn cancel(&self, reason: &str) {
        self.reason.get_or_init(|| reason.to_owned());
        self.token.cancel();
    }
}

impl Actor for RunActor {
    type Context = Context<Self>;
}

impl Drop for RunActor {
    fn drop(&mut self) {
        self.session.notify(RunStopped(self.run.clone()));
    }
}

impl RunActor {
    pub fn launch(
        run: RunId,
        services: Arc<Services>,
        session: SessionLink,
        world: Arc<World>,
        ticket: Ticket,
    ) -> Cancellation {
        let cancellation = Cancellation::new(&services);
        let actor = Self::new(&run, &services, &session);
        crate::telemetry::trace_run(&services, &world, &session.current());
        let driver = Driver {
            recorder: Recorder::new(&run, &services, &session, &world.tools)
                .shared_with(&world.lineage),
            run,
            board: services.live.board(&session.current().overview.session.id),
            model: Model::new(world.endpoint.clone(), services.clone(), world.clone()),
            cancellation: cancellation.clone(),
            interrupt: cancellation.token.clone(),
            // A subagent first waits its turn among its kin, and holds up no other run meanwhile.
            slot: Some(Slot { ticket, _place: None, _busy: services.activity.begin() })
                .filter(|_| world.lineage.ancestors.is_empty()),
            errands: subagents::Errands::default(),
            roster: None,
            body_builder: BodyBuilder::default(),
            tools: None,
            toolbox: Arc::default(),
            hooks: hooks::Hooks::default(),
            sandbox: None,
            folders: context::Folders::starting_in(&world.cwd),
            trouble: turn::Trouble::default(),
            lessons: turn::Lessons::default(),
            title: title::Title::default(),
            own_timeline: rerun::OwnTimeline::default(),
            services,
            session,
            world,
        };
        actor.start_on(driver.drive());
        cancellation
    }

    fn new(run: &RunId, services: &Services, session: &SessionLink) -> Self {
        Self { run: run.clone(), session: session.clone(), _alive: services.runs.begin() }
    }

    /// It lives until `work` ends.
    fn start_on(self, work: impl Future<Output = ()> + 'static) {
        Self::create(|context| {
            context.spawn(
                fut::wrap_future(work).map(|(), _, context: &mut Context<Self>| context.stop()),
            );
            self
        });
    }
}

impl Driver {
    async fn drive(mut self) {
        let (lineage, settings) =
            (&self.world.lineage, &self.world.config.builtin_plugins.subagents);
        let _seats = self.interruptible(lineage.take_seats(settings)).await;
        let outcome = match self.work().await {
            Ok(()) => Ok(()),
            Err(Halt::Failed(failure)) => self.end(failure.into()).await,
            Err(Halt::Interrupted) => match self.cancellation.reason.get() {
                Some(reason) => self.end(RunCancelled { error: reason.clone() }.into()).await,
                // Nobody cancelled it: the host is stopping, and the run stays owed.
                None => self.interrupt_run().await,
            },
        };
        if let Err(Halt::Failed(failure)) = outcome {
            tracing::error!(run = %self.run, failure.error, "a run's ending was not recorded");
        }
    }

    async fn work(&mut self) -> Result<(), Halt> {
        self.take_slot().await?;
        self.take_agent().await?;
        self.start().await?;
        self.recorder.start(self.first_scan());
        let kind = self.session.current().run.as_ref().map(|run| run.queued.kind);
        if kind == Some(RunKind::Prompt) {
            self.open_toolbox().await?;
        }
        if matches!(kind, Some(RunKind::Prompt | RunKind::Compaction)) {
            self.open_hooks().await?;
        }
        self.resume_subagents().await?;
        let recoveries = self.world.config.limits.truncation_recoveries;
        loop {
            if self.cancellation.token.is_cancelled() && self.is_open() {
                return Err(Halt::Interrupted);
            }
            let step = self.session.current().next_step(recoveries, now());
            let Some(step) = step.filter(|_| self.is_open()) else { return Ok(()) };
            if self.slot.is_none()
                && matches!(step, Step::Request | Step::Calls | Step::AskForRest(_))
            {
                self.interrupt = self.cancellation.token.clone();
                self.take_slot().await?;
                continue;
            }
            let step = self.within_shared_budget(step).await?;
            match self.within_time_limit(step).await {
                // The next round finds out whether it was the user or the clock.
                Ok(()) | Err(Halt::Interrupted) => {}
                Err(failure) => return Err(failure),
            }
        }
    }

    async fn start(&self) -> Result<(), Halt> {
        let agent = &self.world.agent;
        let start = Report::Start(RunStarted {
            address: self.model.endpoint.address(),
            cwd: self.world.cwd.clone(),
            permissions: self.policy(),
            limits: self.limits(),
            agent: Some(agent.id().to_owned()).filter(|id| id != BUILD_AGENT),
            model_from_agent: agent.endpoint.is_some(),
            version: crate::VERSION.to_owned(),
        });
        let notices = self.world.notices.iter().chain(&agent.notice).cloned().map(Report::fact);
        self.report([start].into_iter().chain(notices)).await.map(drop)
    }

    fn first_scan(&self) -> FirstScan {
        let kind = self.session.current().run.as_ref().map(|run| run.queued.kind);
        let may_write = kind == Some(RunKind::Prompt) && !self.policy().read_only;
        if may_write { FirstScan::Ahead } else { FirstScan::OnDemand }
    }

    async fn within_time_limit(&mut self, step: Step) -> Result<(), Halt> {
        self.interrupt = self.cancellation.token.child_token();
        let spent = self.session.current().run.as_ref().map_or(0, |run| run.active_ms(now()));
        let waits_for_user = step == Step::AwaitUser
            || (step == Step::Delegate && self.session.current().overview.pending.needs_user());
        let own_limit = self.world.config.limits.timeout_ms.map(|limit| limit.get());
        let limits = own_limit.into_iter().chain(self.session.current().goal_allowance_ms());
        let limit = limits.min().filter(|_| !waits_for_user);
        let interrupt = self.interrupt.clone();
        let clock = async move {
            if let Some(limit) = limit {
                tokio::time::sleep(Duration::from_millis(limit.saturating_sub(spent) + 1)).await;
                interrupt.cancel();
            }
            std::future::pending().await
        };
        tokio::select! {
            outcome = self.perform(step) => outcome,
            never = clock => never,
        }
    }

    async fn perform(&mut self, step: Step) -> Result<(), Halt> {
        self.heed_hooks()?;
        match step {
            Step::Request if let Some(prompt) = self.unscreened_prompt() => {
                self.screen_prompt(prompt).await
            }
            Step::Request => self.request_turn().await,
            Step::Calls => self.run_calls().await,
            Step::AwaitUser => self.await_user().await,
            Step::Delegate => self.delegate().await,
            Step::AskForRest(recovery) => self.report([Report::fact(recovery)]).await.map(drop),
            Step::Complete(completed) => self.complete(completed).await,
            Step::Compact => self.compact_on_request().await,
            Step::Stop(ending) => self.end(*ending).await,
        }
    }

    async fn take_slot(&mut self) -> Result<(), Halt> {
        let slot = match self.slot.take() {
            Some(slot) => slot,
            None => {
                let World { lineage, config, .. } = &*self.world;
                let _busy = self.services.activity.begin();
                let place = lineage.take_place_in_tree(&config.builtin_plugins.subagents);
                let _place = self.interruptible(place).await?;
                Slot {
                    ticket: self.services.scheduler.enqueue(config.limits.max_runs.get()),
                    _place,
                    _busy,
                }
            }
        };
        self.interruptible(slot.ticket.admitted()).await?;
        self.slot = Some(slot);
        Ok(())
    }

    async fn end(&mut self, ending: Event) -> Result<(), Halt> {
        self.settle_subagents(&ending).await?;
        self.recorder.settle().await;
        // Its claims are judged on the files as they are. It has its answer even if that is cut short.
        if matches!(ending, Event::RunCompleted(_))
            && let Err(failure @ Halt::Failed(_)) = self.refresh_proof().await
        {
            return Err(failure);
        }
        if let Event::RunCompleted(completed) = &ending
            && !completed.text.is_empty()
        {
            self.leave_summary(&completed.text).await?;
        }
        self.settle_recording(&ending).await?;
        self.settle_title().await;
        self.report([Report::End(ending)]).await.map(drop)
    }

    async fn interrupt_run(&mut self) -> Result<(), Halt> {
        self.recorder.settle().await;
        self.settle_title().await;
        self.session.execute(vec![Command::Recover]).await?;
        Ok(())
    }

    async fn report(
        &self,
        reports: impl IntoIterator<Item = Report>,
    ) -> Result<Arc<Session>, Halt> {
        let commands = reports.into_iter().map(|report| Command::Report(self.run.clone(), report));
        Ok(self.session.execute(commands.collect()).await?)
    }

    async fn interruptible<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.interrupt.run_until_cancelled(work).await.ok_or(Halt::Interrupted)
    }

    fn is_open(&self) -> bool {
        self.is_open_in(&self.session.current())
    }

    fn is_open_in(&self, session: &Session) -> bool {
        session.run.as_ref().is_some_and(|run| run.id == self.run)
    }

    /// As of now, since the preset and the grants can change during a run. A subagent has those of
    /// the user's session, and none of its own.
    fn policy(&self) -> Policy {
        let top = self.world.lineage.ancestors.first().unwrap_or(&self.session);
        let restriction = &self.world.agent.definition.restriction;
        top.current().policy(&self.world.policy).restricted(restriction)
    }
}
