use super::definition::from_markdown;
use super::*;

fn agent(text: &str) -> Agent {
    from_markdown("file", text).unwrap().unwrap()
}

/// Which of five tools these settings leave.
fn tools_left(settings: &str) -> String {
    let restriction = agent(&format!("---\n{settings}\n---\nBody")).restriction;
    let tools = ["read_file", "search_text", "write_file", "edit_file", "run_process"];
    let left: Vec<_> = tools.into_iter().filter(|tool| restriction.has_tool(tool)).collect();
    left.join(" ")
}

#[test]
fn d1_settings_that_are_not_yaml_are_read_key_by_key() {
    let clean = "---\nname: Code Reviewer\ndescription: Use when: a diff is ready\n\
        argument-hint: [a] [b]\ntools:\n  - Read\n  - Grep\nalisio:\n  reasoning:\n    effort: high\n---\n\nOne\n\n---\nTwo\n";
    let expected = agent(clean);
    assert_eq!(expected.id, "code-reviewer");
    assert_eq!(expected.description, "Use when: a diff is ready");
    assert_eq!(expected.reasoning.effort.as_deref(), Some("high"));
    assert_eq!(expected.instructions, "One\n\n---\nTwo");
    assert!(!expected.restriction.has_tool("shell") && expected.restriction.has_tool("read_file"));
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("  ", "\t"),
        clean.replacen("---\n", "\n--- \n", 1),
        clean.replace("tools:\n  - Read\n  - Grep", "Tools:Read,Grep"),
        clean.replace("  - ", "- "),
    ] {
        assert_eq!(agent(&saved), expected, "{saved:?}");
    }
}

#[test]
fn d2_every_dialect_of_a_limit_is_understood() {
    for (settings, left) in [
        ("color: blue\nmodel: sonnet", "read_file search_text write_file edit_file run_process"),
        ("tools: Read, Grep, mcp__x__y, Unheard", "read_file search_text"),
        ("tools: Read Grep", "read_file search_text"),
        ("allowed-tools: [read_file, \"Bash(git diff:*)\"]", "read_file run_process"),
        ("tools: []", ""),
        ("tools:\n  write: false\n  bash: no\n  read: true", "read_file search_text edit_file"),
        ("tools: {\"*\": false, grep: true}", "search_text"),
        ("tools: *\ndisallowedTools: Write, Edit", "read_file search_text run_process"),
        ("tools: Read, Bash\nrutter:\n  disallowedTools: shell", "read_file"),
        ("permission:\n  edit: deny\n  bash: ask", "read_file search_text run_process"),
        ("permission: {\"*\": deny, read: allow}", "read_file"),
        ("rutter:\n  displayName: Mine\nrutter:\n  tools: Read", "read_file"),
        (
            "tools: All tools\ndisallowedTools: Write*, my_mcp",
            "read_file search_text edit_file run_process",
        ),
        ("hooks:\n  tools: x\ndisallowedTools: Read, Grep", "write_file edit_file run_process"),
    ] {
        assert_eq!(tools_left(settings), left, "{settings}");
    }
    for settings in ["readOnly: true", "read_only: yes", "permissionMode: plan", "name: plan"] {
        assert!(agent(&format!("---\n{settings}\n---")).is_read_only(), "{settings}");
    }
}

#[test]
fn d2_a_limit_that_cannot_be_read_breaks_the_file() {
    for (settings, named) in [
        ("tools: [Read, Grep", "`tools`"),
        ("tools: 3", "`tools`"),
        ("tools: Read(src/**)", "Read(src/**)"),
        ("tools: Read, Bash(git diff", "`tools`"),
        ("tools: {bash: never}", "`bash`"),
        ("disallowedTools: Bsh", "`Bsh`"),
        ("disalowedTools: Bash", "`disalowedTools`"),
        ("description: Reviews\n tools: Read", "tools: Read"),
        ("description: Reviews\ntools = Read", "tools = Read"),
        ("readOnly: ture", "`readOnly`"),
        ("permission:\n  edit: dney", "dney"),
        ("permission:\n  bash:\n    \"a | b\": deny", "a | b"),
        ("rutter:\n  readOnly: true\n   x: [", "readOnly"),
        ("tools: All tools except Write, Edit", "`except`"),
        ("tools: [\"*\", \"-Bash\"]", "`-Bash`"),
        ("tools: \"*, !write_file\"", "`!write_file`"),
        ("disallowedTools: write_files", "`write_files`"),
        ("disabledTools: Bash", "`disabledTools`"),
        ("ruter:\n  readOnly: true", "under `ruter`"),
        ("rutter:\n  reasoning:\n    effort: high\n    readOnly: true", "under `reasoning`"),
        ("maxTurns: few", "`maxTurns`"),
    ] {
        let broken = from_markdown("file", &format!("---\n{settings}\n---\n")).unwrap_err();
        assert!(broken.problem.contains(named), "{settings}: {}", broken.problem);
    }
    for (text, id) in [
        ("---\ntools: Read\nBody", "file"),
        ("---\nname: Careful\ntools: Read\nBody", "careful"),
        ("name: careful # Mine\ntools: Read\n---\nBody", "careful"),
    ] {
        assert_eq!(from_markdown("file", text).unwrap_err().id, id, "{text}");
    }
}

#[test]
fn editing_changes_only_what_differs() {
    let saved = "---\n# Ours\nname: helper\ndescription: Use when: asked\nmodel: sonnet  # cheap\n\
        tools:\n  - Read\n  # not yet\n\n# For Claude Code\ncolor: blue\nalisio:\n    other: 1\n    \
        reasoning: {effort: low, summary: auto}\n---\nBody\n\n";
    let before = saved::values_of(&agent(saved));
    assert_eq!(edited("file", saved, &before).unwrap(), saved);
    let mut wanted = before.clone();
    wanted.name = "Helper: #1".to_owned();
    wanted.model = Some("true".to_owned());
    wanted.tools = Some("Read,Grep".to_owned());
    wanted.reasoning.effort = Some("high".to_owned());
    wanted.text.verbosity = Some("low".to_owned());
    let expected = "---\n# Ours\nname: helper\ndescription: Use when: asked\nmodel: \"true\"  # cheap\n\
        tools: Read, Grep\n  # not yet\n\n# For Claude Code\ncolor: blue\nalisio:\n    other: 1\n    \
        reasoning:\n      effort: high\n      summary: \"auto\"\n    displayName: \"Helper: #1\"\n    \
        text:\n      verbosity: low\n---\nBody\n\n";
    assert_eq!(edited("file", saved, &wanted).unwrap(), expected);
    let windows = edited("file", &saved.replace('\n', "\r\n"), &wanted).unwrap();
    assert_eq!(windows, expected.replace('\n', "\r\n"));

    wanted.description = "Two lines\n---\ntools: Bash".to_owned();
    assert_eq!(agent(&edited("file", saved, &wanted).unwrap()).description, wanted.description);
    wanted.tools = Some("Grep, Raed".to_owned());
    assert!(edited("file", saved, &wanted).unwrap_err().contains("`Raed`"));
    let planning = "---\npermissionMode: plan\n---\n";
    assert!(edited("file", planning, &before).unwrap_err().contains("`readOnly`"));
}

#[test]
fn every_template_saves_and_reads_back() {
    assert_eq!(templates().len(), 12);
    for template in templates() {
        let saved = agent(&new_file(&id_of(&template.name), &template).unwrap());
        assert_eq!(saved::values_of(&saved), template);
    }
}
