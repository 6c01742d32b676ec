//! Decisions about open tool calls. Each starts at most once and gets exactly one result.

use serde_json::{Map, Value};

use super::{Draft, OpenCall, Stage, SubagentCommand, user_command, writers};
use crate::event::{
    ApprovalResolved, Decision, Event, Outcome, QuestionAnswered, Resolver, SessionUpdated,
    ToolCompleted,
};
use crate::id::{AskId, CallId};
use crate::permission::SandboxMode;
use crate::protocol::ApprovalAnswer;
use crate::refusal::{ErrorCode, Refusal};
use crate::tool::Question;

const CUT_OFF: &str = "Not run: the output limit cut this call off before its arguments ended. \
    Make the call again with less in it, such as a large file in several parts.";
const NOBODY_TO_ASK: &str =
    "Nobody is there to answer. Make a reasonable assumption, say which, and go on.";
const DISMISSED: &str = "The user dismissed the questions without answering.";

impl Draft {
    pub(super) fn resolve_approval(
        &mut self,
        id: &AskId,
        ApprovalAnswer { decision, reason }: ApprovalAnswer,
        by: Resolver,
    ) -> Result<(), Refusal> {
        let approvals = &self.session.overview.pending.approvals;
        let open = approvals.iter().find(|open| open.request.approval_id == *id);
        let request = open.ok_or_else(|| already_settled("approval"))?.request.clone();
        let grants = match decision {
            Decision::Sandbox if !request.offers_sandbox => {
                return Err(Refusal::invalid(
                    "this approval does not offer the sandbox; answer once or deny",
                ));
            }
            Decision::Once | Decision::Sandbox | Decision::Deny => Vec::new(),
            Decision::Session => request.session_grant.into_iter().collect(),
            Decision::Prefix if request.prefix_grants.is_empty() => {
                return Err(Refusal::invalid(
                    "this approval offers no prefix; answer once, session or deny",
                ));
            }
            Decision::Prefix => request.prefix_grants,
        };
        let reason = reason.filter(|reason| !reason.trim().is_empty());
        let denial = match (by, &reason) {
            (Resolver::User, Some(reason)) => {
                format!("The user denied this call, saying: {reason}")
            }
            (Resolver::User, None) => {
                "The user denied this call. Do not try it another way; ask what they want."
                    .to_owned()
            }
            (Resolver::Timeout, _) => {
                "Denied: nobody answered the request for approval in time.".to_owned()
            }
            (Resolver::Cancelled, _) => {
                "Not run: the run ended while it waited for approval.".to_owned()
            }
            (Resolver::Policy, reason) => reason.clone().unwrap_or_default(),
        };
        if decision == Decision::Sandbox {
            let sandbox = Some(SandboxMode::On);
            self.emit(SessionUpdated { sandbox, ..SessionUpdated::default() });
        }
        self.emit_for_run(ApprovalResolved {
            id: request.id.clone(),
            approval_id: request.approval_id,
            name: request.name,
            effect: request.effect,
            decision,
            by,
            reason,
            grants,
        });
        if decision == Decision::Deny {
            let outcome =
                if by == Resolver::Cancelled { Outcome::Skipped } else { Outcome::Denied };
            self.complete(&request.id, &request.label, outcome, denial);
        }
        Ok(())
    }

    pub(super) fn answer_questions(
        &mut self,
        id: &AskId,
        answer: Vec<Vec<String>>,
        by: Resolver,
    ) -> Result<(), Refusal> {
        let interactions = &self.session.overview.pending.interactions;
        let open = interactions.iter().find(|open| open.request.interaction_id == *id);
        let request = open.ok_or_else(|| already_settled("question"))?.request.clone();
        let (outcome, text) = match by {
            Resolver::User if answer.is_empty() => (Outcome::Skipped, DISMISSED.to_owned()),
            Resolver::User => (Outcome::Succeeded, render_answers(&request.questions, &answer)?),
            Resolver::Policy | Resolver::Timeout => (Outcome::Failed, NOBODY_TO_ASK.to_owned()),
            Resolver::Cancelled => {
                (Outcome::Skipped, "The run ended before the user answered.".to_owned())
            }
        };
        let label =
            request.questions.first().map(|first| first.question.clone()).unwrap_or_default();
        let interaction_id = request.interaction_id;
        self.emit_for_run(QuestionAnswered { id: request.id.clone(), interaction_id, by, answer });
        let open = self.session.run.as_ref().and_then(|run| run.open_call(&request.id));
        if request.server.is_none()
            && !open.is_some_and(|open| writers::asks_about_writers(&open.call))
        {
            self.complete(&request.id, &label, outcome, text);
        }
        Ok(())
    }

