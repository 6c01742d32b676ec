//! `/help`, from the host's commands and the keys as they are bound now.

use std::fmt::Write;

use rutter_tui_input::Action;

use crate::app::App;
use crate::panels::Viewer;

impl App {
    pub fn show_help(&mut self) {
        let mut text = "Type to steer a run while it works. `@` completes a path, and `!` runs a command yourself.\n\n\
            | Command | Does |\n|---|---|\n"
            .to_owned();
        for command in self.commands.iter().filter(|command| command.source.is_none()) {
            let usage = command
                .usage
                .as_ref()
                .map(|usage| format!(": `{}`", usage.replace('|', " \\| ")))
                .unwrap_or_default();
            let aliases: String =
                command.aliases.iter().map(|alias| format!(" (or /{alias})")).collect();
            _ = writeln!(text, "| `/{}` | {}{aliases}{usage} |", command.name, command.description);
        }
        text.push_str("\nTyping `/` also offers your prompt templates, your skills and your servers' prompts.\n");
        text.push_str("\n| Key | Does |\n|---|---|\n");
        for action in Action::ALL {
            _ = writeln!(
                text,
                "| `{}` | {} |",
                self.keymap.labels(action).join(", "),
                action.description()
            );
        }
        self.show(Viewer::single("Help", text));
    }
}
