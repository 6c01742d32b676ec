//! Finds the results that a later one has made useless. Only a later result that is still whole counts.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::Governor;
use crate::event::{ElisionReason, Stub};
use crate::id::Digest;
use crate::message::{Message, Part};
use crate::protocol::ElisionState;
use crate::session::note::{Note, ResultNote};
use crate::session::{Session, estimate};
use crate::text::estimate_tokens;

/// A stub that saves less is not worth the model's doubt.
const LEAST_SAVING: u64 = 16;

/// What the results after a place in the conversation hold.
#[derive(Default)]
struct Later<'a> {
    /// The version of each file that was read last.
    reads: HashMap<&'a Path, &'a Digest>,
    rewritten: HashSet<&'a Path>,
    /// Each with its tool and its label.
    texts: HashSet<(&'a str, &'a str, &'a str)>,
}

impl Governor {
    /// Each with the index of its message, oldest first.
    pub(super) fn outdated(&self, session: &Session) -> Vec<(usize, Stub)> {
        let (messages, notes) = (session.conversation.messages(), session.conversation.notes());
        let (mut later, mut replies, mut found) = (Later::default(), 0, Vec::new());
        for (index, (message, note)) in messages.iter().zip(notes).enumerate().rev() {
            replies += usize::from(*note == Note::Reply);
            let (Message::Tool { call, content, .. }, Some(result)) = (&**message, note.result())
            else {
                continue;
            };
            let is_stub =
                result.elided.as_ref().is_some_and(|elided| elided.state == ElisionState::Stubbed);
            let [Part::Text { text }] = content.as_slice() else { continue };
            if !result.succeeded || is_stub {
                continue;
            }
            let reason =
                later.take_in(result, text).filter(|_| replies >= self.min_age_turns.max(1));
            let Some(reason) = reason else { continue };
            let text = format!("[Left out to save room: {}.]", reason.describe());
            let tokens_saved =
                estimate(&messages[index..=index]).saturating_sub(estimate_tokens(text.len()) + 4);
            if tokens_saved >= LEAST_SAVING {
                found.push((index, Stub { call_id: call.clone(), reason, tokens_saved, text }));
            }
        }
        found.reverse();
        found
    }
}

impl<'a> Later<'a> {
    /// Says why the result is outdated, if it is.
    fn take_in(&mut self, result: &'a ResultNote, text: &'a str) -> Option<ElisionReason> {
        let mut is_repeated = || !self.texts.insert((&result.tool, &result.label, text));
        match (result.tool.as_str(), &result.file) {
            ("search_text" | "list_files", _) => {
                is_repeated().then_some(ElisionReason::DuplicateSearch)
            }
            ("bg_output", _) => is_repeated().then_some(ElisionReason::StaleBgOutput),
            ("write_file", Some(file)) => {
                self.rewritten.insert(&file.path);
                None
            }
            // An edit alone outdates nothing: the model needs the read to know the rest of the file.
            ("read_file", Some(file)) => {
                let is_repeated = is_repeated();
                let has_changed =
                    **self.reads.entry(&file.path).or_insert(&file.sha256) != file.sha256;
                (is_repeated || has_changed || self.rewritten.contains(&*file.path))
                    .then_some(ElisionReason::SupersededRead)
            }
            _ => None,
        }
    }
}
