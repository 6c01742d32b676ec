//! Decisions about a goal. Only the user changes it, and only the log says when it goes on.

mod pursuit;
mod turns;
mod words;

pub(super) use pursuit::Pursuit;
pub use words::first_goal_turn;

use super::{Draft, Session};
use crate::event::{
    GoalCleared, GoalEdited, GoalHeld, GoalReason, GoalSet, GoalStatus, GoalStatusChanged,
    InputSource, InputWithdrawn,
};
use crate::protocol::{GoalExpectation, MAX_OBJECTIVE_CHARS, REPLACE_GOAL, TokenBudget};
use crate::refusal::{ErrorCode, Refusal};
use crate::view::Goal;

#[derive(Clone, Debug)]
pub enum GoalChange {
    Set {
        goal: GoalSet,
        replace: bool,
    },
    Edit {
        objective: Option<String>,
        token_budget: Option<TokenBudget>,
    },
    Pause,
    Resume,
    Clear,
    /// Completes it whatever its criteria say, for this reason.
    Override(String),
    /// The host's own: it stops a goal that is active, and does nothing to any other.
    Stop(GoalStatusChanged),
    /// The host's own too: whether a turn that is due waits for the user's message.
    Hold(bool),
}

impl Session {
    pub fn active_goal(&self) -> Option<&Goal> {
        self.overview.goal.as_ref().filter(|goal| goal.is_active())
    }

    /// Whether its goal has stopped short, and no run has begun since. What the goal left in the
    /// background then starts none, since no budget or limit would hold for it.
    pub fn is_goal_halted(&self) -> bool {
        self.overview.goal.is_some() && self.pursuit.is_halted
    }
}

impl Draft {
    pub(super) fn change_goal(
        &mut self,
        change: GoalChange,
        expected: Option<GoalExpectation>,
    ) -> Result<(), Refusal> {
        let present = self.session.overview.goal.clone();
        if expected.is_some() && expected != present.as_ref().map(Goal::expectation) {
            return Err(conflict("the goal has changed since you saw it; look again, then retry"));
        }
        match (change, present) {
            (GoalChange::Set { replace: false, .. }, Some(_)) => {
                let advice =
                    format!("this session has a goal; `/goal {REPLACE_GOAL} …` replaces it");
                return Err(conflict(advice).about("replace"));
            }
            (GoalChange::Set { goal, .. }, _) => {
                let objective = checked_text(&goal.objective, "objective")?;
                self.withdraw_goal_turns();
                self.emit(GoalSet { objective, ..goal });
            }
            (GoalChange::Stop(state), _) => self.stop_goal(state.reason, state.detail),
            (GoalChange::Hold(held), Some(_)) => self.emit(GoalHeld { held }),
            (_, None) => {
                let message = "this session has no goal; `/goal <objective>` sets one";
                return Err(Refusal::new(ErrorCode::GoalNotFound, message));
            }
            (GoalChange::Edit { objective, token_budget }, Some(goal)) => {
                self.edit_goal(&goal, objective, token_budget)?;
            }
            (GoalChange::Clear, Some(_)) => {
                self.withdraw_goal_turns();
                self.emit(GoalCleared {});
            }
            (GoalChange::Pause, Some(goal)) if goal.can_pause => {
                self.stop_goal(GoalReason::UserPaused, None);
            }
            (GoalChange::Resume, Some(goal)) if goal.can_resume && !goal.is_spent() => {
                self.set_goal_status(GoalReason::Resumed, None);
            }
            // The word may as well have begun a new objective.
            (GoalChange::Override(_), Some(goal))
                if goal.state.status != GoalStatus::Complete
                    && self.session.overview.proof.summary.unmet == 0 =>
            {
                return Err(conflict(format!(
                    "no criterion holds this goal up; `/goal clear` ends it, and `/goal {REPLACE_GOAL} …` sets another"
                )));
            }
            (GoalChange::Override(reason), Some(goal))
                if goal.state.status != GoalStatus::Complete =>
            {
                let reason = checked_text(&reason, "reason")?;
                self.set_goal_status(GoalReason::UserOverride, Some(reason));
            }
            (_, Some(goal)) => return Err(not_now(&goal)),
        }
        Ok(())
    }

    fn edit_goal(
        &mut self,
        goal: &Goal,
        objective: Option<String>,
        token_budget: Option<TokenBudget>,
    ) -> Result<(), Refusal> {
        if objective.is_none() && token_budget.is_none() {
            return Err(Refusal::invalid("give the new objective, or the new budget"));
        }
        let objective = checked_text(objective.as_ref().unwrap_or(&goal.objective), "objective")?;
        let token_budget = token_budget.map_or(Ok(goal.token_budget), |budget| budget.tokens())?;
        self.emit(GoalEdited { objective, token_budget });
        if token_budget.is_some_and(|budget| goal.tokens_used >= budget) {
            self.stop_goal(GoalReason::TokenBudget, None);
        } else if goal.state.status == GoalStatus::BudgetReached {
            self.set_goal_status(GoalReason::Resumed, None);
        }
        Ok(())
    }

    pub(super) fn stop_goal(&mut self, reason: GoalReason, detail: Option<String>) {
        if self.session.active_goal().is_some() {
            self.set_goal_status(reason, detail);
        }
    }

    fn set_goal_status(&mut self, reason: GoalReason, detail: Option<String>) {
        if reason.status() != GoalStatus::Active {
            self.withdraw_goal_turns();
        }
        self.emit(GoalStatusChanged::because(reason, detail));
    }

    /// One that has its run already is the turn in progress, and finishes.
    fn withdraw_goal_turns(&mut self) {
        let begun = self.session.run.as_ref().and_then(|run| run.queued.request_id.clone());
        for input in self.session.overview.pending.inputs.clone() {
            if input.source == Some(InputSource::Goal) && Some(&input.request_id) != begun.as_ref()
            {
                self.emit(InputWithdrawn { request_id: input.request_id });
            }
        }
    }
}

fn checked_text(text: &str, field: &str) -> Result<String, Refusal> {
    let text = text.trim();
    match text.chars().count() {
        1..=MAX_OBJECTIVE_CHARS => Ok(text.to_owned()),
        0 => Err(Refusal::invalid(format!("the {field} is blank; write one")).about(field)),
        length => Err(Refusal::invalid(format!(
            "the {field} has {length} characters and the limit is {MAX_OBJECTIVE_CHARS}; put the details in a file and name it"
        ))
        .about(field)),
    }
}

fn not_now(goal: &Goal) -> Refusal {
    conflict(match goal.state.status {
        GoalStatus::Active => "the goal is active already; `/goal pause` pauses it",
        GoalStatus::Complete => "the goal is complete; set a new one",
        _ if goal.is_spent() => {
            "the goal has spent its budget; raise it with `/goal budget=…`, or --budget"
        }
        _ => "the goal is not active; `/goal resume` continues it",
    })
}

fn conflict(message: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::GoalConflict, message)
}
