//! Suggests commands and their arguments after `/`, and paths after `@`.

use rutter_tui_input::{Trigger, fuzzy, trigger};

use super::App;

#[derive(Default)]
pub struct Completion {
    pub suggestions: Vec<Suggestion>,
    pub selected: usize,
    /// What they were made for, with its `/` or `@`.
    typed: String,
    /// Until one of these is picked with the arrows, Enter sends what is typed.
    pub is_passive: bool,
}

pub struct Suggestion {
    pub label: String,
    pub detail: String,
    insert: String,
    accepted: Accepted,
}

/// What accepting a suggestion left in the editor.
#[derive(Clone, Copy, PartialEq)]
pub enum Accepted {
    WholeCommand,
    PartOfAPrompt,
}

impl Completion {
    pub fn step(&mut self, by: isize) {
        let by = if std::mem::take(&mut self.is_passive) { by.min(0) } else { by };
        let count = self.suggestions.len().max(1);
        self.selected = (self.selected + count).saturating_add_signed(by) % count;
    }

    /// It stays closed until what is typed changes.
    pub fn dismiss(&mut self) {
        self.suggestions.clear();
    }
}

impl App {
    pub fn update_completion(&mut self) {
        let wanted = trigger(self.editor.before_cursor());
        let typed = match &wanted {
            Some(Trigger::Command(query)) if !self.commands.is_empty() => format!("/{query}"),
            Some(Trigger::Arguments(typed)) => format!("/{typed}"),
            Some(Trigger::Path(query)) => format!("@{query}"),
            _ => return self.completion = Completion::default(),
        };
        if typed == self.completion.typed {
            return;
        }
        if typed.starts_with('/') && !self.completion.typed.starts_with('/') {
            self.refresh_commands();
        }
        match wanted {
            Some(Trigger::Path(query)) => self.suggest_paths(query, typed),
            Some(Trigger::Arguments(_)) => self.suggest_arguments(typed),
            _ if typed.starts_with("/agent:") => self.suggest_agents(typed),
            _ => self.suggest_commands(typed),
        }
    }

    /// Files and servers bring commands of their own at any time.
    pub fn refresh_commands(&mut self) {
        let session = self.session_id();
        self.try_call(
            async move |host| host.commands(session.as_deref()).await,
            |app, commands| {
                let Some(commands) =
                    commands.ok().filter(|commands| commands.items != app.commands)
                else {
                    return;
                };
                app.commands = commands.items;
                let typed = app.completion.typed.clone();
                if typed.starts_with('/') && !typed.starts_with("/agent:") && !typed.contains(' ') {
                    app.suggest_commands(typed);
                }
            },
        );
    }

    pub(super) fn accept_completion(&mut self) -> Accepted {
        let Completion { suggestions, selected, typed, .. } = std::mem::take(&mut self.completion);
        let Some(chosen) = suggestions.get(selected) else { return Accepted::PartOfAPrompt };
        self.editor.replace_before_cursor(typed.len(), &chosen.insert);
        chosen.accepted
    }

    fn suggest_commands(&mut self, typed: String) {
        let query = &*typed[1..].to_lowercase();
        let mut commands = fuzzy(query, &self.commands, |command| {
            format!("{} {}", command.name, command.aliases.join(" "))
        });
        commands.sort_by_key(|command| !command.goes_by(query));
        // `/clean` must not be taken for `/clear`.
        let is_passive = commands.first().is_some_and(|first| {
            let mut names = first.aliases.iter().chain([&first.name]);
            first.source.is_none() && !names.any(|name| name.starts_with(query))
        });
        let suggestions = commands.into_iter().map(|command| Suggestion {
            label: format!("/{}", command.name),
            accepted: match &command.usage {
                Some(usage) if usage.starts_with('<') => Accepted::PartOfAPrompt,
                // A stray Enter must not send a prompt that was only near what was typed.
                _ if command.source.is_some() && command.name != query => Accepted::PartOfAPrompt,
                _ => Accepted::WholeCommand,
            },
            detail: match command.usage.as_ref().filter(|_| command.source.is_some()) {
                Some(usage) => format!("{usage}  {}", command.description),
                None => command.description.clone(),
            },
            insert: format!("/{} ", command.name),
        });
        let suggestions = suggestions.collect();
        self.completion = Completion { suggestions, selected: 0, typed, is_passive };
    }

