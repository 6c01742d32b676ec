//! Decides how new subagents that may write keep clear of each other.

use rutter_core::event::{Notice, QuestionAsked, SubagentStarted, Writes};
use rutter_core::id::AskId;
use rutter_core::session::{Session, question_about_writers};
use rutter_core::view::Subagent;
use rutter_resources::config::ParallelWrites;

use super::Driver;
use crate::runtime::Runtime;

pub enum Arrangement {
    /// With why they take turns, if worktrees were wanted.
    Made(Option<Notice>),
    Ask(QuestionAsked),
}

impl Driver {
    /// Each writer comes set to take turns.
    pub(super) async fn arrange_writers(
        &self,
        session: &Session,
        started: &mut [SubagentStarted],
    ) -> Arrangement {
        let mut writers: Vec<_> =
            started.iter_mut().filter(|new| new.parentage.writes.is_some()).collect();
        let Some(id) = writers.first().map(|first| first.parentage.call_id.clone()) else {
            return Arrangement::Made(None);
        };
        let wanted = self.wanted_writes(session);
        if wanted == Some(Writes::Shared) {
            writers.iter_mut().for_each(|writer| writer.parentage.writes = wanted);
            return Arrangement::Made(None);
        }
        let is_writing =
            |child: &Subagent| child.parentage.writes.is_some() && !child.status.has_ended();
        let overlap = writers.len() > 1 || session.overview.children().any(is_writing);
        // Deeper ones take turns, so that there is one place in which work is merged.
        if !overlap || wanted == Some(Writes::Serial) || session.overview.session.parent.is_some() {
            return Arrangement::Made(None);
        }
        let client = &self.world.client;
        let objection = self.runtime().objection_to_worktrees(client, session).await;
        if wanted.is_none() {
            let interaction_id = AskId::new(&session.overview.session.id, &id);
            let questions = vec![question_about_writers(objection.as_deref())];
            return Arrangement::Ask(QuestionAsked { id, interaction_id, questions, server: None });
        }
        if let Some(why) = objection {
            let message = format!("subagents that write will take turns: {why}");
            return Arrangement::Made(Some(Notice::new("writers_take_turns", message)));
        }
        for writer in writers {
            writer.worktree =
                Runtime::worktree_for(client, &self.world.workspace, &writer.subagent_id);
            if writer.worktree.is_some() {
                writer.parentage.writes = Some(Writes::Worktree);
            }
        }
        Arrangement::Made(None)
    }

    /// `None` if the user is yet to say.
    fn wanted_writes(&self, session: &Session) -> Option<Writes> {
        match self.world.config.builtin_plugins.subagents.parallel_writes {
            ParallelWrites::Worktree => Some(Writes::Worktree),
            ParallelWrites::Shared => Some(Writes::Shared),
            ParallelWrites::Ask if self.world.client.kind.can_ask() => {
                session.run.as_ref()?.writers
            }
            ParallelWrites::Ask | ParallelWrites::Serial => Some(Writes::Serial),
        }
    }
}
