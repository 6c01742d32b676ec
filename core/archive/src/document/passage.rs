//! Turns events into the passages that people read, in which a call stands with its result.

use rutter_core::event::{Entry, Event, FileChange, Outcome};
use rutter_core::id::CallId;
use rutter_core::message::{Call, Image, images_in, text_in};
use rutter_core::text::count;
use rutter_core::time::Timestamp;
use rutter_core::tool::UiBlock;
use rutter_core::view::{Level, NoticeView, Stats, ToolResult, TranscriptMessage};
use serde_json::Value;

use super::{Blobs, Cover, Format};

/// More changed files than this are counted, not named.
const FILES_NAMED: usize = 20;

/// How one format writes each passage.
pub trait Style {
    fn cover(&self, cover: &Cover) -> String;
    fn speaker(&self, name: &str, at: Timestamp) -> String;
    fn prompt(&self, text: &str) -> String;
    fn answer(&self, text: &str) -> String;
    /// Reasoning or instructions, which most readers pass over.
    fn aside(&self, title: &str, text: &str) -> String;
    fn image(&self, image: &Image, _blobs: Blobs) -> String {
        self.notice(&remark(describe_image(image)))
    }
    fn tool(&self, tool: &ToolUse, blobs: Blobs) -> String;
    fn notice(&self, notice: &NoticeView) -> String;
    fn ending(&self, totals: &str) -> String;
}

pub struct ToolUse {
    pub name: String,
    pub label: String,
    /// Such as `failed, 1.2 s`.
    pub outcome: String,
    pub is_error: bool,
    /// The input, any diff and the output.
    pub listings: Vec<Listing>,
    pub images: Vec<Image>,
}

pub struct Listing {
    pub kind: ListingKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ListingKind {
    Command,
    Arguments,
    Diff,
    Output,
}

pub struct Pages<S> {
    style: S,
    speaker: &'static str,
    /// Calls that have no result yet.
    open: Vec<Call>,
    /// The latest call whose result showed a diff.
    diffed: Option<CallId>,
    totals: Stats,
    version: String,
}

impl<S: Style> Pages<S> {
    pub fn new(style: S) -> Self {
        let (open, diffed, totals, version) = Default::default();
        Self { style, speaker: "", open, diffed, totals, version }
    }

    fn turn_to(&mut self, speaker: &'static str, at: Timestamp, out: &mut String) {
        self.close_calls(out);
        if std::mem::replace(&mut self.speaker, speaker) != speaker || speaker == USER {
            *out += &self.style.speaker(speaker, at);
        }
    }

    fn close_calls(&mut self, out: &mut String) {
        for call in self.open.drain(..) {
            *out += &self.style.tool(&ToolUse::unanswered(call), &|_| None);
        }
    }

    fn message(
        &mut self,
        message: TranscriptMessage,
        at: Timestamp,
        blobs: Blobs,
        out: &mut String,
    ) {
        match message {
            TranscriptMessage::User { text, display, attachments } => {
                self.turn_to(USER, at, out);
                *out += &self.style.prompt(display.as_ref().unwrap_or(&text));
                if display.is_some_and(|display| display != text) {
                    *out += &self.style.aside("As the model read it", &text);
                }
                out.extend(attachments.iter().map(|image| self.style.image(image, blobs)));
            }
            TranscriptMessage::Host { source, summary, text } => {
                self.close_calls(out);
                let title = format!("[{}] {}", source.label(), summary.replace('\n', "; "));
                *out += &self.style.aside(&title, &text);
            }
            TranscriptMessage::Assistant { text, reasoning, calls, unfinished } => {
                self.turn_to(ASSISTANT, at, out);
                out.extend(reasoning.map(|text| self.style.aside("Reasoning", &text)));
                out.extend((!text.trim().is_empty()).then(|| self.style.answer(&text)));
                out.extend(
                    unfinished.then(|| self.style.notice(&remark("this reply was stopped"))),
                );
                self.open = calls;
            }
            TranscriptMessage::Tool { call_id, result } => {
                let call = self.open.extract_if(.., |call| call.id == call_id).next();
                if matches!(result.ui, Some(UiBlock::Diff { .. })) {
                    self.diffed = Some(call_id);
                }
                *out += &self.style.tool(&ToolUse::new(call, *result), blobs);
            }
            TranscriptMessage::Plan { text, .. } => *out += &self.style.answer(&text),
            TranscriptMessage::Context { sources, text } => {
                *out +=
                    &self.style.aside(&format!("Instructions from {}", sources.join(", ")), &text);
            }
            TranscriptMessage::Notice(notice) => *out += &self.style.notice(&notice),
            TranscriptMessage::Unknown => {}
        }
    }
}

const USER: &str = "User";
const ASSISTANT: &str = "Assistant";

impl<S: Style> Format for Pages<S> {
    fn begin(&mut self, cover: &Cover, out: &mut String) {
        self.version.clone_from(&cover.version);
        *out += &self.style.cover(cover);
    }

