//! Sends what the user submits, one at a time and in order. What a lost host did not take is sent
//! again, and what is refused goes back to the editor.

use futures_util::StreamExt;
use rutter_client::{Error, Host};
use rutter_core::event::Delivery;
use rutter_core::id::{RequestId, SessionId};
use rutter_core::message::Image;
use rutter_core::protocol::{Continue, CreateSession, Prompt, RunCommand, RunShell};
use rutter_core::refusal::ErrorCode;
use rutter_core::view::Level;
use rutter_tui_view::Note;

use super::link::is_link_failure;
use super::{App, Link};
use crate::flows::AgentWish;

#[derive(Clone)]
pub enum Outgoing {
    Prompt { prompt: Prompt, images: Vec<Image> },
    Command(RunCommand),
    Shell(String),
    Agent(AgentWish),
    Continue,
}

/// The session that it went to, which is kept even if the rest failed, and any text to show.
type Sent = (Option<String>, Result<Option<String>, Error>);

/// Commands that are no reason to make a session.
const SESSIONLESS: [&str; 6] = ["agents", "mcps", "memory", "reload", "skills", "tools"];

impl Outgoing {
    pub fn prompt(text: String, images: Vec<Image>, delivery: Delivery) -> Self {
        let attachments = images.iter().map(|image| image.hash.clone()).collect();
        Self::Prompt {
            prompt: Prompt { delivery, attachments, ..Prompt::new(new_request_id(), text) },
            images,
        }
    }

    pub fn command(name: &str, args: &str) -> Self {
        Self::Command(RunCommand {
            request_id: new_request_id(),
            name: name.to_owned(),
            args: args.to_owned(),
        })
    }

    /// As the user would type it.
    pub fn text(&self) -> String {
        match self {
            Self::Prompt { prompt, .. } => prompt.text.clone(),
            Self::Command(command) => {
                format!("/{} {}", command.name, command.args).trim_end().to_owned()
            }
            Self::Shell(command) => format!("!{command}"),
            Self::Agent(AgentWish::Named(name)) => format!("/agent:{name}"),
            Self::Continue | Self::Agent(AgentWish::Next) => String::new(),
        }
    }

    async fn send(self, host: Host, session: Option<String>, new_session: CreateSession) -> Sent {
        let chosen = new_session.agent.clone();
        let create = async |prompt| {
            let request = CreateSession { prompt, ..new_session };
            host.create_session(&request).await.map(|created| created.session.id.to_string())
        };
        let id = match (session, &self) {
            (Some(id), _) => Ok(id),
            (None, Self::Command(command)) if SESSIONLESS.contains(&command.name.as_str()) => {
                return (None, host.run_command(None, command).await.map(|result| result.text));
            }
            (None, Self::Agent(wish)) => {
                return (None, wish.clone().grant(&host, None, chosen).await.map(Some));
            }
            // Together, so that a refused prompt leaves no session. Sending it again is harmless.
            (None, Self::Prompt { prompt, .. }) => create(Some(prompt.clone())).await,
            (None, _) => create(None).await,
        };
        let id = match id {
            Ok(id) => id,
            Err(error) => return (None, Err(error)),
        };
        let outcome = match self {
            Self::Prompt { prompt, .. } => host.prompt(&id, &prompt).await.map(|_| None),
            Self::Command(command) => {
                host.run_command(Some(&id), &command).await.map(|result| result.text)
            }
            Self::Shell(command) => host.run_shell(&id, &RunShell { command }).await.map(|_| None),
            Self::Agent(wish) => wish.grant(&host, Some(&id), None).await.map(Some),
            Self::Continue => host.continue_session(&id, &Continue::default()).await.map(|_| None),
        };
        (Some(id), outcome)
    }
}

impl App {
    pub fn send(&mut self, outgoing: Outgoing) {
        self.outbox.push_back(outgoing);
        self.transcript.scroll_to_end();
        self.send_next();
    }

