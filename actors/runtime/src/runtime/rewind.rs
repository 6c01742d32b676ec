//! Taking a session back to an earlier event.

use std::sync::Arc;

use rutter_core::id::{MemoryId, SessionId};
use rutter_core::permission::Intent;
use rutter_core::protocol::{Rewind, RewindPlan, RewindPoint};
use rutter_core::refusal::Refusal;
use rutter_replay::rewind::points;

use super::Runtime;
use crate::client::Client;
use crate::journal::session_stream;
use crate::session::RewindSession;
use crate::timeline::Timeline;

const MAX_POINTS: usize = 200;

impl Runtime {
    pub async fn rewind(
        &self,
        client: &Arc<Client>,
        id: &str,
        request: Rewind,
    ) -> Result<RewindPlan, Refusal> {
        client.authorise(if request.dry_run { Intent::Start } else { Intent::Manage })?;
        let session = self.find(id).await?;
        // Says why, if the session cannot be loaded.
        self.state(&session).await?;
        let is_real = !request.dry_run;
        let rewind = RewindSession { request, umask: client.umask };
        let plan = self.ask_session(&session.workspace_id, &session.id, rewind).await?;
        if is_real && let Err(refusal) = self.amend_summary(&session.id).await {
            tracing::warn!(%refusal, "a rewound session's summary was not amended");
        }
        Ok(plan)
    }

    async fn amend_summary(&self, session: &SessionId) -> Result<(), Refusal> {
        let memories = &self.services.memories;
        let Some(summary) = memories.get(MemoryId::of_summary(session)).await? else {
            return Ok(());
        };
        memories.save(summary.saved.after_rewind()).await.map(drop)
    }

    pub async fn rewind_points(&self, id: &str) -> Result<Vec<RewindPoint>, Refusal> {
        let stream = session_stream(&self.find(id).await?.id);
        let read = self.journal().with(move |store| {
            Timeline::read(store, &stream, |timeline| {
                points(timeline.conversation_before(u64::MAX)).take(MAX_POINTS).collect()
            })
        });
        read.await
    }
}
