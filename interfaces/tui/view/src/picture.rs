//! Real pictures, by kitty's graphics protocol. The terminal is sent each one once, and paints it
//! over placeholder characters, which scroll and are redrawn like any other text.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, ImageFormat};
use ratatui::style::Color;
use ratatui::text::Span;
use rutter_core::id::Digest;

use crate::row::Row;

const PLACEHOLDER: &str = "\u{10EEEE}";
/// The protocol's marks for the numbers from 0, and so the most rows that a picture has.
const NUMBERS: [char; 16] = [
    '\u{305}', '\u{30D}', '\u{30E}', '\u{310}', '\u{312}', '\u{33D}', '\u{33E}', '\u{33F}',
    '\u{346}', '\u{34A}', '\u{34B}', '\u{34C}', '\u{350}', '\u{351}', '\u{352}', '\u{357}',
];
const MOST_COLUMNS: u32 = 64;
/// In pixels, on a dense screen. The terminal scales the picture to its real cells.
const CELL: (u32, u32) = (16, 32);
/// The protocol's limit of 4,096 characters, before base64.
const CHUNK_BYTES: usize = 3072;

pub(crate) struct Picture {
    /// A placeholder's colour says which picture it stands for.
    id: u32,
    columns: usize,
    rows: usize,
}

impl Picture {
    /// With the codes that hand it to the terminal.
    pub fn new(hash: &Digest, image: &DynamicImage) -> Option<(Self, String)> {
        let (width, height) = (MOST_COLUMNS * CELL.0, NUMBERS.len() as u32 * CELL.1);
        let shrunk = image.thumbnail(image.width().min(width), image.height().min(height));
        let mut png = Cursor::new(Vec::new());
        shrunk.write_to(&mut png, ImageFormat::Png).ok()?;
        let picture = Self {
            id: u32::from_str_radix(hash.as_str().get(..6)?, 16).ok()?.max(1),
            columns: shrunk.width().div_ceil(CELL.0) as usize,
            rows: shrunk.height().div_ceil(CELL.1) as usize,
        };
        let codes = picture.upload(png.get_ref());
        Some((picture, codes))
    }

    /// `None` if it does not fit.
    pub fn draw(&self, width: usize) -> Option<Vec<Row>> {
        let row = |number: &char| {
            // The cells after the first count on from it.
            let rest = PLACEHOLDER.repeat(self.columns.saturating_sub(1));
            let cells = format!("{PLACEHOLDER}{number}{}{rest}", NUMBERS[0]);
            let spans = vec![Span::styled(cells, Color::from_u32(self.id))];
            Row { spans, gutter: self.columns, ..Row::default() }
        };
        (self.columns <= width).then(|| NUMBERS.iter().take(self.rows).map(row).collect())
    }

    fn upload(&self, png: &[u8]) -> String {
        let (Self { id, columns, rows }, count) = (self, png.len().div_ceil(CHUNK_BYTES));
        let mut keys = format!("a=T,U=1,f=100,i={id},c={columns},r={rows},");
        let code = |(index, chunk): (usize, &[u8])| {
            let (keys, more) = (std::mem::take(&mut keys), u8::from(index + 1 < count));
            // `q=2` keeps the terminal from answering, which would be read as typing.
            format!("\x1b_G{keys}q=2,m={more};{}\x1b\\", BASE64_STANDARD.encode(chunk))
        };
        png.chunks(CHUNK_BYTES).enumerate().map(code).collect()
    }
}
