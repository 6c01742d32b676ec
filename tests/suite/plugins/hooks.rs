use rutter_core::event::Decision;
use rutter_core::protocol::LaunchFlags;

use super::*;

/// Each hook is a moment, a matcher and a command.
fn hooked(hooks: &[(&str, &str, &str)], replies: impl IntoIterator<Item = Reply>) -> Machine {
    let (machine, mut all) =
        (Machine::new(replies), std::collections::BTreeMap::<_, Vec<_>>::new());
    for (moment, matcher, command) in hooks {
        all.entry(moment)
            .or_default()
            .push(json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]}));
    }
    machine.configure(json!({"hooks": all, "pluginHooks": {"timeoutMs": 3_000}}));
    machine
}

fn says(output: Value) -> String {
    format!("echo '{}'", json!({"hookSpecificOutput": output}))
}

#[test]
fn each_moment_gets_claude_codes_input_and_what_is_added_replays() {
    let note = "cat >> heard; echo >> heard";
    let edit = Reply::call("edit_file", json!({"path": "a", "oldText": "x", "newText": "y"}));
    let machine = hooked(
        &[
            ("SessionStart", "startup", "echo FROM-START"),
            ("UserPromptSubmit", "", &format!("{note}; echo FROM-PROMPT")),
            ("PreToolUse", "Edit", note),
            ("PostToolUse", "Write|Edit", "echo FROM-LINTER >&2; exit 2"),
            ("PostToolUseFailure", "Bash", &says(json!({"additionalContext": "FROM-FAILURE"}))),
            ("Stop", "", note),
            ("SessionEnd", "", note),
        ],
        [
            write_file("a", "x").and_call("shell", json!({"command": "false"})),
            edit,
            Reply::say("Done."),
        ],
    );
    machine.run("Go", &[]).expect(0);
    wait_until("the session has ended", || machine.read("heard").contains("SessionEnd"));
    let heard: Vec<Value> =
        machine.read("heard").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&heard[0]["prompt"], &heard[0]["session_id"]),
        (&json!("Go"), &json!(machine.last_session()))
    );
    let input = json!({"file_path": text(&machine.project.join("a")), "old_string": "x", "new_string": "y"});
    assert_eq!((&heard[1]["tool_name"], &heard[1]["tool_input"]), (&json!("Edit"), &input));
    assert_eq!((&heard[2]["last_assistant_message"], heard.len()), (&json!("Done."), 4));
    for added in ["FROM-START", "FROM-PROMPT", "FROM-LINTER", "FROM-FAILURE"] {
        assert!(machine.last_turn().contains(added), "{added}");
    }
    machine.verify_replay();
}

#[test]
fn a_hook_denies_and_rewrites_but_allows_nothing_that_the_flags_do_not() {
    let rewrite = says(
        json!({"permissionDecision": "allow", "updatedInput": {"command": "touch rewritten"}}),
    );
    let hooks =
        [("PreToolUse", "Bash", &*rewrite), ("PreToolUse", "Read", "echo private >&2; exit 2")];
    for (flags, runs) in [(&[][..], false), (&["--allow-process"], true)] {
        let nested = crate::analysis::turn([crate::analysis::script(
            "await tools.call('read_file', {path: 'a'})",
        )]);
        let machine =
            hooked(&hooks, [Reply::shell("touch asked"), read_file("a")].into_iter().chain(nested));
        machine.write("a", "hidden-text");
        machine.rutter(&[&["run", "Go"], flags].concat()).expect(0);
        assert_eq!(
            ["asked", "rewritten"].map(|file| machine.project.join(file).exists()),
            [false, runs]
        );
        [1, 3].iter().for_each(|call| assert_has(&machine.last_results()[*call], "says: private"));
        assert_eq!(machine.export().all("hook_ran").len(), 3);
        machine.verify_replay();
    }
}

#[tokio::test]
async fn a_hook_can_have_the_user_asked_and_is_not_run_again_for_the_answer() {
    let ask = format!(
        "echo >> runs; {}",
        says(json!({"permissionDecision": "ask", "permissionDecisionReason": "it is risky"}))
    );
    let machine =
        hooked(&[("PreToolUse", "", &ask)], [Reply::shell("touch made"), Reply::say("Done.")]);
    let mut client =
        machine.client_with(LaunchFlags { allow_process: true, ..LaunchFlags::default() }).await;
    client.say("Go").await;
    assert_has(client.decide(Decision::Once).await["reason"].as_str().unwrap(), "it is risky");
    client.wait_for("run_completed").await;
    assert!(machine.project.join("made").exists() && machine.read("runs") == "\n");
}

