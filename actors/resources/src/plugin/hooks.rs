//! Reads hooks in Claude Code's format, from a plugin or from the configuration.

use std::collections::BTreeSet;

use fancy_regex::Regex;
use rutter_core::permission::Rule;
use rutter_core::text::one_line;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    Stop,
    SubagentStop,
    SessionEnd,
}

const MOMENTS: [(Moment, &str); 9] = [
    (Moment::SessionStart, "SessionStart"),
    (Moment::UserPromptSubmit, "UserPromptSubmit"),
    (Moment::PreToolUse, "PreToolUse"),
    (Moment::PostToolUse, "PostToolUse"),
    (Moment::PostToolUseFailure, "PostToolUseFailure"),
    (Moment::PreCompact, "PreCompact"),
    (Moment::Stop, "Stop"),
    (Moment::SubagentStop, "SubagentStop"),
    (Moment::SessionEnd, "SessionEnd"),
];

#[derive(Clone, Debug)]
pub struct Hook {
    pub moment: Moment,
    pub command: String,
    /// With these, `command` is a program, and no shell reads either.
    pub args: Option<Vec<String>>,
    pub timeout_ms: Option<u64>,
    /// Nothing waits for it, or hears what it says.
    pub is_async: bool,
    matcher: Matcher,
    condition: Option<Condition>,
}

/// An `if`: a tool, and a pattern for the call's command or path.
#[derive(Clone, Debug)]
struct Condition {
    tool: String,
    pattern: Regex,
    /// A command is also read as a rule that denies would read it.
    rule: Option<Rule>,
}

#[derive(Clone, Debug)]
enum Matcher {
    Any,
    Names(Vec<String>),
    Pattern(Regex),
}

#[derive(Default)]
pub struct Hooks {
    pub hooks: Vec<Hook>,
    pub unsupported: BTreeSet<String>,
    pub problems: Vec<String>,
}

/// `section` has groups of hooks under the name of each moment.
pub fn read(section: &Value) -> Hooks {
    let mut read = Hooks::default();
    for (name, groups) in section.as_object().into_iter().flatten() {
        let Some((moment, name)) =
            MOMENTS.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(name))
        else {
            read.unsupported
                .extend(groups.is_array().then(|| format!("{} hooks", one_line(name, 60))));
            continue;
        };
        for group in super::one_or_many(groups) {
            for handler in super::one_or_many(group.get("hooks").unwrap_or(group)) {
                match handler["type"].as_str().unwrap_or("command") {
                    "command" => match Hook::read(moment, &group["matcher"], handler) {
                        Ok(hook) => read.hooks.push(hook),
                        Err(problem) => read.problems.push(format!("a {name} hook {problem}")),
                    },
                    kind => {
                        _ = read
                            .unsupported
                            .insert(format!("hooks of the type {}", one_line(kind, 60)))
                    }
                }
            }
        }
    }
    read
}

impl Moment {
    pub fn name(self) -> &'static str {
        MOMENTS[self as usize].1
    }
}

impl Hook {
    fn read(moment: Moment, matcher: &Value, handler: &Value) -> Result<Self, String> {
        let is_list = |text: &str| {
            text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-|, ".contains(letter))
        };
        let matcher = matcher.as_str().unwrap_or_default().trim();
        // `Bash(git push *)` belongs under `if`, and as a regular expression would match no tool.
        let is_condition = matcher.split_once('(').is_some_and(|(tool, rest)| {
            !tool.is_empty()
                && tool.chars().all(char::is_alphabetic)
                && rest.ends_with(')')
                && rest.contains([' ', ':', '/', '*'])
                && !rest.contains(".*")
        });
        let condition = handler["if"].as_str().or(is_condition.then_some(matcher));
        let matcher = match matcher {
            "" | "*" => Matcher::Any,
            _ if is_condition => Matcher::Any,
            names if is_list(names) => {
                Matcher::Names(names.split(['|', ',']).map(|name| name.trim().to_owned()).collect())
            }
            other => Matcher::Pattern(regex_of(other)?),
        };
        Ok(Self {
            moment,
            command: handler["command"].as_str().ok_or("has no command")?.to_owned(),
            args: serde_json::from_value(handler["args"].clone())
                .map_err(|_| "has args that are not a list of text")?,
            timeout_ms: handler["timeout"].as_f64().map(|seconds| (seconds * 1e3) as u64),
            is_async: handler["async"] == true,
            matcher,
            condition: condition.map(Condition::read).transpose()?,
        })
    }

    /// `names` are all that the tool or the cause goes by, and `subject` is a call's command or path.
    pub fn applies(&self, names: &[String], subject: &str) -> bool {
        let is_named = |wanted: &String| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let matches = match &self.matcher {
            Matcher::Any => true,
            Matcher::Names(wanted) => wanted.iter().any(is_named),
            Matcher::Pattern(pattern) => names.iter().any(|name| is_match(pattern, name)),
        };
        (matches || names.is_empty())
            && self
                .condition
                .as_ref()
                .is_none_or(|condition| is_named(&condition.tool) && condition.holds(subject))
    }

    pub fn line(&self) -> String {
        [std::slice::from_ref(&self.command), self.args.as_deref().unwrap_or_default()]
            .concat()
            .join(" ")
    }
}

impl Condition {
    fn read(text: &str) -> Result<Self, String> {
        let (tool, subject) =
            text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, "*"));
        let rule = Rule::parse(subject)
            .ok()
            .filter(|_| tool.eq_ignore_ascii_case("bash") && subject.ends_with('*'));
        let loose = subject.trim_start_matches("./").replace("**/", "*").replace(":*", "*");
        let pieces: Vec<_> = loose.split('*').map(regex::escape).collect();
        // Any command of a chain counts, as does the end of a path.
        let pattern =
            regex_of(&format!(r"(?s)(^|[;&|(\n/]\s*){}\s*($|[;&|)\n])", pieces.join(".*")))?;
        Ok(Self { tool: tool.to_owned(), pattern, rule })
    }

    fn holds(&self, subject: &str) -> bool {
        is_match(&self.pattern, subject)
            || self.rule.as_ref().is_some_and(|rule| rule.may_match(subject))
    }
}

/// One that backtracks past its limit counts as a match, so that a guard still runs.
fn is_match(pattern: &Regex, text: &str) -> bool {
    pattern.is_match(text).unwrap_or(true)
}

/// Matchers are written for JavaScript, so they may look ahead.
fn regex_of(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|_| {
        format!("has the pattern {:?}, which is no regular expression", one_line(pattern, 80))
    })
}
