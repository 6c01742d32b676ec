//! Reads what an agent may not do. Whatever is unclear here either narrows, or is an error.

use std::collections::BTreeSet;

use rutter_core::permission::{Restriction, Rule};
use rutter_core::tool::Effect;
use serde_json::{Map, Value};

use super::definition::SECTIONS;
use super::front_matter::{Field, normal};

/// As [`normal`] spells them.
const KEYS: [&str; 7] = [
    "tools",
    "allowedtools",
    "disallowedtools",
    "readonly",
    "permission",
    "permissions",
    "permissionmode",
];

/// Keys that people take for `disallowedTools`.
const GUESSED_KEYS: [&str; 7] = [
    "deniedtools",
    "denytools",
    "disabledtools",
    "blockedtools",
    "excludetools",
    "excludedtools",
    "forbiddentools",
];
/// Mappings among which a limit lands when it is indented too far.
const SETTING_GROUPS: [&str; 2] = ["reasoning", "text"];

const COMMANDS: &[&str] = &["shell", "run_process", "bg_*"];
const WRITING: &[&str] = &["write_file", "edit_file", "task_merge"];
const NETWORK: &[&str] = &["webfetch", "websearch"];

/// What other tools call Rutter's, as [`normal`] spells them.
const TOOLS: &[(&[&str], &[&str])] = &[
    (&["read", "readfile", "view", "notebookread"], &["read_file", "git_diff"]),
    (&["grep", "search", "searchtext"], &["search_text"]),
    (&["glob", "ls", "list", "listfiles"], &["list_files", "git_status"]),
    (&["write", "writefile"], &["write_file"]),
    (&["edit", "multiedit", "patch", "applypatch", "editfile"], &["edit_file"]),
    (&["bash", "shell", "process", "runprocess"], COMMANDS),
    (&["bashoutput", "taskoutput"], &["bg_list", "bg_output"]),
    (&["killshell", "killbash", "taskstop"], &["bg_stop"]),
    (&["task", "agent"], &["task", "task_*", "send_message"]),
    (&["todowrite", "todoread"], &["todo_write"]),
    (&["askuserquestion", "question"], &["ask_user_question"]),
    (&["webfetch"], &["webfetch"]),
    (&["websearch"], &["websearch"]),
    (&["skill"], &["skill_*"]),
    (&["exitplanmode"], &["exit_plan"]),
    (&["notebookedit", "slashcommand", "enterplanmode", "powershell", "lsp", "codesearch"], &[]),
    (&["doomloop", "toolsearch", "artifact", "monitor"], &[]),
];

/// They end a plan or a goal and touch nothing, so no list of tools has to name them.
const ALWAYS_LISTED: [&str; 2] = ["exit_plan", "*_goal"];

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Allow,
    Ask,
    Deny,
}

pub fn read(agent: &str, fields: &[Field]) -> Result<Restriction, String> {
    let mut limits = Limits(Restriction { agent: agent.to_owned(), ..Restriction::default() });
    for field @ Field { key, value, is_plain } in fields {
        let name = normal(key);
        if !KEYS.contains(&name.as_str()) {
            check_holds_no_limit(field)?;
            continue;
        }
        let is_garbled = *is_plain
            && value.as_str().is_some_and(|text| text.contains(['[', '{', '"', '\'', '\n']));
        let outcome = match (name.as_str(), value) {
            _ if is_garbled => Err("it is not valid YAML".to_owned()),
            (_, Value::Null) => Ok(()),
            ("tools" | "allowedtools", Value::Object(switches)) => limits.switch(switches),
            ("tools" | "allowedtools", _) => list(value).and_then(|names| limits.keep(&names)),
            ("disallowedtools", _) => {
                list(value).and_then(|names| names.iter().try_for_each(|name| limits.remove(name)))
            }
            ("readonly", _) => {
                limits.0.read_only |= flag(key, value)?;
                Ok(())
            }
            ("permissionmode", _) => limits.set_mode(value),
            (_, Value::Object(permissions)) => limits.permit(permissions),
            _ => limits.permit(&Map::from_iter([("*".to_owned(), value.clone())])),
        };
        outcome.map_err(|problem| format!("`{key}` cannot be read: {problem}"))?;
    }
    Ok(limits.0)
}

