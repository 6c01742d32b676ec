//! What a criterion asks for, and how it is checked.

use std::path::{Component, Path};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::{Regex, RegexBuilder};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::DataCheck;
use crate::id::Digest;
use crate::text::one_line;

const MAX_TEXT_CHARS: usize = 500;
const MAX_FIELD_CHARS: usize = 2_000;
const COMMAND_KEYS: [&str; 4] = ["command", "cwd", "successExitCodes", "outputPattern"];
const FILE_KEYS: [&str; 3] = ["path", "sha256", "pattern"];
const MAX_GLOBS: usize = 20;
const MAX_PATTERN_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Criterion {
    pub text: String,
    /// Whether it gates a goal, and decides the exit code of `rutter run`.
    pub required: bool,
    #[serde(default)]
    #[schema(required = true)]
    pub verifier: Verifier,
    /// Globs or folders, from the workspace, in which a change makes its evidence stale. With
    /// none, any change does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scope: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Verifier {
    /// The result of exactly this command, run by the model or the user.
    #[serde(rename_all = "camelCase")]
    Command {
        command: String,
        /// From the workspace. By default, the workspace or the run's working folder.
        #[serde(skip_serializing_if = "Option::is_none")]
        cwd: Option<String>,
        /// By default, 0 alone.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        success_exit_codes: Vec<i32>,
        /// A regular expression that its output must match.
        #[serde(skip_serializing_if = "Option::is_none")]
        output_pattern: Option<String>,
    },
    /// A file of the workspace, which the host reads before each turn.
    File {
        path: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        sha256: Option<Digest>,
        /// A regular expression that its text must match.
        #[serde(skip_serializing_if = "Option::is_none")]
        pattern: Option<String>,
    },
    /// A table, which the host reads before each turn.
    DataCheck(DataCheck),
    /// What a plugin's verifier says, which is asked again after each change in the scope.
    Plugin {
        /// As `PLUGIN:VERIFIER`.
        #[serde(rename = "verifierId")]
        name: String,
        #[serde(default)]
        input: String,
    },
    /// The user's word.
    #[default]
    Manual,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CriterionSource {
    User,
    Cli,
    Plan,
    /// From a newer version.
    #[serde(other)]
    Other,
}

impl Criterion {
    /// With its text on one line, or else what is wrong with it.
    pub fn checked(self) -> Result<Self, String> {
        let text = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_TEXT_CHARS).contains(&text.chars().count()) {
            return Err(format!("a criterion's text needs 1 to {MAX_TEXT_CHARS} characters"));
        }
        if self.scope.len() > MAX_GLOBS {
            return Err(format!("a scope takes at most {MAX_GLOBS} globs; name their folder"));
        }
        self.scope.iter().try_for_each(|glob| check_path("scope", glob))?;
        globs(&self.scope).map_err(|error| format!("the scope is not valid ({error})"))?;
        let verifier = match &self.verifier {
            Verifier::Command { command, .. }
                if let Some(typed) = command.trim().strip_prefix("data:") =>
            {
                Verifier::DataCheck(DataCheck::parse(typed)?)
            }
            Verifier::Command { command, .. }
                if let Some(typed) = command.trim().strip_prefix("plugin:") =>
            {
                let (name, input) = typed.trim().split_once(' ').unwrap_or((typed.trim(), ""));
                Verifier::Plugin { name: name.to_owned(), input: input.trim().to_owned() }
            }
            _ => self.verifier,
        };
        verifier.check()?;
        Ok(Self { text, verifier, ..self })
    }

    /// Those of these paths in which a change makes its evidence stale.
    pub(super) fn covered<'a>(&self, paths: &[&'a Path]) -> Vec<&'a Path> {
        let covers = self.coverage();
        paths.iter().copied().filter(|path| covers(path)).collect()
    }

    /// Tells whether a path of the workspace is in its scope.
    pub fn coverage(&self) -> impl Fn(&Path) -> bool {
        let scope = globs(&self.scope).ok().filter(|scope| !scope.is_empty());
        move |changed| match (&self.verifier, &scope) {
            (
                Verifier::File { path, .. } | Verifier::DataCheck(DataCheck { source: path, .. }),
                _,
            ) => changed == Path::new(path.trim_start_matches("./")),
            (_, Some(scope)) => scope.is_match(changed),
            (_, None) => true,
        }
    }
}

impl Verifier {
    fn check_keys(given: &Value) -> Result<(), String> {
        let known: &[&str] = match given["kind"].as_str() {
            Some("command") => &COMMAND_KEYS,
            Some("file") => &FILE_KEYS,
            Some("data-check") => &["source", "datasetId", "check", "column", "expected"],
            Some("plugin") => &["verifierId", "input"],
            _ => return Ok(()),
        };
        let mut keys = given.as_object().into_iter().flat_map(|fields| fields.keys());
        keys.find(|key| *key != "kind" && !known.contains(&key.as_str())).map_or(Ok(()), |key| {
            Err(format!("that verifier has no {:?}, only {}", one_line(key, 60), known.join(", ")))
        })
    }

