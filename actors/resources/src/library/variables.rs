//! Fills in the `${…}` that Claude Code replaces in a skill's or a command's text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::config::PluginSettings;
use crate::locations;
use crate::plugin::{DATA_VARIABLE, Plugin};

#[derive(Clone, Debug, Default)]
pub struct Variables {
    project: PathBuf,
    plugins_home: Option<PathBuf>,
    settings: PluginSettings,
}

impl Variables {
    pub fn new(project: &Path, settings: &PluginSettings, env: &BTreeMap<String, String>) -> Self {
        Self {
            project: project.to_owned(),
            plugins_home: locations::plugins(env),
            settings: settings.clone(),
        }
    }

    /// A sensitive option is never put in, since the model reads the text.
    pub fn fill(&self, text: &mut String, plugin: Option<&Plugin>) {
        if !text.contains("${") {
            return;
        }
        let mut put =
            |name: &str, value: &str| *text = text.replace(&format!("${{{name}}}"), value);
        put("CLAUDE_PROJECT_DIR", &self.project.to_string_lossy());
        // A command may be expanded before its session is made. The shell knows this name.
        put("CLAUDE_SESSION_ID", "${RUTTER_SESSION_ID}");
        let Some(plugin) = plugin else { return };
        if let Some(home) = &self.plugins_home {
            put(DATA_VARIABLE, &plugin.data_folder_in(home).to_string_lossy());
        }
        for option in plugin.describe_options(&self.settings) {
            if let Some(value) = option.value {
                put(&format!("user_config.{}", option.key), &value);
            }
        }
    }
}
