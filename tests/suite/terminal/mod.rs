//! The terminal UI, driven through a pseudo-terminal.

mod agents;
mod artifacts;
mod branching;
mod commands;
mod conversation;
mod demo;
mod extensions;
mod first_minute;
mod goals;
mod line_mode;
mod mouse;
mod plans;
mod player;
mod plugins;
mod projection;
mod sandbox;
mod screens;
mod subagents;
mod tasks;

use std::process::Command;

use rutter_pty::Pty;

use crate::support::*;

const ESC: &str = "\x1b[27u";
const DOWN: &str = "\x1b[B";
const UP: &str = "\x1b[A";

fn spawn(mut command: Command, columns: u16) -> Pty {
    command.env("TERM", "xterm-256color").env("LANG", "C.UTF-8");
    Pty::spawn(&command, columns, 30)
}

/// `rutter` on the scripted model, once the host has answered.
fn open(machine: &Machine, args: &[&str]) -> Pty {
    let terminal = spawn(machine.command(args), 80);
    terminal.wait_for("mode: ");
    terminal
}

/// Types a line, and presses Enter once it shows, as a person would.
fn enter(terminal: &Pty, line: &str) {
    terminal.send(line);
    terminal.wait_for(&format!("› {line}"));
    terminal.send("\r");
}

fn wait_until_gone(terminal: &Pty, text: &str) {
    terminal.wait_until(&format!("{text:?} is gone"), |screen| !screen.contains(text));
}

fn wait_until_idle(terminal: &Pty, answer: &str) {
    terminal.wait_until(&format!("it is idle after {answer:?}"), |screen| {
        screen.contains(answer) && screen.contains("Ask, or type")
    });
}

fn paste(terminal: &Pty, text: &str) {
    terminal.send(&format!("\x1b[200~{text}\x1b[201~"));
}

fn wait_for_all(terminal: &Pty, texts: &[&str]) {
    terminal.wait_until(&format!("it shows {texts:?}"), |screen| {
        texts.iter().all(|text| screen.contains(text))
    });
}

/// Sets the title and the clipboard, clears the screen, and turns the line around.
const HOSTILE: &str = "\x1b]0;pwned\x07\x1b]52;c;cHduZWQ=\x07\x1b[9999J\u{202e}";

#[track_caller]
fn assert_not_driven(terminal: &Pty) {
    let raw = String::from_utf8_lossy(&terminal.raw()).into_owned();
    for code in ["\x1b]0;pwned", "\x1b]52;", "\x1b[9999J", "\u{202e}"] {
        assert!(!raw.contains(code), "{code:?} reached the terminal");
    }
}

fn press(terminal: &Pty, keys: &str, then: &[&str]) {
    terminal.send(keys);
    wait_for_all(terminal, then);
}
