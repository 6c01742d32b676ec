//! Turns calls of `task` and its companions into the events that announce them.

use std::sync::Arc;

use futures_util::FutureExt;
use rutter_core::event::{
    Errand, Event, Outcome, Parentage, SubagentCalled, SubagentStarted, ToolCompleted,
    WorktreeFate, Writes,
};
use rutter_core::id::SessionId;
use rutter_core::message::Call;
use rutter_core::session::Session;
use rutter_core::text::one_line;
use rutter_core::view::{Overview, Subagent};
use rutter_tools::{Job, NewSubagent, SubagentRequest};

use super::gate::Cleared;
use super::writers::Arrangement;
use super::{Driver, Halt, roster};
use crate::services::blocking;
use crate::snapshots::Reach;

const BRIEF_CHARS: usize = 200;

/// A call that has passed the gate.
pub struct Delegation {
    pub call: Arc<Call>,
    pub label: String,
    pub request: SubagentRequest,
}

impl Driver {
    /// Adds what must be on disk before any of these calls takes effect.
    pub(super) async fn announce_errands(
        &self,
        delegations: Vec<Delegation>,
        events: &mut Vec<Event>,
        jobs: &mut Vec<Cleared>,
    ) -> Result<(), Halt> {
        let session = self.session.current();
        let (mut started, mut calls, mut taken_up) = (Vec::new(), Vec::<Event>::new(), 0);
        for Delegation { call, label, request } in delegations {
            let called = match request {
                SubagentRequest::CloseWorktree { name, fate } => {
                    let job = self.worktree_job(name, fate);
                    jobs.push(Cleared {
                        call,
                        label,
                        job,
                        reach: Some(Reach::Anywhere),
                        nested: None,
                    });
                    continue;
                }
                SubagentRequest::Errand { name, errand } => child_named(&session.overview, &name)
                    .and_then(|child| {
                        if matches!(errand, Errand::Prompt { .. }) && child.status.has_ended() {
                            self.check_room(&session.overview, taken_up)?;
                            taken_up += 1;
                        }
                        Ok((child.id.clone(), errand))
                    }),
                SubagentRequest::Start(new) => {
                    let id = self
                        .runtime()
                        .session_id_from(format!("{}\n{}", self.run, call.id))
                        .await?;
                    let planned = match self.check_room(&session.overview, taken_up) {
                        Ok(()) => self.plan(&session, &call, id, &new, started.len()).await,
                        Err(full) => Err(full),
                    };
                    planned.map(|(subagent, prefers_background)| {
                        let id = subagent.subagent_id.clone();
                        started.push(subagent);
                        taken_up += 1;
                        (
                            id,
                            Errand::Prompt {
                                text: new.prompt,
                                background: new.background || prefers_background,
                            },
                        )
                    })
                }
            };
            calls.push(match called {
                Ok((subagent_id, errand)) => {
                    SubagentCalled { id: call.id.clone(), subagent_id, label, errand }.into()
                }
                Err(problem) => ToolCompleted::new(&call, &label, Outcome::Failed, problem).into(),
            });
        }
        match self.arrange_writers(&session, &mut started).await {
            Arrangement::Made(notice) => events.extend(notice.map(Event::from)),
            // No call begins, and all come through the gate again with the answer.
            Arrangement::Ask(question) => {
                *events = vec![question.into()];
                return Ok(());
            }
        }
        events.extend(started.into_iter().map(Event::from).chain(calls));
        Ok(())
    }

    /// `others` are about to be taken up too.
    fn check_room(&self, overview: &Overview, others: usize) -> Result<(), String> {
        let settings = &self.world.config.builtin_plugins.subagents;
        let top = self.world.lineage.ancestors.first().unwrap_or(&self.session);
        let children = overview.children().filter(|child| child.status.is_working()).count();
        let counts = [
            (children, settings.max_concurrent_per_parent),
            (top.current().overview.session.working_subagents, settings.max_concurrent_total),
        ];
        let is_full = counts
            .iter()
            .any(|(live, most)| live + others >= most.get().saturating_add(settings.max_queued));
        if is_full {
            return Err("Not started: as many subagents work and wait as the user allows. Let some end first, or do it yourself.".to_owned());
        }
        Ok(())
    }

    /// Also says whether its agent always works in the background.
    async fn plan(
        &self,
        session: &Session,
        call: &Call,
        subagent_id: SessionId,
        new: &NewSubagent,
        others: usize,
    ) -> Result<(SubagentStarted, bool), String> {
        let (world, standing) = (self.world.clone(), session.standing());
        let (wanted, model) = (new.agent.clone(), new.model.clone());
        let found = blocking(move || {
            world
                .endpoint_for_subagent(&standing, model.as_deref())
                .map_err(|refusal| refusal.message)?;
            roster::find(&world.agents.load(), &wanted)
        });
        let agent = found
            .await
            .map_err(|refusal| refusal.message)?
            .map_err(|why| format!("Not started: {why}."))?;
        let (summary, settings) =
            (&session.overview.session, &self.world.config.builtin_plugins.subagents);
        let above = summary.parent.as_ref().map(|parent| format!("{} › ", parent.path));
        let parentage = Parentage {
            ancestors: summary.ancestors().iter().chain([&summary.id]).cloned().collect(),
            call_id: call.id.clone(),
            name: session.next_subagent_name(others),
            agent: agent.id.clone(),
            path: above.unwrap_or_default() + &agent.id,
            description: new.description.clone(),
            brief: one_line(&new.prompt, BRIEF_CHARS),
            color: agent.color.clone(),
            writes: (!agent.is_read_only() && !self.policy().read_only).then_some(Writes::Serial),
            max_report_bytes: settings.result_max_bytes.get(),
        };
        Ok((
            SubagentStarted { subagent_id, parentage, model: new.model.clone(), worktree: None },
            agent.background,
        ))
    }

    fn worktree_job(&self, name: String, fate: WorktreeFate) -> Job {
        let (runtime, client) = (self.runtime(), self.world.client.clone());
        let id = self.session.current().overview.session.id.clone();
        let work = async move {
            let outcome = match fate {
                WorktreeFate::Merged => runtime.merge(&client, &id, &name).await,
                _ => runtime.discard_subagent(&client, id.as_str(), &name).await,
            };
            outcome.map(|outcome| outcome.sentence()).map_err(|refusal| refusal.message)
        };
        let masker = self.world.tools.sessionless_context(self.session.processes.clone()).masker;
        Job::of(masker, work.boxed())
    }
}

fn child_named<'a>(overview: &'a Overview, name: &str) -> Result<&'a Subagent, String> {
    overview.subagent_named(name).filter(|row| row.is_child_of(&overview.session.id)).ok_or_else(
        || {
            let known: Vec<&str> =
                overview.children().map(|child| child.parentage.name.as_str()).collect();
            match known.as_slice() {
                [] => "You have no subagent. Start one with task, and no task_id.".to_owned(),
                known => format!(
                    "You have no subagent with that task_id. Yours are: {}.",
                    known.join(", ")
                ),
            }
        },
    )
}
