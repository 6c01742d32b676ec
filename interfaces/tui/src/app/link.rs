//! The connection to the host: making it, calling through it, and making it again.

use std::path::Path;
use std::time::Duration;

use futures_util::future::{AbortHandle, Abortable};
use rutter_client::{Connection, Error, Host};
use rutter_core::protocol::{CommandInfo, Outlook, Sharing};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::view::Level;
use rutter_tui_input::{History, Keymap};
use rutter_tui_view::{clean, plain};

use super::App;
use crate::panels::Waiting;
use crate::{Farewell, Opening};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Leaving never waits longer than this for a host.
const FAREWELL_PATIENCE: Duration = Duration::from_secs(1);

pub enum Link {
    Connecting,
    Attached(Box<Connection>),
    /// The user stopped the host, or it would not start. The next Enter tries again.
    Offline,
}

struct Welcome {
    connection: Connection,
    outlook: Outlook,
    commands: Vec<CommandInfo>,
    history: History,
    was_updated: bool,
}

impl App {
    pub fn host(&self) -> Option<Host> {
        match &self.link {
            Link::Attached(connection) => Some(Host::clone(connection)),
            Link::Connecting | Link::Offline => None,
        }
    }

    pub fn connect(&mut self) {
        self.link = Link::Connecting;
        let (target, identity) = (self.options.target.clone(), self.options.identity.clone());
        let attach = async move {
            let connection = target.connect(identity).await?;
            let (outlook, commands, status) = tokio::try_join!(
                connection.outlook(None),
                connection.commands(None),
                connection.status()
            )?;
            let history = History::open(Some(status.state_folder.join("history.jsonl")));
            let was_updated = note_version(&status.state_folder.join("last-version"));
            Ok(Welcome { connection, outlook, commands: commands.items, history, was_updated })
        };
        self.spawn(attach, |app, welcome: Result<_, Error>| match welcome {
            Ok(welcome) => app.take_welcome(welcome),
            Err(error) => {
                app.link = Link::Offline;
                app.notice(Level::Error, error.to_string());
            }
        });
    }

