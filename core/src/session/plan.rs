//! Decisions about a plan. However many clients approve one, it is built once.

use std::sync::Arc;

use super::{Draft, Session};
use crate::event::{
    Delivery, Entry, Event, InputQueued, InputSource, Outcome, PlanDecided, PlanDecision,
    PlanProposed, Resolver, RunCompleted, RunQueued, SessionUpdated,
};
use crate::id::{CallId, Digest, PlanId, RunId};
use crate::plan::{Plan, PlanStatus, PlanSummary};
use crate::proof::CriterionSource;
use crate::protocol::{BUILD_AGENT, PlanAnswer, PlanRevision};
use crate::refusal::{ErrorCode, Refusal};

const MAX_FEEDBACK_CHARS: usize = 20_000;
const BUILD: &str = "I approve the plan below. Planning is over: carry it out now, step by step. If a \
    step turns out to be wrong or unsafe, stop and say so rather than doing something else.";

#[derive(Clone, Debug)]
pub struct PlanVerdict {
    pub plan: PlanId,
    pub answer: PlanAnswer,
    pub by: Resolver,
    /// The id for the build run, should there be one.
    pub run: RunId,
}

impl PlanVerdict {
    /// Keeps a plan that nobody has reviewed.
    pub fn unreviewed(plan: &PlanSummary, by: Resolver) -> Self {
        let answer = PlanAnswer::new(plan.revision, PlanDecision::Skip);
        Self { plan: plan.plan_id.clone(), answer, by, run: RunId::default() }
    }
}

impl Session {
    /// The plan that the open run waits on.
    pub fn plan_in_review(&self) -> Option<&PlanSummary> {
        self.overview.plan.as_ref().filter(|plan| plan.status == PlanStatus::Pending)
    }

    /// A revision of the latest plan, unless that was approved or declined.
    pub fn propose(&self, call_id: CallId, content: Plan) -> PlanProposed {
        let is_open =
            |plan: &&PlanSummary| matches!(plan.status, PlanStatus::Amended | PlanStatus::Kept);
        let plan_id = match self.overview.plan.as_ref().filter(is_open) {
            Some(plan) => plan.plan_id.clone(),
            None => {
                let firsts = self.plans.iter().filter(|earlier| earlier.proposed.revision == 1);
                format!("plan_{}", firsts.count() + 1).into()
            }
        };
        let earlier = self.plans.iter().filter(|earlier| earlier.proposed.plan_id == plan_id);
        let revision = earlier.map(|earlier| earlier.proposed.revision).max().unwrap_or(0);
        let (revision, hash) = (revision.saturating_add(1), Digest::of(content.document()));
        PlanProposed { call_id, plan_id, revision, hash, content }
    }

    /// Every revision of every plan, oldest first.
    pub fn plan_revisions(&self) -> Vec<PlanRevision> {
        let as_it_stands = |stored: &Arc<PlanRevision>| {
            let latest = self.overview.plan.as_ref();
            let latest = latest.filter(|plan| stored.is(&plan.plan_id, plan.revision));
            let status = match (latest, stored.status) {
                (Some(latest), _) => latest.status,
                (None, PlanStatus::Pending | PlanStatus::Kept) => PlanStatus::Superseded,
                (None, decided) => decided,
            };
            PlanRevision { status, ..PlanRevision::clone(stored) }
        };
        self.plans.iter().map(as_it_stands).collect()
    }

    pub(super) fn keep_plans(&mut self, entry: &Entry) {
        match &entry.event {
            Event::PlanProposed(proposed) => {
                Arc::make_mut(&mut self.plans).push(Arc::new(PlanRevision {
                    proposed: proposed.clone(),
                    document: proposed.content.document(),
                    proposed_at: entry.at,
                    status: PlanStatus::Pending,
                    feedback: None,
                }));
            }
            Event::PlanDecided(decided) => {
                let mut plans = Arc::make_mut(&mut self.plans).iter_mut();
                if let Some(stored) =
                    plans.find(|stored| stored.is(&decided.plan_id, decided.revision))
                {
                    let stored = Arc::make_mut(stored);
                    stored.status = decided.decision.into();
                    stored.feedback.clone_from(&decided.feedback);
                }
            }
            _ => {}
        }
    }
}

impl PlanRevision {
    fn is(&self, plan: &PlanId, revision: u32) -> bool {
        self.proposed.plan_id == *plan && self.proposed.revision == revision
    }
}

impl Draft {
    pub(super) fn decide_plan(&mut self, verdict: PlanVerdict) -> Result<(), Refusal> {
        let PlanVerdict { plan, mut answer, by, run } = verdict;
        answer.feedback =
            answer.feedback.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let stored = self.decidable(&plan, &answer)?;
        let PlanAnswer { decision, feedback, acceptance_criteria, .. } = answer;
        let was_in_review = self.session.plan_in_review().is_some();
        self.record_decision(&stored.proposed, decision, by, feedback.clone());
        if was_in_review && decision != PlanDecision::Context {
            // With nobody to review it, the plan is the run's answer.
            let text = if by == Resolver::Policy { stored.document.clone() } else { String::new() };
            let tokens = self.session.run.as_ref().map_or(0, |run| run.stats.tokens());
            self.end_run(RunCompleted { tokens, text, ..RunCompleted::default() }.into());
        }
        if decision == PlanDecision::Approve {
            let proposed = &stored.proposed.content.acceptance_criteria;
            for criterion in acceptance_criteria.unwrap_or_else(|| proposed.clone()) {
                self.set_criterion(criterion.into(), CriterionSource::Plan)?;
            }
            self.queue_build(&stored.proposed.content, feedback, run);
        }
        Ok(())
    }

