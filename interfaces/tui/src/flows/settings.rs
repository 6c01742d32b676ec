//! `/settings`: the host's rows, each saved in the user's configuration as it is changed.

use rutter_core::protocol::{ChangeSetting, Setting, SettingChoice};

use crate::app::App;
use crate::panels::{Picker, Row};

const SHORTCUTS: [(&str, &str); 8] = [
    ("Model", "model"),
    ("Connect a provider", "connect"),
    ("Plugins", "plugins"),
    ("Skills", "skills"),
    ("MCP servers", "mcps"),
    ("Memories", "memory"),
    ("Compact the context now", "compact"),
    ("Session statistics", "stats"),
];

impl App {
    pub fn show_settings(&mut self, selected: usize) {
        self.call(
            async |host| host.settings().await,
            move |app, settings| app.list_settings(settings.items, selected),
        );
    }

    fn list_settings(&mut self, settings: Vec<Setting>, selected: usize) {
        let rows = settings.into_iter().enumerate().map(|(index, setting)| {
            let overridden =
                if setting.overridden { " (set by the project or a flag)" } else { "" };
            let (detail, note) =
                (format!("{}{overridden}", setting.value.label), setting.description.clone());
            Row::new(setting.label.clone(), move |app| app.edit_setting(&setting, index))
                .detail(&detail)
                .note(&note)
        });
        let shortcuts = SHORTCUTS.map(|(label, command)| {
            Row::new(label, move |app| app.run_command(command, "")).detail(&format!("/{command}"))
        });
        self.show(Picker::list("Settings", rows.chain(shortcuts).collect()).selecting(selected));
    }

    fn edit_setting(&mut self, setting: &Setting, index: usize) {
        let saving = |choice: &SettingChoice| {
            let change = ChangeSetting { key: setting.key.clone(), value: choice.value.clone() };
            move |app: &mut Self| {
                let change = change.clone();
                app.call(
                    async move |host| host.change_setting(&change).await,
                    move |app, settings| {
                        app.refresh_outlook();
                        app.list_settings(settings.items, index);
                    },
                );
            }
        };
        let is_current = |choice: &SettingChoice| choice.value == setting.value.value;
        match setting.choices.as_slice() {
            [first, second] => saving(if is_current(first) { second } else { first })(self),
            choices => {
                let rows = choices.iter().map(|choice| {
                    Row::new(choice.label.clone(), saving(choice)).current(is_current(choice))
                });
                self.show(
                    Picker::list(setting.label.clone(), rows.collect())
                        .on_escape("back", move |app| app.show_settings(index)),
                );
            }
        }
    }
}
