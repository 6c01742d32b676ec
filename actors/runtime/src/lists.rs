//! Tells whoever shows lists of sessions, workspaces or settings that one of them has changed.
//!
//! The queue is bounded and sending never waits: a listener that falls behind is told to start over.

use std::sync::Arc;

use rutter_core::id::WorkspaceId;
use rutter_core::protocol::CatalogScope;
use rutter_core::view::SessionSummary;
use tokio::sync::broadcast;

const BACKLOG: usize = 256;

#[derive(Clone)]
pub struct Lists(broadcast::Sender<ListChange>);

#[derive(Clone)]
pub enum ListChange {
    Session(Arc<SessionSummary>),
    /// Describing one reads files, which is left to the listener.
    Workspace(WorkspaceId),
    Catalog(CatalogScope),
}

impl Lists {
    pub fn new() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }

    pub fn announce(&self, change: ListChange) {
        // Mostly, nobody listens.
        _ = self.0.send(change);
    }

    pub fn outdate(&self, scopes: &[CatalogScope]) {
        scopes.iter().for_each(|scope| self.announce(ListChange::Catalog(*scope)));
    }

    /// All that comes from the user's and the project's files.
    pub fn outdate_files(&self) {
        use CatalogScope::{Agents, Commands, Mcp, Models, Settings, Skills};
        self.outdate(&[Settings, Models, Commands, Agents, Skills, Mcp, CatalogScope::Plugins]);
    }

    pub fn listen(&self) -> broadcast::Receiver<ListChange> {
        self.0.subscribe()
    }
}
