//! The moments at which a run's hooks have their say. They can narrow what happens, and never widen it.

mod dialect;
mod set;
mod transcript;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dialect::Translated;
use rutter_core::event::{
    ContextInjected, ContextSource, HookDecision, HookRan, InputQueued, InputWithdrawn, Notice,
    ReplyRejected, RunFailed, ToolCompleted,
};
use rutter_core::id::{CallId, Digest, RequestId};
use rutter_core::message::{Call, text_in};
use rutter_core::session::Report;
use rutter_core::text::{estimate_tokens, one_line};
use rutter_resources::plugin::hooks::Moment;
use rutter_tools::Context;
use serde_json::{Value, json};
use set::{HookSet, Occasion};
use transcript::Transcript;

use super::{Driver, Halt};

/// How often in a row, with no call between, hooks may send the model back to work.
const MAX_REFUSED_ANSWERS: u32 = 8;

#[derive(Default)]
pub struct Hooks {
    set: Arc<HookSet>,
    notes: RefCell<Notes>,
}

#[derive(Default)]
struct Notes {
    screened: BTreeSet<RequestId>,
    /// Kept so that waiting for an approval does not run the hooks again.
    cleared: BTreeMap<CallId, Clearance>,
    /// For the model's next turn.
    context: Vec<ContextInjected>,
    halt: Option<String>,
    refused_answers: u32,
    has_refused_an_answer: bool,
}

/// What the hooks made of a call.
#[derive(Clone)]
pub struct Clearance {
    /// With any arguments that they changed.
    pub call: Arc<Call>,
    pub objection: Option<Objection>,
}

#[derive(Clone)]
pub enum Objection {
    Ask(String),
    Deny(String),
}

impl Driver {
    pub(super) async fn open_hooks(&mut self) -> Result<(), Halt> {
        let (set, problems) = HookSet::of(&self.world);
        self.hooks.set = Arc::new(set);
        self.warn(problems).await?;
        let session = self.session.current();
        if !self.is_top() || !self.world.client.plugins.is_new_session(&session.overview.session.id)
        {
            return Ok(());
        }
        self.await_session_end();
        self.on_session_start(if session.overview.stats.turns == 0 { "startup" } else { "resume" })
            .await
    }

    pub(super) async fn on_session_start(&self, source: &str) -> Result<(), Halt> {
        self.fire(Moment::SessionStart, &[source.to_owned()], "", || json!({"source": source}))
            .await
            .map(drop)
    }

    pub(super) async fn before_compaction(
        &self,
        trigger: &str,
        focus: Option<&str>,
    ) -> Result<(), Halt> {
        self.fire(
            Moment::PreCompact,
            &[trigger.to_owned()],
            "",
            || json!({"trigger": trigger, "custom_instructions": focus.unwrap_or_default()}),
        )
        .await
        .map(drop)
    }

    /// A prompt of the user's that waits for the model, and that the hooks have not seen.
    pub(super) fn unscreened_prompt(&self) -> Option<InputQueued> {
        let (session, notes) = (self.session.current(), self.hooks.notes.borrow());
        let mut waiting = session
            .deliverable()
            .filter(|_| self.is_top() && self.hooks.set.has(Moment::UserPromptSubmit));
        waiting
            .find(|input| input.source.is_none() && !notes.screened.contains(&input.request_id))
            .cloned()
    }

    /// One that is refused never reaches the model.
    pub(super) async fn screen_prompt(
        &self,
        InputQueued { request_id, text, display, .. }: InputQueued,
    ) -> Result<(), Halt> {
        let answers = self
            .fire(Moment::UserPromptSubmit, &[], "", || json!({"prompt": display.unwrap_or(text)}))
            .await?;
        self.hooks.notes.borrow_mut().screened.insert(request_id.clone());
        let Some(why) =
            objection(&answers, HookDecision::Block).or(objection(&answers, HookDecision::Halt))
        else {
            return Ok(());
        };
        let is_own = self
            .session
            .current()
            .run
            .as_ref()
            .is_some_and(|run| run.queued.request_id.as_ref() == Some(&request_id));
        let message = format!("the prompt was not sent, because {why}");
        let notice = (!is_own).then(|| Report::fact(Notice::new("hook_blocked", &message)));
        self.report([Report::fact(InputWithdrawn { request_id })].into_iter().chain(notice))
            .await?;
        if is_own { Err(Halt::Failed(RunFailed::new("hook_blocked", message))) } else { Ok(()) }
    }

