//! What binds a subagent to the sessions above it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::event::Writes;
use rutter_core::refusal::Refusal;
use rutter_core::session::Standing;
use rutter_core::view::Subagent;
use rutter_resources::config::SubagentSettings;
use rutter_tools::real_path;

use crate::active_agent::{self, ActiveAgent};
use crate::responder::Responder;
use crate::scheduler::{Scheduler, Ticket};
use crate::session::SessionLink;
use crate::settings::Settings;
use crate::world::World;

/// Empty for a session of the user's own.
#[derive(Clone, Default)]
pub struct Lineage {
    /// From the top down.
    pub ancestors: Vec<SessionLink>,
    /// How many of those, from the top, work in another folder than it does.
    pub apart: usize,
    /// Whether it takes turns with its siblings that write.
    takes_turns: bool,
}

/// The queues in which a session's subagents wait their turn.
#[derive(Clone, Default)]
pub struct Seats {
    /// For its children, and held for a whole run. A child waits only for its own children, which
    /// queue at its seats, so there is no cycle.
    children: Scheduler,
    writers: Scheduler,
    /// For all below it, and given up with the run's slot during any wait.
    tree: Scheduler,
}

impl Lineage {
    /// The places that a run holds from its start to its end.
    pub async fn take_seats(&self, settings: &SubagentSettings) -> Vec<Ticket> {
        let Some(SessionLink { seats, .. }) = self.ancestors.last() else { return Vec::new() };
        let writers = self.takes_turns.then_some((&seats.writers, 1));
        let mut held = Vec::new();
        for (queue, most) in
            writers.into_iter().chain([(&seats.children, settings.max_concurrent_per_parent.get())])
        {
            let ticket = queue.enqueue(most);
            ticket.admitted().await;
            held.push(ticket);
        }
        held
    }

    /// A place among all that work below the user's session.
    pub async fn take_place_in_tree(&self, settings: &SubagentSettings) -> Option<Ticket> {
        let ticket =
            self.ancestors.first()?.seats.tree.enqueue(settings.max_concurrent_total.get());
        ticket.admitted().await;
        Some(ticket)
    }
}

impl World {
    /// This world as a subagent of `parent` has it. It can only be narrower. Blocks.
    pub fn for_subagent(
        &self,
        parent: SessionLink,
        subagent: &Subagent,
    ) -> Result<Arc<Self>, Refusal> {
        let endpoint = match self.endpoint.recording() {
            Some(recording) => recording.of_subagent(&subagent.parentage)?,
            None => {
                self.endpoint_for_subagent(&parent.current().standing(), subagent.model.as_deref())?
            }
        };
        let mut world = Self {
            endpoint,
            // Its run looks up its own agent, whose limits come on top of its parent's.
            agent: ActiveAgent::default(),
            policy: self.policy.clone().restricted(&self.agent.definition.restriction),
            notices: Vec::new(),
            ..self.clone()
        };
        // One that was started to read holds no writer's seat or worktree, whatever its file now says.
        world.policy.read_only |= subagent.parentage.writes.is_none();
        world.tools.name_session(&subagent.id);
        world.lineage.ancestors.push(parent);
        world.lineage.takes_turns = subagent.worktree.is_none()
            && subagent.parentage.writes.is_some_and(|writes| writes != Writes::Shared);
        if let Some(worktree) = &subagent.worktree {
            world.move_to(&worktree.folder)?;
        }
        let (own, limits) = (&self.config.builtin_plugins.subagents, &mut world.config.limits);
        limits.max_turns = limits.max_turns.into_iter().chain(own.max_turns).min();
        limits.timeout_ms = limits.timeout_ms.into_iter().chain(own.timeout_ms).min();
        Ok(Arc::new(world))
    }

    /// Its parent's model, unless the call names another. Blocks.
    pub fn endpoint_for_subagent(
        &self,
        parent: &Standing,
        model: Option<&str>,
    ) -> Result<Responder, Refusal> {
        let usual = self.agent.endpoint.as_ref().unwrap_or(&self.endpoint);
        // A recording must send nothing anywhere.
        let Some(model) = model.filter(|model| *model != "inherit" && usual.provider().is_some())
        else {
            return Ok(usual.clone());
        };
        let settings = Settings::of(self.config.clone(), &self.client)?;
        let named = active_agent::endpoint(model, &self.client, &settings, parent, Some(usual));
        named.unwrap_or_else(|| Ok(usual.clone())).map_err(Refusal::invalid)
    }

    /// Puts a worktree in the project's place, so that the project is outside it.
    fn move_to(&mut self, worktree: &Path) -> Result<(), Refusal> {
        let worktree = worktree.canonicalize().map_err(|error| {
            Refusal::invalid(format!("cannot open {}: {error}; discard it", worktree.display()))
        })?;
        let project = std::mem::replace(&mut self.workspace, worktree.clone());
        let inside =
            self.cwd.strip_prefix(&project).ok().filter(|rest| !rest.as_os_str().is_empty());
        let inside = inside.map(|rest| worktree.join(rest)).filter(|folder| folder.is_dir());
        self.cwd = inside.unwrap_or_else(|| worktree.clone());
        self.tools.move_to(&worktree, &self.cwd);
        let folders = self.policy.directories.iter_mut().chain(&mut self.sandbox.folders);
        folders
            .filter(|folder| **folder == project)
            .for_each(|folder| folder.clone_from(&worktree));
        // The worktree has copies of the project's files, which are no less protected.
        for protected in [&mut self.sandbox.hidden, &mut self.sandbox.configuration] {
            let copy_of = |path: &PathBuf| {
                Some(worktree.join(real_path(path).ok()?.strip_prefix(&project).ok()?))
            };
            let copies: Vec<_> = protected.iter().filter_map(copy_of).collect();
            protected.extend(copies);
        }
        self.sandbox.workspace = worktree;
        self.lineage.apart = self.lineage.ancestors.len();
        Ok(())
    }
}
