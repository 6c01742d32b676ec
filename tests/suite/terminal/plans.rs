//! Plan review and Proof, in the terminal UI and in plain lines.

use rutter_scripted::Reply;

use super::*;
use crate::plans::{hand_over, unzipped};

#[test]
fn a_plan_is_amended_kept_and_started_and_its_proof_is_reviewed() {
    let machine = Machine::new([
        hand_over(&format!("Ramble {HOSTILE}")),
        hand_over("Write hello"),
        Reply::shell("grep hi hello"),
        Reply::say("All criteria are met."),
    ]);
    let terminal = open(&machine, &["--agent", "plan", "--allow-process"]);
    enter(&terminal, "Plan it");
    wait_for_all(&terminal, &["The plan is ready", "It greets", "6. Criteria"]);
    press(&terminal, "2", &["What should change?"]);
    press(&terminal, "Be brief\r", &["(revision 2)"]);
    press(&terminal, "5", &["Revision 2, waiting for review", "Left Right browse (2/2)"]);
    press(&terminal, ESC, &["The plan is ready"]);
    press(&terminal, ESC, &["Plan kept Add a greeting"]);
    enter(&terminal, "/plan save");
    terminal.wait_for("Saved plan.md.");
    assert_has(&machine.read("plan.md"), "```mermaid\ngraph TD");
    enter(&terminal, "/plan save plan.ZIP");
    terminal.wait_for("Saved plan.ZIP.");
    let files = unzipped(&std::fs::read(machine.project.join("plan.ZIP")).unwrap());
    assert_eq!(files["plan.md"], machine.read("plan.md"));

    enter(&terminal, "/plan");
    terminal.wait_for("Start the kept plan?");
    press(&terminal, "4", &["Keep which criteria?"]);
    terminal.send("2");
    press(&terminal, ESC, &["1 of 2 kept"]);
    press(&terminal, "1", &["Proof 0 of 1 verified, 1 failed · 1 claim without evidence"]);
    wait_until_idle(&terminal, "c1 It greets (failed: exit code 2)");
    enter(&terminal, "/proof");
    terminal.wait_for("2. Add a criterion");
    press(&terminal, "1", &["Criterion c1", "grep: hello"]);
    press(&terminal, "4", &["Which command checks it?", "› grep hi hello"]);
    press(&terminal, ESC, &["Criterion c1"]);
    press(&terminal, "5", &["make it stale?"]);
    press(&terminal, "src,*.{c,h}\r", &["2. Add a criterion"]);
    press(&terminal, "1", &["Scope: src, *.{c,h}"]);
    press(&terminal, "1", &["Why does it not apply?"]);
    press(&terminal, "No file\r", &["not applicable: No file"]);
    assert_not_driven(&terminal);
}

#[test]
fn plain_lines_review_a_plan_and_follow_its_build() {
    let machine = Machine::new([hand_over("Write hello"), Reply::say("Built.")]);
    let terminal = Pty::spawn(&machine.command(&["--agent", "plan", "--no-tui"]), 120, 50);
    terminal.send("Plan it\n");
    wait_for_all(&terminal, &["1. Write hello", "Go ahead? y: yes"]);
    press(&terminal, "y\n", &["Built."]);
}