pub fn flag(key: &str, value: &Value) -> Result<bool, String> {
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("true" | "yes" | "on") => Ok(true),
        Some("false" | "no" | "off") => Ok(false),
        _ => {
            value.as_bool().ok_or_else(|| format!("`{key}` is {value}, and must be true or false"))
        }
    }
}

/// A list, or text that commas or spaces divide. `Bash(git diff:*)` is one name.
pub fn names(value: &Value) -> Option<Vec<String>> {
    let texts = match value {
        Value::Array(items) => items.iter().map(Value::as_str).collect::<Option<_>>()?,
        _ => vec![value.as_str()?],
    };
    let (text, mut depth) = (texts.join(","), 0);
    let names = text.split(|letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && (",;".contains(letter) || letter.is_whitespace())
    });
    let names = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
    (depth == 0).then_some(names)
}

fn list(value: &Value) -> Result<Vec<String>, String> {
    names(value).ok_or_else(|| "expected names of tools, such as `Read, Grep`".to_owned())
}

/// A slip of the pen or of the indentation must not make a limit vanish.
fn check_holds_no_limit(Field { key, value, is_plain }: &Field) -> Result<(), String> {
    let name = normal(key);
    let is_near = |limit: &&str| strsim::osa_distance(limit, &name) <= 1 + limit.len() / 10;
    if KEYS.iter().any(is_near) || GUESSED_KEYS.contains(&name.as_str()) {
        return Err(format!(
            "`{key}` looks like a misspelt `tools`, `disallowedTools`, `readOnly` or `permission`"
        ));
    }
    let is_misspelt_section = |own: &&str| (1..=2).contains(&strsim::osa_distance(own, &name));
    if let Some(limit) = limit_within(value)
        && (SETTING_GROUPS.contains(&name.as_str()) || SECTIONS.iter().any(is_misspelt_section))
    {
        return Err(format!(
            "`{limit}` has no effect under `{key}`; put it at the top level, or under `rutter`"
        ));
    }
    let is_limit = |line: &&str| {
        let line = line.trim_start();
        let word = line.split([':', '=']).next().filter(|word| word.len() < line.len());
        word.is_some_and(|word| KEYS.contains(&normal(word).as_str()))
    };
    let text = value.as_str().filter(|_| *is_plain).unwrap_or_default();
    match text.lines().find(is_limit) {
        Some(line) => Err(format!(
            "the line `{}` is not a setting as it stands; check its indentation and its colon",
            line.trim()
        )),
        None if *is_plain && SECTIONS.contains(&name.as_str()) => {
            Err(format!("`{key}` cannot be read: it is not valid YAML"))
        }
        None => Ok(()),
    }
}

fn limit_within(value: &Value) -> Option<&str> {
    value.as_object()?.iter().find_map(|(key, inner)| match KEYS.contains(&normal(key).as_str()) {
        true => Some(key.as_str()),
        false => limit_within(inner),
    })
}

struct Limits(Restriction);

