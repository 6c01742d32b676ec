//! A finished call. Only a call that ran and failed looks like a failure.

use ratatui::text::Span;
use rutter_core::event::Outcome;
use rutter_core::message::{images_in, text_in};
use rutter_core::tool::UiBlock;
use rutter_core::view::{CommandReport, ToolResult, denial_reason};

use super::header::{Body, Header, Keep, more};
use super::report::{answers, content_lines};
use super::{Canvas, Fold, reads};
use crate::block::{Diff, block_rows};
use crate::format::{counted, duration, line_counts, tool_title};
use crate::row::{Row, hang, wrap_text};
use crate::theme::Theme;

const FOLDED_LINES: usize = 3;
const FOLDED_ERROR_LINES: usize = 6;
const FOLDED_BLOCK_LINES: usize = 20;
/// A block this little over its limit is shown whole.
const BLOCK_SLACK: usize = 4;
/// Only a command says how long it took when that is less than this.
const NOTABLE_MS: u64 = 1000;

pub(super) fn rows(result: &ToolResult, fold: Fold, canvas: &Canvas) -> Vec<Row> {
    let (theme, text) = (canvas.theme, text_in(&result.content));
    let mut header = header(result, theme);
    let most = if result.outcome == Outcome::Failed { FOLDED_ERROR_LINES } else { FOLDED_LINES };
    let mut body = match (result.outcome, &result.ui, result.name.as_str()) {
        (Outcome::Denied, ..) => Body::head(denial_reason(&text), FOLDED_LINES, fold, canvas),
        (Outcome::Skipped | Outcome::Interrupted, ..) => Body::head(&text, 0, fold, canvas),
        (_, Some(UiBlock::Terminal { command, exit_code, .. }), _) => {
            let CommandReport { output, ending } = CommandReport::parse(&text);
            if !command.trim().is_empty() {
                header.label.clone_from(command);
            }
            let exit = exit_code.filter(|code| *code != 0).map(|code| format!("exit {code}"));
            if let Some(ending) = exit.or(result.remark.clone()).or(ending) {
                let has_failed = result.outcome == Outcome::Failed;
                header.fact(ending, if has_failed { theme.error } else { theme.dim });
            }
            Body::tail(output, 0, most, fold, canvas)
        }
        (Outcome::Cancelled, ..) => Body::head(&text, 0, fold, canvas),
        (Outcome::Succeeded, Some(UiBlock::Diff { path, patch, added, removed }), _) => {
            header.facts.push(line_counts(*added, *removed, theme));
            let diff = Diff::parse(path, patch);
            block(diff.line_count(), |most| diff.layout(most, canvas.room(), theme), fold, canvas)
        }
        (Outcome::Succeeded, _, "bg_output") => Body::tail(&text, 0, most + 1, fold, canvas),
        // Their text is for the model, and unfolds for whoever wants it.
        (Outcome::Succeeded, _, "skill_load" | "skill_resource" | "webfetch" | "memory_save") => {
            Body::head(&text, 0, fold, canvas)
        }
        (Outcome::Succeeded, _, "todo_write") => Body::default(),
        (Outcome::Succeeded, Some(ui), _) if *ui != UiBlock::Unknown => {
            let rows = block_rows(ui, canvas.room(), theme);
            block(rows.len(), |most| rows.into_iter().take(most).collect(), fold, canvas)
        }
        (Outcome::Succeeded, _, "ask_user_question") if !answers(&text).is_empty() => {
            return questions(&text, canvas);
        }
        (Outcome::Succeeded, _, "read_file") if !reads::is_read(result) => Body::default(),
        _ if reads::is_read(result) => {
            if result.name == "read_file" {
                header.fact(counted(content_lines(&text), "line", "lines"), theme.dim);
            } else if text.starts_with("No matches in ") || text.starts_with("No files found") {
                header.fact("nothing found", theme.dim);
            }
            Body::head(&text, 0, fold, canvas)
        }
        _ => Body::head(&text, most, fold, canvas),
    };
    let is_command = matches!(result.ui, Some(UiBlock::Terminal { .. }));
    if result.duration_ms >= if is_command && result.name != "bg_run" { 1 } else { NOTABLE_MS } {
        header.fact(duration(result.duration_ms), theme.dim);
    }
    body.rows.extend(canvas.images(images_in(&result.content)));
    body.under(&header, fold, canvas)
}

/// A header for a call, whether it runs or has ended.
pub(super) fn named(mark: Span<'static>, name: &str, label: &str, theme: &Theme) -> Header {
    let is_quiet = name == "todo_write";
    let title = Span::styled(tool_title(name), if is_quiet { theme.dim } else { theme.strong });
    let mut header = Header::new(mark, title);
    header.label_style = if is_quiet { theme.dim } else { theme.text };
    if !(name.starts_with("git_") && label == ".") {
        header.label = label.to_owned();
    }
    if matches!(name, "read_file" | "write_file" | "edit_file") {
        header.keep = Keep::End;
    }
    header
}

fn header(result: &ToolResult, theme: &Theme) -> Header {
    let glyphs = &theme.glyphs;
    let (mark, style, word) = match result.outcome {
        Outcome::Succeeded if result.name == "todo_write" => (glyphs.separator, theme.dim, None),
        Outcome::Succeeded => (glyphs.check, theme.success, None),
        Outcome::Failed => (glyphs.cross, theme.error, None),
        Outcome::Invalid => ("!", theme.warning, Some("invalid call")),
        Outcome::Denied => (glyphs.denied, theme.warning, Some("denied")),
        Outcome::Skipped => (glyphs.pending, theme.dim, Some("skipped")),
        Outcome::Cancelled => (glyphs.stopped, theme.dim, Some("cancelled")),
        Outcome::Interrupted => ("?", theme.warning, Some("interrupted, outcome unknown")),
        Outcome::Unknown => ("?", theme.dim, None),
    };
    let mut header = named(Span::styled(mark, style), &result.name, &result.label, theme);
    if let Some(word) = word {
        header.fact(word, style);
    }
    header
}

fn block(lines: usize, first: impl FnOnce(usize) -> Vec<Row>, fold: Fold, canvas: &Canvas) -> Body {
    let can_fold = lines > FOLDED_BLOCK_LINES + BLOCK_SLACK;
    if !can_fold || fold.is_open() {
        return Body { rows: first(lines), can_fold };
    }
    let mut rows = first(FOLDED_BLOCK_LINES);
    rows.push(more(lines - FOLDED_BLOCK_LINES, "more", canvas));
    Body { rows, can_fold }
}

fn questions(text: &str, canvas: &Canvas) -> Vec<Row> {
    let (theme, room) = (canvas.theme, canvas.room());
    let rows = answers(text).into_iter().flat_map(|(question, answer)| {
        let mut rows = wrap_text(&question, theme.text, room);
        rows.extend(match answer {
            Some(answer) => wrap_text(answer, theme.accent, room),
            None => wrap_text("skipped", theme.dim, room),
        });
        hang(Span::styled("? ", theme.accent), rows)
    });
    rows.collect()
}
