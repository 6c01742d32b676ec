//! Sorts blobs by the events that link them, and erases those that can go.

use std::collections::HashMap;
use std::mem::take;

use super::plan::Plan;
use super::{Amount, Expiry};
use crate::blobs::{Blobs, Hash, parse_hash};
use crate::shared::Shared;
use crate::{BlobLink, Error, Retention};

#[derive(Default)]
pub struct Links(HashMap<Hash, Use>);

#[derive(Clone, Copy, Default)]
struct Use {
    need: Need,
    /// The id of the last event that links it. A put after that is still waiting for its event.
    last_event_id: u64,
}

/// The weakest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    #[default]
    None,
    Expirable {
        linked_at_ms: i64,
    },
    Essential,
}

pub struct Blob {
    hash: Hash,
    bytes: u64,
    used: Use,
}

#[derive(Default)]
pub struct Sweep {
    pub unused: Vec<Blob>,
    pub expired: Vec<Blob>,
    pub kept: Vec<Blob>,
}

impl Links {
    pub fn read(shared: &Shared, plan: &Plan, expiry: Expiry) -> Result<Self, Error> {
        let mut links = Self::default();
        for fate in plan.fates() {
            let event = |seq| plan.events.event(shared, &fate.stream, seq);
            for seq in fate.kept() {
                let Some(recorded) = event(seq)? else { continue };
                let linked_at_ms = recorded.event.timestamp_ms;
                let is_apart = expiry.kinds_apart.contains(&recorded.event.kind.as_str());
                for link in &recorded.event.blobs {
                    let need = match link.retention {
                        Retention::Expirable if !is_apart => Need::Expirable { linked_at_ms },
                        Retention::Expirable if linked_at_ms < expiry.apart_before_ms => {
                            Need::Expirable { linked_at_ms: i64::MIN }
                        }
                        Retention::Expirable | Retention::Essential => Need::Essential,
                    };
                    links.add(link, need, recorded.event_id)?;
                }
            }
            // Whatever was put for an erased stream while it lived goes with it, so its links all
            // count as of its end.
            let mut end = None;
            for seq in fate.erased().rev() {
                let Some(recorded) = event(seq)? else { continue };
                let end = *end.get_or_insert(recorded.event_id);
                recorded
                    .event
                    .blobs
                    .iter()
                    .try_for_each(|link| links.add(link, Need::None, end))?;
            }
        }
        Ok(links)
    }

    pub fn sort(self, blobs: &Blobs, expiry: Expiry) -> Result<Sweep, Error> {
        let used = |hash| self.0.get(&hash).copied().unwrap_or_default();
        let listed = blobs.list()?.into_iter();
        let mut all: Vec<_> =
            listed.map(|(hash, bytes)| Blob { hash, bytes, used: used(hash) }).collect();
        all.sort_by_key(|blob| (blob.used.need, blob.used.last_event_id));
        let expirable = all.iter().filter(|blob| matches!(blob.used.need, Need::Expirable { .. }));
        let mut expirable_bytes: u64 = expirable.map(|blob| blob.bytes).sum();

        let mut sweep = Sweep::default();
        for blob in all {
            match blob.used.need {
                _ if blobs.is_awaited(&blob.hash, blob.used.last_event_id) => sweep.kept.push(blob),
                Need::None => sweep.unused.push(blob),
                Need::Expirable { linked_at_ms }
                    if linked_at_ms < expiry.before_ms || expirable_bytes > expiry.max_bytes =>
                {
                    expirable_bytes -= blob.bytes;
                    sweep.expired.push(blob);
                }
                Need::Expirable { .. } | Need::Essential => sweep.kept.push(blob),
            }
        }
        Ok(sweep)
    }

    fn add(&mut self, link: &BlobLink, need: Need, event_id: u64) -> Result<(), Error> {
        let used = self.0.entry(parse_hash(&link.hash)?).or_default();
        *used = Use { need: need.max(used.need), last_event_id: event_id.max(used.last_event_id) };
        Ok(())
    }
}

impl Sweep {
    pub fn erase_unused(&mut self, shared: &Shared, blobs: &Blobs) -> Result<(), Error> {
        erase(shared, blobs, &mut self.unused, &mut self.kept)
    }

    pub fn erase_expired(&mut self, shared: &Shared, blobs: &Blobs) -> Result<(), Error> {
        erase(shared, blobs, &mut self.expired, &mut self.kept)
    }
}

pub fn amount(blobs: &[Blob]) -> Amount {
    Amount { count: blobs.len() as u64, bytes: blobs.iter().map(|blob| blob.bytes).sum() }
}

/// One that was put again since it was sorted moves to `kept`.
fn erase(
    shared: &Shared,
    blobs: &Blobs,
    going: &mut Vec<Blob>,
    kept: &mut Vec<Blob>,
) -> Result<(), Error> {
    for blob in take(going) {
        let remove = || blobs.remove_unless_awaited(&blob.hash, blob.used.last_event_id);
        if shared.unless_closing(|_| remove())? { going.push(blob) } else { kept.push(blob) }
    }
    if going.is_empty() { Ok(()) } else { blobs.sync_names() }
}
