use super::*;

/// Serves the example as it stands, in a catalog that gives it this version.
fn publish(machine: &Machine, site: &Site, version: &str) -> String {
    machine.tool("tar", &["-czf", "harbour.tgz", "harbour"]);
    site.page(
        "/harbour.tgz",
        "application/gzip",
        fs::read(machine.project.join("harbour.tgz")).unwrap(),
    );
    fs::remove_dir_all(machine.project.join("harbour")).unwrap();
    let plugins = json!([{"name": "harbour", "version": version, "source": "./harbour.tgz"}, {"name": "odd", "source": {"source": "pip"}}, 7]);
    site.page(
        "/marketplace.json",
        "application/json",
        json!({"name": "port", "plugins": plugins}).to_string(),
    )
}

fn version(machine: &Machine) -> Value {
    machine.report(&["plugins", "list"])[0]["version"].clone()
}

#[test]
fn it_is_installed_updated_broken_and_removed_through_a_catalog() {
    let (machine, site) = (Machine::new([]), Site::start());
    let release = |version: &str| {
        machine.copy_example(|manifest| manifest["version"] = version.into());
        publish(&machine, &site, version)
    };
    assert_has(
        &machine.plugins(&["catalog", "add", &release("1.0.0")]).expect(0).stdout,
        "pip are not supported",
    );
    let unasked = machine.plugins(&["install", "harbour"]).expect(2);
    ["all your rights", "guard.py", "--yes"]
        .iter()
        .for_each(|said| assert_has(&unasked.stderr, said));
    assert_eq!(version(&machine), Value::Null);
    machine.plugins(&["install", "Harbour@port", "--yes"]).expect(0);
    machine.plugins(&["doctor"]).expect(0);

    release("1.10.0");
    machine.plugins(&["catalog", "refresh"]).expect(0);
    assert_has(&machine.plugins(&["list"]).stdout, "1.10.0 is available");
    machine.plugins(&["update", "--yes"]).expect(0);
    release("1.9.0");
    assert_has(&machine.plugins(&["update", "--yes"]).expect(0).stderr, "no newer version");
    assert_has(
        &machine.plugins(&["update", "harbour", "--yes"]).expect(0).stderr,
        "Downgrade harbour 1.9.0, in place of 1.10.0",
    );

    machine.copy_example(|_| {});
    machine.write("harbour/hooks/hooks.json", "{");
    publish(&machine, &site, "2.0.0");
    assert_has(&machine.plugins(&["update", "--yes"]).expect(1).stderr, "hooks/hooks.json");
    assert_eq!(version(&machine), "1.9.0");
    assert_eq!(machine.plugins_home().join("staging").read_dir().unwrap().count(), 0);

    site.page("/marketplace.json", "text/html", "<h1>Down");
    let offline = machine.plugins(&["catalog", "refresh"]).expect(0);
    assert!(offline.stderr.contains("warning") && offline.stdout.contains("harbour@port"));

    fs::write(
        machine.plugins_home().join("installed/harbour/server.py"),
        "raise SystemExit('sunk')",
    )
    .unwrap();
    assert_has(&machine.plugins(&["doctor"]).expect(1).stdout, "sunk");
    fs::write(machine.plugins_home().join("installed").join(MANIFEST), "{").unwrap();
    machine.model.push([Reply::say("Afloat.")]);
    assert_has(
        machine.run("Go", &[]).expect(0).lines().field("notice", "message").concat().as_str(),
        "the plugin harbour is at fault",
    );

    machine.plugins(&["remove", "harbour"]).expect(0);
    assert_eq!(
        ["installed", "data"].map(|part| machine
            .plugins_home()
            .join(part)
            .read_dir()
            .unwrap()
            .count()),
        [0; 2]
    );
}

#[test]
fn a_repository_gives_a_plugin_or_a_catalog_that_works_offline() {
    let machine = Machine::new([]);
    machine.write("shop/plugins/tides/commands/high.md", "When?");
    let url = format!("file://{}/shop", text(&machine.project));
    let plugins = json!([{"name": "tides", "source": "tides"}, {"name": "far", "source": {"source": "git-subdir", "url": url, "path": "plugins/tides", "ref": "v1"}}, {"name": "out", "source": "./../.."}]);
    machine.write(
        "shop/.claude-plugin/marketplace.json",
        json!({"name": "shop", "metadata": {"pluginRoot": "./plugins"}, "plugins": plugins})
            .to_string(),
    );
    machine.tool("sh", &["-c", "cd shop && git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a && git tag v1"]);
    assert_has(machine.plugins(&["install", &url, "--yes"]).only_error(), "that is a catalog");
    machine.plugins(&["catalog", "add", &url]).expect(0);
    machine.plugins(&["install", "far", "--yes"]).expect(0);
    fs::remove_dir_all(machine.project.join("shop")).unwrap();
    machine.plugins(&["install", "tides", "--yes"]).expect(0);
    assert_has(machine.plugins(&["install", "out", "--yes"]).only_error(), "leads outside");
    assert_eq!(machine.report(&["plugins", "list"])[1]["parts"][0]["name"], "tides:high");
}

