use std::fs;
use std::sync::Arc;

use super::*;

fn plugin(files: &[(&str, &str)]) -> PluginInfo {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join("tides").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Plugin::read(&folder.path().join("tides")).describe()
}

fn names(info: &PluginInfo) -> Vec<&str> {
    info.parts.iter().map(|part| &*part.name).collect()
}

#[test]
fn without_a_manifest_its_folder_names_it() {
    let info =
        plugin(&[("commands/high.md", "When?"), (".mcp.json", r#"{"gauge": {"command": "x"}}"#)]);
    assert_eq!(names(&info), ["tides:high", "gauge"]);
}

#[test]
fn named_commands_replace_the_usual_and_named_skills_add_to_them() {
    let skill = "---\ndescription: Does\n---\nDo.";
    let manifest = "\u{feff}{\"name\": \"Tides\",\r\n\"commands\": \"./other/low.md\", \"skills\": [\"./more/b\"], \"hooks\": \"./hooks/hooks.json\"}";
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    let info = plugin(&[
        (MANIFEST, manifest),
        ("commands/high.md", "When?"),
        ("other/low.md", "When?"),
        ("skills/a/SKILL.md", skill),
        ("more/b/SKILL.md", skill),
        ("hooks/hooks.json", hooks),
    ]);
    assert_eq!(names(&info), ["tides:low", "tides:a", "tides:b", "Stop"]);
    assert_eq!(info.problems, [""; 0]);
}

#[test]
fn what_is_passed_over_or_at_fault_is_named() {
    let manifest = json!({"name": "tides", "agents": "..", "lspServers": {}, "homepage": "javascript:alert(1)", "hooks": {
        "Notification": [], "Stop": [{"hooks": [{"type": "prompt"}]}], "PreToolUse": [{"matcher": "(", "hooks": [{"command": "x"}]}],
    }});
    let info = plugin(&[(MANIFEST, &manifest.to_string())]);
    assert_eq!(
        info.unsupported,
        ["Notification hooks", "hooks of the type prompt", "language servers"]
    );
    assert!(
        info.problems[0].contains("leads out")
            && info.problems[1].contains("no regular expression")
    );
    assert_eq!(info.about.homepage, None);
    assert!(plugin(&[(MANIFEST, r#"{"name": "../x"}"#)]).problems[0].contains("no usable name"));
}

#[test]
fn an_authors_usual_slips_are_named() {
    let guard = |command: &str| json!({"Stop": [{"command": command}]}).to_string();
    let missing = guard("python3 \"${CLAUDE_PLUGIN_ROOT}/guard.py\"");
    for (path, text, problem) in [
        ("plugin.json", "{}", "plugin.json is not read; move it to .claude-plugin/plugin.json"),
        (
            ".claude-plugin/commands/a.md",
            "Do.",
            ".claude-plugin/commands is not read; move it to commands",
        ),
        ("hooks.json", "{}", "hooks.json is not read; move it to hooks/hooks.json"),
        (HOOKS, &missing, "it runs \"guard.py\", which is not there"),
    ] {
        assert_eq!(plugin(&[(path, text)]).problems, [problem]);
    }
    assert_eq!(
        plugin(&[(HOOKS, &missing), ("guard.py", ""), ("hooks.json", "{}")]).problems,
        [""; 0]
    );
    assert_eq!(plugin(&[(HOOKS, &guard("${CLAUDE_PLUGIN_ROOT}/built || true"))]).problems, [""; 0]);

    let info = plugin(&[(MANIFEST, r#"{"rutter": {"view": []}}"#)]);
    assert!(info.unsupported[0].starts_with("rutter.view, which is none of"));
}

#[test]
fn a_hook_applies_by_its_matcher_and_its_condition() {
    for (matcher, condition, subject, applies) in [
        ("Edit|Bash", None, "", true),
        ("Bas", None, "", false),
        ("Ba.*", None, "", true),
        ("", Some("Bash(rm *)"), "cd x && rm -rf y", true),
        ("", Some("Bash(rm *)"), "confirm it", false),
        ("", Some("Bash(git push *)"), "git push", true),
        ("", Some("Bash(git push *)"), "A=1 git -C x push origin", true),
        ("", Some("Bash(git push *)"), "git status", false),
        ("Bash(git push *)", None, "git push", true),
        ("Bash(git push *)", None, "ls", false),
        ("Bash(.*)", None, "ls", true),
        ("", Some("Read(./a.txt)"), "a.txt", true),
        ("", Some("Read(src/**/*.rs)"), "/project/src/a.rs", true),
        ("*", Some("Edit(*.rs)"), "a.rs", false),
    ] {
        let read = hooks::read(
            &json!({"PreToolUse": [{"matcher": matcher, "hooks": [{"command": "x", "if": condition}]}]}),
        );
        assert_eq!(
            read.hooks[0].applies(&["Bash".to_owned(), "Read".to_owned()], subject),
            applies,
            "{matcher} {subject}"
        );
    }
}

#[test]
fn the_index_gives_what_the_files_gave_until_a_plugin_is_replaced_or_it_is_forgotten() {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join(INSTALLED).join("tides");
    let write = |root: &Path, path: &str, text: &str| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    let hooks = r#"{"PreToolUse": [{"matcher": "Ed.*", "hooks": [{"command": "true"}]}]}"#;
    write(&root, "hooks/hooks.json", hooks);
    write(
        &root,
        "agents/pilot.md",
        "---\ntools: Read, Bash(git diff:*)\ndisallowedTools: Bash(git push:*)\n---\nSteer.",
    );
    write(&root, "agents/broken.md", "---\ntools: [Read\n---\nSteer.");
    write(&root, "skills/log/SKILL.md", "---\ndescription: Old\n---\nDo.");
    write(&root, "skills/bad/SKILL.md", "Do.");
    let index = Index::default();
    let read = || {
        let [of_this_host, of_a_new_host] =
            [&index, &Index::default()].map(|index| format!("{:?}", index.plugins(home.path())));
        assert_eq!(of_this_host, of_a_new_host);
        of_this_host
    };
    let first = read();
    assert!(first.contains("Ed.*") && first.contains("Old"), "{first}");

    assert!(Arc::ptr_eq(&index.plugins(home.path())[0], &index.plugins(home.path())[0]));

    write(&root, "skills/log/SKILL.md", "---\ndescription: New\n---\nDo.");
    assert_eq!(read(), first);
    Index::default().forget(home.path());
    assert_eq!(read(), first.replace("Old", "New"));
    fs::write(home.path().join("index.json"), "{").unwrap();
    assert_eq!(read(), first.replace("Old", "New"));

    let staged = home.path().join("staged");
    write(&staged, "skills/log/SKILL.md", "---\ndescription: Newest\n---\nDo.");
    fs::remove_dir_all(&root).unwrap();
    fs::rename(staged, &root).unwrap();
    assert!(read().contains("Newest"));
}
