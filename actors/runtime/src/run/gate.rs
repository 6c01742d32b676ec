//! The one gate for every tool call: validate, authorise, log, run, log.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{OptionFuture, join, join_all};
use rutter_core::event::{
    Decision, Event, GoalReported, Outcome, QuestionAsked, Resolver, TodosUpdated, ToolCompleted,
    ToolStarted, ToolsLoaded,
};
use rutter_core::id::AskId;
use rutter_core::message::{Call, Part};
use rutter_core::permission::{Intent, Policy};
use rutter_core::protocol::ApprovalAnswer;
use rutter_core::session::{Command, OpenCall, PlanVerdict, Report, Session};
use rutter_core::tool::{Effect, UiBlock};
use rutter_core::view::Pending;
use rutter_tools::{Action, Context, Job, Prepared, Workbench};

use super::errands::Delegation;
use super::job::{self, Ran};
use super::ruling::{Examiner, Ruling};
use super::script::Nested;
use super::tasks::TaskCall;
use super::{Driver, Halt};
use crate::live::Source;
use crate::services::{blocking, now};
use crate::snapshots::{Reach, Watch};

const MAX_PARALLEL_READS: usize = 8;
const NOBODY_TO_ASK: &str =
    "Nobody can answer questions in this run. Make a reasonable assumption, say which, and go on.";

/// A call that may run, once its start is in the log.
pub(super) struct Cleared {
    pub call: Arc<Call>,
    pub label: String,
    pub job: Job,
    pub reach: Option<Reach>,
    /// For a script: the calls that it makes while it runs.
    pub nested: Option<Nested>,
}

impl Driver {
    /// Takes the next call through the gate, or the next stretch of reads together.
    pub(super) async fn run_calls(&mut self) -> Result<(), Halt> {
        let open =
            self.session.current().run.as_ref().map(|run| run.calls.clone()).unwrap_or_default();
        let is_read =
            |open: &&OpenCall| rutter_tools::effect_of(&open.call.name) == Some(Effect::Read);
        let count = open.iter().take_while(is_read).count().clamp(1, MAX_PARALLEL_READS);
        let delegates = |open: &&OpenCall| rutter_tools::is_delegation(&open.call.name);
        let (count, mut delegations) =
            (count.max(open.iter().take_while(delegates).count()), Vec::new());
        let (mut events, mut jobs) = (Vec::new(), Vec::new());
        let mut on_tasks = None;
        let (rulings, context) = self.examine(open.into_iter().take(count).collect()).await?;
        for (call, ruling) in rulings {
            match ruling {
                Ruling::Refuse(result) => {
                    if result.outcome == Outcome::Skipped {
                        self.folders.reread();
                    }
                    events.push((*result).into());
                }
                Ruling::Run(prepared) => jobs.extend(self.begin(
                    call,
                    *prepared,
                    &context,
                    &mut events,
                    &mut on_tasks,
                    &mut delegations,
                )),
                Ruling::Ask(request) => {
                    // Nothing runs while the user is asked, so calls that may run go first.
                    events.extend(jobs.is_empty().then(|| (*request).into()));
                    break;
                }
            }
        }
        self.announce_errands(delegations, &mut events, &mut jobs).await?;
        let asks = |event: &Event| {
            matches!(
                event,
                Event::ApprovalRequested(_) | Event::QuestionAsked(_) | Event::PlanProposed(_)
            )
        };
        if events.iter().any(|event| matches!(event, Event::GoalReported(_))) {
            self.refresh_proof().await?;
        }
        if events.iter().any(asks) || jobs.iter().any(|job| job.reach.is_some()) {
            self.recorder.settle().await;
        }
        if self.interrupt.is_cancelled() {
            return Err(Halt::Interrupted);
        }
        let watches = join_all(jobs.iter_mut().map(|job| self.watch(job)));
        let (announced, watches) =
            join(self.report(events.into_iter().map(Report::Fact)), watches).await;
        let announced_at = announced?.overview.seq;
        if let Some(call) = on_tasks {
            self.call_on_tasks(call).await?;
        }
        let running = jobs
            .into_iter()
            .zip(watches)
            .map(|(job, watch)| self.execute(job, watch, announced_at));
        for folder in join_all(running).await {
            folder?.into_iter().for_each(|folder| self.folders.visit(folder));
        }
        Ok(self.interruptible(self.recorder.note_new_scopes()).await??)
    }

