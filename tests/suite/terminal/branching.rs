//! Rewinding, forking, comparing, and sessions in files.

use rutter_scripted::Reply;

use super::*;

const CLEAR_DRAFT: &str = "\x03";

fn resume(machine: &Machine) -> Pty {
    open(machine, &["resume", "--last", "--allow-write", "--allow-process"])
}

fn clear_draft(terminal: &Pty) {
    press(terminal, CLEAR_DRAFT, &["Ask, or type"]);
}

#[test]
fn u3_undo_previews_spares_the_users_edit_redraws_every_terminal_and_can_be_redone() {
    let machine = Machine::new([
        Reply::say("First answer."),
        Reply::shell("echo weak > test; echo new > extra; echo agent > mine"),
        Reply::say("Second answer."),
    ]);
    machine.write("test", "strict\n");
    machine.write("mine", "old\n");
    machine.run("Look around", &[]).expect(0);
    machine.resume(&["Make it\npass"]).expect(0);
    machine.write("mine", "the user's\n");
    let (terminal, other) = (resume(&machine), resume(&machine));
    wait_until_idle(&terminal, "Second answer.");
    wait_until_idle(&other, "Second answer.");
    press(&other, "half a thought", &["› half a thought"]);

    enter(&terminal, "/undo");
    let preview =
        ["messages dropped", "restore  test", "delete   extra", "mine: edited outside this"];
    wait_for_all(&terminal, &preview);
    assert_eq!(machine.read("test"), "weak\n");
    press(&terminal, "1", &["rewound the conversation and the files", "/redo takes that back"]);
    for screen in [&terminal, &other] {
        wait_until_gone(screen, "Second answer.");
        screen.wait_for("First answer.");
    }
    wait_for_all(&terminal, &["› Make it\n", "   pass"]);
    other.wait_for("› half a thought");
    assert_eq!(
        ["test", "extra", "mine"].map(|name| machine.read(name)),
        ["strict\n", "", "the user's\n"]
    );

    clear_draft(&terminal);
    enter(&terminal, "/redo");
    wait_for_all(&terminal, &["Take back the rewind?", "brought back"]);
    terminal.send("\r");
    other.wait_for("Second answer.");
    wait_until_idle(&terminal, "Second answer.");
    wait_until("the file is back", || machine.read("test") == "weak\n");
}

#[test]
fn u3_undo_takes_back_what_changed_beside_a_task_only_when_asked_to() {
    let machine = Machine::new([
        Reply::call("bg_run", serde_json::json!({"command": "sleep 600"})),
        Reply::shell("echo new > built"),
        Reply::say("Built."),
    ]);
    machine.run("Build", &[]).expect(0);
    let terminal = resume(&machine);
    wait_until_idle(&terminal, "Built.");
    enter(&terminal, "/undo");
    wait_for_all(&terminal, &["2. Also take back"]);
    assert!(!terminal.screen().contains("delete   built"));
    press(&terminal, "2", &["delete   built"]);
    press(&terminal, "1", &["1 file deleted"]);
    wait_until("it is deleted", || !machine.project.join("built").exists());
}

#[test]
fn esc_twice_picks_a_prompt_the_scope_is_chosen_and_a_stale_preview_is_refused() {
    let machine = Machine::new([
        write_file("a", "written\n"),
        Reply::say("First answer."),
        Reply::say("Second answer."),
        Reply::say("Third answer."),
    ]);
    machine.run("Write a", &[]).expect(0);
    machine.resume(&["Then talk"]).expect(0);
    let terminal = resume(&machine);
    wait_until_idle(&terminal, "Second answer.");
    let preview_first = || {
        press(&terminal, ESC, &["again to rewind"]);
        press(&terminal, ESC, &["Rewind to before", "type to filter"]);
        enter(&terminal, "Write");
        terminal.wait_for("3. Files only");
    };

    preview_first();
    machine.resume(&["From elsewhere"]).expect(0);
    terminal.send("1");
    wait_for_all(&terminal, &["✗ ", "Third answer.", "Ask, or type"]);
    assert_eq!(machine.read("a"), "written\n");

    preview_first();
    press(&terminal, "3", &["rewound the files", "Third answer.", "Ask, or type"]);
    wait_until("the file is gone", || !machine.project.join("a").exists());
    enter(&terminal, "/rewind soon");
    wait_for_all(&terminal, &["Give the number of an event", "› /rewind soon"]);
}

