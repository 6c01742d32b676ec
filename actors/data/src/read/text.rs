//! A text file in whichever encoding it was saved.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::describe;

const PIECE_BYTES: usize = 64 << 10;
/// How many pieces with more than ASCII the encoding is told from.
const TELLING_PIECES: usize = 16;

pub struct Text {
    file: File,
    bytes: u64,
    /// Absent for UTF-8, and where a byte order mark says.
    guessed: Option<&'static Encoding>,
}

impl Text {
    pub fn open(file: File) -> Result<Self, String> {
        let mut text =
            Self { bytes: file.metadata().map_err(describe)?.len(), file, guessed: None };
        text.guessed = text.legacy_encoding().map_err(describe)?;
        if text.start()?.contains('\0') {
            return Err(
                "it is not text, or is UTF-16 with no byte order mark; save it as UTF-8".to_owned()
            );
        }
        Ok(text)
    }

    /// From the top, as UTF-8.
    pub fn reader(&self) -> Result<impl Read, String> {
        (&self.file).rewind().map_err(describe)?;
        Ok(DecodeReaderBytesBuilder::new()
            .encoding(self.guessed)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(&self.file))
    }

    pub fn start(&self) -> Result<String, String> {
        let mut start = Vec::new();
        self.reader()?.take(PIECE_BYTES as u64).read_to_end(&mut start).map_err(describe)?;
        Ok(String::from_utf8_lossy(&start).into_owned())
    }

    pub fn share_read(&self) -> f32 {
        (&self.file).stream_position().unwrap_or_default() as f32 / self.bytes.max(1) as f32
    }

    pub fn notes(&self) -> Vec<String> {
        self.guessed
            .iter()
            .map(|encoding| format!("It is not UTF-8, and was read as {}.", encoding.name()))
            .collect()
    }

    fn legacy_encoding(&self) -> io::Result<Option<&'static Encoding>> {
        let (mut decoder, mut room) = (UTF_8.new_decoder(), vec![0; 4 * PIECE_BYTES]);
        let mut is_unicode = true;
        self.each_piece(|piece| {
            let (outcome, ..) =
                decoder.decode_to_utf8_without_replacement(piece, &mut room, piece.is_empty());
            is_unicode = !matches!(outcome, DecoderResult::Malformed(..));
            is_unicode
        })?;
        if is_unicode {
            return Ok(None);
        }
        let (mut detector, mut fed) = (EncodingDetector::new(Iso2022JpDetection::Deny), 0);
        self.each_piece(|piece| {
            fed += usize::from(!piece.is_ascii() && detector.feed(piece, false));
            fed < TELLING_PIECES
        })?;
        // A few accents fit several encodings. The hint settles those for the commonest, Windows-1252.
        Ok(Some(detector.guess(Some(b"fr"), Utf8Detection::Deny)))
    }

    /// The last is empty.
    fn each_piece(&self, mut goes_on: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
        (&self.file).rewind()?;
        let mut pieces = BufReader::with_capacity(PIECE_BYTES, &self.file);
        loop {
            let length = pieces.fill_buf()?.len();
            if !goes_on(pieces.buffer()) || length == 0 {
                return Ok(());
            }
            pieces.consume(length);
        }
    }
}
