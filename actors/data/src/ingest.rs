//! Reads a file's sheets into a new database.

use std::fs::File;
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use rutter_core::dataset::{ColumnKind, Dataset, Sheet};

use crate::layout::{Layout, OPENING_ROWS, unique_names};
use crate::profile::{Habits, Profile, Reading};
use crate::read::{Format, MAX_COLUMNS, Row, Source, Visit, too_wide};
use crate::values::{Decimal, date, iso, number};
use crate::{Progress, quoted};

const MAX_ROWS: u64 = 5_000_000;
const MAX_ROW_BYTES: usize = 1 << 20;
const MOST_NOTES: usize = 12;
/// One statement stores many rows, as each costs a start of its own.
const CELLS_PER_INSERT: usize = 512;
/// The share of the work that the first reading is.
const SURVEY: f32 = 0.4;
const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "total general"];

/// What the first reading found.
#[derive(Default)]
struct Survey {
    layout: Layout,
    profiles: Vec<Profile>,
    rows: u64,
    repeated_headers: u64,
    has_total: bool,
}

pub fn ingest(file: File, format: Format, path: &Path, progress: Progress) -> Result<(), String> {
    let (mut source, database) = (format.open(file)?, Connection::open(path).map_err(unstored)?);
    database
        .execute_batch("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN")
        .map_err(unstored)?;
    let (names, mut dataset) =
        (source.sheets(), Dataset { notes: source.notes(), ..Dataset::default() });
    let tables = unique_names(names.iter().map(|name| table_for(name)));
    for (index, (name, table)) in names.iter().zip(tables).enumerate() {
        let report = |from: f32, part: f32| {
            let sheets = names.len() as f32;
            move |share: f32| {
                progress((index as f32 + from + part * share) / sheets)
                    .then_some(())
                    .ok_or_else(|| "it was cancelled".to_owned())
            }
        };
        let survey = survey(&mut *source, index, &report(0.0, SURVEY))?;
        let (columns, readings, notes) = survey.conclude(&*source);
        if columns.is_empty() {
            continue;
        }
        let sheet = Sheet {
            name: if name.is_empty() { table.clone() } else { name.clone() },
            table,
            rows: survey.rows,
            columns,
        };
        store(
            &mut *source,
            index,
            &survey.layout,
            &sheet,
            &readings,
            &database,
            &report(SURVEY, 1.0 - SURVEY),
        )?;
        dataset.notes.extend(
            notes
                .into_iter()
                .map(|note| if names.len() > 1 { format!("{name}: {note}") } else { note }),
        );
        dataset.sheets.push(sheet);
    }
    if dataset.sheets.is_empty() {
        return Err("it holds no table".to_owned());
    }
    if dataset.notes.len() > MOST_NOTES {
        let more = dataset.notes.split_off(MOST_NOTES).len();
        dataset.notes.push(format!("{more} more notes are left out, so check each column's type."));
    }
    database
        .execute(
            "CREATE TABLE _about AS SELECT ? AS json",
            [serde_json::json!(dataset).to_string()],
        )
        .map_err(unstored)?;
    database.execute_batch("COMMIT").map_err(unstored)
}

fn survey(
    source: &mut dyn Source,
    sheet: usize,
    report: &dyn Fn(f32) -> Result<(), String>,
) -> Result<Survey, String> {
    let mut survey = Survey::default();
    let mut opening = source.names().is_none().then(Vec::new);
    read_filled(source, sheet, report, &mut |row, _| match &mut opening {
        Some(rows) if rows.len() < OPENING_ROWS => {
            rows.push(row.clone());
            Ok(())
        }
        _ => {
            opening.take().map_or(Ok(()), |rows| survey.begin(&rows))?;
            survey.take(row)
        }
    })?;
    opening.map_or(Ok(()), |rows| survey.begin(&rows))?;
    Ok(survey)
}

impl Survey {
    fn begin(&mut self, opening: &[Row]) -> Result<(), String> {
        self.layout = Layout::of(opening);
        opening[self.layout.skipped..].iter().try_for_each(|row| self.take(row))
    }

