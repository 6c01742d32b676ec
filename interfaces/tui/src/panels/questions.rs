//! The model's multiple-choice questions, one at a time. The user may always answer in their own words.

use std::rc::Rc;

use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::text::{Line, Span};
use rutter_core::tool::Question;
use rutter_tui_input::Editor;
use rutter_tui_view::{Theme, Transcript, clean, clip, wrap};

use super::{Outcome, Panel, Sheet, asked_by};
use crate::app::App;

type Submit = Rc<dyn Fn(&mut App, Vec<Vec<String>>)>;

pub struct Questions {
    steps: Vec<Step>,
    index: usize,
    submit: Submit,
    asker: Option<String>,
}

struct Step {
    question: Question,
    /// One past the options is the row for the user's own words.
    selected: usize,
    ticked: Vec<bool>,
    own_words: Editor,
    answer: Vec<String>,
}

impl Questions {
    pub fn new(
        questions: Vec<Question>,
        submit: impl Fn(&mut App, Vec<Vec<String>>) + 'static,
    ) -> Self {
        let step = |question: Question| Step {
            selected: question.options.iter().position(|option| option.recommended).unwrap_or(0),
            ticked: vec![false; question.options.len()],
            own_words: Editor::single_line(),
            answer: Vec::new(),
            question,
        };
        Self {
            steps: questions.into_iter().map(step).collect(),
            index: 0,
            submit: Rc::new(submit),
            asker: None,
        }
    }

    pub fn asked_by(self, asker: Option<String>) -> Self {
        Self { asker, ..self }
    }

    fn advance(&mut self, answer: Vec<String>) -> Outcome {
        self.steps[self.index].answer = answer;
        if self.index + 1 < self.steps.len() {
            self.index += 1;
            return Outcome::Stay;
        }
        let (submit, answers) =
            (self.submit.clone(), self.steps.iter().map(|step| step.answer.clone()).collect());
        Outcome::Then(Box::new(move |app| submit(app, answers)))
    }
}

impl Step {
    fn is_writing(&self) -> bool {
        self.selected == self.ticked.len()
    }

    fn chosen(&self) -> Vec<String> {
        let is_multiple = self.question.multi_select;
        let has_ticks = is_multiple && self.ticked.contains(&true);
        let options = self.question.options.iter().enumerate();
        let picked =
            options.filter(
                |(index, _)| if has_ticks { self.ticked[*index] } else { *index == self.selected },
            );
        let words = Some(self.own_words.text().trim().to_owned())
            .filter(|words| !words.is_empty() && (is_multiple || self.is_writing()));
        picked.map(|(_, option)| option.label.clone()).chain(words).collect()
    }

    fn option_lines(&self, index: usize, width: u16, theme: &Theme) -> Vec<Line<'static>> {
        let (option, glyphs) = (&self.question.options[index], &theme.glyphs);
        let is_selected = index == self.selected;
        let tick = match (self.question.multi_select, self.ticked[index]) {
            (false, _) => String::new(),
            (true, ticked) => {
                format!("{} ", if ticked { glyphs.checked } else { glyphs.unchecked })
            }
        };
        let label = Line::from(vec![
            Span::styled(
                format!("{} {tick}", if is_selected { glyphs.pointer } else { " " }),
                theme.accent,
            ),
            Span::styled(
                clean(&option.label),
                if is_selected { theme.accent.patch(theme.strong) } else { theme.text },
            ),
            Span::styled(if option.recommended { " (recommended)" } else { "" }, theme.success),
        ]);
        let description = option
            .description
            .iter()
            .flat_map(|text| wrap(Line::styled(clean(text), theme.dim), width.saturating_sub(4)));
        let indented = description
            .take(if is_selected { 4 } else { 1 })
            .map(|line| Line::styled(format!("    {line}"), theme.dim));
        [clip(label, width, theme)].into_iter().chain(indented).collect()
    }
}

impl Panel for Questions {
    fn key(&mut self, key: KeyEvent, _: &mut Transcript) -> Outcome {
        let Some(step) = self.steps.get_mut(self.index) else { return Outcome::Close };
        let (rows, has_text) =
            (step.ticked.len() + 1, step.is_writing() && !step.own_words.is_empty());
        match key.code {
            KeyCode::Enter if step.chosen().is_empty() && !step.ticked.is_empty() => {}
            KeyCode::Enter => {
                let chosen = step.chosen();
                return self.advance(chosen);
            }
            KeyCode::Esc => return self.advance(Vec::new()),
            KeyCode::Up => step.selected = (step.selected + rows - 1) % rows,
            KeyCode::Down => step.selected = (step.selected + 1) % rows,
            KeyCode::Left | KeyCode::Backspace if !has_text => {
                self.index = self.index.saturating_sub(1)
            }
            KeyCode::Char(' ') | KeyCode::Right if !step.is_writing() => {
                step.ticked[step.selected] ^= step.question.multi_select
            }
            KeyCode::Char(_) => {
                step.selected = rows - 1;
                step.own_words.key(key);
            }
            _ => _ = step.own_words.key(key),
        }
        Outcome::Stay
    }

    fn sheet(&mut self, width: u16, rows: usize, theme: &Theme) -> Sheet {
        let Some(step) = self.steps.get(self.index) else { return Sheet::default() };
        let question = clean(&step.question.question);
        let paragraphs = question.lines().filter(|line| !line.trim().is_empty());
        let mut lines: Vec<_> =
            paragraphs.flat_map(|line| wrap(Line::styled(line, theme.strong), width)).collect();
        let options: Vec<_> =
            (0..step.ticked.len()).map(|index| step.option_lines(index, width, theme)).collect();
        // On a short screen, descriptions give way first and then the end of the question.
        let is_roomy = lines.len() + options.iter().map(Vec::len).sum::<usize>() < rows;
        lines.truncate(rows.saturating_sub(options.len() + 1).max(1));
        lines.extend(
            options
                .into_iter()
                .flat_map(|option| option.into_iter().take(if is_roomy { usize::MAX } else { 1 })),
        );
        let field_row = step.is_writing().then_some(lines.len());
        let own_words = if step.own_words.is_empty() {
            "Or type your own answer".to_owned()
        } else {
            clean(&step.own_words.text())
        };
        lines.push(if step.is_writing() {
            Line::default()
        } else {
            Line::styled(format!("  {own_words}"), theme.dim)
        });

        let mut hints = vec!["Enter confirm".to_owned()];
        hints.extend(step.question.multi_select.then(|| "Space tick".to_owned()));
        hints.push("Esc skip".to_owned());
        hints.extend((self.index > 0).then(|| "Left back".to_owned()));
        let title =
            format!("Question {}/{}: {}", self.index + 1, self.steps.len(), step.question.header);
        Sheet { title: asked_by(self.asker.as_deref(), &title), lines, field_row, hints }
    }

    fn field(&mut self) -> Option<&mut Editor> {
        self.steps.get_mut(self.index).map(|step| &mut step.own_words)
    }
}
