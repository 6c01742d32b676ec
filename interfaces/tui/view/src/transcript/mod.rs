//! The scrolling conversation. Only what is on the screen is ever laid out, and a place in it is
//! an entry and a row of that entry, so that nothing that happens elsewhere can move it.

mod draw;
mod layout;
mod live;
mod search;
mod selection;
mod viewport;

use ratatui::layout::Rect;
use rutter_core::id::{AttemptId, Digest};
use rutter_core::protocol::Messages;
use rutter_core::time::Timestamp;
use rutter_core::view::{TaskView, TranscriptItem, TranscriptMessage};

use self::layout::Entry;
use self::live::Reply;
use self::search::Search;
pub use self::search::{Direction, SearchStatus};
use self::selection::Selection;
use crate::entry::{Content, Fold, Note};
use crate::theme::Theme;
use crate::thumbnail::Thumbnails;

/// Older messages are wanted when fewer entries than this are above the screen.
const NEAR_TOP: usize = 10;

#[derive(Default)]
pub struct Transcript {
    /// The settled entries, then the live ones: reasoning, an answer and running calls.
    entries: Vec<Entry>,
    settled: usize,
    /// The `seq` of the oldest and newest items.
    loaded: Option<(u64, u64)>,
    has_more: bool,
    compacted_through: u64,
    reply: Option<Reply>,
    /// The last request whose live text was replaced or discarded.
    ended_attempt: Option<AttemptId>,
    /// How new entries start out.
    default_fold: Fold,
    thumbnails: Thumbnails,
    screen: Option<Screen>,
    /// The first row on the screen.
    top: Place,
    /// How much of its entry's text is above `top`, remembered from one resize to the next.
    text_above_top: Option<usize>,
    is_scrolled: bool,
    selection: Option<Selection>,
    search: Option<Search>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    entry: usize,
    row: usize,
}

/// What the last frame was drawn with. Keys and the mouse act on that frame.
struct Screen {
    area: Rect,
    theme: Theme,
    now: Timestamp,
    /// Counts changes of width or theme, each of which outdates every layout.
    generation: u64,
}

impl Transcript {
    /// Starts again from a snapshot.
    pub fn reset(&mut self, messages: Messages) {
        let Self { screen, default_fold, thumbnails, .. } = std::mem::take(self);
        *self = Self { screen, default_fold, thumbnails, ..Self::default() };
        self.prepend(messages);
    }

    /// Appends a message, in place of the live text or running call that it concludes.
    pub fn push(&mut self, item: TranscriptItem) {
        let TranscriptItem { seq, message, .. } = item;
        self.loaded = Some((self.loaded.map_or(seq, |(oldest, _)| oldest), seq));
        let is_reply = matches!(message, TranscriptMessage::Assistant { .. });
        let call = match &message {
            TranscriptMessage::Tool { call_id, .. } => self.running(call_id),
            _ => None,
        };
        for content in Content::of(message) {
            let live = match content {
                Content::Thought(_) => self.live_reasoning(),
                Content::Answer(_) => self.live_answer(),
                _ => call,
            };
            self.settle(Entry::new(content, Some(seq), self.default_fold), live);
        }
        if is_reply {
            self.end_reply();
        }
    }

    /// Adds the messages before the oldest one, without moving the view.
    pub fn prepend(&mut self, older: Messages) {
        let mut entries: Vec<Entry> = Vec::new();
        let known_from = self.loaded.map_or(u64::MAX, |(oldest, _)| oldest);
        let was_empty = self.entries.is_empty();
        for item in older.items.into_iter().filter(|item| item.seq < known_from) {
            let seq = item.seq;
            let (oldest, newest) = self.loaded.unwrap_or((seq, seq));
            self.loaded = Some((oldest.min(seq), newest.max(seq)));
            if item.compacted {
                self.compacted_through = self.compacted_through.max(seq);
            }
            for content in Content::of(item.message) {
                let mut entry = Entry::new(content, Some(seq), self.default_fold);
                if !entries.last_mut().is_some_and(|last| last.absorb(&mut entry)) {
                    entries.push(entry);
                }
            }
        }
        let added = entries.len();
        self.entries.splice(..0, entries);
        self.settled += added;
        self.has_more = older.has_more;
        if !was_empty {
            self.move_places(|place| place.entry += added);
        }
        self.mark_compacted(self.compacted_through);
    }

