//! Picks colours and glyphs from the user's settings, environment and terminal.

use std::collections::BTreeMap;

use rutter_tui_input::Shade;
use rutter_tui_view::{Charset, Palette, Theme};

pub fn theme(setting: &str, background: Option<Shade>, env: &BTreeMap<String, String>) -> Theme {
    let set = |name: &str| env.get(name).filter(|value| !value.is_empty());
    let palette = match (setting, background) {
        _ if set("NO_COLOR").is_some() => Palette::Plain,
        ("light", _) | ("auto", Some(Shade::Light)) => Palette::Light,
        _ => Palette::Dark,
    };
    let locale =
        ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set).map(|name| name.to_lowercase());
    let is_unicode = locale.is_some_and(|name| name.contains("utf-8") || name.contains("utf8"));
    // Asking would delay the first frame. tmux and screen set a name of their own, but Zellij does not.
    let has_graphics = set("ZELLIJ").is_none()
        && set("TERM").is_some_and(|name| matches!(&**name, "xterm-kitty" | "xterm-ghostty"));
    let charset = if is_unicode { Charset::Unicode } else { Charset::Ascii };
    Theme { has_graphics, ..Theme::new(palette, charset) }
}
