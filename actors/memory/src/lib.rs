//! The full-text index of memories. It is a projection of their timelines, and may be deleted at any time.
//!
//! Everything here blocks.

mod query;
#[cfg(test)]
mod tests;
mod words;

use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

pub use query::{Query, Reach};
use rusqlite::{Connection, OptionalExtension, params};
use rutter_core::id::{Digest, MemoryId};
use rutter_core::memory::Memory;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Rows are numbered in the order of saving. `place` stands for a project, or for the user.
const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS stamp (value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS memories (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, place TEXT NOT NULL, kind TEXT NOT NULL,
        session TEXT, pinned INTEGER NOT NULL, json TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS by_place ON memories (place, pinned, row);
    CREATE INDEX IF NOT EXISTS by_session ON memories (session);
    CREATE INDEX IF NOT EXISTS pins ON memories (row) WHERE pinned;
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
        title, content, tags, content = '', contentless_delete = 1,
        tokenize = 'porter unicode61 remove_diacritics 2');";

pub struct Index(Connection);

impl Index {
    pub fn open(file: &Path) -> Outcome<Self> {
        std::fs::OpenOptions::new().create(true).append(true).mode(0o600).open(file)?;
        let connection = Connection::open(file)?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self(connection))
    }

    /// Says which state of the log it stands for.
    pub fn stamp(&self) -> Outcome<Option<String>> {
        Ok(self.0.query_row("SELECT value FROM stamp", [], |row| row.get(0)).optional()?)
    }

    /// Takes in memories as they now stand, the oldest first. `None` is one that is forgotten.
    pub fn update<'a>(
        &mut self,
        changes: impl IntoIterator<Item = (&'a MemoryId, Option<&'a Memory>)>,
        stamp: &str,
    ) -> Outcome<()> {
        let transaction = self.0.transaction()?;
        for (id, memory) in changes {
            put(&transaction, id, memory)?;
        }
        transaction.execute("DELETE FROM stamp", [])?;
        transaction.execute("INSERT INTO stamp VALUES (?)", [stamp])?;
        Ok(transaction.commit()?)
    }
}

fn put(connection: &Connection, id: &MemoryId, memory: Option<&Memory>) -> Outcome<()> {
    let mut remove =
        connection.prepare_cached("DELETE FROM memories WHERE id = ? RETURNING row, json")?;
    let old: Option<(i64, String)> =
        remove.query_row([id.as_str()], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    if let Some((row, _)) = &old {
        connection.prepare_cached("DELETE FROM words WHERE rowid = ?")?.execute([row])?;
    }
    let Some(memory @ Memory { saved, pinned, .. }) = memory else { return Ok(()) };
    // Pinning is no new saving, so the row keeps its number.
    let is_same_saving = |(_, json): &(i64, String)| {
        serde_json::from_str(json).is_ok_and(|old: Memory| old.saved == *saved)
    };
    let (row, place) =
        (old.filter(is_same_saving).map(|(row, _)| row), place_of(saved.project.as_ref()));
    let (kind, session) =
        (saved.kind.name(), saved.session_id.as_ref().map(|session| session.as_str()));
    let values =
        params![row, id.as_str(), place, kind, session, pinned, serde_json::to_string(memory)?];
    let row = connection
        .prepare_cached("INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?)")?
        .insert(values)?;
    let title = format!("{} {}", saved.title, saved.topic_key.as_deref().unwrap_or_default());
    let tags = [Some(place), Some(tag(&kind)), session.map(tag)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    let values = params![row, words::spaced(&title), words::spaced(&saved.content), tags];
    connection
        .prepare_cached("INSERT INTO words (rowid, title, content, tags) VALUES (?, ?, ?, ?)")?
        .execute(values)?;
    Ok(())
}

fn place_of(project: Option<&PathBuf>) -> String {
    tag(project.map_or(&[][..], |project| project.as_os_str().as_encoded_bytes()))
}

/// One word that no stemmer changes, and that no text holds.
fn tag(of: impl AsRef<[u8]>) -> String {
    format!("t{}0", Digest::of(of).short())
}
