//! Sessions with a git worktree of their own.

use std::fs;
use std::path::Path;

use super::*;

fn git(machine: &Machine, args: &[&str]) -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    Running::start(machine.program("git", &identity).args(args)).finish().expect(0).stdout
}

fn commit(machine: &Machine) {
    git(machine, &["init", "--quiet"]);
    git(machine, &["add", "--all"]);
    git(machine, &["commit", "--quiet", "--message", "Start"]);
}

#[test]
fn a_fork_gets_the_files_as_they_stood_and_leaves_the_project_alone() {
    let first = Reply::shell("echo 1 > note; rm gone");
    let machine = Machine::new([
        first,
        Reply::shell("echo 2 > note; echo 2 > later; echo 2 > kept"),
        Reply::say("Done."),
    ]);
    for path in ["note", "gone", "kept", "dirty"] {
        machine.write(path, "committed");
    }
    commit(&machine);
    machine.write("dirty", "uncommitted");
    machine.write("new/untracked", "untracked");
    let lines = machine.run("Go", &[]).expect(0).lines();
    let (at, status) = (
        seqs_of(&lines, "tool_completed")[0].to_string(),
        git(&machine, &["status", "--porcelain"]),
    );

    let fork = machine.report(&["fork", &machine.last_session(), "--at", &at, "--worktree"]);
    let folder = Path::new(fork["workspace"].as_str().unwrap());
    let read = |path: &str| fs::read_to_string(folder.join(path)).ok();
    assert_eq!(
        ["note", "kept", "dirty", "new/untracked"].map(|path| read(path).unwrap()),
        ["1\n", "committed", "uncommitted", "untracked"]
    );
    assert_eq!([read("gone"), read("later")], [None, None]);

    machine.model.push([Reply::shell("echo 3 > note"), Reply::say("Done.")]);
    machine
        .rutter(
            &[["resume", fork["id"].as_str().unwrap(), "Go on"].as_slice(), &ALLOW_ALL].concat(),
        )
        .expect(0);
    assert_eq!((read("note").unwrap(), machine.read("note")), ("3\n".to_owned(), "2\n".to_owned()));
    assert_eq!(git(&machine, &["status", "--porcelain"]), status);
}

#[test]
fn it_has_its_checkouts_rules_and_folder_and_once_it_is_gone_a_fork_goes_on() {
    let machine =
        Machine::new([Reply::shell("git push"), Reply::shell("pwd"), Reply::say("Done.")]);
    machine.write("src/note", "committed");
    commit(&machine);
    machine.write(".rutter/config.json", r#"{"permissions": {"deny": ["git push"]}}"#);
    machine.rutter_bare(&["trust", "--yes"]).expect(0);
    let lines = machine.run("Go", &["--worktree", "--cwd", "src"]).expect(0).lines();
    assert_eq!(lines.field("tool_completed", "outcome"), ["denied", "succeeded"]);
    let (id, folder) = (machine.last_session(), &lines.only("session_created")["workspace"]);
    let folder = folder.as_str().unwrap();
    assert_has(&machine.last_results()[1], &format!("{folder}/src"));
    assert_has(
        machine.rutter(&["resume", &id, "Go", "--worktree"]).only_error(),
        "fork ID --worktree",
    );

    machine.write(".rutter/config.json", r#"{"permissions": {"deny": ["git pull"]}}"#);
    machine.rutter_bare(&["trust", "--yes", "--cwd", folder]).expect(0);
    machine.model.push([Reply::shell("git pull"), Reply::say("Done.")]);
    let in_checkout = machine.run("Go", &[]).expect(0).lines();
    assert_eq!(in_checkout.field("tool_completed", "outcome"), ["denied"]);

    git(&machine, &["worktree", "remove", folder]);
    assert_has(machine.rutter(&["resume", &id, "Go"]).only_error(), "rutter fork");
    assert_eq!(machine.report(&["fork", &id])["workspace"], text(&machine.project));
    assert_has(&machine.rutter(&["fork", &id, "--worktree"]).expect(0).stderr, "no longer exists");
}

#[test]
fn a_new_session_gets_a_checkout_unless_it_is_refused() {
    let machine = Machine::new([Reply::shell("echo changed > note"), Reply::say("Done.")]);
    machine.write("note", "committed");
    assert_has(&machine.run("Go", &["--worktree"]).stderr, "not a git repository with a commit");
    commit(&machine);
    assert_has(&machine.rutter_bare(&["run", "No provider", "--worktree"]).stderr, "provider");
    assert_eq!(git(&machine, &["branch", "--list", "rutter/*"]), "");

    let run = machine.run("Go", &["--worktree"]).expect(0);
    let folder = run.lines().only("session_created")["workspace"].as_str().unwrap().to_owned();
    assert_eq!(fs::read_to_string(Path::new(&folder).join("note")).unwrap(), "changed\n");
    assert_eq!(machine.read("note"), "committed");
    assert_has(&git(&machine, &["worktree", "list"]), &folder);
    assert_has(&run.stderr, &folder);
}

#[test]
fn a_forks_submodule_stays_empty_and_a_moved_checkout_is_named() {
    let machine = Machine::new([Reply::shell("echo more >> lib/note"), Reply::say("Done.")]);
    machine.write("lib/note", "committed");
    let script = "cd lib; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a";
    assert!(machine.program("sh", &["-ec", script]).status().unwrap().success());
    commit(&machine);
    machine.run("Go", &[]).expect(0);
    let fork = machine.report(&["fork", &machine.last_session(), "--worktree"]);
    assert_has(fork["warnings"][0].as_str().unwrap(), "lib/note was not brought");
    let folder = Path::new(fork["workspace"].as_str().unwrap());
    assert_eq!(folder.join("lib").read_dir().unwrap().count(), 0);

    fs::rename(machine.project.join(".git"), machine.project.join("moved")).unwrap();
    let again = machine.rutter(&["fork", fork["id"].as_str().unwrap(), "--worktree"]);
    assert_has(again.only_error(), "git worktree repair");
}