    fn take(&mut self, row: &Row) -> Result<(), String> {
        if self.layout.is_header_again(row) {
            self.repeated_headers += 1;
            return Ok(());
        }
        self.rows += 1;
        if self.rows > MAX_ROWS {
            return Err(format!("it has over {MAX_ROWS} rows; split it"));
        }
        self.has_total = row.trimmed().find(|cell| !cell.is_empty()).is_some_and(|first| {
            TOTALS.iter().any(|word| word.eq_ignore_ascii_case(first.trim_end_matches(':')))
        });
        for (index, cell) in row.trimmed().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            if index >= self.profiles.len() {
                self.profiles.resize_with(index + 1, Profile::default);
            }
            self.profiles[index].take(cell, row.numbers.contains(&index));
        }
        Ok(())
    }

    /// Each reading has the place of its cell. A column with neither a name nor a value is dropped.
    fn conclude(
        &self,
        source: &dyn Source,
    ) -> (Vec<rutter_core::dataset::Column>, Vec<(usize, Reading)>, Vec<String>) {
        let (header, blank) =
            (source.names().unwrap_or_else(|| self.layout.header.clone()), Profile::default());
        let (name_at, profile_at) = (
            |index: usize| header.get(index).filter(|name| !name.trim().is_empty()),
            |index: usize| self.profiles.get(index).unwrap_or(&blank),
        );
        let places: Vec<_> = (0..header.len().max(self.profiles.len()))
            .filter(|index| name_at(*index).is_some() || !profile_at(*index).is_empty())
            .collect();
        let names = unique_names(places.iter().map(|index| {
            name_at(*index).cloned().unwrap_or_else(|| format!("column_{}", index + 1))
        }));
        let remarks = [
            self.layout.note.clone(),
            (self.repeated_headers > 0).then(|| format!("Rows that repeat the header were skipped: {}.", self.repeated_headers)),
            self.has_total.then(|| "The last row looks like a total. It is kept, so leave it out of sums.".to_owned()),
            (!header.is_empty() && self.profiles.len() > header.len()).then(|| "Some rows have more cells than the header has names, so their cells may be out of place.".to_owned()),
        ];
        let (mut columns, mut readings, mut notes) =
            (Vec::new(), Vec::new(), Vec::from_iter(remarks.into_iter().flatten()));
        let habits = Habits::of(&self.profiles, source.may_group_with_points());
        for (index, name) in places.into_iter().zip(names) {
            let (column, reading, note) = profile_at(index).conclude(name, self.rows, habits);
            columns.push(column);
            readings.push((index, reading));
            notes.extend(note);
        }
        (columns, readings, notes)
    }
}

fn store(
    source: &mut dyn Source,
    index: usize,
    layout: &Layout,
    sheet: &Sheet,
    readings: &[(usize, Reading)],
    database: &Connection,
    report: &dyn Fn(f32) -> Result<(), String>,
) -> Result<(), String> {
    let declared = sheet.columns.iter().map(|column| {
        let kind = match column.kind {
            ColumnKind::Integer => "INTEGER",
            ColumnKind::Number => "REAL",
            ColumnKind::Date | ColumnKind::Text => "TEXT",
        };
        format!("{} {kind}", quoted(&column.name))
    });
    let (table, width) = (quoted(&sheet.table), readings.len());
    database
        .execute_batch(&format!(
            "CREATE TABLE {table} ({})",
            declared.collect::<Vec<_>>().join(", ")
        ))
        .map_err(unstored)?;
    let insert = |rows: usize| {
        database.prepare(&format!(
            "INSERT INTO {table} VALUES {}",
            vec![format!("({})", vec!["?"; width].join(",")); rows].join(",")
        ))
    };
    let batch = CELLS_PER_INSERT.div_ceil(width);
    let (mut whole, mut cells, mut to_skip) =
        (insert(batch).map_err(unstored)?, Vec::new(), 0..layout.skipped);
    read_filled(source, index, report, &mut |row, _| {
        if to_skip.next().is_some() || layout.is_header_again(row) {
            return Ok(());
        }
        cells.extend(readings.iter().map(|(place, reading)| value_of(row, *place, *reading)));
        if cells.len() == batch * width {
            whole.execute(params_from_iter(cells.drain(..))).map_err(unstored)?;
        }
        Ok(())
    })?;
    if !cells.is_empty() {
        insert(cells.len() / width)
            .and_then(|mut rest| rest.execute(params_from_iter(cells)))
            .map_err(unstored)?;
    }
    Ok(())
}

/// Passes over empty rows.
fn read_filled(
    source: &mut dyn Source,
    sheet: usize,
    report: &dyn Fn(f32) -> Result<(), String>,
    visit: Visit,
) -> Result<(), String> {
    let mut reported = -1.0;
    source.read(sheet, &mut |row, share| {
        if std::mem::replace(&mut reported, share) != share {
            report(share)?;
        }
        if row.cells.as_slice().len() > MAX_ROW_BYTES {
            return Err(format!(
                "a row is over the limit of {} MiB; check its quotes",
                MAX_ROW_BYTES >> 20
            ));
        }
        if row.trimmed().skip(MAX_COLUMNS).any(|cell| !cell.is_empty()) {
            return Err(too_wide());
        }
        if row.cells.as_slice().trim().is_empty() { Ok(()) } else { visit(row, share) }
    })
}

fn value_of(row: &Row, place: usize, reading: Reading) -> Value {
    let value =
        row.cells.get(place).map(str::trim).filter(|text| !text.is_empty()).and_then(|text| {
            match reading {
                Reading::Text => Some(Value::Text(text.to_owned())),
                Reading::Date(order) => date(text, order).map(iso).map(Value::Text),
                Reading::Number(_) if row.numbers.contains(&place) => number(text, Decimal::Point)
                    .map(|(value, _)| value)
                    .or(text.parse().ok())
                    .map(Value::Real),
                Reading::Number(decimal) => {
                    number(text, decimal).map(|(value, _)| Value::Real(value))
                }
            }
        });
    value.unwrap_or(Value::Null)
}

fn table_for(sheet: &str) -> String {
    let words: Vec<_> = sheet
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if sheet.is_empty() {
        "data".to_owned()
    } else {
        format!("s_{}", words.join("_").to_lowercase())
    }
}

fn unstored(error: rusqlite::Error) -> String {
    format!("it cannot be stored ({error}); check the free space")
}
