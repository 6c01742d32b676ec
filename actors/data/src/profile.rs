//! Learns what a column holds from all of its cells. Where two readings differ and nothing tells
//! which is meant, the column stays text and a note says so.

use std::collections::HashSet;

use jiff::civil::Date;
use rutter_core::dataset::{Column, ColumnKind};
use rutter_core::text::one_line;

use crate::values::{Decimal, Order, date, number, stands_for_nothing};

const MOST_DISTINCT: usize = 50;
const EXAMPLE_CHARS: usize = 40;
const DECIMALS: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Number(Decimal),
    Date(Order),
    Text,
}

#[derive(Default)]
pub struct Profile {
    filled: u64,
    /// Cells such as `N/A`.
    placeholders: u64,
    numbers: Rivals<f64>,
    dates: Rivals<Date>,
    unit: Option<char>,
    has_fractions: [bool; 2],
    /// Cells that are numbers, before the first that is not.
    numeric_run: u64,
    first_text: Option<String>,
    distinct: HashSet<String>,
}

/// Two ways to read the same cells.
struct Rivals<T> {
    is_possible: [bool; 2],
    ranges: [Option<(T, T)>; 2],
    /// A cell on which they differ.
    disputed: Option<String>,
}

/// What the columns that are beyond doubt say of the others.
#[derive(Clone, Copy)]
pub struct Habits {
    decimal: Option<usize>,
    order: Option<usize>,
    may_group_with_points: bool,
}

impl Profile {
    pub fn take(&mut self, text: &str, is_number: bool) {
        self.filled += 1;
        if self.distinct.len() <= MOST_DISTINCT && !self.distinct.contains(text) {
            self.distinct.insert(text.to_owned());
        }
        if stands_for_nothing(text) {
            return self.placeholders += 1;
        }
        if self.numbers.is_open() {
            self.take_number(text, is_number);
        }
        if self.dates.is_open() {
            let day = |index: usize| date(text, ORDERS[index]).map(|(day, _)| day);
            let first = day(0);
            self.dates.take(
                text,
                [
                    first,
                    if text.as_bytes().get(4) == Some(&b'-')
                        && text.as_bytes()[..4].iter().all(u8::is_ascii_digit)
                    {
                        first
                    } else {
                        day(1)
                    },
                ],
            );
        }
    }

