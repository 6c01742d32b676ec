//! The conversation as people read it. Each item comes from one event alone, so any stretch of
//! a timeline can be shown without folding what came before.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CommandReport, NoticeView, TestResults, denial_reason};
use crate::event::{
    ContextSource, Entry, Event, InputDelivered, InputSource, Outcome, ToolCompleted,
};
use crate::id::{CallId, PlanId, RunId};
use crate::message::{Block, Call, Image, Part, answer_in, calls_in, text_in};
use crate::model::FailureKind;
use crate::proof;
use crate::text::one_line;
use crate::time::Timestamp;
use crate::tool::UiBlock;

const SUMMARY_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TranscriptItem {
    pub seq: u64,
    pub timestamp: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    pub message: TranscriptMessage,
    /// The model now sees a summary in its place.
    pub compacted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum TranscriptMessage {
    User {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        display: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Image>,
    },
    /// Input that the host wrote, which the model reads as it does the user's.
    Host {
        source: InputSource,
        /// A line for each thing that it tells of.
        summary: String,
        text: String,
    },
    Assistant {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<String>,
        calls: Vec<Call>,
        /// It was stopped part-way, and the model will not see it again.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unfinished: bool,
    },
    #[serde(rename_all = "camelCase")]
    Tool {
        call_id: CallId,
        result: Box<ToolResult>,
    },
    /// A plan that the model handed over.
    #[serde(rename_all = "camelCase")]
    Plan {
        plan_id: PlanId,
        revision: u32,
        title: String,
        /// All of it as one Markdown document.
        text: String,
    },
    /// Instructions that the model was given.
    Context {
        sources: Vec<String>,
        text: String,
    },
    Notice(NoticeView),
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub name: String,
    pub label: String,
    pub outcome: Outcome,
    pub is_error: bool,
    pub duration_ms: u64,
    pub content: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ui: Option<UiBlock>,
    /// Why it was denied, how a command ended that did not exit, or a browser check's verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    /// The end of a command's text, which is for the model and is no part of its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trailer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestResults>,
}

impl ToolResult {
    fn of(result: &ToolCompleted) -> Self {
        let text = text_in(&result.content);
        let is_command = matches!(result.ui, Some(UiBlock::Terminal { .. }));
        let report = is_command.then(|| CommandReport::parse(&text));
        let denial = (result.outcome == Outcome::Denied).then(|| denial_reason(&text).to_owned());
        let verdict = (result.name == crate::permission::BROWSER_CHECK).then(|| verdict_of(&text));
        let has_words = |text: &String| !text.is_empty();
        Self {
            name: result.name.clone(),
            label: result.label.clone(),
            outcome: result.outcome,
            is_error: result.is_error,
            duration_ms: result.duration_ms,
            content: result.content.clone(),
            ui: result.ui.clone(),
            trailer: report
                .as_ref()
                .map(|report| text[report.output.len()..].to_owned())
                .filter(has_words),
            tests: report.as_ref().and_then(|report| TestResults::find(report.output)),
            remark: denial
                .filter(has_words)
                .or(report.and_then(|report| report.ending))
                .or(verdict),
        }
    }
}

/// `works`, or the count of problems with the worst.
fn verdict_of(text: &str) -> String {
    let mut lines = text.lines();
    let (first, worst) =
        (lines.next().unwrap_or_default(), lines.next().and_then(|line| line.strip_prefix('-')));
    crate::text::one_line(&format!("{first}{}", worst.unwrap_or_default()), 80)
}

impl TranscriptItem {
    pub fn of(entry: &Entry, compacted_through: u64) -> Option<Self> {
        Some(Self {
            seq: entry.seq,
            timestamp: entry.at,
            run_id: entry.run.clone(),
            message: TranscriptMessage::of(&entry.event)?,
            compacted: entry.seq <= compacted_through,
        })
    }
}

impl TranscriptMessage {
    pub fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::InputDelivered(InputDelivered {
                source: Some(source), text, display, ..
            }) => {
                let summary = display.clone().unwrap_or_else(|| one_line(text, SUMMARY_CHARS));
                Self::Host { source: *source, summary, text: text.clone() }
            }
            Event::InputDelivered(input) => Self::User {
                text: input.text.clone(),
                display: input.display.clone(),
                attachments: input.attachments.clone(),
            },
            Event::TurnCompleted(turn) => Self::Assistant {
                text: answer_in(&turn.blocks),
                reasoning: Some(reasoning_in(&turn.blocks)).filter(|text| !text.is_empty()),
                calls: calls_in(&turn.blocks)
                    .map(|call| Call { opaque: None, ..call.clone() })
                    .collect(),
                unfinished: false,
            },
            Event::RequestFailed(failed) if failed.kind == FailureKind::Abandoned => {
                Self::Assistant {
                    text: failed.partial_text.clone()?,
                    reasoning: None,
                    calls: Vec::new(),
                    unfinished: true,
                }
            }
            Event::ContextInjected(context)
                if context.sources.iter().all(|source| {
                    [
                        ContextSource::ENVIRONMENT,
                        ContextSource::SKILLS,
                        ContextSource::TOOLS,
                        proof::CONTEXT_SOURCE,
                    ]
                    .contains(&&*source.name)
                }) =>
            {
                return None;
            }
            Event::PlanProposed(proposed) => Self::Plan {
                plan_id: proposed.plan_id.clone(),
                revision: proposed.revision,
                title: proposed.content.title.clone(),
                text: proposed.content.document(),
            },
            Event::ToolCompleted(result) => {
                Self::Tool { call_id: result.id.clone(), result: Box::new(ToolResult::of(result)) }
            }
            Event::ContextInjected(context) => Self::Context {
                sources: context
                    .sources
                    .iter()
                    .map(|source| source.name.clone())
                    .filter(|name| {
                        ![ContextSource::SKILLS, ContextSource::TOOLS].contains(&&**name)
                    })
                    .collect(),
                text: context.text.clone(),
            },
            other => Self::Notice(NoticeView::of(other)?),
        })
    }
}

fn reasoning_in(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| match block {
        Block::Reasoning { text, .. } => Some(text.as_str()),
        Block::Text { .. } | Block::Call(_) => None,
    });
    texts.collect()
}
