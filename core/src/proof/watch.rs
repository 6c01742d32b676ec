//! Tells whether a criterion's scope still holds what it did when the criterion was settled. This
//! finds the changes that no call of the session made, such as those from the user's editor.

use std::collections::BTreeMap;
use std::path::Path;

use super::fold::describe_changes;
use super::{Criterion, Proof};
use crate::event::{Entry, Event, Judgement, ScopeChanged, ScopeSeen};
use crate::id::{CriterionId, Digest};
use crate::time::Timestamp;

/// A file as it is now.
pub struct FileMark {
    /// From the workspace.
    pub path: String,
    /// Differs if its content does.
    pub mark: [u8; 32],
    pub changed_at: Timestamp,
}

/// A criterion whose evidence or judgement is still taken to be fresh.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeWatch {
    pub id: CriterionId,
    pub criterion: Criterion,
    settled: Settled,
}

#[derive(Clone, Debug, PartialEq)]
struct Settled {
    seq: u64,
    at: Timestamp,
    fingerprint: Option<Digest>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watches(BTreeMap<CriterionId, Settled>);

impl Watches {
    pub fn apply(&mut self, entry: &Entry) {
        let settled = Settled { seq: entry.seq, at: entry.at, fingerprint: None };
        match &entry.event {
            Event::EvidenceRecorded(recorded) => {
                self.0.insert(recorded.0.criterion_id.clone(), settled);
            }
            Event::CriterionJudged(judged)
                if matches!(judged.judgement, Judgement::Accept | Judgement::Reject) =>
            {
                self.0.insert(judged.criterion_id.clone(), settled);
            }
            Event::ScopeSeen(seen) => {
                if let Some(settled) = self.0.get_mut(&seen.criterion_id) {
                    settled.fingerprint = Some(seen.tree_fingerprint.clone());
                }
            }
            Event::CriterionRemoved(removed) => _ = self.0.remove(&removed.criterion_id),
            _ => {}
        }
    }

    /// A criterion about a file needs none, since the file is simply checked again.
    pub fn of(&self, proof: &Proof) -> Vec<ScopeWatch> {
        let watched = proof
            .criteria
            .iter()
            .filter(|state| state.can_go_stale() && !state.criterion.verifier.is_about_file());
        let watches = watched.filter_map(|state| {
            let settled = self.0.get(&state.criterion_id)?.clone();
            Some(ScopeWatch {
                id: state.criterion_id.clone(),
                criterion: state.criterion.clone(),
                settled,
            })
        });
        watches.collect()
    }
}

impl ScopeWatch {
    /// Whether its scope has yet to be looked at for the first time.
    pub fn is_new(&self) -> bool {
        self.settled.fingerprint.is_none()
    }

    /// What there is to record, if anything. `files` are in a fixed order, and absent if the
    /// workspace could not be read.
    pub fn compare(&self, files: Option<&[FileMark]>, now: Timestamp) -> Option<Event> {
        let criterion_id = self.id.clone();
        let Some(files) = files else {
            let cause = "its scope could not be read again".to_owned();
            return (!self.is_new()).then(|| ScopeChanged { criterion_id, cause }.into());
        };
        let covers = self.criterion.coverage();
        let (mut tree, mut newer) = (Vec::new(), Vec::new());
        for file in files.iter().filter(|file| covers(Path::new(&file.path))) {
            tree.extend_from_slice(&[file.path.as_bytes(), b"\0", &file.mark].concat());
            // A time still to come is from another machine's clock, and tells nothing.
            if self.settled.at < file.changed_at && file.changed_at <= now {
                newer.push(Path::new(&file.path));
            }
        }
        let tree_fingerprint = Digest::of(tree);
        let cause = match (&self.settled.fingerprint, describe_changes(&newer)) {
            (Some(known), _) if *known == tree_fingerprint => return None,
            (None, None) => return Some(ScopeSeen { criterion_id, tree_fingerprint }.into()),
            (_, Some(cause)) => cause,
            (Some(_), None) => "files in its scope were changed or deleted".to_owned(),
        };
        Some(ScopeChanged { criterion_id, cause }.into())
    }
}
