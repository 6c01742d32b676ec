//! Prompting, approving, answering, steering and interrupting.

use rutter_scripted::{Gate, Reply};
use serde_json::json;

use super::*;

#[test]
fn an_edit_and_a_command_are_approved_with_their_content_in_view() {
    let edit =
        Reply::call("edit_file", json!({"path": "lib.sh", "oldText": "minus", "newText": "plus"}));
    let commands = ["echo first-run", "echo second-run", "rm lib.sh"].map(Reply::shell);
    let machine =
        Machine::new([edit].into_iter().chain(commands).chain([Reply::say("All **done**.")]));
    machine.write("lib.sh", "a minus b\n");
    let terminal = open(&machine, &[]);
    enter(&terminal, "Fix it");
    terminal.wait_for("Make this change?");
    let panel = terminal.screen().split_once("Make this change?").unwrap().1.to_owned();
    assert!(panel.contains("lib.sh") && panel.contains("a plus b"), "{panel}");
    terminal.send("\r");
    terminal.wait_for("`echo` for this session");
    terminal.send("2");
    terminal.wait_until("rm is asked about", |screen| {
        screen.contains("Run this command?") && screen.contains("rm lib.sh")
    });
    terminal.send("3");
    terminal.wait_for("What should it do instead?");
    enter(&terminal, "keep the file");
    wait_until_idle(&terminal, "All done.");

    assert_eq!(machine.read("lib.sh"), "a plus b\n");
    assert_has(&machine.last_results()[2], "second-run");
    assert_has(&machine.last_results()[3], "keep the file");
}

