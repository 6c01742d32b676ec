//! Python's approval and `/artifacts`, in the terminal UI.

use super::*;
use crate::analysis::{python, turn};

#[test]
fn a_script_is_approved_and_its_table_previewed_copied_and_deleted() {
    let code = "from rutter_runtime import *\n(OUTPUT / 'tides.csv').write_text('port,height\\nCadiz\\x1b[2J,3.5')";
    let machine = Machine::new(turn([python(code)]));
    let terminal = open(&machine, &[]);
    enter(&terminal, "Go");
    wait_for_all(&terminal, &["Run Python", "rutter_runtime"]);
    terminal.send("\r");
    wait_until_idle(&terminal, "Done.");
    let choose = |action: &str, then: &[&str]| {
        enter(&terminal, "/artifacts");
        terminal.wait_for("Artifacts");
        press(&terminal, "\r", &["Copy to the workspace"]);
        let screen = terminal.screen();
        let rows = screen.lines().skip_while(|line| !line.contains("Preview here"));
        let above = rows.take_while(|line| !line.contains(action)).count();
        press(&terminal, &format!("{}\r", DOWN.repeat(above)), then);
    };
    choose("Preview here", &["1 of 1 rows", "3.5"]);
    terminal.send(ESC);
    wait_until_gone(&terminal, "1 of 1 rows");

    choose("Copy to", &["which folder"]);
    press(&terminal, "\r", &["Make this change?"]);
    terminal.send("\r");
    wait_until("it is copied", || machine.read("tides.csv").contains("3.5"));
    wait_until_idle(&terminal, "Copied");
    choose("Delete", &["Yes, delete it"]);
    press(&terminal, &format!("{DOWN}\r"), &["Deleted."]);
}
