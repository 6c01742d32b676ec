//! The state of the screen, and the loop that keeps it current. Nothing here waits on the host:
//! calls run beside the loop, and come back as changes to apply.

mod activity;
mod asks;
mod completion;
mod goal_hold;
mod keys;
mod link;
mod outbox;
mod review;
mod session;

pub use activity::{Activity, Quiet};
pub use completion::Completion;
pub use link::Link;
pub use outbox::{Outgoing, new_request_id};
pub use session::OpenSession;

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use rutter_client::Error;
use rutter_core::event::SubagentStatus;
use rutter_core::id::{AskId, TaskId};
use rutter_core::message::Image;
use rutter_core::model::ModelAddress;
use rutter_core::protocol::{CommandInfo, Frame, Outlook};
use rutter_core::text::printable;
use rutter_core::view::{Level, RunView, Status};
use rutter_tui_input::{Editor, History, Input, Keymap, Screen, Shade};
use rutter_tui_view::{Note, Theme, Transcript};
use tokio::time::{Instant, sleep_until};

use crate::pace::Pace;
use crate::panels::Panel;
use crate::player::Player;
use crate::sweep::Sweep;
use crate::{Opening, Options, appearance, draw, subagents};

/// How often spinners and clocks move while a run works.
const TICK: Duration = Duration::from_millis(100);

/// A change to make to the app, once whatever it waited for is there.
pub type Apply = Box<dyn FnOnce(&mut App)>;

pub struct App {
    pub options: Options,
    pub link: Link,
    /// Absent until the host has answered.
    pub outlook: Option<Outlook>,
    pub commands: Vec<CommandInfo>,
    /// Absent until the first prompt, so that looking in leaves no empty session behind.
    pub session: Option<OpenSession>,
    pub transcript: Transcript,
    pub activity: Activity,
    pub editor: Editor,
    pub history: History,
    pub attachments: Vec<Image>,
    pub completion: Completion,
    pub keymap: Keymap,
    pub theme: Theme,
    /// A hint that lasts until the next key.
    pub flash: Option<String>,
    pub panel: Option<Shown>,
    pub sweep: Option<Sweep>,
    /// While it is open, it has the screen and the keys.
    pub player: Option<Player>,
    /// The tree of subagents, while it has the keys.
    pub browser: Option<subagents::Browser>,
    pub outbox: VecDeque<Outgoing>,
    /// Counts panels, so that an answer for one that has been closed is dropped.
    panels_shown: u64,
    /// What this screen has just answered, and the host has not yet withdrawn.
    answered: Option<AskId>,
    /// Later than now just after another screen has answered what this one was showing.
    next_ask: Instant,
    /// The model that `/clear` carries into the session that is yet to be made.
    pub carried_model: Option<ModelAddress>,
    /// The agent of that session, if the user has chosen one.
    pub chosen_agent: Option<String>,
    /// The running tasks of sessions that this screen has left, each with its session.
    pub tasks_elsewhere: Vec<(String, TaskId)>,
    pub asked_to_trust: BTreeSet<PathBuf>,
    /// `--agent`, until it has been given to the session that `rutter resume` opens.
    agent_flag: Option<String>,
    /// Holds the outbox while a session is being looked up, so that nothing goes to the wrong one.
    is_opening: bool,
    is_sending: bool,
    goal_hold: goal_hold::GoalHold,
    is_fetching_older: bool,
    background: FuturesUnordered<LocalBoxFuture<'static, Apply>>,
    terminal: TerminalState,
    last_key: Instant,
    is_leaving: bool,
}

pub struct Shown {
    pub panel: Box<dyn Panel>,
    /// The approval or question that it is for, whose end closes it.
    ask: Option<AskId>,
    /// The screen's row of its first line, as last drawn.
    pub top: u16,
}

/// What the terminal has said about itself, and what it is yet to be told.
#[derive(Default)]
struct TerminalState {
    background: Option<Shade>,
    has_focus: Option<bool>,
    has_mouse: bool,
    title: String,
    notification: Option<String>,
}

impl App {
    pub fn new(options: Options) -> Self {
        let mut app = Self {
            theme: appearance::theme("auto", None, &options.identity.env),
            agent_flag: options
                .identity
                .flags
                .agent
                .clone()
                .filter(|_| !matches!(options.opening, Opening::New)),
            options,
            link: Link::Connecting,
            outlook: None,
            commands: Vec::new(),
            session: None,
            transcript: Transcript::default(),
            activity: Activity::default(),
            editor: Editor::default(),
            history: History::open(None),
            attachments: Vec::new(),
            completion: Completion::default(),
            keymap: Keymap::default(),
            flash: None,
            panel: None,
            sweep: None,
            player: None,
            browser: None,
            outbox: VecDeque::new(),
            panels_shown: 0,
            answered: None,
            next_ask: Instant::now(),
            carried_model: None,
            chosen_agent: None,
            tasks_elsewhere: Vec::new(),
            asked_to_trust: BTreeSet::new(),
            is_opening: false,
            is_sending: false,
            goal_hold: goal_hold::GoalHold::default(),
            is_fetching_older: false,
            background: FuturesUnordered::new(),
            terminal: TerminalState::default(),
            last_key: Instant::now(),
            is_leaving: false,
        };
        app.show_start_screen();
        app.connect();
        app
    }

