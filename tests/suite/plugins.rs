//! Plugins, hooks and the two catalogs. Most of it uses the manual's example.

mod contributions;
mod hooks;
mod installing;
mod registry;

use std::fs;
use std::path::PathBuf;

use rutter_scripted::Reply;
use serde_json::{Value, json};

use crate::support::*;

pub const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/harbour");
const MANIFEST: &str = "harbour/.claude-plugin/plugin.json";

impl Machine {
    fn tool(&self, program: &str, args: &[&str]) -> Finished {
        Running::start(&mut self.program(program, args)).finish().expect(0)
    }

    fn plugins(&self, args: &[&str]) -> Finished {
        self.rutter_bare(&[&["plugins"], args].concat())
    }

    /// Copies the example to `harbour` in the project, with a change to its manifest.
    fn copy_example(&self, change: impl FnOnce(&mut Value)) {
        self.tool("cp", &["-R", EXAMPLE, "."]);
        let mut manifest = serde_json::from_str(&self.read(MANIFEST)).unwrap();
        change(&mut manifest);
        self.write(MANIFEST, manifest.to_string());
    }

    fn install_example(&self, change: impl FnOnce(&mut Value)) {
        self.copy_example(change);
        self.plugins(&["install", "./harbour", "--yes"]).expect(0);
    }

    fn plugins_home(&self) -> PathBuf {
        self.home.join(".local/share/rutter/plugins")
    }
}

#[test]
fn a_script_hears_that_a_command_of_a_plugin_is_not_there() {
    let machine = Machine::new([]);
    assert_has(
        machine.rutter(&["run", "/harbour:tide Vigo"]).expect(1).only_error(),
        "no command /harbour:tide",
    );
}

#[test]
fn its_command_skill_agent_hook_and_server_all_work_and_stop_when_it_is_off() {
    let machine = Machine::new([
        Reply::call("skill_load", json!({"name": "harbour:logbook"})),
        Reply::call("mcp_plugin_harbour_tides_high_water", json!({})),
        write_file("Cargo.lock", "x"),
        Reply::say("Done."),
    ]);
    machine.install_example(|_| {});
    machine.configure(json!({"permissions": {"allowTools": ["mcp__plugin_harbour_tides"]}}));
    machine.run("/harbour:tide Cádiz", &[]).expect(0);
    assert!(machine.last_turn().contains("high water at Cádiz"));
    for (result, wanted) in
        machine.last_results().iter().zip(["LOG.md", "06:42", "a hook of harbour says: Lock files"])
    {
        assert_has(result, wanted);
    }
    assert!(
        !machine.last_turn().contains("harbour-ai") && !machine.project.join("Cargo.lock").exists()
    );
    machine.verify_replay();
    machine.model.push([Reply::say("This way.")]);
    machine.run("Go", &["--agent", "harbour:pilot"]).expect(0);
    assert!(machine.last_turn().contains("must pass through"));

    machine.model.push([Reply::say("Without it.")]);
    machine.run("Go", &["--disable-plugin", "Harbour"]).expect(0);
    assert!(!machine.last_turn().contains("harbour"));

    machine.plugins(&["disable", "harbour"]).expect(0);
    machine.model.push([write_file("Cargo.lock", "x"), Reply::say("Done.")]);
    machine.run("Go", &[]).expect(0);
    assert!(
        !machine.last_turn().contains("harbour") && machine.project.join("Cargo.lock").exists()
    );
}

#[test]
fn its_server_starts_once_to_say_what_it_has_and_then_only_when_it_is_called() {
    let machine = Machine::new([
        Reply::say("One."),
        Reply::say("Two."),
        Reply::call("mcp_plugin_p_s_echo", json!({"text": "ahoy"})),
        Reply::say("Three."),
    ]);
    machine.write("p/.mcp.json", json!({"s": mcp_server("plain")}).to_string());
    machine.plugins(&["install", "./p", "--yes"]).expect(0);
    let started = || fs::remove_file(machine.project.join("plain.pid")).is_ok();
    assert!(!started());
    for starts in [true, false, true] {
        machine.run("Go", &["--allow-mcp"]).expect(0);
        assert_eq!(
            (started(), machine.last_turn().contains("mcp_plugin_p_s_echo")),
            (starts, true)
        );
    }
    assert_has(&machine.last_results()[0], "ahoy");
}

#[test]
fn a_new_one_works_as_it_is_written() {
    let machine = Machine::new([Reply::say("At six.")]);
    machine.plugins(&["new", "quay", "--with", "command,hook,server,view,app"]).expect(0);
    assert_has(
        &machine.plugins(&["doctor", "--plugin-dir", "quay"]).expect(0).stdout,
        "1 command, 1 hook, 1 server, 1 view, 1 app",
    );
    machine.run("/quay:tide Vigo", &["--plugin-dir", "quay"]).expect(0);
    assert_has(machine.plugins(&["new", "quay"]).only_error(), "there already");
}

#[test]
fn a_projects_plugins_and_hooks_wait_for_trust() {
    let machine = Machine::new([Reply::say("One."), Reply::say("Two.")]);
    let hooks =
        |file: &str| json!({"SessionStart": [{"hooks": [{"command": format!("touch {file}")}]}]});
    machine.write("p/hooks/hooks.json", hooks("by-plugin").to_string());
    machine.write(
        ".rutter/config.json",
        json!({"plugins": {"paths": ["../p"]}, "hooks": hooks("by-config")}).to_string(),
    );
    for (flags, have_run) in [(&[][..], false), (&["--trust-project"], true)] {
        machine.run("Go", flags).expect(0);
        assert_eq!(
            ["by-plugin", "by-config"].map(|file| machine.project.join(file).exists()),
            [have_run; 2]
        );
    }
}

#[test]
fn a_commands_variables_are_filled_in_and_its_plugins_files_can_only_be_read() {
    let machine = Machine::new([]);
    let options =
        json!({"port": {"default": "Vigo"}, "key": {"default": "hush", "sensitive": true}});
    machine.write(
        "kit/.claude-plugin/plugin.json",
        json!({"name": "kit", "userConfig": options}).to_string(),
    );
    machine.write("kit/rules.md", "Mind the tide.");
    let command =
        "${user_config.port} ${user_config.key} ${CLAUDE_PROJECT_DIR} ${CLAUDE_PLUGIN_DATA}";
    machine.write("kit/commands/go.md", command);
    machine.plugins(&["install", "./kit", "--yes"]).expect(0);
    let [rules, other] = ["installed/kit/rules.md", "index.json"]
        .map(|path| text(&machine.plugins_home().join(path)));
    machine.model.push([
        read_file(&rules),
        write_file(&rules, "x"),
        read_file(&other),
        Reply::say("Done."),
    ]);
    let lines = machine.run("/kit:go", &[]).expect(0).lines();
    let (project, data) = (text(&machine.project), text(&machine.plugins_home().join("data/kit")));
    assert_eq!(
        lines.only("input_delivered")["text"],
        format!("Vigo ${{user_config.key}} {project} {data}")
    );
    assert_eq!(lines.field("tool_completed", "outcome"), ["succeeded", "denied", "denied"]);
}
