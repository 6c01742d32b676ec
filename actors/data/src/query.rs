//! Reads a database. No statement can write, attach or run for long.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, Error, ErrorCode, OpenFlags, Params};
use rutter_core::dataset::{Column, Dataset, Sheet};
use rutter_core::proof::{DataCheck, DataMeasure};
use rutter_core::protocol::{RowQuery, Rows};
use rutter_core::text::one_line;
use serde_json::Value;

use crate::quoted;

const USUAL_PATIENCE: Duration = Duration::from_secs(30);
const MAX_VALUE_BYTES: i32 = 2 << 20;
const MAX_ANSWER_BYTES: usize = 64 << 20;
const STEPS_PER_LOOK: i32 = 100;

pub struct Database {
    pub dataset: Dataset,
    pub path: PathBuf,
    connection: Connection,
    patience: Duration,
    /// Of the query under way, shared with the hook that stops it.
    deadline: Arc<Mutex<Instant>>,
    last_view: Arc<Mutex<LastView>>,
}

/// The order of the rows that were last sorted or filtered, so that scrolling through them costs no more sorting.
#[derive(Default)]
pub struct LastView {
    of: (PathBuf, String, String),
    rows: Arc<[u32]>,
}

pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub is_cut: bool,
}

impl Database {
    pub(crate) fn open(path: &Path, last_view: Arc<Mutex<LastView>>) -> Result<Self, String> {
        let deadline = Arc::new(Mutex::new(Instant::now() + USUAL_PATIENCE));
        let open = || {
            let mut connection =
                Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES * 8)?;
            let about: String =
                connection.query_row("SELECT json FROM _about", [], |row| row.get(0))?;
            connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
            connection.authorizer(Some(|asked: AuthContext<'_>| match asked.action {
                AuthAction::Select
                | AuthAction::Read { .. }
                | AuthAction::Function { .. }
                | AuthAction::Recursive => Authorization::Allow,
                _ => Authorization::Deny,
            }))?;
            let deadline = deadline.clone();
            let is_late = move || deadline.lock().is_ok_and(|deadline| Instant::now() > *deadline);
            connection.progress_handler(STEPS_PER_LOOK, Some(is_late))?;
            Ok((connection, about))
        };
        let (connection, about) = open().map_err(|error: Error| error.to_string())?;
        let dataset = serde_json::from_str(&about).map_err(|error| error.to_string())?;
        Ok(Self {
            dataset,
            path: path.to_owned(),
            connection,
            patience: USUAL_PATIENCE,
            deadline,
            last_view,
        })
    }

    /// For each query.
    pub fn within(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub fn query(&self, sql: &str, most_rows: usize) -> Result<Answer, String> {
        self.select(sql, [], most_rows)
    }

    pub fn rows(&self, wanted: &RowQuery, limit: usize) -> Result<Rows, String> {
        let (sheet, offset) =
            (self.dataset.sheet(wanted.sheet.as_deref())?, wanted.offset.unwrap_or_default());
        let (order, table) = (self.order(sheet, wanted)?, quoted(&sheet.table));
        let total = order.as_ref().map_or(sheet.rows as usize, |order| order.len());
        let places = offset.min(total)..offset.saturating_add(limit).min(total);
        let numbers: Vec<_> = places
            .map(|place| order.as_ref().map_or(place as u32 + 1, |order| order[place]))
            .collect();
        if numbers.is_empty() {
            return Ok(Rows { rows: Vec::new(), total });
        }
        let listed: Vec<_> = numbers.iter().map(|number| format!("({number})")).collect();
        let sql = format!(
            "SELECT own.* FROM (VALUES {}) AS wanted CROSS JOIN {table} AS own ON own._rowid_ = wanted.column1",
            listed.join(",")
        );
        Ok(Rows { rows: self.query(&sql, limit)?.rows, total })
    }

    /// What [`DataCheck::judge`] takes.
    pub fn measure(&self, check: &DataCheck) -> Result<Vec<Value>, String> {
        let sheet = self.dataset.sheet(None)?;
        let (table, column) = (quoted(&sheet.table), || {
            column_of(sheet, check.column.as_deref().unwrap_or_default())
        });
        let sql = match check.check {
            DataMeasure::RowCount => return Ok(vec![sheet.rows.into()]),
            DataMeasure::Sum if !column()?.kind.is_numeric() => {
                return Err("the column does not hold numbers alone".to_owned());
            }
            DataMeasure::Sum => format!("SELECT total({}) FROM {table}", quoted(&column()?.name)),
            DataMeasure::Equals => {
                format!("SELECT DISTINCT {} FROM {table}", quoted(&column()?.name))
            }
        };
        Ok(self.query(&sql, 2)?.rows.concat())
    }

    /// `None` for the file's own.
    fn order(&self, sheet: &Sheet, wanted: &RowQuery) -> Result<Option<Arc<[u32]>>, String> {
        let filter = wanted.filter.as_deref().unwrap_or_default().trim();
        if filter.is_empty() && wanted.sort.is_none() {
            return Ok(None);
        }
        let searched = wanted.column.as_deref().map(|name| column_of(sheet, name)).transpose()?;
        let searched = searched
            .map_or(&*sheet.columns, std::slice::from_ref)
            .iter()
            .filter(|_| !filter.is_empty());
        let (test, pattern) = search_for(filter);
        // A list, since a long chain of ORs would nest too deeply.
        let tests: Vec<_> = searched
            .map(|column| format!("{} {test}", quoted(&column.name)))
            .chain(["?1 = '%%'".to_owned()])
            .collect();
        let direction = if wanted.descending == Some(true) { "DESC" } else { "ASC" };
        let key = wanted.sort.as_deref().map(|name| column_of(sheet, name)).transpose()?;
        let key = key
            .map(|column| {
                format!("{} COLLATE NOCASE {direction} NULLS LAST,", quoted(&column.name))
            })
            .unwrap_or_default();
        let sql = format!(
            "SELECT _rowid_ FROM {} WHERE 1 IN ({}) ORDER BY {key} _rowid_",
            quoted(&sheet.table),
            tests.join(", ")
        );

        let (mut last, of) = (
            self.last_view.lock().unwrap_or_else(PoisonError::into_inner),
            (self.path.clone(), sql, pattern),
        );
        if last.of != of {
            let rows = self.timed(|| {
                self.connection.prepare(&of.1)?.query_map([&of.2], |row| row.get(0))?.collect()
            })?;
            *last = LastView { of, rows };
        }
        Ok(Some(last.rows.clone()))
    }

    fn select(&self, sql: &str, params: impl Params, most_rows: usize) -> Result<Answer, String> {
        self.timed(|| {
            let mut batch = Batch::new(&self.connection, sql);
            let (Some(mut statement), None) = (batch.next()?, batch.next()?) else {
                return Err(Error::InvalidQuery);
            };
            let columns: Vec<_> = statement.column_names().map(str::to_owned).collect();
            if columns.is_empty() || !statement.readonly() {
                return Err(Error::InvalidQuery);
            }
            let (mut found, mut answer, mut bytes) =
                (statement.query(params)?, Answer { columns, rows: Vec::new(), is_cut: false }, 0);
            while let Some(row) = found.next()? {
                let cells = (0..answer.columns.len()).map_while(|index| {
                    let cell = row.get_ref(index).ok().filter(|_| bytes <= MAX_ANSWER_BYTES)?;
                    bytes += size_of::<Value>() + cell.as_bytes().map_or(0, <[u8]>::len);
                    Some(json_of(cell))
                });
                let cells: Vec<_> = cells.collect();
                answer.is_cut =
                    answer.rows.len() == most_rows || cells.len() < answer.columns.len();
                if answer.is_cut {
                    break;
                }
                answer.rows.push(cells);
            }
            Ok(answer)
        })
    }

    fn timed<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, String> {
        *self.deadline.lock().unwrap_or_else(PoisonError::into_inner) =
            Instant::now() + self.patience;
        work().map_err(|error| match (&error, error.sqlite_error_code()) {
            (_, Some(ErrorCode::OperationInterrupted)) => {
                format!("the query was stopped after {} s; narrow it", self.patience.as_secs_f32())
            }
            (Error::InvalidQuery, _)
            | (_, Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly)) => {
                "only one SELECT or WITH statement can be run".to_owned()
            }
            _ => one_line(&error.to_string(), 400),
        })
    }
}