    /// The run is ending, so the plan that it waits on is kept for later.
    pub(super) fn withdraw_review(&mut self) {
        let in_review = self.session.plan_in_review().and(self.session.plans.last()).cloned();
        if let Some(stored) = in_review {
            self.record_decision(&stored.proposed, PlanDecision::Skip, Resolver::Cancelled, None);
        }
    }

    fn decidable(&self, plan: &PlanId, answer: &PlanAnswer) -> Result<Arc<PlanRevision>, Refusal> {
        let stored = self.session.plans.iter().find(|stored| stored.is(plan, answer.revision));
        let stored = stored.ok_or_else(|| {
            Refusal::new(
                ErrorCode::NotFound,
                "the session has no such plan or revision; /plan shows those that it has",
            )
        })?;
        let latest = self.session.overview.plan.as_ref();
        let latest = latest.filter(|latest| stored.is(&latest.plan_id, latest.revision));
        match (latest.map_or(PlanStatus::Superseded, |latest| latest.status), answer.decision) {
            (PlanStatus::Pending, _) | (PlanStatus::Kept, PlanDecision::Decline) => {}
            (PlanStatus::Kept, PlanDecision::Approve) => {
                self.require_idle("set to build a plan")?
            }
            (PlanStatus::Kept, PlanDecision::Context) => {
                let message = "that plan is kept; to amend it, send your changes as a prompt to the plan agent";
                return Err(Refusal::new(ErrorCode::ApprovalResolved, message));
            }
            (status, _) => {
                let message = format!("that plan is not in review: it was {}", status.describe());
                return Err(Refusal::new(ErrorCode::ApprovalResolved, message));
            }
        }
        match &answer.feedback {
            None if answer.decision == PlanDecision::Context => {
                Err(Refusal::invalid("the feedback is blank; say what to change").about("feedback"))
            }
            Some(text) if text.chars().count() > MAX_FEEDBACK_CHARS => {
                let message =
                    format!("feedback may have {MAX_FEEDBACK_CHARS} characters; shorten it");
                Err(Refusal::invalid(message).about("feedback"))
            }
            _ => Ok(stored.clone()),
        }
    }

    fn record_decision(
        &mut self,
        proposed: &PlanProposed,
        decision: PlanDecision,
        by: Resolver,
        feedback: Option<String>,
    ) {
        let PlanProposed { call_id, plan_id, revision, hash, content } = proposed.clone();
        let result = result_for_the_model(&content, decision, by, feedback.as_deref());
        let decided = PlanDecided {
            call_id: call_id.clone(),
            plan_id,
            revision,
            hash,
            decision,
            by,
            feedback,
        };
        if self.session.plan_in_review().is_none() {
            return self.emit(decided);
        }
        self.emit_for_run(decided);
        self.complete(&call_id, &content.title, Outcome::Succeeded, result);
    }

    /// It goes ahead of any input that waits, which was written before the plan was approved.
    fn queue_build(&mut self, plan: &Plan, remark: Option<String>, run: RunId) {
        self.emit(SessionUpdated {
            agent: Some(BUILD_AGENT.to_owned()),
            ..SessionUpdated::default()
        });
        let remark = remark.map(|remark| format!("\n\n{remark}")).unwrap_or_default();
        let input = InputQueued {
            request_id: format!("plan-{run}").into(),
            delivery: Delivery::FollowUp,
            text: format!("{BUILD}{remark}\n\n<plan>\n{}</plan>", plan.illustrated()),
            display: Some(format!("Go ahead: {}", plan.title)),
            attachments: Vec::new(),
            output_schema: None,
            source: Some(InputSource::Plan),
        };
        let request_id = Some(input.request_id.clone());
        self.emit(input);
        self.emit_in(Some(run), RunQueued { request_id, ..RunQueued::default() });
    }
}

fn result_for_the_model(
    plan: &Plan,
    decision: PlanDecision,
    by: Resolver,
    feedback: Option<&str>,
) -> String {
    let mut text = match (decision, by) {
        (PlanDecision::Approve, _) => "The user approved the plan.",
        (PlanDecision::Context, _) => {
            "The user wants changes. Look into them, then call exit_plan with the whole revised plan."
        }
        (PlanDecision::Decline, _) => "The user declined the plan. Do not carry it out.",
        (PlanDecision::Skip, Resolver::User) => "The user kept the plan for later. Do not start it.",
        (PlanDecision::Skip, _) => "Nobody reviewed the plan. It is kept for later; do not start it.",
    }
    .to_owned();
    text.extend(feedback.map(|feedback| format!("\nThey said: {feedback}")));
    text.extend(
        plan.dropped_diagrams.iter().map(|why| format!("\nA diagram was left out: {why}.")),
    );
    text
}
