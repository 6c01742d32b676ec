//! Connecting a provider: listing, trying, saving and choosing one.
//!
//! All of it rests on the user's own files alone, so no project can redirect a key being entered.

use std::sync::Arc;
use std::time::Duration;

use rutter_core::message::Message;
use rutter_core::permission::Intent;
use rutter_core::protocol::{
    CatalogScope, CheckProfile, ModelListing, ProfileValues, ProviderInfo,
};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_providers::{Endpoint, Profile, Prompt, StoredKey, Timeouts, build_request, presets};
use rutter_resources::config::{Config, Edit};
use serde_json::{Value, json};

use super::Runtime;
use crate::client::Client;
use crate::own_files;
use crate::services::blocking;
use crate::settings::Settings;
use crate::world::not_configured;

const MAX_NAME_BYTES: usize = 40;
const MAX_KEY_BYTES: usize = 16 << 10;
/// The least that every API accepts.
const CHECK_OUTPUT_TOKENS: u64 = 16;
/// Long enough for a local server to load its model.
const CHECK_PATIENCE: Duration = Duration::from_secs(120);
/// Listing models needs none, but an endpoint always has one.
const ANY_MODEL: &str = "any";

impl Runtime {
    pub async fn providers(&self, client: &Arc<Client>) -> Result<Vec<ProviderInfo>, Refusal> {
        let client = client.clone();
        blocking(move || {
            let settings = Settings::personal(&client)?;
            let catalog = settings.catalog(&client);
            Ok(catalog.names().filter_map(|name| catalog.describe(name).ok()).collect())
        })
        .await?
    }

    /// Tries a profile as it would be once saved.
    pub async fn check_profile(
        &self,
        client: &Arc<Client>,
        name: String,
        request: CheckProfile,
    ) -> Result<Vec<ModelListing>, Refusal> {
        client.authorise(Intent::Manage)?;
        let (client, CheckProfile { values, api_key }) = (client.clone(), request);
        let (model, provider) = (given(values.model.as_deref()).map(str::to_owned), name.clone());
        let endpoint = blocking(move || {
            let (_, mut settings) = with_profile(&client, &name, &values)?;
            if let Some(key) = given(api_key.as_deref()) {
                let key = bind_key(&client, &settings, &name, key)?;
                settings.stored_keys.insert(name.clone(), key);
            }
            let model = given(values.model.as_deref()).unwrap_or(ANY_MODEL);
            settings.catalog(&client).resolve_named(&name, model).map_err(not_configured)
        });
        let endpoint = endpoint.await??;
        let Some(id) = model else { return self.list_models(&endpoint).await };
        self.greet(&endpoint).await?;
        Ok(vec![ModelListing::new(provider, id, endpoint.facts().context_window)])
    }

    pub async fn save_profile(
        &self,
        client: &Arc<Client>,
        name: String,
        values: ProfileValues,
    ) -> Result<ProviderInfo, Refusal> {
        self.change_provider(client, name, move |client, name| {
            own_files::edit_config(client, &with_profile(client, name, &values)?.0)
        })
        .await
    }

    /// `None` forgets the stored key.
    pub async fn store_key(
        &self,
        client: &Arc<Client>,
        name: String,
        key: Option<String>,
    ) -> Result<ProviderInfo, Refusal> {
        self.change_provider(client, name, move |client, name| {
            let settings = Settings::personal(client)?;
            require_known(&settings.config, name)?;
            let key = key.map(|key| bind_key(client, &settings, name, key.trim())).transpose()?;
            own_files::store_key(&client.env, name, key)
        })
        .await
    }

    /// With its stored key, and as the default if it is that.
    pub async fn remove_profile(
        &self,
        client: &Arc<Client>,
        name: String,
    ) -> Result<Vec<ProviderInfo>, Refusal> {
        client.authorise(Intent::Manage)?;
        let owner = client.clone();
        blocking(move || {
            let (_, config) = own_files::edited_config(&owner, &[])?;
            if !config.providers.contains_key(&name) {
                let message = format!("your configuration has no profile named {name:?}; a plugin's goes with its plugin");
                return Err(Refusal::new(ErrorCode::NotFound, message));
            }
            let mut edits = vec![Edit::new(["providers", &name], Value::Null)];
            edits.extend(is_default(&config, &name).then(|| Edit::new(["provider"], Value::Null)));
            own_files::edit_config(&owner, &edits)?;
            own_files::store_key(&owner.env, &name, None)
        })
        .await??;
        self.journal().lists.outdate(&[CatalogScope::Models]);
        self.providers(client).await
    }

    pub async fn activate_profile(
        &self,
        client: &Arc<Client>,
        name: String,
        model: String,
    ) -> Result<ProviderInfo, Refusal> {
        self.change_provider(client, name, move |client, name| {
            let model = given(Some(&model)).ok_or_else(|| {
                Refusal::invalid("the model is blank; give its id").about("model")
            })?;
            let mut settings = Settings::personal(client)?;
            require_known(&settings.config, name)?;
            let edits = activation(&settings.config, name, model);
            settings.config = own_files::edited_config(client, &edits)?.1;
            settings.add_plugins(client);
            settings.catalog(client).resolve_named(name, model).map_err(not_configured)?;
            own_files::edit_config(client, &edits)
        })
        .await
    }

