//! Streams sessions out of the store, in any format, with a page of events in memory at a time.

mod exporter;
mod lossless;
mod soundness;

use std::sync::Arc;

use futures_util::{Stream, stream};
use rutter_archive::Redactor;
use rutter_core::id::SessionId;
use rutter_core::protocol::{Export, ExportFormat};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::view::SessionSummary;
use tokio::sync::mpsc;

use super::Runtime;
use crate::catalog;
use crate::client::Client;
use crate::services::blocking;
use crate::settings::Settings;
use exporter::{Exporter, Stop};

pub struct Exported<Chunks> {
    /// The whole id, for an export of one session.
    pub id: Option<SessionId>,
    /// How many sessions were too damaged to be in it.
    pub left_out: usize,
    pub chunks: Chunks,
}

impl Runtime {
    /// One session as it stands now, with its subagents if the format holds them, or else all of them. An export that fails
    /// part-way ends in an error, and has no last checksum. `client` lends the secrets it knows.
    pub async fn export(
        &self,
        client: Option<Arc<Client>>,
        id: Option<&str>,
        request: &Export,
    ) -> Result<Exported<impl Stream<Item = Result<Vec<u8>, Refusal>> + use<>>, Refusal> {
        let format = request.format;
        let mut sessions = match id {
            Some(id) => vec![self.find(id).await?],
            None if format == ExportFormat::Jsonl => self.journal().with(catalog::all).await?,
            None => {
                let message =
                    "only jsonl holds several sessions; use that format, or name a session";
                return Err(Refusal::invalid(message).about("format"));
            }
        };
        let named = id.and(sessions.first()).cloned();
        if let Some(named) = named.as_ref().filter(|_| format == ExportFormat::Jsonl) {
            sessions.extend(self.descendants(named).await?);
        }
        let mut damage = Vec::new();
        if request.skip_damaged {
            let needs_blobs = format == ExportFormat::Jsonl;
            (sessions, damage) = self
                .journal()
                .with(move |store| soundness::sort(store, sessions, needs_blobs))
                .await?;
        }
        if let Some(error) = id.and(damage.first()) {
            return Err(self.journal().refusal(error));
        }
        sessions.sort_by_key(|session| session.created_at);
        let id = named.as_ref().map(|session| session.id.clone());
        let redactor = match request.redact {
            true => Some(
                self.redactor(client, named.as_ref().map_or(&sessions, std::slice::from_ref))
                    .await?,
            ),
            false => None,
        };

        let (sender, mut receiver) = mpsc::channel(1);
        let (journal, busy) = (self.journal().clone(), self.activity().begin());
        // A thread of its own, since a reader may take its time.
        let thread = std::thread::Builder::new().name("export".to_owned()).spawn(move || {
            let _busy = busy;
            let mut exporter = Exporter { store: &journal.store, redactor, sender: &sender };
            if let Err(Stop::Failed(error)) = exporter.export(&sessions, format) {
                _ = sender.blocking_send(Err(journal.refusal(&error)));
            }
        });
        thread.map_err(|error| {
            Refusal::new(
                ErrorCode::Internal,
                format!("cannot start the export: {error}; try again"),
            )
        })?;
        let chunks = stream::poll_fn(move |context| receiver.poll_recv(context));
        Ok(Exported { id, left_out: damage.len(), chunks })
    }

    async fn redactor(
        &self,
        client: Option<Arc<Client>>,
        sessions: &[SessionSummary],
    ) -> Result<Redactor, Refusal> {
        let Some(client) = client else { return blocking(|| Redactor::new(None)).await };
        let workspace = match sessions {
            [only] => self.ask_workspace(&only.workspace_id, None).await?,
            _ => self.locate_client(&client).await?,
        };
        blocking(move || {
            let mut redactor = Redactor::new(client.env.get("HOME").map(String::as_str));
            let (settings, _) = Settings::read(&client, &workspace);
            let variables = settings.catalog(&client).key_variables();
            let stored = settings.stored_keys.values().flat_map(|stored| stored.secrets());
            for key in variables.iter().filter_map(|name| client.env.get(name)).chain(stored) {
                redactor.add_secret(key);
            }
            client.env.iter().for_each(|(name, value)| redactor.add_variable(name, value));
            redactor
        })
        .await
    }
}