    fn suggest_arguments(&mut self, typed: String) {
        // Those from before stay, so that the list does not blink, if they are for the same command.
        let is_same_command = self.completion.typed.split(' ').next() == typed.split(' ').next()
            && self.completion.typed.contains(' ');
        let mut suggestions = std::mem::take(&mut self.completion.suggestions);
        suggestions.retain(|_| is_same_command);
        self.completion =
            Completion { suggestions, selected: 0, typed: typed.clone(), is_passive: true };
        let (session, asked) = (self.session_id(), typed.clone());
        self.try_call(
            async move |host| host.command_arguments(session.as_deref(), &asked[1..]).await,
            move |app, found| {
                if app.completion.typed != typed {
                    return;
                }
                let command = typed.split(' ').next().unwrap_or_default();
                let found = found.map(|page| page.items).unwrap_or_default();
                let is_passive = found.first().is_none_or(|first| !first.finishes);
                let suggestions = found.into_iter().map(|one| Suggestion {
                    insert: format!("{command} {} ", one.args),
                    label: one.args,
                    detail: one.detail,
                    accepted: if one.finishes {
                        Accepted::WholeCommand
                    } else {
                        Accepted::PartOfAPrompt
                    },
                });
                app.completion = Completion {
                    suggestions: suggestions.collect(),
                    selected: 0,
                    typed,
                    is_passive,
                };
            },
        );
    }

    fn suggest_agents(&mut self, typed: String) {
        self.completion = Completion { typed: typed.clone(), ..Completion::default() };
        let session = self.session_id();
        self.try_call(
            async move |host| host.agents(session.as_deref()).await,
            move |app, list| {
                let Some(list) = list.ok().filter(|_| app.completion.typed == typed) else {
                    return;
                };
                let query = typed.trim_start_matches("/agent:");
                let offered = list.items.into_iter().filter(|agent| agent.offered);
                let mut agents = fuzzy(query, offered, |agent| agent.id.clone());
                agents.sort_by_key(|agent| agent.id != query);
                let suggestions = agents.into_iter().map(|agent| Suggestion {
                    label: format!("/agent:{}", agent.id),
                    insert: format!("/agent:{} ", agent.id),
                    detail: agent.description,
                    accepted: Accepted::WholeCommand,
                });
                app.completion.suggestions = suggestions.collect();
            },
        );
    }

    fn suggest_paths(&mut self, query: String, typed: String) {
        self.completion.typed.clone_from(&typed);
        // Until its snapshot has come, a session does not know where it lives.
        let known = self.session.as_ref().filter(|session| session.overview.seq > 0);
        let workspace = known.map(|session| session.overview.session.workspace_id.to_string());
        self.try_call(
            async move |host| host.find_files_in(workspace.as_deref(), &query).await,
            move |app, found| {
                let Some(found) = found.ok().filter(|_| app.completion.typed == typed) else {
                    return;
                };
                let suggestions = found.items.into_iter().map(|file| {
                    let insert = match &file.path {
                        path if path.contains(char::is_whitespace) => format!("@\"{path}\" "),
                        folder if folder.ends_with('/') => format!("@{folder}"),
                        path => format!("@{path} "),
                    };
                    Suggestion {
                        label: file.path,
                        detail: String::new(),
                        insert,
                        accepted: Accepted::PartOfAPrompt,
                    }
                });
                app.completion = Completion {
                    suggestions: suggestions.collect(),
                    typed,
                    ..Completion::default()
                };
            },
        );
    }
}
