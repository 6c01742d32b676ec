//! Whatever takes the editor's place for a while. Only one is on screen at a time.

mod compared;
mod field;
mod find;
mod pager;
mod picker;
mod questions;
mod tasks;
mod viewer;
mod waiting;

pub use compared::Compared;
pub use field::Field;
pub use find::Find;
pub use pager::{Pager, Scroll};
pub use picker::{Picker, Row};
pub use questions::Questions;
pub use tasks::{TAIL_BYTES, Tasks};
pub use viewer::{Page, Viewer};
pub use waiting::Waiting;

use std::ops::Range;

use ratatui::crossterm::event::KeyEvent;
use ratatui::text::Line;
use rutter_tui_input::Editor;
use rutter_tui_view::{Theme, Transcript};

use crate::app::Apply;

pub trait Panel {
    fn key(&mut self, key: KeyEvent, transcript: &mut Transcript) -> Outcome;

    /// Lays the panel out in at most `rows` lines.
    fn sheet(&mut self, width: u16, rows: usize, theme: &Theme) -> Sheet;

    /// `line` is one of its last sheet.
    fn click(&mut self, _line: usize) -> Outcome {
        Outcome::Stay
    }

    fn field(&mut self) -> Option<&mut Editor> {
        None
    }

    /// What the wheel scrolls, if that is not the conversation.
    fn pager(&mut self) -> Option<&mut Pager> {
        None
    }

    /// The panel of background tasks, which the app keeps current.
    fn tasks(&mut self) -> Option<&mut Tasks> {
        None
    }

    /// The row of a list, for one that replaces it.
    fn selected(&self) -> usize {
        0
    }

    fn fills_screen(&self) -> bool {
        false
    }

    fn paste(&mut self, text: &str) {
        self.field().into_iter().for_each(|field| field.paste(text));
    }
}

pub enum Outcome {
    Stay,
    Close,
    /// Close, and then do this.
    Then(Apply),
}

#[derive(Default)]
pub struct Sheet {
    pub title: String,
    pub lines: Vec<Line<'static>>,
    /// The line over which the panel's field is drawn.
    pub field_row: Option<usize>,
    /// Keys and what they do, the most useful first.
    pub hints: Vec<String>,
}

/// The title of an approval or a question, behind the subagent that asks, if one does.
pub fn asked_by(asker: Option<&str>, title: &str) -> String {
    asker.map_or_else(|| title.to_owned(), |asker| format!("{asker} asks: {title}"))
}

/// The stretch of a list that fits in `rows`, with `selected` in view.
pub fn window(selected: usize, count: usize, rows: usize) -> Range<usize> {
    let start = selected.saturating_sub(rows / 2).min(count.saturating_sub(rows));
    start..count.min(start + rows)
}
