use super::*;

#[test]
fn a_script_chains_calls_and_the_model_gets_only_what_it_returns() {
    let machine = Machine::new(turn([
        script(
            "const texts = await parallel.map(['a', 'b'], path => tools.call('read_file', {path}));
            state.count = texts.filter(text => text.includes('needle')).length;
            scratch.write('kept.js', 'return state.count + 41'); console.log('read', texts.length)",
        ),
        ("js_run", json!({"codePath": "kept.js"})),
        script("return [typeof fetch, typeof require, typeof std].join()"),
        script("\nnull.x"),
        ("forge_guide", json!({"topic": "javascript"})),
    ]));
    machine.write("a", "needle");
    machine.write("b", "haystack");
    assert_each_has(
        &results(&machine, &[]),
        &["read 2", "42", "undefined,undefined,undefined", "line 2", "50 calls"],
    );
    assert!(!machine.last_turn().contains("haystack"));
    assert_eq!(machine.export().field("nested_call_started", "name"), ["read_file"; 2]);
}

#[test]
fn a_nested_call_passes_the_same_gate_and_is_logged() {
    let attempt = |call: &str| {
        script(&format!(
            "try {{ await tools.call({call}); return 'done' }} catch (error) {{ return error.code }}"
        ))
    };
    let machine = Machine::new(turn([
        attempt("'shell', {command: 'touch denied'}"),
        attempt("'write_file', {path: 'written', content: 'x'}"),
        attempt("'shell', {command: 'touch allowed'}"),
        attempt("'js_run', {code: '1'}"),
    ]));
    machine.configure(json!({"permissions": {"deny": ["touch denied"]}}));
    let results = results(&machine, &["--allow-process"]);
    assert_each_has(&results, &["DENIED", "", "done", "INVALID"]);
    assert_eq!(
        ["denied", "written", "allowed"].map(|name| machine.project.join(name).exists()),
        [false, false, true]
    );
    let log = machine.export();
    let failed = log
        .all("nested_call_completed")
        .into_iter()
        .filter(|call| call.to_string().contains("denied"));
    assert!(failed.count() >= 1, "{:?}", log.all("nested_call_completed"));
}

#[test]
fn what_a_script_wrote_is_rewound() {
    let machine =
        Machine::new(turn([script("await tools.call('write_file', {path: 'new', content: 'x'})")]));
    results(&machine, &ALLOW_ALL);
    assert_eq!(machine.read("new"), "x");
    machine
        .rutter_bare(&["rewind", &machine.last_session(), "--undo", "--yes", "--allow-write"])
        .expect(0);
    assert!(!machine.project.join("new").exists());
}

#[test]
fn an_endless_or_greedy_script_is_stopped_and_the_run_goes_on() {
    let brief = |code: &str| ("js_run", json!({"code": code, "timeoutMs": 200}));
    let machine = Machine::new(turn([
        brief("for (;;) try { for (;;); } catch {}"),
        brief("for (;;) await null"),
        brief("/(a+)+b/.test('a'.repeat(60))"),
        brief("await tools.call('shell', {command: 'sleep 600'})"),
        script("await new Promise(() => {})"),
        script("const all = []; for (;;) all.push(new Uint8Array(1e6))"),
        script("(function deeper() { deeper() })()"),
        script("for (;;) await tools.call('artifact_list')"),
    ]));
    assert_each_has(
        &results(&machine, &ALLOW_ALL),
        &[
            "200 ms",
            "200 ms",
            "200 ms",
            "200 ms",
            "nothing will settle",
            "memory",
            "stack",
            "LIMIT",
        ],
    );
}
