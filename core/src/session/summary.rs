//! What memory keeps of a session. It is put together from the log, so it costs no call.

use std::collections::BTreeSet;
use std::path::Path;

use super::Session;
use super::note::Note;
use crate::memory::{MemoryKind, MemorySaved};
use crate::message::text_in;
use crate::protocol::SaveMemory;
use crate::text::{clip_middle, one_line};

const REQUEST_CHARS: usize = 200;
const ANSWER_CHARS: usize = 600;
const CHECKPOINT_BYTES: usize = 3_000;
const MOST_FILES: usize = 12;

impl MemorySaved {
    /// A summary must not claim work that was taken back. The session's next run writes it anew.
    pub fn after_rewind(self) -> Self {
        let asked = self.content.lines().next().unwrap_or_default();
        let outcome = "Outcome: the user rewound this session, so its changes may be gone";
        Self { content: format!("{asked}\n{outcome}"), ..self }
    }
}

impl Session {
    pub fn was_compacted(&self) -> bool {
        self.conversation.notes().first() == Some(&Note::Checkpoint)
    }

    /// `None` for a session that has neither changed a file nor been compacted.
    pub fn summary_for_memory(&self, answer: &str, project: &Path) -> Option<SaveMemory> {
        let results = self.conversation.notes().iter().filter_map(Note::result);
        let writes = results.filter(|result| {
            result.succeeded && ["write_file", "edit_file"].contains(&&*result.tool)
        });
        let files: BTreeSet<&str> = writes.map(|result| &*result.label).collect();
        if files.is_empty() && !self.was_compacted() {
            return None;
        }
        let typed = self.conversation.typed();
        let files: Vec<_> = files.into_iter().take(MOST_FILES).collect();
        let checkpoint = self
            .conversation
            .messages()
            .first()
            .filter(|_| self.was_compacted())
            .map(|message| text_in(message.parts()));
        let earlier = checkpoint
            .as_deref()
            .and_then(|text| text.split_once("\n\n")?.1.split("</checkpoint>").next());
        let worktree = Some(&self.overview.session.workspace).filter(|own| *own != project);
        let lines = [
            ("Asked", one_line(typed.first()?, REQUEST_CHARS)),
            (
                "Asked last",
                typed[1..].last().map(|last| one_line(last, REQUEST_CHARS)).unwrap_or_default(),
            ),
            (
                "In the worktree",
                worktree.map(|path| path.display().to_string()).unwrap_or_default(),
            ),
            ("Changed", files.join(", ")),
            ("Outcome", one_line(answer, ANSWER_CHARS)),
            ("Earlier", clip_middle(earlier.unwrap_or_default().trim(), CHECKPOINT_BYTES)),
        ];
        let lines = lines.into_iter().filter(|(_, text)| !text.is_empty());
        Some(SaveMemory {
            title: self.overview.session.title.clone(),
            content: lines.map(|(name, text)| format!("{name}: {text}\n")).collect(),
            kind: Some(MemoryKind::Summary),
            ..SaveMemory::default()
        })
    }
}
