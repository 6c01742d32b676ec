//! Asks for text.

use std::rc::Rc;

use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::text::Line;
use rutter_tui_input::Editor;
use rutter_tui_view::{Theme, Transcript, clean, wrap};

use super::{Outcome, Panel, Sheet};
use crate::app::{App, Apply};
use crate::draw::GUTTER;

type Submit = Rc<dyn Fn(&mut App, String)>;

pub struct Field {
    title: String,
    explanation: String,
    editor: Editor,
    submit: Submit,
    escape: Option<Apply>,
}

impl Field {
    pub fn new(title: impl Into<String>, submit: impl Fn(&mut App, String) + 'static) -> Self {
        Self {
            title: title.into(),
            explanation: String::new(),
            editor: Editor::single_line(),
            submit: Rc::new(submit),
            escape: None,
        }
    }

    pub fn masked(self) -> Self {
        Self { editor: Editor::masked(), ..self }
    }

    pub fn explained(self, explanation: impl Into<String>) -> Self {
        Self { explanation: explanation.into(), ..self }
    }

    pub fn on_escape(self, escape: impl FnOnce(&mut App) + 'static) -> Self {
        Self { escape: Some(Box::new(escape)), ..self }
    }

    pub fn with_lines(self) -> Self {
        Self { editor: Editor::default(), ..self }
    }

    pub fn holding(mut self, text: &str) -> Self {
        self.editor.set_text(text);
        self
    }
}

impl Panel for Field {
    fn key(&mut self, key: KeyEvent, _: &mut Transcript) -> Outcome {
        match key.code {
            KeyCode::Enter => {
                let (submit, text) = (self.submit.clone(), self.editor.text().trim().to_owned());
                Outcome::Then(Box::new(move |app| submit(app, text)))
            }
            KeyCode::Esc => self.escape.take().map_or(Outcome::Close, Outcome::Then),
            _ => {
                self.editor.key(key);
                Outcome::Stay
            }
        }
    }

    fn sheet(&mut self, width: u16, rows: usize, theme: &Theme) -> Sheet {
        let mut lines = if self.explanation.is_empty() {
            Vec::new()
        } else {
            wrap(Line::styled(clean(&self.explanation), theme.dim), width)
        };
        lines.truncate(rows.saturating_sub(1));
        let field_row = Some(lines.len());
        let height = self.editor.height(width.saturating_sub(GUTTER));
        lines.resize(rows.max(1).min(lines.len() + usize::from(height.max(1))), Line::default());
        let hints = ["Enter confirm", "Esc cancel"].map(str::to_owned).into();
        Sheet { title: self.title.clone(), lines, field_row, hints }
    }

    fn field(&mut self) -> Option<&mut Editor> {
        Some(&mut self.editor)
    }
}
