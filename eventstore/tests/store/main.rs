//! Tests of the store through its public API, on real folders.

#![cfg(test)]

mod blobs;
mod branches;
mod damage;
mod erasing;
mod expiry;
mod failures;
mod index;
mod lifecycle;
mod streams;
mod subscriptions;

use std::fs;
use std::path::Path;

use rutter_eventstore::{
    Append, Closing, Error, Expiry, IndexOwner, IndexWrite, NewEvent, Recorded, Store, Tally,
};
use tempfile::TempDir;

fn new_store() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

fn reopen(folder: &TempDir, store: Store) -> Store {
    store.close(Closing::Quick);
    Store::open(folder.path()).unwrap()
}

fn event(payload: impl Into<Vec<u8>>) -> NewEvent {
    NewEvent {
        kind: "noted".into(),
        actor: "test".into(),
        payload: payload.into(),
        ..<_>::default()
    }
}

fn append_of(stream: &str, first_seq: u64, events: Vec<NewEvent>) -> Append {
    Append { stream: stream.into(), first_seq, events, index: Vec::new() }
}

/// An append of events whose payloads name their stream and seq.
fn numbered(stream: &str, first_seq: u64, count: u64) -> Append {
    let events = (first_seq..first_seq + count).map(|seq| event(format!("{stream}:{seq}")));
    append_of(stream, first_seq, events.collect())
}

fn put(key: &str, value: impl Into<Vec<u8>>) -> IndexWrite {
    IndexWrite::Put(key.into(), value.into())
}

fn seqs(events: &[Recorded]) -> Vec<u64> {
    events.iter().map(|recorded| recorded.seq).collect()
}

fn payloads(store: &Store, stream: &str) -> Vec<String> {
    let events = store.read(stream, .., usize::MAX).unwrap().into_iter();
    events.map(|recorded| String::from_utf8(recorded.event.payload).unwrap()).collect()
}

/// Owns the index entries whose keys begin with a stream's name, and gives each branch one.
struct ByName<'a>(&'a [&'a str]);

impl IndexOwner for ByName<'_> {
    fn is_erased(&self, key: &str) -> bool {
        self.0.iter().any(|stream| key.starts_with(stream))
    }

    fn entries_of_branch(&self, stream: &str) -> Result<Vec<IndexWrite>, Error> {
        Ok(vec![put(&format!("{stream}/own"), "rewritten")])
    }
}

const NEVER: Expiry = Expiry {
    before_ms: i64::MIN,
    max_bytes: u64::MAX,
    kinds_apart: &[],
    apart_before_ms: i64::MIN,
};

fn erase(store: &Store, streams: &[&str]) -> Result<Tally, Error> {
    let names = streams.iter().map(ToString::to_string).collect();
    store.collector().erase(&names, NEVER, &ByName(streams))
}

/// Whether any file at or under `path` holds the text.
fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), text)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text),
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
