//! `rutter acp`, driven by a client on the protocol's official TypeScript library.

use rutter_scripted::{Gate, Reply};
use serde_json::json;

use crate::support::{Machine, RUTTER, Running, write_file};

const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/acp-client.js");

#[test]
#[ignore = "needs the packages that tests/interop/check installs"]
fn the_official_library_understands_a_whole_session() {
    let never = Gate::new();
    let options = json!([{"label": "English"}, {"label": "Spanish"}]);
    let question = json!({"header": "Language", "question": "Which one?", "options": options});
    let machine = Machine::new([
        Reply::call("todo_write", json!({"todos": [{"content": "Greet", "status": "pending"}]})),
        Reply::call("ask_user_question", json!({"questions": [question]})),
        write_file("hello.txt", "hola\n").thinking("A file will do."),
        Reply::say("It is written."),
        Reply::say("This never ends.").paused_midway(&never),
    ]);
    let model = ["--base-url", &machine.model.base_url(), "--model", "scripted"];
    let mut node = machine.program("node", &[CLIENT, RUTTER, "acp"]);
    let finished = Running::start(node.args(model)).finish().expect(0);

    assert_eq!(finished.stderr, "", "the library logs any message that it cannot accept");
    let [report] = finished.lines().0.try_into().unwrap();
    assert_eq!(report["stopReasons"], json!(["end_turn", "cancelled"]));
    assert_eq!(report["listed"], json!(["Write a greeting"]));
    for view in [&report["live"], &report["loaded"]] {
        assert_eq!(view["thought"], "A file will do.");
        assert_eq!(view["plan"], json!(["Greet"]));
        assert_eq!(view["statuses"], json!(["completed", "completed", "completed"]));
        assert_eq!(view["written"], json!(["hola\n"]));
        assert!(view["said"].as_str().unwrap().starts_with("It is written.This"), "{view}");
    }
    assert_eq!(report["loaded"]["asked"], "Write a greetingGo on for ever");
    assert_eq!(machine.read("hello.txt"), "hola\n");
    let log = machine.export();
    assert_eq!(log.only("question_answered")["answer"], json!([["Spanish"]]));
    assert_eq!(log.all("run_started")[1]["permissions"]["readOnly"], true);
}
