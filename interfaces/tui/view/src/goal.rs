//! The goal bar: what the goal is, then how far it has got and what can be done.

use ratatui::text::{Line, Span};
use rutter_core::event::GoalStatus;
use rutter_core::text::one_line;
use rutter_core::view::Goal;

use crate::format::{count, duration};
use crate::row::clip;
use crate::text::clean;
use crate::theme::Theme;

const OBJECTIVE_CHARS: usize = 300;
/// The share of its budget at which a goal's tokens draw attention, in percent.
const NEARLY_SPENT: u64 = 80;

pub fn goal_bar(goal: &Goal, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let (status, style, next) = match goal.state.status {
        GoalStatus::Active => ("active", theme.accent, "/goal pause"),
        GoalStatus::Paused => ("paused", theme.warning, "/goal resume"),
        GoalStatus::Blocked => ("blocked", theme.warning, "/goal resume"),
        GoalStatus::BudgetReached => ("out of budget", theme.warning, "/goal budget="),
        GoalStatus::Complete => ("complete", theme.success, "/goal clear"),
        GoalStatus::Unknown => ("stopped", theme.dim, "/goal"),
    };
    let heading = vec![
        Span::styled(format!("Goal {status}  "), style),
        Span::styled(clean(&one_line(&goal.objective, OBJECTIVE_CHARS)), theme.strong),
    ];
    let used = count(goal.tokens_used);
    let tokens = match goal.token_budget {
        Some(budget) => {
            let is_near = goal.tokens_used >= budget / 100 * NEARLY_SPENT;
            let style = if is_near { theme.warning } else { theme.dim };
            Span::styled(format!("{used}/{} tokens", count(budget)), style)
        }
        None => Span::styled(format!("{used} tokens"), theme.dim),
    };
    let (separator, why) = (theme.glyphs.separator, goal.describe());
    let why = match why.split_once(": ") {
        Some((_, cause)) => Some(cause),
        None => goal.waiting.map(|_| why.as_str()),
    };
    let facts = [
        format!("turn {}/{}", goal.turns, goal.max_turns),
        duration(goal.active_ms),
        next.to_owned(),
    ];
    let facts = facts.into_iter().map(|fact| Span::styled(fact, theme.dim));
    let mut facts: Vec<_> =
        facts.chain(why.map(|why| Span::styled(clean(why), theme.text))).collect();
    let line_of = |facts: &[Span<'static>]| {
        let gap = Span::styled(format!(" {separator} "), theme.dim);
        let rest = facts.iter().flat_map(|fact| [gap.clone(), fact.clone()]);
        Vec::from_iter([Span::raw("  "), tokens.clone()].into_iter().chain(rest))
    };
    // The last says why it has stopped, or what to do next.
    while facts.len() > 1 && Line::from(line_of(&facts)).width() > usize::from(width) {
        facts.remove(0);
    }
    let progress = line_of(&facts);
    [heading, progress].into_iter().map(|spans| clip(Line::from(spans), width, theme)).collect()
}
