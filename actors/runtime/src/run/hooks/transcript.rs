//! The conversation as a file in the shape of Claude Code's transcripts, which many hooks read.

use std::fs::DirBuilder;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;

use rutter_core::message::{Block, Message, text_in};
use rutter_core::session::Session;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::dialect::Translated;
use crate::run::Toolbox;

#[derive(Clone)]
pub struct Transcript {
    /// The session's own, which is erased with it.
    pub folder: PathBuf,
    pub cwd: PathBuf,
    pub session: Arc<Session>,
    pub toolbox: Arc<Toolbox>,
}

impl Transcript {
    pub fn path(&self) -> PathBuf {
        self.folder.join("transcript.jsonl")
    }

    /// By a rename, since other hooks may be reading it. Blocks.
    pub fn write(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let mut draft = BufWriter::new(NamedTempFile::new_in(&self.folder)?);
        for message in self.session.conversation.messages() {
            writeln!(draft, "{}", self.line(message))?;
        }
        Ok(draft.into_inner()?.persist(self.path()).map(drop)?)
    }

    fn line(&self, message: &Message) -> Value {
        let (role, content) = match message {
            Message::User { content } => ("user", json!(text_in(content))),
            Message::Assistant { blocks, .. } => {
                ("assistant", blocks.iter().map(|block| self.block(block)).collect())
            }
            Message::Tool { call, content, is_error } => (
                "user",
                json!([{"type": "tool_result", "tool_use_id": call, "content": text_in(content), "is_error": is_error}]),
            ),
        };
        let session = &self.session.overview.session.id;
        json!({"type": role, "sessionId": session, "message": {"role": role, "content": content}})
    }

    fn block(&self, block: &Block) -> Value {
        match block {
            Block::Text { text, .. } => json!({"type": "text", "text": text}),
            Block::Reasoning { text, .. } => json!({"type": "thinking", "thinking": text}),
            Block::Call(call) => {
                let Translated { names, input, .. } =
                    Translated::of(call, &self.toolbox, &self.cwd);
                json!({"type": "tool_use", "id": call.id, "name": names.first(), "input": input})
            }
        }
    }
}
