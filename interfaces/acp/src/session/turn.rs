//! When an editor's prompt is over, and why. It may span several runs: an approved plan is built,
//! and a goal pursued, while the editor still shows that work is going on and can stop it.

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{PromptResponse, StopReason};
use agent_client_protocol::{Error, RequestCancellation};
use futures_util::future::select_all;
use rutter_core::event::{Event, EventLine, GoalStatus, Limit};
use rutter_core::id::{RequestId, RunId};
use rutter_core::protocol::{Receipt, ReceiptStatus};
use rutter_core::view::Overview;

use crate::error;

pub type Outcome = Result<StopReason, Error>;

pub struct Turn {
    responder: Responder<PromptResponse>,
    pub input: RequestId,
    /// Events up to here came before it.
    after_seq: u64,
    stage: Stage,
    pub is_cancelled: bool,
}

enum Stage {
    /// Its input waits in the inbox.
    Queued,
    In(RunId),
    /// A run has completed, and the host owes another.
    Between,
}

impl Turn {
    /// Answers at once if there is no work to wait for.
    pub fn begin(
        input: RequestId,
        receipt: Option<Receipt>,
        responder: Responder<PromptResponse>,
    ) -> Option<Self> {
        let (stage, after_seq) = match receipt {
            Some(Receipt { status: ReceiptStatus::Enqueued, after_seq, .. }) => {
                (Stage::Queued, after_seq)
            }
            Some(Receipt { run_id: Some(run), status, after_seq, .. })
                if status != ReceiptStatus::Ended =>
            {
                (Stage::In(run), after_seq)
            }
            _ => {
                _ = responder.respond(PromptResponse::new(StopReason::EndTurn));
                return None;
            }
        };
        Some(Self { responder, input, after_seq, stage, is_cancelled: false })
    }

    pub fn has_run(&self) -> bool {
        matches!(self.stage, Stage::In(_))
    }

    pub fn is_in(&self, run: Option<&RunId>) -> bool {
        matches!(&self.stage, Stage::In(own) if Some(own) == run)
    }

    pub fn is_owed(&self, overview: &Overview) -> bool {
        overview.pending.inputs.iter().any(|input| input.request_id == self.input)
    }

    /// `overview` is as the event left it.
    pub fn advance(
        &mut self,
        line: &EventLine,
        event: &Event,
        overview: &Overview,
    ) -> Option<Outcome> {
        if line.seq <= self.after_seq {
            return None;
        }
        let run = line.run_id.as_ref();
        match (&self.stage, event) {
            (_, Event::InputWithdrawn(gone)) if gone.request_id == self.input => {
                return Some(Ok(StopReason::Cancelled));
            }
            (_, Event::InputDelivered(input)) if input.request_id == self.input => {
                self.stage = Stage::In(run?.clone())
            }
            (Stage::Queued, Event::RunQueued(queued))
                if queued.request_id.as_ref() == Some(&self.input) =>
            {
                self.stage = Stage::In(run?.clone())
            }
            // The host starts no run for steering that was meant for a cancelled one.
            (Stage::Queued, Event::RunCancelled(_)) => return Some(Ok(StopReason::Cancelled)),
            (Stage::Between, Event::RunQueued(_)) => self.stage = Stage::In(run?.clone()),
            (Stage::Between, _) if !goes_on(overview) => return Some(Ok(StopReason::EndTurn)),
            _ if !self.is_in(run) => {}
            (_, Event::RunCompleted(_)) if !self.is_cancelled && self.is_owed(overview) => {
                self.stage = Stage::Queued
            }
            (_, Event::RunCompleted(_)) if !self.is_cancelled && goes_on(overview) => {
                self.stage = Stage::Between
            }
            _ => return outcome_of(event),
        }
        None
    }

    pub fn end(self, outcome: Outcome) {
        // The protocol wants this reason after a cancel, whatever else happened meanwhile.
        let outcome = if self.is_cancelled { Ok(StopReason::Cancelled) } else { outcome };
        _ = self.responder.respond_with_result(outcome.map(PromptResponse::new));
    }
}

/// Returns when the editor takes a prompt back with `$/cancel_request`.
pub fn any_withdrawn(turns: &[Turn]) -> impl Future<Output = ()> + use<> {
    let open = turns.iter().filter(|turn| !turn.is_cancelled);
    let marks: Vec<_> = open.map(|turn| turn.responder.cancellation()).collect();
    async move {
        if marks.is_empty() {
            return std::future::pending().await;
        }
        let waits: Vec<_> =
            marks.iter().map(RequestCancellation::cancelled).map(Box::pin).collect();
        select_all(waits).await;
    }
}

fn goes_on(overview: &Overview) -> bool {
    let goal = overview.goal.as_ref().filter(|goal| goal.state.status == GoalStatus::Active);
    overview.plan.as_ref().is_some_and(|plan| plan.owed)
        || goal.is_some_and(|goal| goal.waiting.is_none())
}

/// `None` for an event that ends no run.
fn outcome_of(event: &Event) -> Option<Outcome> {
    Some(Ok(match event {
        Event::RunCompleted(completed) if completed.truncated => StopReason::MaxTokens,
        Event::RunCompleted(_) => StopReason::EndTurn,
        Event::RunCancelled(_) => StopReason::Cancelled,
        Event::RunTurnsExceeded(_) => StopReason::MaxTurnRequests,
        Event::RunLimitReached(reached) => match reached.limit {
            Limit::Tokens | Limit::SessionTokens | Limit::GoalTokens => StopReason::MaxTokens,
            // The protocol has no reason for time or money. A notice has named the limit.
            _ => StopReason::MaxTurnRequests,
        },
        Event::RunFailed(failure) => match failure.code.as_str() {
            "refused" => StopReason::Refusal,
            "output_truncated" => StopReason::MaxTokens,
            _ => return Some(Err(error::of_run(failure))),
        },
        _ => return None,
    }))
}
