//! Keeps a cell's text from being run as a formula by a spreadsheet.

use csv::{ByteRecord, ReaderBuilder, WriterBuilder};
use serde_json::Value;

use crate::Answer;
use crate::read::delimiter_of;
use crate::values::{Decimal, number, stands_for_nothing};

const SAMPLE_BYTES: usize = 64 << 10;

/// With a `'` before each cell that would run. `None` if none would.
pub fn without_formulas(file: &[u8]) -> Option<Vec<u8>> {
    let delimiter = delimiter_of(&String::from_utf8_lossy(&file[..file.len().min(SAMPLE_BYTES)]));
    let rows = || {
        ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(file)
            .into_byte_records()
            .flatten()
    };
    rows().find(|row| row.iter().any(is_formula))?;
    let mark = if file.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let mut safe =
        WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::from(mark));
    for row in rows() {
        let cells: ByteRecord = row
            .iter()
            .map(|cell| if is_formula(cell) { [b"'", cell].concat() } else { cell.to_vec() })
            .collect();
        safe.write_byte_record(&cells).ok()?;
    }
    safe.into_inner().ok()
}

pub fn to_csv(answer: &Answer) -> String {
    let text = |cell: &Value| match cell {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let mut file = csv::Writer::from_writer(Vec::new());
    // Rows of one width cannot fail to go into memory.
    _ = file.write_record(&answer.columns);
    answer.rows.iter().for_each(|row| _ = file.write_record(row.iter().map(text)));
    String::from_utf8_lossy(&file.into_inner().unwrap_or_default()).into_owned()
}

fn is_formula(cell: &[u8]) -> bool {
    let starts_one = cell.trim_ascii_start().first().is_some_and(|first| b"=+-@".contains(first));
    let is_harmless = || {
        let text = String::from_utf8_lossy(cell.trim_ascii());
        stands_for_nothing(&text)
            || text.starts_with('-')
                && (text.parse::<f64>().is_ok()
                    || [Decimal::Point, Decimal::Comma]
                        .into_iter()
                        .any(|decimal| number(&text, decimal).is_some()))
    };
    starts_one && !is_harmless()
}
