//! A list to choose from: a short numbered menu, or a long one that typing filters.

use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::text::{Line, Span};
use rutter_tui_input::{Editor, fuzzy};
use rutter_tui_view::{Theme, Transcript, clean, clip, wrap};

use super::{Outcome, Panel, Sheet, window};
use crate::app::App;

const MOST_ROWS: usize = 12;
const DOUBLE_CLICK: Duration = Duration::from_millis(500);

type Choose = Rc<dyn Fn(&mut App)>;
type MakeRow = Box<dyn Fn(&str) -> Row>;
type Body = Box<dyn Fn(u16, &Theme) -> Vec<Line<'static>>>;

pub struct Picker {
    title: String,
    rows: Vec<Row>,
    /// Indexes of the rows that match the filter, best first.
    shown: Vec<usize>,
    selected: usize,
    filter: Option<Editor>,
    /// Makes a row from what is typed, for a choice that is not in the list.
    free_text: Option<MakeRow>,
    listed: usize,
    needs_enter: bool,
    body: Option<Body>,
    body_scroll: usize,
    escape: Option<(&'static str, Choose)>,
    /// The line of the first row that was last drawn, and the rows that were.
    drawn: (usize, Range<usize>),
    /// When the selected row was clicked, if that is how it was selected.
    clicked: Option<Instant>,
}

pub struct Row {
    label: String,
    detail: String,
    /// Shown under the list while the row is selected.
    note: String,
    is_current: bool,
    choose: Choose,
    on_tab: Option<(&'static str, Choose)>,
}

impl Row {
    pub fn new(label: impl Into<String>, choose: impl Fn(&mut App) + 'static) -> Self {
        let label = on_one_line(&label.into());
        Self {
            label,
            detail: String::new(),
            note: String::new(),
            is_current: false,
            choose: Rc::new(choose),
            on_tab: None,
        }
    }

    pub fn detail(self, detail: &str) -> Self {
        Self { detail: on_one_line(detail), ..self }
    }

    pub fn behind(self, prefix: &str) -> Self {
        Self { label: format!("{prefix}{}", self.label), ..self }
    }

    pub fn note(self, note: &str) -> Self {
        Self { note: on_one_line(note), ..self }
    }

    /// Marks it as the present choice, which is selected at first.
    pub fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }

    pub fn on_tab(self, hint: &'static str, choose: impl Fn(&mut App) + 'static) -> Self {
        Self { on_tab: Some((hint, Rc::new(choose))), ..self }
    }
}

impl Picker {
    pub fn menu(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self {
            title: title.into(),
            shown: (0..rows.len()).collect(),
            selected: rows.iter().position(|row| row.is_current).unwrap_or(0),
            listed: rows.len(),
            rows,
            filter: None,
            free_text: None,
            body: None,
            body_scroll: 0,
            needs_enter: false,
            escape: None,
            drawn: (0, 0..0),
            clicked: None,
        }
    }

    pub fn list(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self { filter: Some(Editor::single_line()), ..Self::menu(title, rows) }
    }

    /// For a question that nobody asked for: a digit in what is being typed must not answer it.
    pub fn needing_enter(self) -> Self {
        Self { needs_enter: true, ..self }
    }

    pub fn selecting(self, selected: usize) -> Self {
        Self { selected, ..self }
    }

    pub fn with_body(self, body: impl Fn(u16, &Theme) -> Vec<Line<'static>> + 'static) -> Self {
        Self { body: Some(Box::new(body)), ..self }
    }

    /// A body of plain text.
    pub fn explained(self, text: &str) -> Self {
        let text = clean(text.trim_end());
        self.with_body(move |width, theme| {
            text.lines().flat_map(|line| wrap(Line::styled(line, theme.dim), width)).collect()
        })
    }

    pub fn with_free_text(self, row: impl Fn(&str) -> Row + 'static) -> Self {
        Self { free_text: Some(Box::new(row)), ..self }
    }

    pub fn on_escape(self, hint: &'static str, choose: impl Fn(&mut App) + 'static) -> Self {
        Self { escape: Some((hint, Rc::new(choose))), ..self }
    }