    pub(super) async fn before_call(&self, call: &Arc<Call>) -> Result<Clearance, Halt> {
        self.hooks.notes.borrow_mut().refused_answers = 0;
        let mut clearance = Clearance { call: call.clone(), objection: None };
        if !self.hooks.set.has(Moment::PreToolUse) {
            return Ok(clearance);
        } else if let Some(known) = self.hooks.notes.borrow().cleared.get(&call.id) {
            return Ok(known.clone());
        }
        let translated = Translated::of(call, &self.toolbox, &self.world.cwd);
        let answers = self
            .fire(Moment::PreToolUse, &translated.names, translated.subject(), || {
                about_call(call, &translated)
            })
            .await?;
        if let Some(updated) =
            answers.iter().rev().find_map(|answer| answer.updated_input.as_ref()?.as_object())
        {
            clearance.call = Arc::new(Call {
                arguments: translated.arguments_with(updated),
                ..Call::clone(call)
            });
        }
        let denial =
            objection(&answers, HookDecision::Block).or(objection(&answers, HookDecision::Halt));
        clearance.objection =
            denial
                .map(Objection::Deny)
                .or(objection(&answers, HookDecision::Ask).map(Objection::Ask));
        self.hooks.notes.borrow_mut().cleared.insert(call.id.clone(), clearance.clone());
        Ok(clearance)
    }

    /// To be taken before the result is logged, and told afterwards.
    pub(super) fn ending_for_hooks(&self, result: &ToolCompleted) -> Option<(Moment, String)> {
        let moment = if result.is_error { Moment::PostToolUseFailure } else { Moment::PostToolUse };
        self.hooks.set.has(moment).then(|| (moment, text_in(&result.content)))
    }

    pub(super) async fn after_call(
        &self,
        call: &Call,
        ending: Option<(Moment, String)>,
    ) -> Result<(), Halt> {
        self.hooks.notes.borrow_mut().cleared.remove(&call.id);
        let Some((moment, text)) = ending else { return Ok(()) };
        let translated = Translated::of(call, &self.toolbox, &self.world.cwd);
        let input = || {
            let mut input = about_call(call, &translated);
            match moment {
                Moment::PostToolUse => {
                    input["tool_response"] = json!({"success": true, "stdout": text, "stderr": "", "filePath": translated.input.get("file_path")})
                }
                _ => input["error"] = text.into(),
            }
            input
        };
        let answers = self.fire(moment, &translated.names, translated.subject(), input).await?;
        if let Some(why) = objection(&answers, HookDecision::Block) {
            self.tell_model("hook", format!("After your call of {}, {why}", call.name));
        }
        Ok(())
    }

    /// Whether a hook has sent the model back to work.
    pub(super) async fn refuses_answer(&self, answer: &str) -> Result<bool, Halt> {
        let (moment, names) = match self.is_top() {
            true => (Moment::Stop, Vec::new()),
            false => (Moment::SubagentStop, self.names_of_agent()),
        };
        let is_again = self.hooks.notes.borrow().has_refused_an_answer;
        let answers = self
            .fire(
                moment,
                &names,
                "",
                || json!({"stop_hook_active": is_again, "last_assistant_message": answer}),
            )
            .await?;
        let Some(why) = objection(&answers, HookDecision::Block)
            .filter(|_| objection(&answers, HookDecision::Halt).is_none())
        else {
            self.hooks.notes.borrow_mut().halt = None;
            return Ok(false);
        };
        let is_allowed = {
            let mut notes = self.hooks.notes.borrow_mut();
            (notes.refused_answers, notes.has_refused_an_answer) =
                (notes.refused_answers + 1, true);
            notes.refused_answers <= MAX_REFUSED_ANSWERS
        };
        let report = match is_allowed {
            true => Report::fact(ReplyRejected {
                reason: one_line(&why, 300),
                text: format!("You are not done, because {why}"),
            }),
            false => Report::fact(Notice::new(
                "hook_failed",
                format!(
                    "hooks refused {MAX_REFUSED_ANSWERS} answers in a row, so the last one stands"
                ),
            )),
        };
        self.report([report]).await.map(|_| is_allowed)
    }

    pub(super) fn hooks_context(&self) -> Vec<ContextInjected> {
        std::mem::take(&mut self.hooks.notes.borrow_mut().context)
    }

    pub(super) fn heed_hooks(&self) -> Result<(), Halt> {
        self.hooks.notes.borrow_mut().halt.take().map_or(Ok(()), |why| {
            Err(Halt::Failed(RunFailed::new(
                "hook_blocked",
                format!("the run was stopped, because {why}"),
            )))
        })
    }

