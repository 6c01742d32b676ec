//! The Context Governor: it replaces outdated results with stubs.
//!
//! A stub breaks the cached prefix from its place on, so they are put in by the batch, and only once
//! they save more than they leave to be sent afresh.

mod invariants;
mod outdated;
mod report;

use std::collections::BTreeMap;

pub use invariants::Invariants;
pub use report::PrefixSize;

use super::note::Note;
use super::{Session, estimate};
use crate::event::{ContextGoverned, ElisionReason, GovernorMode, Stub};
use crate::protocol::ElisionState;

pub const POLICY_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Governor {
    pub mode: GovernorMode,
    /// A result stays whole until this many replies have followed it.
    pub min_age_turns: usize,
    pub min_batch_tokens: u64,
    pub max_invariant_chars: usize,
}

/// Whether the cache is worth keeping.
#[derive(Clone, Copy, PartialEq)]
pub enum Pressure {
    Usual,
    /// The alternative is a compaction, which costs all of it.
    OutOfRoom,
}

impl Governor {
    /// The batch that is due before the next request, if one is.
    pub fn batch(
        &self,
        session: &Session,
        prefix_tokens: u64,
        pressure: Pressure,
    ) -> Option<ContextGoverned> {
        if self.mode == GovernorMode::Off {
            return None;
        }
        let (conversation, mut found) = (&session.conversation, self.outdated(session));
        let (messages, notes) = (conversation.messages(), conversation.notes());
        // In shadow, earlier batches count as if they had been carried out.
        let in_shadow = |note: &Note| {
            let elided = note.result()?.elided.as_ref()?;
            (self.mode == GovernorMode::Shadow && elided.state == ElisionState::Shadow)
                .then_some(elided.tokens_saved)
        };
        found.retain(|(index, _)| in_shadow(&notes[*index]).is_none());
        let total: u64 = found.iter().map(|(_, stub)| stub.tokens_saved).sum();
        if found.is_empty() || (total < self.min_batch_tokens && pressure == Pressure::Usual) {
            return None;
        }

        // The batch reaches as far back as still pays: one early stub need not cost the whole cache.
        let mut end = notes.iter().rposition(|note| *note == Note::Reply).unwrap_or(0);
        let (mut cached, mut saved, mut best) = (0u64, 0, None);
        for (place, (index, stub)) in found.iter().enumerate().rev() {
            let stretch = *index..end.max(*index);
            let shadowed: u64 = notes[stretch.clone()].iter().filter_map(in_shadow).sum();
            cached += estimate(&messages[stretch]).saturating_sub(shadowed);
            (saved, end) = (saved + stub.tokens_saved, *index);
            let uncached = cached.saturating_sub(saved);
            if pressure == Pressure::OutOfRoom
                || (saved >= self.min_batch_tokens && saved >= uncached)
            {
                best = Some((place, saved, uncached));
            }
        }
        let (first, tokens_saved, tokens_uncached) = best?;
        let stubs: Vec<Stub> = found.into_iter().skip(first).map(|(_, stub)| stub).collect();
        let tokens_before = conversation
            .tokens(prefix_tokens)
            .saturating_sub(notes.iter().filter_map(in_shadow).sum());
        let count = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        Some(ContextGoverned {
            policy_version: POLICY_VERSION,
            mode: self.mode,
            request: session.run.as_ref().map_or(0, |run| run.stats.turns) + 1,
            messages: count(messages.len()),
            segments: count(messages.len() + 2),
            elided: count(stubs.len()),
            by_reason: tally(stubs.iter().map(|stub| stub.reason)),
            tokens_before,
            tokens_after: tokens_before.saturating_sub(tokens_saved),
            tokens_saved,
            tokens_uncached,
            stubs,
        })
    }
}

fn tally(reasons: impl Iterator<Item = ElisionReason>) -> BTreeMap<String, u32> {
    let mut counts = BTreeMap::new();
    for reason in reasons {
        let name = serde_json::to_value(reason).unwrap_or_default();
        *counts.entry(name.as_str().unwrap_or_default().to_owned()).or_default() += 1;
    }
    counts
}
