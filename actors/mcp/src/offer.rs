//! What a server offers. Each entry is read by itself, so that a bad one costs no other.

use std::sync::Arc;

use rutter_core::text::head;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::schema;

const DESCRIPTION_CHARS: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// The name and version that it gives.
    pub product: Option<String>,
    /// Its advice to the model.
    pub instructions: Option<String>,
    pub tools: Vec<Arc<Tool>>,
    pub prompts: Vec<Prompt>,
    /// Templates too.
    pub resources: Vec<Resource>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// Adapted for providers. The error says why it could not be.
    pub parameters: Result<Value, String>,
    pub read_only: bool,
    pub destructive: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub name: String,
    pub description: Option<String>,
    arguments: Option<Vec<Argument>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Argument {
    name: String,
    required: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    #[serde(alias = "uriTemplate")]
    pub uri: String,
    pub name: Option<String>,
    pub description: Option<String>,
}

impl Tool {
    pub(crate) fn read(tool: &Value) -> Option<Self> {
        let name = tool["name"].as_str()?.to_owned();
        let texts = ["description", "title"].into_iter().filter_map(|key| tool[key].as_str());
        let description = texts.map(str::trim).find(|text| !text.is_empty()).unwrap_or(&name);
        let parameters = match tool["execution"]["taskSupport"] == "required" {
            true => Err("it runs only as an MCP task, which Rutter does not support".to_owned()),
            false => schema::adapt(&tool["inputSchema"])
                .map_err(|problem| format!("its schema {problem}")),
        };
        Some(Self {
            description: head(description, DESCRIPTION_CHARS).to_owned(),
            parameters,
            read_only: tool["annotations"]["readOnlyHint"] == true,
            destructive: tool["annotations"]["destructiveHint"] == true,
            name,
        })
    }
}

impl Prompt {
    /// Such as `<city> [state]`.
    pub fn usage(&self) -> String {
        let word = |argument: &Argument| match argument.required {
            Some(true) => format!("<{}>", argument.name),
            _ => format!("[{}]", argument.name),
        };
        self.arguments.iter().flatten().map(word).collect::<Vec<_>>().join(" ")
    }

    /// Words go to its arguments in order, and the last takes all that are left.
    pub(crate) fn arguments_from(&self, words: &[String]) -> Result<Value, String> {
        let (wanted, mut given) =
            (self.arguments.as_deref().unwrap_or_default(), serde_json::Map::new());
        for (index, argument) in wanted.iter().enumerate() {
            let end = if index + 1 == wanted.len() { words.len() } else { index + 1 };
            match words.get(index..end).filter(|words| !words.is_empty()) {
                Some(words) => _ = given.insert(argument.name.clone(), words.join(" ").into()),
                None if argument.required == Some(true) => {
                    return Err(format!("it takes {}", self.usage()));
                }
                None => {}
            }
        }
        Ok(given.into())
    }
}