    /// The `seq` to load messages before, once the view nears the top of those that are here.
    pub fn wants_older(&self) -> Option<u64> {
        let is_near = self.top.entry < NEAR_TOP && self.screen.is_some();
        let was_drawn = self.is_scrolled || self.entries.last().is_none_or(Entry::is_laid_out);
        self.loaded.filter(|_| self.has_more && is_near && was_drawn).map(|(oldest, _)| oldest)
    }

    /// Draws a rule under the messages that the model now knows only from a summary.
    pub fn mark_compacted(&mut self, through: u64) {
        self.compacted_through = through;
        let is_rule = |entry: &Entry| matches!(entry.content, Content::Compacted);
        let is_covered = |entry: &Entry| entry.seq.is_some_and(|seq| seq <= through);
        let Some(last) = self.entries.iter().rposition(is_covered).filter(|_| through > 0) else {
            return;
        };
        let old = self.entries.iter().position(is_rule);
        if old != Some(last + 1) {
            self.insert(last + 1, Entry::new(Content::Compacted, None, Fold::Closed));
            self.settled += 1;
            if let Some(old) = old {
                self.remove(if old > last { old + 1 } else { old });
            }
        }
    }

    pub fn note(&mut self, note: Note) {
        self.settle(Entry::new(Content::Note(note), None, Fold::Closed), None);
    }

    /// The images on the screen that should be fetched. Each is named once.
    pub fn wanted_images(&mut self) -> Vec<Digest> {
        if !self.screen.as_ref().is_some_and(|screen| screen.theme.draws_images()) {
            return Vec::new();
        }
        let places = self.visible();
        let entries = places.chunk_by(|one, next| one.entry == next.entry);
        let images = entries.flat_map(|rows| self.entries[rows[0].entry].content.images());
        let new = images.filter(|image| self.thumbnails.request(&image.hash));
        new.map(|image| image.hash.clone()).collect()
    }

    /// An image that cannot be decoded keeps just its caption.
    pub fn set_image(&mut self, hash: Digest, bytes: &[u8]) {
        for entry in &mut self.entries {
            if entry.content.images().iter().any(|image| image.hash == hash) {
                entry.outdate();
            }
        }
        self.thumbnails.insert(hash, bytes, self.screen.as_ref().map(|screen| &screen.theme));
    }

    /// What the terminal must be sent before the next frame, to paint the images in it.
    pub fn take_uploads(&mut self) -> String {
        std::mem::take(&mut self.thumbnails.uploads)
    }

    /// Makes each call that started one of these tasks say how that task stands now.
    pub fn show_tasks(&mut self, tasks: &[TaskView]) {
        for task in tasks {
            self.entries.iter_mut().rev().any(|entry| {
                let is_its_call = entry.content.show_task(task);
                if is_its_call {
                    entry.outdate();
                }
                is_its_call
            });
        }
    }

    /// The Markdown of the last finished reply that had any text.
    pub fn last_answer(&self) -> Option<&str> {
        self.entries[..self.settled].iter().rev().find_map(|entry| match &entry.content {
            Content::Answer(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Adds a settled entry. A place in the live entry that it replaces stays in it.
    fn settle(&mut self, mut entry: Entry, live: Option<usize>) {
        if let Some(live) = live.filter(|live| self.entries[*live].fold.is_open()) {
            entry.fold = self.entries[live].fold;
        }
        let previous = self.settled.checked_sub(1).map(|last| &mut self.entries[last]);
        if previous.is_some_and(|previous| previous.absorb(&mut entry)) {
            return live.into_iter().for_each(|live| self.remove(live));
        }
        let index = self.settled;
        self.insert(index, entry);
        self.settled += 1;
        if let Some(live) = live.map(|live| live + 1) {
            self.move_places(|place| {
                if place.entry == live {
                    place.entry = index;
                }
            });
            self.remove(live);
        }
    }

    fn insert(&mut self, index: usize, entry: Entry) {
        if index < self.entries.len() {
            self.move_places(|place| place.entry += usize::from(place.entry >= index));
        }
        self.entries.insert(index, entry);
    }

    fn remove(&mut self, index: usize) {
        self.entries.remove(index);
        self.settled -= usize::from(index < self.settled);
        self.move_places(|place| {
            if place.entry == index {
                place.row = 0;
            }
            place.entry -= usize::from(place.entry > index);
        });
    }

    /// Keeps every remembered place on its entry when entries come or go.
    fn move_places(&mut self, shift: impl Fn(&mut Place)) {
        shift(&mut self.top);
        self.selection.iter_mut().flat_map(Selection::places).for_each(&shift);
        self.search.iter_mut().flat_map(Search::places).for_each(&shift);
    }
}
