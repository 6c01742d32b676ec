//! The first block of a new conversation. It shows at once, and what needs the host follows.

use ratatui::text::{Line, Span};
use rutter_core::protocol::Outlook;
use rutter_core::text::list;
use rutter_tui_view::{Note, Theme, wrap};

const WELCOME: &str = "Say what you want done. Every step is saved as it happens, so you can close this terminal and come back.";
const TIPS: [(&str, &str); 4] = [
    ("/", "commands, and /help for keys"),
    ("@", "mention a file"),
    ("!", "run a command yourself"),
    ("/resume", "pick up an earlier session"),
];
const BOAT: [&str; 6] =
    [r"     |\", r"    /| \", r"   / |  \", r"  /__|___\", r" \--------/", r"~~\______/~~"];
const BOAT_COLUMNS: u16 = 15;
/// A narrower screen has no boat.
const LEAST_WIDTH_FOR_BOAT: u16 = 64;
const MOST_COLUMNS: u16 = 60;

pub fn start_screen(width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let name = Span::styled("Rutter", theme.accent.patch(theme.strong));
    let version = Span::styled(concat!(" ", env!("CARGO_PKG_VERSION")), theme.dim);
    let tips = TIPS.map(|(key, does)| {
        Line::from(vec![
            Span::styled(format!("{key:9}"), theme.accent),
            Span::styled(does, theme.dim),
        ])
    });
    let opening =
        [Line::from(vec![name, version]), Line::styled(WELCOME, theme.text), Line::default()];
    beside(&BOAT, opening.into_iter().chain(tips), width, theme)
}

/// What will act in this session unasked. The bars name the model, the folder and the mode.
pub fn extensions(outlook: &Outlook) -> Option<Note> {
    let plugins = (!outlook.plugins.is_empty()).then(|| ("/plugins", list(&outlook.plugins)));
    let memory = (!outlook.memory).then(|| ("/memory", "off".to_owned()));
    let facts: Vec<_> = plugins.into_iter().chain(memory).collect();
    (!facts.is_empty()).then(|| {
        Note::Custom(Box::new(move |width, theme| {
            let lines = facts.iter().map(|(command, state)| {
                Line::from(vec![
                    Span::styled(format!("{command:9}"), theme.accent),
                    Span::styled(state.clone(), theme.text),
                ])
            });
            beside(&[], lines, width, theme)
        }))
    })
}

fn beside(
    picture: &[&str],
    lines: impl Iterator<Item = Line<'static>>,
    width: u16,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let indent = if width < LEAST_WIDTH_FOR_BOAT { 0 } else { BOAT_COLUMNS };
    let mut rows: Vec<_> =
        lines.flat_map(|line| wrap(line, (width - indent).min(MOST_COLUMNS))).collect();
    let indent = usize::from(indent);
    for (index, row) in rows.iter_mut().enumerate() {
        let drawn = picture.get(index).unwrap_or(&"");
        row.spans.insert(0, Span::styled(format!("{drawn:indent$.indent$}"), theme.accent));
    }
    rows
}
