//! The user's side of memory. What was saved can be read and forgotten even while memory is off.

use std::sync::Arc;

use rutter_core::id::MemoryId;
use rutter_core::memory::{Memory, MemoryKind, MemorySaved, MemorySource, no_such_memory};
use rutter_core::permission::Intent;
use rutter_core::protocol::{MemoryFilter, Page, SaveMemory, SessionMemory};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_memory::{Query, Reach};

use super::{Runtime, Scope};
use crate::client::Client;
use crate::services::blocking;
use crate::settings::Settings;

impl Runtime {
    /// The project's and the user's. A page's cursor is the next one's offset.
    pub async fn memories(
        &self,
        client: &Client,
        scope: Scope<'_>,
        filter: MemoryFilter,
    ) -> Result<Page<Memory>, Refusal> {
        let (workspace, _) = self.situation(client, scope).await?;
        let reach = Reach::Project(workspace.project().path.clone());
        let MemoryFilter { offset, limit, .. } = filter;
        let query = Query {
            reach,
            filter: MemoryFilter { limit: limit + 1, ..filter },
            needs_all_words: false,
        };
        let mut items = self.services.memories.find(query).await?;
        let next = (items.len() > limit).then(|| (offset + limit).to_string());
        items.truncate(limit);
        Ok(Page { items, next })
    }

    pub async fn memory(&self, id: &str) -> Result<Memory, Refusal> {
        self.services.memories.get(MemoryId::parse(id)?).await?.ok_or_else(|| no_such_memory(id))
    }

    pub async fn save_memory(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: SaveMemory,
    ) -> Result<Memory, Refusal> {
        client.authorise(Intent::Manage)?;
        if request.kind == Some(MemoryKind::Summary) {
            return Err(Refusal::invalid("Rutter writes summaries itself; choose another type")
                .about("type"));
        }
        let (owner, (workspace, session)) = (client.clone(), self.situation(client, scope).await?);
        let project = workspace.project().path.clone();
        if !blocking(move || Settings::load(&owner, &workspace))
            .await??
            .config
            .builtin_plugins
            .memory
            .enabled
        {
            return Err(Refusal::new(
                ErrorCode::MemoryDisabled,
                "memory is off; turn it on in /settings",
            ));
        }
        let session = matches!(scope, Scope::Session(_)).then_some(session.overview.session.id);
        let saved = MemorySaved::new(request, &project, session, MemorySource::User)?;
        let id = saved.id();
        self.services.memories.save(saved).await?.ok_or_else(|| no_such_memory(id.as_str()))
    }

    pub async fn pin_memory(
        &self,
        client: &Client,
        id: &str,
        pinned: bool,
    ) -> Result<Memory, Refusal> {
        client.authorise(Intent::Manage)?;
        self.services.memories.pin(MemoryId::parse(id)?, pinned).await
    }

    pub async fn forget_memory(
        &self,
        client: &Client,
        id: &str,
        hard: bool,
    ) -> Result<(), Refusal> {
        client.authorise(Intent::Manage)?;
        self.services.memories.forget(MemoryId::parse(id)?, hard).await
    }

    pub async fn session_memory(&self, id: &str) -> Result<SessionMemory, Refusal> {
        let session = self.state(&self.find(id).await?).await?;
        let summary =
            self.services.memories.get(MemoryId::of_summary(&session.overview.session.id)).await?;
        Ok(SessionMemory { summary, recalled: session.conversation.recalled() })
    }
}
