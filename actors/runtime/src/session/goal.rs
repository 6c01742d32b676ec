//! Starts each turn of an active goal, for the client that last set, edited or resumed it.

use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use rutter_core::event::{GoalReason, GoalStatusChanged, InputSource};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, GoalChange, NextRun, Session};
use rutter_resources::config::GoalSettings;

use super::work::at_once;
use super::{SessionActor, Sponsor};
use crate::client::Client;
use crate::place;
use crate::services::{blocking, new_id};
use crate::world::World;

/// This client's user is typing, so the goal's next turn waits for this long, or until the client goes.
#[derive(Clone)]
pub struct HoldGoal {
    pub client: Arc<Client>,
    pub time: Duration,
}

struct PursueGoal;

impl Message for HoldGoal {
    type Result = Result<(), Refusal>;
}

impl Message for PursueGoal {
    type Result = ();
}

impl SessionActor {
    /// Any event may be the end of what the goal waits for.
    pub(super) fn watch_goal(&mut self, context: &mut Context<Self>) {
        let session = self.current();
        self.goal_sponsor.take_if(|_| session.active_goal().is_none());
        if self.goal_sponsor.is_some() && (session.is_goal_due() || self.is_let_go(&session)) {
            context.notify(PursueGoal);
        }
    }

    /// After a goal has stopped, they wait for a client to continue.
    pub(super) fn hold_back_wake_ups(&mut self, session: &Session) {
        for input in session.overview.pending.inputs.iter().filter(|_| session.is_goal_halted()) {
            if input.source.is_some_and(InputSource::is_wake_up) {
                self.sponsors.remove(&input.request_id);
            }
        }
    }

    fn is_let_go(&self, session: &Session) -> bool {
        self.goal_holds.is_empty() && session.active_goal().is_some_and(|goal| goal.is_held())
    }

    /// Afresh for each turn, since the model, the agent or the settings may have changed.
    fn goal_world(
        &self,
        sponsor: &Sponsor,
    ) -> impl Future<Output = Result<World, Refusal>> + use<> {
        let (journal, session) = (self.services.journal.clone(), self.current());
        let client = sponsor.world.client.clone();
        async move {
            let id = session.overview.session.workspace_id.clone();
            let workspace = journal.with(move |store| place::load(store, &id)).await?;
            let world = blocking(move || World::resolve(client, &workspace, &session)).await??;
            require_goals(&world.config.goal).map(|()| world)
        }
    }
}

impl Handler<HoldGoal> for SessionActor {
    type Result = Result<(), Refusal>;

    fn handle(
        &mut self,
        HoldGoal { client, time }: HoldGoal,
        context: &mut Context<Self>,
    ) -> Self::Result {
        let (id, gone) = (client.id.clone(), client.gone.clone().cancelled_owned());
        let lapse =
            tokio::time::timeout(time, gone).into_actor(self).map(move |_, actor, context| {
                actor.goal_holds.remove(&id);
                actor.watch_goal(context);
            });
        if let Some(earlier) = self.goal_holds.insert(client.id.clone(), context.spawn(lapse)) {
            context.cancel_future(earlier);
        }
        Ok(())
    }
}

impl Handler<PursueGoal> for SessionActor {
    type Result = AtomicResponse<Self, ()>;

    fn handle(&mut self, PursueGoal: PursueGoal, _: &mut Context<Self>) -> Self::Result {
        let session = self.current();
        let is_due = session.is_goal_due() && !self.services.stopping.is_cancelled();
        let held = is_due && !self.goal_holds.is_empty();
        if held || self.is_let_go(&session) {
            let hold = self.commit(vec![Command::Goal(GoalChange::Hold(held), None)]);
            return AtomicResponse::new(Box::pin(hold.map(|_, _, _| ())));
        }
        let Some(sponsor) = self.goal_sponsor.clone().filter(|_| is_due) else {
            return at_once(());
        };
        let pursue = self.goal_world(&sponsor).into_actor(self).then(move |world, actor, _| {
            let command = match &world {
                Ok(_) => Command::PursueGoal(NextRun { id: new_id(), same_world: Vec::new() }),
                Err(refusal) => stop_goal(GoalReason::RunError, Some(refusal.message.clone())),
            };
            actor.commit(vec![command]).map(move |outcome, actor, context| {
                if let (Ok(_), Ok(world)) = (outcome, world) {
                    actor.drive(Sponsor { world: Arc::new(world), ..sponsor }, context);
                }
            })
        });
        AtomicResponse::new(Box::pin(pursue))
    }
}

pub fn require_goals(settings: &GoalSettings) -> Result<(), Refusal> {
    let off = || Refusal::new(ErrorCode::GoalDisabled, "goals are off; set goal.enabled to true");
    settings.enabled.then_some(()).ok_or_else(off)
}

pub(super) fn stop_goal(reason: GoalReason, detail: Option<String>) -> Command {
    Command::Goal(GoalChange::Stop(GoalStatusChanged::because(reason, detail)), None)
}
