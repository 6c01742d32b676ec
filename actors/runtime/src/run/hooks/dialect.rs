//! A call as Claude Code's hooks expect it, and what their answers mean.

use std::path::Path;

use rutter_core::event::{HookDecision, HookRan};
use rutter_core::message::Call;
use rutter_core::text::clip_middle;
use rutter_resources::plugin::hooks::Moment;
use rutter_tools::Filtered;
use serde_json::{Map, Value};

use crate::run::Toolbox;

const MAX_TEXT_BYTES: usize = 10_000;
const BLOCKING_CODE: i32 = 2;

type Renames = &'static [(&'static str, &'static str)];
const FILE: Renames = &[
    ("path", "file_path"),
    ("startLine", "offset"),
    ("oldText", "old_string"),
    ("newText", "new_string"),
    ("replaceAll", "replace_all"),
];
const EDITED_TEXTS: [&str; 2] = ["old_string", "new_string"];
const COMMAND: Renames = &[("timeoutMs", "timeout")];
/// Each tool with Claude Code's names for it and for its arguments.
const TOOLS: [(&str, &[&str], Renames); 15] = [
    ("shell", &["Bash"], COMMAND),
    ("bg_run", &["Bash"], COMMAND),
    ("run_process", &["Bash"], COMMAND),
    ("read_file", &["Read"], FILE),
    ("write_file", &["Write"], FILE),
    ("edit_file", &["Edit", "MultiEdit"], FILE),
    ("list_files", &["Glob"], &[("glob", "pattern")]),
    ("search_text", &["Grep"], &[("ignoreCase", "-i")]),
    ("webfetch", &["WebFetch"], &[]),
    ("websearch", &["WebSearch"], &[]),
    ("task", &["Task", "Agent"], &[]),
    ("todo_write", &["TodoWrite"], &[]),
    ("ask_user_question", &["AskUserQuestion"], &[]),
    ("skill_load", &["Skill"], &[("name", "skill")]),
    ("exit_plan", &["ExitPlanMode"], &[]),
];

pub struct Translated {
    /// Claude Code's first.
    pub names: Vec<String>,
    pub input: Map<String, Value>,
    renames: Renames,
    is_program: bool,
}

impl Translated {
    pub fn of(call: &Call, toolbox: &Toolbox, cwd: &Path) -> Self {
        let (known, renames) = TOOLS
            .iter()
            .find(|(own, ..)| *own == call.name)
            .map_or((&[][..], &[][..]), |(_, names, renames)| (*names, *renames));
        // A hook is told the first name, which must be Claude Code's.
        let served = toolbox.served(&call.name).map(|tool| {
            let mut names = tool.names();
            names.rotate_left(1);
            names
        });
        let names = known
            .iter()
            .map(|name| (*name).to_owned())
            .chain(served.into_iter().flatten())
            .chain([call.name.clone()])
            .collect();
        let mut input = renamed(
            rutter_tools::parse_arguments(&call.arguments).unwrap_or_default(),
            renames,
            false,
        );
        if let Some(Value::String(path)) = input.get_mut("file_path").filter(|_| renames == FILE) {
            *path = cwd.join(&path).display().to_string();
        }
        let is_program = call.name == "run_process";
        if is_program {
            let words: Vec<_> = input
                .get("command")
                .into_iter()
                .chain(input.get("args").and_then(Value::as_array).into_iter().flatten())
                .filter_map(Value::as_str)
                .collect();
            let line = shlex::try_join(words.clone()).unwrap_or_else(|_| words.join(" "));
            input.insert("command".to_owned(), line.into());
        }
        Self { names, input, renames, is_program }
    }

    /// With the texts of all `edits` joined where a single edit has its own, so that a guard that
    /// reads only those misses none.
    pub fn input_for_hooks(&self) -> Map<String, Value> {
        let mut input = self.input.clone();
        for key in EDITED_TEXTS.into_iter().filter(|_| !self.edits().is_empty()) {
            let texts =
                self.input.get(key).into_iter().chain(self.edits().iter().map(|edit| &edit[key]));
            input.insert(
                key.to_owned(),
                Vec::from_iter(texts.filter_map(Value::as_str)).join("\n").into(),
            );
        }
        input
    }

