//! The store's handle. Methods that are not `async` block, and show only what has been synced.

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::blobs::{self, Blobs};
use crate::collect::{Collector, swap};
use crate::engine::Engine;
use crate::high_water::{self, HighWater};
use crate::log::Log;
use crate::recovery::{Recovered, recover};
use crate::schema::{self, Span};
use crate::shared::Shared;
use crate::writer::{Write, Writer};
use crate::{
    Append, Error, Findings, IndexWrite, Origin, Recorded, Subscription, check, files, format,
};

/// Cheap to clone. Dropping the last clone closes the store as [`Closing::Quick`] does.
#[derive(Clone)]
pub struct Store(Arc<Owner>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Quick,
    /// Also reopens the database once. An open replays all that was written since the one before,
    /// so this moves that wait from the next start to now.
    Tidy,
}

/// What the handles own and the writer's thread does not, so that dropping them stops it.
struct Owner {
    shared: Arc<Shared>,
    writer: Writer,
    blobs: Blobs,
    base: u64,
    lost: Vec<Span>,
}

impl Store {
    /// Opens or creates the store in `folder`. The caller must keep other processes out of it.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let base = format::check_or_create(folder)?;
        swap::recover(folder)?;
        let log = Log::new(Engine::open(folder)?);
        // This is no reason to stay shut. The next erasure tries again, and reports it.
        let _ = swap::clear(folder);
        let blobs = Blobs::open(folder)?;
        // The mark is created last, so an open that finds it has no new names to sync.
        if !folder.join(high_water::FILE).exists() {
            Engine::sync_layout(folder)?;
            files::sync(folder)?;
            files::sync(&folder.join(".."))?;
        }
        let high_water = HighWater::open(folder)?;
        let Recovered { last_event_id, lost } = recover(&log, &high_water, base)?;
        let shared = Arc::new(Shared::new(folder, log, last_event_id));
        let writer = Writer::start(shared.clone(), high_water)?;
        Ok(Self(Arc::new(Owner { shared, writer, blobs, base, lost })))
    }

    /// Commits what is queued and releases the folder. Other clones then give [`Error::Closed`].
    pub fn close(self, closing: Closing) {
        self.0.close(closing);
    }

    /// Returns the events' ids once they are on disk.
    ///
    /// If the future is dropped, the append is still stored wholly or not at all.
    pub async fn append(&self, append: Append) -> Result<Vec<u64>, Error> {
        self.0.writer.submit(Write::Events(append, None)).await
    }

    /// Like [`Self::append`], to a new stream that shares the events of `from` before
    /// `append.first_seq`. Every reader sees those as the new stream's own.
    pub async fn branch(&self, from: String, append: Append) -> Result<Vec<u64>, Error> {
        let origin = Origin { stream: from, through: append.first_seq.saturating_sub(1) };
        self.0.writer.submit(Write::Events(append, Some(origin))).await
    }

    /// The stream that this one branched from, then the one that that branched from, and so on.
    pub fn origins(&self, stream: &str) -> Result<Vec<Origin>, Error> {
        self.with_span(stream, |log, _| log.origins(stream))
    }

    /// Changes the index alone, as atomically and durably as [`Self::append`].
    pub async fn write_index(&self, writes: Vec<IndexWrite>) -> Result<(), Error> {
        self.0.writer.submit(Write::Index(writes)).await.map(drop)
    }

    /// Why nothing can be written any more, if a write has failed.
    pub fn halted(&self) -> Option<String> {
        self.shared().halted.get().cloned()
    }

    /// Describes the acknowledged events that this store has ever been found to have lost.
    pub fn loss(&self) -> Option<String> {
        let lost = &self.0.lost;
        let count: u64 = lost.iter().map(|span| span.last - span.first + 1).sum();
        let ids: Vec<_> =
            lost.iter().map(|span| format!("{} to {}", span.first, span.last)).collect();
        (count > 0).then(|| {
            format!(
                "the store in {} has lost {count} of its events (ids {}); check the disk, then \
                 restore the folder from a backup, or run `rutter doctor --repair` to go on without them",
                self.shared().folder.display(),
                ids.join(", ")
            )
        })
    }

    /// False if a stream of this name would begin in a page that cannot be read.
    pub fn can_begin(&self, stream: &str) -> bool {
        let key = schema::event_key(stream, 1);
        self.shared().with_log(|log| Ok(log.engine.get(&key).is_ok())).unwrap_or(false)
    }

    /// The stream's last seq, or 0 if it has no events.
    pub fn head(&self, stream: &str) -> Result<u64, Error> {
        self.shared().with_log(|log| Ok(log.view().span(stream)?.map_or(0, |span| span.last)))
    }

    /// Up to `limit` events, oldest first. It stops early after a few megabytes, so only an empty
    /// page marks the end.
    pub fn read(
        &self,
        stream: &str,
        seqs: impl RangeBounds<u64>,
        limit: usize,
    ) -> Result<Vec<Recorded>, Error> {
        let start = match seqs.start_bound() {
            Bound::Included(seq) => *seq,
            Bound::Excluded(seq) => seq.saturating_add(1),
            Bound::Unbounded => 0,
        };
        self.with_span(stream, |log, span| {
            let wanted = (start.max(span.first)..=span.last).take_while(|seq| seqs.contains(seq));
            log.page(stream, wanted.take(limit))
        })
    }

    /// Like [`Self::read`], but newest first, from the event before `before_seq`.
    pub fn read_back(
        &self,
        stream: &str,
        before_seq: u64,
        limit: usize,
    ) -> Result<Vec<Recorded>, Error> {
        self.with_span(stream, |log, span| {
            log.page(stream, (span.first..before_seq.min(span.last + 1)).rev().take(limit))
        })
    }

    /// The stream's last seq whose event id is at most `event_id`, or 0 if there is none.
    pub fn seq_at(&self, stream: &str, event_id: u64) -> Result<u64, Error> {
        self.with_span(stream, |log, span| {
            let (mut low, mut high) = (span.first, span.last + 1);
            while low < high {
                let middle = low.midpoint(high);
                if log.event(stream, middle)?.event_id <= event_id {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            Ok(if low == span.first { 0 } else { low - 1 })
        })
    }

    /// The names of the streams that begin with `prefix`, in order.
    pub fn streams(&self, prefix: &str) -> Result<Vec<String>, Error> {
        self.shared().with_log(|log| {
            let names = log.view().names(&schema::span_key(prefix), None, usize::MAX);
            names.map_err(|fault| fault.in_part("the list of streams"))
        })
    }

    pub fn index_get(&self, key: &str) -> Result<Option<Vec<u8>>, Error> {
        self.shared().with_log(|log| log.view().index_value(key))
    }

    /// Up to `limit` entries whose keys begin with `prefix` and come after `after`, in order.
    pub fn index_scan(
        &self,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Vec<u8>)>, Error> {
        self.shared().with_log(|log| {
            let view = log.view();
            let after = after.map(schema::index_key);
            let names = view.names(&schema::index_key(prefix), after.as_deref(), limit);
            let mut entries = Vec::new();
            for name in names.map_err(|fault| fault.in_part("the index"))? {
                entries.extend(view.index_value(&name)?.map(|value| (name, value)));
            }
            Ok(entries)
        })
    }

    /// The newest event's id. In an empty store, a cursor that comes before every event.
    pub fn last_event_id(&self) -> u64 {
        self.shared().last_event_id.load(Ordering::Acquire)
    }

    /// Whether a reader that has seen everything up to `event_id` can go on from there.
    ///
    /// Ids count up from the store's creation time in microseconds, so another store's lie outside
    /// this one's range. A reader that saw an event since lost has to start again too.
    pub fn owns_cursor(&self, event_id: u64) -> bool {
        let is_lost = self.0.lost.iter().any(|span| (span.first..=span.last).contains(&event_id));
        (self.0.base..=self.last_event_id()).contains(&event_id) && !is_lost
    }

    /// Follows each stream from after the given seq. The streams need not exist yet.
    pub fn subscribe(&self, cursors: Vec<(String, u64)>) -> Subscription {
        Subscription::new(self.clone(), cursors.into_iter().collect())
    }

    /// Returns the content's SHA-256 in hexadecimal, once it is on disk. While the store stays
    /// open, it is safe from erasure for a day, or until an event links it.
    pub fn put_blob(&self, content: &[u8]) -> Result<String, Error> {
        self.shared().with_log(|_| self.0.blobs.put(content, self.last_event_id()))
    }

    /// The same for one that is too large to hold.
    pub fn put_blob_from(&self, mut source: impl std::io::Read) -> Result<String, Error> {
        self.shared().with_log(|_| self.0.blobs.put_from(&mut source, self.last_event_id()))
    }

    /// The same for many, in far less time than one by one.
    pub fn put_blobs(&self, contents: &[Vec<u8>]) -> Result<Vec<String>, Error> {
        self.shared().with_log(|_| self.0.blobs.put_all(contents, self.last_event_id()))
    }

    pub fn blob(&self, hash: &str) -> Result<Vec<u8>, Error> {
        self.shared().with_log(|_| self.0.blobs.get(hash))
    }

    /// Fails as [`Self::blob`] would, without holding the content.
    pub fn check_blob(&self, hash: &str) -> Result<(), Error> {
        self.shared().with_log(|_| blobs::check(&self.shared().folder, hash))
    }

    /// Reads every event, head, origin, index entry and linked blob. Erasing waits meanwhile.
    pub fn check(&self) -> Result<Findings, Error> {
        check::check(self.shared())
    }

    /// Waits until no one else is erasing.
    pub fn collector(&self) -> Collector<'_> {
        Collector::new(self.shared(), &self.0.blobs)
    }

    /// The bytes allocated to the store's folder, blobs included.
    pub fn size_on_disk(&self) -> Result<u64, Error> {
        let folder = &self.shared().folder;
        files::size(&folder.join(".")).map_err(Error::io("measure", folder))
    }

    /// For a blob too large to hold. Unlike [`Self::blob`], it leaves checking the hash to the reader.
    pub fn open_blob(&self, hash: &str) -> Result<std::fs::File, Error> {
        self.shared().with_log(|_| self.0.blobs.open_file(hash))
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.0.shared
    }

    fn with_span<T: Default>(
        &self,
        stream: &str,
        read: impl FnOnce(&Log, Span) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.shared().with_log(|log| {
            let span = log.view().span(stream)?;
            span.map_or_else(|| Ok(T::default()), |span| read(log, span))
        })
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Store").field(&self.shared().folder).finish()
    }
}

impl Owner {
    fn close(&self, closing: Closing) {
        let shared = &self.shared;
        shared.begin_closing();
        self.writer.stop();
        let Some(log) = shared.take_log() else { return };
        shared.subscribers.close();
        log.engine.close();
        if closing == Closing::Tidy && shared.halted.get().is_none() {
            // This only saves time. Whatever stops it stops the next open too, which reports it.
            let _ = Engine::open(&shared.folder).map(Engine::close);
        }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.close(Closing::Quick);
    }
}
