//! The main job: read, edit and test.

use rutter_scripted::{Api, Options, Reply};
use serde_json::json;

use crate::support::*;

const BUGGY: &str = "add() { echo $(($1 - $2)); }\n";
const TEST: &str =
    ". ./lib.sh\n[ \"$(add 2 3)\" = 5 ] && echo PASSED || { echo FAILED; exit 1; }\n";

fn mend_the_test(api: Api) -> Machine {
    let edit = json!({"path": "lib.sh", "oldText": "$1 - $2", "newText": "$1 + $2"});
    let replies = [
        Reply::shell("sh test.sh").thinking("First see it fail."),
        Reply::say("Reading both.")
            .and_call("read_file", json!({"path": "lib.sh"}))
            .and_call("read_file", json!({"path": "test.sh"})),
        Reply::call("edit_file", edit).thinking("It subtracts."),
        Reply::call("run_process", json!({"command": "sh", "args": ["test.sh"]})),
        Reply::say("Fixed: add subtracted. 🦀"),
    ];
    let machine = Machine::with(api, Options::default(), replies);
    machine.write("lib.sh", BUGGY);
    machine.write("test.sh", TEST);
    machine
}

#[test]
fn a_failing_test_is_mended_on_each_api() {
    for api in Api::ALL {
        let machine = mend_the_test(api);
        let finished = machine
            .rutter(&["run", "Fix the failing test", "--allow-write", "--allow-process"])
            .expect(0);

        assert_eq!(finished.stdout, "Fixed: add subtracted. 🦀\n");
        assert_has(
            &finished.stderr,
            "Reading both.\n• read_file lib.sh\n• read_file test.sh\n• edit_file lib.sh\n  +1 -1\n",
        );
        assert_has(&finished.stderr, "5 turns");
        assert_has(&finished.stderr, "cost unknown");
        assert_eq!(machine.read("lib.sh"), BUGGY.replace('-', "+"));
        let results = machine.last_results();
        for (result, wanted) in
            results.iter().zip(["FAILED", "$1 - $2", "add 2 3", "lib.sh", "PASSED"])
        {
            assert_has(result, wanted);
        }
        assert_eq!((results.len(), machine.model.refusals()), (5, Vec::<String>::new()));
    }
}

#[test]
fn k4_each_request_extends_the_last_even_across_a_restart_and_a_new_day() {
    for api in Api::ALL {
        let mut machine = mend_the_test(api);
        machine.set_env("TZ", "Etc/GMT+12");
        machine.run("Fix the failing test", &[]).expect(0);
        machine.rutter_bare(&["host", "stop"]).expect(0);
        machine.set_env("TZ", "Etc/GMT-14");
        machine.write("AGENTS.md", "Be brief.");
        machine.model.push([Reply::say("Yes.")]);
        let lines = machine.rutter(&["resume", "--last", "Sure?", "--json"]).expect(0).lines();

        let turns = machine.model.turns();
        assert!(turns.windows(2).all(|pair| pair[1].extends(&pair[0])), "{api:?}");
        assert_eq!(lines.all("prefix_started").len(), 0);
        let news = lines.field("session_context_injected", "text")[0];
        assert_has(news, "Changing files is denied");
        assert_has(news, "Be brief.");
    }
}

#[test]
fn the_first_request_with_every_tool_is_under_16_kb() {
    let machine = Machine::new([Reply::say("Hello.")]);
    machine.run("Hi", &[]).expect(0);
    let first = &machine.model.turns()[0];
    assert_eq!(first.tool_names().len(), 25);
    assert!(first.raw.len() < 16_000, "{}", first.raw.len());
}

