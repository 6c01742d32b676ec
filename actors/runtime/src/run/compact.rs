//! Keeps the context within the window: summarise, then clip, then say what is too large.

use rutter_core::event::{
    CompactionFailed, CompactionReason, CompactionSkipped, CompactionStarted, ContextSetAside,
    Event, GovernorMode, Purpose, RunCompleted, RunFailed, SetAside, SideCallCompleted,
};
use rutter_core::memory::{EXTRACTION, Extracted, MemorySource};
use rutter_core::message::answer_in;
use rutter_core::model::FailureKind;
use rutter_core::session::Report;
use rutter_core::session::compaction::{self, INSTRUCTIONS, Plan};
use rutter_core::session::governor::Pressure;
use rutter_core::text::estimate_tokens;
use rutter_providers::ModelFacts;

use super::context::Folders;
use super::model::Answered;
use super::{Driver, Halt};

pub(super) const ASSUMED_WINDOW: u64 = 200_000;
/// Fewer than the usual four, so that the summariser's input fits even when it is dense.
pub(super) const CAUTIOUS_BYTES_PER_TOKEN: u64 = 3;
pub(super) const SMALLEST_INPUT_BYTES: usize = 2_000;

#[derive(PartialEq)]
pub enum Room {
    Enough,
    /// The context was made smaller, and must be prepared and measured again.
    Changed,
}

enum Compaction {
    Done,
    NothingToReplace,
    Failed(String),
}

impl Driver {
    pub(super) fn context_tokens(&mut self) -> u64 {
        let prefix_tokens = self.prefix_tokens();
        self.session.current().conversation.tokens(prefix_tokens)
    }

    pub(super) async fn make_room(&mut self, facts: &ModelFacts) -> Result<Room, Halt> {
        if self.govern(Pressure::Usual, u64::MAX).await? == Room::Changed {
            return Ok(Room::Changed);
        }
        // A recording has no window to keep within, and compacts where the recorded run did.
        if self.model.endpoint.recording().is_some() {
            if self.model.cue.summary.is_none()
                || std::mem::replace(&mut self.trouble.compacted, true)
            {
                return Ok(Room::Enough);
            }
            return self.compact(CompactionReason::Auto, None, facts).await.map(|_| Room::Changed);
        }
        let (window, tokens) = (self.window(facts), self.context_tokens());
        let settings = &self.world.config.compaction;
        let (is_auto, was_refused) = (settings.auto, self.trouble.refused_tokens.is_some());
        let threshold = (window as f64 * settings.threshold) as u64;
        let is_tolerable = (!is_auto || self.lessons.compaction_fails) && tokens < window;
        if tokens < threshold || (is_tolerable && !was_refused) {
            return Ok(Room::Enough);
        }
        // Stubs that leave room for a while yet cost less than a summary.
        if self.govern(Pressure::OutOfRoom, threshold / 4 * 3).await? == Room::Changed {
            return Ok(Room::Changed);
        }
        let session = self.session.current();
        // Otherwise one prompt that never fitted would be in every request from now on.
        if session.conversation.unanswered_tokens() > window / 2 {
            let set_aside = ContextSetAside {
                what: SetAside::Unanswered,
                reason: "it does not fit the window".to_owned(),
            };
            return self.report([Report::fact(set_aside)]).await.map(|_| Room::Changed);
        }
        let fixed_tokens = self.prefix_tokens()
            + self.folders.instruction_tokens
            + session.conversation.current_request_tokens();
        if is_auto && fixed_tokens < threshold {
            if !std::mem::replace(&mut self.trouble.compacted, true) {
                let reason =
                    if was_refused { CompactionReason::Budget } else { CompactionReason::Auto };
                let outcome = self.compact(reason, None, facts).await?;
                self.lessons.compaction_fails = matches!(outcome, Compaction::Failed(_));
                return Ok(Room::Changed);
            }
            if let Some(reduced) =
                compaction::reduction(&self.session.current(), tokens - threshold + 1)
            {
                self.report([Report::fact(reduced)]).await?;
                return Ok(Room::Changed);
            }
        }
        Err(Halt::Failed(self.too_large(tokens, window)))
    }

    /// Logs the Governor's batch, if one is due and would leave no more than `most_tokens`.
    async fn govern(&mut self, pressure: Pressure, most_tokens: u64) -> Result<Room, Halt> {
        let governor = self.world.config.context.governor();
        if governor.mode == GovernorMode::Off {
            return Ok(Room::Enough);
        }
        let batch = governor.batch(&self.session.current(), self.prefix_tokens(), pressure);
        let Some(batch) = batch.filter(|batch| batch.tokens_after <= most_tokens) else {
            return Ok(Room::Enough);
        };
        self.report([Report::fact(batch)]).await?;
        Ok(if governor.mode == GovernorMode::On { Room::Changed } else { Room::Enough })
    }

