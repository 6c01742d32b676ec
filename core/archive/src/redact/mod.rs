//! Masks secrets and home paths in events and blobs, and leaves out what cannot be masked.

mod names;
mod shapes;
mod text;

use std::collections::HashMap;

use rutter_core::event::{EventLine, ToolCompleted};
use rutter_core::id::Digest;
use rutter_core::message::{Part, text_in};
use rutter_core::text::head;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Cover;
use text::{MASK, Masker};

const NO_IMAGE: &str = "[an image was left out]";
/// Fields whose text is JSON, in which a secret would be hidden by escapes.
const JSON_FIELDS: &[&str] = &["arguments", "input", "body"];

pub struct Redactor(Masker);

/// The masked blob that takes another's place.
#[derive(Clone)]
pub struct Renamed {
    pub hash: Digest,
    pub bytes: u64,
}

/// Gets each piece of text, with the name of the field that holds it.
type Visit<'a> = dyn FnMut(&str, &str) -> Option<String> + 'a;

impl Redactor {
    /// The usual places of home folders are known without `home`.
    pub fn new(home: Option<&str>) -> Self {
        Self(Masker::new(home))
    }

    /// Values under 8 characters are ignored, since they also occur in ordinary text.
    pub fn add_secret(&mut self, secret: &str) {
        self.0.add(secret);
    }

    /// Takes an environment variable's value for a secret if its name says so.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        if names::is_secret(name) && !value.starts_with('/') {
            self.0.add(value);
        }
    }

    pub fn learn_from_event(&mut self, line: &EventLine) {
        rewrite(&mut line.data.clone(), "", &mut |field, text| self.learn(field, text));
    }

    pub fn learn_from_blob(&mut self, content: &[u8]) {
        as_text(content).iter().for_each(|text| _ = self.learn("", text));
    }

    /// No pattern can tell which of a table's columns are secret.
    pub fn leaves_out_blobs_of(kind: &str) -> bool {
        kind == "dataset_added"
    }

    /// `None` for what is not text.
    pub fn blob(&self, content: &[u8]) -> Option<Vec<u8>> {
        let text = as_text(content)?;
        // JSON that is written again stays valid, and if it was on one line it looks the same.
        let field = if text.contains('\n') { "" } else { JSON_FIELDS[0] };
        let masked = rewrite_text(text, field, &mut |field, text| self.mask(field, text));
        Some(masked.map_or_else(|| content.to_vec(), String::into_bytes))
    }

    /// A blob that is not among `renamed` is taken to be left out.
    pub fn event(&self, mut line: EventLine, renamed: &HashMap<Digest, Renamed>) -> EventLine {
        let images = leave_out(&line.kind, &mut line.data);
        rewrite(&mut line.data, "", &mut |field, text| self.mask(field, text));
        rename(&mut line.data, renamed);
        if let Ok(result) = ToolCompleted::deserialize(&line.data) {
            // The old one may end in half a secret, which nothing would recognise.
            let length = result.preview.chars().count();
            line.data["preview"] = head(&text_in(&result.content), length).into();
        }
        line.blobs.retain(|hash| !images.contains(hash));
        for hash in &mut line.blobs {
            renamed.get(hash).iter().for_each(|renamed| hash.clone_from(&renamed.hash));
        }
        line
    }

    pub fn cover(&self, cover: Cover) -> Cover {
        let mask = |text: String| self.0.mask(&text).unwrap_or(text);
        Cover {
            title: mask(cover.title),
            workspace: mask(cover.workspace),
            model: cover.model.map(mask),
            redacted: true,
            ..cover
        }
    }

    fn learn(&mut self, field: &str, text: &str) -> Option<String> {
        match names::is_secret(field) {
            true => self.0.learn_value(text),
            false => self.0.learn(text),
        }
        None
    }

    fn mask(&self, field: &str, text: &str) -> Option<String> {
        if names::is_secret(field) && !text.is_empty() {
            return Some(MASK.to_owned());
        }
        // Events are tied together by these, whatever else they happen to equal.
        let is_link = field == "id" || field.ends_with("Id");
        let is_plain = text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        if is_link && is_plain { None } else { self.0.mask(text) }
    }
}

/// Whether anything changed.
fn rewrite(value: &mut Value, field: &str, visit: &mut Visit) -> bool {
    match value {
        Value::String(text) => rewrite_text(text, field, visit).map(|new| *text = new).is_some(),
        Value::Array(items) => {
            items.iter_mut().fold(false, |changed, item| rewrite(item, field, visit) | changed)
        }
        Value::Object(fields) => {
            let mut changed = false;
            let entries = std::mem::take(fields).into_iter().map(|(name, mut value)| {
                let masked_name = visit("", &name);
                changed |= rewrite(&mut value, &name, visit) | masked_name.is_some();
                (masked_name.unwrap_or(name), value)
            });
            *fields = entries.collect();
            changed
        }
        _ => false,
    }
}

fn rewrite_text(text: &str, field: &str, visit: &mut Visit) -> Option<String> {
    let json = JSON_FIELDS.contains(&field).then(|| serde_json::from_str::<Value>(text).ok());
    match json.flatten().filter(|json| json.is_object() || json.is_array()) {
        Some(mut json) => rewrite(&mut json, "", visit).then(|| json.to_string()),
        None => visit(field, text),
    }
}

fn rename(value: &mut Value, renamed: &HashMap<Digest, Renamed>) {
    let find =
        |value: &Value| renamed.get(&Digest::from(value.as_str().filter(|text| text.len() == 64)?));
    if let Some(blob) = value.get("sha256").and_then(find)
        && let Some(bytes) = value.get_mut("bytes")
    {
        *bytes = blob.bytes.into();
    }
    match (find(value), value) {
        (Some(blob), value) => *value = blob.hash.as_str().into(),
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| rename(item, renamed)),
        (_, Value::Object(fields)) => fields.values_mut().for_each(|item| rename(item, renamed)),
        _ => {}
    }
}

/// Removes images and what only a provider can read. Answers with the images.
fn leave_out(kind: &str, data: &mut Value) -> Vec<Digest> {
    let (Some(data), mut images) = (data.as_object_mut(), Vec::new()) else { return Vec::new() };
    let mut note = |image: &Value| images.extend(image["hash"].as_str().map(Digest::from));
    match kind {
        "input_queued" | "input_delivered" => {
            for image in items(data, "attachments").map(std::mem::take).collect::<Vec<_>>() {
                note(&image);
                if let Some(Value::String(text)) = data.get_mut("text") {
                    text.extend(["\n", NO_IMAGE]);
                }
            }
            data.shift_remove("attachments");
        }
        "tool_completed" => {
            for part in items(data, "content").filter(|part| part["type"] == "image") {
                note(part);
                *part = json!(Part::text(NO_IMAGE));
            }
        }
        "turn_completed" => {
            let blocks = items(data, "blocks").filter_map(Value::as_object_mut);
            blocks.for_each(|block| _ = block.shift_remove("opaque"));
        }
        _ => {}
    }
    images
}

fn items<'a>(
    data: &'a mut Map<String, Value>,
    field: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    data.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten()
}

fn as_text(content: &[u8]) -> Option<&str> {
    str::from_utf8(content).ok().filter(|text| !text.contains('\0'))
}
