//! Reads one agent from its settings, in any of the dialects of Claude Code, OpenCode and Alisio.

use std::num::NonZeroU32;

use rutter_core::protocol::{AgentFormat, AgentReasoning, AgentText};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::front_matter::{self, Field, normal, with_line_feeds};
use super::{Agent, AgentMode, PLAN_AGENT, limits};

const MAX_ID_CHARS: usize = 64;
/// Rutter's own settings lie under either, and the first outranks the second.
pub const SECTIONS: [&str; 2] = ["rutter", "alisio"];

/// A definition that cannot be used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Broken {
    pub id: String,
    pub problem: String,
}

/// The id that a name stands for: `Code Reviewer` is `code-reviewer`.
pub fn id_of(name: &str) -> String {
    let name = name.to_lowercase();
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let id: String = words.collect::<Vec<_>>().join("-").chars().take(MAX_ID_CHARS).collect();
    id.trim_end_matches('-').to_owned()
}

/// `None` if the file turns its agent off. `stem` is the file's name without `.md`.
pub fn from_markdown(stem: &str, text: &str) -> Result<Option<Agent>, Broken> {
    let text = with_line_feeds(text);
    let (head, body) = front_matter::split(&text)
        .map_err(|problem| Broken { id: intended_id(stem, &text), problem })?;
    from_fields(stem, front_matter::fields(head), body)
}

/// Of a file that has lost a fence, so that no wider agent of its `name` takes its place.
fn intended_id(stem: &str, text: &str) -> String {
    let is_name = |line: &&str| line.to_lowercase().starts_with("name:");
    let settings = Settings::new(front_matter::fields(text.lines().find(is_name).unwrap_or("")));
    let named = settings.text(&["name"]).map(|name| id_of(&name));
    named.filter(|id| !id.is_empty()).unwrap_or_else(|| id_of(stem))
}

/// One entry of `--agents`.
pub fn from_json(name: &str, mut settings: Map<String, Value>) -> Result<Option<Agent>, Broken> {
    let body = settings.remove("prompt").or_else(|| settings.remove("instructions"));
    settings.insert("name".to_owned(), name.into());
    let body = body.as_ref().and_then(Value::as_str).unwrap_or_default();
    from_fields(name, front_matter::from_map(settings), body)
}

fn from_fields(stem: &str, fields: Vec<Field>, body: &str) -> Result<Option<Agent>, Broken> {
    let settings = Settings::new(fields);
    let name = settings.text(&["name"]).filter(|name| !id_of(name).is_empty());
    let name = name.unwrap_or_else(|| stem.to_owned());
    let id = id_of(&name);
    let read = || {
        if id.is_empty() {
            return Err("it has no name; give it one of letters, digits and hyphens".to_owned());
        }
        if settings.flag("disable")? {
            return Ok(None);
        }
        let mut restriction = limits::read(&id, &settings.0)?;
        // People switch to this one in order to be sure that nothing changes.
        restriction.read_only |= id == PLAN_AGENT;
        let effort = settings.nested("reasoning", "/effort");
        Ok(Some(Agent {
            id: id.clone(),
            name: single_line(&settings.text(&["displayname"]).unwrap_or(name)),
            description: settings.text(&["description"]).unwrap_or_default(),
            instructions: body.trim().to_owned(),
            mode: settings.mode()?,
            model: settings.text(&["model"]).filter(|model| !model.eq_ignore_ascii_case("inherit")),
            reasoning: AgentReasoning {
                effort: effort.or_else(|| settings.text(&["effort", "reasoningeffort"])),
                summary: settings.nested("reasoning", "/summary"),
            },
            text: AgentText {
                format: settings.nested("text", "/format/type").map(|kind| AgentFormat { kind }),
                verbosity: settings.nested("text", "/verbosity"),
            },
            listed_tools: settings.get(&["tools", "allowedtools"]).and_then(limits::names),
            max_turns: settings.max_turns()?,
            color: settings.text(&["color"]),
            hidden: settings.flag("hidden")?,
            background: settings.flag("background")?,
            skills: settings.get(&["skills"]).and_then(limits::names).unwrap_or_default(),
            restriction,
            ..Agent::default()
        }))
    };
    read().map_err(|problem| Broken { id: id.clone(), problem })
}

/// Rutter's own sections, then the top level.
struct Settings(Vec<Field>);

impl Settings {
    fn new(top: Vec<Field>) -> Self {
        // A section may stand twice, where someone has added a limit at the end of a saved file.
        let sections = |name| top.iter().filter(move |field| normal(&field.key) == name);
        let own = SECTIONS.into_iter().flat_map(sections).filter_map(|own| own.value.as_object());
        let own = own.cloned().flat_map(front_matter::from_map);
        let mut fields: Vec<Field> = own.collect();
        fields.extend(top);
        Self(fields)
    }

    fn get(&self, keys: &[&str]) -> Option<&Value> {
        let is_wanted = |field: &&Field| keys.contains(&normal(&field.key).as_str());
        self.0.iter().filter(is_wanted).map(|field| &field.value).find(|value| !value.is_null())
    }

    fn text(&self, keys: &[&str]) -> Option<String> {
        self.get(keys).and_then(text)
    }

    fn nested(&self, outer: &str, pointer: &str) -> Option<String> {
        let mut sections = self.0.iter().filter(|field| normal(&field.key) == outer);
        sections.find_map(|field| text(field.value.pointer(pointer)?))
    }

    fn flag(&self, key: &str) -> Result<bool, String> {
        self.get(&[key]).map_or(Ok(false), |value| limits::flag(key, value))
    }

    fn mode(&self) -> Result<Option<AgentMode>, String> {
        let read = |mode: String| {
            serde_json::from_value(normal(&mode).into())
                .map_err(|_| format!("`mode` is {mode:?}, and must be primary, subagent or all"))
        };
        self.text(&["mode"]).map(read).transpose()
    }

    fn max_turns(&self) -> Result<Option<NonZeroU32>, String> {
        let read = |turns: String| {
            turns.parse().map_err(|_| format!("`maxTurns` is {turns:?}, and must be 1 or more"))
        };
        self.text(&["maxturns", "steps", "maxsteps"]).map(read).transpose()
    }
}

fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    Some(text).filter(|text| !text.is_empty())
}

pub fn single_line(text: &str) -> String {
    rutter_core::text::one_line(&text.replace(char::is_control, " "), 2 * MAX_ID_CHARS)
}
