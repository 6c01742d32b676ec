//! Stores the core's events in the log, and reads them back.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rutter_core::event::{Actor, Entry, Event, EventLine, SCHEMA_VERSION};
use rutter_core::id::{Digest, SessionId, WorkspaceId};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Draft, Session};
use rutter_core::time::Timestamp;
use rutter_core::workspace::{Workspace, WorkspaceEvent};
use rutter_eventstore::{Append, BlobLink, Error, NewEvent, Recorded, Retention, Store};
use tokio_util::sync::CancellationToken;

use crate::lists::{ListChange, Lists};
use crate::services::blocking;
use crate::{catalog, imports, run_rows};

pub const SESSION_STREAMS: &str = "session/";
pub const WORKSPACE_STREAMS: &str = "workspace/";
pub const PAGE: usize = 512;

#[derive(Clone)]
pub struct Journal {
    pub store: Store,
    pub lists: Lists,
    stop_host: CancellationToken,
}

impl Journal {
    /// `stop_host` is fired by a failed write, since nothing may act without appending first.
    pub fn new(store: Store, stop_host: CancellationToken) -> Self {
        Self { store, lists: Lists::new(), stop_host }
    }

    /// Uses the store off the actors' thread.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refusal> {
        let store = self.store.clone();
        blocking(move || work(&store)).await?.map_err(|error| self.refusal(&error))
    }

    pub async fn put_blob(
        &self,
        bytes: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Digest, Refusal> {
        self.with(move |store| store.put_blob(bytes.as_ref())).await.map(Digest::from)
    }

    /// Appends a draft's events and its rows of the catalog, all or nothing.
    pub async fn append_session(&self, before: &Session, draft: &Draft) -> Result<(), Refusal> {
        let Some(first) = draft.entries.first() else { return Ok(()) };
        let after = &draft.session.overview;
        let events =
            draft.entries.iter().map(encode).collect::<Result<_, _>>().map_err(unwritable)?;
        let mut index = catalog::writes(&before.overview, &draft.session).map_err(unwritable)?;
        index.extend(run_rows::writes(&before.overview, &draft.entries).map_err(unwritable)?);
        self.append(Append {
            stream: session_stream(&after.session.id),
            first_seq: first.seq,
            events,
            index,
        })
        .await?;
        if before.overview.session != after.session && after.session.parent.is_none() {
            self.lists.announce(ListChange::Session(Arc::new(after.session.clone())));
        }
        Ok(())
    }

    /// Stores a fork's own first events. It shares those before them with its parent.
    pub async fn append_fork(&self, parent: &SessionId, draft: &Draft) -> Result<(), Refusal> {
        let Some(first) = draft.entries.first() else { return Ok(()) };
        let after = &draft.session.overview;
        let append = Append {
            stream: session_stream(&after.session.id),
            first_seq: first.seq,
            events: draft
                .entries
                .iter()
                .map(encode)
                .collect::<Result<_, _>>()
                .map_err(unwritable)?,
            index: catalog::writes_of_fork(after).map_err(unwritable)?,
        };
        self.store
            .branch(session_stream(parent), append)
            .await
            .map_err(|error| self.refusal(&error))?;
        self.lists.announce(ListChange::Session(Arc::new(after.session.clone())));
        Ok(())
    }

    pub async fn append_workspace(
        &self,
        id: &WorkspaceId,
        seq: u64,
        event: &WorkspaceEvent,
        at: Timestamp,
    ) -> Result<(), Refusal> {
        let link =
            |hash: &Digest| BlobLink { hash: hash.to_string(), retention: Retention::Essential };
        let events = vec![NewEvent {
            kind: event.kind().to_owned(),
            actor: "workspace".to_owned(),
            correlation: None,
            timestamp_ms: at.millis(),
            required: false,
            blobs: event.blob().map(link).into_iter().collect(),
            payload: event.payload().map_err(unwritable)?,
        }];
        let stream = format!("{WORKSPACE_STREAMS}{id}");
        self.append(Append { stream, first_seq: seq, events, index: Vec::new() }).await?;
        self.lists.announce(ListChange::Workspace(id.clone()));
        Ok(())
    }

    pub async fn append(&self, append: Append) -> Result<(), Refusal> {
        self.store.append(append).await.map(drop).map_err(|error| self.refusal(&error))
    }

    pub fn refusal(&self, error: &Error) -> Refusal {
        match error {
            Error::Closed => return shutting_down(),
            Error::MissingBlob(_) => return Refusal::new(ErrorCode::NotFound, error.to_string()),
            Error::Invalid(problem) => return Refusal::invalid(problem),
            Error::Halted(_) => self.stop_host.cancel(),
            _ => {}
        }
        tracing::error!(%error, "the store failed");
        Refusal::new(ErrorCode::StoreFailed, error.to_string())
    }
}

