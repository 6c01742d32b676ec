//! Turns a server's result into text for the model, images, and a block for people.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rutter_core::tool::{KeyValue, UiBlock};
use rutter_tools::{Context, Output, PreparedImage, prepare_image};
use serde_json::Value;

const MOST_IMAGES: usize = 4;
/// A larger result is shown as the text that the model got.
const MAX_DRAWN_BYTES: usize = 28_000;
const MOST_COLUMNS: usize = 12;

#[derive(Default)]
struct Content {
    texts: Vec<String>,
    images: Vec<PreparedImage>,
}

/// Of a tool's call, or of reading a resource.
pub async fn output(result: Value, context: &Context) -> Result<Output, String> {
    let (is_error, masker) = (result["isError"] == true, context.masker.clone());
    let read = tokio::task::spawn_blocking(move || {
        let mut content = Content::default();
        items(&result["content"]).for_each(|part| content.add(part));
        items(&result["contents"]).for_each(|resource| content.add_resource(resource));
        let structured =
            result.get("structuredContent").filter(|value| !value.is_null()).map(Value::to_string);
        let text = match content.texts.join("\n") {
            text if text.trim().is_empty() => {
                structured.clone().unwrap_or_else(|| "The server returned nothing.".to_owned())
            }
            text => text,
        };
        let data = masker.mask(structured.as_ref().unwrap_or(&text)).into_owned();
        let block = (data.len() <= MAX_DRAWN_BYTES && !is_error)
            .then(|| block_for(&data, &text, &result))
            .flatten();
        (text, content.images, block)
    });
    let (text, images, ui) =
        read.await.map_err(|error| format!("The result cannot be read ({error})."))?;
    Ok(Output { is_error, images, ui, ..Output::text(context.keep(&text).await) })
}

/// The text of a prompt's messages.
pub fn prompt_text(result: &Value) -> String {
    let mut content = Content::default();
    let parts = items(&result["messages"]).map(|message| &message["content"]);
    parts.filter(|part| part["type"] != "image").for_each(|part| content.add(part));
    content.texts.join("\n\n")
}

impl Content {
    fn add(&mut self, part: &Value) {
        match text(&part["type"]) {
            "text" => self.texts.push(text(&part["text"]).to_owned()),
            "image" => self.add_image(&part["data"]),
            "resource" => self.add_resource(&part["resource"]),
            "resource_link" => self.texts.push(format!(
                "[Resource {} at {}]",
                text(&part["name"]),
                text(&part["uri"])
            )),
            other => self.texts.push(format!("[Content of the type {other:.40?} is left out.]")),
        }
    }

    fn add_resource(&mut self, resource: &Value) {
        let (uri, kind) = (text(&resource["uri"]), text(&resource["mimeType"]));
        match resource["text"].as_str() {
            Some(text) => self.texts.push(text.to_owned()),
            None if kind.starts_with("image/") => self.add_image(&resource["blob"]),
            None => {
                let decoded = STANDARD
                    .decode(text(&resource["blob"]))
                    .ok()
                    .filter(|_| kind.starts_with("text/"));
                let left_out =
                    || format!("[The resource {uri} is not text ({kind}), so it is left out.]");
                self.texts.push(
                    decoded.map_or_else(left_out, |bytes| {
                        String::from_utf8_lossy(&bytes).into_owned()
                    }),
                );
            }
        }
    }

    fn add_image(&mut self, data: &Value) {
        let image = match self.images.len() < MOST_IMAGES {
            true => STANDARD
                .decode(text(data))
                .map_err(|_| "It is not base64.".to_owned())
                .and_then(prepare_image),
            false => Err(format!("A result holds at most {MOST_IMAGES}.")),
        };
        self.texts.push(match &image {
            Ok(prepared) => format!(
                "[An image of {}x{} pixels is attached.]",
                prepared.image.width, prepared.image.height
            ),
            Err(problem) => format!("[An image is left out. {problem}]"),
        });
        self.images.extend(image);
    }
}

/// `data` is the structured content if there is any, and else the text.
fn block_for(data: &str, said: &str, result: &Value) -> Option<UiBlock> {
    let Ok(value) = serde_json::from_str::<Value>(data) else {
        let is_markdown =
            items(&result["contents"]).any(|resource| resource["mimeType"] == "text/markdown");
        return is_markdown.then(|| UiBlock::Markdown { text: data.to_owned() });
    };
    match &value {
        // Frameworks wrap a plain answer in an object of one field.
        Value::Object(fields) if fields.len() == 1 && fields.values().all(|only| only == said) => {
            None
        }
        Value::Object(fields) if fields.values().all(is_scalar) && !fields.is_empty() => {
            let entries =
                fields.iter().map(|(key, value)| KeyValue { key: key.clone(), value: cell(value) });
            Some(UiBlock::KeyValue { entries: entries.collect() })
        }
        Value::Object(fields) => {
            let only = fields.iter().next().filter(|_| fields.len() == 1);
            only.and_then(|(name, rows)| table(rows, Some(name))).or(Some(UiBlock::Json { value }))
        }
        Value::Array(_) => table(&value, None).or(Some(UiBlock::Json { value })),
        _ => None,
    }
}

/// Of a list of flat records.
fn table(list: &Value, caption: Option<&String>) -> Option<UiBlock> {
    let records: Vec<_> = list.as_array()?.iter().map(Value::as_object).collect::<Option<_>>()?;
    let mut columns: Vec<String> = Vec::new();
    for (name, value) in records.iter().copied().flatten() {
        if !columns.contains(name) {
            columns.push(name.clone());
        }
        if !is_scalar(value) || columns.len() > MOST_COLUMNS {
            return None;
        }
    }
    let rows = records
        .iter()
        .map(|record| {
            columns.iter().map(|name| record.get(name).map(cell).unwrap_or_default()).collect()
        })
        .collect();
    (!columns.is_empty()).then(|| UiBlock::Table { columns, rows, caption: caption.cloned() })
}

fn is_scalar(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}

fn cell(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
