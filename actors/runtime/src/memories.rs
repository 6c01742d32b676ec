//! Keeps memories: a timeline for each in the log, and one index of them all beside it.
//!
//! Every append writes a new stamp into the store. An index with another stamp is rebuilt.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::id::MemoryId;
use rutter_core::memory::{
    Memory, MemoryEvent, MemoryForgotten, MemoryKind, MemoryPinned, MemorySaved, MemoryState,
    no_such_memory,
};
use rutter_core::protocol::{CatalogScope, MemoryFilter};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::time::Timestamp;
use rutter_eventstore::{Append, Error, IndexWrite, NewEvent, Store};
use rutter_memory::{Index, Outcome, Query, Reach};
use tokio::sync::Mutex;

use crate::journal::{Journal, replay};
use crate::services::{blocking, new_id, now};

const STREAMS: &str = "memory/";
const STAMP_KEY: &str = "memory/stamp";
pub const INDEX_FILE: &str = "memory.db";
const MOST_PINNED_RECALLED: usize = 40;
const LATEST_RECALLED: usize = 5;

pub struct Memories {
    journal: Journal,
    /// Held from reading a timeline until the index has its new event.
    index: Arc<Mutex<IndexFile>>,
}

struct IndexFile {
    path: PathBuf,
    open: Option<Index>,
}

impl Memories {
    pub fn new(state_folder: &Path, journal: Journal) -> Self {
        Self {
            journal,
            index: Arc::new(Mutex::new(IndexFile {
                path: state_folder.join(INDEX_FILE),
                open: None,
            })),
        }
    }

    /// `None` if it was forgotten, and stays so.
    pub async fn save(&self, saved: MemorySaved) -> Result<Option<Memory>, Refusal> {
        self.change(saved.id(), saved.into()).await
    }

    pub async fn pin(&self, id: MemoryId, pinned: bool) -> Result<Memory, Refusal> {
        self.change(id.clone(), MemoryPinned { pinned }.into())
            .await?
            .ok_or_else(|| no_such_memory(id.as_str()))
    }

    pub async fn forget(&self, id: MemoryId, hard: bool) -> Result<(), Refusal> {
        self.change(id, MemoryForgotten { hard }.into()).await.map(drop)
    }

    pub async fn get(&self, id: MemoryId) -> Result<Option<Memory>, Refusal> {
        self.journal.with(move |store| Ok(load(store, &id)?.0.memory().cloned())).await
    }

    pub async fn find(&self, query: Query) -> Result<Vec<Memory>, Refusal> {
        self.read(move |index| index.find(&query)).await
    }

    pub async fn around(&self, id: MemoryId) -> Result<Vec<Memory>, Refusal> {
        self.read(move |index| index.around(&id)).await
    }

    /// What a session starts with, the most wanted first: the pinned, those that match, and the latest.
    pub async fn recall(
        &self,
        project: PathBuf,
        prompt: String,
        most_matches: usize,
    ) -> Result<Vec<Memory>, Refusal> {
        self.read(move |index| {
            let find = |words: &str, limit| {
                let filter =
                    MemoryFilter { words: words.to_owned(), limit, ..MemoryFilter::default() };
                index.find(&Query {
                    reach: Reach::Project(project.clone()),
                    filter,
                    needs_all_words: false,
                })
            };
            let (pinned, latest): (Vec<_>, Vec<_>) =
                find("", MOST_PINNED_RECALLED)?.into_iter().partition(|memory| memory.pinned);
            // A summary comes only if it matches, as it copies one session's words into another's log.
            let latest = latest
                .into_iter()
                .filter(|memory| memory.saved.kind != MemoryKind::Summary)
                .take(LATEST_RECALLED);
            Ok(pinned.into_iter().chain(find(&prompt, most_matches)?).chain(latest).collect())
        })
        .await
    }

    /// Removes the index, whose free pages and word lists may still hold what was forgotten. Blocks.
    pub fn erase_index(&self) -> Result<(), (PathBuf, std::io::Error)> {
        let mut file = self.index.blocking_lock();
        file.remove().map_err(|error| (file.path.clone(), error))
    }

