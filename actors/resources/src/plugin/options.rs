//! The values that a manifest's `userConfig` asks the user for.

use rutter_core::protocol::PluginOption;
use rutter_core::text::one_line;
use serde_json::Value;

use super::Plugin;
use crate::config::PluginSettings;

const TEXT_CHARS: usize = 300;

impl Plugin {
    pub fn describe_options(&self, settings: &PluginSettings) -> Vec<PluginOption> {
        let describe = |(key, option): (&String, &Value)| {
            let text = |field: &str| option[field].as_str().map(|text| one_line(text, TEXT_CHARS));
            let (value, sensitive) = (self.option(key, settings), option["sensitive"] == true);
            PluginOption {
                key: key.clone(),
                title: text("title").unwrap_or_else(|| one_line(key, TEXT_CHARS)),
                description: text("description").unwrap_or_default(),
                sensitive,
                is_missing: value.is_none(),
                is_set: value.as_ref().is_some_and(|value| !value.is_empty()),
                value: value.filter(|_| !sensitive),
            }
        };
        self.options.iter().map(describe).collect()
    }

    /// By key. The user may also have set some that it does not declare.
    pub(super) fn option_values<'a>(
        &'a self,
        settings: &'a PluginSettings,
    ) -> impl Iterator<Item = (&'a String, String)> {
        let configured = settings.options.get(self.name()).into_iter().flat_map(|own| own.keys());
        let keys = self.options.keys().chain(configured);
        keys.filter_map(|key| Some((key, self.option(key, settings)?)))
    }

    /// `None` if it is required and has no value.
    fn option(&self, key: &str, settings: &PluginSettings) -> Option<String> {
        let configured = || settings.options.get(self.name())?.get(key);
        let declared = self.options.get(key);
        let plain = configured().or_else(|| declared?.get("default"));
        let plain =
            plain.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let stored = settings.secrets.get(&secret_name(self.name(), key)).cloned();
        stored.or(plain).or_else(|| (declared?["required"] != true).then(String::new))
    }
}

/// Among the stored keys. No provider's name has a colon.
pub fn secret_name(plugin: &str, key: &str) -> String {
    format!("plugin:{plugin}:option:{key}")
}
