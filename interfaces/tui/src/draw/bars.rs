//! The header and the status line. When they do not fit, their least useful pieces go first.

use std::path::Path;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use rutter_core::permission::Preset;
use rutter_core::protocol::{BUILD_AGENT, ContextUsage, Outlook};
use rutter_core::view::Stats;
use rutter_tui_view::{Theme, clean, count};

use super::separated;
use crate::app::App;
use crate::flows::{agent_label, mode_name};

const BAR_CELLS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

pub struct Piece {
    side: Side,
    /// The lowest is dropped first.
    worth: u8,
    spans: Vec<Span<'static>>,
}

pub fn header(app: &App, width: u16) -> Line<'static> {
    let (theme, identity) = (&app.theme, &app.options.identity);
    let cwd = app.outlook.as_ref().map_or(&identity.cwd, |outlook| &outlook.cwd);
    let mut pieces = vec![
        piece(Side::Left, 9, "Rutter", theme.accent.patch(theme.strong)),
        piece(
            Side::Left,
            8,
            &short_path(cwd, identity.env.get("HOME"), usize::from(width / 2), theme),
            theme.dim,
        ),
    ];
    let branch = app.outlook.as_ref().and_then(|outlook| outlook.branch.as_ref());
    pieces.extend(branch.map(|branch| piece(Side::Left, 7, branch, theme.dim)));
    if identity.flags.worktree && app.session.is_none() {
        pieces.push(piece(Side::Left, 8, "in a new worktree", theme.accent));
    }
    if let Some(session) = &app.session {
        pieces.extend(
            session
                .overview
                .session
                .title
                .as_ref()
                .map(|title| piece(Side::Right, 2, title, theme.text)),
        );
        pieces.push(piece(Side::Right, 3, session.id.get(..8).unwrap_or(&session.id), theme.dim));
    }
    fit(pieces, width, theme)
}

pub fn status(app: &App, width: u16) -> Line<'static> {
    let theme = &app.theme;
    if let Some(flash) = &app.flash {
        return Line::styled(clean(flash), theme.accent);
    }
    let Some(outlook) = &app.outlook else { return Line::default() };
    let mut pieces = match &outlook.address {
        Some(address) => vec![
            piece(Side::Left, 9, &address.model, theme.model),
            piece(Side::Left, 3, address.provider_label(), theme.provider),
        ],
        None => vec![piece(Side::Left, 9, "no model: /connect", theme.warning)],
    };
    pieces
        .extend(outlook.effort.as_ref().map(|effort| piece(Side::Left, 5, effort, theme.warning)));
    pieces.push(match &outlook.agent {
        Some(agent) if agent.id == BUILD_AGENT => piece(Side::Left, 0, "agent: build", theme.dim),
        Some(agent) => {
            piece(Side::Left, 9, &format!("agent: {}", agent_label(agent)), theme.accent)
        }
        None => piece(Side::Left, 9, "no agent: /agents", theme.warning),
    });
    let mode_style =
        if outlook.preset == Some(Preset::FullAccess) { theme.error } else { theme.dim };
    pieces.push(piece(Side::Left, 8, &format!("mode: {}", mode_name(outlook.preset)), mode_style));
    if !outlook.permissions.sandbox.is_off() {
        pieces.push(piece(Side::Left, 8, "sandbox", theme.accent));
    }
    if app.running_tasks() > 0 {
        let tasks = rutter_core::text::count(app.running_tasks(), "task");
        pieces.push(piece(Side::Left, 8, &tasks, theme.accent));
    }
    if let Some(session) = &app.session {
        pieces.extend(totals(&session.overview.stats, theme));
        pieces.extend(session.context.as_ref().map(|usage| context(usage, outlook, width, theme)));
    }
    fit(pieces, width, theme)
}

fn totals(stats: &Stats, theme: &Theme) -> Vec<Piece> {
    if stats.tokens() == 0 {
        return Vec::new();
    }
    let mut pieces = vec![piece(
        Side::Right,
        2,
        &format!("{} in, {} out", count(stats.input_tokens), count(stats.output_tokens)),
        theme.dim,
    )];
    let cached = stats.cached_input_tokens.filter(|cached| *cached > 0);
    pieces.extend(cached.map(|cached| {
        piece(
            Side::Right,
            1,
            &format!("{}% cached", cached * 100 / stats.input_tokens.max(1)),
            theme.dim,
        )
    }));
    let at_least = if stats.unpriced_calls > 0 { "+" } else { "" };
    pieces.extend(
        stats
            .cost_usd
            .map(|dollars| piece(Side::Right, 6, &format!("${dollars:.2}{at_least}"), theme.dim)),
    );
    pieces
}

/// With no known window there is no bar and no percentage, rather than invented ones.
fn context(usage: &ContextUsage, outlook: &Outlook, width: u16, theme: &Theme) -> Piece {
    let used = format!("{}{}", if usage.estimated { "~" } else { "" }, count(usage.tokens));
    let Some(window) = usage.window.or(outlook.context_window).filter(|window| *window > 0) else {
        return piece(Side::Right, 7, &format!("{used} / ?"), theme.dim);
    };
    let (share, threshold) =
        (usage.tokens as f64 / window as f64, outlook.compaction_threshold.unwrap_or(1.0));
    let style = match share {
        share if share >= threshold => theme.error,
        share if share >= threshold * 0.75 => theme.warning,
        _ => theme.success,
    };
    if width < super::NARROW {
        return piece(Side::Right, 7, &format!("{:.0}%", share * 100.0), style);
    }
    let full = ((share * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
    let spans = vec![
        Span::styled(theme.glyphs.bar_full.repeat(full), style),
        Span::styled(theme.glyphs.bar_empty.repeat(BAR_CELLS - full), theme.border),
        Span::styled(format!(" {used} / {} ({:.0}%)", count(window), share * 100.0), theme.dim),
    ];
    Piece { side: Side::Right, worth: 7, spans }
}

pub fn piece(side: Side, worth: u8, text: &str, style: Style) -> Piece {
    Piece { side, worth, spans: vec![Span::styled(clean(text).replace('\n', " "), style)] }
}

pub fn fit(mut pieces: Vec<Piece>, width: u16, theme: &Theme) -> Line<'static> {
    loop {
        let side = |side| {
            separated(
                pieces.iter().filter(|piece| piece.side == side).map(|piece| piece.spans.clone()),
                theme,
            )
        };
        let (mut left, right) = (side(Side::Left), side(Side::Right));
        let gap = usize::from(width).saturating_sub(left.width() + right.width());
        let least = (0..pieces.len())
            .min_by_key(|index| pieces[*index].worth)
            .filter(|_| gap < 2 && pieces.len() > 1);
        let Some(least) = least else {
            left.spans.extend([Span::raw(" ".repeat(gap))].into_iter().chain(right.spans));
            return left;
        };
        pieces.remove(least);
    }
}

/// From `~`, or if that is too long, just the last folder.
fn short_path(path: &Path, home: Option<&String>, most: usize, theme: &Theme) -> String {
    let in_home =
        home.and_then(|home| path.strip_prefix(home).ok()).map(|rest| Path::new("~").join(rest));
    let shown = in_home.as_deref().unwrap_or(path).display().to_string();
    match path.file_name().filter(|_| shown.chars().count() > most) {
        Some(name) => format!("{}/{}", theme.glyphs.ellipsis, name.display()),
        None => shown,
    }
}