    /// Waits, without a slot, until what the user was asked is settled.
    pub(super) async fn await_user(&mut self) -> Result<(), Halt> {
        if let Some(plan) = self.session.current().plan_in_review()
            && self.world.client.authorise(Intent::Answer).is_err()
        {
            self.settle_title().await;
            // If another client decides at the same moment, this is refused and its answer stands.
            let keep = Command::DecidePlan(PlanVerdict::unreviewed(plan, Resolver::Policy));
            return self.settle_with(vec![keep]).await;
        }
        if !self.world.client.kind.can_ask() {
            return self.settle_by_policy().await;
        }
        self.recorder.pause().await;
        self.slot = None;
        let pending = own_asks(&self.session.current());
        let expiry = async {
            let (Some(approval), Some(timeout)) =
                (pending.approvals.first(), self.world.config.permissions.approval_timeout_ms)
            else {
                return std::future::pending().await;
            };
            let waited = now().millis_since(approval.requested_at);
            tokio::time::sleep(Duration::from_millis(timeout.get().saturating_sub(waited))).await;
            let answer = ApprovalAnswer { decision: Decision::Deny, reason: None };
            Command::Approve {
                id: approval.request.approval_id.clone(),
                answer,
                by: Resolver::Timeout,
            }
        };
        let mut state = self.session.state.clone();
        tokio::select! {
            () = self.interrupt.cancelled() => return Err(Halt::Interrupted),
            _ = state.wait_for(|session| !own_asks(session).needs_user() || !self.is_open_in(session)) => {}
            // If the user answers at the same moment, this is refused and their answer stands.
            denial = expiry => drop(self.session.execute(vec![denial]).await),
        }
        // A decision on a plan may have ended the run.
        if !self.is_open() {
            self.settle_title().await;
            return Ok(());
        }
        self.take_slot().await
    }

    /// A headless client has continued a run that was waiting for the user.
    async fn settle_by_policy(&mut self) -> Result<(), Halt> {
        let session = self.session.current();
        let (pending, by) = (own_asks(&session), Resolver::Policy);
        let dismiss = |id: &AskId| Command::Answer { id: id.clone(), answer: Vec::new(), by };
        let mut commands: Vec<_> =
            pending.interactions.iter().map(|open| dismiss(&open.request.interaction_id)).collect();
        let asked = pending
            .approvals
            .iter()
            .filter_map(|open| session.run.as_ref()?.open_call(&open.call_id).cloned());
        for (call, ruling) in self.examine(asked.collect()).await?.0 {
            let answer = match ruling {
                Ruling::Refuse(result) => {
                    ApprovalAnswer { decision: Decision::Deny, reason: Some(result.preview) }
                }
                Ruling::Run(_) | Ruling::Ask(_) => {
                    ApprovalAnswer { decision: Decision::Once, reason: None }
                }
            };
            commands.push(Command::Approve {
                id: AskId::new(&session.overview.session.id, &call.id),
                answer,
                by,
            });
        }
        self.settle_with(commands).await
    }

