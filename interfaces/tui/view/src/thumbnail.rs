//! The images of a conversation. A terminal without graphics gets half blocks, two pixels to a cell.

use std::collections::HashMap;
use std::io::Cursor;

use image::{DynamicImage, ImageReader, Limits, Rgba, RgbaImage};
use ratatui::style::{Color, Style};
use ratatui::text::Span;
use rutter_core::id::Digest;
use rutter_core::message::Image;

use crate::picture::Picture;
use crate::row::{Row, wrap_text};
use crate::theme::Theme;

const MOST_COLUMNS: u32 = 36;
const MOST_ROWS: u32 = 9;
const MOST_DECODED_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub(crate) struct Thumbnails {
    /// An image is here from when it is asked for. It has no pixels until it arrives, or if damaged.
    known: HashMap<Digest, Option<Thumbnail>>,
    /// Codes that the terminal is yet to be sent.
    pub uploads: String,
}

struct Thumbnail {
    pixels: RgbaImage,
    picture: Option<Picture>,
}

impl Thumbnails {
    /// Whether this is the first time that it is asked for.
    pub fn request(&mut self, hash: &Digest) -> bool {
        !self.known.contains_key(hash) && self.known.insert(hash.clone(), None).is_none()
    }

    pub fn insert(&mut self, hash: Digest, bytes: &[u8], theme: Option<&Theme>) {
        let thumbnail = decode(bytes).map(|image| {
            let has_graphics = theme.is_some_and(|theme| theme.has_graphics);
            let (picture, codes) =
                has_graphics.then(|| Picture::new(&hash, &image)).flatten().unzip();
            self.uploads.extend(codes);
            let (width, height) =
                (image.width().min(MOST_COLUMNS), image.height().min(2 * MOST_ROWS));
            Thumbnail { pixels: image.thumbnail(width, height).into_rgba8(), picture }
        });
        self.known.insert(hash, thumbnail);
    }

    /// The picture, if there is one to draw, over its caption.
    pub fn rows(&self, image: &Image, width: usize, theme: &Theme) -> Vec<Row> {
        let known = self.known.get(&image.hash).and_then(Option::as_ref);
        let drawn = known.filter(|_| theme.draws_images()).map(|Thumbnail { pixels, picture }| {
            picture
                .as_ref()
                .and_then(|picture| picture.draw(width))
                .unwrap_or_else(|| draw(pixels, width))
        });
        let mut rows = drawn.unwrap_or_default();
        let caption = format!("[image: {} {}x{}]", image.mime_type, image.width, image.height);
        rows.extend(wrap_text(&caption, theme.dim, width));
        rows
    }
}

fn decode(bytes: &[u8]) -> Option<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_DECODED_BYTES);
    reader.limits(limits);
    reader.decode().ok().filter(|image| image.width() > 0 && image.height() > 0)
}

fn draw(pixels: &RgbaImage, width: usize) -> Vec<Row> {
    let columns = pixels.width().min(width.try_into().unwrap_or(u32::MAX)).max(1);
    let source = |position: u32| position * pixels.width() / columns;
    let at = |x, y| pixels.get_pixel_checked(source(x), source(y)).and_then(colour);
    let height = (pixels.height() * columns).div_ceil(2 * pixels.width());
    let rows = (0..height).map(|y| {
        let spans = (0..columns).map(|x| match (at(x, 2 * y), at(x, 2 * y + 1)) {
            (Some(top), Some(bottom)) => Span::styled("▀", Style::new().fg(top).bg(bottom)),
            (Some(top), None) => Span::styled("▀", top),
            (None, Some(bottom)) => Span::styled("▄", bottom),
            (None, None) => Span::raw(" "),
        });
        Row { spans: spans.collect(), gutter: columns as usize, ..Row::default() }
    });
    rows.collect()
}

/// The nearest of the 256 colours' cube and greys. Nothing where the image is transparent.
fn colour(&Rgba([red, green, blue, alpha]): &Rgba<u8>) -> Option<Color> {
    let step = |value: u8| if value < 48 { 0 } else { ((value - 35) / 40).max(1) };
    let (darkest, lightest) = (red.min(green).min(blue), red.max(green).max(blue));
    let index = match darkest.midpoint(lightest) {
        grey @ 4..244 if lightest - darkest < 24 => 232 + ((grey - 4) / 10).min(23),
        _ => 16 + 36 * step(red) + 6 * step(green) + step(blue),
    };
    (alpha >= 128).then_some(Color::Indexed(index))
}