    fn edits(&self) -> &[Value] {
        let edits = self.input.get("edits").filter(|_| self.renames == FILE);
        edits.and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// What a hook's `if` is about.
    pub fn subject(&self) -> &str {
        ["command", "file_path", "url"]
            .iter()
            .find_map(|key| self.input.get(*key)?.as_str())
            .unwrap_or_default()
    }

    /// The call's own arguments, once a hook has changed these.
    pub fn arguments_with(&self, updated: &Map<String, Value>) -> String {
        let mut input = self.input.clone();
        let is_joined = |key: &str| !self.edits().is_empty() && EDITED_TEXTS.contains(&key);
        input.extend(updated.clone().into_iter().filter(|(key, _)| !is_joined(key)));
        if self.renames == COMMAND {
            input.retain(|key, _| !["description", "run_in_background"].contains(&&**key));
        }
        if self.is_program {
            let mut words = input
                .get("command")
                .and_then(|line| shlex::split(line.as_str()?))
                .unwrap_or_default()
                .into_iter();
            input.extend([
                ("command".to_owned(), words.next().into()),
                ("args".to_owned(), words.collect()),
            ]);
        }
        Value::Object(renamed(input, self.renames, true)).to_string()
    }
}

fn renamed(arguments: Map<String, Value>, renames: Renames, is_back: bool) -> Map<String, Value> {
    let rename = |(key, value): (String, Value)| {
        let mut pairs = renames
            .iter()
            .map(|&(own, theirs)| if is_back { (theirs, own) } else { (own, theirs) });
        let within = |item| {
            if let Value::Object(edit) = item {
                renamed(edit, renames, is_back).into()
            } else {
                item
            }
        };
        let value = match value {
            Value::Array(edits) if key == "edits" => edits.into_iter().map(within).collect(),
            other => other,
        };
        (pairs.find(|(from, _)| *from == key).map_or(key.clone(), |(_, to)| to.to_owned()), value)
    };
    arguments.into_iter().map(rename).collect()
}

/// The error says how the hook failed.
pub fn read_answer(
    moment: Moment,
    Filtered { ending, stdout, stderr }: Filtered,
) -> Result<HookRan, String> {
    let clipped =
        |text: &str| Some(clip_middle(text, MAX_TEXT_BYTES)).filter(|text| !text.is_empty());
    let answer = serde_json::from_str::<Value>(&stdout).ok().filter(Value::is_object);
    let answer = match (ending.exit_code(), answer) {
        (Some(BLOCKING_CODE), _) => {
            return Ok(HookRan {
                decision: Some(HookDecision::Block),
                reason: clipped(&stderr),
                ..HookRan::default()
            });
        }
        (Some(_), Some(answer)) => answer,
        (Some(0), None) => {
            let is_context = matches!(moment, Moment::SessionStart | Moment::UserPromptSubmit);
            return Ok(HookRan {
                context: clipped(&stdout).filter(|_| is_context),
                ..HookRan::default()
            });
        }
        _ => {
            // Node goes on after the line that names its error.
            let cause = stderr.lines().rfind(|line| line.contains("Error"));
            let cause = cause.or(stderr.lines().next_back()).unwrap_or_default();
            return Err(format!("{} {cause}", ending.describe().to_lowercase()));
        }
    };
    let own = &answer["hookSpecificOutput"];
    let text = |values: &[&Value]| values.iter().find_map(|value| clipped(value.as_str()?));
    Ok(HookRan {
        decision: match text(&[&own["permissionDecision"], &answer["decision"]]).as_deref() {
            _ if answer["continue"] == false => Some(HookDecision::Halt),
            Some("deny" | "block") => Some(HookDecision::Block),
            Some("ask") => Some(HookDecision::Ask),
            _ => None,
        },
        reason: text(&[&answer["stopReason"], &own["permissionDecisionReason"], &answer["reason"]]),
        message: text(&[&answer["systemMessage"]]),
        context: text(&[&own["additionalContext"]]),
        updated_input: own.get("updatedInput").filter(|input| input.is_object()).cloned(),
        ..HookRan::default()
    })
}
