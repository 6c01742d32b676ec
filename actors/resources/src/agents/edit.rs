//! Changes an agent's text line by line, so that other keys and comments stay as they were.
//!
//! No YAML editor would do, since the file need not be YAML. The result is read back and compared.

use rutter_core::protocol::{AgentMode, AgentValues};
use serde_json::{Value, json};

use super::definition::{self, SECTIONS};
use super::front_matter::{self, indent_of, key_of, normal};
use super::saved::values_of;

const INDENT: usize = 2;

/// Where a value may be in a file. It is written to the first, unless it is at another already.
type Places = &'static [&'static [&'static str]];
/// Stands for either of [`SECTIONS`].
const OWN: &str = "";

pub fn new_file(id: &str, wanted: &AgentValues) -> Result<String, String> {
    let mode = wanted.mode.or(Some(AgentMode::All));
    let text = format!("---\nname: {}\n---\n", scalar(&id.into()));
    edited(id, &text, &AgentValues { mode, ..wanted.clone() })
}

/// `stem` is the file's name without `.md`.
pub fn edited(stem: &str, saved: &str, wanted: &AgentValues) -> Result<String, String> {
    if saved.contains(char::REPLACEMENT_CHARACTER) {
        return Err("some of its letters would be lost; save it as UTF-8 first".to_owned());
    }
    let (text, before) = (front_matter::with_line_feeds(saved), read(stem, saved)?);
    let wanted = settled(wanted, &before);
    let new_tools = wanted.tools.as_ref().filter(|_| wanted.tools != before.tools);
    new_tools.map_or(Ok(()), |tools| super::limits::check_spelling(tools))?;
    let (head, body) = front_matter::split(&text)?;
    let mut lines: Vec<String> = head.lines().map(str::to_owned).collect();
    for ((places, old), (_, new)) in settings(&before).into_iter().zip(settings(&wanted)) {
        if old != new {
            place(&mut lines, places, &new);
        }
    }
    let body = match wanted.instructions == before.instructions {
        true => body.to_owned(),
        false => format!("\n{}\n", wanted.instructions),
    };
    let head: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let text = format!("---\n{head}---\n{body}");
    let after = read(stem, &text)?;
    let mut pairs = settings(&after).into_iter().zip(settings(&wanted));
    if let Some(((places, _), _)) = pairs.find(|((_, got), (_, asked))| got != asked) {
        let key = places.first().and_then(|place| place.last()).unwrap_or(&OWN);
        return Err(format!(
            "`{key}` cannot be set so, given the rest of the file; edit the file itself"
        ));
    }
    Ok(if saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
}

fn read(stem: &str, text: &str) -> Result<AgentValues, String> {
    let agent = definition::from_markdown(stem, text).map_err(|broken| broken.problem)?;
    agent.as_ref().map(values_of).ok_or_else(|| "its file turns it off".to_owned())
}

/// As they will read back.
pub(super) fn settled(wanted: &AgentValues, before: &AgentValues) -> AgentValues {
    let tidy = |text: &str| front_matter::with_line_feeds(text.trim());
    let is_inherited = |model: &str| model.is_empty() || model.eq_ignore_ascii_case("inherit");
    let listed = |tools: &String| {
        super::limits::names(&tools.as_str().into()).map_or(tools.clone(), |names| names.join(", "))
    };
    AgentValues {
        name: definition::single_line(&wanted.name),
        description: tidy(&wanted.description),
        instructions: tidy(&wanted.instructions),
        model: wanted.model.as_deref().map(tidy).filter(|model| !is_inherited(model)),
        mode: wanted.mode.or(before.mode),
        read_only: wanted.read_only.or(before.read_only),
        tools: wanted.tools.as_ref().map(listed).or(before.tools.clone()),
        ..wanted.clone()
    }
}

/// `null` stands for a key that is left out.
fn settings(values: &AgentValues) -> [(Places, Value); 10] {
    let text =
        |text: Option<&String>| json!(text.map(|text| text.trim()).filter(|text| !text.is_empty()));
    let (reasoning, format) = (&values.reasoning, values.text.format.as_ref());
    [
        (&[&["description"], &[OWN, "description"]], text(Some(&values.description))),
        (&[&["model"], &[OWN, "model"]], text(values.model.as_ref())),
        (&[&["mode"], &[OWN, "mode"]], json!(values.mode)),
        (&[&["tools"], &["allowedTools"], &[OWN, "tools"]], text(values.tools.as_ref())),
        (&[&["readOnly"], &[OWN, "readOnly"]], json!(values.read_only.filter(|is_so| *is_so))),
        (&[&[OWN, "displayName"], &["displayName"]], text(Some(&values.name))),
        (
            &[
                &[OWN, "reasoning", "effort"],
                &["reasoning", "effort"],
                &["effort"],
                &["reasoningEffort"],
                &[OWN, "effort"],
            ],
            text(reasoning.effort.as_ref()),
        ),
        (&[&[OWN, "reasoning", "summary"]], text(reasoning.summary.as_ref())),
        (&[&[OWN, "text", "format", "type"]], text(format.map(|format| &format.kind))),
        (&[&[OWN, "text", "verbosity"]], text(values.text.verbosity.as_ref())),
    ]
}

fn place(lines: &mut Vec<String>, places: Places, value: &Value) {
    let in_section = |place: &[&'static str], section: &'static str| -> Vec<&str> {
        place.iter().map(|key| if *key == OWN { section } else { key }).collect()
    };
    let paths = places.iter().flat_map(|place| SECTIONS.map(|section| in_section(place, section)));
    let mut taken: Vec<_> = paths.filter(|path| holds(lines, path)).collect();
    if taken.is_empty() {
        let section = SECTIONS.into_iter().find(|section| holds(lines, &[section]));
        taken.extend(places.first().map(|place| in_section(place, section.unwrap_or(SECTIONS[0]))));
    }
    taken.iter().for_each(|path| set(lines, path, value, 0));
}

fn holds(lines: &[String], path: &[&str]) -> bool {
    let Some((key, inner)) = path.split_first() else { return true };
    find(lines, key).is_some_and(|block| holds(&lines[block.start + 1..block.end], inner))
}

/// `lines` are those of one mapping, whose keys are indented by `usual` if it has none yet.
fn set(lines: &mut Vec<String>, path: &[&str], value: &Value, usual: usize) {
    let Some((key, inner)) = path.split_first() else { return };
    let indent = level(lines).unwrap_or(usual);
    let block = find(lines, key).unwrap_or(lines.len()..lines.len());
    let mut old = lines[block.clone()].iter().cloned();
    let first = old.next().unwrap_or_else(|| format!("{:indent$}{key}:", ""));
    let (name, rest) = first.split_once(':').unwrap_or_default();
    let mut new: Vec<String> = old.collect();
    if inner.is_empty() {
        let is_text_block = rest.trim_start().starts_with(['|', '>']);
        new.retain(|line| is_remark(line) && !is_text_block);
        if !value.is_null() {
            new.insert(0, format!("{name}: {}{}", scalar(value), comment_in(rest)));
        }
    } else {
        // A mapping in braces becomes one of lines.
        let braced =
            front_matter::fields(rest.trim()).into_iter().filter(|_| rest.trim().starts_with('{'));
        let braced: Vec<_> = braced
            .map(|field| format!("{:1$}{2}: {3}", "", indent + INDENT, field.key, field.value))
            .collect();
        let first =
            if braced.is_empty() { first.clone() } else { format!("{name}:{}", comment_in(rest)) };
        new.splice(..0, braced);
        set(&mut new, inner, value, indent + INDENT);
        if !new.is_empty() {
            new.insert(0, first);
        }
    }
    lines.splice(block, new);
}

/// A key's line and those of its value, without the comments that lead to the next key.
fn find(lines: &[String], key: &str) -> Option<std::ops::Range<usize>> {
    let indent = level(lines)?;
    let key_at =
        |index: usize| key_of(&lines[index]).filter(|_| indent_of(&lines[index]) == indent);
    let start = (0..lines.len())
        .find(|index| key_at(*index).is_some_and(|own| normal(own) == normal(key)))?;
    let next =
        (start + 1..lines.len()).find(|index| key_at(*index).is_some()).unwrap_or(lines.len());
    let leads_on =
        |line: &&String| line.trim().is_empty() || (is_remark(line) && indent_of(line) <= indent);
    Some(start..next - lines[start + 1..next].iter().rev().take_while(leads_on).count())
}

fn level(lines: &[String]) -> Option<usize> {
    lines.iter().find(|line| key_of(line).is_some()).map(|line| indent_of(line))
}

fn is_remark(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// The comment after a value, with the space before it: whatever can go without changing the value.
fn comment_in(rest: &str) -> &str {
    let value = |text: &str| front_matter::yaml(&format!("value:{text}"));
    let whole = value(rest);
    let mut starts = rest.match_indices(" #").map(|(start, _)| rest[..start].trim_end().len());
    starts
        .find(|start| whole.is_some() && value(&rest[..*start]) == whole)
        .map_or("", |start| &rest[start..])
}

/// Bare if it reads back as itself, and otherwise as JSON, which is also YAML.
fn scalar(value: &Value) -> String {
    let reads_back = |text: &&str| {
        !text.contains(char::is_control)
            && front_matter::yaml(&format!("value: {text}"))
                .is_some_and(|map| map.get("value") == Some(value))
    };
    value.as_str().filter(reads_back).map_or_else(|| value.to_string(), str::to_owned)
}
