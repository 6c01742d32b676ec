//! What a session waits for: the user's answers, and input that has yet to reach the model.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Overview;
use crate::event::{ApprovalRequested, Entry, Event, InputQueued, Parentage, QuestionAsked};
use crate::id::{CallId, PlanId, RunId, SessionId};
use crate::time::Timestamp;

/// What is owed. It survives any restart. What its subagents ask is here too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    pub approvals: Vec<Approval>,
    pub interactions: Vec<Interaction>,
    /// The plan that waits for the user's decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<PlanId>,
    pub inputs: Vec<InputQueued>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub session_id: SessionId,
    pub root_session_id: SessionId,
    /// The subagent that asks, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asker: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    pub call_id: CallId,
    pub requested_at: Timestamp,
    #[serde(flatten)]
    pub request: ApprovalRequested,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Interaction {
    pub session_id: SessionId,
    /// The subagent or the server that asks, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asker: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    #[serde(flatten)]
    pub request: QuestionAsked,
}

impl Pending {
    /// Without what its subagents ask.
    pub fn of(&self, session: &SessionId) -> Self {
        let mut own = self.clone();
        own.approvals.retain(|open| open.session_id == *session);
        own.interactions.retain(|open| open.session_id == *session);
        own
    }

    pub fn needs_user(&self) -> bool {
        !self.approvals.is_empty() || !self.interactions.is_empty() || self.review.is_some()
    }
}

impl Overview {
    pub(super) fn apply_to_pending(&mut self, entry: &Entry) {
        let Pending { approvals, interactions, inputs, .. } = &mut self.pending;
        let (id, parent) = (&self.session.id, self.session.parent.as_deref());
        match &entry.event {
            Event::InputQueued(input) => inputs.push(input.clone()),
            Event::InputDelivered(gone) => {
                inputs.retain(|input| input.request_id != gone.request_id)
            }
            Event::InputWithdrawn(gone) => {
                inputs.retain(|input| input.request_id != gone.request_id)
            }
            Event::ApprovalRequested(request) => approvals.push(Approval {
                session_id: self.session.id.clone(),
                root_session_id: self.session.top_id().clone(),
                asker: parent.map(Parentage::asker),
                run_id: entry.run.clone(),
                call_id: request.id.clone(),
                requested_at: entry.at,
                request: request.clone(),
            }),
            Event::ApprovalResolved(resolved) => {
                approvals.retain(|open| open.call_id != resolved.id || open.session_id != *id)
            }
            Event::QuestionAsked(request) => interactions.push(Interaction {
                session_id: self.session.id.clone(),
                asker: (request.server.as_ref().map(|server| format!("MCP server {server}")))
                    .or(parent.map(Parentage::asker)),
                run_id: entry.run.clone(),
                request: request.clone(),
            }),
            Event::QuestionAnswered(answered) => {
                interactions.retain(|open| open.request.id != answered.id || open.session_id != *id)
            }
            _ => {}
        }
    }
}