    pub fn command(command: impl Into<String>) -> Self {
        let command = command.into();
        Self::Command { command, cwd: None, success_exit_codes: Vec::new(), output_pattern: None }
    }

    /// Its other conditions, such as its exit codes, stay.
    pub fn with_command(&self, new: String) -> Self {
        let mut changed = self.clone();
        match &mut changed {
            Self::Command { command, .. } => *command = new,
            _ => changed = Self::command(new),
        }
        changed
    }

    /// Whether the host checks it by itself, by reading a file.
    pub fn is_about_file(&self) -> bool {
        matches!(self, Self::File { .. } | Self::DataCheck(_))
    }

    /// The command or the path.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Command { command: subject, .. }
            | Self::Plugin { name: subject, .. }
            | Self::File { path: subject, .. }
            | Self::DataCheck(DataCheck { source: subject, .. }) => Some(subject),
            Self::Manual | Self::Unknown => None,
        }
    }

    fn check(&self) -> Result<(), String> {
        let pattern = match self {
            Self::Command { command, cwd, output_pattern, .. } => {
                check_length("command", command)?;
                cwd.iter().try_for_each(|cwd| check_path("cwd", cwd))?;
                output_pattern
            }
            Self::File { path, sha256, pattern } => {
                check_path("path", path)?;
                let is_hash =
                    |hash: &Digest| hex::decode(hash.as_str()).is_ok_and(|bytes| bytes.len() == 32);
                if !sha256.iter().all(is_hash) {
                    return Err("sha256 needs 64 hexadecimal digits".to_owned());
                }
                pattern
            }
            Self::DataCheck(data) => {
                check_path("source", &data.source)?;
                return data.check();
            }
            Self::Plugin { name, .. } if !name.contains(':') => {
                return Err("write `plugin: PLUGIN:VERIFIER INPUT`".to_owned());
            }
            Self::Plugin { name, input } => {
                return check_length("verifier", &format!("{name} {input}"));
            }
            Self::Manual => &None,
            Self::Unknown => {
                return Err(
                    "a verifier's kind is command, file, data-check, plugin or manual".to_owned()
                );
            }
        };
        pattern.iter().try_for_each(|pattern| {
            check_length("pattern", pattern)?;
            regex(pattern).map(drop).map_err(|error| {
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default();
                format!("the pattern is not a regular expression ({cause}); correct it")
            })
        })
    }
}

/// Reads a user's verifier, or their list of criteria. The log's readers pass over keys that they
/// do not know, but here a misspelt one would leave a check that passes too easily.
pub fn strictly<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<T, D::Error> {
    let given = Value::deserialize(input)?;
    let criteria = || given.as_array().into_iter().flatten();
    let is_astray = |key: &&&str| criteria().any(|criterion| criterion.get(key).is_some());
    if let Some(key) = COMMAND_KEYS.iter().chain(&FILE_KEYS).find(is_astray) {
        return Err(D::Error::custom(format!("{key:?} belongs inside `verifier`")));
    }
    let listed = criteria().map(|criterion| &criterion["verifier"]);
    listed.chain([&given]).try_for_each(Verifier::check_keys).map_err(D::Error::custom)?;
    serde_json::from_value(given).map_err(D::Error::custom)
}

/// `^` and `$` match at each line.
pub(super) fn regex(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(MAX_PATTERN_BYTES).build()
}

/// Each entry also stands for all that is under it. One with no `/` matches at any depth.
fn globs(scope: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for entry in scope {
        let glob = match entry.trim_end_matches('/').trim_start_matches("./") {
            "." => "**".to_owned(),
            glob if entry.contains('/') => glob.to_owned(),
            glob => format!("**/{glob}"),
        };
        for glob in [format!("{glob}/**"), glob] {
            set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
    }
    set.build()
}

fn check_length(field: &str, text: &str) -> Result<(), String> {
    let fits = !text.trim().is_empty() && text.chars().count() <= MAX_FIELD_CHARS;
    fits.then_some(()).ok_or_else(|| format!("a {field} needs 1 to {MAX_FIELD_CHARS} characters"))
}

fn check_path(field: &str, path: &str) -> Result<(), String> {
    check_length(field, path)?;
    let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    Path::new(path).components().all(stays).then_some(()).ok_or_else(|| {
        format!("a {field} must be inside the project; give it from there, without `..`")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_takes_folders_and_globs() {
        for (scope, path, is_covered) in [
            ("src", "src/a/b.rs", true),
            ("./src/", "src/b.rs", true),
            ("src/", "docs/src/b.md", false),
            ("*.rs", "src/a/b.rs", true),
            ("src/*.rs", "src/a/b.rs", false),
            ("src/**", "src/a/b.rs", true),
            (".", "a", true),
        ] {
            let criterion = Criterion { scope: vec![scope.to_owned()], ..Criterion::default() };
            assert_eq!(criterion.covered(&[Path::new(path)]).len() == 1, is_covered, "{scope}");
        }
    }
}
