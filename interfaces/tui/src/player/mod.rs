//! The read-only player: a session as it stood after any one of its events. It only ever reads.

mod alone;
mod calls;
mod changes;
mod context;
mod conversation;
mod draw;
mod fetch;
mod hints;
mod keys;
mod list;
mod pending;
mod position;

pub use alone::play;

use std::ops::Range;

use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use ratatui::layout::Rect;
use rutter_client::Host;
use rutter_core::protocol::Stride;

use self::calls::CallsView;
use self::changes::ChangesView;
use self::context::ContextView;
use self::conversation::Conversation;
use self::fetch::Source;
use self::position::{Arrival, Position};
use crate::panels::Pager;

pub struct Player {
    source: Source,
    setting: Setting,
    position: Position,
    view: View,
    conversation: Conversation,
    context: ContextView,
    changes: ChangesView,
    calls: CallsView,
    /// The list of keys, while it is shown.
    help: Option<Pager>,
    /// The digits so far of an event to go to.
    typed: String,
    /// A remark that lasts until the next key.
    flash: Option<String>,
    copying: FuturesUnordered<LocalBoxFuture<'static, String>>,
    targets: Targets,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// Nothing but the player is on the screen.
    Alone,
    /// Over the open session, which can be forked or rewound at the event that is shown.
    InSession,
}

/// What the user left the player for.
pub enum Exit {
    Leave,
    Fork(u64),
    Rewind(u64),
}

#[derive(Clone, Copy, PartialEq)]
enum View {
    Transcript,
    Context,
    Changes,
    Calls,
}

/// Where the last frame put what can be clicked.
#[derive(Default)]
struct Targets {
    bar: Rect,
    tabs_row: u16,
    tabs: Vec<(Range<u16>, View)>,
    page_rows: usize,
}

impl View {
    const ALL: [Self; 4] = [Self::Transcript, Self::Context, Self::Changes, Self::Calls];

    fn name(self) -> &'static str {
        match self {
            Self::Transcript => "Transcript",
            Self::Context => "Context",
            Self::Changes => "Changes",
            Self::Calls => "Calls",
        }
    }
}

impl Player {
    /// `at` is held within the session, so `u64::MAX` is its end.
    pub fn new(host: Host, id: String, at: u64, setting: Setting) -> Self {
        let mut player = Self {
            source: Source { host, id },
            setting,
            position: Position::default(),
            view: View::Transcript,
            conversation: Conversation::default(),
            context: ContextView::default(),
            changes: ChangesView::default(),
            calls: CallsView::default(),
            help: None,
            typed: String::new(),
            flash: None,
            copying: FuturesUnordered::new(),
            targets: Targets::default(),
        };
        player.position.go_to(at);
        player.fetch_what_is_wanted();
        player
    }

    /// For when the host has been replaced.
    pub fn set_host(&mut self, host: Host) {
        self.source.host = host;
    }

    /// What the terminal must be sent before the next frame.
    pub fn take_uploads(&mut self) -> String {
        self.conversation.transcript.take_uploads()
    }

    /// Returns once there is something new to draw, and so never while it is idle. Safe to cancel.
    pub async fn advance(&mut self) {
        self.fetch_what_is_wanted();
        tokio::select! {
            arrival = self.position.arrive(&self.source) => self.take(arrival),
            outcome = self.conversation.arrive() => {
                self.flash = outcome.err().map(|error| error.to_string()).or(self.flash.take());
            }
            () = self.context.arrive() => {}
            () = self.changes.arrive() => {}
            () = self.calls.arrive() => {}
            Some(report) = self.copying.next() => self.flash = Some(report),
        }
    }

    /// Only the view that is shown costs any requests.
    fn fetch_what_is_wanted(&mut self) {
        self.position.send(&self.source);
        let Some(moment) = self.position.moment() else { return };
        match self.view {
            View::Transcript => self.conversation.fetch(&self.source),
            View::Context => self.context.fetch(&self.source, moment),
            View::Changes => self.changes.fetch(&self.source, moment),
            View::Calls => self.calls.fetch(&self.source, moment),
        }
    }

    fn take(&mut self, arrival: Arrival) {
        let (seek, moment) = match (arrival, self.position.moment()) {
            (Ok(seek), Some(moment)) => (seek, moment),
            (Ok(_), None) => return,
            (Err(error), _) => return self.flash = Some(error.to_string()),
        };
        self.conversation.show(moment);
        self.calls.follow_position();
        match seek.step {
            Some(stride) if !moment.found => {
                let way = if seek.back { "earlier" } else { "later" };
                self.flash = Some(format!("There is no {way} {}.", keys::stride_name(stride)));
            }
            Some(Stride::Edit) => self.changes.select_latest(),
            _ => {}
        }
    }
}