    async fn settle_with(&self, commands: Vec<Command>) -> Result<(), Halt> {
        match self.session.execute(commands).await {
            Err(refusal) if own_asks(&self.session.current()).needs_user() => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    async fn examine(
        &mut self,
        calls: Vec<OpenCall>,
    ) -> Result<(Vec<(Arc<Call>, Ruling)>, Context), Halt> {
        self.refresh_toolbox();
        let spill_folder = self.services.spill_folder(&self.session.current().overview.session.id);
        let keys_in_use = self
            .model
            .connection()
            .await
            .map(|connection| connection.secrets())
            .unwrap_or_default();
        let mut context = self.world.tools.context(&self.session, spill_folder, keys_in_use);
        let policy = self.policy();
        context.sandbox = self.sandbox(&policy).await?;
        self.recorder.set_masker(&context.masker);
        let clearances = join_all(calls.iter().map(|open| self.before_call(&open.call)))
            .await
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        let examiner = self.examiner(policy, context);
        let context = examiner.context.clone();
        let (rulings, folders) = blocking(move || {
            let mut folders = Vec::new();
            let rulings: Vec<_> = calls
                .iter()
                .zip(clearances)
                .map(|(open, cleared)| {
                    (cleared.call.clone(), examiner.rule(&cleared, &open.stage, &mut folders))
                })
                .collect();
            (rulings, folders)
        })
        .await?;
        folders.into_iter().for_each(|folder| self.folders.visit(folder));
        Ok((rulings, context))
    }

    /// On the session as it stands now.
    pub(super) fn examiner(&self, mut policy: Policy, mut context: Context) -> Examiner {
        let (session, world, services) =
            (self.session.current(), self.world.clone(), self.services.clone());
        policy.directories.push(context.spill_folder.clone());
        context.bench = Some(Arc::new(Workbench {
            holdings: services.holdings(session.clone()),
            analysis: world.config.analysis.clone(),
            forge: world.config.forge.clone(),
            sandbox: services.hidden_from(world.sandbox.clone()),
            may_use_network: policy.allowed.contains(&Effect::External),
            advisor: world.advisor.clone(),
        }));
        Examiner { session, world, policy, context, services, toolbox: self.toolbox.clone() }
    }

    /// Adds the events that must be on disk first, and returns the job if there is one to run.
    fn begin(
        &mut self,
        call: Arc<Call>,
        prepared: Prepared,
        context: &Context,
        events: &mut Vec<Event>,
        on_tasks: &mut Option<TaskCall>,
        delegations: &mut Vec<Delegation>,
    ) -> Option<Cleared> {
        let Prepared { access, label, action, .. } = prepared;
        let started = ToolStarted {
            id: call.id.clone(),
            name: call.name.clone(),
            arguments: call.arguments.clone(),
            effect: access.effect,
            label: label.clone(),
            sandbox: access.confinement,
        };
        match action {
            Action::Run(job) => {
                events.push(started.into());
                return Some(Cleared { call, label, job, reach: Reach::of(&access), nested: None });
            }
            Action::Hosted(hosted) => {
                events.push(started.into());
                let job = self.hosted_job(&call.id, hosted, context);
                return Some(Cleared { call, label, job, reach: Reach::of(&access), nested: None });
            }
            Action::Script(script) => {
                events.push(started.into());
                let (job, nested) = self.script_job(script, context);
                let reach = (!self.policy().read_only).then_some(Reach::Anywhere);
                return Some(Cleared { call, label, job, reach, nested: Some(nested) });
            }
            Action::SearchTools(query) => {
                let toolbox = self.toolbox.clone();
                let (names, text) = self.menu().search(&query, &toolbox);
                events.push(started.into());
                events.extend((!names.is_empty()).then(|| ToolsLoaded { names }.into()));
                events.push(
                    ToolCompleted::new(
                        &call,
                        &label,
                        Outcome::Succeeded,
                        context.masker.mask(&text),
                    )
                    .into(),
                );
            }
            Action::Task(action) => {
                events.push(started.into());
                *on_tasks = Some(TaskCall { call, label, action });
            }
            Action::Propose(plan) => {
                let plan = plan.with_at_most_diagrams(self.world.config.plan.diagram_limit());
                events.push(self.session.current().propose(call.id.clone(), plan).into())
            }
            Action::ReadGoal => {
                let text = self.session.current().goal_for_model().unwrap_or_default();
                let result = ToolCompleted::new(&call, &label, Outcome::Succeeded, text);
                events.extend([started.into(), result.into()]);
            }
            Action::ReportGoal(report) => {
                events
                    .extend([started.into(), GoalReported { id: call.id.clone(), report }.into()]);
            }
            Action::SetTodos(todos) => {
                let result = ToolCompleted {
                    ui: Some(UiBlock::Progress { steps: todos.clone() }),
                    ..ToolCompleted::new(
                        &call,
                        &label,
                        Outcome::Succeeded,
                        "The task list is updated.",
                    )
                };
                events.extend([started.into(), TodosUpdated { todos }.into(), result.into()]);
            }
            Action::Subagent(request) => {
                events.push(started.into());
                delegations.push(Delegation { call, label, request });
            }
            Action::Ask(questions) if self.world.client.kind.can_ask() => {
                let interaction_id =
                    AskId::new(&self.session.current().overview.session.id, &call.id);
                events.push(
                    QuestionAsked { id: call.id.clone(), interaction_id, questions, server: None }
                        .into(),
                );
            }
            Action::Ask(_) => events
                .push(ToolCompleted::new(&call, &label, Outcome::Failed, NOBODY_TO_ASK).into()),
        }
        None
    }

    async fn watch(&self, cleared: &mut Cleared) -> Option<Watch> {
        self.recorder.begin(cleared.call.id.clone(), cleared.reach.take()?, &self.interrupt).await
    }

    /// Returns the folder that a shell ended in, or those that a script worked in.
    async fn execute(
        &self,
        Cleared { call, label, job, nested, .. }: Cleared,
        watch: Option<Watch>,
        announced_at: u64,
    ) -> Result<Vec<PathBuf>, Halt> {
        let pen = self.board.pen(&self.run, announced_at, Source::Output(call.id.clone()));
        let serving = OptionFuture::from(nested.map(|nested| self.serve_script(&call.id, nested)));
        let (Ran { mut result, images, folder, facts, .. }, visited) =
            join(job::run(job, &call, &label, pen, &self.interrupt), serving).await;
        let visited = visited.transpose()?.unwrap_or_default();
        let comparison = watch.map(|watch| self.recorder.compare(watch, result.files.clone()));
        for image in images {
            self.services.journal.put_blob(image.data).await?;
            result.content.push(Part::Image(image.image));
        }
        let ending = self.ending_for_hooks(&result);
        let reports = [Report::fact(result)].into_iter().chain(facts.into_iter().map(Report::Fact));
        let seq = self.report(reports).await?.overview.seq;
        comparison.into_iter().for_each(|comparison| comparison.record_as_of(seq));
        self.after_call(&call, ending).await?;
        Ok(folder.into_iter().chain(visited).collect())
    }
}

fn own_asks(session: &Session) -> Pending {
    session.overview.pending.of(&session.overview.session.id)
}
