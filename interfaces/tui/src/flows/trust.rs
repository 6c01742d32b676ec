//! The first minute: trust the project's configuration, then connect a provider if there is none.

use ratatui::text::Line;
use rutter_core::protocol::WorkspaceInfo;
use rutter_core::refusal::ErrorCode;
use rutter_core::view::Level;
use rutter_tui_view::{clean, wrap};

use crate::app::App;
use crate::panels::{Picker, Row};

impl App {
    pub fn get_ready(&mut self) {
        let can_trust = !self.options.identity.flags.read_only;
        match self
            .outlook
            .as_ref()
            .filter(|outlook| outlook.needs_trust && can_trust)
            .map(|outlook| outlook.workspace.clone())
            .filter(|workspace| self.asked_to_trust.insert(workspace.clone()))
        {
            Some(workspace) => self
                .call(async move |host| host.open_workspace(&workspace).await, Self::ask_for_trust),
            None => self.check_provider(),
        }
    }

    /// A project is asked about once, unless the user brings it up.
    pub fn ask_for_trust_again(&mut self) {
        self.asked_to_trust.clear();
        self.refresh_outlook_then(Self::get_ready);
    }

    fn ask_for_trust(&mut self, project: WorkspaceInfo) {
        let Some(config) = project.config else { return self.check_provider() };
        let (title, consent) = match config.parts_without_file() {
            Some(parts) => (format!("Trust this project's {parts}?"), "Trust it"),
            None => ("Trust .rutter/config.json?".to_owned(), "Trust it, until it changes"),
        };
        let sections: Vec<_> = config
            .sections(&project.workspace.path)
            .into_iter()
            .map(|(warning, text)| (warning, clean(&text)))
            .collect();
        let (id, hash) = (project.workspace.id, config.hash);
        let trust = Row::new(consent, move |app| {
            let (id, hash) = (id.clone(), hash.clone());
            app.call(
                async move |host| host.trust(&id, hash).await,
                |app, _| {
                    app.refresh_commands();
                    app.refresh_outlook_then(Self::check_provider)
                },
            );
        });
        // Declining comes first, and digits choose nothing, so that nothing typed ahead trusts.
        let picker =
            Picker::menu(title, vec![Row::new("Go on without it", Self::check_provider), trust])
                .needing_enter();
        self.show(picker.on_escape("go on without it", Self::check_provider).with_body(
            move |width, theme| {
                let mut lines = Vec::new();
                for (warning, text) in &sections {
                    lines.extend((!lines.is_empty()).then(Line::default));
                    lines.extend(wrap(Line::styled(*warning, theme.warning), width));
                    lines.push(Line::default());
                    lines.extend(
                        text.lines().flat_map(|line| wrap(Line::styled(line, theme.text), width)),
                    );
                }
                lines
            },
        ));
    }

    fn check_provider(&mut self) {
        match self.outlook.as_ref().and_then(|outlook| outlook.problem.clone()) {
            Some(problem)
                if problem.code == ErrorCode::ProviderNotConfigured && self.session.is_none() =>
            {
                self.connect_provider()
            }
            Some(problem) => self.notice(Level::Error, problem.message),
            None => {}
        }
    }
}
