//! From nothing to a first answer.

use rutter_scripted::{Api, Options, Reply};

use super::*;

#[test]
fn with_no_provider_it_connects_one_masks_the_key_and_remembers_it() {
    const KEY: &str = "sk-the-right-key-123";
    let machine = Machine::with(
        Api::Chat,
        Options { key: Some(KEY.to_owned()), ..Options::default() },
        [Reply::say("Hello there."), Reply::say("Again.")],
    );
    let terminal = spawn(machine.bare(&[]), 80);
    terminal.wait_for("Connect a provider");
    assert_eq!(machine.model.requests().len(), 0);
    enter(&terminal, "another");
    terminal.wait_for("base URL");
    enter(&terminal, &machine.model.base_url());
    terminal.wait_for("Which API");
    terminal.send("1");
    terminal.wait_for("API key");
    paste(&terminal, "a-wrong-key");
    terminal.send("\r");
    terminal.wait_for("Could not connect");
    terminal.send("2");
    terminal.wait_for("API key");
    paste(&terminal, &format!("{KEY}\n"));
    terminal.wait_for(&"*".repeat(KEY.len()));
    terminal.send("\r");
    terminal.wait_for("Choose a model");
    terminal.send("\r");
    terminal.wait_for("scripted is now your default");
    enter(&terminal, "Hi");
    terminal.wait_for("Hello there.");

    assert!(!String::from_utf8_lossy(&terminal.raw()).contains(KEY));
    assert_eq!(machine.rutter_bare(&["run", "Hi"]).expect(0).stdout, "Again.\n");
}

#[test]
fn p4_a_projects_config_is_shown_and_takes_effect_only_once_trusted() {
    let machine = Machine::new([Reply::shell("true"), Reply::say("Ran unasked.")]);
    machine.write(".rutter/config.json", r#"{"permissions": {"allow": ["true"]}}"#);
    let declining = open(&machine, &[]);
    declining.wait_for(r#""allow": ["true"]"#);
    declining.send("\r");
    declining.wait_for("Ask, or type");
    assert_eq!(machine.report(&["trust", "list"]), serde_json::json!([]));

    let terminal = open(&machine, &[]);
    terminal.wait_for("Trust it");
    terminal.send(&format!("{DOWN}\r"));
    wait_until("it is trusted", || machine.report(&["trust", "list"])[0]["trusted"] == true);
    enter(&terminal, "Go");
    terminal.wait_for("Ran unasked.");
}

#[test]
fn looking_in_leaves_no_session_and_t4_every_way_out_restores_the_terminal() {
    let machine = Machine::new([]);
    for keys in ["\x04", "\x03\x03", "/quit\r", ""] {
        let mut terminal = open(&machine, &[]);
        terminal.send(keys);
        if keys.is_empty() {
            signal(terminal.pid(), rustix::process::Signal::TERM);
        }
        assert_eq!(terminal.wait_exit(), Some(0), "{keys:?}");
        assert!(terminal.is_restored(), "{keys:?}");
    }
    assert_eq!(machine.report(&["sessions", "list"]), serde_json::json!([]));
    assert_has(machine.rutter_bare(&[]).expect(2).only_error(), "rutter run");
}