#[test]
fn one_without_a_version_is_updated_when_its_files_change_and_no_folder_hides_a_catalogs() {
    let machine = Machine::new([]);
    let commit = |path: &str| {
        machine.write(path, "When?");
        let script = "cd tides && git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a && git rev-parse --short HEAD";
        machine.tool("sh", &["-c", script]).stdout.trim().to_owned()
    };
    let parts = || machine.report(&["plugins", "list"])[0]["parts"].as_array().unwrap().len();
    let (first, url) =
        (commit("tides/commands/high.md"), format!("file://{}/tides", text(&machine.project)));
    machine.plugins(&["install", &url, "--yes"]).expect(0);
    assert_has(&machine.plugins(&["update", "--yes"]).expect(0).stderr, "no newer version");
    commit("tides/commands/low.md");
    machine.plugins(&["update", "--yes"]).expect(0);
    assert_eq!(parts(), 2);
    machine.plugins(&["install", &format!("{url}#{first}"), "--yes"]).expect(0);
    assert_eq!(parts(), 1);

    machine.write("docs/a.txt", "x");
    let plugins = json!([{"name": "docs", "source": "./tides"}]);
    machine.write("marketplace.json", json!({"name": "shop", "plugins": plugins}).to_string());
    machine.plugins(&["catalog", "add", "marketplace.json"]).expect(0);
    machine.plugins(&["install", "docs", "--yes"]).expect(0);
    machine.plugins(&["catalog", "remove", "shop"]).expect(0);
    assert_has(machine.plugins(&["update", "docs"]).only_error(), "no catalog named \"shop\"");
}

#[test]
fn entries_that_share_a_catalogs_files_each_get_their_own() {
    let machine = Machine::new([]);
    for skill in ["sheet", "art"] {
        machine.write(&format!("shop/skills/{skill}/SKILL.md"), "---\ndescription: Does\n---\nDo.");
    }
    machine.write("private", "x");
    let script = "cd shop; mkdir -p linked/skills leaky shelf; ln -s ../../skills/art linked/skills/art; \
        ln -s ../shelf leaky/skills; ln -s ../../private shelf/notes";
    machine.tool("sh", &["-ec", script]);
    let plugins = json!([
        {"name": "listed", "source": "./", "strict": false, "skills": ["./skills/sheet"]},
        {"name": "linked", "source": "./linked"},
        {"name": "leaky", "source": "./leaky"},
    ]);
    let catalog = json!({"name": "shop", "plugins": plugins});
    machine.write("shop/.claude-plugin/marketplace.json", catalog.to_string());
    machine.plugins(&["catalog", "add", "./shop"]).expect(0);
    assert_has(machine.plugins(&["install", "leaky", "--yes"]).only_error(), "leads out");
    fs::remove_file(machine.project.join("shop/shelf/notes")).unwrap();
    for name in ["linked", "listed"] {
        machine.plugins(&["install", name, "--yes"]).expect(0);
    }
    fs::remove_dir_all(machine.project.join("shop")).unwrap();
    let installed = machine.report(&["plugins", "list"]);
    for (index, name) in ["linked:art", "listed:sheet"].into_iter().enumerate() {
        assert_eq!(installed[index]["parts"], json!([{"kind": "skill", "name": name}]));
    }
}

#[test]
fn short_versions_are_ordered_and_an_entry_that_overstates_its_own_offers_nothing() {
    let (machine, site) = (Machine::new([]), Site::start());
    machine.copy_example(|manifest| manifest["version"] = "2.0".into());
    machine.plugins(&["catalog", "add", &publish(&machine, &site, "3.0.0")]).expect(0);
    machine.plugins(&["install", "harbour", "--yes"]).expect(0);
    assert!(!machine.plugins(&["list"]).stdout.contains("is available"));
    machine.copy_example(|manifest| manifest["version"] = "1.9".into());
    publish(&machine, &site, "1.9");
    assert_has(&machine.plugins(&["update", "--yes"]).expect(0).stderr, "no newer version");
}

#[test]
fn what_is_too_large_links_out_or_is_no_plugin_is_refused() {
    let machine = Machine::new([]);
    fs::File::create(machine.project.join("big.tgz")).unwrap().set_len(1 << 40).unwrap();
    machine.write("text.tgz", "not packed");
    machine.write("notes/a.txt", "x");
    machine.write("linked/commands/a.md", "x");
    std::os::unix::fs::symlink("../../notes/a.txt", machine.project.join("linked/commands/b.md"))
        .unwrap();
    for (source, cause) in [
        ("big.tgz", "50 MiB"),
        ("text.tgz", "not a whole .tgz"),
        ("notes", "no plugin"),
        ("linked", "leads out"),
        ("./absent", "no folder"),
        ("npm:../notes", "not the name"),
    ] {
        assert_has(machine.plugins(&["install", source, "--yes"]).only_error(), cause);
    }
    assert!(!machine.plugins_home().join("installed").exists());
}

#[test]
fn a_page_installs_only_within_the_ceiling_and_after_a_confirmation() {
    let machine = Machine::new([]);
    let inspect = |flags: &[&str]| {
        let (served, browser) = machine.browse(flags);
        (browser.post("/api/plugins/inspect", json!({"source": EXAMPLE})), served, browser)
    };
    assert_eq!(inspect(&[]).0.refusal(), "403 capability_ceiling");
    let (candidate, _served, browser) = inspect(&["--allow-process"]);
    let install = |confirmed| {
        browser.post(
            "/api/plugins/install",
            json!({"stagingId": candidate.ok()["stagingId"], "confirmed": confirmed}),
        )
    };
    assert_eq!([false, true, true].map(|confirmed| install(confirmed).status), [400, 200, 404]);
}
