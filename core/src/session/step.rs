//! What a run owes next. It follows from the log alone, so a resumed run needs no other memory.

use super::{Answer, Run, Session, Stage};
use crate::event::{
    Event, Limit, RunCompleted, RunFailed, RunKind, RunLimitReached, RunLimits, RunTurnsExceeded,
    TruncationRecovery,
};
use crate::model::Finish;
use crate::text::one_line;
use crate::time::Timestamp;

const MAX_REPEATED_FAILURES: u32 = 5;
const GO_ON: &str = "The output limit cut your reply off. Go on from exactly where it stopped, \
    without repeating anything. Think less, and work in smaller steps.";

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Ask the model for its next turn.
    Request,
    /// Take the next open calls through the gate.
    Calls,
    /// An approval, a question or a plan's review is pending.
    AwaitUser,
    /// Open calls are with subagents.
    Delegate,
    AskForRest(TruncationRecovery),
    /// The model has answered.
    Complete(RunCompleted),
    /// This run is a manual compaction.
    Compact,
    Stop(Box<Event>),
}

impl Session {
    /// `None` once the run has ended. A cut-off reply is asked for again `recoveries` times.
    pub fn next_step(&self, recoveries: u32, now: Timestamp) -> Option<Step> {
        let run = self.run.as_ref()?;
        let limits = run.started.as_ref().map(|start| start.limits.clone()).unwrap_or_default();
        if run.calls.iter().any(|open| open.stage == Stage::Asking) {
            return Some(Step::AwaitUser);
        }
        let is_steered = self.deliverable().next().is_some();
        let answer = run.answer.as_ref().filter(|_| !is_steered);
        if let Some(step) = answer.and_then(|answer| conclude(run, answer, recoveries)) {
            return Some(step);
        }
        let is_delegating = self.errands().next().is_some();
        // The clock stands still while a subagent waits for the user.
        let is_timed = !(is_delegating && self.overview.pending.needs_user());
        if let Some(reached) = out_of_time(run, &limits, now)
            .or_else(|| self.over_goal_limit(run, now))
            .filter(|_| is_timed)
        {
            return Some(Step::Stop(reached.into()));
        }
        if is_delegating {
            return Some(Step::Delegate);
        }
        if !run.calls.is_empty() {
            return Some(Step::Calls);
        }
        let is_stuck = || stuck(run, recoveries).filter(|_| !is_steered);
        if let Some(ending) = self
            .over_budget(run, &limits)
            .or_else(is_stuck)
            .filter(|_| run.queued.kind != RunKind::Call)
        {
            return Some(Step::Stop(ending.into()));
        }
        Some(match (run.queued.kind, answer) {
            (RunKind::Compaction, _) => Step::Compact,
            (RunKind::Shell, _) => Step::Complete(RunCompleted::default()),
            (RunKind::Call, _) => Step::Stop(Box::new(RunCompleted::default().into())),
            (RunKind::Prompt, None) => Step::Request,
            (RunKind::Prompt, Some(_)) => Step::AskForRest(TruncationRecovery {
                attempt: run.cut_offs,
                of: recoveries,
                reason: "output limit".to_owned(),
                max_output_tokens: run.max_output_tokens,
                text: GO_ON.to_owned(),
            }),
        })
    }

    fn over_budget(&self, run: &Run, limits: &RunLimits) -> Option<Event> {
        let turns = run.stats.turns;
        if let Some(max_turns) = limits.max_turns.filter(|max| turns >= *max) {
            return Some(RunTurnsExceeded { turns, max_turns }.into());
        }
        if limits.max_cost_per_session.is_some() && run.stats.unpriced_calls > 0 {
            let model = self.overview.session.model.as_deref().unwrap_or_default();
            let error = format!(
                "the cost limit cannot be kept because the price of {model} is unknown; add it under `prices` in the config"
            );
            return Some(RunFailed::new("price_unknown", error).into());
        }
        self.overspent(run.stats.tokens(), limits)
    }

    pub(super) fn overspent(&self, run_tokens: u64, limits: &RunLimits) -> Option<Event> {
        let session = &self.overview.stats;
        let tokens = |max: Option<u64>| max.map(|max| max as f64);
        let budgets = [
            (Limit::Tokens, run_tokens as f64, tokens(limits.max_tokens)),
            (Limit::SessionTokens, session.tokens() as f64, tokens(limits.max_tokens_per_session)),
            (Limit::SessionCost, session.cost_usd.unwrap_or(0.0), limits.max_cost_per_session),
        ];
        budgets.into_iter().find_map(|(limit, used, max)| reached(limit, used, max?))
    }
}

/// `None` for a cut-off answer whose rest may still be asked for.
fn conclude(run: &Run, answer: &Answer, recoveries: u32) -> Option<Step> {
    let truncated = answer.finish == Finish::Length;
    let is_blank = answer.text.trim().is_empty();
    if truncated && (is_blank || run.cut_offs <= recoveries) {
        return None;
    }
    if answer.finish == Finish::Refusal {
        let said =
            if is_blank { "no reason given".to_owned() } else { one_line(&answer.text, 300) };
        let error =
            format!("the model or its content filter declined ({said}); rephrase the request");
        return Some(Step::Stop(Box::new(RunFailed::new("refused", error).into())));
    }
    let (tokens, text) = (run.stats.tokens(), answer.text.clone());
    Some(Step::Complete(RunCompleted { tokens, text, truncated, output: None }))
}

fn out_of_time(run: &Run, limits: &RunLimits, now: Timestamp) -> Option<Event> {
    reached(Limit::Time, run.active_ms(now) as f64, limits.timeout_ms? as f64)
}

fn reached(limit: Limit, used: f64, max: f64) -> Option<Event> {
    (used >= max).then(|| RunLimitReached { limit, used, max }.into())
}

fn stuck(run: &Run, recoveries: u32) -> Option<Event> {
    let failure = if run.cut_offs > recoveries {
        let error = format!(
            "replies keep being cut off at {} tokens; raise limits.maxOutputTokens, or ask for less at once",
            run.max_output_tokens
        );
        RunFailed::new("output_truncated", error)
    } else if run.most_repeated_failures() >= MAX_REPEATED_FAILURES {
        let error = format!(
            "the model made the same failing call {MAX_REPEATED_FAILURES} times with no success between; resume with a hint"
        );
        RunFailed::new("repeated_failure", error)
    } else {
        return None;
    };
    Some(failure.into())
}
