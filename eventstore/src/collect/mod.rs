//! Erasing, while the store stays open. Everything here blocks.
//!
//! sled keeps removed values readable in its file, so streams are erased by copying the rest.

mod copy;
mod links;
mod plan;
mod rescue;
pub(crate) mod swap;

use std::collections::BTreeSet;
use std::sync::{MutexGuard, PoisonError};

use crate::blobs::Blobs;
use crate::shared::Shared;
use crate::{Error, IndexWrite};
use links::{Links, Sweep};
use plan::Plan;

/// The right to erase, which one caller has at a time. Closing the store cuts its work short.
pub struct Collector<'a> {
    shared: &'a Shared,
    blobs: &'a Blobs,
    _turn: MutexGuard<'a, ()>,
}

/// When a blob goes that no event links as essential.
#[derive(Clone, Copy, Debug)]
pub struct Expiry {
    /// Once all the events that link it are older than this,
    pub before_ms: i64,
    /// or, oldest first, while such blobs hold more than this.
    pub max_bytes: u64,
    /// Links from events of these kinds go by `apart_before_ms` alone.
    pub kinds_apart: &'static [&'static str],
    pub apart_before_ms: i64,
}

/// What becomes of the index when streams are erased. Only its writer knows what its keys mean.
pub trait IndexOwner {
    fn is_erased(&self, key: &str) -> bool;

    /// The entries that a branch needs once a stream that it shares events with is erased. Writes
    /// wait meanwhile, so it may read the store and must not write to it.
    fn entries_of_branch(&self, stream: &str) -> Result<Vec<IndexWrite>, Error>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub events_erased: u64,
    /// One that several streams share counts once.
    pub events_kept: u64,
    /// Blobs that no remaining event links.
    pub unused: Amount,
    pub expired: Amount,
    pub blobs_kept: Amount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    pub count: u64,
    pub bytes: u64,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(shared: &'a Shared, blobs: &'a Blobs) -> Self {
        let _turn = shared.collecting.lock().unwrap_or_else(PoisonError::into_inner);
        Self { shared, blobs, _turn }
    }

    /// What [`Self::erase`] would do.
    pub fn measure(&self, streams: &BTreeSet<String>, expiry: Expiry) -> Result<Tally, Error> {
        let (plan, sweep) = self.survey(streams, expiry)?;
        Ok(tally(&plan, &sweep))
    }

    /// Erases the streams, except for events that other streams share, and every blob that is
    /// unused or has expired. Reads go on. Writes wait, unless there is no stream to erase.
    pub fn erase(
        &self,
        streams: &BTreeSet<String>,
        expiry: Expiry,
        index: &impl IndexOwner,
    ) -> Result<Tally, Error> {
        let paused = (!streams.is_empty()).then(|| self.shared.pause_writes());
        if let Some(reason) = self.shared.halted.get() {
            return Err(Error::Halted(reason.clone()));
        }
        self.shared.unless_closing(|_| swap::clear(&self.shared.folder))?;
        let (plan, mut sweep) = self.survey(streams, expiry)?;
        if paused.is_some() {
            if let Err(error) = copy::write(self.shared, &plan, index) {
                // The next open or erasure tries again.
                let _ = swap::clear(&self.shared.folder);
                return Err(error);
            }
            swap::put_in_place(self.shared)?;
            streams.iter().for_each(|stream| self.shared.subscribers.forget(stream));
            swap::clear(&self.shared.folder)?;
        }
        drop(paused);
        sweep.erase_unused(self.shared, self.blobs)?;
        sweep.erase_expired(self.shared, self.blobs)?;
        Ok(tally(&plan, &sweep))
    }

    /// Erases only the blobs that have expired. It reads every event, and holds up no write.
    pub fn expire(&self, expiry: Expiry) -> Result<Amount, Error> {
        let (plan, mut sweep) = self.survey(&BTreeSet::new(), expiry)?;
        sweep.erase_expired(self.shared, self.blobs)?;
        Ok(tally(&plan, &sweep).expired)
    }

    fn survey(&self, streams: &BTreeSet<String>, expiry: Expiry) -> Result<(Plan, Sweep), Error> {
        let plan = Plan::make(self.shared, streams)?;
        let sweep = Links::read(self.shared, &plan, expiry)?.sort(self.blobs, expiry)?;
        Ok((plan, sweep))
    }
}

fn tally(plan: &Plan, sweep: &Sweep) -> Tally {
    Tally {
        events_erased: plan.fates().map(|fate| fate.erased().count() as u64).sum(),
        events_kept: plan.fates().map(|fate| fate.kept().count() as u64).sum(),
        unused: links::amount(&sweep.unused),
        expired: links::amount(&sweep.expired),
        blobs_kept: links::amount(&sweep.kept),
    }
}
