//! Which files a rewind restores: only what this session changed, and only where the file is still
//! as the session left it.

use std::collections::{BTreeMap, HashSet};

use rutter_core::event::{
    Conflict, ConflictReason, Entry, Event, FileChange, FileState, Outcome, SessionCreated,
    SessionForked,
};
use rutter_core::id::{CallId, Digest};

const EXECUTE_BITS: u32 = 0o111;
const CUT_OFF: &str = "a call was cut off, and what it changed may be left as it is";
const SHARED: &str = "the session that this one was forked from made some of these changes in the \
    same folder, and is not rewound with them";

/// The changes to files over a stretch of a timeline.
#[derive(Default)]
pub struct Stretch {
    chains: BTreeMap<String, Chain>,
    gaps: Vec<String>,
    /// Calls that were interrupted, and whose changes are not in the log.
    cut_off: HashSet<CallId>,
}

/// One file's changes, from the first to the last.
struct Chain {
    start: Option<FileState>,
    last: FileChange,
    ends_in_rewind: bool,
    conflict: Option<ConflictReason>,
    is_unattributed: bool,
    /// Each content that its changes left, and whether that had been moved in.
    held: Vec<(Digest, bool)>,
}

/// What a rewind needs to know of the world.
pub trait Files {
    /// What is at this path now. Content past `max_bytes` need not be read.
    fn state(&self, path: &str, max_bytes: u64) -> Result<Option<FileState>, ConflictReason>;
    fn is_kept(&self, content: &Digest) -> bool;
}

impl Stretch {
    /// Of those of a timeline's events that took effect after `seq`. What snapshots had lastingly
    /// stopped covering before then is not covered in it either.
    pub fn after(seq: u64, entries: impl Iterator<Item = Entry>) -> Self {
        let (mut stretch, mut workspace) = (Self::default(), None);
        for entry in entries {
            if let Event::SessionCreated(SessionCreated { workspace_id, .. })
            | Event::SessionForked(SessionForked { workspace_id, .. }) = &entry.event
            {
                let earlier = workspace.replace(workspace_id.clone());
                if earlier == workspace && !stretch.chains.is_empty() {
                    stretch.add_gaps(&[SHARED.to_owned()]);
                }
            }
            match &entry.event {
                _ if took_effect_at(&entry) > seq => stretch.add(&entry),
                Event::FilesChanged(earlier) => stretch.add_gaps(&earlier.lasting),
                _ => {}
            }
        }
        stretch
    }

    /// Every file that the whole timeline touches, as it stood after `seq`.
    pub fn files_at(
        seq: u64,
        entries: impl Iterator<Item = Entry>,
    ) -> BTreeMap<String, Option<FileState>> {
        let (mut until, mut since) = (Self::default(), Self::default());
        for entry in entries {
            if took_effect_at(&entry) > seq { &mut since } else { &mut until }.add(&entry);
        }
        let left = until.chains.into_iter().map(|(path, chain)| (path, chain.last.after));
        left.chain(since.chains.into_iter().map(|(path, chain)| (path, chain.start))).collect()
    }

    /// On the user's word, no change in it is another writer's.
    pub fn attribute_all(&mut self) {
        self.chains.values_mut().for_each(|chain| chain.is_unattributed = false);
    }

    /// The changes that take it back, deletions first, and the files that cannot be.
    pub fn reverse(&self, files: &impl Files) -> (Vec<FileChange>, Vec<Conflict>) {
        let (mut changes, mut conflicts) = (BTreeMap::<&str, FileChange>::new(), Vec::new());
        for (path, chain) in &self.chains {
            // A link that stands where its folder stood sorts before it, and may be about to go.
            let mut folders = path.match_indices('/').filter_map(|(end, _)| path.get(..end));
            let is_cleared =
                folders.any(|folder| changes.get(folder).is_some_and(|to| to.after.is_none()));
            let now = if is_cleared { Ok(None) } else { files.state(path, chain.most_bytes()) };
            match now.and_then(|now| chain.reverse(now, files)) {
                Ok(change) => changes.extend(change.map(|change| (path.as_str(), change))),
                Err(reason) => conflicts.push(Conflict { path: path.clone(), reason }),
            }
        }
        self.spare_only_copies(&mut changes, &mut conflicts);
        conflicts.sort_by(|one, other| one.path.cmp(&other.path));
        let mut changes: Vec<_> = changes.into_values().collect();
        // A file may have to make way for a folder, or a folder for a file.
        changes.sort_by_key(|change| change.after.is_some());
        (changes, conflicts)
    }

    /// What a rewind of it does not cover, each in a sentence.
    pub fn uncovered(self) -> Vec<String> {
        let cut_off = (!self.cut_off.is_empty()).then(|| CUT_OFF.to_owned());
        self.gaps.into_iter().chain(cut_off).collect()
    }

