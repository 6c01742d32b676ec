//! How a session takes on work, and starts and watches its Run.

use std::sync::Arc;

use actix::prelude::*;
use rutter_core::event::{Delivery, InputQueued, RunFailed, RunKind};
use rutter_core::id::{ClientId, RequestId, RunId};
use rutter_core::permission::{Intent, Policy, SandboxMode, authorise};
use rutter_core::protocol::{Receipt, ReceiptStatus, SessionPatch};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, NextRun, Session};

use super::SessionActor;
use crate::journal::shutting_down;
use crate::run::{Cancellation, RunActor};
use crate::services::new_id;
use crate::world::World;

/// Asks for work to be done in a client's world.
#[derive(Clone)]
pub struct Submit {
    /// Carried out first, in the same commit.
    pub first: Vec<Command>,
    pub work: Work,
    pub sponsor: Sponsor,
}

#[derive(Clone)]
pub enum Work {
    Prompt(InputQueued),
    Continue,
    /// The goal's next turn, if one is due.
    Goal,
    Compact {
        focus: Option<String>,
    },
    Call(rutter_core::event::UsersCall),
}

#[derive(Clone)]
pub struct Sponsor {
    pub world: Arc<World>,
    pub cancel_on_disconnect: bool,
}

/// A Run actor is gone, for whatever reason.
pub struct RunStopped(pub RunId);

pub(super) struct Driven {
    pub run: RunId,
    pub client: ClientId,
    /// Before the session's preset and grants.
    pub policy: Policy,
    pub cancel_on_disconnect: bool,
    pub cancellation: Cancellation,
}

impl Message for Submit {
    type Result = Result<Receipt, Refusal>;
}

impl Message for RunStopped {
    type Result = ();
}

impl Sponsor {
    pub(super) fn is(&self, client: &ClientId) -> bool {
        self.world.client.id == *client
    }
}

pub(super) fn at_once<T: 'static>(answer: T) -> AtomicResponse<SessionActor, T> {
    AtomicResponse::new(Box::pin(fut::ready(answer)))
}

impl Handler<Submit> for SessionActor {
    type Result = AtomicResponse<Self, Result<Receipt, Refusal>>;

    fn handle(
        &mut self,
        Submit { mut first, work, sponsor }: Submit,
        _: &mut Context<Self>,
    ) -> Self::Result {
        let before = self.current();
        let request = match &work {
            Work::Prompt(input) => Some(input.request_id.clone()),
            Work::Continue | Work::Goal | Work::Compact { .. } | Work::Call(_) => None,
        };
        let duplicate = request.as_ref().and_then(|request| duplicate_receipt(&before, request));
        let work = match &duplicate {
            // A retry after a crash takes the work up again, where nothing else would.
            Some(receipt) if receipt.status != ReceiptStatus::Ended && self.driven.is_none() => {
                Work::Continue
            }
            Some(receipt) => return at_once(Ok(receipt.clone())),
            None => work,
        };
        first.retain(|_| duplicate.is_none());
        if let Err(refusal) = self.check(&before, &work, &sponsor) {
            return at_once(Err(refusal));
        }
        first.extend(self.confinement(&before, &first, &sponsor.world));
        let takes_goal = first.iter().any(|command| matches!(command, Command::Goal(..)));
        let is_goal_change = matches!(work, Work::Goal);
        let is_errand = matches!(work, Work::Compact { .. } | Work::Call(_));
        let next = NextRun { id: new_id(), same_world: self.unsponsored(&before) };
        first.push(match work {
            Work::Prompt(input) => Command::Prompt { input, next },
            Work::Continue => Command::Continue(next),
            Work::Goal => Command::PursueGoal(next),
            Work::Compact { focus } => Command::Compact { run: next.id, focus },
            Work::Call(call) => Command::Call { run: next.id, call },
        });
        AtomicResponse::new(Box::pin(self.commit(first).map(move |outcome, actor, context| {
            let after = outcome?;
            if takes_goal && after.active_goal().is_some() {
                actor.goal_sponsor = Some(sponsor.clone());
            } else if is_goal_change {
                // Editing a goal that has stopped takes up nothing.
                let (status, after_seq) = (ReceiptStatus::Ended, before.overview.seq);
                let inputs = Vec::new();
                return Ok(Receipt { status, run_id: None, duplicate: false, after_seq, inputs });
            }
            let inputs = actor.adopt_inputs(&after, &sponsor);
            actor.follow_client(&sponsor, request.clone(), context);
            let status = match actor.drive(sponsor, context) {
                _ if is_errand => ReceiptStatus::Started,
                Some(status) => status,
                None if request.is_some() => ReceiptStatus::Enqueued,
                None => ReceiptStatus::Running,
            };
            let run_id = after
                .run
                .as_ref()
                .filter(|_| status != ReceiptStatus::Enqueued)
                .map(|run| run.id.clone());
            let after_seq =
                duplicate.as_ref().map_or(before.overview.seq, |receipt| receipt.after_seq);
            Ok(Receipt { status, run_id, duplicate: duplicate.is_some(), after_seq, inputs })
        })))
    }
}

impl Handler<RunStopped> for SessionActor {
    type Result = AtomicResponse<Self, ()>;

    fn handle(&mut self, RunStopped(run): RunStopped, _: &mut Context<Self>) -> Self::Result {
        let left_open = self.driven.take_if(|driven| driven.run == run).is_some();
        if self.services.stopping.is_cancelled() {
            return at_once(());
        }
        let settle = self.commit(left_open.then(abort_run).into_iter().collect());
        AtomicResponse::new(Box::pin(settle.then(|_, actor, _| actor.start_follow_up())))
    }
}

