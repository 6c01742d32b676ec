//! Reads CSV, TSV, JSON, JSONL and XLSX into SQLite, queries the result, and lays out dashboards.
//!
//! A file is read twice, a row at a time: once to learn what each column holds, and once to store it.
//! Everything here blocks.

mod dashboard;
mod formulas;
mod ingest;
mod layout;
mod profile;
mod query;
mod read;
mod tables;
#[cfg(test)]
mod tests;
mod values;

pub use dashboard::{CHARTS_PAGE, CHARTS_SCRIPT, Dashboard};
pub use formulas::{to_csv, without_formulas};
pub use query::{Answer, Database};
pub use read::Format;
pub use tables::Tables;

/// Is told the share that is done, and answers whether to go on.
pub type Progress<'a> = &'a dyn Fn(f32) -> bool;

/// A column's or a table's name in SQL.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
