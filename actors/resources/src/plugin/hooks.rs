//! Reads hooks in Claude Code's format, from a plugin or from the configuration.

use std::collections::BTreeSet;

use regex::Regex;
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
    /// Its `if`: a tool, and a pattern for the call's command or path.
    condition: Option<(String, Regex)>,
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
        let pattern = |pattern: &str| {
            Regex::new(pattern).map_err(|_| {
                format!(
                    "has the pattern {:?}, which is no regular expression",
                    one_line(pattern, 80)
                )
            })
        };
        let is_list = |text: &str| {
            text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-|, ".contains(letter))
        };
        let matcher = match matcher.as_str().unwrap_or_default().trim() {
            "" | "*" => Matcher::Any,
            names if is_list(names) => {
                Matcher::Names(names.split(['|', ',']).map(|name| name.trim().to_owned()).collect())
            }
            other => Matcher::Pattern(pattern(other)?),
        };
        let condition = handler["if"].as_str().map(|rule| {
            let (tool, subject) =
                rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
            let pieces: Vec<_> = subject.replace(":*", "*").split('*').map(regex::escape).collect();
            // Any command of a chain counts, as does the end of a path.
            Ok::<_, String>((
                tool.to_owned(),
                pattern(&format!(r"(?s)(^|[;&|(\n/]\s*){}\s*($|[;&|)\n])", pieces.join(".*")))?,
            ))
        });
        Ok(Self {
            moment,
            command: handler["command"].as_str().ok_or("has no command")?.to_owned(),
            args: serde_json::from_value(handler["args"].clone())
                .map_err(|_| "has args that are not a list of text")?,
            timeout_ms: handler["timeout"].as_f64().map(|seconds| (seconds * 1e3) as u64),
            is_async: handler["async"] == true,
            matcher,
            condition: condition.transpose()?,
        })
    }

    /// `names` are all that the tool or the cause goes by, and `subject` is a call's command or path.
    pub fn applies(&self, names: &[String], subject: &str) -> bool {
        let is_named = |wanted: &String| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let matches = match &self.matcher {
            Matcher::Any => true,
            Matcher::Names(wanted) => wanted.iter().any(is_named),
            Matcher::Pattern(pattern) => names.iter().any(|name| pattern.is_match(name)),
        };
        (matches || names.is_empty())
            && self
                .condition
                .as_ref()
                .is_none_or(|(tool, pattern)| is_named(tool) && pattern.is_match(subject))
    }

    pub fn line(&self) -> String {
        [std::slice::from_ref(&self.command), self.args.as_deref().unwrap_or_default()]
            .concat()
            .join(" ")
    }
}
