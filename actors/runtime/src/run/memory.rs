//! A run's dealings with memory: what it recalls, what it leaves behind, and the model's calls.

use std::path::PathBuf;
use std::sync::Arc;

use rutter_core::event::{ContextInjected, ContextSource, Notice};
use rutter_core::id::{MemoryId, SessionId};
use rutter_core::memory::{Memory, MemorySaved, MemorySource, no_such_memory, recall_block};
use rutter_core::protocol::{MemoryFilter, SaveMemory};
use rutter_core::refusal::Refusal;
use rutter_core::session::Session;
use rutter_memory::{Query, Reach};
use rutter_tools::{Context, Job, MemoryCall, Output};

use super::{Driver, Halt};
use crate::catalog;
use crate::services::Services;

const MOST_LISTED: usize = 15;

/// Memory as one session uses it.
struct Notebook {
    services: Arc<Services>,
    project: PathBuf,
    session: SessionId,
}

impl Driver {
    /// A recording neither learns nor is told anything, and a subagent starts with its brief alone.
    fn has_memory(&self) -> bool {
        self.world.config.builtin_plugins.memory.enabled
            && self.model.endpoint.provider().is_some()
            && self.world.lineage.ancestors.is_empty()
    }

    pub(super) fn keeps_memories(&self) -> bool {
        self.has_memory() && !self.policy().read_only
    }

    /// For the start of a session, and after each compaction.
    pub(super) async fn recall(&self, session: &Session) -> Result<Option<ContextInjected>, Halt> {
        if !self.has_memory() || !session.conversation.is_fresh() {
            return Ok(None);
        }
        let (settings, Notebook { project, session: id, .. }) =
            (&self.world.config.builtin_plugins.memory, self.notebook());
        let asked =
            session.deliverable().map(|input| input.display.as_deref().unwrap_or(&input.text));
        let prompt: Vec<_> = asked
            .chain(session.conversation.current_request().iter().map(|(_, text)| &**text))
            .collect();
        let recall =
            self.services.memories.recall(project, prompt.join(" "), settings.recall_limit);
        let mut memories = match self.interruptible(recall).await? {
            Ok(memories) => memories,
            Err(refusal) => return self.do_without(&refusal).await.map(|()| None),
        };
        // A fork is another try, which the outcome of its relatives must not colour.
        let mut kin = vec![MemoryId::of_summary(&id)];
        if session.overview.session.forked_from.is_some() {
            let root = session.overview.session.root_id();
            let family =
                self.services.journal.with(move |store| catalog::family(store, &root)).await?;
            kin.extend(family.iter().map(|relative| MemoryId::of_summary(&relative.id)));
        }
        memories.retain(|memory| !kin.contains(&memory.id));
        Ok(recall_block(memories, settings.inject_budget_tokens)
            .map(|text| ContextInjected::of(ContextSource::MEMORY, text)))
    }

    pub(super) async fn remember(
        &self,
        requests: Vec<SaveMemory>,
        source: MemorySource,
    ) -> Result<(), Halt> {
        let (notebook, masker) = (
            self.notebook(),
            self.world.tools.sessionless_context(self.session.processes.clone()).masker,
        );
        for request in requests {
            let title = request.title.as_deref().map(|title| masker.mask(title).into_owned());
            let request = SaveMemory {
                title,
                content: masker.mask(&request.content).into_owned(),
                ..request
            };
            // A line that a model left empty is no loss.
            let Ok(saved) = notebook.entry(request, source) else { continue };
            if let Err(refusal) = self.services.memories.save(saved).await {
                return self.do_without(&refusal).await;
            }
        }
        Ok(())
    }

    /// A script's many short runs would crowd out all else, so they leave none.
    pub(super) async fn leave_summary(&self, answer: &str) -> Result<(), Halt> {
        let session = self.session.current();
        let is_wanted = self.keeps_memories()
            && self.world.config.builtin_plugins.memory.session_summaries
            && (self.world.client.kind.can_ask() || session.was_compacted());
        let summary = is_wanted
            .then(|| session.summary_for_memory(answer, &self.world.agents.project))
            .flatten();
        self.remember(summary.into_iter().collect(), MemorySource::Session).await
    }

    pub(super) fn memory_job(&self, call: MemoryCall, context: &Context) -> Job {
        let notebook = self.notebook();
        Job::new(context, |_, _, _| async move {
            notebook.answer(call).await.map(Output::text).map_err(|refusal| refusal.message)
        })
    }

    async fn do_without(&self, refusal: &Refusal) -> Result<(), Halt> {
        self.warn([Notice::new(
            "memory_unavailable",
            format!("this run goes on without memory: {}", refusal.message),
        )])
        .await
    }

    fn notebook(&self) -> Notebook {
        let session = self.session.current().overview.session.id.clone();
        Notebook {
            services: self.services.clone(),
            project: self.world.agents.project.clone(),
            session,
        }
    }
}

impl Notebook {
    fn entry(&self, request: SaveMemory, source: MemorySource) -> Result<MemorySaved, Refusal> {
        MemorySaved::new(request, &self.project, Some(self.session.clone()), source)
    }

    async fn answer(&self, call: MemoryCall) -> Result<String, Refusal> {
        let (memories, here) = (&self.services.memories, Reach::Project(self.project.clone()));
        let find = |reach, words, needs_all_words| {
            memories.find(Query {
                reach,
                filter: MemoryFilter { words, limit: MOST_LISTED, ..MemoryFilter::default() },
                needs_all_words,
            })
        };
        Ok(match call {
            MemoryCall::Save(request) => {
                let saved = self.entry(request, MemorySource::Model)?;
                let id = saved.id();
                memories.save(saved).await.map(|_| format!("Saved as {id}."))?
            }
            MemoryCall::Search { query, matches_all, all_projects } => lines(
                &find(if all_projects { Reach::Everywhere } else { here }, query, matches_all)
                    .await?,
            ),
            MemoryCall::Context => lines(&find(here, String::new(), false).await?),
            MemoryCall::Timeline(id) => lines(&memories.around(id).await?),
            MemoryCall::Get(id) => {
                let Memory { saved, .. } =
                    memories.get(id.clone()).await?.ok_or_else(|| no_such_memory(id.as_str()))?;
                format!("{}\n\n{}", saved.title, saved.content)
            }
            MemoryCall::Pin(id, pinned) => memories
                .pin(id, pinned)
                .await
                .map(|_| if pinned { "Pinned." } else { "Unpinned." })?
                .to_owned(),
            MemoryCall::Forget { id, hard } => {
                memories.forget(id, hard).await.map(|()| "Forgotten.")?.to_owned()
            }
        })
    }
}

fn lines(memories: &[Memory]) -> String {
    if memories.is_empty() {
        "No memory matches.".to_owned()
    } else {
        memories.iter().map(Memory::line).collect::<Vec<_>>().join("\n")
    }
}
