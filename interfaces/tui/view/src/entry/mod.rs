//! The things that a transcript lists. Each is laid out alone, from nothing but itself.

mod header;
mod reads;
mod report;
mod running;
mod tool;

use std::collections::BTreeSet;

use ratatui::layout::Alignment;
use ratatui::text::{Line, Span};
use rutter_core::event::ContextSource;
use rutter_core::event::{Outcome, TaskStatus};
use rutter_core::message::{Image, images_in, text_in};
use rutter_core::time::Timestamp;
use rutter_core::view::{Level, TaskView, ToolResult, TranscriptItem, TranscriptMessage};

use self::header::{Header, more};
pub(crate) use self::running::Running;
use crate::format::counted;
use crate::markdown::markdown_rows;
use crate::row::{Handle, Row, after, clip_spans, hang, into_lines, wrap_spans, wrap_text};
use crate::text::{cells, clean};
use crate::theme::{Palette, Theme};
use crate::thumbnail::Thumbnails;

/// The columns that hold a mark, left of all text.
pub(crate) const GUTTER: usize = 2;
const FOLDED_PROMPT_ROWS: usize = 12;
const THINKING_ROWS: usize = 3;

/// Something that only this screen shows.
pub enum Note {
    Markdown(String),
    Notice(Level, String),
    /// Draws itself for a width, with no gutter.
    Custom(Draw),
}

type Draw = Box<dyn Fn(u16, &Theme) -> Vec<Line<'static>> + Send>;

/// One item as unstyled lines, with long output folded. No lines if it has nothing to show.
pub fn plain(item: &TranscriptItem, width: u16, theme: &Theme) -> Vec<String> {
    let theme = &Theme::new(Palette::Plain, theme.charset);
    let (thumbnails, now) = (&Thumbnails::default(), item.timestamp);
    let canvas = Canvas { width: width.into(), theme, thumbnails, now };
    let contents = Content::of(item.message.clone()).into_iter();
    let parts: Vec<_> = contents.map(|content| content.rows(Fold::Fixed, &canvas)).collect();
    let lines = into_lines(parts.join(&Row::default()), width);
    lines.iter().map(|line| line.to_string().trim_end().to_owned()).collect()
}

pub(crate) enum Content {
    Prompt {
        text: String,
        images: Vec<Image>,
    },
    /// Input that the host wrote. It unfolds to what the model read.
    HostInput {
        label: &'static str,
        summary: String,
        text: String,
    },
    /// Reasoning that is still arriving.
    Thinking(String),
    Thought(String),
    Answer(String),
    Running(Running),
    Tool(Box<ToolResult>),
    /// Consecutive reads that succeeded, and which of them are unfolded within the group.
    Reads {
        calls: Vec<ToolResult>,
        open: BTreeSet<usize>,
    },
    Note(Note),
    /// The model sees a summary of everything above this.
    Compacted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Fold {
    #[default]
    Closed,
    Open,
    /// Open, and so is every call of a group.
    Whole,
    /// Closed, where nobody can open it.
    Fixed,
}

#[derive(Clone, Copy)]
pub(crate) struct Canvas<'a> {
    pub width: usize,
    pub theme: &'a Theme,
    pub thumbnails: &'a Thumbnails,
    pub now: Timestamp,
}

impl Fold {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Whole)
    }

    pub fn toggled(self) -> Self {
        if self.is_open() { Self::Closed } else { Self::Open }
    }
}

impl Canvas<'_> {
    /// The width right of the gutter.
    pub fn room(&self) -> usize {
        after(self.width, GUTTER)
    }

    fn images<'a>(&self, images: impl Iterator<Item = &'a Image>) -> Vec<Row> {
        images.flat_map(|image| self.thumbnails.rows(image, self.room(), self.theme)).collect()
    }
}

