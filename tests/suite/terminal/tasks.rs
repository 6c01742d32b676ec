//! The panel of background tasks, and how a wake-up looks.

use rutter_scripted::Reply;

use super::*;
use crate::background::{bg_run, task_awaiting};

#[test]
fn tasks_are_followed_and_stopped_and_a_wake_up_is_a_note() {
    let machine = Machine::new([
        task_awaiting("tests", "exit 2"),
        task_awaiting("server", "seq 100; cat hostile; echo $$ > pid; sleep 600"),
        Reply::say("Both run."),
        Reply::say("The tests failed."),
    ]);
    machine.write("hostile", format!("{HOSTILE}1%\rlistening\n"));
    let mut terminal = open(&machine, &ALLOW_ALL);
    enter(&terminal, "Start");
    wait_until_idle(&terminal, "Both run.");
    wait_for_all(&terminal, &["running, pid ", "2 tasks"]);
    machine.write("tests", "");
    wait_until_idle(&terminal, "The tests failed.");
    terminal.wait_for("[task] Background task finished: tests (failed, exit 2)");
    terminal.wait_for("· failed, exit 2");
    press(&terminal, UP, &["─\n › Start"]);
    terminal.send("\x15");

    enter(&terminal, "/exit");
    terminal.wait_for("1 background task running");
    press(&terminal, ESC, &["Ask, or type"]);
    enter(&terminal, "/tasks");
    wait_for_all(&terminal, &["bg_2  running, pid ", "bg_1  failed, exit 2"]);
    press(&terminal, "\r", &["It has printed nothing."]);
    machine.write("server", "");
    terminal.wait_for("100\n listening");
    press(&terminal, "\x1b[H", &["End follow", "lines 1-"]);
    press(&terminal, "s", &["Stop server?"]);
    press(&terminal, "y", &["stopped by the user"]);
    assert!(!is_alive(machine.pid_in("pid")));
    press(&terminal, "q", &["bg_2 was stopped by the user"]);
    assert_not_driven(&terminal);
    enter(&terminal, "/exit");
    assert_eq!(terminal.wait_exit(), Some(0));
}

#[test]
fn leaving_asks_about_the_tasks_of_a_session_that_was_cleared() {
    let machine = Machine::new([bg_run("echo $$ > pid; sleep 600"), Reply::say("It runs.")]);
    let mut terminal = open(&machine, &ALLOW_ALL);
    enter(&terminal, "Start");
    wait_until_idle(&terminal, "It runs.");
    let pid = machine.pid_in("pid");
    enter(&terminal, "/clear");
    terminal.wait_for("The other session's tasks go on");
    enter(&terminal, "/exit");
    terminal.wait_for("1 background task running");
    terminal.send("1");
    assert_eq!(terminal.wait_exit(), Some(0));
    assert!(!is_alive(pid));
}