#[test]
fn a_fork_takes_an_edited_prompt_and_is_found_in_the_tree_and_compared() {
    let machine = Machine::new([
        Reply::say("Shared answer."),
        Reply::shell("echo weak > test"),
        Reply::say("Weakened."),
        write_file("lib", "mended\n"),
        Reply::say("Mended."),
    ]);
    machine.run("Look around", &[]).expect(0);
    machine.resume(&["Make it pass"]).expect(0);
    let parent = machine.last_session();
    let terminal = resume(&machine);
    wait_until_idle(&terminal, "Weakened.");
    enter(&terminal, "/fork");
    terminal.wait_for("Now, with all of it");
    press(&terminal, &format!("{DOWN}\r"), &["In a new git worktree"]);
    press(&terminal, "1", &["forked from session", "Shared answer.", "› Make it pass"]);
    wait_until_gone(&terminal, "Weakened.");
    press(&terminal, " honestly", &["› Make it pass honestly"]);
    terminal.send("\r");
    wait_until_idle(&terminal, "Mended.");
    assert!(!machine.model.turns()[3].contains("Weakened."));

    enter(&terminal, "/sessions");
    terminal.wait_for(&format!("fork of {}", &parent[..8]));
    press(&terminal, ESC, &["Ask, or type"]);
    enter(&terminal, "/compare");
    terminal.wait_for("Compare with");
    press(&terminal, "\r", &["they part here", "completed", "write_file", "unchanged"]);
    let is_beside = |screen: &str| {
        let is_both = |line: &str| line.matches("› Make it pass").count() == 2;
        screen.lines().any(is_both)
    };
    terminal.wait_until("the prompts are side by side", is_beside);
    terminal.resize(40, 20);
    wait_for_all(&terminal, &["A › Make it pass honestly", "B › Make it pass\n"]);
    press(&terminal, "\x1b[H", &["Outcome"]);
    terminal.resize(80, 30);
    press(&terminal, ESC, &["Ask, or type"]);

    enter(&terminal, "/tree");
    terminal.wait_for("└─ Look around (fork)");
    press(&terminal, UP, &["Tab compare"]);
    press(&terminal, "\t", &["they part here"]);
    press(&terminal, "b", &["Weakened.", "Ask, or type"]);
}

#[test]
fn a_fork_in_a_worktree_says_where_it_works() {
    let machine = Machine::new([write_file("a", "parent\n"), Reply::say("Written.")]);
    let commit = [
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@example.com",
        "commit",
        "--allow-empty",
        "-qm",
        "Start",
    ];
    for args in [&["init", "-qb", "trunk"][..], &commit] {
        assert!(machine.program("git", args).status().unwrap().success());
    }
    machine.run("Write a", &[]).expect(0);
    let terminal = resume(&machine);
    wait_for_all(&terminal, &["Written.", "trunk"]);
    enter(&terminal, "/fork");
    terminal.wait_for("Now, with all of it");
    press(&terminal, "\r", &["In a new git worktree"]);
    press(&terminal, "2", &["forked from session", "rutter/"]);
    wait_until_gone(&terminal, "trunk");
    enter(&terminal, "!echo fork >> a; cat a; touch only-here");
    wait_for_all(&terminal, &["│ parent", "│ fork"]);
    assert_eq!(machine.read("a"), "parent\n");
    wait_until_idle(&terminal, "│ fork");
    enter(&terminal, "/sessions");
    terminal.wait_for("Write a (fork) ✓");
    press(&terminal, ESC, &["Ask, or type"]);
    press(&terminal, "@only", &["❯ only-here"]);
}

#[test]
fn export_takes_its_format_from_the_name_and_import_offers_what_came() {
    let machine = Machine::new([Reply::say("The answer.")]);
    machine.run("A question", &[]).expect(0);
    let terminal = resume(&machine);
    wait_until_idle(&terminal, "The answer.");
    for (command, shown) in [
        ("/export my notes.md", "as Markdown."),
        ("/export --redact out.jsonl", "masked."),
        ("/export out.jsonl", "give another name"),
    ] {
        enter(&terminal, command);
        terminal.wait_for(shown);
    }
    for (command, why) in [("/export a.pdf", "End the name in"), ("/export --redcat", "only flag")]
    {
        enter(&terminal, command);
        terminal.wait_for(why);
        clear_draft(&terminal);
    }
    assert!(machine.read("my notes.md").starts_with('#'));

    let elsewhere = Machine::new([]);
    elsewhere.write("in.jsonl", machine.read("out.jsonl"));
    let terminal = open(&elsewhere, &[]);
    enter(&terminal, "/import in.jsonl");
    wait_for_all(&terminal, &["1 session added", "Stay here"]);
    press(&terminal, "\r", &["The answer.", "Ask, or type"]);
    enter(&terminal, "/sessions");
    terminal.wait_for(", imported");
}