    pub(super) fn send_next(&mut self) {
        let (Some(host), Some(next), false) =
            (self.host(), self.outbox.front().cloned(), self.is_sending || self.is_opening)
        else {
            return;
        };
        self.is_sending = true;
        let new_session = self.new_session();
        let was_new = self.session.is_none();
        self.spawn(
            next.send(host, self.session_id(), new_session),
            move |app, (session, outcome)| {
                app.is_sending = false;
                if let Some(id) = session.filter(|_| was_new && app.session.is_none()) {
                    app.adopt_session(id);
                }
                app.take_outcome(outcome);
                app.send_next();
            },
        );
    }

    pub fn new_session(&self) -> CreateSession {
        CreateSession {
            workspace: self.options.identity.cwd.display().to_string(),
            model: self
                .carried_model
                .as_ref()
                .map(|address| format!("{}/{}", address.provider, address.model)),
            agent: self.chosen_agent.clone(),
            ..CreateSession::default()
        }
    }

    /// Looks a session up, holding whatever is typed meanwhile until it is known where that goes.
    pub fn open_session(
        &mut self,
        find: impl AsyncFnOnce(Host) -> Result<SessionId, Error> + 'static,
    ) {
        if self.session.is_some() {
            self.recall_outbox();
        }
        self.is_opening = true;
        self.try_call(find, |app, found| {
            app.is_opening = false;
            match found {
                Ok(id) => {
                    app.switch_session(Some(id.to_string()));
                    let flag = app.agent_flag.take().map(AgentWish::Named);
                    flag.into_iter().for_each(|wish| app.outbox.push_front(Outgoing::Agent(wish)));
                }
                Err(error) => {
                    app.recall_outbox();
                    app.notice(Level::Error, error.to_string());
                }
            }
            app.refresh_outlook_then(Self::get_ready);
            app.send_next();
        });
    }

    /// Returns to the editor what was meant for another session than it would now go to.
    pub fn recall_outbox(&mut self) {
        let in_flight = usize::from(self.is_sending);
        for outgoing in self.outbox.split_off(in_flight).into_iter().rev() {
            self.restore_outgoing(outgoing);
        }
    }

    pub(super) async fn drain_outbox(&mut self) {
        while !self.outbox.is_empty()
            && let Some(apply) = self.background.next().await
        {
            apply(self);
        }
    }

    fn restore_outgoing(&mut self, outgoing: Outgoing) {
        let text = outgoing.text();
        self.restore_draft(
            &text,
            if let Outgoing::Prompt { images, .. } = outgoing { images } else { Vec::new() },
        );
    }

    /// Puts text in the editor, ahead of anything typed since.
    pub fn restore_draft(&mut self, text: &str, images: Vec<Image>) {
        let draft = [text, &self.editor.text()]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        self.editor.set_text(&draft);
        self.attachments.extend(images);
    }

    fn take_outcome(&mut self, outcome: Result<Option<String>, Error>) {
        if outcome.as_ref().is_err_and(is_link_failure) {
            if matches!(self.link, Link::Attached(_)) {
                self.connect();
            }
            // A command has no id, so the host could not tell a second try from a second wish.
            if !matches!(self.outbox.front(), Some(Outgoing::Shell(_))) {
                return;
            }
        }
        let Some(sent) = self.outbox.pop_front() else { return };
        match outcome {
            Ok(Some(id)) if matches!(sent, Outgoing::Agent(_)) => self.take_agent(id),
            Ok(text) => {
                if let (Some(text), Outgoing::Command(command)) = (text, &sent) {
                    // Headed, so that it is not taken for the model's answer.
                    self.transcript
                        .note(Note::Markdown(format!("### /{}\n\n{text}", command.name)));
                }
                if matches!(sent, Outgoing::Command(_)) {
                    self.refresh_outlook();
                }
            }
            Err(error) => {
                // What was typed for that agent must not run under another.
                if matches!(sent, Outgoing::Agent(_)) {
                    self.recall_outbox();
                } else {
                    self.restore_outgoing(sent);
                }
                self.notice(Level::Error, error.to_string());
                if error.code() == Some(ErrorCode::ProviderNotConfigured) && self.panel.is_none() {
                    self.connect_provider();
                }
            }
        }
    }
}

pub fn new_request_id() -> RequestId {
    uuid::Uuid::new_v4().to_string().into()
}
