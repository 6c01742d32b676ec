//! Turns each format into rows of text.

mod delimited;
mod json;
mod text;
mod workbook;

use std::fs::File;

pub use delimited::delimiter_of;
use rutter_core::artifact::extension_of;
use rutter_core::dataset::MAX_DATASET_BYTES;
use rutter_core::text::one_line;

pub const MAX_COLUMNS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Delimited,
    Json,
    Workbook,
}

/// One row, whose room is used again for the next.
#[derive(Clone, Default)]
pub struct Row {
    pub cells: csv::StringRecord,
    /// The places of the cells that the format itself calls numbers, so that their point is decimal.
    pub numbers: Vec<usize>,
}

pub type Visit<'a> = &'a mut dyn FnMut(&Row, f32) -> Result<(), String>;

pub trait Source {
    /// One with no name is a file's only table.
    fn sheets(&self) -> Vec<String> {
        vec![String::new()]
    }

    /// Each row comes with the share of the sheet that has been read.
    fn read(&mut self, sheet: usize, visit: Visit) -> Result<(), String>;

    /// For a format whose columns have names apart from its rows. They are known after a reading.
    fn names(&self) -> Option<Vec<String>> {
        None
    }

    /// Whether `1.234` could be a thousand and more, as where commas are decimal.
    fn may_group_with_points(&self) -> bool {
        false
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Format {
    pub fn of(name: &str) -> Result<Self, String> {
        match extension_of(name).as_str() {
            "csv" | "tsv" | "tab" | "txt" => Ok(Self::Delimited),
            "json" | "jsonl" | "ndjson" => Ok(Self::Json),
            "xlsx" | "xlsm" => Ok(Self::Workbook),
            _ => Err(format!(
                "{} is not named as a table; save it as .csv, .tsv, .json, .jsonl or .xlsx",
                one_line(name, 100)
            )),
        }
    }

    pub fn check_size(bytes: u64) -> Result<(), String> {
        let limit = MAX_DATASET_BYTES >> 20;
        (bytes <= MAX_DATASET_BYTES)
            .then_some(())
            .ok_or(format!("the file is over the limit of {limit} MiB; split it"))
    }

    pub(crate) fn open(self, file: File) -> Result<Box<dyn Source>, String> {
        Self::check_size(file.metadata().map_err(describe)?.len())?;
        Ok(match self {
            Self::Delimited => Box::new(delimited::Delimited::open(text::Text::open(file)?)?),
            Self::Json => Box::new(json::Json::open(text::Text::open(file)?)?),
            Self::Workbook => Box::new(workbook::Workbook::open(file)?),
        })
    }
}

impl Row {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.numbers.clear();
    }

    pub fn push(&mut self, text: &str, is_number: bool) {
        self.numbers.extend(is_number.then_some(self.cells.len()));
        self.cells.push_field(text);
    }

    pub fn trimmed(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(str::trim)
    }
}

fn describe(error: impl ToString) -> String {
    error.to_string()
}

pub fn too_wide() -> String {
    format!("it has over {MAX_COLUMNS} columns; keep those that matter")
}
