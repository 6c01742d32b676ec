//! The terminal UI. It is only a projection: the host owns the session, so closing the terminal
//! loses nothing, and any number of terminals stay in step.

mod app;
mod appearance;
mod draw;
mod farewell;
mod flows;
mod mouse;
mod pace;
mod panels;
mod player;
mod subagents;
mod sweep;

use std::io;

use rutter_client::{Identity, Target};
use rutter_tui_input::Screen;

use app::App;
pub use farewell::Farewell;
pub use player::play;

pub struct Options {
    pub target: Target,
    pub identity: Identity,
    pub opening: Opening,
    /// Whether to show the start screen.
    pub banner: bool,
    pub primer: Option<Primer>,
}

/// What a new conversation begins with.
pub struct Primer {
    /// Markdown, shown above it.
    pub note: String,
    /// It waits in the editor.
    pub prompt: String,
}

/// The session to begin with.
#[derive(Clone)]
pub enum Opening {
    New,
    /// By its id, or the start of it.
    Session(String),
    /// This project's most recent.
    Latest,
    /// The user picks one.
    Picker,
}

/// Returns once the user has left and the terminal is restored.
pub async fn run(options: Options) -> io::Result<Farewell> {
    let mut screen = Screen::enter()?;
    let mut app = App::new(options);
    let outcome = app.run(&mut screen).await;
    drop(screen);
    let farewell = app.leave().await;
    outcome.map(|()| farewell)
}