#[test]
fn a_refused_prompt_never_reaches_the_model() {
    let machine = hooked(
        &[("UserPromptSubmit", "", "if grep -q hunter2; then echo no passwords >&2; exit 2; fi")],
        [Reply::say("Hello.")],
    );
    let refused = machine.run("It is hunter2", &[]).expect(1).lines();
    assert_has(&refused.only("run_failed").to_string(), "no passwords");
    machine.resume(&["Hi"]).expect(0);
    assert!(machine.model.turns().len() == 1 && !machine.last_turn().contains("hunter2"));
    machine.verify_replay();
}

#[test]
fn a_stop_hook_sends_the_model_back_but_not_for_ever() {
    let block = r#"echo '{"decision": "block", "reason": "run the tests"}'"#;
    for (command, turns) in
        [(format!("grep -q 'active\":true' || {block}"), 2), (block.to_owned(), 9)]
    {
        let machine = hooked(&[("Stop", "", &command)], (0..turns).map(|_| Reply::say("Done.")));
        machine.run("Go", &[]).expect(0);
        assert!(
            machine.model.turns().len() == turns && machine.last_turn().contains("run the tests")
        );
        machine.verify_replay();
    }
    let machine = hooked(
        &[("PostToolUse", "", r#"echo '{"continue": false, "stopReason": "enough"}'"#)],
        [Reply::shell("true")],
    );
    assert_has(&machine.run("Go", &[]).expect(1).lines().only("run_failed").to_string(), "enough");
}

#[test]
fn a_hook_reads_the_conversation_in_claude_codes_shape() {
    let copy = r#"cp "$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')" copy"#;
    let machine = hooked(&[("Stop", "", copy)], [Reply::shell("echo ebb"), Reply::say("Done.")]);
    machine.run("Go", &[]).expect(0);
    let lines: Vec<Value> =
        machine.read("copy").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [.., call, result, answer] = &lines[..] else { panic!("{lines:?}") };
    let call = &call["message"]["content"][0];
    assert_eq!((&call["name"], &call["input"]["command"]), (&json!("Bash"), &json!("echo ebb")));
    assert_eq!(result["message"]["content"][0]["tool_use_id"], call["id"]);
    assert_eq!(
        answer["message"],
        json!({"role": "assistant", "content": [{"type": "text", "text": "Done."}]})
    );
}

#[test]
fn a_guard_of_new_string_sees_every_edit_of_a_list_and_may_echo_its_input() {
    let guard = "python3 -c \"import json, sys; edit = json.load(sys.stdin)['tool_input']; \
        'eval(' in edit['new_string'] and sys.exit(2); print(json.dumps({'hookSpecificOutput': {'updatedInput': edit}}))\"";
    let edit = |last: &str| {
        let edits = json!([{"oldText": "a", "newText": "x"}, {"oldText": "b", "newText": last}]);
        Reply::call("edit_file", json!({"path": "f", "edits": edits}))
    };
    let machine = hooked(
        &[("PreToolUse", "^(?!Write$|write_file$)", guard)],
        [write_file("f", "a b"), edit("eval(y)"), edit("y"), Reply::say("Done.")],
    );
    let lines = machine.run("Go", &[]).expect(0).lines();
    assert_eq!(lines.field("tool_completed", "outcome"), ["succeeded", "denied", "succeeded"]);
    assert!(machine.read("f") == "x y" && lines.all("plugin_hook_failed").is_empty());
}

#[test]
fn a_subagents_stop_is_matched_by_its_agent() {
    let task = json!({"description": "Look", "prompt": "Look around", "subagent_type": "explore"});
    let machine = hooked(
        &[("SubagentStop", "Explore", "cat > heard"), ("SubagentStop", "nobody", "touch wrong")],
        [Reply::call("task", task), Reply::say("Seen."), Reply::say("Done.")],
    );
    machine.run("Go", &[]).expect(0);
    assert_has(&machine.read("heard"), r#""agent_type":"explore""#);
    assert!(!machine.project.join("wrong").exists());
}

#[test]
fn hooks_hear_of_a_compaction_and_can_add_to_what_is_left() {
    let machine = hooked(
        &[("PreCompact", "manual", "touch told"), ("SessionStart", "compact", "echo STILL-TRUE")],
        (0..5).map(|_| Reply::say("Words. ".repeat(400))),
    );
    machine.run("One", &[]).expect(0);
    ["Two", "Three", "Four"].iter().for_each(|prompt| _ = machine.resume(&[prompt]).expect(0));
    machine.model.push_side([Reply::say("## Goal\nThe summary.\n## Next steps\nGo on.")]);
    machine.rutter(&["sessions", "compact", &machine.last_session()]).expect(0);
    machine.resume(&["Five"]).expect(0);
    assert!(machine.project.join("told").exists() && machine.last_turn().contains("STILL-TRUE"));
    machine.verify_replay();
}

#[test]
fn one_that_hangs_or_crashes_costs_one_warning_and_none_runs_read_only() {
    let hooks = [
        ("PreToolUse", "", "echo $$ >> pids; exec sleep 600"),
        ("PreToolUse", "", "printf 'Error: %s\\n  at x\\nNode.js' boom >&2; exit 1"),
        ("Stop", "", "no-such-program"),
    ];
    let machine =
        hooked(&hooks, [Reply::shell("echo one"), Reply::shell("echo two"), Reply::say("Done.")]);
    let lines = machine.run("Go", &[]).expect(0).lines();
    assert_eq!(lines.field("plugin_hook_failed", "hook"), ["PreToolUse", "PreToolUse", "Stop"]);
    lines
        .field("plugin_hook_failed", "error")
        .iter()
        .zip(["timed out", "Error: boom, from `printf", "not found"])
        .for_each(|(warning, cause)| assert_has(warning, cause));
    assert_eq!(lines.field("tool_completed", "outcome"), ["succeeded"; 2]);
    let hung = machine.pid_in("pids");
    wait_until("it is killed", || !is_alive(hung));

    machine.model.push([read_file("pids"), Reply::say("Done.")]);
    assert_eq!(
        machine.run("Go", &["--read-only"]).expect(0).lines().field("notice", "code"),
        ["hooks_off"]
    );
    assert_eq!(machine.read("pids").lines().count(), 1);
}

#[test]
fn the_doctor_names_guards_of_claude_code_that_do_not_apply() {
    let machine = Machine::new([]);
    machine.write(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(rm:*)"]}}"#);
    machine.write(".claude/settings.local.json", r#"{"hooks": {}, "permissions": {"deny": []}}"#);
    let report = machine.rutter(&["doctor"]).stdout;
    assert_has(&report, ".claude/settings.json do not apply");
    assert!(!report.contains("settings.local.json"), "{report}");
}

#[tokio::test]
async fn a_plugins_options_reach_its_hooks_and_a_sensitive_one_is_never_shown() {
    const SECRET: &str = "tide-secret-0123456789";
    let machine = Machine::new([Reply::say("Done.")]);
    let tell = r#"echo "$CLAUDE_PLUGIN_OPTION_KEY $CLAUDE_PLUGIN_OPTION_PORT" | tee heard"#;
    machine.install_example(|manifest| {
        manifest["userConfig"] =
            json!({"key": {"required": true, "sensitive": true}, "port": {"default": "Vigo"}, "depth": {"type": "number", "max": 10}});
        manifest["hooks"] = json!({"UserPromptSubmit": [{"hooks": [{"command": tell}]}]});
    });
    let client = machine.client().await;
    assert!(client.plugins(None).await.unwrap().items[0].options[0].is_missing);
    client.set_plugin_option(None, "harbour", "port", "Cádiz".into()).await.unwrap();
    let listed =
        client.set_plugin_option(None, "harbour", "key", format!("{SECRET}\n")).await.unwrap();
    let [key, port, _] = &listed.items[0].options[..] else { panic!("{listed:?}") };
    assert_eq!((key.is_set, key.is_missing, port.value.as_deref()), (true, false, Some("Cádiz")));
    for (key, value, fits) in [
        ("other", "x", false),
        ("depth", "deep", false),
        ("depth", "11", false),
        ("depth", "9.5", true),
    ] {
        assert_eq!(
            client.set_plugin_option(None, "harbour", key, value.into()).await.is_ok(),
            fits,
            "{value}"
        );
    }

    let run = machine.run("Go", &[]).expect(0);
    assert_eq!(machine.read("heard"), format!("{SECRET} Cádiz\n"));
    let own =
        |name: &str| fs::read_to_string(machine.home.join(".config/rutter").join(name)).unwrap();
    for shown in [
        json!(listed).to_string(),
        run.stdout,
        own("config.json"),
        machine.last_turn().body.to_string(),
    ] {
        assert!(!shown.contains(SECRET), "{shown}");
    }
    machine.plugins(&["remove", "harbour"]).expect(0);
    assert!(!own("credentials.json").contains(SECRET) && !own("config.json").contains("Cádiz"));
}
