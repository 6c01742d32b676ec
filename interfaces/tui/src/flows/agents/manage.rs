//! The agents that are saved in `.agents/agents`: listing, trying and deleting them.

use ratatui::text::Line;
use rutter_core::protocol::{AgentDefinition, AgentMode, AgentScope, AgentState};
use rutter_core::view::Level;
use rutter_tui_view::{clean, wrap};

use super::editor::Form;
use crate::app::App;
use crate::panels::{Picker, Row};

pub fn scope_name(scope: AgentScope) -> &'static str {
    match scope {
        AgentScope::Project => "project",
        AgentScope::Global => "global",
    }
}

/// Why it is not in use, if it is not.
fn obstacle(agent: &AgentDefinition) -> Option<String> {
    let detail = agent.detail.as_deref();
    Some(match agent.state {
        AgentState::Live => return None,
        AgentState::Untrusted => "It loads once you trust this project.".to_owned(),
        AgentState::Overridden => {
            format!("It is overridden by {}.", detail.unwrap_or("another agent"))
        }
        AgentState::Broken => format!("It is broken: {}.", detail.unwrap_or_default()),
    })
}

impl App {
    pub(super) fn manage_agents(&mut self) {
        self.with_saved_agents(|app, agents| {
            if agents.is_empty() {
                return app
                    .flash("No agent is saved in .agents/agents yet. /agents new makes one.");
            }
            let rows = agents.into_iter().map(|agent| {
                let description = agent.values.as_ref().map(|values| values.description.clone());
                let detail = obstacle(&agent).or(description).unwrap_or_default();
                let label = format!("{} ({})", agent.id, scope_name(agent.scope));
                Row::new(label, move |app| app.offer_agent_actions("Agent", agent.clone()))
                    .detail(&detail)
            });
            app.show(Picker::list("Saved agents", rows.collect()));
        });
    }

    /// `which` is an id, and then perhaps `project` or `global`.
    pub(super) fn with_saved_agent(&mut self, which: &str, next: fn(&mut Self, AgentDefinition)) {
        let which = which.to_lowercase();
        self.with_saved_agents(move |app, agents| {
            let (id, scope) = which.split_once(' ').unwrap_or((&which, ""));
            let is_wanted = |agent: &AgentDefinition| {
                agent.id == id && ["", scope_name(agent.scope)].contains(&scope.trim())
            };
            match agents.into_iter().find(is_wanted) {
                Some(agent) => next(app, agent),
                None => {
                    app.flash(format!("No agent {which} is in .agents/agents; see /agents manage"))
                }
            }
        });
    }

    pub(super) fn edit_saved_agent(&mut self, agent: AgentDefinition) {
        match agent.values.clone() {
            Some(values) => self.edit_agent(Form::of_saved(agent.id, values), 0),
            None => {
                let problem = obstacle(&agent).unwrap_or_default();
                self.notice(
                    Level::Error,
                    format!("{problem} Mend {} itself.", agent.path.display()),
                );
            }
        }
    }

    pub(super) fn confirm_deleting_agent(&mut self, agent: AgentDefinition) {
        let title = format!("Delete {}?", agent.path.display());
        let delete = Row::new("Yes, delete the file", move |app| {
            let (session, id, scope) = (app.session_id(), agent.id.clone(), agent.scope);
            app.call(
                async move |host| host.delete_agent(session.as_deref(), &id, scope).await,
                |app, deleted| {
                    app.notice(Level::Info, format!("Deleted the agent {}.", deleted.agent.id));
                    app.refresh_outlook();
                },
            );
        });
        self.show(Picker::menu(title, vec![Row::new("No", |_| {}), delete]));
    }

    pub(super) fn offer_agent_actions(&mut self, heading: &str, agent: AgentDefinition) {
        let action = |label, act: fn(&mut Self, AgentDefinition)| {
            let agent = agent.clone();
            Row::new(label, move |app| act(app, agent.clone()))
        };
        let mode = agent.values.as_ref().and_then(|values| values.mode);
        let mut rows = match agent.state {
            AgentState::Live if mode != Some(AgentMode::Subagent) => vec![
                action("Try it in a new session", |app, agent| {
                    app.clear();
                    app.choose_agent(&agent.id);
                }),
                action("Use it in this session", |app, agent| app.choose_agent(&agent.id)),
            ],
            AgentState::Untrusted => {
                vec![Row::new("Trust this project", |app| app.ask_for_trust_again())]
            }
            _ => Vec::new(),
        };
        rows.extend([
            action("Edit", Self::edit_saved_agent),
            action("Delete", Self::confirm_deleting_agent),
        ]);
        let (path, obstacle) = (agent.path.display().to_string(), obstacle(&agent));
        self.show(Picker::menu(format!("{heading} {}", agent.id), rows).with_body(
            move |width, theme| {
                let warning = obstacle.iter().map(|text| Line::styled(clean(text), theme.warning));
                let lines = [Line::styled(clean(&path), theme.dim)].into_iter().chain(warning);
                lines.flat_map(|line| wrap(line, width)).collect()
            },
        ));
    }

    fn with_saved_agents(&mut self, next: impl FnOnce(&mut Self, Vec<AgentDefinition>) + 'static) {
        let session = self.session_id();
        self.call(
            async move |host| host.agent_definitions(session.as_deref()).await,
            |app, saved| next(app, saved.items),
        );
    }
}