pub fn shutting_down() -> Refusal {
    Refusal::new(ErrorCode::ShuttingDown, "the host is stopping; run the command again")
}

pub fn session_stream(id: &SessionId) -> String {
    format!("{SESSION_STREAMS}{id}")
}

/// The session, then each that it shares events with, with the last `seq` that it shares.
pub fn lineage(store: &Store, id: &SessionId) -> Result<Vec<(SessionId, u64)>, Error> {
    let mut lineage = vec![(id.clone(), u64::MAX)];
    for origin in store.origins(&session_stream(id))? {
        let shared = lineage.last().map_or(u64::MAX, |(_, through)| *through).min(origin.through);
        lineage.extend(origin.stream.strip_prefix(SESSION_STREAMS).map(|id| (id.into(), shared)));
    }
    Ok(lineage)
}

/// Visits a stretch of a stream, a page in memory at a time.
pub fn replay(
    store: &Store,
    stream: &str,
    seqs: RangeInclusive<u64>,
    mut visit: impl FnMut(&Recorded),
) -> Result<(), Error> {
    let (mut next, last) = seqs.into_inner();
    while next <= last {
        let page = store.read(stream, next..=last, PAGE)?;
        let Some(newest) = page.last() else { break };
        next = newest.seq + 1;
        page.iter().for_each(&mut visit);
    }
    Ok(())
}

pub fn load_session(store: &Store, id: &SessionId) -> Result<Session, Error> {
    fold_session(store, id, |_, _| {})
}

/// `visit` sees the session after each event, and the event if this version can read it.
pub fn fold_session(
    store: &Store,
    id: &SessionId,
    visit: impl FnMut(&Session, Option<&Entry>),
) -> Result<Session, Error> {
    let mut session = fold_through(store, id, store.head(&session_stream(id))?, visit)?;
    if let Some(arrival) =
        imports::arrival(store, id)?.filter(|arrival| arrival.through_seq == session.overview.seq)
    {
        session.note_import(arrival.imported);
    }
    Ok(session)
}

/// A rewind needs the state that it goes back to. Keeping every state would be dear, so the first
/// pass folds until it meets a rewind and from there only lists them; a second keeps what they name.
pub fn fold_through(
    store: &Store,
    id: &SessionId,
    last_seq: u64,
    mut visit: impl FnMut(&Session, Option<&Entry>),
) -> Result<Session, Error> {
    let (stream, mut session) = (session_stream(id), Session::default());
    let mut last_uses: HashMap<u64, u64> = HashMap::new();
    replay(store, &stream, 1..=last_seq, |recorded| {
        let entry =
            (last_uses.is_empty() || recorded.event.required).then(|| decode(recorded)).flatten();
        last_uses.extend(rewind_target(entry.as_ref()).map(|to| (to, recorded.seq)));
        if last_uses.is_empty() {
            fold_in(&mut session, recorded, entry.as_ref());
            visit(&session, entry.as_ref());
        }
    })?;
    if last_uses.is_empty() {
        return Ok(session);
    }

    let (visited, mut session, mut pasts) =
        (session.overview.seq, Session::default(), HashMap::new());
    replay(store, &stream, 1..=last_seq, |recorded| {
        let entry = decode(recorded);
        if let Some(to) = rewind_target(entry.as_ref()) {
            let is_last_use = last_uses.get(&to) == Some(&recorded.seq);
            let past = if is_last_use { pasts.remove(&to) } else { pasts.get(&to).cloned() };
            session.return_to(past.unwrap_or_default());
        }
        fold_in(&mut session, recorded, entry.as_ref());
        if last_uses.contains_key(&recorded.seq) {
            pasts.insert(recorded.seq, session.past());
        }
        if recorded.seq > visited {
            visit(&session, entry.as_ref());
        }
    })?;
    Ok(session)
}

