//! Approvals and questions, asked and answered in lines.

use rutter_client::Start;
use rutter_core::event::{
    ApprovalRequested, Decision, Event, PlanDecision, QuestionAsked, SubagentProgress,
};
use rutter_core::id::{AskId, CallId, PlanId};
use rutter_core::permission::ApprovalKind;
use rutter_core::protocol::{ApprovalAnswer, Frame, InteractionAnswer, PlanAnswer};
use rutter_core::refusal::ErrorCode;
use rutter_core::tool::UiBlock;

use super::Conversation;
use crate::output;

impl Conversation<'_> {
    pub(super) async fn approve(
        &mut self,
        request: &ApprovalRequested,
        seq: u64,
    ) -> anyhow::Result<()> {
        if let Some(UiBlock::Diff { patch: text, .. } | UiBlock::Terminal { command: text, .. }) =
            &request.preview
        {
            output::note(text.trim_end());
        }
        if let Some(UiBlock::Json { value }) = &request.preview {
            output::note(&format!("{value:#}"));
        }
        let more = match request.kind {
            ApprovalKind::Sandbox => {
                output::note(&format!("It needs approval because {}.", request.reason));
                ""
            }
            ApprovalKind::PrivateAddress => {
                output::note(&format!("It needs approval because {}.", request.reason));
                "a: always in this session, "
            }
            _ if request.offers_sandbox => "a: always in this session, s: turn the sandbox on, ",
            _ => "a: always in this session, ",
        };
        let prompt = format!("Allow it? y: once, {more}n or a reason: deny > ");
        let Some(typed) = self.read_answer(&prompt, &request.approval_id, seq).await? else {
            return Ok(());
        };
        let (decision, reason) = match typed.to_lowercase().as_str() {
            "y" | "yes" => (Decision::Once, None),
            "a" | "always" => (Decision::Session, None),
            "s" | "sandbox" if request.offers_sandbox => (Decision::Sandbox, None),
            "n" | "no" => (Decision::Deny, None),
            _ => (Decision::Deny, Some(typed)),
        };
        unless_settled(
            self.host.approve(&request.approval_id, &ApprovalAnswer { decision, reason }).await,
        )
    }

    pub(super) async fn answer(&mut self, request: &QuestionAsked, seq: u64) -> anyhow::Result<()> {
        let mut answer = Vec::new();
        request
            .server
            .iter()
            .for_each(|server| output::note(&format!("The MCP server {server} asks:")));
        for question in &request.questions {
            output::note(&question.question);
            question.options.iter().zip(1..).for_each(|(option, number)| {
                output::note(&format!("  {number}. {}", option.label))
            });
            let prompt =
                if question.options.is_empty() { "> " } else { "A number, or your own words > " };
            let Some(typed) = self.read_answer(prompt, &request.interaction_id, seq).await? else {
                return Ok(());
            };
            let label = |number: &str| {
                Some(
                    question
                        .options
                        .get(number.parse::<usize>().ok()?.checked_sub(1)?)?
                        .label
                        .clone(),
                )
            };
            let numbered: Option<Vec<String>> =
                typed.split([',', ' ']).filter(|word| !word.is_empty()).map(label).collect();
            answer.push(
                numbered
                    .filter(|labels| question.multi_select || labels.len() < 2)
                    .unwrap_or_else(|| vec![typed]),
            );
        }
        unless_settled(
            self.host.answer(&request.interaction_id, &InteractionAnswer { answer }).await,
        )
    }

    pub(super) async fn review(
        &mut self,
        plan: &PlanId,
        revision: u32,
        call: &CallId,
        seq: u64,
    ) -> anyhow::Result<()> {
        let prompt = "Go ahead? y: yes, l: later, n: decline, or say what to change > ";
        let ask = AskId::new(&self.session().await?.into(), call);
        let Some(typed) = self.read_answer(prompt, &ask, seq).await? else { return Ok(()) };
        let (decision, feedback) = match typed.to_lowercase().as_str() {
            "y" | "yes" => (PlanDecision::Approve, None),
            "" | "l" | "later" => (PlanDecision::Skip, None),
            "n" | "no" => (PlanDecision::Decline, None),
            _ => (PlanDecision::Context, Some(typed)),
        };
        let answer = PlanAnswer { feedback, ..PlanAnswer::new(revision, decision) };
        unless_settled(self.host.decide_plan(&self.session().await?, plan, &answer).await)
    }

    /// Puts what a subagent asks to the user, unless that was done at an earlier event.
    pub(super) async fn relay(
        &mut self,
        progress: &SubagentProgress,
        seq: u64,
    ) -> anyhow::Result<()> {
        for open in &progress.approvals {
            if self.relayed.insert(open.request.approval_id.clone()) {
                let asker = open.asker.as_deref().unwrap_or_default();
                output::note(&format!(
                    "{asker} asks: {} {}",
                    open.request.name, open.request.label
                ));
                self.approve(&open.request, seq).await?;
            }
        }
        for open in &progress.interactions {
            if self.relayed.insert(open.request.interaction_id.clone()) {
                output::note(&format!("{} asks:", open.asker.as_deref().unwrap_or_default()));
                self.answer(&open.request, seq).await?;
            }
        }
        Ok(())
    }

    /// `None` if the call is settled elsewhere first. It was still waiting at `seq`.
    async fn read_answer(
        &mut self,
        prompt: &str,
        ask: &AskId,
        seq: u64,
    ) -> anyhow::Result<Option<String>> {
        let mut frames = self.host.follow(&self.session().await?, Start::AfterSeq(seq)).await?;
        let settled = async {
            loop {
                let Frame::Event { event: line, .. } = frames.next().await? else { continue };
                match line.event() {
                    Some(Event::ApprovalResolved(resolved)) if resolved.approval_id == *ask => {
                        break;
                    }
                    Some(Event::QuestionAnswered(answered)) if answered.interaction_id == *ask => {
                        break;
                    }
                    Some(Event::SubagentUpdated(update))
                        if update.subagent_id == ask.session()
                            && !still_asks(&update.progress, ask) =>
                    {
                        break;
                    }
                    Some(Event::PlanDecided(decided))
                        if AskId::new(&line.session_id, &decided.call_id) == *ask =>
                    {
                        break;
                    }
                    _ => {}
                }
            }
            output::note("\nThat was settled elsewhere.");
            Ok(None)
        };
        tokio::select! {
            typed = self.lines.answer(prompt) => typed.map(Some),
            outcome = settled => outcome,
        }
    }
}

fn still_asks(progress: &SubagentProgress, ask: &AskId) -> bool {
    progress.approvals.iter().any(|open| open.request.approval_id == *ask)
        || progress.interactions.iter().any(|open| open.request.interaction_id == *ask)
}

/// Another client may have answered first, and the run is still worth following.
fn unless_settled<T>(outcome: Result<T, rutter_client::Error>) -> anyhow::Result<()> {
    match outcome {
        Err(error) if error.code() == Some(ErrorCode::ApprovalResolved) => {
            output::note(&error.to_string())
        }
        outcome => _ = outcome?,
    }
    Ok(())
}