    fn row_at(&self, position: usize) -> Option<&Row> {
        self.rows.get(*self.shown.get(position)?)
    }

    fn refilter(&mut self) {
        let query = self.filter.as_ref().map(Editor::text).unwrap_or_default();
        self.rows.truncate(self.listed);
        self.shown = fuzzy(query.trim(), 0..self.listed, |index| {
            format!("{} {}", self.rows[*index].label, self.rows[*index].detail)
        });
        if let Some(row) = self.free_text.as_ref().filter(|_| !query.trim().is_empty()) {
            self.rows.push(row(query.trim()));
            self.shown.push(self.listed);
        }
        (self.selected, self.clicked) = (0, None);
    }

    fn step(&mut self, by: isize) {
        let count = self.shown.len().max(1) as isize;
        self.selected = (self.selected as isize + by).rem_euclid(count) as usize;
    }

    fn row_line(
        &self,
        position: usize,
        row: &Row,
        label_width: usize,
        theme: &Theme,
    ) -> Line<'static> {
        let is_selected = position == self.selected;
        let pointer = if is_selected { theme.glyphs.pointer } else { " " };
        let digits = self.rows.len().to_string().len();
        let number = if self.filter.is_none() && !self.needs_enter {
            format!("{:digits$}. ", position + 1)
        } else {
            String::new()
        };
        let mark = if row.is_current { format!(" {}", theme.glyphs.check) } else { String::new() };
        let label = Span::styled(
            format!("{}{mark}", row.label),
            if is_selected { theme.accent.patch(theme.strong) } else { theme.text },
        );
        let gap = " ".repeat(label_width.saturating_sub(label.width()) + 2);
        let detail = (!row.detail.is_empty())
            .then(|| Span::styled(format!("{gap}{}", row.detail), theme.dim));
        [Span::styled(format!("{pointer} "), theme.accent), Span::styled(number, theme.dim), label]
            .into_iter()
            .chain(detail)
            .collect()
    }

    /// As much of the body as fits in `room`, saying so if that is not all of it.
    fn body_lines(&mut self, width: u16, room: usize, theme: &Theme) -> Vec<Line<'static>> {
        let mut lines = self.body.as_ref().map(|body| body(width, theme)).unwrap_or_default();
        if lines.len() >= room && !lines.is_empty() {
            let (total, fitting) = (lines.len(), room.saturating_sub(1));
            self.body_scroll = self.body_scroll.min(total - fitting);
            lines = lines.drain(self.body_scroll..self.body_scroll + fitting).collect();
            let shown = format!(
                "lines {}-{} of {total}; PgUp and PgDn scroll",
                self.body_scroll + 1,
                self.body_scroll + fitting
            );
            lines.push(Line::styled(shown, theme.warning));
        } else if !lines.is_empty() {
            lines.push(Line::default());
        }
        lines
    }
}