    fn add(&mut self, entry: &Entry, blobs: Blobs, out: &mut String) {
        self.totals.apply(&entry.event);
        match &entry.event {
            Event::RunQueued(run) if run.command.is_some() => self.turn_to(USER, entry.at, out),
            // The one diff just shown says as much.
            Event::FilesChanged(changed)
                if changed.files.len() == 1
                    && changed.id.is_some()
                    && changed.id == self.diffed => {}
            Event::FilesChanged(changed) if !changed.files.is_empty() => {
                *out += &self.style.notice(&remark(describe_changes(&changed.files)));
            }
            _ => {}
        }
        if let Some(message) = TranscriptMessage::of(&entry.event) {
            self.message(message, entry.at, blobs, out);
        }
    }

    fn end(&mut self, out: &mut String) {
        self.close_calls(out);
        let Stats { turns, tool_calls, input_tokens, output_tokens, cost_usd, .. } = self.totals;
        let cost = cost_usd.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
        *out += &self.style.ending(&format!(
            "{}, {}, {input_tokens} tokens in and {output_tokens} out{cost}. Exported by Rutter {}.",
            count(turns as usize, "turn"),
            count(tool_calls as usize, "tool call"),
            self.version
        ));
    }
}

impl ToolUse {
    fn new(call: Option<Call>, result: ToolResult) -> Self {
        let (input, diff) = match result.ui {
            Some(UiBlock::Terminal { command, .. }) => {
                (Some((ListingKind::Command, command)), None)
            }
            Some(UiBlock::Diff { patch, .. }) if !result.is_error => {
                (None, Some((ListingKind::Diff, patch)))
            }
            _ => (call.map(|call| (ListingKind::Arguments, pretty(call.arguments))), None),
        };
        let output = (ListingKind::Output, text_in(&result.content));
        let took = match result.duration_ms {
            0 => String::new(),
            millis @ ..1000 => format!(", {millis} ms"),
            millis => format!(", {:.1} s", millis as f64 / 1000.0),
        };
        Self {
            name: result.name,
            label: result.label,
            outcome: format!("{}{took}", outcome_name(result.outcome)),
            is_error: result.is_error,
            listings: listings(input.into_iter().chain(diff).chain([output])),
            images: images_in(&result.content).cloned().collect(),
        }
    }

    fn unanswered(call: Call) -> Self {
        Self {
            name: call.name,
            label: String::new(),
            outcome: "no result".to_owned(),
            is_error: false,
            listings: listings([(ListingKind::Arguments, pretty(call.arguments))]),
            images: Vec::new(),
        }
    }
}

/// Such as `2026-01-02 03:04 UTC`.
pub fn moment(at: Timestamp) -> String {
    format!("{} UTC", rutter_core::text::head(&at.to_string(), 16).replace('T', " "))
}

pub fn describe_image(image: &Image) -> String {
    format!("an image: {}, {} by {} pixels", image.mime_type, image.width, image.height)
}

pub fn remark(text: impl Into<String>) -> NoticeView {
    NoticeView { level: Level::Info, text: text.into(), card: None }
}

fn describe_changes(files: &[FileChange]) -> String {
    let named = files.iter().take(FILES_NAMED).map(|file| match (&file.before, &file.after) {
        (_, None) => format!("{} (deleted)", file.path),
        (None, _) => format!("{} (new)", file.path),
        _ => format!("{} (+{} -{})", file.path, file.added, file.removed),
    });
    let rest = (files.len() > FILES_NAMED).then(|| format!("{} more", files.len() - FILES_NAMED));
    format!("changed {}", named.chain(rest).collect::<Vec<_>>().join(", "))
}

fn listings(all: impl IntoIterator<Item = (ListingKind, String)>) -> Vec<Listing> {
    let all = all.into_iter().filter(|(_, text)| !text.trim().is_empty());
    all.map(|(kind, text)| Listing { kind, text }).collect()
}

fn pretty(arguments: String) -> String {
    match serde_json::from_str::<Value>(&arguments) {
        Ok(json) if arguments.len() > 80 => format!("{json:#}"),
        _ => arguments,
    }
}

fn outcome_name(outcome: Outcome) -> String {
    serde_json::json!(outcome).as_str().unwrap_or_default().to_owned()
}