    /// Logs what they say, and keeps what is for later.
    async fn fire(
        &self,
        moment: Moment,
        names: &[String],
        subject: &str,
        input: impl FnOnce() -> Value,
    ) -> Result<Vec<HookRan>, Halt> {
        if !self.hooks.set.has(moment) {
            return Ok(Vec::new());
        }
        let (occasion, context) = self.briefed(moment, input());
        let occasion = Occasion { names, subject, ..occasion };
        let call_id: Option<CallId> = occasion.input["tool_use_id"].as_str().map(Into::into);
        let outcomes = self.interruptible(self.hooks.set.fire(&occasion, &self.world, &context));
        let (mut answers, mut reports) = (Vec::new(), Vec::new());
        for outcome in outcomes.await? {
            match outcome {
                Ok(answer) => answers.push(HookRan { call_id: call_id.clone(), ..answer }),
                Err(failure) if self.world.client.is_new_warning(&failure.describe()) => {
                    reports.push(Report::fact(failure));
                }
                Err(_) => {}
            }
        }
        reports.extend(answers.iter().cloned().map(Report::fact));
        if !reports.is_empty() {
            self.report(reports).await?;
        }
        for HookRan { source, context, .. } in &answers {
            context
                .iter()
                .for_each(|text| self.tell_model(&format!("hook of {source}"), text.clone()));
        }
        if let Some(why) = objection(&answers, HookDecision::Halt) {
            self.hooks.notes.borrow_mut().halt = Some(why);
        }
        Ok(answers)
    }

    /// A session ends for its hooks when the client has left, and the run that it left is over.
    fn await_session_end(&self) {
        if !self.hooks.set.has(Moment::SessionEnd) {
            return;
        }
        let (mut occasion, context) = self.briefed(Moment::SessionEnd, json!({"reason": "other"}));
        let (set, world, busy, mut state) = (
            self.hooks.set.clone(),
            self.world.clone(),
            self.services.activity.begin(),
            self.session.state.clone(),
        );
        tokio::spawn(async move {
            world.client.gone.cancelled().await;
            _ = state
                .wait_for(|session| session.run.is_none() || session.overview.pending.needs_user())
                .await;
            occasion.transcript.session = state.borrow().clone();
            for outcome in set.fire(&occasion, &world, &context).await {
                if let Err(failure) = outcome {
                    tracing::warn!("{}", failure.describe());
                }
            }
            drop(busy);
        });
    }

    /// With the fields that every hook gets, and the world that it runs in.
    fn briefed(&self, moment: Moment, mut input: Value) -> (Occasion<'static>, Context) {
        let top = self.world.lineage.ancestors.first().unwrap_or(&self.session).current();
        input["session_id"] = top.overview.session.id.as_str().into();
        input["hook_event_name"] = moment.name().into();
        input["cwd"] = self.world.cwd.to_string_lossy().into();
        input["permission_mode"] = if self.policy().read_only { "plan" } else { "default" }.into();
        let session = self.session.current();
        let transcript = Transcript {
            folder: self.services.spill_folder(&session.overview.session.id),
            cwd: self.world.cwd.clone(),
            toolbox: self.toolbox.clone(),
            session,
        };
        input["transcript_path"] = transcript.path().to_string_lossy().into();
        if moment == Moment::SubagentStop {
            input["agent_id"] = transcript.session.overview.session.id.as_str().into();
            input["agent_type"] = self.world.agent.definition.id.as_str().into();
            input["agent_transcript_path"] = input["transcript_path"].clone();
        }
        let context = self.world.tools.sessionless_context(self.session.processes.clone());
        (Occasion { moment, names: &[], subject: "", input, transcript }, context)
    }

    fn tell_model(&self, name: &str, text: String) {
        let source = ContextSource { name: name.to_owned(), sha256: Digest::of(&text) };
        self.hooks.notes.borrow_mut().context.push(ContextInjected {
            tokens: estimate_tokens(text.len()),
            sources: vec![source],
            text,
        });
    }

    /// Claude Code spells a plugin's agent as `PLUGIN:AGENT`.
    fn names_of_agent(&self) -> Vec<String> {
        let id = &self.world.agent.definition.id;
        let spelt = self.world.agents.plugins.iter().filter_map(|plugin| {
            let own = id.strip_prefix(plugin.name())?.strip_prefix('-')?;
            Some(format!("{}:{own}", plugin.name()))
        });
        spelt.chain([id.clone()]).collect()
    }

    fn is_top(&self) -> bool {
        self.session.current().overview.session.parent.is_none()
    }
}

fn about_call(call: &Call, translated: &Translated) -> Value {
    json!({"tool_name": translated.names.first(), "tool_input": translated.input_for_hooks(), "tool_use_id": call.id})
}

/// As a clause.
fn objection(answers: &[HookRan], decision: HookDecision) -> Option<String> {
    let HookRan { source, reason, .. } =
        answers.iter().find(|answer| answer.decision == Some(decision))?;
    Some(format!("a hook of {source} says: {}", reason.as_deref().unwrap_or("no")))
}
