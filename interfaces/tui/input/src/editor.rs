//! The text being written. It holds no control but line ends and tabs, and every change to it goes
//! through `edit`, so every change can be undone.

mod draft;
mod keys;
#[cfg(test)]
mod tests;
mod view;

use std::mem;
use std::ops::Range;

use crate::text::without_controls;
use draft::Draft;
pub use view::EditorStyles;

/// A paste beyond either of these is shown as a marker.
const MAX_PASTE_LINES: usize = 10;
const MAX_PASTE_CHARACTERS: usize = 1000;
const MAX_UNDO_STEPS: usize = 200;
const MAX_UNDO_BYTES: usize = 16 << 20;

#[derive(Clone, Default)]
pub struct Editor {
    kind: Kind,
    draft: Draft,
    earlier: Vec<Draft>,
    undone: Vec<Draft>,
    killed: Draft,
    last_step: Step,
    pastes: usize,
    /// As last drawn.
    width: Option<u16>,
    /// In rows for a message, and otherwise in columns.
    scroll: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Message,
    SingleLine,
    Masked,
}

/// What was just done, since a step of the same kind continues it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Step {
    Typing,
    Deleting,
    Killing,
    /// The column is the one aimed at, which a short row in between does not change.
    Vertical {
        column: usize,
    },
    #[default]
    Other,
}

impl Editor {
    /// A field that has no line ends and no markers, and scrolls sideways.
    pub fn single_line() -> Self {
        Self { kind: Kind::SingleLine, ..Self::default() }
    }

    /// A single line that is drawn as asterisks.
    pub fn masked() -> Self {
        Self { kind: Kind::Masked, ..Self::default() }
    }

    pub fn has_lines(&self) -> bool {
        self.kind == Kind::Message
    }

    /// The text, with its markers expanded.
    pub fn text(&self) -> String {
        self.draft.expanded()
    }

    pub fn is_empty(&self) -> bool {
        self.draft.text.is_empty()
    }

    /// With markers as their labels.
    pub fn before_cursor(&self) -> &str {
        &self.draft.text[..self.draft.cursor]
    }

    pub fn insert(&mut self, text: &str) {
        self.replace_before_cursor(0, text);
    }

    /// A character or a marker that `bytes` would split is replaced whole.
    pub fn replace_before_cursor(&mut self, bytes: usize, with: &str) {
        let cursor = self.draft.cursor;
        let start = self.draft.floor(cursor.saturating_sub(bytes));
        self.edit(start..cursor, &Draft::plain(self.admit(with)), Step::Other);
    }

    /// Inserts in one step; a long paste as a marker.
    pub fn paste(&mut self, text: &str) {
        let text = self.admit(text);
        let (lines, characters) = (text.lines().count(), text.chars().count());
        let is_long = lines > MAX_PASTE_LINES || characters > MAX_PASTE_CHARACTERS;
        let pasted = if is_long && self.kind == Kind::Message {
            self.pastes += 1;
            let size = match lines {
                1 => format!("{characters} characters"),
                _ => format!("+{lines} lines"),
            };
            Draft::marker(format!("[paste #{} {size}]", self.pastes), &text)
        } else {
            Draft::plain(text)
        };
        self.edit(self.draft.cursor..self.draft.cursor, &pasted, Step::Other);
    }

    /// Turns the marker at or nearest before the cursor into its text. False if there is none.
    pub fn expand_paste(&mut self) -> bool {
        let Some((label, content)) = self.draft.nearest_marker() else { return false };
        let beyond = self.draft.cursor.saturating_sub(label.end);
        self.edit(label, &Draft::plain(content.to_owned()), Step::Other);
        self.draft.cursor += beyond;
        true
    }

    /// Leaves the cursor at the end.
    pub fn set_text(&mut self, text: &str) {
        self.edit(0..self.draft.text.len(), &Draft::plain(self.admit(text)), Step::Other);
    }

    /// Returns the text and clears it. Undo brings it back.
    pub fn take(&mut self) -> String {
        let text = self.text();
        self.set_text("");
        text
    }

    fn admit(&self, text: &str) -> String {
        let text = without_controls(text);
        match self.kind {
            Kind::Message => text,
            _ => text.trim_matches('\n').replace(['\n', '\t'], " "),
        }
    }

    fn edit(&mut self, range: Range<usize>, with: &Draft, step: Step) {
        if range.is_empty() && with.text.is_empty() {
            return;
        }
        if step != self.last_step || !matches!(step, Step::Typing | Step::Deleting) {
            self.remember();
        }
        self.undone.clear();
        self.last_step = step;
        self.draft.splice(range, with);
    }

    fn remember(&mut self) {
        let mut bytes = 0;
        let affordable = self.earlier.iter().rev().take(MAX_UNDO_STEPS).take_while(|draft| {
            bytes += draft.text.len();
            bytes <= MAX_UNDO_BYTES
        });
        let forgotten = self.earlier.len() - affordable.count();
        self.earlier.drain(..forgotten);
        self.earlier.push(self.draft.clone());
    }

    fn undo(&mut self) {
        if let Some(draft) = self.earlier.pop() {
            self.undone.push(mem::replace(&mut self.draft, draft));
        }
        self.last_step = Step::Other;
    }

    fn redo(&mut self) {
        if let Some(draft) = self.undone.pop() {
            self.earlier.push(mem::replace(&mut self.draft, draft));
        }
        self.last_step = Step::Other;
    }
}
