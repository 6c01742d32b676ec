//! XLSX. A formula gives the value that was saved with it.

use std::fs::File;
use std::io::{self, BufReader, Read};

use calamine::{DataRef, Reader, SheetType, Xlsx};
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, RECOMMENDED_BUFFER_SIZE, ZipArchive};

use super::{MAX_COLUMNS, Row, Source, Visit, describe, too_wide};

const MAX_EXPANDED_BYTES: u64 = 1 << 30;
/// Any part but a sheet is held in memory whole.
const MAX_HELD_BYTES: u64 = 128 << 20;
/// No real sheet packs tighter than this, as each cell has its own address.
const MAX_RATIO: u64 = 200;
const MAX_SHEETS: usize = 100;

pub struct Workbook {
    book: Xlsx<BufReader<File>>,
    sheets: Vec<String>,
}

impl Workbook {
    pub fn open(file: File) -> Result<Self, String> {
        check_expansion(file.try_clone().map_err(describe)?)?;
        let book = Xlsx::new(BufReader::new(file)).map_err(not_a_workbook)?;
        let sheets: Vec<_> = book
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .map(|sheet| sheet.name.clone())
            .collect();
        if sheets.len() > MAX_SHEETS {
            return Err(format!("it has over {MAX_SHEETS} sheets; keep those that matter"));
        }
        Ok(Self { book, sheets })
    }
}

impl Source for Workbook {
    fn sheets(&self) -> Vec<String> {
        self.sheets.clone()
    }

    fn read(&mut self, sheet: usize, visit: Visit) -> Result<(), String> {
        let mut cells = self.book.worksheet_cells_reader(&self.sheets[sheet]).map_err(describe)?;
        let (last, mut row, mut current) = (cells.dimensions().end.0.max(1), Row::default(), 0);
        while let Some(cell) = cells.next_cell().map_err(describe)? {
            let ((line, column), (text, is_number)) =
                (cell.get_position(), text_of(cell.get_value()));
            if text.is_empty() {
                continue;
            } else if column as usize >= MAX_COLUMNS {
                return Err(too_wide());
            } else if std::mem::replace(&mut current, line) != line {
                visit(&row, (line as f32 / last as f32).min(1.0))?;
                row.clear();
            }
            (row.cells.len()..column as usize).for_each(|_| row.push("", false));
            row.push(&text, is_number);
            if row.cells.len() > MAX_COLUMNS {
                return Err(too_wide());
            }
        }
        visit(&row, 1.0)
    }
}

fn text_of(value: &DataRef) -> (String, bool) {
    match value {
        DataRef::Int(number) => (number.to_string(), true),
        DataRef::Float(number) => (number.to_string(), true),
        DataRef::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            let seconds = (moment.as_f64() * 86_400.0).round() as i64;
            (format!("{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60), false)
        }
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => (format!("{year:04}-{month:02}-{day:02}"), false),
            (year, month, day, hour, minute, second, _) => {
                (format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"), false)
            }
        },
        other => (calamine::Data::from(other.clone()).to_string(), false),
    }
}

/// The sizes that an archive declares may be false, so each part is inflated up to what is left.
fn check_expansion(file: File) -> Result<(), String> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer).map_err(not_a_workbook)?;
    let (mut parts, mut room) = (archive.entries(&mut buffer), MAX_EXPANDED_BYTES);
    while let Some(part) = parts.next_entry().map_err(not_a_workbook)? {
        let is_sheet = part.file_path().as_ref().starts_with(b"xl/worksheets/");
        let likely = part.compressed_size_hint().saturating_mul(MAX_RATIO).max(16 << 20);
        let most = room.min(likely).min(if is_sheet { room } else { MAX_HELD_BYTES });
        let stored = archive.get_entry(part.wayfinder()).map_err(not_a_workbook)?;
        let bytes = match part.compression_method() {
            _ if part.uncompressed_size_hint() > most => part.uncompressed_size_hint(),
            CompressionMethod::STORE => part.compressed_size_hint(),
            _ => {
                io::copy(&mut DeflateDecoder::new(stored.reader()).take(most + 1), &mut io::sink())
                    .map_err(not_a_workbook)?
            }
        };
        if bytes > most {
            return Err("it expands past what is safe to read; save the sheet as CSV".to_owned());
        }
        room -= bytes;
    }
    Ok(())
}

fn not_a_workbook(error: impl ToString) -> String {
    format!(
        "it is damaged, has a password, or is no workbook ({}); save it again as .xlsx",
        error.to_string()
    )
}
