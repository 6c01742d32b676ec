//! Text whose cells are parted by commas, semicolons, tabs or bars.

use std::io::Read;

use csv::{Reader, ReaderBuilder};

use super::text::Text;
use super::{Row, Source, Visit, describe};
use crate::layout::commonest;
use crate::values::{Decimal, number};

const SAMPLE_ROWS: usize = 200;
/// A row that a sound file ends with, unless a quote has swallowed it.
const END: &str = "\u{4}";
/// Asking the file where it is costs a system call.
const ROWS_PER_REPORT: u64 = 4_096;

pub struct Delimited {
    text: Text,
    delimiter: u8,
}

impl Delimited {
    pub fn open(text: Text) -> Result<Self, String> {
        Ok(Self { delimiter: delimiter_of(&text.start()?), text })
    }
}

impl Source for Delimited {
    fn read(&mut self, _: usize, visit: Visit) -> Result<(), String> {
        let end = format!("\n{END}");
        let mut rows = reader(self.text.reader()?.chain(end.as_bytes()), self.delimiter);
        let (mut row, mut share) = (Row::default(), 0.0);
        while rows.read_record(&mut row.cells).map_err(describe)? {
            let (line, number) = row.cells.position().map_or((0, 0), |at| (at.line(), at.record()));
            if row.cells.as_slice() == END {
                continue;
            } else if row.cells.as_slice().ends_with(&end) {
                return Err(format!("a quote on line {line} is never closed; close or remove it"));
            } else if number % ROWS_PER_REPORT == 0 {
                share = self.text.share_read();
            }
            visit(&row, share)?;
        }
        Ok(())
    }

    fn may_group_with_points(&self) -> bool {
        self.delimiter == b';'
    }

    fn notes(&self) -> Vec<String> {
        self.text.notes()
    }
}

/// The one that parts the most rows into the same number of cells.
pub fn delimiter_of(start: &str) -> u8 {
    let mut lines = start.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_lone_name = lines.next().is_some_and(|first| !first.contains([',', ';', '\t', '|']));
    if is_lone_name
        && start.contains(',')
        && lines.take(SAMPLE_ROWS).all(|line| number(line, Decimal::Comma).is_some())
    {
        return b';';
    }
    let evenness = |delimiter: &u8| {
        let rows = reader(start.as_bytes(), *delimiter).into_records().flatten().take(SAMPLE_ROWS);
        commonest(rows.map(|row| row.len()).filter(|width| *width > 1)).map(|(_, rows)| rows)
    };
    // Of equals the last wins, and commas are the likeliest to be part of a cell.
    let best = b",|;\t"
        .iter()
        .filter(|delimiter| evenness(delimiter).is_some())
        .max_by_key(|delimiter| evenness(delimiter));
    let lines = start.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_ROWS).count();
    // In a single column, a few cells may hold any of them.
    let is_stray = |delimiter: &&u8| {
        is_lone_name
            && evenness(delimiter).is_some_and(|rows| rows * 3 < lines)
            && !start.contains('"')
    };
    best.map_or(b',', |delimiter| if is_stray(&delimiter) { 0 } else { *delimiter })
}

fn reader<R: Read>(text: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(64 << 10)
        .from_reader(text)
}
