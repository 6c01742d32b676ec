//! Turns a command's bytes into live progress and a final text, in bounded memory.
//!
//! The order matters: decode, strip escape sequences (which may sit inside a secret), mask, and
//! only then cut or store anything.

mod cleaner;
mod kept;
mod live;
mod terminal;

use tokio::time::Instant;

use crate::{Context, Progress};
pub use cleaner::Cleaner;
pub use kept::Kept;
use live::Live;
use terminal::Redraws;

pub struct Capture {
    cleaner: Cleaner,
    live: Live,
    redraws: Redraws,
    kept: Kept,
}

impl Capture {
    pub fn new(context: &Context, progress: Progress) -> Self {
        Self {
            cleaner: Cleaner::new(context.masker.clone()),
            live: Live::new(progress),
            redraws: Redraws::default(),
            kept: Kept::new(context.spill_folder.clone()),
        }
    }

    pub async fn push(&mut self, bytes: &[u8]) {
        let masked = self.cleaner.push(bytes);
        self.record(&masked).await;
    }

    /// When to call [`Self::report_progress`], if any is waiting.
    pub fn progress_due(&self) -> Option<Instant> {
        self.live.due()
    }

    pub fn report_progress(&mut self) {
        self.live.flush();
    }

    pub async fn finish(mut self) -> String {
        let rest = self.cleaner.finish();
        self.record(&rest).await;
        self.live.flush();
        self.kept.push(&self.redraws.finish()).await;
        self.kept.finish().await
    }

    async fn record(&mut self, masked: &str) {
        self.live.push(masked);
        self.kept.push(&self.redraws.push(masked)).await;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Masker, Processes, Reaper};

    #[tokio::test]
    async fn s4_any_chunking_gives_the_same_text() {
        let context = Context {
            umask: 0o022,
            cwd: "/".into(),
            workspace: "/".into(),
            env: Arc::default(),
            known_files: Arc::default(),
            masker: Masker::new(["sk-0123456789".to_owned()]),
            spill_folder: "/nonexistent".into(),
            processes: Processes::new(Reaper::new()),
            sandbox: None,
            bench: None,
        };
        let bytes = [
            "🦀 \x1b[1;31msk-01\x1b[m23456789\r\n1%\r50%\r\x1b[K100%\r\r\n".as_bytes(),
            b"\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07\x1b(B \xff\x1b]stray\nend\xf0\x9f",
        ]
        .concat();
        for size in 1..=bytes.len() {
            let mut capture = Capture::new(&context, Arc::new(|_| {}));
            for piece in bytes.chunks(size) {
                capture.push(piece).await;
            }
            assert_eq!(capture.finish().await, "🦀 [redacted]\n100%\nlink \u{fffd}\nend\u{fffd}");
        }
    }
}