    async fn change(&self, id: MemoryId, wanted: MemoryEvent) -> Result<Option<Memory>, Refusal> {
        let (mut file, own) = (self.index.clone().lock_owned().await, id.clone());
        let ((mut state, head), old_stamp) =
            self.journal.with(move |store| Ok((load(store, &own)?, stamp(store)?))).await?;
        let Some(event) = state.decide(&id, wanted)? else { return Ok(state.memory().cloned()) };
        let (at, new_stamp) = (now(), new_id::<String>());
        let stored = NewEvent {
            kind: event.kind().to_owned(),
            actor: "memory".to_owned(),
            correlation: None,
            timestamp_ms: at.millis(),
            required: false,
            blobs: Vec::new(),
            payload: event
                .payload()
                .map_err(|error| Refusal::invalid(format!("this cannot be stored: {error}")))?,
        };
        let index = vec![IndexWrite::Put(STAMP_KEY.to_owned(), new_stamp.clone().into_bytes())];
        self.journal
            .append(Append {
                stream: format!("{STREAMS}{id}"),
                first_seq: head + 1,
                events: vec![stored],
                index,
            })
            .await?;
        state.apply(&id, &event, at);
        let lists = self.journal.lists.clone();
        blocking(move || {
            let memory = state.memory();
            let updated = file.opened().and_then(|index| match index.stamp()? == old_stamp {
                true => index.update([(&id, memory)], &new_stamp),
                false => Err("it is out of date".into()),
            });
            // The next reader rebuilds it.
            _ = updated.or_else(|_| file.remove());
            lists.outdate(&[CatalogScope::Memory]);
            memory.cloned()
        })
        .await
    }

    async fn read(
        &self,
        ask: impl Fn(&Index) -> Outcome<Vec<Memory>> + Send + 'static,
    ) -> Result<Vec<Memory>, Refusal> {
        let (mut file, journal) = (self.index.clone().lock_owned().await, self.journal.clone());
        blocking(move || {
            let store = &journal.store;
            let Some(stamp) = stamp(store).map_err(|error| journal.refusal(&error))? else {
                return Ok(Vec::new());
            };
            let current =
                file.opened().and_then(|index| match index.stamp()?.as_ref() == Some(&stamp) {
                    true => ask(index),
                    false => Err("it is out of date".into()),
                });
            current.or_else(|_| ask(file.rebuilt(store, &stamp)?)).map_err(|error| {
                match error.downcast_ref() {
                    Some(error) => journal.refusal(error),
                    None => Refusal::new(
                        ErrorCode::Internal,
                        format!(
                            "cannot write {}: {error}; check the free space",
                            file.path.display()
                        ),
                    ),
                }
            })
        })
        .await?
    }
}

impl IndexFile {
    fn opened(&mut self) -> Outcome<&mut Index> {
        let index = self.open.take().map_or_else(|| Index::open(&self.path), Ok)?;
        Ok(self.open.insert(index))
    }

    fn remove(&mut self) -> std::io::Result<()> {
        self.open = None;
        std::fs::remove_file(&self.path).or_else(|error| {
            if error.kind() == std::io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
        })
    }

    fn rebuilt(&mut self, store: &Store, stamp: &str) -> Outcome<&Index> {
        let mut memories: Vec<_> =
            all(store)?.iter().filter_map(|(_, state)| state.memory().cloned()).collect();
        memories.sort_by_key(|memory| memory.updated_at);
        self.remove()?;
        let index = self.opened()?;
        index.update(memories.iter().map(|memory| (&memory.id, Some(memory))), stamp)?;
        Ok(index)
    }
}

/// The timelines that `gc` is to erase.
pub fn condemned(store: &Store) -> Result<BTreeSet<String>, Error> {
    Ok(all(store)?
        .into_iter()
        .filter(|(_, state)| state.is_condemned())
        .map(|(stream, _)| stream)
        .collect())
}

/// One that is damaged is left out, since the lost event may be the one that forgot it.
fn all(store: &Store) -> Result<Vec<(String, MemoryState)>, Error> {
    let mut states = Vec::new();
    for stream in store.streams(STREAMS)? {
        match load(store, &stream.trim_start_matches(STREAMS).into()) {
            Err(Error::Damaged { .. }) => {}
            loaded => states.push((stream, loaded?.0)),
        }
    }
    Ok(states)
}

/// With the `seq` of its last event.
fn load(store: &Store, id: &MemoryId) -> Result<(MemoryState, u64), Error> {
    let stream = format!("{STREAMS}{id}");
    let (mut state, head) = (MemoryState::default(), store.head(&stream)?);
    replay(store, &stream, 1..=head, |recorded| {
        let NewEvent { kind, payload, timestamp_ms, .. } = &recorded.event;
        if let Ok(Some(event)) =
            MemoryEvent::decode(kind, &mut serde_json::Deserializer::from_slice(payload))
        {
            state.apply(id, &event, Timestamp::from_millis(*timestamp_ms));
        }
    })?;
    Ok((state, head))
}

/// `None` if nothing was ever saved. A repair keeps timelines, and not the stamp.
fn stamp(store: &Store) -> Result<Option<String>, Error> {
    match store.index_get(STAMP_KEY)? {
        Some(stamp) => Ok(Some(String::from_utf8_lossy(&stamp).into_owned())),
        None => Ok(Some(store.streams(STREAMS)?.len())
            .filter(|count| *count > 0)
            .map(|count| format!("{count} repaired"))),
    }
}
