//! A provider's settings as a config file holds them. Doc comments become the published schema.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rutter_core::model::ApiMode;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::quirks::{Quirks, TokenParameter};

/// How to reach a model provider. Every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    /// The preset to start from: openai, azure, anthropic, openrouter, deepseek, gemini, mistral,
    /// ollama, llamacpp or lmstudio. In `provider` it may also name one of `providers`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    /// The API's address, such as `https://api.openai.com/v1`.
    #[serde(rename = "baseURL", skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The name of the environment variable that holds the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
    /// A command, run by `sh -c`, that prints the key. It runs again when the key is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_command: Option<String>,
    /// The model to use when none is chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The API that the server speaks: OpenAI Chat Completions, OpenAI Responses or Anthropic
    /// Messages.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "api_mode_schema")]
    pub api_mode: Option<ApiMode>,
    /// How the key is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth: Option<Auth>,
    /// Chat Completions: the name of the output limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_parameter: Option<TokenParameter>,
    /// Chat Completions: ask for token counts. Turn it off if the server refuses `stream_options`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream_usage: Option<bool>,
    /// The context window in tokens, in place of the one that Rutter knows or discovers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub context_window: Option<u64>,
    /// The most tokens that the model can write in one reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub max_output_tokens: Option<u64>,
    /// Extra HTTP headers. `${NAME}` is replaced by that variable, which is then kept secret.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// Extra query parameters. `${NAME}` works as in `headers`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub query: BTreeMap<String, String>,
    /// Extra fields for each request's body. They replace Rutter's own, and `null` removes one.
    /// They are stored in the session's log, so keep secrets out.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub body: Map<String, Value>,
    /// A PEM file of certificate authorities to trust beside the system's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_file: Option<PathBuf>,
    /// The model runs on your own hardware: it is free, and gets long timeouts, few tools and no
    /// side calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local: Option<bool>,
    /// Changes to the dialect that the preset and the model's name imply.
    #[serde(skip_serializing_if = "Map::is_empty", deserialize_with = "checked_quirks")]
    #[schemars(with = "Quirks")]
    pub quirks: Map<String, Value>,
    #[serde(skip)]
    pub supplier: Option<super::KeySupplier>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Auth {
    /// `Authorization: Bearer KEY`.
    Bearer,
    /// `api-key: KEY`, as for Azure.
    ApiKey,
    /// `x-api-key: KEY`, as for Anthropic.
    XApiKey,
    /// No key is sent.
    None,
}

impl Profile {
    /// These settings, with `base`'s for whatever they leave out.
    #[must_use]
    pub fn over(self, base: Profile) -> Profile {
        // A supplied key is for the address that it came with.
        let supplier = self.supplier.clone().or(base.supplier.filter(|_| {
            (self.base_url.is_none() || self.base_url == base.base_url) && !self.names_key()
        }));
        // The two ways to give a key are one setting.
        let (api_key_env, api_key_command) = if self.names_key() {
            (self.api_key_env, self.api_key_command)
        } else {
            (base.api_key_env, base.api_key_command)
        };
        Profile {
            supplier,
            preset: self.preset.or(base.preset),
            base_url: self.base_url.or(base.base_url),
            api_key_env,
            api_key_command,
            model: self.model.or(base.model),
            api_mode: self.api_mode.or(base.api_mode),
            auth: self.auth.or(base.auth),
            token_parameter: self.token_parameter.or(base.token_parameter),
            stream_usage: self.stream_usage.or(base.stream_usage),
            context_window: self.context_window.or(base.context_window),
            max_output_tokens: self.max_output_tokens.or(base.max_output_tokens),
            headers: base.headers.into_iter().chain(self.headers).collect(),
            query: base.query.into_iter().chain(self.query).collect(),
            body: base.body.into_iter().chain(self.body).collect(),
            ca_file: self.ca_file.or(base.ca_file),
            local: self.local.or(base.local),
            quirks: base.quirks.into_iter().chain(self.quirks).collect(),
        }
    }

    pub(super) fn names_key(&self) -> bool {
        self.api_key_env.is_some() || self.api_key_command.is_some()
    }
}

fn api_mode_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "enum": ["chat", "responses", "messages"] })
}

/// Keeps only the keys that were written, so that the others stay the preset's.
fn checked_quirks<'de, D: Deserializer<'de>>(source: D) -> Result<Map<String, Value>, D::Error> {
    let fields = Map::deserialize(source)?;
    Quirks::deserialize(&fields).map_err(D::Error::custom)?;
    Ok(fields)
}