fn rewind_target(entry: Option<&Entry>) -> Option<u64> {
    entry?.event.rewinds_conversation_to()
}

fn fold_in(session: &mut Session, Recorded { seq, event, .. }: &Recorded, entry: Option<&Entry>) {
    match entry {
        Some(entry) => session.apply(entry),
        None if event.required || Event::KINDS.contains(&event.kind.as_str()) => {
            session.skip_required(*seq, &event.kind)
        }
        None => session.skip(*seq),
    }
}

/// The workspace, and the `seq` of its last event.
pub fn load_workspace(store: &Store, id: &WorkspaceId) -> Result<(Workspace, u64), Error> {
    let stream = format!("{WORKSPACE_STREAMS}{id}");
    let (mut workspace, head) = (Workspace::default(), store.head(&stream)?);
    replay(store, &stream, 1..=head, |recorded| {
        let NewEvent { kind, payload, timestamp_ms, .. } = &recorded.event;
        let mut payload = serde_json::Deserializer::from_slice(payload);
        if let Ok(Some(event)) = WorkspaceEvent::decode(kind, &mut payload) {
            workspace.apply(&event, Timestamp::from_millis(*timestamp_ms));
        }
    })?;
    Ok((workspace, head))
}

/// `None` for an event that this version cannot read.
pub fn decode(Recorded { seq, event, .. }: &Recorded) -> Option<Entry> {
    let mut payload = serde_json::Deserializer::from_slice(&event.payload);
    Some(Entry {
        seq: *seq,
        at: Timestamp::from_millis(event.timestamp_ms),
        actor: Actor::named(&event.actor),
        run: event.correlation.clone().map(Into::into),
        event: Event::decode(&event.kind, &mut payload).ok()??,
    })
}

/// The one form in which every interface shows a durable event.
pub fn line(Recorded { stream, seq, event_id, event }: &Recorded) -> EventLine {
    EventLine {
        schema_version: SCHEMA_VERSION,
        session_id: stream.trim_start_matches(SESSION_STREAMS).into(),
        run_id: event.correlation.clone().map(Into::into),
        seq: *seq,
        event_id: event_id.to_string(),
        kind: event.kind.clone(),
        timestamp: Timestamp::from_millis(event.timestamp_ms),
        actor: event.actor.clone(),
        required: event.required,
        blobs: event.blobs.iter().map(|link| link.hash.as_str().into()).collect(),
        data: serde_json::from_slice(&event.payload).unwrap_or_default(),
    }
}

fn encode(entry: &Entry) -> serde_json::Result<NewEvent> {
    let links = |hashes: Vec<&Digest>, retention| -> Vec<_> {
        hashes.into_iter().map(|hash| BlobLink { hash: hash.to_string(), retention }).collect()
    };
    let essential = links(entry.event.blobs(), Retention::Essential);
    Ok(NewEvent {
        kind: entry.event.kind().to_owned(),
        actor: entry.actor.name().to_owned(),
        correlation: entry.run.as_ref().map(ToString::to_string),
        timestamp_ms: entry.at.millis(),
        required: entry.event.is_required(),
        blobs: [essential, links(entry.event.expirable_blobs(), Retention::Expirable)].concat(),
        payload: entry.event.payload()?,
    })
}

fn unwritable(error: serde_json::Error) -> Refusal {
    Refusal::invalid(format!("an event cannot be stored ({error}); use paths that are valid UTF-8"))
}
