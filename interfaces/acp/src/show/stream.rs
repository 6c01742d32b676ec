//! One reply's text, for an editor that can only append.
//!
//! A retry cannot take back what a failed attempt streamed. While it says the same again, nothing
//! is sent; if it says something else, that is sent whole, as a new message.

use agent_client_protocol::v1::schema::ContentChunk;
use rutter_core::id::AttemptId;

use crate::editor::new_id;

#[derive(Default)]
pub struct Stream {
    attempt: Option<AttemptId>,
    /// Of that attempt.
    heard: String,
    /// The editor's message, which may be from an earlier attempt.
    shown: String,
    message_id: Option<String>,
}

impl Stream {
    pub fn push(&mut self, attempt: &AttemptId, offset: u64, text: &str) -> Option<ContentChunk> {
        if self.attempt.as_ref() != Some(attempt) {
            (self.attempt, self.heard) = (Some(attempt.clone()), String::new());
        }
        // After a reconnect, the text starts over.
        let repeated = self.heard.len().checked_sub(usize::try_from(offset).ok()?)?;
        self.heard.push_str(text.get(repeated..)?);
        if self.shown.starts_with(&self.heard) { None } else { self.catch_up() }
    }

    /// What the editor lacks of the finished reply.
    pub fn finish(&mut self, whole: String) -> Option<ContentChunk> {
        Self { heard: whole, ..std::mem::take(self) }.catch_up()
    }

    pub fn has_begun(&self) -> bool {
        !self.shown.is_empty()
    }

    fn catch_up(&mut self) -> Option<ContentChunk> {
        let text = match self.heard.strip_prefix(&self.shown) {
            _ if self.heard.is_empty() => return None,
            Some("") => return None,
            Some(rest) => rest.to_owned(),
            None => {
                self.message_id = None;
                format!("\n\n{}", self.heard)
            }
        };
        self.shown.clone_from(&self.heard);
        let id = self.message_id.get_or_insert_with(new_id);
        Some(ContentChunk::new(text.into()).message_id(id.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use agent_client_protocol::v1::schema::ContentBlock;

    use super::*;

    #[track_caller]
    fn check(deltas: &[(&str, u64, &str)], whole: &str, expected: &[&str]) {
        let mut stream = Stream::default();
        let mut chunks: Vec<_> = (deltas.iter())
            .filter_map(|(attempt, offset, text)| stream.push(&(*attempt).into(), *offset, text))
            .collect();
        chunks.extend(stream.finish(whole.to_owned()));
        let sent: Vec<_> = chunks.into_iter().map(|chunk| chunk.content).collect();
        assert_eq!(sent, expected.iter().map(|text| ContentBlock::from(*text)).collect::<Vec<_>>());
    }

    #[test]
    fn the_finished_reply_adds_only_what_was_not_streamed() {
        check(&[], "One two", &["One two"]);
        check(&[("a", 0, "One"), ("a", 3, " two")], "One two", &["One", " two"]);
        check(&[("a", 0, "Ön"), ("a", 0, "Öne"), ("a", 9, "gap")], "Öne two", &["Ön", "e", " two"]);
    }

    #[test]
    fn n1_a_retry_goes_on_from_what_is_shown_or_starts_a_new_paragraph() {
        check(
            &[("a", 0, "One t"), ("b", 0, "On"), ("b", 2, "e tw")],
            "One two",
            &["One t", "w", "o"],
        );
        check(&[("a", 0, "One t"), ("b", 0, "Uno")], "Uno dos", &["One t", "\n\nUno", " dos"]);
        check(&[("a", 0, "One t"), ("b", 0, "One")], "One", &["One t", "\n\nOne"]);
    }
}
