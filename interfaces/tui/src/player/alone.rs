//! The player with the terminal to itself, for `rutter replay`.

use std::io;

use rutter_client::{Host, Identity};
use rutter_tui_input::{Action, Input, Keymap, Screen};
use tokio::time::{Instant, sleep_until};

use super::{Player, Setting};
use crate::appearance;
use crate::pace::Pace;

/// Opens the read-only player on a session, at an event or else at the start.
pub async fn play(host: &Host, identity: Identity, id: &str, at: Option<u64>) -> io::Result<()> {
    // Viewing needs no configuration, so one that cannot be had is no obstacle.
    let settings = host.outlook(None).await.map(|outlook| outlook.terminal).unwrap_or_default();
    let (keymap, _) = Keymap::new(&settings.keys);
    let mut theme = appearance::theme(&settings.theme, None, &identity.env);
    let mut player = Player::new(host.clone(), id.to_owned(), at.unwrap_or(1), Setting::Alone);
    let mut screen = Screen::enter()?;
    screen.set_mouse(settings.mouse)?;
    screen.set_title("Replay - Rutter");
    let mut pace = Pace::new(Instant::now());
    loop {
        if pace.is_due(Instant::now()) {
            screen.upload(&player.take_uploads())?;
            screen.draw(|frame| player.draw(frame, &theme, &settings, None))?;
            pace.drawn(Instant::now());
        }
        tokio::select! {
            input = screen.next() => match input {
                Input::Key(key) => match keymap.action(&key) {
                    Some(Action::Suspend) => screen.suspend()?,
                    Some(Action::Redraw) => screen.redraw_all()?,
                    action => if player.key(key, action).is_some() {
                        return Ok(());
                    },
                },
                Input::Mouse(event) => player.mouse(event),
                Input::Background(shade) => {
                    theme = appearance::theme(&settings.theme, Some(shade), &identity.env);
                }
                Input::Closed => return Ok(()),
                Input::Paste(_) | Input::Resize | Input::Focus(_) => {}
            },
            () = player.advance() => {}
            () = sleep_until(pace.next_frame()), if pace.is_stale() => {}
        }
        pace.changed();
    }
}
