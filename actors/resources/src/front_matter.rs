//! Splits a Markdown file into its settings and its body.
//!
//! Many files that other tools accept are not valid YAML, so each key can also be read on its own.

use serde_json::{Map, Value};

/// A key with the lines that belong to it, or the lines before the first key.
struct Block<'a> {
    key: Option<&'a str>,
    lines: Vec<&'a str>,
}

#[derive(Debug)]
pub struct Field {
    pub key: String,
    pub value: Value,
    /// It was not YAML, so the value is the text after the colon.
    pub is_plain: bool,
}

/// The text between the fences, and the text after them. `text` has LF line endings.
pub fn split(text: &str) -> Result<(&str, &str), String> {
    let is_fence =
        |line: &str| line.trim_end().len() >= 3 && line.trim_end().bytes().all(|byte| byte == b'-');
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or_default();
    if !is_fence(first) {
        return Err("it does not start with settings between two lines of `---`".to_owned());
    }
    let mut offset = 0;
    for line in rest.split_inclusive('\n') {
        if is_fence(line) {
            return Ok((&rest[..offset], &rest[offset + line.len()..]));
        }
        offset += line.len();
    }
    Err("its settings have no closing line of `---`".to_owned())
}

pub fn fields(head: &str) -> Vec<Field> {
    if let Some(whole) = yaml(head) {
        return from_map(whole);
    }
    let head = head.replace('\t', "  ");
    let read = |Block { key, lines }: Block<'_>| {
        let text = lines.join("\n");
        let Some(key) = key else {
            return Field { key: String::new(), value: text.into(), is_plain: true };
        };
        let rest = text.split_once(':').unwrap_or_default().1;
        let value = yaml(&format!("value: {rest}")).and_then(|mut map| map.remove("value"));
        let is_plain = value.is_none();
        Field { key: key.to_owned(), value: value.unwrap_or_else(|| rest.trim().into()), is_plain }
    };
    blocks(&head).into_iter().map(read).collect()
}

pub fn from_map(map: Map<String, Value>) -> Vec<Field> {
    map.into_iter().map(|(key, value)| Field { key, value, is_plain: false }).collect()
}

fn blocks(head: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    for line in head.lines() {
        let key = key_of(line).filter(|_| indent_of(line) == 0);
        match blocks.last_mut() {
            Some(block) if key.is_none() => block.lines.push(line),
            _ => blocks.push(Block { key, lines: vec![line] }),
        }
    }
    blocks
}

pub fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim().trim_matches(['"', '\'']);
    let is_word = key.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    (is_word && key.starts_with(char::is_alphabetic)).then_some(key)
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// `disallowedTools`, `disallowed-tools` and `Disallowed_Tools` are one key.
pub fn normal(key: &str) -> String {
    key.replace(['-', '_', ' '], "").to_lowercase()
}

pub fn yaml(text: &str) -> Option<Map<String, Value>> {
    serde_saphyr::from_str(text).ok()
}

pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A Markdown file whose settings, if it has any, are all plain values.
pub struct Document {
    fields: Vec<Field>,
    pub body: String,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = with_line_feeds(text);
        let (head, body) =
            if text.trim_start().starts_with("---") { split(&text)? } else { ("", &*text) };
        Ok(Self { fields: fields(head), body: body.trim().to_owned() })
    }

    /// `key` is as [`normal`] spells it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.iter().find(|field| normal(&field.key) == key).map(|field| &field.value)
    }

    /// On one line. YAML takes `[file]` for a list, so a list is put back as it was typed.
    pub fn text(&self, key: &str) -> Option<String> {
        fn typed(value: &Value) -> String {
            match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                Value::Array(items) => {
                    format!("[{}]", items.iter().map(typed).collect::<Vec<_>>().join(", "))
                }
                other => other.to_string(),
            }
        }
        let text = typed(self.get(key)?).split_whitespace().collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then_some(text)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.text(key)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// The first key whose value other programs would fail to read.
    pub fn not_yaml(&self) -> Option<&str> {
        self.fields
            .iter()
            .find(|field| field.is_plain && !field.key.is_empty())
            .map(|field| &*field.key)
    }
}
