//! The `tui` section. The comments here become the published schema.

use std::collections::BTreeMap;

use rutter_core::protocol::TerminalSettings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_PADDING: u16 = 8;

/// The terminal UI.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct TuiSettings {
    pub theme: Theme,
    /// Capture the mouse, to scroll, fold and copy with it.
    pub mouse: bool,
    pub notify: Notify,
    /// Columns on each side of the editor.
    #[schemars(range(max = MAX_PADDING))]
    pub padding_x: u16,
    /// Columns on each side of the conversation.
    #[schemars(range(max = MAX_PADDING))]
    pub content_padding_x: u16,
    /// For each action to rebind, its keys, such as ["ctrl+g"].
    pub keys: BTreeMap<String, Vec<String>>,
    /// Offer each skill among the slash commands. Typed in full, one works either way.
    pub skill_slash_commands: bool,
}

/// The colours to use. `auto` follows the terminal's background.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Auto,
    Dark,
    Light,
}

/// How to call you when a run ends or needs you.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Notify {
    Off,
    Bell,
    Desktop,
}

impl Default for TuiSettings {
    fn default() -> Self {
        let TerminalSettings { mouse, padding_x, content_padding_x, keys, .. } =
            TerminalSettings::default();
        Self {
            theme: Theme::Auto,
            notify: Notify::Bell,
            mouse,
            padding_x,
            content_padding_x,
            keys,
            skill_slash_commands: true,
        }
    }
}

impl TuiSettings {
    pub(super) fn validate(&self) -> Result<(), String> {
        for (key, columns) in
            [("paddingX", self.padding_x), ("contentPaddingX", self.content_padding_x)]
        {
            if columns > MAX_PADDING {
                return Err(format!("tui.{key}: expected 0 to {MAX_PADDING} columns"));
            }
        }
        match self.keys.iter().find(|(_, keys)| keys.iter().any(|key| key.trim().is_empty())) {
            Some((action, _)) => Err(format!("tui.keys: {action:?} has a blank key")),
            None => Ok(()),
        }
    }
}

impl From<TuiSettings> for TerminalSettings {
    fn from(
        TuiSettings { theme, mouse, notify, padding_x, content_padding_x, keys, .. }: TuiSettings,
    ) -> Self {
        let theme = match theme {
            Theme::Auto => "auto",
            Theme::Dark => "dark",
            Theme::Light => "light",
        };
        let notify = match notify {
            Notify::Off => "off",
            Notify::Bell => "bell",
            Notify::Desktop => "desktop",
        };
        Self {
            theme: theme.to_owned(),
            notify: notify.to_owned(),
            mouse,
            padding_x,
            content_padding_x,
            keys,
        }
    }
}