impl SessionActor {
    fn check(&self, session: &Session, work: &Work, sponsor: &Sponsor) -> Result<(), Refusal> {
        if self.services.stopping.is_cancelled() {
            return Err(shutting_down());
        }
        let would_wait = sponsor.cancel_on_disconnect && !sponsor.world.client.kind.can_ask();
        if would_wait && self.driven.is_some() && session.overview.pending.needs_user() {
            let id = &self.id;
            let message = format!(
                "its run is waiting for the user; answer it, or use `rutter sessions cancel {id}`"
            );
            return Err(Refusal::new(ErrorCode::SessionBusy, message));
        }
        let steers = matches!(work, Work::Prompt(input) if input.delivery == Delivery::Steer && input.output_schema.is_none())
            && session.run.as_ref().is_some_and(|run| run.queued.kind == RunKind::Prompt);
        let steered = self
            .driven
            .as_ref()
            .filter(|driven| steers && driven.client != sponsor.world.client.id);
        let policy = steered.map(|driven| session.policy(&driven.policy));
        authorise(&sponsor.world.policy, policy.as_ref().map_or(Intent::Start, Intent::Steer))
    }

    /// Work from a sandboxed client confines the session, so that it stays confined when it steers
    /// another client's run, or when another client takes it up.
    fn confinement(&self, session: &Session, first: &[Command], world: &World) -> Option<Command> {
        let chosen_now = first.iter().find_map(|command| match command {
            Command::Update(patch) => patch.sandbox,
            _ => None,
        });
        let is_open =
            chosen_now.or(session.overview.session.sandbox).is_none_or(|mode| mode.is_off());
        let is_wanted = !world.policy.sandbox.is_off()
            && !world.policy.read_only
            && !world.client.has_left_sandbox(&self.id);
        let patch = SessionPatch { sandbox: Some(SandboxMode::Ask), ..SessionPatch::default() };
        (is_open && is_wanted).then_some(Command::Update(patch))
    }

    fn unsponsored(&self, session: &Session) -> Vec<RequestId> {
        owed_requests(session).filter(|request| !self.sponsors.contains_key(request)).collect()
    }

    /// Gives every owed prompt that has no world this one, and returns them.
    fn adopt_inputs(&mut self, session: &Session, sponsor: &Sponsor) -> Vec<RequestId> {
        let adopted = self.unsponsored(session);
        self.sponsors.extend(adopted.iter().map(|request| (request.clone(), sponsor.clone())));
        adopted
    }

    /// Starts an actor for the open run, unless it has one, and says whether it got a slot.
    pub(super) fn drive(
        &mut self,
        sponsor: Sponsor,
        context: &mut Context<Self>,
    ) -> Option<ReceiptStatus> {
        let session = self.current();
        let run = session.run.as_ref().filter(|_| self.driven.is_none())?;
        let prompt_sponsor =
            run.queued.request_id.as_ref().and_then(|request| self.sponsors.get(request));
        let sponsor = prompt_sponsor.cloned().unwrap_or(sponsor);
        self.upstream.note_client(&sponsor.world.client);
        let ticket = self.services.scheduler.enqueue(sponsor.world.config.limits.max_runs.get());
        let status =
            if ticket.is_admitted() { ReceiptStatus::Running } else { ReceiptStatus::Queued };
        let cancellation = RunActor::launch(
            run.id.clone(),
            self.services.clone(),
            self.link(context),
            sponsor.world.clone(),
            ticket,
        );
        self.driven = Some(Driven {
            run: run.id.clone(),
            client: sponsor.world.client.id.clone(),
            policy: sponsor.world.policy.clone(),
            cancel_on_disconnect: sponsor.cancel_on_disconnect,
            cancellation,
        });
        Some(status)
    }

    pub(super) fn start_follow_up(&mut self) -> ResponseActFuture<Self, ()> {
        let session = self.current();
        self.hold_back_wake_ups(&session);
        let mut owed = session.overview.pending.inputs.iter().filter(|_| session.run.is_none());
        let Some(sponsor) = owed.find_map(|input| self.sponsors.get(&input.request_id)).cloned()
        else {
            return Box::pin(fut::ready(()));
        };
        let is_same_client = |request: &RequestId| {
            self.sponsors.get(request).is_some_and(|other| other.is(&sponsor.world.client.id))
        };
        let same_world = owed_requests(&session).filter(is_same_client).collect();
        let queue = self.commit(vec![Command::Continue(NextRun { id: new_id(), same_world })]);
        Box::pin(queue.map(|_, actor, context| _ = actor.drive(sponsor, context)))
    }
}

/// Ends a run that a panic has left with nobody to drive it.
pub(super) fn abort_run() -> Command {
    let error = "the run stopped unexpectedly; resume it, and see the host's log";
    Command::Abort(RunFailed::new("internal", error).into())
}

fn owed_requests(session: &Session) -> impl Iterator<Item = RequestId> {
    session.overview.pending.inputs.iter().map(|input| input.request_id.clone())
}

fn duplicate_receipt(session: &Session, request: &RequestId) -> Option<Receipt> {
    let record = session.prompt(request)?;
    let open = session.run.as_ref().filter(|run| record.run.as_ref() == Some(&run.id));
    let status = match open {
        Some(run) if run.started.is_some() => ReceiptStatus::Running,
        Some(_) => ReceiptStatus::Queued,
        None if session.is_owed(request) => ReceiptStatus::Enqueued,
        None => ReceiptStatus::Ended,
    };
    let inputs = session.is_owed(request).then(|| request.clone()).into_iter().collect();
    Some(Receipt {
        status,
        run_id: record.run.clone(),
        duplicate: true,
        after_seq: record.seq - 1,
        inputs,
    })
}
