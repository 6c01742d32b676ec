//! Moving between sessions, and leaving.

use std::cmp::Reverse;
use std::path::Path;

use rutter_client::{Error, Host, SessionQuery};
use rutter_core::model::ModelAddress;
use rutter_core::protocol::{Cancel, CreateSession, Sharing};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::head;
use rutter_core::time::Timestamp;
use rutter_core::view::{Level, SessionSummary, Status};

use crate::app::App;
use crate::panels::{Picker, Row};

const NO_SESSIONS: &str = "This project has no sessions yet.";
const SESSIONS_LISTED: usize = 200;

impl App {
    /// The new session keeps the model, which may not be the default.
    pub fn clear(&mut self) {
        // As the session's own choice, an agent's model would outlast that agent.
        let own = self.outlook.as_ref().filter(|outlook| !outlook.model_from_agent);
        let address = own.and_then(|outlook| outlook.address.clone());
        // An address that only the old session remembered has no name to ask for it by.
        let has_flag = self.options.identity.flags.base_url.is_some();
        self.carried_model =
            address.filter(|address| has_flag || address.provider != ModelAddress::CUSTOM);
        self.chosen_agent =
            self.outlook.as_ref().and_then(|outlook| Some(outlook.agent.as_ref()?.id.clone()));
        let Some(SessionSummary { preset, sandbox, effort, .. }) =
            self.session.as_ref().map(|open| open.overview.session.clone()).filter(has_choices)
        else {
            self.recall_outbox();
            return self.switch_session(None);
        };
        // Only a session can hold these, and a narrowed one must not give way to a wider.
        let request = CreateSession { preset, sandbox, effort, ..self.new_session() };
        self.open_session(async move |host| Ok(host.create_session(&request).await?.session.id));
    }

    pub fn resume(&mut self, id: String) {
        self.open_session(async move |host| Ok(host.session(&id).await?.session.id));
    }

    pub fn resume_latest(&mut self) {
        let cwd = self.options.identity.cwd.clone();
        self.open_session(async move |host| {
            let latest = sessions_in(&host, &cwd, 1).await?.pop();
            Ok(latest.ok_or_else(|| Refusal::new(ErrorCode::NotFound, NO_SESSIONS))?.id)
        });
    }

    pub fn pick_session(&mut self) {
        let (cwd, open) = (self.options.identity.cwd.clone(), self.session_id());
        self.call(
            async move |host| sessions_near(&host, &cwd, open.as_deref()).await,
            |app, mut sessions| {
                sessions.sort_by_key(|session| Reverse(session.updated_at));
                if sessions.is_empty() {
                    app.notice(Level::Info, NO_SESSIONS);
                    return app.get_ready();
                }
                let open = app.session_id();
                let rows = sessions.iter().map(|session| {
                    let id = session.id.to_string();
                    let is_open = open.as_ref() == Some(&id);
                    session_row(session, move |app| app.resume(id.clone())).current(is_open)
                });
                app.show(Picker::list("Sessions in this project", rows.collect()));
            },
        );
    }

    /// Mid-run, it asks what should become of the run.
    pub fn exit(&mut self) {
        let Some(id) = self.session_id().filter(|_| {
            (self.is_working() || self.has_working_subagents())
                && !self.options.identity.flags.read_only
        }) else {
            return self.quit_minding_tasks();
        };
        let stop = Row::new("Stop it, and leave", move |app| {
            let id = id.clone();
            app.try_call(
                async move |host| host.cancel(&id, &Cancel::default()).await,
                |app, _| {
                    app.session.iter_mut().for_each(|session| session.overview.run = None);
                    app.quit_minding_tasks();
                },
            );
        });
        let detach = (self.options.target.sharing == Sharing::Shared)
            .then(|| Row::new("Leave it running", App::quit));
        self.show(Picker::menu(
            if self.is_working() { "A run is in progress" } else { "Subagents are at work" },
            detach.into_iter().chain([stop, Row::new("Stay", |_| {})]).collect(),
        ));
    }
}

/// The relatives of the open session, which may live in worktrees, and then the project's others.
pub(super) async fn sessions_near(
    host: &Host,
    folder: &Path,
    open: Option<&str>,
) -> Result<Vec<SessionSummary>, Error> {
    let family = match open {
        Some(id) => host.family(id).await?.items,
        None => Vec::new(),
    };
    let mut sessions: Vec<_> = family.into_iter().map(|relative| relative.session).collect();
    let mut others = sessions_in(host, folder, SESSIONS_LISTED).await?;
    others.retain(|other| sessions.iter().all(|relative| relative.id != other.id));
    sessions.extend(others);
    Ok(sessions)
}

async fn sessions_in(
    host: &Host,
    folder: &Path,
    limit: usize,
) -> Result<Vec<SessionSummary>, Error> {
    Ok(host
        .sessions(&SessionQuery { workspace: Some(folder), limit: Some(limit), cursor: None })
        .await?
        .items)
}

pub(super) fn session_row(session: &SessionSummary, choose: impl Fn(&mut App) + 'static) -> Row {
    let origin = match &session.forked_from {
        Some(origin) => {
            format!("fork of {} at {}", head(origin.session_id.as_str(), 8), origin.seq)
        }
        None if session.imported => "imported".to_owned(),
        None => String::new(),
    };
    let age = age(session.updated_at, jiff::Timestamp::now().into());
    let detail = [&age, state(session), head(session.id.as_str(), 8), &origin];
    let detail = detail.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
    Row::new(session.title.as_deref().unwrap_or("Untitled"), choose).detail(&detail)
}

fn state(session: &SessionSummary) -> &'static str {
    match session.status {
        Status::Queued | Status::Running => "running",
        Status::AwaitingInput => "waiting for you",
        Status::Interrupted => "interrupted",
        Status::Error => "failed",
        Status::Idle | Status::Unknown => "",
    }
}

pub(super) fn age(moment: Timestamp, now: Timestamp) -> String {
    match now.millis_since(moment) / 60_000 {
        0 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..2_880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1_440),
    }
}

fn has_choices(session: &SessionSummary) -> bool {
    session.preset.is_some() || session.sandbox.is_some() || session.effort.is_some()
}