fn column_of<'a>(sheet: &'a Sheet, name: &str) -> Result<&'a Column, String> {
    let found = sheet
        .columns
        .iter()
        .find(|column| column.name.to_lowercase() == name.trim().to_lowercase());
    found.ok_or_else(|| format!("there is no column {:?}", one_line(name, 60)))
}

fn json_of(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        // Fifteen digits, as SQLite prints them: more would show the noise of binary fractions.
        ValueRef::Real(number) => format!("{number:.14e}").parse::<f64>().unwrap_or(number).into(),
        ValueRef::Text(text) | ValueRef::Blob(text) => String::from_utf8_lossy(text).into(),
    }
}

/// A test for text that holds the filter in either case, and its parameter.
fn search_for(filter: &str) -> (&'static str, String) {
    // `LIKE` is the quicker, but knows the case of ASCII alone.
    if filter.is_ascii() {
        let literal = filter.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        return ("LIKE ?1 ESCAPE '!'", format!("%{literal}%"));
    }
    let either_case = |letter: char| {
        let cases = [letter.to_lowercase().collect::<String>(), letter.to_uppercase().collect()];
        let others: String = cases.into_iter().filter(|case| case.chars().count() == 1).collect();
        if letter.is_alphabetic() || "*?[".contains(letter) {
            format!("[{letter}{others}]")
        } else {
            letter.into()
        }
    };
    ("GLOB ?1", format!("*{}*", filter.chars().map(either_case).collect::<String>()))
}
