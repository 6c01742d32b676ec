//! Rules that match a command by the words that it begins with.

use std::fmt;
use std::path::Path;

use globset::Glob;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::command_line::{CommandLine, Part};

/// Programs whose first argument picks what they do, so that their name alone says too little.
const HAS_SUBCOMMANDS: &[&str] = &[
    "apt", "brew", "bun", "bundle", "cargo", "deno", "docker", "dotnet", "gh", "git", "go",
    "gradle", "just", "kubectl", "make", "mvn", "npm", "npx", "pip", "pnpm", "poetry", "uv",
    "yarn",
];

/// Programs that run whatever they are given or destroy it, so that no prefix of theirs is offered.
const NEVER_SUGGESTED: &[&str] = &[
    "bash", "dd", "env", "node", "perl", "python", "python3", "rm", "ruby", "sh", "sudo", "xargs",
    "zsh",
];

/// The start of a command, such as `cargo test`. Within a word, `*` matches any text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Rule(Vec<String>);

/// How surely a rule matches a command, some of whose words may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    Maybe,
    Yes,
}

impl Rule {
    /// Also reads the forms `cargo test *`, `cargo test:*` and `Bash(cargo test:*)`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let inner = text.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')'));
        let prefix = inner.unwrap_or(text);
        let prefix = prefix.strip_suffix(":*").or(prefix.strip_suffix(" *")).unwrap_or(prefix);
        let words: Vec<String> = prefix.split_whitespace().map(str::to_owned).collect();
        if words.is_empty() || prefix.contains([';', '|', '&', '<', '>', '(', '"', '\'']) {
            return Err(format!(
                "the rule {text:?} is not the start of one command; write plain words, such as \"cargo test\""
            ));
        }
        Ok(Self(words))
    }

    /// Strict: the command begins with exactly these words.
    pub fn allows(&self, part: &Part) -> bool {
        let matches = |(pattern, word): (&String, &Option<String>)| {
            word.as_deref().is_some_and(|word| wildcard_matches(pattern, word))
        };
        !part.sets_variables
            && part.words.len() >= self.0.len()
            && self.0.iter().zip(&part.words).all(matches)
    }

    /// Loose: the program may be named by path, and other words may stand between the rule's,
    /// as in `/usr/bin/git -C x push`. A script may be given to a shell, as in `sh deploy.sh`.
    pub fn denies(&self, part: &Part) -> Match {
        let as_script = part.script().map_or(Match::No, |script| self.denies_program(&script));
        self.denies_program(part).max(as_script)
    }

    /// For the part of the command that matches it best.
    pub fn denies_any(&self, command: &CommandLine) -> Match {
        command.parts.iter().map(|part| self.denies(part)).max().unwrap_or(Match::No)
    }

    /// Whether a line of bash is, or may be, one that it denies.
    pub fn may_match(&self, line: &str) -> bool {
        self.denies_any(&CommandLine::parse(line)) >= Match::Maybe
    }

    fn denies_program(&self, part: &Part) -> Match {
        let (Some((program, wanted)), Some((first, arguments))) =
            (self.0.split_first(), part.words.split_first())
        else {
            return Match::No;
        };
        let Some(first) = first else { return Match::Maybe };
        let file_name = Path::new(first).file_name().and_then(|name| name.to_str());
        if ![first, file_name.unwrap_or(first)].iter().any(|name| wildcard_matches(program, name)) {
            return Match::No;
        }
        let mut known = arguments.iter().flatten();
        if wanted.iter().all(|pattern| known.any(|word| wildcard_matches(pattern, word))) {
            return Match::Yes;
        }
        // An unknown word can complete the rule, unless a subcommand before it already differs.
        let mut leading = arguments.iter().map_while(Option::as_deref).zip(wanted);
        let differs = leading.next().is_some_and(|(word, pattern)| {
            !word.starts_with('-') && !pattern.starts_with('-') && !wildcard_matches(pattern, word)
        });
        if arguments.contains(&None) && !differs { Match::Maybe } else { Match::No }
    }

    /// The rules to offer for commands like this one. Empty unless they would cover all of it.
    pub fn suggest(command: &CommandLine) -> Vec<Self> {
        let rules: Option<Vec<Self>> = command.parts.iter().map(Self::suggest_for_part).collect();
        let mut rules = rules.filter(|_| command.unclear.is_none()).unwrap_or_default();
        rules.dedup();
        rules
    }

    fn suggest_for_part(part: &Part) -> Option<Self> {
        let words: Vec<&str> = part.words.iter().map_while(Option::as_deref).collect();
        let length = match words.as_slice() {
            [program, ..] if NEVER_SUGGESTED.contains(program) => return None,
            [program, "run", ..] if HAS_SUBCOMMANDS.contains(program) => 3.min(words.len()),
            [program, ..] if HAS_SUBCOMMANDS.contains(program) => 2,
            _ => 1,
        };
        let prefix = words.get(..length)?;
        let plain = prefix.iter().all(|word| !word.starts_with('-') && !word.contains('*'));
        let rule = Self(prefix.iter().map(|word| (*word).to_owned()).collect());
        (plain && rule.allows(part)).then_some(rule)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.join(" "))
    }
}

/// Whether `text` is `pattern`, in which `*` alone is special.
pub(super) fn wildcard_matches(pattern: &str, text: &str) -> bool {
    if !pattern.contains('*') {
        return pattern == text;
    }
    let escaped: Vec<String> = pattern.split('*').map(globset::escape).collect();
    Glob::new(&escaped.join("*")).is_ok_and(|glob| glob.compile_matcher().is_match(text))
}
