//! Explains each segment of the context, as `/context` and the Context tab show it.

use std::collections::{HashMap, HashSet};

use super::{Governor, POLICY_VERSION, tally};
use crate::message::{Message, answer_in, calls_in, text_in};
use crate::protocol::{
    ContextReport, Criticality, ElisionState, Segment, SegmentElision, SegmentKind, SegmentReason,
};
use crate::session::note::Note;
use crate::session::{Session, estimate};
use crate::text::{count, one_line};

const ORIGIN_CHARS: usize = 100;

/// What every request begins with.
#[derive(Default)]
pub struct PrefixSize {
    pub system_tokens: u64,
    pub tool_tokens: u64,
    pub tools: usize,
}

impl Governor {
    pub fn report(&self, session: &Session, prefix: &PrefixSize) -> ContextReport {
        let standing =
            |kind, origin, tokens| segment(kind, origin, tokens, SegmentReason::Standing);
        let mut segments = vec![
            standing(SegmentKind::System, String::new(), prefix.system_tokens),
            standing(SegmentKind::Tools, count(prefix.tools, "tool"), prefix.tool_tokens),
        ];
        segments.retain(|segment| segment.tokens > 0);
        segments.extend(self.messages(session));
        segments.iter_mut().zip(1..).for_each(|(segment, id)| segment.id = id);

        let elided = || segments.iter().filter_map(|segment| segment.elided.as_ref());
        let saved = |state| {
            elided().filter(|one| one.state == state).map(|one| one.tokens_saved).sum::<u64>()
        };
        let sent: u64 = segments.iter().map(|segment| segment.tokens).sum();
        ContextReport {
            mode: self.mode,
            policy_version: POLICY_VERSION,
            tokens_before: sent + saved(ElisionState::Stubbed),
            tokens_after: sent.saturating_sub(saved(ElisionState::Shadow)),
            tokens_waiting: saved(ElisionState::Waiting),
            window: session.context_window,
            by_reason: tally(
                elided().filter(|one| one.state != ElisionState::Waiting).map(|one| one.reason),
            ),
            invariants: self.invariants(session).counts(),
            segments,
        }
    }

    fn messages(&self, session: &Session) -> Vec<Segment> {
        let (messages, notes) = (session.conversation.messages(), session.conversation.notes());
        let waiting: HashMap<_, _> = self.outdated(session).into_iter().collect();
        let (mut replies, mut read, mut changed) = (0, HashSet::new(), HashSet::new());
        let describe = |(index, (message, note)): (usize, (&std::sync::Arc<Message>, &Note))| {
            let usual = if replies < self.min_age_turns.max(1) {
                SegmentReason::Recent
            } else {
                SegmentReason::History
            };
            let (kind, origin, why) = match note {
                Note::Prompt => {
                    (SegmentKind::Prompt, first_words(message), SegmentReason::UsersWords)
                }
                Note::Context(sources) => {
                    (SegmentKind::Context, sources.to_string(), SegmentReason::Standing)
                }
                Note::Checkpoint => {
                    (SegmentKind::Checkpoint, String::new(), SegmentReason::Summary)
                }
                Note::Remark => (SegmentKind::Remark, first_words(message), usual),
                Note::Reply => (SegmentKind::Reply, first_words(message), usual),
                Note::Result(result) => (SegmentKind::Result, result.caption(), usual),
            };
            replies += usize::from(*note == Note::Reply);
            let tokens = estimate(&messages[index..=index]);
            let (Message::Tool { call, .. }, Some(result)) = (&**message, note.result()) else {
                return segment(kind, origin, tokens, why);
            };
            let elided = result.elided.clone().or(waiting.get(&index).map(|stub| SegmentElision {
                reason: stub.reason,
                state: ElisionState::Waiting,
                tokens_saved: stub.tokens_saved,
            }));
            let path = result.file.as_ref().map(|file| file.path.clone());
            let (is_newest, used) = match path {
                Some(path) if result.tool == "read_file" => {
                    (read.insert(path.clone()), Some(changed.contains(&path)))
                }
                written => {
                    changed.extend(written);
                    (false, None)
                }
            };
            let why = match why {
                _ if elided.is_some() => SegmentReason::Outdated,
                _ if is_newest => SegmentReason::NewestOfFile,
                usual => usual,
            };
            Segment {
                call_id: Some(call.clone()),
                elided,
                used,
                ..segment(kind, origin, tokens, why)
            }
        };
        let mut segments: Vec<_> =
            messages.iter().zip(notes).enumerate().rev().map(describe).collect();
        segments.reverse();
        segments
    }
}

fn segment(kind: SegmentKind, origin: String, tokens: u64, why: SegmentReason) -> Segment {
    let criticality = match why {
        SegmentReason::Standing | SegmentReason::UsersWords | SegmentReason::Summary => {
            Criticality::Pinned
        }
        SegmentReason::Recent | SegmentReason::NewestOfFile => Criticality::High,
        SegmentReason::History => Criticality::Normal,
        SegmentReason::Outdated => Criticality::Low,
    };
    Segment {
        id: 0,
        kind,
        origin,
        call_id: None,
        tokens,
        criticality,
        why,
        elided: None,
        used: None,
    }
}

fn first_words(message: &Message) -> String {
    let text = match message {
        Message::Assistant { blocks, .. } => match answer_in(blocks) {
            said if said.trim().is_empty() => {
                calls_in(blocks).map(|call| &*call.name).collect::<Vec<_>>().join(", ")
            }
            said => said,
        },
        other => text_in(other.parts()),
    };
    one_line(&text, ORIGIN_CHARS)
}