    pub async fn run(&mut self, screen: &mut Screen) -> io::Result<()> {
        let mut pace = Pace::new(Instant::now());
        while !self.is_leaving {
            let ask_due = self.show_due_ask();
            self.tend_goal_hold();
            let task_clock = self.tend_tasks();
            if pace.is_due(Instant::now()) {
                self.tell_terminal(screen)?;
                screen.draw(|frame| draw::screen(frame, self))?;
                self.fetch_what_came_into_view();
                self.fetch_older_of_child();
                pace.drawn(Instant::now());
            }
            let next_frame = pace.next_frame();
            let is_moving = self.status() == Status::Running
                || self.subagents().iter().any(|row| row.status == SubagentStatus::Running);
            let tick = (is_moving && self.player.is_none()).then(|| next_frame + TICK);
            let wake = [pace.is_stale().then_some(next_frame), tick, ask_due, task_clock]
                .into_iter()
                .flatten()
                .min();
            tokio::select! {
                input = screen.next() => {
                    if matches!(input, Input::Key(_)) {
                        pace.typed();
                    }
                    self.take_input(input, screen).await?;
                }
                frame = next_frame_of(&mut self.session) => match frame {
                    Ok(Frame::Ping) => continue,
                    Ok(frame) => self.take_frame(frame),
                    Err(error) => self.lose_stream(error),
                },
                frame = subagents::next_frame(&mut self.browser) => self.take_child_frame(frame),
                () = advance(&mut self.player) => {}
                Some(apply) = self.background.next() => apply(self),
                () = sleep_until(wake.unwrap_or(next_frame)), if wake.is_some() => {}
            }
            pace.changed();
        }
        Ok(())
    }

    /// Runs `work` beside the loop, and then `apply` with its result.
    pub fn spawn<T>(
        &mut self,
        work: impl Future<Output = T> + 'static,
        apply: impl FnOnce(&mut Self, T) + 'static,
    ) where
        T: 'static,
    {
        self.background.push(Box::pin(async move {
            let result = work.await;
            Box::new(move |app: &mut Self| apply(app, result)) as Apply
        }));
    }

    pub fn show(&mut self, panel: impl Panel + 'static) {
        self.panels_shown += 1;
        self.panel = Some(Shown { panel: Box::new(panel), ask: None, top: 0 });
    }

    pub fn close_panel(&mut self) {
        self.panels_shown += 1;
        self.panel = None;
    }

    /// Adds a line to the conversation, on this screen alone.
    pub fn notice(&mut self, level: Level, text: impl Into<String>) {
        self.transcript.note(Note::Notice(level, text.into()));
        self.transcript.scroll_to_end();
    }

    pub fn flash(&mut self, text: impl Into<String>) {
        self.flash = Some(text.into());
    }

    pub fn quit(&mut self) {
        self.is_leaving = true;
    }

    pub fn session_id(&self) -> Option<String> {
        self.session.as_ref().map(|session| session.id.clone())
    }

    pub fn run_view(&self) -> Option<&RunView> {
        self.session.as_ref()?.overview.run.as_ref()
    }

    pub fn status(&self) -> Status {
        self.session.as_ref().map_or(Status::Idle, |session| session.overview.session.status)
    }

    /// Whether a run is going on, rather than over or waiting to be continued.
    pub fn is_working(&self) -> bool {
        self.run_view().is_some_and(|run| run.status != Status::Interrupted)
    }

    fn restyle(&mut self) {
        let setting = self.outlook.as_ref().map_or("auto", |outlook| &outlook.terminal.theme);
        self.theme =
            appearance::theme(setting, self.terminal.background, &self.options.identity.env);
    }

    fn tell_terminal(&mut self, screen: &mut Screen) -> io::Result<()> {
        let Some(settings) = self.outlook.as_ref().map(|outlook| &outlook.terminal) else {
            return Ok(());
        };
        if std::mem::replace(&mut self.terminal.has_mouse, settings.mouse) != settings.mouse {
            screen.set_mouse(settings.mouse)?;
        }
        screen.upload(&self.transcript.take_uploads())?;
        screen.upload(&self.player.as_mut().map(Player::take_uploads).unwrap_or_default())?;
        match (self.terminal.notification.take(), settings.notify.as_str()) {
            (Some(_), "bell") => screen.bell(),
            (Some(text), "desktop") => screen.notify(&text),
            _ => {}
        }
        let name =
            self.session.as_ref().and_then(|session| session.overview.session.title.as_deref());
        let title = name
            .map_or_else(|| "Rutter".to_owned(), |name| format!("{} - Rutter", printable(name)));
        if title != self.terminal.title {
            screen.set_title(&title);
            self.terminal.title = title;
        }
        Ok(())
    }
}

async fn advance(player: &mut Option<Player>) {
    match player {
        Some(player) => player.advance().await,
        None => std::future::pending().await,
    }
}

async fn next_frame_of(session: &mut Option<OpenSession>) -> Result<Frame, Error> {
    match session.as_mut().and_then(|session| session.frames.as_mut()) {
        Some(frames) => frames.next().await,
        None => std::future::pending().await,
    }
}