#[test]
fn reads_start_together_and_a_write_waits_for_them() {
    let reads = read_file("a").and_call("search_text", json!({"pattern": "one"}));
    let calls = reads
        .and_call("write_file", json!({"path": "a", "content": "two"}))
        .and_call("read_file", json!({"path": "a"}));
    let machine = Machine::new([calls, Reply::say("Done.")]);
    machine.write("a", "one");
    let lines = machine.run("Go", &[]).expect(0).lines();

    let order: Vec<_> =
        lines.kinds().into_iter().filter_map(|kind| kind.strip_prefix("tool_")).collect();
    assert_eq!(
        order,
        [
            "started",
            "started",
            "completed",
            "completed",
            "started",
            "completed",
            "started",
            "completed"
        ]
    );
    assert_has(&machine.last_results()[3], "two");
}

#[test]
fn bad_calls_come_back_as_errors_and_the_run_goes_on() {
    let calls = Reply::call("read_files", json!({}))
        .and_raw_call("shell", "{\"command\": ")
        .and_call("read_file", json!({"file": "a"}));
    let machine = Machine::new([calls, Reply::say("Sorry.")]);
    let lines = machine.run("Go", &[]).expect(0).lines();
    assert_eq!(lines.field("tool_completed", "outcome"), ["invalid"; 3]);
    assert_eq!(lines.all("tool_started").len(), 0);
    assert_has(&machine.last_results()[0], "read_file");
    assert_has(&machine.last_results()[2], "path");
}

#[test]
fn the_shell_keeps_its_state_for_the_session_and_h1_is_replaced_in_another_world() {
    let probe =
        || [Reply::shell("echo \"$KEPT/$WHO in $(basename \"$PWD\")\""), Reply::say("Done.")];
    let mut machine =
        Machine::new([Reply::shell("mkdir sub && cd sub && export KEPT=yes"), Reply::say("Done.")]);
    machine.set_env("WHO", "first");
    machine.run("Go", &[]).expect(0);
    machine.model.push(probe());
    machine.resume(&["Again"]).expect(0);
    assert_has(&machine.last_results()[1], "yes/first in sub");

    machine.set_env("WHO", "a-second-terminal");
    machine.model.push(probe());
    machine.resume(&["Again"]).expect(0);
    assert_has(&machine.last_results()[2], "/a-second-terminal in project");
}

#[test]
fn f4_a_change_made_outside_is_noticed_after_a_restart() {
    let machine = Machine::new([
        read_file("a"),
        Reply::say("Read."),
        write_file("a", "mine"),
        Reply::say("Refused."),
    ]);
    machine.write("a", "original");
    machine.run("Read", &[]).expect(0);
    machine.kill_host();
    machine.write("a", "the user's");
    assert_eq!(
        machine.resume(&["Write"]).expect(0).lines().only("tool_completed")["isError"],
        true
    );
    assert_eq!(machine.read("a"), "the user's");
}

#[test]
fn s2_images_reach_the_model_shrunk_and_one_that_is_refused_is_set_aside() {
    for api in Api::ALL {
        let machine =
            Machine::with(api, Options::default(), [read_file("wide.png"), Reply::say("Seen.")]);
        machine.write("wide.png", png(9000, 10));
        machine.write("small.png", png(4, 4));
        let lines = machine.run("Look", &["--image", "small.png"]).expect(0).lines();
        assert_eq!(lines.only("tool_completed")["content"][1]["width"], 2000);
        assert_eq!(machine.model.turns()[1].image_count(), 2);

        machine.model.push([Reply::error(400, "Could not process image"), Reply::say("Going on.")]);
        assert_eq!(
            machine.resume(&["Again"]).expect(0).lines().only("context_set_aside")["what"],
            "images"
        );
        assert_eq!(machine.model.turns().last().unwrap().image_count(), 0);
    }
}

#[test]
fn the_task_list_is_part_of_the_session() {
    let todos = json!([{"content": "one", "status": "completed"}, {"content": "two", "status": "cancelled"}]);
    let machine =
        Machine::new([Reply::call("todo_write", json!({"todos": todos})), Reply::say("Done.")]);
    assert_has(&machine.rutter(&["run", "Go"]).expect(0).stderr, "[x] one\n  [-] two");
    assert_eq!(machine.report(&["sessions", "show", &machine.last_session()])["todos"], todos);
}
