use std::fs;

use rutter_core::protocol::{SkillDraft, SkillFile};

use super::*;

fn library(files: &[(&str, &[u8])]) -> (tempfile::TempDir, Library) {
    let project = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = project.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let library =
        Shelves::new(project.path(), project.path(), true, &Config::default(), &BTreeMap::new())
            .load();
    (project, library)
}

#[test]
fn d1_a_skill_reads_the_same_however_it_was_saved() {
    let clean = "---\nname: pdf\ndescription: \"Use when: a PDF is named\"\nargument-hint: \"[a] [b]\"\n---\nStep one\nStep two\n";
    let loose = clean.replace('"', "");
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        clean.to_owned(),
        format!("\u{feff}{}", loose.replace('\n', "\r\n")),
        format!("\n\n{}", loose.replace('\n', "\r")),
        loose.replace("name: pdf", "Name: PDF").replace("argument-hint", "argument_hint"),
        clean
            .replace("name: pdf\n", "")
            .replace("\"Use when: a PDF is named\"", ">\n  Use when: a PDF\n  is named"),
    ];
    for text in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        let (_project, library) = library(&[(".claude/skills/pdf/SKILL.md", &text)]);
        let [skill] = library.skills.as_slice() else { panic!("{library:?}") };
        assert_eq!(
            (&*skill.info.name, &*skill.info.description),
            ("pdf", "Use when: a PDF is named")
        );
        assert_eq!(skill.argument_hint.as_deref(), Some("[a] [b]"));
        assert!(skill.instructions().ends_with(">\nStep one\nStep two\n</skill>"));
    }
}

#[test]
fn d1_a_command_file_needs_no_settings_and_may_have_loose_ones() {
    let (_project, library) = library(&[
        (".claude/commands/Plain.md", b"# Tidy up\r\nNow"),
        (".claude/commands/git/fix.md", b"---\ndescription: Fix: it\nargument-hint: [issue]\nallowed-tools: Bash(git:*)\n---\nFix $1"),
        (".rutter/prompts/open.md", b"---\ndescription: never closed\n"),
    ]);
    let found: Vec<_> =
        library.templates.iter().map(|one| (&*one.name, one.argument_hint.as_deref())).collect();
    assert_eq!(found, [("git:fix", Some("[issue]")), ("init", Some("[focus]")), ("plain", None)]);
    assert_eq!(
        [&library.templates[0].description, &library.templates[2].description],
        ["Fix: it", "Tidy up…"]
    );
    assert_eq!(library.warnings.iter().map(|warning| &warning.name).collect::<Vec<_>>(), ["/open"]);
}

#[test]
fn arguments_fill_their_places_and_stay_text() {
    for (text, typed, filled) in [
        ("$2 then $1, $3.", "a \"b c\"", Some("b c then a, $3.")),
        ("awk '{print $1}'", "", None),
        ("\\$1 is not $1", "a", Some("$1 is not a")),
        ("$0 and $1 and $ARGUMENTS[1]", "a b", Some("a and b and b")),
        ("Do: $ARGUMENTS!", "don't $1 !`x`", Some("Do: don't $1 !`x`!")),
        (
            "```!\nls $1\n```",
            "a",
            Some("[run this first, and use its output here]\n```\nls a\n```"),
        ),
        ("$1", "#12 C:\\x", Some("#12")),
        ("It costs $100, or $0.50 in $HOME", "a", None),
        (
            "See !`git log $1` not `a!` b`",
            "-3",
            Some("See [run `git log -3` first, and use its output here] not `a!` b`"),
        ),
    ] {
        assert_eq!(arguments::fill(text, typed).as_deref(), filled, "{text}");
    }
}

#[test]
fn a_skill_reads_only_its_own_files_and_one_that_is_linked_twice_counts_once() {
    let (project, _) = library(&[
        (".agents/skills/a/SKILL.md", b"---\ndescription: A\n---\nText"),
        (".agents/skills/a/references/x.md", b"Reference"),
        (".claude/skills/b/keep", b""),
        ("private.txt", b"---\ndescription: Private\n---\nText"),
    ]);
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(project.path().join(target), project.path().join(name)).unwrap()
    };
    link(".agents/skills/a", ".claude/skills/a");
    link("private.txt", ".agents/skills/a/references/out.md");
    link("private.txt", ".claude/skills/b/SKILL.md");
    let library =
        Shelves::new(project.path(), project.path(), true, &Config::default(), &BTreeMap::new())
            .load();
    let [skill] = library.skills.as_slice() else { panic!("{library:?}") };
    assert_eq!(library.warnings[0].name, "b");
    assert_eq!(skill.resource("references/x.md").as_deref(), Ok("Reference"));
    for path in [
        "../../../private.txt",
        "references/out.md",
        &project.path().join("private.txt").display().to_string(),
    ] {
        assert!(skill.resource(path).unwrap_err().contains("has no file"), "{path}");
    }
}

#[test]
fn a_draft_is_saved_as_a_valid_skill_and_its_files_stay_in_its_folder() {
    let reply = r#"Here: ```json {"name": "My Skill", "description": "Use when: \"x\"\nor y", "instructions": "Go", "note": 1} ```"#;
    let draft = read_draft(reply).unwrap();
    let (project, _) = library(&[("my-skill/SKILL.md", files_of(&draft)[0].1.as_bytes())]);
    assert_eq!(validate(&[project.path().to_owned()]).problems, []);
    let with = |path: &str| SkillDraft {
        files: vec![SkillFile { path: path.to_owned(), content: String::new() }],
        ..draft.clone()
    };
    assert_eq!(check_draft(&with("scripts/run.sh")), Ok(()));
    for path in ["scripts/../../x", "/scripts/x", "SKILL.md", "scripts"] {
        assert!(check_draft(&with(path)).is_err(), "{path}");
    }
}
