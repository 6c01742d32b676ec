use rutter_core::event::Decision;

use super::*;

const ALLOW: &[&str] = &["--allow-analysis"];
const TOTALS: &str = "from rutter_runtime import *
rows = query('SELECT region, sum(amount) AS total FROM data GROUP BY 1')
print(rows)
Dashboard('Sales').bar('By region', [r['region'] for r in rows], [r['total'] for r in rows]).save('sales')";

#[tokio::test]
async fn it_shows_its_script_and_runs_again_on_the_inputs_that_it_had() {
    let machine =
        Machine::new(turn([("python_run", json!({"code": TOTALS, "inputs": ["sales.csv"]}))]));
    machine.write("sales.csv", SALES);
    let mut client = machine.client().await;
    client.say("Go").await;
    assert_eq!(client.decide(Decision::Session).await["preview"]["code"], TOTALS);
    client.wait_for("run_completed").await;
    assert_has(&machine.last_results()[1], "'total': 40.5");

    machine.write("sales.csv", "region,amount\nWest,1\n");
    let id = client.session.clone();
    client.rerun_artifact(&id, "art_2").await.unwrap();
    client.wait_for("run_completed").await;
    let [again, first] = &client.artifacts(&id).await.unwrap().items[..] else { panic!("not two") };
    assert_eq!(again.artifact.files, first.artifact.files);
    assert_eq!(again.recipe.as_ref().unwrap().rerun_of.as_ref(), Some(&first.artifact.id));
    machine.verify_replay();
}

#[test]
fn it_needs_its_own_permission_and_installs_nothing_by_it() {
    let machine = Machine::new(turn([python("print(6 * 7)")]));
    assert!(!results(&machine, &[])[0].contains("42"));
    let machine = Machine::new(turn([
        python("print(6 * 7)"),
        python("import absent"),
        ("python_install", json!({"packages": ["--index-url=x"]})),
    ]));
    machine.write(".venv/pyvenv.cfg", "");
    let hint = "python_install. The user can choose the project's .venv";
    assert_each_has(&results(&machine, ALLOW), &["42", hint, "package"]);
}

#[test]
fn a_package_installed_on_request_can_be_imported() {
    const MAKE_WHEEL: &str = r"import zipfile
with zipfile.ZipFile('knots-1-py3-none-any.whl', 'w') as wheel:
    wheel.writestr('knots.py', 'BEST = \'bowline\'')
    wheel.writestr('knots-1.dist-info/METADATA', 'Metadata-Version: 2.1\nName: knots\nVersion: 1\n')
    wheel.writestr('knots-1.dist-info/WHEEL', 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n')
    wheel.writestr('knots-1.dist-info/RECORD', '')";
    let wheels = tempfile::tempdir().unwrap();
    let mut maker = std::process::Command::new("python3");
    assert!(maker.args(["-c", MAKE_WHEEL]).current_dir(&wheels).status().unwrap().success());
    let mut machine = Machine::new(turn([
        ("python_install", json!({"packages": ["knots"]})),
        python("import knots; print(knots.BEST)"),
    ]));
    machine.configure(json!({"permissions": {"allowTools": ["python_install"]}}));
    machine.set_env("PIP_NO_INDEX", "1");
    machine.set_env("PIP_FIND_LINKS", wheels.path().to_str().unwrap());
    assert_each_has(&results(&machine, ALLOW), &["exit code 0", "bowline"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the sandbox's tests are for Linux")]
fn in_the_sandbox_it_reaches_no_server_and_writes_nothing_in_the_workspace() {
    let (site, machine) = (Site::start(), Machine::new([]));
    let url = site.page("/", "text/plain", "inside");
    machine.model.push(turn([
        python(&format!(
            "import urllib.request as u; u.build_opener(u.ProxyHandler({{}})).open({url:?})"
        )),
        python(&format!("open({:?}, 'w')", text(&machine.project.join("new")))),
    ]));
    assert_each_has(&results(&machine, ALLOW), &["Error", "Error"]);
    assert!(site.visits().is_empty() && !machine.project.join("new").exists());
}

#[test]
fn a_named_interpreter_runs_and_reads_the_project_although_both_lie_in_tmp() {
    let machine = Machine::new([]);
    machine.write("note", "it ebbs");
    let note = text(&machine.project.join("note"));
    machine
        .model
        .push(turn([python(&format!("import sys; print(sys.prefix, open({note:?}).read())"))]));
    let venv = text(&machine.project.with_file_name("venv"));
    let made = machine.program("python3", &["-m", "venv", "--without-pip", &venv]).status();
    assert!(made.unwrap().success());
    let told = results(&machine, &[ALLOW, &["--python", &format!("{venv}/bin/python")]].concat());
    assert_has(&told[0], &format!("{venv} it ebbs"));
}

#[test]
fn without_a_sandbox_it_says_so_or_refuses() {
    for (isolation, wanted) in
        [("preferred", "It was not sandboxed"), ("required", "isolation is required")]
    {
        let mut machine = Machine::new(turn([python("print(1)")]));
        crate::gateway::install(&mut machine, "bwrap", "exit 1");
        machine.configure(
            json!({"analysis": {"isolation": isolation}, "sandbox": {"mechanism": "bubblewrap"}}),
        );
        assert_has(&results(&machine, ALLOW)[0], wanted);
    }
}

#[test]
fn a_link_among_its_outputs_or_a_failure_publishes_nothing() {
    let with = |rest: &str| {
        python(&format!(
            "from rutter_runtime import *\n(OUTPUT / 'good.txt').write_text('x')\n{rest}"
        ))
    };
    let machine = Machine::new(turn([
        with("(OUTPUT / 'file').symlink_to(__file__)"),
        with("(OUTPUT / 'folder').symlink_to(INPUT)"),
        with("import os; os.mkfifo(OUTPUT / 'pipe')"),
        with("raise ValueError('late')"),
        ("python_run", json!({"code": "while True: pass", "timeoutMs": 200})),
    ]));
    assert_each_has(
        &results(&machine, ALLOW),
        &["is a link", "is a link", "no plain file", "late", "imed out"],
    );
    assert!(machine.export().all("artifact_published").is_empty());
}
