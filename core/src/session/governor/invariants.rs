//! What a checkpoint carries word for word, however many compactions there are.
//!
//! They come from the log each time, never from the checkpoint before, so no summary can wear them down.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use super::Governor;
use crate::event::GovernorMode;
use crate::plan::PlanStatus;
use crate::session::Session;
use crate::text::clip_middle;

const MOST_INSTRUCTIONS: usize = 20;
const LONGEST_INSTRUCTION: usize = 400;
/// Words that mark a sentence as a standing rule, in English and Spanish.
const RULE_WORDS: &[&str] = &[
    "always", "never", "don't", "don’t", "dont", "not", "must", "mustn't", "only", "avoid",
    "prefer", "remember", "instead", "without", "keep", "every", "stop", "siempre", "nunca",
    "jamás", "no", "debe", "debes", "solo", "sólo", "evita", "prefiero", "recuerda", "sin",
    "mantén",
];
const STRONGEST_WORDS: &[&str] =
    &["always", "never", "must", "remember", "siempre", "nunca", "jamás", "recuerda"];

#[derive(Debug, Default, PartialEq)]
pub struct Invariants {
    /// In the order in which the user typed them.
    instructions: Vec<String>,
    goal: Option<String>,
    plan: Option<String>,
}

impl Governor {
    /// Empty unless the Governor is on.
    pub fn invariants(&self, session: &Session) -> Invariants {
        if self.mode != GovernorMode::On {
            return Invariants::default();
        }
        let share = |text: &str| clip_middle(text, self.max_invariant_chars / 4);
        let goal = session.active_goal().map(|goal| share(&goal.objective));
        let approved =
            session.plan_revisions().pop().filter(|plan| plan.status == PlanStatus::Approved);
        let plan = approved.map(|plan| share(&plan.document));
        let taken: usize = goal.iter().chain(&plan).map(String::len).sum();
        let room = self.max_invariant_chars.saturating_sub(taken);
        Invariants { instructions: choose(session.conversation.typed(), room), goal, plan }
    }
}

impl Invariants {
    pub fn counts(&self) -> BTreeMap<String, u32> {
        let counts = [
            ("instructions", self.instructions.len()),
            ("goal", self.goal.iter().len()),
            ("plan", self.plan.iter().len()),
        ];
        counts.map(|(kind, count)| (kind.to_owned(), count as u32)).into()
    }

    /// What follows a checkpoint. Empty if there are none.
    pub fn block(&self) -> String {
        if *self == Self::default() {
            return String::new();
        }
        let mut text = "\n\n<invariants>\nWhat the user said, word for word, oldest first. Their rules still hold, \
            and a later one outranks an earlier. Do not redo a request that is finished.\n".to_owned();
        for instruction in &self.instructions {
            _ = writeln!(text, "- {instruction}");
        }
        for (name, content) in [("The goal", &self.goal), ("The approved plan", &self.plan)] {
            content.iter().for_each(|content| _ = writeln!(text, "\n{name}:\n{content}"));
        }
        text + "</invariants>"
    }
}

/// When not all fit, rules outrank the rest, and then the first prompt and the newest come first.
fn choose(typed: &[impl AsRef<str>], mut room: usize) -> Vec<String> {
    let pieces = typed.iter().enumerate().flat_map(|(prompt, text)| {
        pieces_of(text.as_ref()).into_iter().map(move |piece| (prompt, piece))
    });
    let mut ranked: Vec<_> = pieces.enumerate().collect();
    ranked.sort_by_cached_key(|(place, (prompt, piece))| {
        std::cmp::Reverse((force_of(piece), *prompt == 0, *place))
    });
    let mut seen = HashSet::new();
    ranked.retain(|(_, (_, piece))| {
        let fits = piece.len() <= room && seen.len() < MOST_INSTRUCTIONS && seen.insert(*piece);
        room -= if fits { piece.len() } else { 0 };
        fits
    });
    ranked.sort_by_key(|(place, _)| *place);
    ranked.into_iter().map(|(_, (_, piece))| piece.to_owned()).collect()
}

/// A short prompt whole. Of a long one, the sentences that are rules, outside its code blocks.
fn pieces_of(prompt: &str) -> Vec<&str> {
    if prompt.len() <= LONGEST_INSTRUCTION {
        return Some(prompt.trim()).filter(|text| !text.is_empty()).into_iter().collect();
    }
    let lines = prompt.split("```").step_by(2).flat_map(str::lines);
    let sentences = lines.flat_map(|line| line.split_inclusive(". ")).map(str::trim);
    sentences
        .filter(|sentence| sentence.len() <= LONGEST_INSTRUCTION && force_of(sentence) > 0)
        .collect()
}

fn force_of(sentence: &str) -> u8 {
    let sentence = sentence.to_lowercase();
    let words: Vec<_> =
        sentence.split(|letter: char| !letter.is_alphabetic() && !"'’".contains(letter)).collect();
    let has = |marks: &[&str]| u8::from(words.iter().any(|word| marks.contains(word)));
    has(RULE_WORDS) + has(STRONGEST_WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_outlasts_any_number_of_later_prompts() {
        let mut typed = vec!["Port the parser".to_owned(), "Never touch vendor/".to_owned()];
        typed.extend((0..100).map(|number| format!("Now fix test {number}")));
        let chosen = choose(&typed, 4_000);
        assert_eq!(chosen.len(), MOST_INSTRUCTIONS);
        assert_eq!(chosen[..3], ["Port the parser", "Never touch vendor/", "Now fix test 82"]);
        assert_eq!(choose(&typed, 20), ["Never touch vendor/"]);
    }

    #[test]
    fn a_long_prompt_gives_its_rules_and_not_its_pasted_output() {
        let prompt =
            format!("It fails. Always use tabs. See:\n```\n{}```", "must not be null\n".repeat(40));
        assert_eq!(choose(&[prompt], 4_000), ["Always use tabs."]);
    }
}
