//! Dragging and clicking.

use base64::prelude::{BASE64_STANDARD, Engine};
use rutter_scripted::Reply;

use super::*;

/// The column and row at which the text starts, counted from 1 as the mouse does.
fn place_of(terminal: &Pty, text: &str) -> (usize, usize) {
    terminal.wait_for(text);
    let screen = terminal.screen();
    let place =
        |(row, line): (usize, &str)| Some((line.split_once(text)?.0.chars().count() + 1, row + 1));
    screen.lines().enumerate().find_map(place).unwrap()
}

fn drag(terminal: &Pty, (column, row): (usize, usize), (to_column, to_row): (usize, usize)) {
    terminal.send(&format!(
        "\x1b[<0;{column};{row}M\x1b[<32;{to_column};{to_row}M\x1b[<0;{to_column};{to_row}m"
    ));
}

fn wait_until_copied(terminal: &Pty, text: &str) {
    let sequence = format!("52;c;{}", BASE64_STANDARD.encode(text));
    wait_until(&format!("{text:?} is copied"), || {
        String::from_utf8_lossy(&terminal.raw()).contains(&sequence)
    });
}

#[test]
fn a_drag_copies_from_a_margin_or_a_panel_and_a_menu_takes_a_double_click() {
    let machine = Machine::new([
        Reply::say("High water."),
        Reply::shell("echo 潮 >tide"),
        Reply::say("Noted."),
    ]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "When?");
    wait_until_idle(&terminal, "High water.");
    let (_, row) = place_of(&terminal, "High water.");
    drag(&terminal, (1, row), (80, row));
    wait_until_copied(&terminal, "High water.");

    enter(&terminal, "Note it");
    let yes = place_of(&terminal, "1. Yes");
    let (column, row) = place_of(&terminal, "It needs approval");
    drag(&terminal, (column, row), (column + 7, row));
    wait_until_copied(&terminal, "It needs");
    drag(&terminal, yes, yes);
    let no = place_of(&terminal, "No, and say");
    drag(&terminal, no, no);
    terminal.wait_until("the refusal is selected", |screen| {
        screen.lines().any(|line| line.contains('❯') && line.contains("No, and say"))
    });
    press(&terminal, UP, &["❯"]);
    drag(&terminal, no, no);
    drag(&terminal, no, no);
    terminal.wait_for("What should it do instead?");
    press(&terminal, "One\nTwo", &["› One\n   Two"]);
    press(&terminal, ESC, &["Run this command?"]);
    assert!(!machine.project.join("tide").exists());
}
