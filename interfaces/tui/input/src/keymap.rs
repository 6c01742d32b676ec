//! Which key does what. A key has one action at most, and no action swallows typing.

mod action;
mod chord;

use std::collections::BTreeMap;

use ratatui::crossterm::event::KeyEvent;

pub use action::Action;
use chord::Chord;

#[derive(Clone, Debug)]
pub struct Keymap {
    bindings: Vec<(Chord, Action)>,
}

impl Default for Keymap {
    fn default() -> Self {
        Self::new(&BTreeMap::new()).0
    }
}

impl Keymap {
    /// An override replaces its action's keys, and takes them from other actions' defaults. An empty
    /// list unbinds; a list with no usable key leaves the defaults. Returns a warning for each fault.
    pub fn new(overrides: &BTreeMap<String, Vec<String>>) -> (Self, Vec<String>) {
        let mut keymap = Self { bindings: Vec::new() };
        let mut warnings = Vec::new();
        for (name, spellings) in overrides {
            let Some(action) = Action::ALL.into_iter().find(|action| action.name() == name) else {
                let names = Action::ALL.map(Action::name).join(", ");
                warnings.push(format!("No key action is called {name:?}; use one of {names}"));
                continue;
            };
            for spelling in spellings {
                if let Err(reason) = keymap.bind(spelling, action) {
                    warnings.push(format!("Cannot bind {spelling:?} to {name}: {reason}"));
                }
            }
        }
        for action in Action::ALL {
            let is_unbound = overrides.get(action.name()).is_some_and(Vec::is_empty);
            if !is_unbound && keymap.chords(action).next().is_none() {
                for spelling in action.default_keys() {
                    // A default gives way to an override.
                    let _ = keymap.bind(spelling, action);
                }
            }
        }
        if keymap.chords(Action::Submit).next().is_none() {
            warnings.push("No key is left to send a message; bind one to submit".to_owned());
        }
        (keymap, warnings)
    }

    pub fn action(&self, key: &KeyEvent) -> Option<Action> {
        self.bound_to(Chord::new(key.code, key.modifiers))
    }

    /// The action's first key, such as `Ctrl+G`.
    pub fn label(&self, action: Action) -> String {
        label_of(self.chords(action).next())
    }

    /// Its last key. Of the default ones, that is the one that every terminal can send.
    pub fn last_label(&self, action: Action) -> String {
        label_of(self.chords(action).last())
    }

    pub fn labels(&self, action: Action) -> Vec<String> {
        self.chords(action).map(|chord| chord.to_string()).collect()
    }

    fn bind(&mut self, spelling: &str, action: Action) -> Result<(), String> {
        let chord = Chord::parse(spelling).ok_or("it names no key; write it like \"ctrl+g\"")?;
        if chord.types_text() {
            return Err("it would swallow typing; add ctrl or alt".to_owned());
        }
        match self.bound_to(chord) {
            None => self.bindings.push((chord, action)),
            Some(other) if other == action => {}
            Some(other) => return Err(format!("{} has it; choose another key", other.name())),
        }
        Ok(())
    }

    fn bound_to(&self, chord: Chord) -> Option<Action> {
        self.bindings.iter().find(|(bound, _)| *bound == chord).map(|(_, action)| *action)
    }

    fn chords(&self, action: Action) -> impl Iterator<Item = Chord> {
        self.bindings.iter().filter(move |(_, bound)| *bound == action).map(|(chord, _)| *chord)
    }
}

fn label_of(chord: Option<impl ToString>) -> String {
    chord.map_or_else(|| "(no key)".to_owned(), |chord| chord.to_string())
}

#[cfg(test)]
mod tests {
    use ratatui::crossterm::event::{KeyCode, KeyModifiers};

    use super::*;

    fn keymap(overrides: serde_json::Value) -> (Keymap, Vec<String>) {
        Keymap::new(&serde_json::from_value(overrides).unwrap())
    }

    #[test]
    fn every_default_is_bound_and_its_label_can_be_read_back() {
        let keymap = Keymap::default();
        for action in Action::ALL {
            let labels = keymap.labels(action);
            assert_eq!(labels.len(), action.default_keys().len(), "{action:?}");
            for label in labels {
                assert_eq!(keymap.bound_to(Chord::parse(&label).unwrap()), Some(action));
            }
        }
        assert_eq!(keymap.label(Action::ExternalEditor), "Ctrl+G");
        assert_eq!(keymap.last_label(Action::Newline), "Ctrl+J");
    }

    #[test]
    fn an_override_replaces_and_takes_keys() {
        let (keymap, warnings) = keymap(serde_json::json!({
            "find": ["Ctrl-G", "F3", "alt+-", "M-S-x", "shift + tab"], "suspend": [],
        }));
        assert_eq!(warnings, [""; 0]);
        assert_eq!(
            keymap.labels(Action::Find),
            ["Ctrl+G", "F3", "Alt+-", "Alt+Shift+X", "Shift+Tab"]
        );
        assert_eq!(keymap.label(Action::ExternalEditor), "(no key)");
        let action = |code, modifiers| keymap.action(&KeyEvent::new(code, modifiers));
        assert_eq!(action(KeyCode::Char('X'), KeyModifiers::ALT), Some(Action::Find));
        assert_eq!(action(KeyCode::BackTab, KeyModifiers::SHIFT), Some(Action::Find));
        assert_eq!(action(KeyCode::Char('z'), KeyModifiers::CONTROL), None);
    }

    #[test]
    fn each_bad_entry_warns_and_the_defaults_stay() {
        let (keymap, warnings) = keymap(serde_json::json!({
            "fold": ["x", "shift+x", "space", "ctrl+", ""], "nothing": ["f1"],
            "bottom": ["f2"], "top": ["f2"], "newline": ["enter"],
        }));
        assert_eq!(warnings.len(), 8, "{warnings:#?}");
        assert_eq!(keymap.label(Action::Fold), "Ctrl+O");
        assert_eq!(keymap.label(Action::Top), "Ctrl+Home");
    }
}