impl Limits {
    /// Only these tools. A name that means nothing here adds none.
    fn keep(&mut self, names: &[String]) -> Result<(), String> {
        let is_all = |name: &String| name == "*" || name.eq_ignore_ascii_case("all");
        if names.iter().any(is_all) {
            let adds = |name: &&String| {
                let is_tool = name.starts_with(char::is_alphabetic) && tools_called(name).is_some();
                is_tool || is_all(name) || name.eq_ignore_ascii_case("tools")
            };
            return names.iter().find(|name| !adds(name)).map_or(Ok(()), |name| {
                Err(format!("`{name}` cannot narrow all tools; use `disallowedTools`"))
            });
        }
        let mut tools: BTreeSet<String> = ALWAYS_LISTED.map(str::to_owned).into();
        let (mut commands, mut runs_anything) = (Vec::new(), false);
        for name in names {
            let (tool, pattern) = with_pattern(name);
            let meant = tools_called(tool).unwrap_or_default();
            match pattern {
                None => runs_anything |= is_commands(tool),
                Some(pattern) if is_commands(tool) => commands.push(Rule::parse(pattern)?),
                Some(_) => return Err(format!("only commands can be limited as in `{name}`")),
            }
            tools.extend(meant);
        }
        if !commands.is_empty() && !runs_anything {
            self.keep_commands(commands);
        }
        match &mut self.0.tools {
            Some(earlier) => earlier.retain(|tool| tools.contains(tool)),
            None => self.0.tools = Some(tools),
        }
        Ok(())
    }

    fn keep_commands(&mut self, rules: Vec<Rule>) {
        match &mut self.0.commands {
            Some(earlier) => earlier.retain(|rule| rules.contains(rule)),
            None => self.0.commands = Some(rules),
        }
    }

    /// Any tool but the shell goes whole, even where a pattern names only some of its uses.
    fn remove(&mut self, name: &str) -> Result<(), String> {
        match with_pattern(name) {
            (tool, Some(pattern)) if is_commands(tool) => {
                self.0.denied_commands.push(Rule::parse(pattern)?);
            }
            (tool, _) => {
                let meant = tools_called(tool).filter(|_| !is_misspelt(tool));
                let meant = meant.ok_or_else(|| format!("no tool is called `{tool}`"));
                self.0.denied_tools.extend(meant?);
            }
        }
        Ok(())
    }

    /// `{bash: false}` removes one. `{"*": false, read: true}` keeps one.
    fn switch(&mut self, switches: &Map<String, Value>) -> Result<(), String> {
        let (mut on, mut is_rest_off) = (Vec::new(), false);
        for (name, value) in switches {
            match (flag(name, value)?, name.as_str()) {
                (true, _) => on.push(name.clone()),
                (false, "*") => is_rest_off = true,
                (false, _) => self.remove(name)?,
            }
        }
        if is_rest_off { self.keep(&on) } else { Ok(()) }
    }

    /// The modes that would skip approvals are the user's to choose, never a file's.
    fn set_mode(&mut self, mode: &Value) -> Result<(), String> {
        match normal(mode.as_str().unwrap_or_default()).as_str() {
            "plan" | "readonly" => self.0.read_only = true,
            "default" | "manual" | "auto" | "acceptedits" | "dontask" | "bypasspermissions" => {}
            _ => return Err(format!("{mode} is no mode; write `plan` or `default`")),
        }
        Ok(())
    }

    fn permit(&mut self, permissions: &Map<String, Value>) -> Result<(), String> {
        let mut named = Vec::new();
        for (name, value) in permissions.iter().filter(|(name, _)| *name != "*") {
            let (effect, tools) = match normal(name).as_str() {
                "edit" | "write" => (Some(Effect::Write), WRITING),
                "external" => (Some(Effect::External), NETWORK),
                "webfetch" | "websearch" => (Some(Effect::External), &[name.as_str()][..]),
                _ if is_commands(name) => (Some(Effect::Process), COMMANDS),
                _ => (None, &[name.as_str()][..]),
            };
            named.extend(tools.iter().map(|tool| (*tool).to_owned()));
            match (value, effect) {
                (Value::Object(patterns), Some(Effect::Process)) => {
                    self.permit_commands(patterns, permissions.get("*"))?;
                }
                _ if normal(name) == "externaldirectory" => {
                    self.0.stays_inside |= strictest(value)? == Action::Deny;
                }
                _ => match (strictest(value)?, effect) {
                    (Action::Allow, _) => {}
                    (Action::Ask, Some(effect)) => _ = self.0.asks.insert(effect),
                    // A read cannot be asked about, so it goes the narrower way.
                    _ => tools.iter().try_for_each(|tool| self.remove(tool))?,
                },
            }
        }
        match permissions.get("*").map(strictest).transpose()? {
            Some(Action::Deny) => self.keep(&named)?,
            Some(Action::Ask) => {
                self.0.asks.extend([Effect::Write, Effect::Process, Effect::External]);
            }
            Some(Action::Allow) | None => {}
        }
        Ok(())
    }