    /// Calls the host, and hands on whatever comes of it.
    pub fn try_call<T: 'static>(
        &mut self,
        work: impl AsyncFnOnce(Host) -> Result<T, Error> + 'static,
        apply: impl FnOnce(&mut Self, Result<T, Error>) + 'static,
    ) {
        let Some(host) = self.host() else {
            return apply(
                self,
                Err(Error::Launch(
                    "not connected to the host yet; try again in a moment".to_owned(),
                )),
            );
        };
        self.spawn(async move { work(host).await }, |app, result| {
            if result.as_ref().is_err_and(is_link_failure) && matches!(app.link, Link::Attached(_))
            {
                app.connect();
            }
            apply(app, result);
        });
    }

    /// Calls the host. A failure appears in the conversation.
    pub fn call<T: 'static>(
        &mut self,
        work: impl AsyncFnOnce(Host) -> Result<T, Error> + 'static,
        apply: impl FnOnce(&mut Self, T) + 'static,
    ) {
        self.try_call(work, |app, result| app.apply_or_report(result, apply));
    }

    /// Calls the host behind a panel that says so. If the user closes it, the result is dropped.
    pub fn wait_for<T: 'static>(
        &mut self,
        waiting: Waiting,
        work: impl AsyncFnOnce(Host) -> Result<T, Error> + 'static,
        apply: impl FnOnce(&mut Self, Result<T, Error>) + 'static,
    ) {
        self.show(waiting);
        let shown = self.panels_shown;
        self.try_call(work, move |app, result| {
            if app.panels_shown == shown {
                app.close_panel();
                apply(app, result);
            }
        });
    }

    /// Calls the host while the panel that is shown stays. `apply` also gets the panel's selected row.
    pub fn behind_panel<T: 'static>(
        &mut self,
        work: impl AsyncFnOnce(Host) -> Result<T, Error> + 'static,
        apply: impl FnOnce(&mut Self, T, usize) + 'static,
    ) {
        let shown = self.panels_shown;
        self.try_call(work, move |app, result| {
            let selected = app
                .panel
                .as_ref()
                .filter(|_| app.panels_shown == shown)
                .map(|shown| shown.panel.selected());
            if let Some((value, selected)) = result.ok().zip(selected) {
                apply(app, value, selected);
            }
        });
    }

    /// The same as [`Self::wait_for`], for work that hanging up stops.
    pub fn draft<T: 'static>(
        &mut self,
        give_up: impl FnOnce(&mut Self) + 'static,
        work: impl AsyncFnOnce(Host) -> Result<T, Error> + 'static,
        apply: impl FnOnce(&mut Self, Result<T, Error>) + 'static,
    ) {
        let (abort, registration) = AbortHandle::new_pair();
        let waiting = Waiting::new("Building with Rutter").on_escape(move |app| {
            abort.abort();
            give_up(app);
        });
        let cancelled = |_| Refusal::new(ErrorCode::Cancelled, "cancelled");
        self.wait_for(
            waiting,
            async move |host| Abortable::new(work(host), registration).await.map_err(cancelled)?,
            apply,
        );
    }

    pub fn apply_or_report<T>(
        &mut self,
        result: Result<T, Error>,
        apply: impl FnOnce(&mut Self, T),
    ) {
        match result {
            Ok(value) => apply(self, value),
            Err(error) => self.notice(Level::Error, error.to_string()),
        }
    }

    /// After anything that may have changed the model, the mode, the branch or a setting.
    pub fn refresh_outlook(&mut self) {
        self.refresh_outlook_then(|_| {});
    }

    pub fn refresh_outlook_then(&mut self, next: impl FnOnce(&mut Self) + 'static) {
        let (session, asked_for) = (self.session_id(), self.session_id());
        let (agent, chosen) = (self.chosen_agent.clone(), self.chosen_agent.clone());
        self.try_call(
            async move |host| match agent {
                Some(agent) => host.outlook_as(&agent).await,
                None => host.outlook(session.as_deref()).await,
            },
            move |app, outlook| {
                let is_current = app.session_id() == asked_for && app.chosen_agent == chosen;
                if let Some(outlook) = outlook.ok().filter(|_| is_current) {
                    app.take_outlook(outlook);
                    next(app);
                }
            },
        );
    }

    pub(super) fn lose_stream(&mut self, error: Error) {
        self.forget_ask();
        if let Some(session) = &mut self.session {
            session.frames = None;
        }
        match &error {
            _ if !matches!(self.link, Link::Attached(_)) => {}
            Error::HostLost { .. } => self.connect(),
            // Starting another at once would undo the user's `rutter host stop`.
            _ => {
                self.link = Link::Offline;
                self.notice(Level::Warning, error.to_string());
            }
        }
    }

    pub async fn leave(mut self) -> Farewell {
        _ = tokio::time::timeout(FAREWELL_PATIENCE, self.drain_outbox()).await;
        let unsent = self.outbox.iter().map(|outgoing| clean(&outgoing.text())).collect();
        let Link::Attached(connection) = std::mem::replace(&mut self.link, Link::Offline) else {
            return Farewell {
                session: self.session_id().map(Into::into),
                unsent,
                ..Farewell::default()
            };
        };
        let is_shared = self.options.target.sharing == Sharing::Shared;
        let tasks = if is_shared { self.own_tasks().len() } else { 0 };
        let mut farewell = Farewell { unsent, tasks, ..Farewell::default() };
        if let Some(id) = self.session_id() {
            let width = ratatui::crossterm::terminal::size().map_or(80, |(columns, _)| columns);
            let messages =
                tokio::time::timeout(FAREWELL_PATIENCE, connection.messages(&id, None)).await;
            let items = messages.into_iter().flatten().flat_map(|messages| messages.items);
            let blocks = items
                .map(|item| plain(&item, width, &self.theme))
                .filter(|lines| !lines.is_empty());
            farewell.conversation =
                blocks.flat_map(|lines| lines.into_iter().chain([String::new()])).collect();
            let target = &self.options.target;
            farewell.is_running = self.is_working() && is_shared;
            farewell.session = (is_shared || target.db.is_some()).then(|| id.into());
        }
        // An open stream would keep a private host waiting.
        drop(self);
        connection.close().await;
        farewell
    }

    fn take_welcome(
        &mut self,
        Welcome { connection, outlook, commands, history, was_updated }: Welcome,
    ) {
        let is_first = self.outlook.is_none();
        self.player.iter_mut().for_each(|player| player.set_host(Host::clone(&connection)));
        (self.link, self.commands) = (Link::Attached(Box::new(connection)), commands);
        if !is_first {
            self.follow_session();
            return self.send_next();
        }
        self.history = history;
        self.take_outlook(outlook);
        self.show_extensions();
        if was_updated {
            self.notice(
                Level::Info,
                format!("Rutter was updated to {VERSION}. /changelog says what is new."),
            );
        }
        self.update_completion();
        match self.options.opening.clone() {
            Opening::New => self.get_ready(),
            Opening::Session(id) => self.resume(id),
            Opening::Latest => self.resume_latest(),
            Opening::Picker => {
                self.recall_outbox();
                self.pick_session();
            }
        }
        self.send_next();
    }

    fn take_outlook(&mut self, mut outlook: Outlook) {
        self.carried_model.take_if(|_| outlook.model_from_agent && self.session.is_none());
        if let Some(address) = self.carried_model.clone().filter(|_| self.session.is_none()) {
            outlook.address = Some(address);
        }
        let keys = &outlook.terminal.keys;
        if self.outlook.as_ref().is_none_or(|known| known.terminal.keys != *keys) {
            let (keymap, warnings) = Keymap::new(keys);
            self.keymap = keymap;
            warnings.into_iter().for_each(|warning| self.notice(Level::Warning, warning));
        }
        self.outlook = Some(outlook);
        self.restyle();
    }
}

/// A host that has been replaced does not know this client.
pub(super) fn is_link_failure(error: &Error) -> bool {
    error.is_host_gone() || error.code() == Some(ErrorCode::Unauthorized)
}

/// Whether another version ran last. A first run is no update.
fn note_version(path: &Path) -> bool {
    let last = std::fs::read_to_string(path).ok();
    if last.as_deref() == Some(VERSION) {
        return false;
    }
    // At worst, the news is told again.
    _ = std::fs::write(path, VERSION);
    last.is_some()
}
