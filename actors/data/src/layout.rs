//! Finds a sheet's header among its first rows, and tells its rows of data from the rest.

use std::collections::{BTreeMap, HashSet};

use rutter_core::text::one_line;

use crate::read::Row;
use crate::values::{Decimal, Order, date, number};

/// How many rows that hold anything the header is looked for in.
pub const OPENING_ROWS: usize = 40;
const NAME_CHARS: usize = 120;
/// SQLite's own names for a row's number, which a column would hide.
const RESERVED: [&str; 1] = ["_rowid_"];

#[derive(Default)]
pub struct Layout {
    /// How many rows that hold anything come before the data.
    pub skipped: usize,
    pub header: Vec<String>,
    pub note: Option<String>,
}

impl Layout {
    pub fn of(opening: &[Row]) -> Self {
        let Some((width, _)) = commonest(opening.iter().map(extent)) else {
            return Self::default();
        };
        let is_full = |row: &Row| {
            extent(row) >= width
                && filled(row) * 2
                    >= width.min(extent(row) - indent(row))
                        + usize::from(width > 1 && filled(row) == 1) * width
        };
        let first = opening.iter().position(is_full).unwrap_or(0);
        let above = first
            .checked_sub(1)
            .filter(|above| filled(&opening[*above]) > 1 && !is_data(&opening[*above]));
        let place = if is_data(&opening[first]) { above } else { Some(first) };
        let title = |rows: usize| {
            (rows > 0).then(|| {
                format!(
                    "What stands above the table was skipped: {:?}.",
                    one_line(&opening[0].trimmed().collect::<Vec<_>>().join(" "), 60)
                )
            })
        };
        match place {
            Some(place) => Self {
                skipped: place + 1,
                header: opening[place]
                    .trimmed()
                    .take(extent(&opening[place]))
                    .map(str::to_owned)
                    .collect(),
                note: title(place),
            },
            None => {
                let note = format!(
                    "{} The first row looks like data, so the columns are numbered.",
                    title(first).unwrap_or_default()
                );
                Self { skipped: first, header: Vec::new(), note: Some(note.trim().to_owned()) }
            }
        }
    }

    /// As where exports were joined, or pages were printed.
    pub fn is_header_again(&self, row: &Row) -> bool {
        self.header.len() > 1
            && row.cells.len() >= self.header.len()
            && row
                .trimmed()
                .zip(&self.header)
                .all(|(cell, name)| cell.trim_start_matches('\u{feff}').eq_ignore_ascii_case(name))
    }
}

/// Each is unlike the others, whatever their letter case.
pub fn unique_names(wanted: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut taken: HashSet<_> = RESERVED.map(str::to_owned).into();
    let name = |wanted: String| {
        let base = one_line(
            &wanted
                .split(|letter: char| letter.is_whitespace() || letter.is_control())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" "),
            NAME_CHARS,
        );
        let mut candidates =
            [base.clone()].into_iter().chain((2..).map(|number| format!("{base}_{number}")));
        candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    wanted.into_iter().map(name).collect()
}

/// With how often it occurs. Of equals, the greatest.
pub fn commonest(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}

pub fn filled(row: &Row) -> usize {
    row.trimmed().filter(|cell| !cell.is_empty()).count()
}

fn extent(row: &Row) -> usize {
    row.trimmed()
        .enumerate()
        .filter(|(_, cell)| !cell.is_empty())
        .last()
        .map_or(0, |(index, _)| index + 1)
}

fn indent(row: &Row) -> usize {
    row.trimmed().take_while(|cell| cell.is_empty()).count()
}

/// A header may well name years, or a series of dates.
fn is_data(row: &Row) -> bool {
    let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year));
    let is_number = |cell: &str| {
        [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| number(cell, decimal).is_some())
    };
    row.trimmed().any(|cell| is_number(cell) && !is_year(cell))
        || row.trimmed().next().is_some_and(|cell| date(cell, Order::DayFirst).is_some())
}
