//! Lays out the screen: a header, the conversation, what is pending, the editor or a panel, a status line.

pub mod bars;
mod composer;
mod pending;
mod start;

pub use composer::GUTTER;
pub use start::{extensions, start_screen};

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use rutter_core::time::Timestamp;
use rutter_tui_view::{Theme, clean, clip};

use crate::app::App;

/// Below this, margins give their columns to the text.
pub const NARROW: u16 = 60;

pub fn screen(frame: &mut Frame, app: &mut App) {
    let (whole, now): (Rect, Timestamp) = (frame.area(), jiff::Timestamp::now().into());
    let settings = app.outlook.as_ref().map(|outlook| outlook.terminal.clone()).unwrap_or_default();
    if let Some(player) = &mut app.player {
        let is_needed = app.session.as_ref().is_some_and(|open| open.overview.pending.needs_user());
        let alert = is_needed.then_some("The run needs you. q returns to it.");
        return player.draw(frame, &app.theme, &settings, alert);
    }
    let mut rest = inset(whole, settings.padding_x);
    let content = inset(whole, settings.content_padding_x);
    let buffer = frame.buffer_mut();

    put(buffer, take_bottom(&mut rest, 1), [bars::status(app, rest.width)], &app.theme);
    let cursor = composer::draw(app, &mut rest, buffer, now);
    let mut above = pending::lines(app, rest.width, now);
    above.drain(..above.len().saturating_sub(usize::from(rest.height / 2)));
    put(buffer, take_bottom(&mut rest, above.len()), above, &app.theme);
    if rest.height > 4 {
        put(buffer, Rect { height: 1, ..rest }, [bars::header(app, rest.width)], &app.theme);
        (rest.y, rest.height) = (rest.y + 2, rest.height - 3);
    }
    let child = app.browser.as_mut().and_then(|browser| browser.transcript());
    child.unwrap_or(&mut app.transcript).render(
        Rect { x: content.x, width: content.width, ..rest },
        buffer,
        &app.theme,
        now,
    );
    let sweep = app.sweep.as_ref().filter(|sweep| !sweep.is_click());
    let swept = sweep.map(|sweep| sweep.mark(buffer)).filter(|text| !text.is_empty());
    if app.sweep.take_if(|sweep| sweep.is_released).is_some() {
        swept.into_iter().for_each(|text| app.copy(text));
    }
    if let Some(cursor) = cursor {
        frame.set_cursor_position(cursor);
    }
}

pub fn inset(whole: Rect, columns: u16) -> Rect {
    whole.inner(Margin::new(if whole.width < NARROW { columns.min(1) } else { columns }, 0))
}

/// A line across, with a title at its start and, if that leaves room, a remark at its end.
pub fn headed_rule(
    title: &str,
    remark: Option<String>,
    width: u16,
    theme: &Theme,
) -> Line<'static> {
    let dashes = |count: usize| Span::styled(theme.glyphs.rule.repeat(count), theme.border);
    let title = Span::styled(format!(" {} ", clean(title).replace('\n', " ")), theme.strong);
    let after = usize::from(width).saturating_sub(title.width() + 1);
    let remark = remark.map(|remark| Span::styled(format!(" {remark} "), theme.dim));
    match remark.filter(|remark| remark.width() + 2 <= after) {
        Some(remark) => {
            vec![dashes(1), title, dashes(after - remark.width() - 1), remark, dashes(1)]
        }
        None => vec![dashes(1), title, dashes(after)],
    }
    .into()
}

/// Cuts up to `rows` off the bottom of `area`.
pub fn take_bottom(area: &mut Rect, rows: usize) -> Rect {
    let height = u16::try_from(rows).unwrap_or(u16::MAX).min(area.height);
    area.height -= height;
    Rect { y: area.y + area.height, height, ..*area }
}

pub fn put(
    buffer: &mut Buffer,
    area: Rect,
    lines: impl IntoIterator<Item = Line<'static>>,
    theme: &Theme,
) {
    for (row, line) in area.rows().zip(lines) {
        buffer.set_line(row.x, row.y, &clip(line, row.width, theme), row.width);
    }
}

/// The pieces with a separator between each two.
pub fn separated(
    pieces: impl IntoIterator<Item = Vec<Span<'static>>>,
    theme: &Theme,
) -> Line<'static> {
    let separator = Span::styled(format!(" {} ", theme.glyphs.separator), theme.dim);
    pieces.into_iter().collect::<Vec<_>>().join(&separator).into()
}
