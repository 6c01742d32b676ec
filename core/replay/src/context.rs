//! How full the context was at one moment, worked out backwards from it.
//!
//! The provider counts the whole context at each reply, so nothing before the last reply matters.

use std::sync::Arc;

use rutter_core::event::{Entry, Event, GovernorMode, Purpose, SessionRewound};
use rutter_core::message::{Message, Part};
use rutter_core::protocol::ContextUsage;
use rutter_core::session::estimate;
use rutter_core::text::estimate_tokens;

#[derive(Default)]
pub struct ContextAt {
    /// Of the latest request for a turn.
    pub request_seq: Option<u64>,
    window: Option<u64>,
    /// Of the messages since the count.
    added: u64,
    /// Judged from the size of the latest request. It serves until a count is found.
    guess: Option<u64>,
    count: Option<u64>,
    is_estimated: bool,
}

impl ContextAt {
    /// Takes the events of the conversation as it stood, newest first.
    pub fn of(conversation: impl Iterator<Item = Entry>) -> Self {
        let mut context = Self::default();
        for entry in conversation {
            context.look_back(entry);
            if context.count.is_some() && context.request_seq.is_some() {
                break;
            }
        }
        context
    }

    fn look_back(&mut self, entry: Entry) {
        match entry.event {
            Event::RequestStarted(request)
                if request.purpose == Purpose::Turn && self.request_seq.is_none() =>
            {
                (self.request_seq, self.window) = (Some(entry.seq), request.context_window);
                let sent = estimate_tokens(request.body_bytes as usize).saturating_add(self.added);
                self.guess = Some(sent);
            }
            _ if self.count.is_some() => {}
            Event::TurnCompleted(turn) => {
                self.count = Some(turn.metering.usage.total());
                self.is_estimated |= turn.metering.usage_estimated;
            }
            Event::CompactionCompleted(done) => {
                (self.count, self.is_estimated) = (Some(done.after), true);
            }
            Event::PrefixStarted(_) | Event::ContextReduced(_) | Event::ContextSetAside(_) => {
                self.is_estimated = true;
            }
            Event::ContextGoverned(batch) if batch.mode == GovernorMode::On => {
                (self.count, self.is_estimated) = (Some(batch.tokens_after), true);
            }
            event => {
                let message = parts_added(event).map(|content| Arc::new(Message::User { content }));
                self.added = self.added.saturating_add(estimate(message.as_slice()));
            }
        }
    }

    /// `None` before the first request.
    pub fn usage(&self) -> Option<ContextUsage> {
        let counted = self.count.map(|count| count.saturating_add(self.added));
        Some(ContextUsage {
            tokens: counted.or(self.guess)?,
            estimated: self.is_estimated || counted.is_none(),
            window: self.window,
        })
    }
}

fn parts_added(event: Event) -> Option<Vec<Part>> {
    let (text, images) = match event {
        Event::ToolCompleted(result) => return Some(result.content),
        Event::InputDelivered(input) => (input.text, input.attachments),
        Event::ContextInjected(context) => (context.text, Vec::new()),
        Event::UserCommandRecorded(command) => (command.text, Vec::new()),
        Event::TruncationRecovery(recovery) => (recovery.text, Vec::new()),
        Event::ReplyRejected(rejected) => (rejected.text, Vec::new()),
        Event::SessionRewound(SessionRewound { text, .. }) => (text?, Vec::new()),
        _ => return None,
    };
    Some([Part::text(text)].into_iter().chain(images.into_iter().map(Part::Image)).collect())
}