    /// Taking back half of a move would destroy a file, so where its source cannot be restored,
    /// whatever holds its content stays.
    fn spare_only_copies(
        &self,
        changes: &mut BTreeMap<&str, FileChange>,
        conflicts: &mut Vec<Conflict>,
    ) {
        let moved_in = self.chains.values().flat_map(Chain::since_moved_in);
        let start_of = |conflict: &Conflict| self.chains.get(&conflict.path)?.first_content();
        let mut stranded: HashSet<_> = conflicts.iter().filter_map(start_of).collect();
        stranded.extend(moved_in);
        while !stranded.is_empty() {
            let holds_one = |path: &&str, change: &mut FileChange| {
                let held = self.chains.get(*path).into_iter().flat_map(|chain| &chain.held);
                let is_replaced = change.before.as_ref().is_some_and(|now| {
                    now.sha256.as_ref() != change.after.as_ref().and_then(|to| to.sha256.as_ref())
                });
                is_replaced && held.into_iter().any(|(content, _)| stranded.contains(content))
            };
            let spared: Vec<_> = changes
                .extract_if(.., holds_one)
                .map(|(_, change)| Conflict { path: change.path, reason: ConflictReason::OnlyCopy })
                .collect();
            stranded = spared.iter().filter_map(start_of).collect();
            conflicts.extend(spared);
        }
    }

    fn add_gaps(&mut self, gaps: &[String]) {
        for gap in gaps {
            if !self.gaps.contains(gap) {
                self.gaps.push(gap.clone());
            }
        }
    }

    fn add(&mut self, entry: &Entry) {
        match &entry.event {
            Event::FilesChanged(changed) => {
                self.add_gaps(&changed.uncovered);
                self.cut_off.retain(|call| changed.id.as_ref() != Some(call));
            }
            Event::ToolCompleted(call) if call.outcome == Outcome::Interrupted => {
                self.cut_off.insert(call.id.clone());
            }
            _ => {}
        }
        for change in entry.event.file_changes() {
            let earlier = self.chains.remove(&change.path);
            let follows_on =
                earlier.as_ref().is_none_or(|chain| chain.accounts_for(change.before.as_ref()));
            let conflict = match &earlier {
                Some(Chain { conflict: Some(reason), .. }) => Some(*reason),
                _ => (!follows_on).then(|| doubt(change.before.as_ref())),
            };
            let is_unattributed =
                change.unattributed || earlier.as_ref().is_some_and(|chain| chain.is_unattributed);
            let (start, mut held) = earlier.map_or_else(
                || (change.before.clone(), Vec::new()),
                |chain| (chain.start, chain.held),
            );
            held.extend(content_of(&change.after).map(|hash| (hash.clone(), change.moved_in)));
            let chain = Chain {
                start,
                held,
                last: change.clone(),
                ends_in_rewind: matches!(entry.event, Event::SessionRewound(_)),
                conflict,
                is_unattributed,
            };
            self.chains.insert(change.path.clone(), chain);
        }
    }
}

impl Chain {
    /// A larger file is none that it knows, so it need not be read.
    fn most_bytes(&self) -> u64 {
        let states = [&self.start, &self.last.before, &self.last.after].into_iter().flatten();
        states.filter(|state| state.sha256.is_some()).map(|state| state.bytes).max().unwrap_or(0)
    }

    fn first_content(&self) -> Option<&Digest> {
        content_of(&self.start)
    }

    fn since_moved_in(&self) -> impl Iterator<Item = &Digest> {
        self.held.iter().skip_while(|(_, is_moved_in)| !is_moved_in).map(|(content, _)| content)
    }

    fn reverse(
        &self,
        now: Option<FileState>,
        files: &impl Files,
    ) -> Result<Option<FileChange>, ConflictReason> {
        let FileChange { path, after, .. } = &self.last;
        let is_start =
            |state: &Option<FileState>| FileState::same(state.as_ref(), self.start.as_ref());
        if is_start(&now) {
            return Ok(None);
        }
        if let Some(reason) =
            self.is_unattributed.then_some(ConflictReason::Unattributed).or(self.conflict)
        {
            return Err(reason);
        }
        if !self.accounts_for(now.as_ref()) {
            return if is_start(after) { Ok(None) } else { Err(doubt(after.as_ref())) };
        }
        // What is there now has to be kept too, or the rewind could not be taken back.
        let is_kept =
            |state: &FileState| state.sha256.as_ref().is_some_and(|hash| files.is_kept(hash));
        if !self.start.iter().chain(&now).all(is_kept) {
            return Err(ConflictReason::NotKept);
        }
        let mut restored = self.start.clone();
        if let (Some(restored), Some(now), Some(left)) = (&mut restored, &now, after)
            && now.mode != left.mode
        {
            // Who may read and write it has been chosen since.
            restored.mode = now.mode & !EXECUTE_BITS | restored.mode & EXECUTE_BITS;
        }
        Ok(Some(FileChange {
            path: path.clone(),
            before: now,
            after: restored,
            ..FileChange::default()
        }))
    }

    /// A rewind is recorded before it writes, so a crash may have left the file as it was.
    fn accounts_for(&self, state: Option<&FileState>) -> bool {
        FileState::same(state, self.last.after.as_ref())
            || self.ends_in_rewind && FileState::same(state, self.last.before.as_ref())
    }
}

/// Empty files are all alike, and nothing is lost with one.
fn content_of(state: &Option<FileState>) -> Option<&Digest> {
    state.as_ref().filter(|state| state.bytes > 0)?.sha256.as_ref()
}

/// Why a file does not match this state: it differs, or the state was never read.
fn doubt(state: Option<&FileState>) -> ConflictReason {
    match state {
        Some(FileState { sha256: None, .. }) => ConflictReason::NotKept,
        _ => ConflictReason::EditedSince,
    }
}

fn took_effect_at(entry: &Entry) -> u64 {
    match &entry.event {
        Event::FilesChanged(changed) => changed.as_of_seq,
        _ => entry.seq,
    }
}