impl Content {
    pub fn of(message: TranscriptMessage) -> Vec<Self> {
        match message {
            TranscriptMessage::User { text, display, attachments } => {
                vec![Self::Prompt { text: display.unwrap_or(text), images: attachments }]
            }
            TranscriptMessage::Host { source, summary, text } => {
                vec![Self::HostInput { label: source.label(), summary, text }]
            }
            TranscriptMessage::Assistant { text, reasoning, .. } => {
                let has_words = |text: &String| !text.trim().is_empty();
                let thought = reasoning.filter(has_words).map(Self::Thought);
                thought.into_iter().chain(Some(text).filter(has_words).map(Self::Answer)).collect()
            }
            TranscriptMessage::Plan { text, .. } => vec![Self::Answer(text)],
            // The plan and the decision on it are both shown already.
            TranscriptMessage::Tool { result, .. }
                if result.name == "exit_plan" && !result.is_error =>
            {
                Vec::new()
            }
            TranscriptMessage::Tool { result, .. } if reads::is_read(&result) => {
                vec![Self::Reads { calls: vec![*result], open: BTreeSet::new() }]
            }
            TranscriptMessage::Tool { result, .. } => vec![Self::Tool(result)],
            TranscriptMessage::Notice(notice) => {
                vec![Self::Note(Note::Notice(notice.level, notice.text))]
            }
            TranscriptMessage::Context { sources, text } if sources == [ContextSource::MEMORY] => {
                let memories = text.lines().filter(|line| line.starts_with("- ")).count();
                let summary = counted(memories, "memory", "memories");
                vec![Self::HostInput { label: "Recalled", summary, text }]
            }
            TranscriptMessage::Context { .. } | TranscriptMessage::Unknown => Vec::new(),
        }
    }

    pub fn rows(&self, fold: Fold, canvas: &Canvas) -> Vec<Row> {
        let (theme, room) = (canvas.theme, canvas.room());
        match self {
            Self::Prompt { text, images } => prompt(text, images, fold, canvas),
            Self::HostInput { label, summary, text } => {
                host_input(label, summary, text, fold, canvas)
            }
            Self::Thinking(text) => thinking(text, fold, canvas),
            Self::Thought(text) => thought(text, fold, canvas),
            Self::Answer(text) | Self::Note(Note::Markdown(text)) => {
                indent(markdown_rows(text, room, theme))
            }
            Self::Running(running) => running.rows(fold, canvas),
            Self::Tool(result) => tool::rows(result, fold, canvas),
            Self::Reads { calls, open } => reads::rows(calls, open, fold, canvas),
            Self::Note(Note::Notice(level, text)) => {
                let (mark, style) = match level {
                    Level::Info => (theme.glyphs.separator, theme.dim),
                    Level::Warning => ("!", theme.warning),
                    Level::Error => (theme.glyphs.cross, theme.error),
                };
                hang(Span::styled(format!("{mark} "), style), wrap_text(text.trim(), style, room))
            }
            Self::Note(Note::Custom(draw)) => {
                let lines = draw(canvas.width.try_into().unwrap_or(u16::MAX), theme);
                lines.into_iter().flat_map(|line| custom(line, canvas.width)).collect()
            }
            Self::Compacted => {
                let rule = |count| Span::styled(theme.glyphs.rule.repeat(count), theme.border);
                let words = " the model sees a summary above here ";
                let rest = rule(canvas.width.saturating_sub(1 + cells(words)));
                let spans = [rule(1), Span::styled(words, theme.dim), rest];
                vec![clip_spans(&spans, canvas.width, theme)]
            }
        }
    }

    /// Takes on a task's state if this is the call that started it, and says whether it is.
    pub fn show_task(&mut self, task: &TaskView) -> bool {
        let Self::Tool(result) = self else { return false };
        let is_its_call = result.name == "bg_run"
            && text_in(&result.content).contains(&format!("background task {}]", task.id));
        if is_its_call {
            result.remark = Some(task.state());
            if task.status == TaskStatus::Failed {
                result.outcome = Outcome::Failed;
            }
        }
        is_its_call
    }

    /// Steps that take one row each are listed with no gap between them.
    pub fn is_step(&self) -> bool {
        use Content::{Reads, Running, Thinking, Thought, Tool};
        matches!(self, Thinking(_) | Thought(_) | Running(_) | Tool(_) | Reads { .. })
    }

