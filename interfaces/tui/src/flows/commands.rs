//! Slash commands. The host's registry names them; those that need a screen are carried out here.

use rutter_core::protocol::{RewindStep, RunCommand, RunsIn, command_in_place_of};
use rutter_tui_input::fuzzy;

use crate::app::{App, Outgoing, new_request_id};
use crate::panels::{Tasks, Viewer};

impl App {
    pub fn run_command(&mut self, typed: &str, args: &str) {
        let typed = typed.to_lowercase();
        let known = self.commands.iter().find(|command| command.goes_by(&typed));
        let name = known.map_or(typed.clone(), |command| command.name.clone());
        let runs_in = known.map(|command| command.runs_in);
        let file_to_save = args
            .strip_prefix("save")
            .filter(|rest| rest.is_empty() || rest.starts_with(' '))
            .map(str::trim);
        match (name.as_str(), args) {
            ("detach", _) => self.quit(),
            ("exit" | "quit", _) => self.exit(),
            _ if self.host().is_none() => self.put_back(
                &typed,
                args,
                "Connecting to the host. Press Enter again in a moment.",
            ),
            ("btw", _) if self.session.is_none() => {
                self.put_back(&typed, args, "There is no conversation to ask about yet.")
            }
            ("replay" | "rewind" | "undo" | "redo" | "fork" | "tree" | "compare", _)
                if self.session.is_none() =>
            {
                self.flash("There is no conversation yet. /resume opens an earlier one.")
            }
            ("replay", event) => self.at_event(&typed, event, Self::replay),
            ("rewind", event) => self.at_event(&typed, event, Self::rewind_to),
            ("undo", _) => self.rewind_by(RewindStep::Undo),
            ("redo", _) => self.rewind_by(RewindStep::Redo),
            ("fork", event) => self.at_event(&typed, event, Self::fork_at),
            ("subagents", "") => self.browse_subagents(),
            ("subagents", args) if args.split_whitespace().next() == Some("open") => {
                self.agents_command(args)
            }
            ("skills", "") => self.show_skills(0),
            ("skills", "new") => self.describe_skill(),
            ("plugins", "") => self.show_plugins(),
            ("mcps", "") => self.show_servers(0),
            ("memory", "") => self.show_memories(String::new(), 0),
            ("context", _) if self.session.is_none() => {
                self.flash("The context is empty until the first prompt.")
            }
            ("context", _) => self.view_command("Context", "context", ""),
            ("artifacts", filter) => self.show_artifacts(filter),
            ("tree", _) => self.show_family(),
            ("compare", "") => self.pick_comparison(),
            ("compare", id) => self.compare_with(id.to_owned()),
            ("import", "") => self.put_back(&typed, args, "Name a file that /export wrote."),
            ("import", name) => self.import(name),
            ("help", _) => self.show_help(),
            ("connect", _) => self.connect_provider(),
            ("clear", _) => self.clear(),
            ("sessions", _) | ("resume", "") => self.pick_session(),
            ("resume", id) => self.resume(id.to_owned()),
            ("settings", _) => self.show_settings(0),
            ("btw", "") => self.show_asides(),
            ("btw", question) => self.ask_aside(question.to_owned()),
            ("tasks", _) => self.show(Tasks::default()),
            ("goal", args) => self.goal_command(args),
            ("copy", _) => self.copy_answer(),
            ("export", args) => self.export(args),
            ("plan", "") => self.show_plan(),
            ("plan", _) if file_to_save.is_some() => {
                self.save_plan(file_to_save.unwrap_or_default())
            }
            ("proof", "") => self.show_proof(),
            ("proof", _) if file_to_save.is_some() => {
                self.save_proof(file_to_save.unwrap_or_default())
            }
            ("model", "") => self.pick_model(),
            ("agents", args) => self.agents_command(args),
            (name, _) if name.starts_with("agent:") => {
                self.choose_agent(name.trim_start_matches("agent:"));
                self.restore_draft(args, Vec::new());
            }
            ("effort", "") => self.pick_effort(),
            ("permission", "") => self.pick_mode(),
            ("permission", "full") => self.confirm_full_access(),
            ("changelog", version) => self.view_command("Changelog", "changelog", version),
            _ if runs_in == Some(RunsIn::Host) => self.send(Outgoing::command(&name, args)),
            // It may be of a plugin that is newer than the list.
            _ if name.contains(':') => self.send(Outgoing::command(&name, args)),
            _ => self.refuse_command(&typed, args),
        }
    }

    /// A template, a skill or a server's prompt. The host turns it into its text.
    pub fn stands_for_prompt(&self, typed: &str) -> bool {
        let typed = typed.to_lowercase();
        let known = self.commands.iter().find(|command| command.goes_by(&typed));
        known.map_or_else(
            || {
                ["skill:", "mcp:", "mcp__"].iter().any(|start| typed.starts_with(start))
                    || self
                        .commands
                        .iter()
                        .any(|command| command.name.strip_prefix("skill:") == Some(&typed))
            },
            |command| command.source.is_some(),
        )
    }

    /// For a command that may be given the number of an event.
    fn at_event(&mut self, typed: &str, event: &str, run: fn(&mut Self, Option<u64>)) {
        match event.parse() {
            Ok(seq) => run(self, Some(seq)),
            Err(_) if event.is_empty() => run(self, None),
            Err(_) => self.put_back(typed, event, "Give the number of an event, or nothing."),
        }
    }

    /// For an answer that is too long for the conversation.
    fn view_command(&mut self, title: &'static str, name: &str, args: &str) {
        let command = RunCommand {
            request_id: new_request_id(),
            name: name.to_owned(),
            args: args.to_owned(),
        };
        let session = self.session_id();
        self.call(
            async move |host| host.run_command(session.as_deref(), &command).await,
            move |app, result| app.show(Viewer::single(title, result.text.unwrap_or_default())),
        );
    }

    fn refuse_command(&mut self, typed: &str, args: &str) {
        let nearest = fuzzy(typed, &self.commands, |command| command.name.clone())
            .first()
            .map(|command| command.name.clone());
        let advice = command_in_place_of(typed)
            .or(nearest.as_deref())
            .map_or_else(|| "/help lists them".to_owned(), |name| format!("did you mean /{name}?"));
        self.put_back(typed, args, &format!("There is no command /{typed}; {advice}"));
    }

    pub(super) fn put_back(&mut self, typed: &str, args: &str, why: &str) {
        self.flash(why);
        self.restore_draft(format!("/{typed} {args}").trim_end(), Vec::new());
    }
}
