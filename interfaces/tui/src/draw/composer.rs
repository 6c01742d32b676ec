//! The editor with its suggestions, or the panel that has taken its place.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use rutter_core::time::Timestamp;
use rutter_tui_input::{Action, Editor, EditorStyles, Keymap};
use rutter_tui_view::{Theme, clean};

use super::{headed_rule, put, separated, take_bottom};
use crate::app::{App, Shown};
use crate::panels::{Sheet, window};
use crate::subagents;

const MOST_EDITOR_ROWS: u16 = 12;
const MOST_SUGGESTIONS: usize = 8;
/// The prompt glyph and a space.
pub const GUTTER: u16 = 2;

/// Takes the rows that it needs off the bottom of `rest`, and returns where the cursor belongs.
pub fn draw(
    app: &mut App,
    rest: &mut Rect,
    buffer: &mut Buffer,
    now: Timestamp,
) -> Option<Position> {
    if let Some(shown) = &mut app.panel {
        return draw_panel(shown, &app.keymap, rest, buffer, &app.theme);
    }
    if let Some(sheet) = subagents::sheet(app, rest.width, usize::from(rest.height / 2), now) {
        draw_sheet(sheet, rest, buffer, &app.theme);
        return None;
    }
    let suggestions =
        suggestions(app, rest.width, MOST_SUGGESTIONS.min(usize::from(rest.height / 3)));
    let theme = &app.theme;
    put(buffer, take_bottom(rest, suggestions.len()), suggestions, theme);
    put(
        buffer,
        take_bottom(rest, usize::from(rest.height > 2)),
        [rule("", rest.width, theme)],
        theme,
    );
    let rows = app
        .editor
        .height(rest.width.saturating_sub(GUTTER))
        .min(MOST_EDITOR_ROWS)
        .min(rest.height / 2)
        .max(1);
    let area = take_bottom(rest, rows.into());
    put(buffer, take_bottom(rest, 1), [rule("", rest.width, theme)], theme);

    let placeholder = match app.is_working() {
        true => format!(
            "{} steers the run; {} queues for afterwards",
            app.keymap.label(Action::Submit),
            app.keymap.label(Action::Queue)
        ),
        false => "Ask, or type / for commands".to_owned(),
    };
    let cursor = draw_field(&mut app.editor, area, buffer, theme);
    if app.editor.is_empty() {
        put(buffer, after_gutter(area), [Line::styled(placeholder, theme.dim)], theme);
    }
    cursor
}

fn draw_panel(
    Shown { panel, top, .. }: &mut Shown,
    keymap: &Keymap,
    rest: &mut Rect,
    buffer: &mut Buffer,
    theme: &Theme,
) -> Option<Position> {
    // Where there is room, some of the conversation stays in view.
    let is_roomy = rest.height > 22 && !panel.fills_screen();
    let rows = if is_roomy { rest.height - 9 } else { rest.height.saturating_sub(3) };
    let mut sheet = panel.sheet(rest.width, rows.into(), theme);
    if panel.fills_screen() {
        sheet.lines.resize(rows.into(), Line::default());
    }
    if panel.field().is_some_and(|editor| editor.has_lines()) {
        sheet.hints.push(format!("{} new line", keymap.last_label(Action::Newline)));
        sheet.hints.push(format!("{} your editor", keymap.label(Action::ExternalEditor)));
    }
    let field_row = sheet.field_row;
    let area = draw_sheet(sheet, rest, buffer, theme);
    *top = area.y;
    let (editor, mut field) = (panel.field()?, area.rows().nth(field_row?)?);
    if editor.has_lines() {
        field.height = area.bottom() - field.y;
    }
    draw_field(editor, field, buffer, theme)
}

/// Returns where its lines are.
fn draw_sheet(sheet: Sheet, rest: &mut Rect, buffer: &mut Buffer, theme: &Theme) -> Rect {
    let hints =
        separated(sheet.hints.into_iter().map(|hint| vec![Span::styled(hint, theme.dim)]), theme);
    put(buffer, take_bottom(rest, 2), [hints, rule("", rest.width, theme)], theme);
    let area = take_bottom(rest, sheet.lines.len());
    put(buffer, area, sheet.lines, theme);
    put(buffer, take_bottom(rest, 1), [rule(&sheet.title, rest.width, theme)], theme);
    area
}

fn draw_field(
    editor: &mut Editor,
    area: Rect,
    buffer: &mut Buffer,
    theme: &Theme,
) -> Option<Position> {
    put(buffer, area, [Line::styled(theme.glyphs.prompt, theme.accent)], theme);
    let area = after_gutter(area);
    (!area.is_empty()).then(|| {
        editor.render(area, buffer, EditorStyles { text: theme.text, marker: theme.accent })
    })
}

fn after_gutter(area: Rect) -> Rect {
    Rect { x: area.x + GUTTER.min(area.width), width: area.width.saturating_sub(GUTTER), ..area }
}

fn rule(title: &str, width: u16, theme: &Theme) -> Line<'static> {
    match title {
        "" => Span::styled(theme.glyphs.rule.repeat(width.into()), theme.border).into(),
        title => headed_rule(title, None, width, theme),
    }
}

fn suggestions(app: &App, width: u16, rows: usize) -> Vec<Line<'static>> {
    let (completion, theme) = (&app.completion, &app.theme);
    let widest = completion
        .suggestions
        .iter()
        .map(|suggestion| suggestion.label.chars().count())
        .max()
        .unwrap_or(0);
    let column = widest.min(usize::from(width / 3));
    let visible = window(completion.selected, completion.suggestions.len(), rows);
    let lines = visible.map(|index| {
        let (suggestion, is_selected) = (
            &completion.suggestions[index],
            index == completion.selected && !completion.is_passive,
        );
        let (pointer, style) = if is_selected {
            (theme.glyphs.pointer, theme.accent.patch(theme.strong))
        } else {
            (" ", theme.text)
        };
        let label = Span::styled(
            format!("{pointer} {:column$}  ", clean(&suggestion.label).replace('\n', " ")),
            style,
        );
        Line::from(vec![label, Span::styled(clean(&suggestion.detail), theme.dim)])
    });
    lines.collect()
}
