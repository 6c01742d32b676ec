//! One session that is open in the editor. It takes one thing at a time, so a prompt's receipt is
//! always in hand before the events that follow from it.

mod asks;
mod follow;
mod requests;
mod turn;

pub use requests::Request;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::Client;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{LoadSessionResponse, NewSessionResponse, SessionId};
use rutter_client::{Connection, Frames, Identity};
use rutter_core::id::RequestId;
use rutter_core::protocol::{CreateSession, Frame};
use rutter_core::view::Overview;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use crate::choices::Choices;
use crate::commands::Commands;
use crate::editor::{Abilities, Editor};
use crate::error::Result;
use crate::hosts::{Hosts, Place};
use crate::show::Screen;
use asks::Asks;
use turn::Turn;

/// The least time between two updates of a command's output.
const OUTPUT_INTERVAL: Duration = Duration::from_millis(100);

pub enum Opening {
    New,
    /// With its history.
    Load(SessionId),
    /// The editor has the history already.
    Resume(SessionId),
}

pub struct Session {
    hosts: Arc<Hosts>,
    identity: Identity,
    host: Connection,
    /// `None` once the host is lost. The editor's next request finds or starts another.
    frames: Option<Frames>,
    overview: Overview,
    /// The window of the model that was last asked.
    context_window: Option<u64>,
    editor: Editor,
    screen: Screen,
    choices: Choices,
    commands: Commands,
    asks: Asks,
    /// The editor's prompts that have not been answered. Any after the first steer it.
    turns: Vec<Turn>,
    /// Input that the editor has drawn itself, and must not be shown again.
    own_inputs: HashSet<RequestId>,
}

impl Session {
    /// Also gives the response to the request that opened it.
    pub async fn open(
        hosts: Arc<Hosts>,
        opening: Opening,
        place: Place,
        connection: ConnectionTo<Client>,
        abilities: Abilities,
    ) -> Result<(Self, Value)> {
        let identity = hosts.identity_in(place)?;
        let host = hosts.attach(identity.clone()).await?;
        let id = match &opening {
            Opening::New => create(&host, &identity).await?,
            Opening::Load(id) | Opening::Resume(id) => id.clone(),
        };
        let choices = Choices::fetch(&host, &id.0, None).await?;
        let (modes, options) = (choices.modes(), choices.options());
        let editor = Editor { connection, session: id.clone(), abilities };
        let mut session = Self {
            screen: Screen::new(editor.clone(), choices.outlook.cwd.clone()),
            hosts,
            identity,
            host,
            frames: None,
            overview: Overview::default(),
            context_window: None,
            editor,
            choices,
            commands: Commands::default(),
            asks: Asks::default(),
            turns: Vec::new(),
            own_inputs: HashSet::new(),
        };
        session.follow(matches!(opening, Opening::Load(_)).then_some(0)).await?;
        let response = match opening {
            Opening::New => json!(NewSessionResponse::new(id).modes(modes).config_options(options)),
            // A resume is answered in the same form.
            _ => json!(LoadSessionResponse::new().modes(modes).config_options(options)),
        };
        Ok((session, response))
    }

    pub fn id(&self) -> &SessionId {
        &self.editor.session
    }

    pub async fn serve(mut self, mut requests: UnboundedReceiver<Request>) {
        self.refresh_commands().await;
        let mut output_due = Instant::now();
        loop {
            self.sync_asks();
            tokio::select! {
                request = requests.recv() => match request {
                    Some(request) => self.take(request).await,
                    None => return self.close().await,
                },
                frame = next_frame(&mut self.frames) => match frame {
                    Ok(frame) => self.apply(frame).await,
                    Err(error) => self.lose_host(error),
                },
                (ask, reply) = self.asks.next_reply() => self.settle(ask, reply).await,
                () = turn::any_withdrawn(&self.turns) => self.cancel().await,
                () = sleep_until(output_due), if self.screen.calls.has_unsent_output() => {
                    self.screen.calls.send_output();
                    output_due = Instant::now() + OUTPUT_INTERVAL;
                }
            }
        }
    }
}

/// A session in which no run could start is refused, so that the user hears why before typing.
async fn create(host: &Connection, identity: &Identity) -> Result<SessionId> {
    if let Some(problem) = host.outlook(None).await?.problem {
        return Err(problem.into());
    }
    let workspace = identity.cwd.display().to_string();
    let created = host.create_session(&CreateSession { workspace, ..Default::default() }).await?;
    Ok(created.session.id.to_string().into())
}

async fn next_frame(frames: &mut Option<Frames>) -> Result<Frame> {
    match frames {
        Some(frames) => frames.next().await,
        None => std::future::pending().await,
    }
}
