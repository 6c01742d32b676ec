//! Providers by name, for a user who is choosing one. No description holds a secret.

use rutter_core::protocol::{KeySource, ProviderInfo};
use secrecy::ExposeSecret;

use super::presets::{preset_named, presets};
use super::provider::is_variable_name;
use super::{Catalog, Choice, Endpoint, Key, SetupError};

/// The ending of a shorter key would give away too much of it.
const SHORTEST_KEY_WITH_ENDING: usize = 16;
const ENDING_BYTES: usize = 3;

impl Catalog<'_> {
    /// The presets, then the profiles that have names of their own.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.profiles.keys().filter(|name| preset_named(name).is_none());
        presets().iter().map(|preset| preset.name).chain(own.map(String::as_str))
    }

    pub fn describe(&self, name: &str) -> Result<ProviderInfo, SetupError> {
        let provider = self.named(name)?;
        let url = provider.url(self.environment()).ok();
        let api_mode = url.as_ref().and_then(|url| url.implied_mode).unwrap_or(provider.api_mode());
        let usual =
            provider.key_variable().filter(|name| is_variable_name(name)).map(str::to_owned);
        let key = provider.key(api_mode, self);
        let key_ending = match &key {
            Ok(Key::Stored(key)) => ending(key.expose_secret()),
            _ => None,
        };
        let (key, key_variable) = match key {
            Ok(Key::Variable { name, .. }) => (KeySource::Environment, Some(name)),
            Ok(Key::Stored(_)) => (KeySource::Stored, usual),
            Ok(Key::Command(_)) => (KeySource::Command, None),
            Ok(Key::Supplied(_)) => (KeySource::Plugin, None),
            Ok(Key::None) => (KeySource::NotNeeded, None),
            Err(_) => (KeySource::Missing, usual),
        };
        Ok(ProviderInfo {
            name: name.to_owned(),
            label: preset_named(name).map_or(name, |preset| preset.label).to_owned(),
            base_url: url.map(|url| url.to_string()),
            default_model: provider.default_model().map(str::to_owned),
            local: provider.is_local(),
            configured: self.profiles.contains_key(name),
            api_mode,
            key_variable,
            key_ending,
            key,
        })
    }

    /// Where a provider's requests go, without credentials or query.
    pub fn address_of(&self, name: &str) -> Result<String, SetupError> {
        Ok(self.named(name)?.url(self.environment())?.to_string())
    }

    /// A model at this very provider, wherever flags and variables point.
    pub fn resolve_named(&self, name: &str, model: &str) -> Result<Endpoint, SetupError> {
        self.endpoint(&Choice::default(), self.named(name)?, Some(model))
    }
}

fn ending(key: &str) -> Option<String> {
    let start = (key.len() >= SHORTEST_KEY_WITH_ENDING).then(|| key.len() - ENDING_BYTES)?;
    key.get(start..).map(str::to_owned)
}
