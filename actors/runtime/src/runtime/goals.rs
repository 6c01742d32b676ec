//! Setting and changing a session's goal.

use std::sync::Arc;
use std::time::Duration;

use rutter_core::event::{GoalSet, InputQueued};
use rutter_core::permission::Intent;
use rutter_core::protocol::{
    AsGoal, GoalExpectation, GoalPatch, GoalResult, MAX_HOLD_MS, Receipt, SetGoal, TokenBudget,
};
use rutter_core::refusal::Refusal;
use rutter_core::session::{Command, GoalChange, Session, first_goal_turn};
use rutter_core::view::Goal;

use super::Runtime;
use crate::client::Client;
use crate::services::{new_id, now};
use crate::session::{HoldGoal, Sponsor, Submit, Work, require_goals};
use crate::world::World;

impl Runtime {
    pub async fn goal(&self, id: &str) -> Result<Option<Goal>, Refusal> {
        Ok(self.state(&self.find(id).await?).await?.overview.goal.clone())
    }

    pub async fn set_goal(
        &self,
        client: &Arc<Client>,
        id: &str,
        SetGoal { objective, token_budget, replace, expect }: SetGoal,
    ) -> Result<GoalResult, Refusal> {
        let intent = if replace { Intent::Manage } else { Intent::Start };
        self.work_on_goal(client, id, intent, expect, |world| {
            Ok(GoalChange::Set {
                goal: new_goal(new_id(), objective, token_budget, world)?,
                replace,
            })
        })
        .await
    }

    pub async fn edit_goal(
        &self,
        client: &Arc<Client>,
        id: &str,
        GoalPatch { objective, token_budget, expect }: GoalPatch,
    ) -> Result<GoalResult, Refusal> {
        self.work_on_goal(client, id, Intent::Manage, expect, |_| {
            Ok(GoalChange::Edit { objective, token_budget })
        })
        .await
    }

    pub async fn resume_goal(
        &self,
        client: &Arc<Client>,
        id: &str,
        expect: Option<GoalExpectation>,
    ) -> Result<GoalResult, Refusal> {
        self.work_on_goal(client, id, Intent::Manage, expect, |world| {
            require_goals(&world.config.goal).map(|()| GoalChange::Resume)
        })
        .await
    }

    /// Takes up a goal that has stopped, perhaps with a new budget.
    pub(super) async fn continue_goal(
        &self,
        client: &Arc<Client>,
        id: &str,
        AsGoal { token_budget }: AsGoal,
        cancel_on_disconnect: bool,
    ) -> Result<Receipt, Refusal> {
        let summary = self.find(id).await?;
        client.authorise_unless_own(&summary.id, Intent::Manage)?;
        let session = self.state(&summary).await?;
        let edit = token_budget.map(|budget| {
            Command::Goal(GoalChange::Edit { objective: None, token_budget: Some(budget) }, None)
        });
        let mut first = Vec::from_iter(edit);
        // Raising a budget that is spent resumes the goal by itself.
        let edited = session.decide(first.clone(), now())?.session;
        if session.active_goal().is_some() || edited.active_goal().is_none() {
            first.push(Command::Goal(GoalChange::Resume, None));
        }
        let world = self.world(client, session).await?;
        require_goals(&world.config.goal)?;
        let sponsor = Sponsor { world, cancel_on_disconnect };
        self.hand_over(&summary, Submit { first, work: Work::Goal, sponsor }).await
    }

    /// Pauses, clears or overrides it. None of these needs a provider.
    pub async fn end_goal(
        &self,
        client: &Client,
        id: &str,
        change: GoalChange,
        expect: Option<GoalExpectation>,
    ) -> Result<GoalResult, Refusal> {
        let session = self.find(id).await?;
        match change {
            GoalChange::Override(_) => client.authorise(Intent::Answer)?,
            _ => client.authorise_unless_own(&session.id, Intent::Cancel)?,
        }
        let after = self.execute(&session, vec![Command::Goal(change, expect)]).await?;
        Ok(GoalResult { goal: after.overview.goal.clone(), receipt: None })
    }

    pub async fn hold_goal(
        &self,
        client: &Arc<Client>,
        id: &str,
        for_ms: Option<u64>,
    ) -> Result<GoalResult, Refusal> {
        client.authorise(Intent::Cancel)?;
        let for_ms = for_ms.unwrap_or(MAX_HOLD_MS);
        if for_ms > MAX_HOLD_MS {
            let message =
                format!("a hold lasts at most {MAX_HOLD_MS} ms; renew it, or pause the goal");
            return Err(Refusal::invalid(message).about("forMs"));
        }
        let session = self.find(id).await?;
        let hold = HoldGoal { client: client.clone(), time: Duration::from_millis(for_ms) };
        self.ask_session(&session.workspace_id, &session.id, hold).await?;
        Ok(GoalResult { goal: self.goal(id).await?, receipt: None })
    }

    async fn work_on_goal(
        &self,
        client: &Arc<Client>,
        id: &str,
        intent: Intent<'_>,
        expect: Option<GoalExpectation>,
        change: impl FnOnce(&World) -> Result<GoalChange, Refusal>,
    ) -> Result<GoalResult, Refusal> {
        let summary = self.find(id).await?;
        client.authorise_unless_own(&summary.id, intent)?;
        let world = self.world(client, self.state(&summary).await?).await?;
        let first = vec![Command::Goal(change(&world)?, expect)];
        let sponsor = Sponsor { world, cancel_on_disconnect: false };
        let receipt = self.hand_over(&summary, Submit { first, work: Work::Goal, sponsor }).await?;
        Ok(GoalResult { goal: self.goal(id).await?, receipt: Some(receipt) })
    }
}

/// Turns a prompt into the first turn of a goal, and gives the command that sets that goal.
pub(super) fn prompt_as_goal(
    input: &mut InputQueued,
    AsGoal { token_budget }: AsGoal,
    session: &Session,
    world: &World,
) -> Result<Command, Refusal> {
    if input.output_schema.is_some() {
        return Err(Refusal::invalid("a goal has no single answer; drop the output schema"));
    }
    if session.overview.session.agent.as_deref() == Some(rutter_core::protocol::PLAN_AGENT) {
        return Err(Refusal::invalid("a goal never runs in plan mode; choose another agent"));
    }
    let replace = session.overview.goal.is_some();
    let intent = if replace { Intent::Manage } else { Intent::Start };
    world.client.authorise_unless_own(&session.overview.session.id, intent)?;
    let goal = new_goal(input.request_id.to_string(), input.text.clone(), token_budget, world)?;
    let attachments = std::mem::take(&mut input.attachments);
    *input = InputQueued { attachments, ..first_goal_turn(input.request_id.clone(), &input.text) };
    Ok(Command::Goal(GoalChange::Set { goal, replace }, None))
}

fn new_goal(
    goal_id: String,
    objective: String,
    budget: Option<TokenBudget>,
    world: &World,
) -> Result<GoalSet, Refusal> {
    require_goals(&world.config.goal)?;
    let token_budget = budget.map_or(Ok(None), |budget| budget.tokens())?;
    Ok(GoalSet { goal_id, objective, token_budget, limits: world.config.goal.limits() })
}