    /// Refuses an event about a call that has ended, or that would start one a second time.
    pub(super) fn check_call_event(&self, event: &Event) -> Result<(), Refusal> {
        let stage = |id: &CallId| {
            self.open_calls().iter().find(|open| open.call.id == *id).map(|open| &open.stage)
        };
        let is_due = |id: &CallId| matches!(stage(id), Some(Stage::Waiting | Stage::Approved(_)));
        let fits = match event {
            Event::ApprovalRequested(request) => is_due(&request.id),
            Event::QuestionAsked(request) if request.server.is_some() => {
                matches!(stage(&request.id), Some(Stage::Started { .. }))
            }
            Event::QuestionAsked(request) => is_due(&request.id),
            Event::PlanProposed(plan) => is_due(&plan.call_id),
            Event::ToolStarted(call) => is_due(&call.id),
            Event::ToolCompleted(result) => {
                stage(&result.id).is_some_and(|stage| *stage != Stage::Asking)
            }
            _ => true,
        };
        fits.then_some(()).ok_or_else(|| {
            Refusal::new(
                ErrorCode::Internal,
                format!("{} does not fit the state of its call", event.kind()),
            )
        })
    }

    pub(super) fn refuse_cut_off_call(&mut self) {
        let is_broken = |open: &&OpenCall| {
            serde_json::from_str::<Map<String, Value>>(&open.call.arguments).is_err()
        };
        if let Some(id) =
            self.open_calls().last().filter(is_broken).map(|open| open.call.id.clone())
        {
            self.complete(&id, "", Outcome::Invalid, CUT_OFF.to_owned());
        }
    }

    pub(super) fn withdraw_asks(&mut self) {
        self.withdraw_review();
        let pending = self.session.overview.pending.of(&self.session.overview.session.id);
        // Neither can be refused: each was pending a moment ago.
        for approval in pending.approvals {
            let answer = ApprovalAnswer { decision: Decision::Deny, reason: None };
            _ = self.resolve_approval(&approval.request.approval_id, answer, Resolver::Cancelled);
        }
        for interaction in pending.interactions {
            _ = self.answer_questions(
                &interaction.request.interaction_id,
                Vec::new(),
                Resolver::Cancelled,
            );
        }
    }

    pub(super) fn close_calls(&mut self, cause: &str) {
        self.close_started_calls(cause);
        for called in self.session.errands().cloned().collect::<Vec<_>>() {
            self.decide_on_subagent(SubagentCommand::Collect(called.id.clone()));
        }
        for open in self.open_calls().to_vec() {
            self.complete(
                &open.call.id,
                "",
                Outcome::Skipped,
                format!("Not run: {cause} before this call began."),
            );
        }
    }

    pub(super) fn close_started_calls(&mut self, cause: &str) {
        for open in self.open_calls().to_vec() {
            if let Stage::Started { label } = &open.stage {
                let text = format!(
                    "Interrupted, outcome unknown: {cause} while this call was running. It may have \
                     done all, part or none of its work. Check before you repeat it."
                );
                self.complete(&open.call.id, label, Outcome::Interrupted, text);
            }
        }
    }

    pub(super) fn record_result(&mut self, result: ToolCompleted) {
        self.withdraw_elicitation(&result.id);
        let told = self.session.run.as_ref().and_then(|run| user_command::report(run, &result));
        let to_weigh = (!self.session.overview.proof.is_empty()).then(|| result.clone());
        self.emit_for_run(result);
        to_weigh.iter().for_each(|result| self.weigh_result(result));
        if let Some(told) = told {
            self.emit_for_run(told);
        }
    }

    /// A server's question ends with its call.
    fn withdraw_elicitation(&mut self, call: &CallId) {
        let overview = &self.session.overview;
        let asked = overview.pending.interactions.iter().filter(|open| {
            open.request.id == *call
                && open.request.server.is_some()
                && open.session_id == overview.session.id
        });
        for id in asked.map(|open| open.request.interaction_id.clone()).collect::<Vec<_>>() {
            _ = self.answer_questions(&id, Vec::new(), Resolver::Cancelled);
        }
    }

    fn open_calls(&self) -> &[OpenCall] {
        self.session.run.as_ref().map_or(&[], |run| &run.calls)
    }

    pub(super) fn complete(&mut self, id: &CallId, label: &str, outcome: Outcome, text: String) {
        if let Some(open) = self.session.run.as_ref().and_then(|run| run.open_call(id)) {
            self.record_result(ToolCompleted::new(&open.call, label, outcome, text));
        }
    }
}

fn already_settled(what: &str) -> Refusal {
    Refusal::new(
        ErrorCode::ApprovalResolved,
        format!("that {what} is not pending: it has been settled already"),
    )
}

fn render_answers(questions: &[Question], answers: &[Vec<String>]) -> Result<String, Refusal> {
    if answers.len() != questions.len() {
        let count = questions.len();
        return Err(Refusal::invalid(format!(
            "give a list of choices for each of the {count} questions"
        )));
    }
    let lines = questions.iter().zip(answers).map(|(question, choices)| match choices.as_slice() {
        [] => Ok(format!("{}\nThe user skipped this question.", question.question)),
        [_, _, ..] if !question.multi_select => {
            Err(Refusal::invalid(format!("{:?} takes one choice", question.header)))
        }
        choices => Ok(format!("{}\nThe user answered: {}", question.question, choices.join("; "))),
    });
    Ok(lines.collect::<Result<Vec<_>, _>>()?.join("\n\n"))
}
