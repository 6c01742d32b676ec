//! `git_status` and `git_diff`.

use std::fs;

use serde_json::json;

use crate::project::{Project, assert_has};

async fn repository() -> Project {
    let mut project = Project::new();
    project.put("../.gitconfig", "[user]\nname=Test\nemail=test@example.invalid\n");
    for name in ["a", "b", "app/.env"] {
        project.put(name, "old\n");
    }
    project.shell("git init -q -b main && git add . && git commit -qm first").await;
    project
}

#[tokio::test]
async fn status_and_diff_show_what_was_asked_for() {
    let mut project = repository().await;
    assert_eq!(project.ok("git_status", json!({})).await, "## main\n[No changes.]");
    project
        .shell("echo staged >a; git add a; rm b; touch new; touch -t 200001010000 app/.env")
        .await;
    assert_eq!(project.ok("git_status", json!({})).await, "## main\nM  a\n D b\n?? new\n");
    for (arguments, changes) in [
        (json!({}), "-old"),
        (json!({ "path": "b" }), "-old"),
        (json!({ "staged": true }), "-old +staged"),
        (json!({ "base": "HEAD" }), "-old +staged -old"),
        (json!({ "base": "main...", "path": "a" }), ""),
    ] {
        let diff = project.ok("git_diff", arguments).await;
        let lines = diff.lines().filter(|line| line.starts_with(['+', '-']) && !line.contains(' '));
        assert_eq!(lines.collect::<Vec<_>>().join(" "), changes, "{diff}");
        assert!(!diff.contains("secrets"), "{diff}");
    }
    assert_has(&project.error("git_diff", json!({ "base": "nope" })).await, "bad revision");
    project.put(".gitmodules", "");
    for tool in ["git_status", "git_diff"] {
        assert_has(&project.ok(tool, json!({})).await, "inside submodules are not shown");
    }
}

#[tokio::test]
async fn outside_a_repository_both_say_so() {
    let mut project = Project::new();
    for tool in ["git_status", "git_diff"] {
        assert_has(&project.error(tool, json!({})).await, "not in a git repository");
    }
}

#[tokio::test]
async fn a_diff_shows_a_secret_file_only_by_name() {
    let mut project = repository().await;
    project.put("a", "plain\n");
    project.put("app/.env", "hunter2\n");
    for path in ["", "app"] {
        let diff = project.ok("git_diff", json!({ "path": path })).await;
        assert!(diff.contains("secrets: app/.env.") && !diff.contains("hunter2"), "{diff}");
        assert_eq!(diff.contains("+plain"), path.is_empty());
    }
    let named = json!({ "path": "app/.env" });
    assert_eq!(project.prepare("git_diff", named.clone()).access.reads, [project.path("app/.env")]);
    assert_has(&project.ok("git_diff", named).await, "+hunter2");
}

#[tokio::test]
async fn a_base_is_never_an_option_or_a_blob() {
    let mut project = repository().await;
    let blob = project.shell("git rev-parse HEAD:app/.env").await;
    for base in ["--output=written", "HEAD:app/.env", &blob] {
        project.error("git_diff", json!({ "base": base, "path": "a" })).await;
    }
    assert!(!project.path("written").exists());
}

#[tokio::test]
async fn reading_runs_no_configured_program_and_leaves_the_index_alone() {
    let mut project = repository().await;
    project.put("../spy", "#!/bin/sh\necho \"$0\" >>\"$HOME/ran\"\n");
    project.put(".gitattributes", "a filter=one diff=one\nb filter=two\n");
    let setup = "chmod +x ~/spy; cp ~/spy .git/hooks/post-index-change
        for key in core.fsmonitor diff.external diff.one.textconv filter.one.clean \
            filter.two.process; do git config $key ~/spy; done
        git config filter.one.required true; echo new >a; touch -t 200001010000 b";
    project.shell(setup).await;
    let index = fs::read(project.path(".git/index")).unwrap();

    assert_has(&project.ok("git_status", json!({})).await, " M a");
    assert_has(&project.ok("git_diff", json!({})).await, "+new");
    assert!(!project.home.join("ran").exists());
    assert_eq!(fs::read(project.path(".git/index")).unwrap(), index);

    project.call("shell", json!({ "command": "git diff" })).await;
    assert!(project.home.join("ran").exists(), "plain git does run them");
}