    pub(super) async fn compact_on_request(&mut self) -> Result<(), Halt> {
        let session = self.session.current();
        let focus = session.run.as_ref().and_then(|run| run.queued.focus.as_deref());
        let facts = self.facts().await?;
        let reason = CompactionReason::Manual;
        self.cue_summary().await?;
        match self.compact(reason, focus, &facts).await? {
            Compaction::Done => {}
            Compaction::Failed(error) => {
                return Err(Halt::Failed(RunFailed::new("compaction_failed", error)));
            }
            Compaction::NothingToReplace => {
                let (before, detail) =
                    (self.context_tokens(), "there is no earlier turn to summarise".to_owned());
                self.report([Report::fact(CompactionSkipped { reason, before, detail })]).await?;
            }
        }
        let tokens = self.session.current().run.as_ref().map_or(0, |run| run.stats.tokens());
        self.end(
            RunCompleted { tokens, text: String::new(), truncated: false, output: None }.into(),
        )
        .await
    }

    /// In the units of our own estimate, which a provider's refusal shows to be too generous.
    fn window(&self, facts: &ModelFacts) -> u64 {
        let known =
            self.world.config.limits.cap_window(facts.context_window).unwrap_or(ASSUMED_WINDOW);
        known.min(self.trouble.refused_tokens.unwrap_or(known))
    }

    async fn compact(
        &mut self,
        reason: CompactionReason,
        focus: Option<&str>,
        facts: &ModelFacts,
    ) -> Result<Compaction, Halt> {
        let (session, window) = (self.session.current(), self.window(facts));
        let Some(plan) = Plan::new(&session, self.world.config.compaction.keep_turns, window / 4)
        else {
            return Ok(Compaction::NothingToReplace);
        };
        self.before_compaction(
            if reason == CompactionReason::Manual { "manual" } else { "auto" },
            focus,
        )
        .await?;
        let plan = plan.keeping(&self.world.config.context.governor().invariants(&session));
        let instructions =
            [INSTRUCTIONS, if self.keeps_memories() { EXTRACTION } else { "" }].concat();
        let before = self.context_tokens();
        self.report([Report::fact(CompactionStarted {
            reason,
            before,
            messages: plan.replaced(),
        })])
        .await?;

        let most = self.world.config.compaction.max_output_tokens.get();
        let max_output_tokens =
            most.min(window / 4).min(facts.max_output_tokens.unwrap_or(most)).max(1);
        let room = window.saturating_sub(max_output_tokens + estimate_tokens(instructions.len()));
        let mut max_bytes = usize::try_from(room * CAUTIOUS_BYTES_PER_TOKEN).unwrap_or(usize::MAX);
        let focus = focus
            .map(|focus| format!(" The user asks you to focus on: {focus}"))
            .unwrap_or_default();
        let (error, call) = loop {
            let input = plan.summariser_input(max_bytes);
            let text = format!(
                "<conversation>\n{}</conversation>\n\nWrite the checkpoint.{focus}",
                input.text
            );
            let attempt = self
                .model
                .side_call(Purpose::Compaction, &instructions, &text, max_output_tokens)
                .await?;
            match self.send(&attempt).await? {
                Ok(Answered { reply, metering }) => {
                    let summary = answer_in(&reply.blocks);
                    let Extracted { checkpoint, memories } = Extracted::from_summary(&summary);
                    let completed =
                        plan.complete(reason, checkpoint, input.partial, self.prefix_tokens());
                    let is_blank = checkpoint.trim().is_empty();
                    let call = Event::from(SideCallCompleted {
                        purpose: Purpose::Compaction,
                        metering,
                        text: summary,
                        question: None,
                    });
                    if is_blank {
                        break ("the model wrote no summary".to_owned(), Some(call));
                    }
                    self.report([Report::Fact(call), Report::fact(completed)]).await?;
                    if self.keeps_memories() {
                        self.remember(memories, MemorySource::Compaction).await?;
                    }
                    self.folders = Folders::starting_in(&self.world.cwd);
                    self.on_session_start("compact").await?;
                    self.report(self.hooks_context().into_iter().map(Report::fact)).await?;
                    return Ok(Compaction::Done);
                }
                Err(failure)
                    if failure.kind == FailureKind::ContextOverflow
                        && input.text.len() > SMALLEST_INPUT_BYTES =>
                {
                    max_bytes = input.text.len() / 2;
                }
                Err(failure) if self.wait_to_retry(&failure).await? => {}
                Err(failure) => break (failure.message, None),
            }
        };
        let failed = CompactionFailed { reason, error: error.clone() };
        self.report(call.into_iter().chain([failed.into()]).map(Report::Fact)).await?;
        Ok(Compaction::Failed(error))
    }

    fn too_large(&mut self, tokens: u64, window: u64) -> RunFailed {
        let (prefix, instructions) = (self.prefix_tokens(), self.folders.instruction_tokens);
        let messages = tokens.saturating_sub(prefix + instructions);
        let remedy = match self.world.config.compaction.auto {
            _ if prefix + instructions > messages => {
                "raise the model's window, or shorten AGENTS.md"
            }
            true => "raise the model's window, or send a shorter prompt",
            false => "run `rutter sessions compact`, or turn compaction.auto on",
        };
        let error = format!(
            "the context is too full for a window of {window} tokens: system prompt and tools take about {prefix}, \
             AGENTS.md instructions {instructions} and messages {messages}; {remedy}"
        );
        RunFailed::new("context_overflow", error)
    }
}