    pub fn images(&self) -> Vec<&Image> {
        match self {
            Self::Prompt { images, .. } => images.iter().collect(),
            Self::Tool(result) => images_in(&result.content).collect(),
            _ => Vec::new(),
        }
    }
}

pub(crate) fn indent(rows: Vec<Row>) -> Vec<Row> {
    rows.into_iter().map(|row| row.indented(GUTTER)).collect()
}

fn prompt(text: &str, images: &[Image], fold: Fold, canvas: &Canvas) -> Vec<Row> {
    let theme = canvas.theme;
    let mut rows = wrap_text(text.trim_end(), theme.strong, canvas.room());
    if rows.len() > FOLDED_PROMPT_ROWS + 4 && fold != Fold::Fixed {
        rows[0].handle = Some(Handle::Entry);
        if !fold.is_open() {
            let hidden = rows.split_off(FOLDED_PROMPT_ROWS).len();
            rows.push(more(hidden, "more", canvas));
        }
    }
    if text.trim().is_empty() && !images.is_empty() {
        rows.clear();
    }
    rows.extend(canvas.images(images.iter()));
    hang(Span::styled(format!("{} ", theme.glyphs.prompt), theme.accent.bold()), rows)
}

fn host_input(label: &str, summary: &str, text: &str, fold: Fold, canvas: &Canvas) -> Vec<Row> {
    let (theme, room) = (canvas.theme, canvas.room());
    let mut rows = Vec::new();
    for line in summary.lines() {
        let mark = Span::styled(theme.glyphs.separator, theme.dim);
        let mut header = Header::new(mark, Span::styled(format!("[{label}]"), theme.accent));
        (header.label, header.label_style) = (line.to_owned(), theme.dim);
        rows.extend(header.rows(rows.is_empty().then_some(fold), canvas));
    }
    if fold.is_open() {
        rows.extend(indent(wrap_text(text.trim(), theme.dim, room)));
    }
    rows
}

fn thought_header(title: &str, theme: &Theme) -> Header {
    Header::new(
        Span::styled(theme.glyphs.thought, theme.dim),
        Span::styled(title.to_owned(), theme.dim),
    )
}

fn thinking(text: &str, fold: Fold, canvas: &Canvas) -> Vec<Row> {
    let (style, room) = (canvas.theme.dim.italic(), canvas.room());
    let mut rows = thought_header("Thinking", canvas.theme).rows(Some(fold), canvas);
    let mut body = if fold.is_open() {
        wrap_text(text.trim(), style, room)
    } else {
        let lines = text.lines().rev().filter(|line| !line.trim().is_empty()).take(THINKING_ROWS);
        let lines: Vec<_> =
            lines.map(|line| wrap_text(line.trim_matches('*'), style, room)).collect();
        lines.into_iter().rev().flatten().collect()
    };
    if !fold.is_open() {
        body.drain(..body.len().saturating_sub(THINKING_ROWS));
    }
    rows.extend(indent(body));
    rows
}

fn thought(text: &str, fold: Fold, canvas: &Canvas) -> Vec<Row> {
    let theme = canvas.theme;
    let mut header = thought_header("Thought", theme);
    if !fold.is_open() {
        let opening = clean(text.trim().lines().next().unwrap_or_default());
        header.aside = opening.trim_matches(['*', '#', ' ']).to_owned();
        return header.rows(Some(fold), canvas);
    }
    let mut body = markdown_rows(text, canvas.room(), theme);
    for span in body.iter_mut().flat_map(|row| &mut row.spans) {
        span.style = span.style.patch(theme.dim.italic());
    }
    [header.rows(Some(fold), canvas), indent(body)].concat()
}

fn custom(line: Line<'static>, width: usize) -> Vec<Row> {
    let restyled = |span: &Span<'static>| span.clone().style(line.style.patch(span.style));
    let rows = wrap_spans(&line.spans.iter().map(restyled).collect::<Vec<_>>(), width);
    let aligned = rows.into_iter().map(|row| {
        let spare = width.saturating_sub(row.width());
        match line.alignment {
            Some(Alignment::Center) => row.indented(spare / 2),
            Some(Alignment::Right) => row.indented(spare),
            _ => row,
        }
    });
    aligned.collect()
}
