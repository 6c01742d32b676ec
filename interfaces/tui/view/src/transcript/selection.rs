//! The mouse. A selection holds on to its text as that moves, and copies it as it was written:
//! without the gutter, and without the breaks that wrapping added.

use std::ops::Range;

use ratatui::layout::Position;

use super::{Place, Transcript};

#[derive(Clone, Copy)]
pub(super) struct Selection {
    anchor: Point,
    /// Absent until the mouse has left the cell that it was pressed on.
    head: Option<Point>,
    /// Where the button went down, while it still is.
    pressed_at: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    place: Place,
    column: usize,
}

impl Selection {
    pub fn places(&mut self) -> impl Iterator<Item = &mut Place> {
        [&mut self.anchor].into_iter().chain(&mut self.head).map(|point| &mut point.place)
    }

    fn ends(&self) -> Option<(Point, Point)> {
        self.head.map(|head| (self.anchor.min(head), self.anchor.max(head)))
    }

    fn columns(&self, place: Place) -> Option<Range<usize>> {
        let (start, end) = self.ends()?;
        let from = if place == start.place { start.column } else { 0 };
        let to = if place == end.place { end.column.saturating_add(1) } else { usize::MAX };
        (start.place..=end.place).contains(&place).then_some(from..to)
    }
}

impl Transcript {
    /// Its margins count, since a drag over whole lines starts there.
    pub fn lies_under(&self, position: Position) -> bool {
        self.screen
            .as_ref()
            .is_some_and(|screen| (screen.area.top()..screen.area.bottom()).contains(&position.y))
    }

    pub fn mouse_down(&mut self, position: Position) {
        self.selection = None;
        if !self.lies_under(position) {
            return;
        }
        if self.is_more_below_row(position.y) {
            return self.scroll_to_end();
        }
        let (anchor, pressed_at) = (self.point_at(position), Some(position));
        self.selection = anchor.map(|anchor| Selection { anchor, head: None, pressed_at });
    }

    /// Dragging past the top or bottom scrolls.
    pub fn mouse_drag(&mut self, position: Position) {
        let Some(area) = self.screen.as_ref().map(|screen| screen.area) else { return };
        if self.selection.is_some_and(|selection| selection.pressed_at.is_some()) {
            if position.y < area.y {
                self.scroll(-1);
            } else if position.y >= area.bottom() {
                self.scroll(1);
            }
            self.extend_selection(position);
        }
    }

    /// The text that a drag selected. A click toggles the fold that it is on.
    pub fn mouse_up(&mut self, position: Position) -> Option<String> {
        self.extend_selection(position);
        self.selection.as_mut()?.pressed_at.take()?;
        let selection = self.selection?;
        if selection.head.is_some() {
            return self.text_of(selection).filter(|text| !text.trim().is_empty());
        }
        let Point { place, column } = selection.anchor;
        let handle = self.row(place)?.handle.filter(|_| column != usize::MAX)?;
        self.toggle(place.entry, handle);
        // What was clicked stays under the mouse, as far as the end allows.
        self.scroll_to(self.top);
        None
    }

    pub(super) fn selected_columns(&mut self, place: Place) -> Option<Range<usize>> {
        let columns = self.selection?.columns(place)?;
        let mut selected = self.row(place)?.content().filter(|(_, at)| overlap(at, &columns));
        let (_, first) = selected.next()?;
        Some(first.start..selected.last().map_or(first.end, |(_, last)| last.end))
    }

    fn extend_selection(&mut self, position: Position) {
        let point = self.point_at(position);
        if let Some(selection) = &mut self.selection
            && let Some(pressed_at) = selection.pressed_at
            && (selection.head.is_some() || position != pressed_at)
        {
            selection.head = point;
        }
    }

    /// Below the last row is the end of that row.
    fn point_at(&mut self, position: Position) -> Option<Point> {
        let (area, places) = (self.screen.as_ref()?.area, self.visible());
        Some(match places.get(usize::from(position.y.saturating_sub(area.y))) {
            Some(&place) => Point { place, column: position.x.saturating_sub(area.x).into() },
            None => Point { place: *places.last()?, column: usize::MAX },
        })
    }

    fn text_of(&mut self, selection: Selection) -> Option<String> {
        let (start, end) = selection.ends()?;
        let mut text = String::new();
        for entry in start.place.entry..=end.place.entry {
            for place in (0..self.height(entry)).map(|row| Place { entry, row }) {
                let Some(columns) = selection.columns(place) else { continue };
                let row = self.row(place).cloned().unwrap_or_default();
                if place != start.place {
                    text.truncate(text.trim_end_matches(' ').len());
                    text += &row.seam();
                }
                let selected = row.content().filter(|(_, at)| overlap(at, &columns));
                text.extend(selected.map(|(grapheme, _)| grapheme));
            }
        }
        Some(text.trim_end().to_owned())
    }
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
