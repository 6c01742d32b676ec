//! Follows the goal that this command set, through all its turns.

use rutter_core::event::{Event, GoalReason};
use rutter_core::id::RequestId;

use crate::exit::Exit;

#[derive(Clone, Debug, PartialEq)]
pub enum OwnGoal {
    /// A goal would have the id of this command's prompt.
    NotSet(Option<RequestId>),
    /// This command has asked for the session's goal to go on.
    Resuming,
    Active,
    Stopped(Exit),
}

impl OwnGoal {
    pub fn apply(&mut self, event: &Event) {
        *self = match (&*self, event) {
            (Self::NotSet(Some(own)), Event::GoalSet(set)) if set.goal_id == own.as_str() => {
                Self::Active
            }
            (Self::Resuming, Event::GoalStatusChanged(_)) => Self::Active,
            (Self::Active, Event::GoalSet(_) | Event::GoalCleared(_)) => {
                Self::Stopped(Exit::Cancelled)
            }
            // The last turn of a goal that was paused may yet complete it.
            (Self::Active | Self::Stopped(_), Event::GoalStatusChanged(changed)) => {
                Self::Stopped(match changed.reason {
                    GoalReason::Created | GoalReason::Resumed => return,
                    GoalReason::ModelComplete | GoalReason::UserOverride => Exit::Done,
                    GoalReason::UserPaused | GoalReason::UserInterrupt => Exit::Cancelled,
                    GoalReason::TokenBudget
                    | GoalReason::MaxTurns
                    | GoalReason::MaxWall
                    | GoalReason::RunLimit => Exit::Limit,
                    _ => Exit::Failed,
                })
            }
            _ => return,
        };
    }
}