impl Panel for Picker {
    fn key(&mut self, key: KeyEvent, _: &mut Transcript) -> Outcome {
        let then = |choose: Option<Choose>| {
            choose.map(|choose| Outcome::Then(Box::new(move |app| choose(app))))
        };
        let choose =
            |row: Option<&Row>| then(row.map(|row| row.choose.clone())).unwrap_or(Outcome::Stay);
        self.clicked = None;
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Enter => return choose(self.row_at(self.selected)),
            KeyCode::Esc => {
                return then(self.escape.as_ref().map(|(_, choose)| choose.clone()))
                    .unwrap_or(Outcome::Close);
            }
            KeyCode::Tab => {
                return then(
                    self.row_at(self.selected).and_then(|row| Some(row.on_tab.clone()?.1)),
                )
                .unwrap_or(Outcome::Stay);
            }
            KeyCode::Char(digit @ '1'..='9') if self.filter.is_none() && !self.needs_enter => {
                return choose(self.row_at(digit as usize - '1' as usize));
            }
            KeyCode::Up => self.step(-1),
            KeyCode::Down => self.step(1),
            KeyCode::Char('p') if is_control => self.step(-1),
            KeyCode::Char('n' | 'r') if is_control => self.step(1),
            KeyCode::PageUp if self.body.is_some() => {
                self.body_scroll = self.body_scroll.saturating_sub(MOST_ROWS / 2)
            }
            KeyCode::PageDown if self.body.is_some() => self.body_scroll += MOST_ROWS / 2,
            KeyCode::PageUp => self.selected = self.selected.saturating_sub(MOST_ROWS),
            KeyCode::PageDown => {
                self.selected = (self.selected + MOST_ROWS).min(self.shown.len().saturating_sub(1))
            }
            KeyCode::Home => self.selected = 0,
            KeyCode::End => self.selected = self.shown.len().saturating_sub(1),
            _ => {
                if self.filter.as_mut().is_some_and(|filter| filter.key(key)) {
                    self.refilter();
                }
            }
        }
        Outcome::Stay
    }

    fn sheet(&mut self, width: u16, rows: usize, theme: &Theme) -> Sheet {
        let note =
            self.row_at(self.selected).map(|row| row.note.clone()).filter(|note| !note.is_empty());
        let extras = usize::from(self.filter.is_some()) + usize::from(note.is_some());
        let visible = window(
            self.selected,
            self.shown.len(),
            MOST_ROWS.min(rows.saturating_sub(extras)).max(1),
        );
        // The row stays under the mouse.
        let is_held = self.clicked.is_some() && self.drawn.1.len() == visible.len();
        let visible = if is_held { self.drawn.1.clone() } else { visible };
        let mut lines =
            self.body_lines(width, rows.saturating_sub(extras + visible.len().max(1)), theme);
        let field_row = self.filter.is_some().then_some(lines.len());
        lines.extend(field_row.map(|_| Line::default()));

        let widest = self
            .shown
            .iter()
            .map(|index| Span::raw(&self.rows[*index].label).width() + 2)
            .max()
            .unwrap_or(0);
        let label_width = widest.min(usize::from(width) * 3 / 5);
        self.drawn = (lines.len(), visible.clone());
        for position in visible.clone() {
            lines.extend(
                self.row_at(position).map(|row| {
                    clip(self.row_line(position, row, label_width, theme), width, theme)
                }),
            );
        }
        if self.shown.is_empty() {
            lines.push(Line::styled("  Nothing matches.", theme.dim));
        }
        lines.extend(note.map(|note| Line::styled(format!("  {note}"), theme.dim)));

        let mut hints = vec![
            "Enter choose".to_owned(),
            format!("Esc {}", self.escape.as_ref().map_or("close", |(hint, _)| hint)),
        ];
        hints.extend(
            self.row_at(self.selected)
                .and_then(|row| row.on_tab.as_ref())
                .map(|(hint, _)| format!("Tab {hint}")),
        );
        hints.extend(
            (visible.len() < self.shown.len())
                .then(|| format!("{}/{}", self.selected + 1, self.shown.len())),
        );
        hints.extend(self.filter.as_ref().map(|_| "type to filter".to_owned()));
        Sheet { title: self.title.clone(), lines, field_row, hints }
    }

    /// It takes a double click to choose, since a single one may only be meant for the window.
    fn click(&mut self, line: usize) -> Outcome {
        let (first_line, mut rows) = self.drawn.clone();
        let Some(position) = line.checked_sub(first_line).and_then(|row| rows.nth(row)) else {
            return Outcome::Stay;
        };
        let is_recent =
            self.clicked.replace(Instant::now()).is_some_and(|at| at.elapsed() < DOUBLE_CLICK);
        let is_second = is_recent && self.selected == position;
        self.selected = position;
        match self.row_at(position).filter(|_| is_second).map(|row| row.choose.clone()) {
            Some(choose) => Outcome::Then(Box::new(move |app| choose(app))),
            None => Outcome::Stay,
        }
    }

    fn selected(&self) -> usize {
        self.selected
    }

    fn field(&mut self) -> Option<&mut Editor> {
        self.filter.as_mut()
    }

    fn paste(&mut self, text: &str) {
        if let Some(filter) = &mut self.filter {
            filter.paste(text);
            self.refilter();
        }
    }
}

fn on_one_line(text: &str) -> String {
    clean(text).replace('\n', " ")
}