#[test]
fn a_reason_that_is_being_typed_outlasts_another_terminals_answer() {
    let machine = Machine::new([Reply::shell("touch made"), Reply::say("Done.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Go");
    terminal.wait_for("Run this command?");
    let other = open(&machine, &["resume", "--last"]);
    other.wait_for("Run this command?");
    terminal.wait_for("4. No, and say");
    press(&terminal, "4", &["What should it do instead?"]);
    press(&terminal, "use the other file", &["› use the other file"]);
    other.send("1");
    wait_for_all(&terminal, &["answered elsewhere", "Done.", "› use the other file"]);
}

#[test]
fn questions_come_one_at_a_time_and_can_be_ticked_skipped_or_answered_freely() {
    let question = |header: &str, multi| json!({"header": header, "question": format!("{header}?"), "multiSelect": multi, "options": [{"label": "red"}, {"label": "blue"}]});
    let questions = json!({"questions": [question("One", false), question("Many", true), question("Skip", false), question("Free", false)]});
    let machine = Machine::new([Reply::call("ask_user_question", questions), Reply::say("Noted.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Ask me");
    for (step, keys) in [
        ("1/4", [DOWN, "\r"].concat()),
        ("2/4", [" ", DOWN, " ", "\r"].concat()),
        ("3/4", ESC.to_owned()),
    ] {
        terminal.wait_for(&format!("Question {step}"));
        terminal.send(&keys);
    }
    terminal.wait_for("Question 4/4");
    enter(&terminal, "teal");
    terminal.wait_for("Noted.");
    let answers: Vec<_> = machine.last_results()[0]
        .lines()
        .filter(|line| line.starts_with("The user"))
        .map(str::to_owned)
        .collect();
    assert_eq!(
        answers,
        [
            "The user answered: blue",
            "The user answered: red; blue",
            "The user skipped this question.",
            "The user answered: teal"
        ]
    );
}

#[test]
fn typing_mid_run_steers_tab_queues_and_either_can_be_taken_back() {
    let gate = Gate::new();
    let machine = Machine::new([
        Reply::say("Working on it now.").paused_midway(&gate),
        Reply::say("Steered."),
        Reply::say("Followed."),
    ]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "first");
    terminal.wait_for("Writing");
    enter(&terminal, "you should steer");
    terminal.wait_for("steering: you should steer");
    terminal.send("afterwards\t");
    terminal.wait_for("queued: afterwards");
    terminal.send("\x1b[1;3A");
    terminal.wait_for("› afterwards");
    terminal.send(" please\t");
    terminal.wait_for("queued: afterwards please");
    gate.open();
    wait_until_idle(&terminal, "Followed.");
    assert_eq!(
        machine.export().field("input_delivered", "text"),
        ["first", "you should steer", "afterwards please"]
    );
}

#[test]
fn escape_interrupts_a_command_whose_output_was_live() {
    let machine =
        Machine::new([Reply::shell("echo live-$((6*7)); sh -c 'sleep 600 & echo $! > pid; wait'")]);
    let terminal = open(&machine, &["--allow-process", "--allow-write"]);
    enter(&terminal, "Go");
    terminal.wait_for("live-42");
    let grandchild = machine.pid_in("pid");
    terminal.send(ESC);
    wait_until_idle(&terminal, "ancelled");
    wait_until("the command is dead", || !is_alive(grandchild));
}

#[test]
fn t1_a_paste_is_one_draft_and_history_outlives_the_process() {
    let machine = Machine::new([Reply::say("Got it.")]);
    let terminal = open(&machine, &[]);
    let long: String = (1..=20).map(|number| format!("line {number}\r")).collect();
    paste(&terminal, &long);
    terminal.wait_for("[paste #1");
    assert_eq!(machine.model.turns().len(), 0);
    terminal.send("\r");
    wait_until_idle(&terminal, "Got it.");
    assert_eq!(
        machine.export().field("input_delivered", "text"),
        [long.replace('\r', "\n").trim()]
    );

    let next = open(&machine, &[]);
    next.send("\x12line 7");
    next.wait_for("line 1 line 2");
    next.send(ESC);
    next.wait_for("Ask, or type");
    next.send(UP);
    next.wait_for("line 20");
}

#[test]
fn paths_complete_images_attach_and_a_bang_runs_a_command() {
    let machine = Machine::new([Reply::say("Seen.")]);
    machine.write("src/deep/parser.rs", "");
    machine.write("shot.png", png(8, 8));
    let terminal = open(&machine, &[]);
    enter(&terminal, "!echo mine-$((6*7))");
    wait_until_idle(&terminal, "mine-42");
    paste(&terminal, &text(&machine.project.join("shot.png")));
    terminal.wait_for("image 1: image/png 8x8");
    terminal.send("see @dpars");
    terminal.wait_for("src/deep/parser.rs");
    terminal.send("\t");
    terminal.wait_for("› see @src/deep/parser.rs");
    terminal.send("\r");
    terminal.wait_for("Seen.");
    let sent = &machine.model.turns()[0];
    assert!(
        sent.contains("mine-42")
            && sent.contains("see @src/deep/parser.rs")
            && sent.image_count() == 1
    );
}

#[test]
fn an_image_is_a_real_picture_only_in_a_terminal_that_paints_them() {
    for (name, paints) in [("xterm-kitty", true), ("tmux-256color", false)] {
        let machine = Machine::new([read_file("shot.png"), Reply::say("Seen.")]);
        machine.write("shot.png", png(64, 64));
        let terminal =
            Pty::spawn(machine.command(&[]).env("TERM", name).env("LANG", "C.UTF-8"), 80, 30);
        terminal.wait_for("mode: ");
        enter(&terminal, "Look");
        terminal.wait_for(&if paints {
            "\u{10EEEE}\u{30D}\u{305}\u{10EEEE}".to_owned()
        } else {
            "▀".repeat(18)
        });
        let sent = String::from_utf8_lossy(&terminal.raw()).into_owned();
        assert_eq!(sent.matches("\x1b_Ga=T,U=1,f=100,i=").count(), usize::from(paints));
        assert_eq!(sent.contains(",c=4,r=2,q=2,m=0;iVBOR"), paints);
    }
}

#[test]
fn t2_t3_hostile_text_stays_text_at_any_width_and_scrolling_holds_its_place() {
    let gate = Gate::new();
    let lines: String = (1..=80).map(|number| format!("- row {number} 漢字 👨‍👩‍👧\n")).collect();
    let machine = Machine::new([
        Reply::say(format!("\x1b]0;owned\x07\x1b[31mneedle\n\n{lines}")),
        Reply::say("Late reply.").held(&gate),
    ]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Go");
    wait_until_idle(&terminal, "row 80");
    for columns in [5, 1, 160, 40] {
        terminal.resize(columns, 30);
        terminal.wait_until("it is redrawn", |screen| {
            screen.lines().any(|line| {
                line == "─".repeat(usize::from(columns))
                    || line.trim() == "─".repeat(usize::from(columns).saturating_sub(2))
            })
        });
    }
    enter(&terminal, "More");
    terminal.wait_for("Waiting for the model");
    terminal.send("\x13needle");
    terminal.wait_for("1 of 1");
    terminal.send(ESC);
    gate.open();
    wait_until_idle(&terminal, "needle");
    assert!(!terminal.screen().contains("Late reply."));
    terminal.send("\x1b[1;5F");
    terminal.wait_for("Late reply.");
    assert!(!String::from_utf8_lossy(&terminal.raw()).contains("]0;owned"));
}

#[test]
fn a_failure_appears_in_the_conversation_and_a_refused_prompt_returns_to_the_editor() {
    let machine = Machine::new([Reply::error(400, "no such luck")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Go");
    wait_until_idle(&terminal, "no such luck");
    machine.configure(json!({"limit": 1}));
    enter(&terminal, "keep me");
    terminal.wait_for("unknown field");
    terminal.wait_for("› keep me");
}

#[test]
fn the_bell_rings_for_a_terminal_that_is_not_in_focus() {
    let machine = Machine::new([Reply::say("Watched."), Reply::say("Unwatched.")]);
    let terminal = open(&machine, &[]);
    // Titles end in the same byte, so a bell is one that closes no such sequence.
    let bells = |terminal: &Pty| {
        String::from_utf8_lossy(&terminal.raw())
            .split('\x07')
            .rev()
            .skip(1)
            .filter(|before| !before.rsplit('\x1b').next().unwrap().starts_with(']'))
            .count()
    };
    terminal.send("\x1b[I");
    enter(&terminal, "one");
    wait_until_idle(&terminal, "Watched.");
    assert_eq!(bells(&terminal), 0);
    terminal.send("\x1b[O");
    enter(&terminal, "two");
    wait_until("it rings", || bells(&terminal) == 1);
}

#[test]
fn an_approval_neither_takes_keys_from_a_draft_nor_swallows_its_first_letter() {
    let machine = Machine::new([Reply::shell("touch ran"), Reply::say("Done.")]);
    let terminal = open(&machine, &[]);
    enter(&terminal, "Go");
    terminal.wait_for("Run this command?");
    terminal.send("use port ");
    terminal.wait_for("The run needs you");
    terminal.send("3000");
    terminal.wait_for("› use port 3000");
    assert!(!machine.project.join("ran").exists());
    terminal.send("\x0f");
    terminal.wait_for("Run this command?");
    terminal.send("1");
    terminal.wait_until("it is done, with the draft kept", |screen| {
        screen.contains("Done.") && screen.contains("› use port 3000")
    });
}
