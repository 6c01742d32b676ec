//! Skills and prompt templates, as people have them for other tools.

use rutter_scripted::Reply;
use serde_json::json;

use crate::support::*;

fn skill(description: &str, body: &str) -> String {
    format!("---\ndescription: {description}\n---\n{body}\n")
}

#[test]
fn d1_skills_from_every_folder_are_listed_and_loaded_on_demand_and_a_bad_one_is_named() {
    let machine = Machine::new([
        Reply::call("skill_load", json!({"name": "pdf"}))
            .and_call("skill_resource", json!({"name": "pdf", "path": "references/forms.md"}))
            .and_call(
                "skill_resource",
                json!({"name": "pdf", "path": "../../../.config/rutter/config.json"}),
            ),
        Reply::say("Done."),
    ]);
    machine.write_at_home(".claude/skills/pdf/SKILL.md", "\u{feff}---\r\nname: pdf\r\ndescription: Use when: a form is a PDF\r\nargument-hint: [a] [b]\r\n---\r\nFlatten it first.\r\n");
    machine.write_at_home(".claude/skills/pdf/references/forms.md", "Fields have names.");
    machine.write_at_home(".agents/skills/broken/SKILL.md", "No front matter.");
    for folder in [".agents", ".rutter", ".claude", ".alisio"] {
        machine.write(
            &format!("{folder}/skills/of-{}/SKILL.md", &folder[1..]),
            skill("Ours", "Do it."),
        );
    }
    let lines = machine.run("Go", &["--trust-project"]).expect(0).lines();

    assert_has(lines.only("notice")["message"].as_str().unwrap(), "broken");
    let first = &machine.model.turns()[0];
    for line in
        ["pdf: Use when: a form is a PDF", "of-agents", "of-rutter", "of-claude", "of-alisio"]
    {
        assert!(first.contains(line), "{line}");
    }
    assert!(!first.contains("Flatten"));
    let results = machine.last_results();
    assert_has(&results[0], "Flatten it first.");
    assert_has(&results[1], "Fields have names.");
    assert_has(&results[2], "has no file");
    machine.verify_replay();
    let report = machine.rutter_bare(&["skills", "validate"]).expect(1).stdout;
    assert_has(&report, "not valid YAML");
}

#[test]
fn a_projects_skills_and_templates_wait_for_trust() {
    let machine = Machine::new([Reply::say("One."), Reply::say("Two.")]);
    machine.write(".agents/skills/deploy/SKILL.md", skill("Ships the harbour", "Ship."));
    machine.write(".claude/commands/git/fix.md", "Fix issue $1 as $2. Status: !`git status`");
    assert_has(&machine.run("/git:fix 12", &[]).expect(1).stderr, "or its project trusted");
    machine.run("Deploy", &[]).expect(0);
    assert!(!machine.last_turn().contains("Ships the harbour"));

    machine.rutter_bare(&["trust"]).expect(0);
    machine.run("/git:fix 12 \"a patch\"", &[]).expect(0);
    assert!(machine.last_turn().contains("Ships the harbour"));
    assert!(
        machine.last_turn().contains("Fix issue 12 as a patch. Status: [run `git status` first")
    );
}

#[tokio::test]
async fn a_skill_is_a_command_until_it_is_switched_off() {
    let machine = Machine::new([Reply::say("One."), Reply::say("Two.")]);
    machine
        .write_at_home(".agents/skills/haiku/SKILL.md", skill("Writes verse", "Count syllables."));
    let mut client = machine.client().await;
    client.slash("skill:haiku", "about fog").await;
    client.wait_for("run_completed").await;
    assert!(
        machine.last_turn().contains("Count syllables.")
            && machine.last_turn().contains("about fog")
    );

    client.slash("skills", "off haiku").await;
    assert!(
        client
            .commands(None)
            .await
            .unwrap()
            .items
            .iter()
            .all(|command| command.name != "skill:haiku")
    );
    assert_eq!(machine.report(&["skills", "list"])[0]["enabled"], false);
    machine.run("Go", &[]).expect(0);
    assert!(!machine.last_turn().contains("haiku"));
}

#[test]
fn init_asks_for_agents_md_and_is_refused_where_nothing_can_be_written() {
    let machine = Machine::new([Reply::say("Written.")]);
    assert_has(
        machine.rutter(&["run", "/init", "--read-only"]).expect(1).only_error(),
        "has to change files",
    );
    machine.run("/init", &[]).expect(0);
    assert_has(machine.last_turn().user_texts().last().unwrap(), "AGENTS.md");
}

#[test]
fn two_hundred_skills_add_a_bounded_catalog_and_all_can_be_found() {
    let machine = Machine::new([
        Reply::call("skill_search", json!({"query": "marker199"})),
        Reply::say("Done."),
    ]);
    for number in 0..200 {
        let description = format!("{} marker{number}", "Long words. ".repeat(40));
        machine.write_at_home(
            &format!(".agents/skills/skill-{number}/SKILL.md"),
            skill(&description, "Do it."),
        );
    }
    machine.run("Go", &[]).expect(0);
    assert!(machine.model.turns()[0].user_texts().concat().len() < 10_000);
    assert_has(&machine.last_results()[0], "skill-199");
}