    /// Sends the smallest request that proves the address, the key and the model together.
    async fn greet(&self, endpoint: &Endpoint) -> Result<(), Refusal> {
        let connection = self.services.connector.connect(endpoint).await.map_err(not_configured)?;
        let prompt = Prompt {
            system: "Reply with one word.",
            tools: &[],
            messages: &[Arc::new(Message::user("Say OK."))],
            images: &Default::default(),
        };
        let body = build_request(&endpoint.params(None, ""), &prompt, CHECK_OUTPUT_TOKENS);
        let timeouts = Timeouts { first_token: CHECK_PATIENCE, idle: CHECK_PATIENCE };
        let reply = connection.send(body.into(), timeouts, &mut |_| {}).await;
        reply
            .map(drop)
            .map_err(|failure| Refusal::new(ErrorCode::ProviderUnavailable, failure.message))
    }

    /// Makes a change off the actors' thread, and describes the provider after it.
    async fn change_provider(
        &self,
        client: &Arc<Client>,
        name: String,
        make: impl FnOnce(&Client, &str) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<ProviderInfo, Refusal> {
        client.authorise(Intent::Manage)?;
        let (client, lists) = (client.clone(), self.journal().lists.clone());
        blocking(move || {
            make(&client, &name)?;
            lists.outdate(&[CatalogScope::Models]);
            Settings::personal(&client)?.catalog(&client).describe(&name).map_err(not_configured)
        })
        .await?
    }
}

/// The edits that save a profile, and the settings that they lead to.
fn with_profile(
    client: &Client,
    name: &str,
    values: &ProfileValues,
) -> Result<(Vec<Edit>, Settings), Refusal> {
    let mut settings = Settings::personal(client)?;
    let base_url = given(values.base_url.as_deref());
    if require_known(&settings.config, name).is_err() {
        check_new_profile(name, base_url)?;
    }
    let mut edits = Vec::new();
    if !settings.config.providers.contains_key(name) {
        edits.push(Edit::new(["providers", name], json!({})));
    }
    let fields = [
        ("baseURL", json!(base_url)),
        ("apiMode", json!(values.api_mode)),
        ("model", json!(given(values.model.as_deref()))),
    ];
    for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
        // A default that extends this profile would hide the new value behind its own.
        if key != "model" && is_default(&settings.config, name) {
            edits.push(Edit::new(["provider", key], Value::Null));
        }
        edits.push(Edit::new(["providers", name, key], value));
    }
    settings.config = own_files::edited_config(client, &edits)?.1;
    settings.add_plugins(client);
    settings
        .catalog(client)
        .address_of(name)
        .map_err(|error| Refusal::invalid(error.to_string()).about("baseURL"))?;
    Ok((edits, settings))
}

/// The edits that make a profile the default.
fn activation(config: &Config, name: &str, model: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    if let Some(old) = config.provider.as_ref().filter(|_| !is_default(config, name)) {
        // Its address, key and limits were for another provider. They are kept, as a profile.
        let written = json!(Profile { preset: None, model: None, ..old.clone() });
        let keys = written.as_object().into_iter().flat_map(|fields| fields.keys());
        edits.extend(keys.map(|key| Edit::new(["provider", key], Value::Null)));
        let mut free_names =
            (1..=config.providers.len() + 1).map(|number| format!("previous-{number}"));
        if let Some(free) = free_names
            .find(|name| !config.providers.contains_key(name))
            .filter(|_| !edits.is_empty())
        {
            edits.push(Edit::new(["providers", &free], json!(standalone(config, old))));
        }
    }
    edits
        .extend([Edit::new(["provider", "preset"], name), Edit::new(["provider", "model"], model)]);
    edits
}

/// Only the default may extend another profile, so as a profile it takes that one's settings in.
fn standalone(config: &Config, default: &Profile) -> Profile {
    match default.preset.as_ref().and_then(|name| Some((name, config.providers.get(name)?))) {
        Some((name, base)) => Profile {
            preset: base.preset.clone().or(is_preset(name).then(|| name.clone())),
            ..default.clone().over(base.clone())
        },
        None => default.clone(),
    }
}

fn bind_key(
    client: &Client,
    settings: &Settings,
    name: &str,
    key: &str,
) -> Result<StoredKey, Refusal> {
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_graphic())
    {
        return Err(Refusal::invalid(
            "the key is blank, or holds a space or another character that no key has; copy it again",
        ).about("apiKey"));
    }
    let base_url = settings.catalog(client).address_of(name).map_err(not_configured)?;
    Ok(StoredKey { base_url, api_key: key.to_owned(), ..StoredKey::default() })
}

fn check_new_profile(name: &str, base_url: Option<&str>) -> Result<(), Refusal> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if !is_plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Err(Refusal::invalid(format!(
            "a profile's name needs 1 to {MAX_NAME_BYTES} letters, digits, `.`, `_` or `-`"
        )));
    }
    base_url.map(drop).ok_or_else(|| {
        Refusal::invalid(format!("{name} is no preset or profile yet; give its baseURL"))
            .about("baseURL")
    })
}

fn require_known(config: &Config, name: &str) -> Result<(), Refusal> {
    let unknown = || {
        Refusal::new(
            ErrorCode::NotFound,
            format!("{name:?} is no preset or profile; save the profile first"),
        )
    };
    (is_preset(name) || config.providers.contains_key(name)).then_some(()).ok_or_else(unknown)
}

fn is_preset(name: &str) -> bool {
    presets().iter().any(|preset| preset.name == name)
}

/// Whether the default extends this profile or preset, in either way that it can.
fn is_default(config: &Config, name: &str) -> bool {
    config.provider.as_ref().is_some_and(|default| {
        let model = default.model.as_deref().filter(|_| default.base_url.is_none());
        let by_model = model.and_then(|model| Some(model.split_once('/')?.0));
        default.preset.as_deref().or(by_model) == Some(name)
    })
}

fn given(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}
