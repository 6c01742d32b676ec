//! The sessions of one recording: the user's, and each subagent below it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rutter_core::event::{Errand, Event, Parentage, SubagentCalled, SubagentStarted};
use rutter_core::id::SessionId;

use super::{Timeline, Track};

/// Far past any real tree, and well short of the stack.
const MOST_LEVELS: usize = 64;

/// The sessions of a file as it is read. The first is the user's.
#[derive(Default)]
pub struct Cast {
    first: Option<SessionId>,
    sessions: HashMap<SessionId, (Timeline, Vec<SubagentStarted>)>,
    has_background_work: bool,
}

/// What one session said, and what its subagents did.
pub struct Role {
    pub track: Track,
    subagents: Vec<(Parentage, Arc<Role>)>,
}

impl Cast {
    pub fn apply(&mut self, session: &SessionId, seq: u64, event: Event) {
        self.first.get_or_insert_with(|| session.clone());
        let (timeline, subagents) = self.sessions.entry(session.clone()).or_default();
        match &event {
            Event::SubagentStarted(started) => subagents.push(started.clone()),
            Event::SubagentCalled(SubagentCalled {
                errand: Errand::Prompt { background, .. },
                ..
            }) => self.has_background_work |= background,
            _ => {}
        }
        timeline.apply(seq, event);
    }

    /// The user's session, or why it cannot be rerun.
    pub fn finish(mut self) -> Result<Role, &'static str> {
        if self.has_background_work {
            return Err("it has subagents in the background, whose timing a rerun cannot repeat; \
                watch it with `rutter replay`");
        }
        let lead = self.first.take().and_then(|first| self.take(&first, None, 0));
        if !self.sessions.is_empty() {
            return Err("it holds several sessions; export the one to rerun by itself");
        }
        lead.filter(|lead| lead.track.replies() > 0)
            .ok_or("it holds no reply of a model's; export a session that has one")
    }

    fn take(&mut self, session: &SessionId, folder: Option<&Path>, depth: usize) -> Option<Role> {
        let (timeline, started) = self.sessions.remove(session).filter(|_| depth <= MOST_LEVELS)?;
        let subagents = started.into_iter().filter_map(|one| {
            let folder = one.worktree.as_ref().map(|worktree| &*worktree.folder).or(folder);
            Some((one.parentage, Arc::new(self.take(&one.subagent_id, folder, depth + 1)?)))
        });
        let track = folder.into_iter().fold(timeline.track(), Track::working_in);
        Some(Role { track, subagents: subagents.collect() })
    }
}

impl Role {
    /// The recorded subagent that was given the same job. A rewind can have changed its name.
    pub fn subagent(&self, wanted: &Parentage) -> Option<Arc<Self>> {
        let alike = self.subagents.iter().filter(|(own, _)| own.description == wanted.description);
        alike.max_by_key(|(own, _)| own.name == wanted.name).map(|(_, role)| role.clone())
    }
}