    fn take_number(&mut self, text: &str, is_number: bool) {
        let read = |index: usize| match is_number {
            true => number(text, Decimal::Point).or_else(|| {
                text.parse().ok().filter(|_| text.contains(['.', 'e'])).map(|value| (value, None))
            }),
            false => self.numbers.is_possible[index].then(|| number(text, DECIMALS[index]))?,
        };
        let mut found = [read(0), read(1)];
        if let Some(unit) = found.iter().flatten().find_map(|(_, unit)| *unit)
            && *self.unit.get_or_insert(unit) != unit
        {
            found = [None, None];
        }
        let values = found.map(|found| found.map(|(value, _)| value));
        self.has_fractions.iter_mut().zip(values).for_each(|(has, value)| {
            *has |= value.is_some_and(|value| value.fract() != 0.0 || value.abs() >= 1e15)
        });
        self.numbers.take(text, values);
        match self.numbers.is_open() {
            true => self.numeric_run += 1,
            false => self.first_text = Some(one_line(text, EXAMPLE_CHARS)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.filled == 0
    }

    pub fn conclude(
        &self,
        name: String,
        rows: u64,
        habits: Habits,
    ) -> (Column, Reading, Option<String>) {
        let distinct =
            Some(self.distinct.len() as u64).filter(|count| *count <= MOST_DISTINCT as u64);
        let text = Column { name, empty: rows - self.filled, distinct, ..Column::default() };
        let as_text = |note: Option<String>| {
            (
                text.clone(),
                Reading::Text,
                note.map(|note| format!("{:?} is kept as text: {note}.", text.name)),
            )
        };
        if self.filled == self.placeholders {
            return as_text(None);
        }
        // A point is decimal unless the file gives cause for doubt.
        let has_comma = self.numbers.disputed.as_ref().is_some_and(|cell| cell.contains(','));
        let usual = (!has_comma && !habits.may_group_with_points).then_some(0);
        let (kind, reading, range) = match (
            self.numbers.winner(habits.decimal.or(usual)),
            self.dates.winner(habits.order),
        ) {
            (Ok(Some(index)), _) => {
                let kind = if self.has_fractions[index] {
                    ColumnKind::Number
                } else {
                    ColumnKind::Integer
                };
                (kind, Reading::Number(DECIMALS[index]), self.numbers.range(index))
            }
            (Err(cell), _) => {
                return as_text(Some(format!(
                    "in {cell:?} the mark could be decimal or part thousands, and no other cell tells"
                )));
            }
            (_, Ok(Some(index))) => {
                (ColumnKind::Date, Reading::Date(ORDERS[index]), self.dates.range(index))
            }
            (_, Err(cell)) => {
                return as_text(Some(format!(
                    "in {cell:?} the day or the month could be first, and no other cell tells"
                )));
            }
            _ => {
                let is_code = |cell: &&String| cell.bytes().all(|byte| byte.is_ascii_digit());
                let stray =
                    self.first_text.as_ref().filter(|cell| self.numeric_run > 0 && !is_code(cell));
                return as_text(stray.map(|cell| format!("it has numbers, and also {cell:?}")));
            }
        };
        let note = (self.placeholders > 0)
            .then(|| format!("In {:?}, cells such as N/A count as empty.", text.name));
        let unit = self.unit.filter(|_| kind.is_numeric()).map(String::from);
        (Column { kind, unit, range, empty: text.empty + self.placeholders, ..text }, reading, note)
    }
}

impl Habits {
    pub fn of(profiles: &[Profile], may_group_with_points: bool) -> Self {
        let agreed = |sure: Vec<usize>| {
            sure.first().copied().filter(|first| sure.iter().all(|other| other == first))
        };
        Self {
            decimal: agreed(profiles.iter().filter_map(|profile| profile.numbers.sole()).collect()),
            order: agreed(profiles.iter().filter_map(|profile| profile.dates.sole()).collect()),
            may_group_with_points,
        }
    }
}

impl<T> Default for Rivals<T> {
    fn default() -> Self {
        Self { is_possible: [true; 2], ranges: [None, None], disputed: None }
    }
}

impl<T: Copy + PartialOrd + ToString> Rivals<T> {
    fn is_open(&self) -> bool {
        self.is_possible != [false; 2]
    }

    fn take(&mut self, text: &str, readings: [Option<T>; 2]) {
        for (index, reading) in readings.into_iter().enumerate() {
            self.is_possible[index] &= reading.is_some();
            let Some(value) = reading else { continue };
            let (least, most) = self.ranges[index].get_or_insert((value, value));
            (*least, *most) = (
                if value < *least { value } else { *least },
                if value > *most { value } else { *most },
            );
        }
        if self.disputed.is_none() && readings[0] != readings[1] {
            self.disputed = Some(one_line(text, EXAMPLE_CHARS));
        }
    }

    fn sole(&self) -> Option<usize> {
        (self.is_possible[0] != self.is_possible[1]).then_some(usize::from(self.is_possible[1]))
    }

    /// The error is a cell that could mean either.
    fn winner(&self, habit: Option<usize>) -> Result<Option<usize>, &str> {
        match (&self.disputed, self.is_possible) {
            (None, [true, true]) => Ok(Some(0)),
            (Some(cell), [true, true]) => habit.map(Some).ok_or(cell),
            _ => Ok(self.sole()),
        }
    }

    fn range(&self, index: usize) -> Vec<String> {
        self.ranges[index]
            .iter()
            .flat_map(|(least, most)| [least.to_string(), most.to_string()])
            .collect()
    }
}