    fn permit_commands(
        &mut self,
        patterns: &Map<String, Value>,
        usual: Option<&Value>,
    ) -> Result<(), String> {
        let mut possible = Vec::new();
        for (pattern, value) in patterns.iter().filter(|(pattern, _)| *pattern != "*") {
            let (rule, action) = (Rule::parse(pattern)?, strictest(value)?);
            possible.extend((action != Action::Deny).then(|| rule.clone()));
            match action {
                Action::Allow => self.0.unasked_commands.push(rule),
                Action::Ask => self.0.asked_commands.push(rule),
                Action::Deny => self.0.denied_commands.push(rule),
            }
        }
        match patterns.get("*").or(usual).map(strictest).transpose()? {
            Some(Action::Deny) => self.keep_commands(possible),
            Some(Action::Ask) => _ = self.0.asks.insert(Effect::Process),
            Some(Action::Allow) | None => {}
        }
        Ok(())
    }
}

/// Patterns of paths are not followed, so the strictest of them holds for all.
fn strictest(value: &Value) -> Result<Action, String> {
    if let Value::Object(patterns) = value {
        let actions = patterns.values().map(strictest).collect::<Result<Vec<_>, _>>()?;
        return Ok(actions.into_iter().max_by_key(|action| *action as u8).unwrap_or(Action::Allow));
    }
    match (value.as_str().map(str::to_lowercase).as_deref(), value.as_bool()) {
        (Some("allow"), _) | (_, Some(true)) => Ok(Action::Allow),
        (Some("ask"), _) => Ok(Action::Ask),
        (Some("deny"), _) | (_, Some(false)) => Ok(Action::Deny),
        _ => Err(format!("{value} must be allow, ask or deny")),
    }
}

fn with_pattern(name: &str) -> (&str, Option<&str>) {
    match name.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        Some((tool, pattern)) => (tool, Some(pattern).filter(|pattern| *pattern != "*")),
        None => (name, None),
    }
}

fn is_commands(tool: &str) -> bool {
    tools_called(tool).is_some_and(|tools| tools == COMMANDS)
}

/// For a list that is being typed. In a file, a name that means nothing here only adds no tool.
pub(super) fn check_spelling(typed: &str) -> Result<(), String> {
    let names = names(&typed.into()).unwrap_or_default();
    let mut tools = names.iter().map(|name| with_pattern(name).0);
    tools.find(|tool| tools_called(tool).is_none() && is_misspelt(tool)).map_or(Ok(()), |tool| {
        Err(format!("`{tool}` looks like a misspelt tool; /tools lists them"))
    })
}

/// A name with `_` may be another program's tool, unless it is one slip away from one of ours.
fn is_misspelt(tool: &str) -> bool {
    let name = normal(tool);
    let known = TOOLS.iter().flat_map(|(names, tools)| names.iter().chain(*tools));
    let nearest = known.map(|known| strsim::osa_distance(&normal(known), &name)).min();
    !tool.contains('*') && nearest == Some(1)
}

/// `None` for a word that no dialect knows. A name with `_` or `*` stands for itself.
fn tools_called(name: &str) -> Option<Vec<String>> {
    let wanted = normal(name);
    match TOOLS.iter().find(|(names, _)| names.contains(&wanted.as_str())) {
        Some((_, tools)) => Some(tools.iter().map(|tool| (*tool).to_owned()).collect()),
        // Rutter's own are in lower case, and another program's need not be.
        None => name.contains(['_', '*']).then(|| vec![name.to_owned(), name.to_lowercase()]),
    }
}
