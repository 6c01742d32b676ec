//! The terminal, for as long as it is ours. Nothing here waits for a reply from it, and nothing is
//! written to it once it has been restored.

mod decoder;
mod external;
mod job;
mod modes;
pub(crate) mod output;
mod reader;
mod sequence;
mod shade;

use std::io::{self, IsTerminal};
use std::{env, mem};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{KeyEvent, MouseEvent};
use ratatui::{Frame, Terminal};

use crate::text::caption;
pub use modes::restore;
use output::{FrameBytes, through_tmux};
use reader::Reader;
pub use shade::Shade;

pub struct Screen {
    terminal: Terminal<CrosstermBackend<FrameBytes>>,
    frame: FrameBytes,
    reader: Reader,
    has_mouse: bool,
    title: Option<String>,
    should_ask_background: bool,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Input {
    /// A press or a repeat.
    Key(KeyEvent),
    /// With `\n` for every line end, but otherwise as it came.
    Paste(String),
    Mouse(MouseEvent),
    /// The screen needs drawing: its size changed, or another program had it.
    Resize,
    Focus(bool),
    /// May come twice: the environment's guess, and then the terminal's answer.
    Background(Shade),
    /// The terminal is gone, or a signal asked the program to end. Every later input is this too.
    Closed,
}

impl Screen {
    /// Takes the terminal. Call it within a tokio runtime. From here on, for the rest of the
    /// process's life, SIGINT, SIGTERM and SIGHUP only arrive as [`Input::Closed`].
    pub fn enter() -> io::Result<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(io::Error::other("the input or the output is not a terminal"));
        }
        tokio::runtime::Handle::try_current().map_err(io::Error::other)?;
        let frame = FrameBytes::default();
        // Signals are heard and `drop` is armed before any mode is set.
        let mut screen = Self {
            terminal: Terminal::new(CrosstermBackend::new(frame.clone()))?,
            frame,
            reader: Reader::new()?,
            has_mouse: false,
            title: None,
            // The Linux console has its own meaning for such codes.
            should_ask_background: env::var("TERM").is_ok_and(|name| name != "linux"),
        };
        modes::enter()?;
        screen.redraw_all()?;
        if let Some(shade) = env::var("COLORFGBG").ok().as_deref().and_then(Shade::of_palette) {
            screen.reader.queue(Input::Background(shade));
        }
        Ok(screen)
    }

    /// Cancel-safe. Nothing wakes it while the terminal is quiet.
    pub async fn next(&mut self) -> Input {
        // Asked only now, so that a start that fails leaves no reply for the shell to read.
        if mem::take(&mut self.should_ask_background) {
            let _ = send("\x1b]11;?\x1b\\");
        }
        let input = self.reader.next().await;
        // Even when it ends at the size it had, a resize may have cut or reflowed what was shown.
        if input == Input::Resize && self.redraw_all().is_err() {
            return Input::Closed;
        }
        input
    }

    /// Sends the cells that changed, as one synchronised update.
    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(render)?;
        send(self.frame.take())
    }

    /// Makes the next [`Self::draw`] clear the screen and send every cell.
    pub fn redraw_all(&mut self) -> io::Result<()> {
        // `Terminal::clear` would ask for the cursor's position and wait.
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    pub fn set_mouse(&mut self, on: bool) -> io::Result<()> {
        self.has_mouse = on;
        send(if on { modes::MOUSE_ON } else { modes::MOUSE_OFF })
    }

    /// Sends nothing when the title is unchanged. The old one comes back on exit.
    pub fn set_title(&mut self, title: &str) {
        let title = caption(title);
        if self.title.as_ref() != Some(&title) {
            let _ = send(format!("\x1b]0;{title}\x07"));
            self.title = Some(title);
        }
    }

    /// Sends codes of the graphics protocol as they are.
    pub fn upload(&mut self, codes: &str) -> io::Result<()> {
        send(codes)
    }

    pub fn bell(&mut self) {
        let _ = send("\x07");
    }

    /// Asks the terminal for a desktop notification. One that has none ignores it.
    pub fn notify(&mut self, text: &str) {
        // A semicolon would start another field, or turn the code into a progress report.
        let text = caption(text).replace(';', ",");
        let name = env::var("TERM").unwrap_or_default();
        let prefers_777 = ["foot", "rxvt"].iter().any(|family| name.starts_with(family))
            || ["VTE_VERSION", "KONSOLE_VERSION"].iter().any(|name| env::var_os(name).is_some());
        let kind = if prefers_777 { "777;notify;Rutter" } else { "9" };
        let code = format!("\x1b]{kind};{text}\x07");
        let _ = send(through_tmux(&code).unwrap_or(code));
    }

    /// Stops the job as Ctrl+Z does, and returns when the shell continues it.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        let stopped = job::stop();
        self.resume()?;
        stopped
    }

    fn resume(&mut self) -> io::Result<()> {
        modes::enter()?;
        self.set_mouse(self.has_mouse)?;
        if let Some(title) = self.title.take() {
            self.set_title(&title);
        }
        self.reader.queue(Input::Resize);
        self.redraw_all()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn send(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    if modes::are_set() { output::send(bytes.as_ref()) } else { Ok(()) }
}
