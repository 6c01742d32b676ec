//! The values that a manifest's `userConfig` asks the user for.

use rutter_core::protocol::PluginOption;
use rutter_core::text::one_line;
use serde_json::{Number, Value};

use super::Plugin;
use crate::config::PluginSettings;

const TEXT_CHARS: usize = 300;
/// In the name of a stored key that is an option's. No provider's name has a colon.
pub const SECRET_MARK: &str = ":option:";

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

    /// What the user typed, as the type that the option declares.
    pub fn read_option(&self, key: &str, typed: &str) -> Result<Value, String> {
        let option = self.options.get(key).unwrap_or(&Value::Null);
        match option["type"].as_str() {
            Some("boolean") => typed
                .to_lowercase()
                .parse()
                .map(Value::Bool)
                .map_err(|_| format!("{key} is true or false")),
            Some("number") => {
                let bound = |name: &str, usual| option[name].as_f64().unwrap_or(usual);
                let range = bound("min", f64::NEG_INFINITY)..=bound("max", f64::INFINITY);
                let number = typed
                    .parse::<Number>()
                    .ok()
                    .filter(|number| number.as_f64().is_some_and(|number| range.contains(&number)));
                number.map(Value::Number).ok_or_else(|| {
                    format!("{key} is a number from {} to {}", range.start(), range.end())
                })
            }
            _ => Ok(typed.into()),
        }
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

/// Among the stored keys.
pub fn secret_name(plugin: &str, key: &str) -> String {
    format!("plugin:{plugin}{SECRET_MARK}{key}")
}
