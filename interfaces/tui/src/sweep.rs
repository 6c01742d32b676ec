//! A drag outside the conversation, which copies the cells that it covers.

use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use ratatui::style::Modifier;
use ratatui::text::Span;

pub struct Sweep {
    anchor: Position,
    pub head: Position,
    /// Its text is taken from the next frame.
    pub is_released: bool,
}

impl Sweep {
    pub fn from(anchor: Position) -> Self {
        Self { anchor, head: anchor, is_released: false }
    }

    pub fn is_click(&self) -> bool {
        self.anchor == self.head
    }

    /// Highlights it, and gives its text.
    pub fn mark(&self, buffer: &mut Buffer) -> String {
        let [anchor, head] = [self.anchor, self.head].map(|position| (position.y, position.x));
        let covered = anchor.min(head)..=anchor.max(head);
        let mut lines = Vec::new();
        for row in buffer.area.rows() {
            let (mut line, mut hidden) = (None::<String>, 0);
            for position in row.positions().filter(|at| covered.contains(&(at.y, at.x))) {
                let cell = &mut buffer[position];
                cell.modifier |= Modifier::REVERSED;
                // A wide character hides the cell after it.
                if hidden == 0 {
                    line.get_or_insert_default().push_str(cell.symbol());
                    hidden = Span::raw(cell.symbol()).width();
                }
                hidden = hidden.saturating_sub(1);
            }
            lines.extend(line);
        }
        let margin = lines.iter().skip(1).filter_map(|line| line.find(|one| one != ' ')).min();
        let trim = |line: &String| {
            let spaces = line.len() - line.trim_start_matches(' ').len();
            line[spaces.min(margin.unwrap_or(spaces))..].trim_end().to_owned()
        };
        lines.iter().map(trim).collect::<Vec<_>>().join("\n").trim_end().to_owned()
    }
}
