//! Finds claims in an answer that no evidence bears out. It knows the usual English wordings only,
//! and a claim that it misses changes no status.

use std::collections::BTreeMap;
use std::path::Path;

use super::fold::changes_in;
use super::{CriterionState, CriterionStatus, Proof, Verifier};
use crate::event::{Event, ProofDivergence};
use crate::id::CallId;
use crate::text::one_line;
use crate::tool::UiBlock;

const MAX_CLAIMS: usize = 10;
const CLAIM_CHARS: usize = 200;
const SCRIPT_RUNNERS: [&str; 8] = ["sh", "bash", "make", "just", "npm", "pnpm", "yarn", "tox"];
const SUCCESS: &[&str] = &[
    "pass",
    "passes",
    "passed",
    "passing",
    "green",
    "succeeds",
    "succeeded",
    "successful",
    "successfully",
    "clean",
    "cleanly",
    "verified",
    "met",
    "satisfied",
    "compiles",
];
/// Words that make a clause a doubt, a denial or a wish. `t` is the end of `don't`.
const HEDGES: &[&str] = &[
    "not", "t", "never", "cannot", "unable", "none", "should", "would", "will", "may", "might",
    "if", "once", "until", "whether", "before", "make", "ensure", "need", "needs", "fail", "fails",
    "failed", "failing", "except",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Tests,
    Build,
    Lint,
}

/// The latest command on each topic since files last changed, and whether it passed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checks(BTreeMap<Topic, (CallId, bool)>);

impl Checks {
    pub fn apply(&mut self, event: &Event, workspace: &Path) {
        let (call, changed) = changes_in(event, workspace);
        self.0.retain(|_, (own_call, _)| changed.is_empty() || call == Some(own_call));
        if let Event::ToolCompleted(result) = event
            && let Some(UiBlock::Terminal { command, exit_code: Some(code), .. }) = &result.ui
        {
            let topics = Topic::all_in(&words(command));
            self.0.extend(topics.into_iter().map(|topic| (topic, (result.id.clone(), *code == 0))));
        }
    }

    pub fn unsupported_claims(&self, answer: &str, proof: &Proof) -> Vec<ProofDivergence> {
        let mut found: Vec<ProofDivergence> = Vec::new();
        // A script with a name of its own, such as `./check.sh`, may well run the tests.
        let has_general_check = proof.criteria.iter().any(|state| {
            matches!(&state.criterion.verifier, Verifier::Command { command, .. } if is_script(command))
                && state.status == CriterionStatus::Verified
                && Topic::of(state).is_empty()
        });
        for clause in clauses(answer) {
            let words = words(clause);
            let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
            let is_denied = has(HEDGES) || words.first().is_some_and(|word| word == "no");
            if !has(SUCCESS) || is_denied {
                continue;
            }
            let claim = one_line(clause.trim_matches([' ', '-', '*', '#', '>']), CLAIM_CHARS);
            let topics = Topic::all_in(&words);
            let is_about_all = has(&["criteria"]) && has(&["all", "both", "every"]);
            let is_meant = |state: &&CriterionState| {
                is_about_all
                    || has(&[state.criterion_id.as_str()])
                    || Topic::of(state).iter().any(|topic| topics.contains(topic))
            };
            let meant = proof.criteria.iter().filter(is_meant);
            let mut actuals: Vec<_> =
                meant.map(|state| (Some(state.criterion_id.clone()), state.status)).collect();
            if actuals.is_empty() {
                actuals.extend(topics.iter().map(|topic| (None, self.status(*topic))));
                actuals
                    .retain(|(_, status)| !has_general_check || *status == CriterionStatus::Failed);
            }
            for (criterion_id, actual) in actuals {
                let is_told = found.iter().any(|told| {
                    told.criterion_id == criterion_id
                        && (criterion_id.is_some() || told.claim == claim)
                });
                if !is_told
                    && !matches!(actual, CriterionStatus::Verified | CriterionStatus::NotApplicable)
                {
                    found.push(ProofDivergence { claim: claim.clone(), criterion_id, actual });
                }
            }
        }
        found.truncate(MAX_CLAIMS);
        found
    }

    fn status(&self, topic: Topic) -> CriterionStatus {
        // What is tested has been built.
        let implied = self.0.get(&Topic::Tests).filter(|(_, ok)| *ok && topic == Topic::Build);
        match self.0.get(&topic).or(implied) {
            Some((_, true)) => CriterionStatus::Verified,
            Some((_, false)) => CriterionStatus::Failed,
            None => CriterionStatus::NotChecked,
        }
    }
}

impl Topic {
    fn all_in(words: &[String]) -> Vec<Self> {
        let topic = |word: &String| match word.as_str() {
            "test" | "tests" | "pytest" | "jest" | "vitest" | "rspec" | "nextest" | "unittest" => {
                Some(Self::Tests)
            }
            "build" | "builds" | "compiles" | "compilation" | "tsc" => Some(Self::Build),
            "lint" | "lints" | "linter" | "linting" | "clippy" | "eslint" | "ruff" => {
                Some(Self::Lint)
            }
            _ => None,
        };
        words.iter().filter_map(topic).collect()
    }

    fn of(CriterionState { criterion, .. }: &CriterionState) -> Vec<Self> {
        let subject = criterion.verifier.subject().unwrap_or_default();
        Self::all_in(&words(&format!("{} {subject}", criterion.text)))
    }
}

fn is_script(command: &str) -> bool {
    let program = command.split_whitespace().next().unwrap_or_default();
    program.starts_with('.')
        || !program.starts_with('/') && program.contains('/')
        || SCRIPT_RUNNERS.contains(&program)
}

/// Those outside code fences.
fn clauses(answer: &str) -> impl Iterator<Item = &str> {
    let lines = answer.split("```").step_by(2).flat_map(str::lines);
    let sentences = lines.flat_map(|line| line.split(". ")).filter(|text| !text.ends_with('?'));
    let clauses =
        sentences.flat_map(|text| text.split([';', '!'])).flat_map(|text| text.split(" but "));
    clauses.map(|clause| clause.trim_end_matches(['.', ',']))
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(" 0 failed", " ");
    let words = text.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_assertions_are_claims() {
        for (answer, claims) in [
            ("Fixed it. All tests pass.", &["All tests pass"][..]),
            ("- 12 tests passed, 0 failed", &["12 tests passed, 0 failed"]),
            ("It compiles, but the tests don't pass.", &["It compiles"]),
            ("The tests should pass once you add a key.", &[]),
            ("No tests pass yet. Do the tests pass?", &[]),
            ("It printed:\n```\ntests passed\n```", &[]),
            ("I added a test.", &[]),
        ] {
            let found = Checks::default().unsupported_claims(answer, &Proof::default());
            assert_eq!(found.iter().map(|found| &found.claim).collect::<Vec<_>>(), claims);
        }
    }
}
