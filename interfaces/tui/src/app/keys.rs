//! Routes input: a panel has it first, then completion, then bound keys, and the editor last.

use std::io;

use ratatui::crossterm::event::{KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use rutter_core::event::Delivery;
use rutter_core::view::Level;
use rutter_tui_input::{Action, Editor, Input, Screen};
use tokio::time::Instant;

use super::completion::Accepted;
use super::{App, Outgoing};
use crate::flows::AgentWish;
use crate::mouse;
use crate::panels::{Find, Outcome};
use crate::sweep::Sweep;

const LEAVE_HINT: &str = "Press it again to leave.";
const REWIND_HINT: &str = "Press it again to rewind.";

impl App {
    pub(super) async fn take_input(&mut self, input: Input, screen: &mut Screen) -> io::Result<()> {
        match input {
            Input::Key(key) => {
                self.last_key = Instant::now();
                let last_flash = self.flash.take();
                match self.keymap.action(&key) {
                    Some(Action::Suspend) => screen.suspend()?,
                    Some(Action::Redraw) => screen.redraw_all()?,
                    action if self.player.is_some() => self.player_key(key, action),
                    Some(Action::ExternalEditor) if let Some(editor) = self.editor_of_lines() => {
                        match screen.edit_externally(&editor.text()).await {
                            Ok(text) => editor.set_text(&text),
                            Err(problem) => self.notice(Level::Error, problem),
                        }
                    }
                    Some(Action::Newline)
                        if self.panel.is_some()
                            && let Some(editor) = self.editor_of_lines() =>
                    {
                        editor.insert("\n")
                    }
                    action if self.panel.is_some() => self.panel_key(key, action),
                    action if self.browser.is_some() => self.browser_key(key, action),
                    None if self.subagent_shortcut(key) => {}
                    Some(Action::Cancel) => {
                        self.cancel_key(last_flash.as_deref() == Some(LEAVE_HINT))
                    }
                    Some(Action::Interrupt) if self.is_at_rest() => match last_flash.as_deref() {
                        Some(REWIND_HINT) => self.run_command("rewind", ""),
                        _ => self.flash(REWIND_HINT),
                    },
                    action => self.editor_key(key, action),
                }
            }
            Input::Paste(_) if self.player.is_some() => {}
            Input::Paste(text) => {
                self.last_key = Instant::now();
                match &mut self.panel {
                    Some(shown) => shown.panel.paste(&text),
                    None => {
                        self.browser = None;
                        self.paste(&text)
                    }
                }
            }
            Input::Mouse(mouse) => self.mouse(mouse),
            Input::Focus(has_focus) => self.terminal.has_focus = Some(has_focus),
            Input::Background(shade) => {
                self.terminal.background = Some(shade);
                self.restyle();
            }
            Input::Resize => {}
            Input::Closed => self.quit(),
        }
        Ok(())
    }

    /// The message's or a panel's, if it has the keys and takes several lines.
    fn editor_of_lines(&mut self) -> Option<&mut Editor> {
        match &mut self.panel {
            Some(shown) => shown.panel.field().filter(|field| field.has_lines()),
            None => self.browser.is_none().then_some(&mut self.editor),
        }
    }

    /// Whether the interrupt key has nothing to stop, dismiss or scroll back to.
    fn is_at_rest(&self) -> bool {
        self.session.is_some()
            && self.run_view().is_none()
            && self.editor.is_empty()
            && self.transcript.is_following()
    }

    fn player_key(&mut self, key: KeyEvent, action: Option<Action>) {
        if let Some(exit) = self.player.as_mut().and_then(|player| player.key(key, action)) {
            self.leave_player(exit);
        }
    }

    fn panel_key(&mut self, key: KeyEvent, action: Option<Action>) {
        let Some(shown) = &mut self.panel else { return };
        // The user has begun a message, whose first letter a menu must not swallow.
        let is_letter = matches!(key.code, KeyCode::Char(letter) if !letter.is_ascii_digit())
            && action.is_none();
        if is_letter && shown.ask.is_some() && shown.panel.field().is_none() && self.editor.key(key)
        {
            return self.close_panel();
        }
        let key = match action {
            Some(Action::Cancel) if shown.ask.is_some() => return self.interrupt(),
            Some(Action::Cancel) => KeyCode::Esc.into(),
            _ => key,
        };
        let outcome = shown.panel.key(key, &mut self.transcript);
        self.follow_up(outcome);
    }

    fn follow_up(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Stay => {}
            Outcome::Close => self.close_panel(),
            Outcome::Then(apply) => {
                self.close_panel();
                apply(self);
            }
        }
    }

    fn cancel_key(&mut self, is_second: bool) {
        if !self.editor.is_empty() || !self.attachments.is_empty() {
            self.editor.take();
            self.attachments.clear();
            self.update_completion();
        } else if is_second {
            self.exit();
        } else {
            self.interrupt();
            self.flash(LEAVE_HINT);
        }
    }

    fn editor_key(&mut self, key: KeyEvent, action: Option<Action>) {
        if !self.completion.suggestions.is_empty() {
            match (key.code, action) {
                (KeyCode::Up, None) => return self.completion.step(-1),
                (KeyCode::Down, None) => return self.completion.step(1),
                (KeyCode::Esc, _) => return self.completion.dismiss(),
                (_, Some(Action::Submit)) if self.completion.is_passive => {}
                (KeyCode::Tab, _) | (_, Some(Action::Submit)) => {
                    if self.accept_completion() == Accepted::WholeCommand
                        && key.code != KeyCode::Tab
                    {
                        self.submit(Delivery::Steer);
                    }
                    return self.update_completion();
                }
                _ => {}
            }
        }
        match action {
            // After a slash it asks for a completion, and a command is not queued but run.
            Some(Action::Queue) if key.code == KeyCode::Tab && self.is_typing_command() => {}
            Some(Action::Exit) if !self.editor.is_empty() => _ = self.editor.key(key),
            Some(action) => self.act(action),
            None if self.editor.key(key) => {}
            None => return self.recall(key),
        }
        self.update_completion();
    }

    fn is_typing_command(&self) -> bool {
        let first_word = self.editor.before_cursor().split_whitespace().next();
        first_word
            .and_then(|word| word.strip_prefix('/'))
            .is_some_and(|name| !name.contains('/') && !self.stands_for_prompt(name))
    }

    fn act(&mut self, action: Action) {
        let page =
            ratatui::crossterm::terminal::size().map_or(10, |(_, rows)| i32::from(rows) * 2 / 3);
        match action {
            Action::Submit if self.editor.before_cursor().ends_with('\\') => {
                self.editor.replace_before_cursor(1, "\n")
            }
            Action::Submit => self.submit(Delivery::Steer),
            // With nothing to wait for, a stray Tab must not send a half-written prompt.
            Action::Queue if self.is_working() => self.submit(Delivery::FollowUp),
            Action::Newline => self.editor.insert("\n"),
            Action::Interrupt if self.run_view().is_none() => self.transcript.scroll_to_end(),
            Action::Interrupt => self.interrupt(),
            Action::Exit => self.exit(),
            Action::CycleAgent if self.completion.suggestions.is_empty() => {
                self.send(Outgoing::Agent(AgentWish::Next));
            }
            Action::TakeBack => self.take_back(),
            Action::HistorySearch => self.search_history(),
            Action::PasteImage => self.paste_image(),
            Action::RemoveImage => _ = self.attachments.pop(),
            Action::ExpandPaste => _ = self.editor.expand_paste(),
            Action::Fold if self.has_unseen_ask() => self.show_ask(),
            Action::Fold => self.transcript.toggle_nearest(),
            Action::FoldAll => self.transcript.toggle_all(),
            Action::Subagents => self.browse_subagents(),
            Action::Find => self.show(Find::default()),
            Action::CopyAnswer => self.copy_answer(),
            Action::PageUp => self.transcript.scroll(-page),
            Action::PageDown => self.transcript.scroll(page),
            Action::LineUp => self.transcript.scroll(-1),
            Action::LineDown => self.transcript.scroll(1),
            Action::Top => self.transcript.scroll_to_start(),
            Action::Bottom => self.transcript.scroll_to_end(),
            Action::Queue
            | Action::CycleAgent
            | Action::Cancel
            | Action::ExternalEditor
            | Action::Redraw
            | Action::Suspend => {}
        }
    }

    /// Up and Down, once the editor has no row to move to.
    fn recall(&mut self, key: KeyEvent) {
        let recalled = match key.code {
            KeyCode::Up | KeyCode::Char('p') => self.history.older(&self.editor.text()),
            KeyCode::Down | KeyCode::Char('n') => self.history.newer(),
            _ => None,
        };
        if let Some(text) = recalled {
            self.editor.set_text(&text);
            self.completion = Default::default();
        }
    }

    fn mouse(&mut self, event: MouseEvent) {
        if let Some(player) = &mut self.player {
            return player.mouse(event);
        }
        let is_covered = self.panel.as_ref().is_some_and(|shown| shown.panel.fills_screen());
        let child = self.browser.as_mut().and_then(|browser| browser.transcript());
        let transcript = child.unwrap_or(&mut self.transcript);
        match mouse::wheel(event) {
            Some(by) => match self.panel.as_mut().and_then(|shown| shown.panel.pager()) {
                Some(pager) => pager.scroll(by),
                None => transcript.scroll(by.lines(1) as i32),
            },
            None => {
                let position = Position::new(event.column, event.row);
                if event.kind == MouseEventKind::Down(MouseButton::Left) {
                    let is_outside = is_covered || !transcript.lies_under(position);
                    self.sweep = is_outside.then(|| Sweep::from(position));
                }
                let selected = if is_covered { None } else { mouse::point(transcript, event) };
                selected.into_iter().for_each(|text| self.copy(text));
                self.move_sweep(event.kind, position);
            }
        }
    }

    fn move_sweep(&mut self, kind: MouseEventKind, position: Position) {
        let Some(sweep) = &mut self.sweep else { return };
        (sweep.head, sweep.is_released) = (position, kind == MouseEventKind::Up(MouseButton::Left));
        if sweep.is_released
            && sweep.is_click()
            && let Some(shown) = &mut self.panel
            && let Some(line) = position.y.checked_sub(shown.top)
        {
            self.sweep = None;
            let outcome = shown.panel.click(line.into());
            self.follow_up(outcome);
        }
    }
}
