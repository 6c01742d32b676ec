//! Reads a file to check it against an acceptance criterion. Nothing of it is shown.

use std::io::{self, Read};

use rutter_core::proof::FileSight;
use rutter_core::refusal::{ErrorCode, Refusal};
use sha2::{Digest, Sha256};

use super::Viewer;
use crate::files::content;

const SEARCHED_BYTES: usize = 8 << 20;

impl Viewer {
    /// The error is a few words on why it cannot be read. It blocks.
    pub fn sight(&self, path: &str) -> Result<FileSight, String> {
        self.read_whole(path).map_err(|refusal| match refusal.code {
            ErrorCode::NotFound => "the file does not exist".to_owned(),
            _ => refusal.message.split(';').next().unwrap_or_default().to_owned(),
        })
    }

    /// For a table that is to be checked. It blocks.
    pub fn open(&self, path: &str) -> Result<std::fs::File, String> {
        let open = || {
            self.place(path).and_then(|place| {
                content::open(&place.real).map_err(|error| place.unreadable(&error))
            })
        };
        open().map_err(|refusal| refusal.message)
    }

    fn read_whole(&self, path: &str) -> Result<FileSight, Refusal> {
        let place = self.place(path)?;
        place.require_file()?;
        let read = || -> io::Result<FileSight> {
            let (mut file, mut hasher) = (content::open(&place.real)?, Sha256::new());
            let (mut piece, mut pieces) = (Vec::new(), 0);
            while (&mut file).take(SEARCHED_BYTES as u64).read_to_end(&mut piece)? == SEARCHED_BYTES
            {
                hasher.update(&piece);
                piece.clear();
                pieces += 1;
            }
            hasher.update(&piece);
            let sha256: String =
                hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
            Ok(FileSight {
                sha256: sha256.into(),
                text: (pieces == 0).then(|| self.text(&piece, false)),
            })
        };
        read().map_err(|error| place.unreadable(&error))
    }
}
