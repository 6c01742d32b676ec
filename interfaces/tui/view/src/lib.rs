//! Draws a conversation in a terminal. It does no I/O and reads no clock.
//!
//! Text from anywhere becomes cells only through the `row` module, which removes whatever could
//! drive the terminal and never exceeds the width that it is given.

mod block;
mod compare;
mod entry;
mod format;
mod goal;
mod highlight;
mod markdown;
mod picture;
mod proof;
mod rewind;
mod row;
mod subagents;
mod text;
mod theme;
mod thumbnail;
mod todos;
mod transcript;

pub use block::ui_block;
pub use compare::{ComparisonLayout, comparison};
pub use entry::{Note, plain};
pub use format::{count, duration, line_counts, tool_title};
pub use goal::goal_bar;
pub use markdown::markdown;
pub use proof::{criterion_mark, proof_card};
pub use rewind::rewind_plan;
pub use row::{clip, wrap};
pub use subagents::{subagent_facts, subagent_row, subagent_tally};
pub use text::{clean, reveal_name};
pub use theme::{Charset, DiffSide, Glyphs, Palette, Syntax, Theme};
pub use todos::todos;
pub use transcript::{Direction, SearchStatus, Transcript};
