//! Shows a session in the editor. History and live events are the same transcript items.

mod calls;
mod diff;
mod stream;

pub use calls::{Calls, describe_approval};

use std::path::PathBuf;

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, ImageContent, Plan, PlanEntry, PlanEntryPriority, PlanEntryStatus,
    SessionUpdate,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use rutter_client::Host;
use rutter_core::message::{Image, images_in};
use rutter_core::protocol::Delta;
use rutter_core::tool::{Todo, TodoStatus};
use rutter_core::view::{NoticeView, TranscriptMessage};

use crate::editor::{Editor, new_id, remark};
use stream::Stream;

pub struct Screen {
    editor: Editor,
    pub calls: Calls,
    reasoning: Stream,
    answer: Stream,
}

impl Screen {
    pub fn new(editor: Editor, cwd: PathBuf) -> Self {
        let calls = Calls::new(editor.clone(), cwd);
        Self { editor, calls, reasoning: Stream::default(), answer: Stream::default() }
    }

    pub async fn message(&mut self, host: &Host, message: TranscriptMessage) {
        match message {
            TranscriptMessage::User { text, display, attachments } => {
                let words = Some(display.unwrap_or(text)).filter(|words| !words.is_empty());
                let (id, images) = (new_id(), fetch(host, &attachments).await);
                for block in words.map(ContentBlock::from).into_iter().chain(images) {
                    let chunk = ContentChunk::new(block).message_id(id.as_str());
                    self.editor.update(SessionUpdate::UserMessageChunk(chunk));
                }
            }
            TranscriptMessage::Host { source, summary, .. } => {
                self.editor.say(&remark(&format!("{}: {summary}", source.label())))
            }
            TranscriptMessage::Assistant { text, reasoning, calls, .. } => {
                let thought = self.reasoning.finish(reasoning.unwrap_or_default());
                let said = self.answer.finish(text);
                self.reply(thought, said);
                calls.iter().for_each(|call| self.calls.announce(call));
            }
            TranscriptMessage::Tool { call_id, result } => {
                let images: Vec<_> = images_in(&result.content).cloned().collect();
                self.calls.finish(&call_id, &result, fetch(host, &images).await);
            }
            TranscriptMessage::Plan { text, .. } => self.editor.say(&text),
            TranscriptMessage::Notice(notice) => self.notice(&notice),
            TranscriptMessage::Context { .. } | TranscriptMessage::Unknown => {}
        }
    }

    /// Text of the request that is in flight.
    pub fn text(&mut self, Delta { attempt_id, offset, text, reasoning, .. }: &Delta) {
        let Some(attempt) = attempt_id else { return };
        let thought = reasoning.as_ref().and_then(|new| self.reasoning.push(attempt, *offset, new));
        let said = text.as_ref().and_then(|new| self.answer.push(attempt, *offset, new));
        self.reply(thought, said);
    }

    /// A reply that broke off for good is not one that the next run's goes on from.
    pub fn end_run(&mut self) {
        (self.reasoning, self.answer) = Default::default();
    }

    pub fn todos(&self, todos: &[Todo]) {
        let entries = todos.iter().filter_map(|todo| {
            let status = match todo.status {
                TodoStatus::Pending => PlanEntryStatus::Pending,
                TodoStatus::InProgress => PlanEntryStatus::InProgress,
                TodoStatus::Completed => PlanEntryStatus::Completed,
                TodoStatus::Cancelled => return None,
            };
            Some(PlanEntry::new(&todo.content, PlanEntryPriority::Medium, status))
        });
        self.editor.update(SessionUpdate::Plan(Plan::new(entries.collect())));
    }

    fn notice(&self, notice: &NoticeView) {
        if self.editor.abilities.notices || !self.answer.has_begun() {
            return self.editor.notice(notice);
        }
        // As text, it would land in the middle of an answer that a retry may yet complete.
        self.reply(Some(ContentChunk::new(format!("\n\n{}\n\n", notice.text).into())), None);
    }

    fn reply(&self, thought: Option<ContentChunk>, said: Option<ContentChunk>) {
        let thought = thought.map(SessionUpdate::AgentThoughtChunk);
        let updates = thought.into_iter().chain(said.map(SessionUpdate::AgentMessageChunk));
        updates.for_each(|update| self.editor.update(update));
    }
}

async fn fetch(host: &Host, images: &[Image]) -> Vec<ContentBlock> {
    let mut blocks = Vec::new();
    for Image { hash, mime_type, .. } in images {
        blocks.push(match host.blob(hash.as_str()).await {
            Ok(bytes) => {
                ContentBlock::Image(ImageContent::new(BASE64_STANDARD.encode(bytes), mime_type))
            }
            Err(error) => remark(&format!("an image is not shown: {error}")).into(),
        });
    }
    blocks
}
