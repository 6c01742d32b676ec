//! Writes a session as JSON Lines that hold all of it. All of it blocks.

use std::collections::HashMap;
use std::io::Read;

use rutter_archive::{Header, Redactor, Renamed, Writer};
use rutter_core::event::EventLine;
use rutter_core::id::Digest;
use rutter_eventstore::{BlobLink, Error, Recorded, Retention};
use sha2::{Digest as _, Sha256};

use super::exporter::{CHUNK_BYTES, Exporter, Stop, Timeline};
use crate::journal::line;

const REMEMBERED_BLOBS: usize = 16_384;

/// What became of the latest blobs. It forgets, to stay small: a blob given twice does no harm.
pub struct Memo<T>(HashMap<(String, bool), T>);

struct Lossless<'a> {
    exporter: &'a Exporter<'a>,
    writer: Writer,
}

pub fn write(exporter: &Exporter, timeline: &Timeline, following: u64) -> Result<(), Stop> {
    let cover = exporter.cover(timeline.session);
    let (mut output, mut written) = (Lossless::new(exporter), Memo::default());
    output.writer.begin(&Header {
        session_id: cover.id,
        version: cover.version,
        workspace: Some(cover.workspace.into()),
        redacted: cover.redacted,
        following,
    });
    exporter.each_event(timeline, |recorded| {
        let line = output.write_blobs(recorded, &mut written)?;
        output.writer.event(&line);
        output.drain()
    })?;
    output.end()
}

/// The backup of an empty store, which imports like any other.
pub fn write_nothing(exporter: &Exporter) -> Result<(), Stop> {
    let mut output = Lossless::new(exporter);
    output.writer.begin(&Header { version: crate::VERSION.to_owned(), ..Header::default() });
    output.end()
}

impl<'a> Lossless<'a> {
    fn new(exporter: &'a Exporter<'a>) -> Self {
        Self { exporter, writer: Writer::default() }
    }

    /// Answers with the event as it should follow them.
    fn write_blobs(
        &mut self,
        recorded: &Recorded,
        written: &mut Memo<Option<Renamed>>,
    ) -> Result<EventLine, Stop> {
        let Some(redactor) = &self.exporter.redactor else {
            for link in &recorded.event.blobs {
                written.get_or_make(link, || self.copy(link).map(|()| None))?;
            }
            return Ok(line(recorded));
        };
        let mut names = HashMap::new();
        let line = line(recorded);
        for link in
            recorded.event.blobs.iter().filter(|_| !Redactor::leaves_out_blobs_of(&line.kind))
        {
            let renamed = written.get_or_make(link, || {
                let masked = self.exporter.maskable(link)?.and_then(|blob| redactor.blob(&blob));
                let Some(masked) = masked else { return Ok(None) };
                let renamed = Renamed { hash: Digest::of(&masked), bytes: masked.len() as u64 };
                self.write_blob(&renamed.hash, link.retention, masked.as_slice())?;
                Ok(Some(renamed))
            })?;
            names.extend(renamed.map(|renamed| (link.hash.as_str().into(), renamed)));
        }
        Ok(redactor.event(line, &names))
    }

    fn copy(&mut self, link: &BlobLink) -> Result<(), Stop> {
        match self.exporter.open(link)? {
            Some(file) => self.write_blob(&link.hash.as_str().into(), link.retention, file),
            None => Ok(()),
        }
    }

    fn write_blob(
        &mut self,
        hash: &Digest,
        retention: Retention,
        mut content: impl Read,
    ) -> Result<(), Stop> {
        let damaged = |cause| Error::Unreadable { what: format!("blob {hash}"), cause };
        let (mut piece, mut found, mut more) = (Vec::new(), Sha256::new(), true);
        while more {
            piece.clear();
            let read = content.by_ref().take(Writer::PIECE_BYTES as u64).read_to_end(&mut piece);
            more = read.map_err(|error| damaged(error.to_string()))? == Writer::PIECE_BYTES;
            found.update(&piece);
            self.writer.blob(hash, retention == Retention::Expirable, &piece, more);
            self.drain()?;
        }
        if format!("{:x}", found.finalize()) != hash.as_str() {
            return Err(damaged("its content has another hash".to_owned()).into());
        }
        Ok(())
    }

    fn drain(&mut self) -> Result<(), Stop> {
        match self.writer.buffered() {
            ..CHUNK_BYTES => Ok(()),
            _ => self.exporter.send(self.writer.take()),
        }
    }

    fn end(mut self) -> Result<(), Stop> {
        self.writer.end();
        self.exporter.send(self.writer.take())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get_or_make(
        &mut self,
        link: &BlobLink,
        make: impl FnOnce() -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let key = (link.hash.clone(), link.retention == Retention::Essential);
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        if self.0.len() >= REMEMBERED_BLOBS {
            self.0.clear();
        }
        let made = make()?;
        self.0.insert(key, made.clone());
        Ok(made)
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}
