//! Every colour and symbol. Hues are the terminal's own; only greys and tints are fixed.

use ratatui::style::{Color, Style};

#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    pub palette: Palette,
    pub charset: Charset,
    /// The terminal paints pictures by kitty's graphics protocol.
    pub has_graphics: bool,
    pub text: Style,
    pub dim: Style,
    pub strong: Style,
    pub accent: Style,
    pub success: Style,
    pub warning: Style,
    pub error: Style,
    pub border: Style,
    /// A highlighted row of a list.
    pub selected: Style,
    pub model: Style,
    pub provider: Style,
    /// Code within a sentence.
    pub code: Style,
    /// A match of a search.
    pub found: Style,
    /// The match that a search is on.
    pub found_current: Style,
    pub added: DiffSide,
    pub removed: DiffSide,
    pub syntax: Syntax,
    pub glyphs: Glyphs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Dark,
    Light,
    /// Modifiers only, for `NO_COLOR`.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    Unicode,
    Ascii,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffSide {
    pub line: Style,
    /// The words in which a line differs from the one that it replaces.
    pub words: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Syntax {
    pub comment: Style,
    pub keyword: Style,
    pub string: Style,
    pub constant: Style,
    pub name: Style,
}

/// Marks are one cell wide. `ellipsis`, `checked`, `unchecked` and the tree's parts may be wider.
#[derive(Clone, Debug, PartialEq)]
pub struct Glyphs {
    pub prompt: &'static str,
    pub pointer: &'static str,
    pub bullet: &'static str,
    pub check: &'static str,
    pub cross: &'static str,
    pub separator: &'static str,
    pub ellipsis: &'static str,
    pub rule: &'static str,
    pub bar_full: &'static str,
    pub bar_empty: &'static str,
    pub checked: &'static str,
    pub unchecked: &'static str,
    pub up: &'static str,
    pub down: &'static str,
    pub spinner: &'static [&'static str],
    /// A vertical line.
    pub edge: &'static str,
    pub fork: &'static str,
    pub last_fork: &'static str,
    pub folded: &'static str,
    pub unfolded: &'static str,
    pub pending: &'static str,
    pub active: &'static str,
    pub denied: &'static str,
    pub stopped: &'static str,
    pub thought: &'static str,
}

const UNICODE: Glyphs = Glyphs {
    prompt: "›",
    pointer: "❯",
    bullet: "•",
    check: "✓",
    cross: "✗",
    separator: "·",
    ellipsis: "…",
    rule: "─",
    bar_full: "█",
    bar_empty: "░",
    checked: "[✓]",
    unchecked: "[ ]",
    up: "↑",
    down: "↓",
    spinner: &["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"],
    edge: "│",
    fork: "├─",
    last_fork: "└─",
    folded: "▸",
    unfolded: "▾",
    pending: "○",
    active: "●",
    denied: "⊘",
    stopped: "■",
    thought: "∴",
};

const ASCII: Glyphs = Glyphs {
    prompt: ">",
    pointer: ">",
    bullet: "*",
    check: "+",
    cross: "x",
    separator: "-",
    ellipsis: "...",
    rule: "-",
    bar_full: "#",
    bar_empty: ".",
    checked: "[x]",
    unchecked: "[ ]",
    up: "^",
    down: "v",
    spinner: &["|", "/", "-", "\\"],
    edge: "|",
    fork: "|-",
    last_fork: "`-",
    folded: ">",
    unfolded: "v",
    pending: "o",
    active: "*",
    denied: "/",
    stopped: "#",
    thought: "~",
};

impl Theme {
    pub fn new(palette: Palette, charset: Charset) -> Self {
        use Color::{Blue, Cyan, Green, Indexed, Magenta, Red, Yellow};
        let none = Style::new();
        let pick = |dark: Style, light: Style, plain: Style| match palette {
            Palette::Dark => dark,
            Palette::Light => light,
            Palette::Plain => plain,
        };
        let hue = |dark: Color, light: Color, plain| pick(none.fg(dark), none.fg(light), plain);
        // A tint brings its own text colour, so that it stays legible if the palette is wrong.
        let tint = |dark: u8, light: u8, plain| {
            let dark = none.fg(Indexed(253)).bg(Indexed(dark));
            pick(dark, none.fg(Indexed(235)).bg(Indexed(light)), plain)
        };
        // Some schemes give "bright black" the colour of the background.
        let dim = hue(Indexed(245), Indexed(243), none.dim());
        let accent = hue(Cyan, Blue, none.bold());
        let warning = hue(Yellow, Indexed(130), none.bold());
        Self {
            palette,
            charset,
            has_graphics: false,
            text: none,
            dim,
            strong: none.bold(),
            accent,
            success: hue(Green, Green, none),
            warning,
            error: hue(Red, Red, none.bold()),
            border: hue(Indexed(240), Indexed(249), none.dim()),
            selected: pick(accent.bold(), accent.bold(), none.reversed()),
            model: accent,
            provider: hue(Magenta, Magenta, none),
            code: hue(Cyan, Blue, none),
            found: warning.underlined(),
            found_current: warning.reversed(),
            added: DiffSide { line: tint(22, 194, none), words: tint(28, 157, none).bold() },
            removed: DiffSide { line: tint(52, 224, none), words: tint(88, 217, none).bold() },
            syntax: Syntax {
                comment: hue(Indexed(247), Indexed(243), none),
                keyword: hue(Indexed(176), Indexed(90), none),
                string: hue(Indexed(150), Indexed(28), none),
                constant: hue(Indexed(180), Indexed(130), none),
                name: hue(Indexed(111), Indexed(25), none),
            },
            glyphs: match charset {
                Charset::Unicode => UNICODE,
                Charset::Ascii => ASCII,
            },
        }
    }

    pub(crate) fn has_colour(&self) -> bool {
        self.palette != Palette::Plain
    }

    pub(crate) fn draws_images(&self) -> bool {
        self.has_colour() && self.charset == Charset::Unicode
    }
}
