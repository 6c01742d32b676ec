//! `/plugins`, in the terminal UI.

use rutter_scripted::Reply;

use super::*;

#[test]
fn a_plugin_is_installed_after_a_warning_used_signed_in_to_and_switched_off() {
    let machine = Machine::new([Reply::say("At six.")]);
    let terminal = open(&machine, &[]);
    let choose = |label: &str, then: &[&str]| {
        enter(&terminal, "/plugins");
        terminal.wait_for("Browse the catalogs");
        press(&terminal, &format!("{label}\r"), then);
    };
    choose("Install one", &["Its folder"]);
    press(
        &terminal,
        &format!("{}\r", crate::plugins::EXAMPLE),
        &["Install harbour 1.0.0?", "all your rights", "guard.py"],
    );
    press(&terminal, &format!("{DOWN}\r"), &["on: 1 command"]);
    terminal.send(ESC);
    wait_until_gone(&terminal, "Browse the catalogs");
    enter(&terminal, "/harbour:tide Vigo");
    wait_until_idle(&terminal, "At six.");
    assert!(machine.last_turn().contains("high water at Vigo"));

    open(&machine, &[]).wait_for("/plugins harbour");

    choose("harbour", &["Sign in with a code"]);
    press(&terminal, &format!("{DOWN}\r"), &["Enter the code TIDE-42"]);
    press(&terminal, "TIDE-42\r", &["signed in to harbour-ai", "Browse the catalogs"]);
    press(&terminal, "\t", &["harbour 1.0.0  "]);
    terminal.wait_for("turn on");
}
