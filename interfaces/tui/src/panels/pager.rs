//! Scrolls through lines that may be many, and so are laid out only when something has changed.

use ratatui::text::Line;
use rutter_tui_view::Theme;

#[derive(Default)]
pub struct Pager {
    lines: Vec<Line<'static>>,
    laid_out_for: Option<(u16, Theme)>,
    top: usize,
    /// Of the last page.
    rows: usize,
}

/// Negative is up.
#[derive(Clone, Copy)]
pub enum Scroll {
    Lines(isize),
    Pages(isize),
}

impl Scroll {
    pub fn lines(self, page_rows: usize) -> isize {
        match self {
            Self::Lines(lines) => lines,
            Self::Pages(pages) => pages * page_rows.saturating_sub(1).max(1) as isize,
        }
    }
}

impl Pager {
    pub fn lay_out(
        &mut self,
        width: u16,
        theme: &Theme,
        lines: impl FnOnce() -> Vec<Line<'static>>,
    ) {
        if !self.laid_out_for.as_ref().is_some_and(|known| known.0 == width && known.1 == *theme) {
            let above =
                self.lines.get(..self.top).map(|lines| lines.iter().map(ink).sum::<usize>());
            (self.lines, self.laid_out_for) = (lines(), Some((width, theme.clone())));
            // The same text stays at the top, however it now wraps.
            if let Some(above) = above.filter(|above| *above > 0) {
                let totals = self.lines.iter().scan(0, |total, line| {
                    *total += ink(line);
                    Some(*total)
                });
                self.top = totals.take_while(|total| *total <= above).count();
            }
        }
    }

    pub fn page(&mut self, rows: usize) -> Vec<Line<'static>> {
        (self.top, self.rows) = (self.top.min(self.lines.len().saturating_sub(rows)), rows);
        self.lines.iter().skip(self.top).take(rows).cloned().collect()
    }

    pub fn scroll(&mut self, by: Scroll) {
        self.top = self.top.saturating_add_signed(by.lines(self.rows));
    }

    pub fn scroll_to(&mut self, line: usize) {
        self.top = line;
    }

    pub fn is_at_end(&self) -> bool {
        self.top.saturating_add(self.rows) >= self.lines.len()
    }

    /// Such as `lines 1-20 of 75`, unless the last page held them all.
    pub fn place(&self) -> Option<String> {
        let total = self.lines.len();
        let (first, last) = (self.top.saturating_add(1), self.top.saturating_add(self.rows));
        (total > self.rows).then(|| format!("lines {first}-{last} of {total}"))
    }
}

/// What wrapping leaves the same.
fn ink(line: &Line<'_>) -> usize {
    line.spans
        .iter()
        .flat_map(|span| span.content.chars())
        .filter(|one| one.is_alphanumeric())
        .count()
}

#[cfg(test)]
mod tests {
    use rutter_tui_view::wrap;

    use super::*;

    #[test]
    fn a_resize_keeps_the_first_line() {
        let (mut pager, theme) =
            (Pager::default(), crate::appearance::theme("dark", None, &Default::default()));
        let mut first_at = |width, top: Option<usize>| {
            let lines =
                (0..100).map(|number| Line::from(format!("{number} {}", "tide ".repeat(15))));
            pager.lay_out(width, &theme, || lines.flat_map(|line| wrap(line, width)).collect());
            top.into_iter().for_each(|top| pager.scroll_to(top));
            pager.page(10)[0].to_string()
        };
        assert!(first_at(100, Some(60)).starts_with("60 "));
        assert!(first_at(30, None).starts_with("60 "));
    }
}
