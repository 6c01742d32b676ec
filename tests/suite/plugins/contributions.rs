use super::*;
use crate::analysis::turn;

const TABLE: &str = "region,amount,units\nNorth,10.5,1\nSouth,20,4\nNorth,30,2\n";

/// Installs the example with this in place of one function's body.
fn install_with(machine: &Machine, function: &str, body: &str) {
    machine.copy_example(|_| {});
    let head = format!("def {function}(call: Json) -> Json:\n");
    machine.write(
        "harbour/server.py",
        machine.read("harbour/server.py").replace(&head, &format!("{head}    {body}\n")),
    );
    machine.plugins(&["install", "./harbour", "--yes"]).expect(0);
}

#[test]
fn a_view_is_read_and_an_app_has_only_its_own_files_and_actions() {
    let machine = Machine::new([]);
    machine.install_example(|_| {});
    let (served, browser) = machine.browse(&[]);
    let app = format!(
        "/api/workspaces/{}/apps/harbour/office",
        browser.get("/api/gateway").ok()["workspaceId"].as_str().unwrap()
    );
    browser.post(&format!("{app}/actions/moor"), json!({"ship": "Nao"})).ok();
    let views = format!("/api/sessions/{}/views/harbour", browser.new_session(&machine));
    assert_eq!(browser.get(&format!("{views}/berths?page=1")).ok(), json!({"ships": ["Nao"]}));
    assert_eq!(browser.get(&format!("{views}/harbour-ai?action=refresh")).status, 404);
    assert_eq!(browser.post(&format!("{app}/actions/harbour-ai"), json!({})).status, 404);
    assert_eq!(
        browser.post(&format!("{app}/actions/moor"), json!({})).refusal(),
        "502 plugin_failed"
    );
    assert_eq!(browser.get(&format!("{app}/files/..%2Fserver.py")).status, 404);
    let link = browser.post(&format!("{app}/view"), json!({})).ok();
    assert_has(
        served.stranger().get(&format!("{}index.html", link["url"].as_str().unwrap())).text(),
        "Berth office",
    );

    // The gateway that is running has the update at once.
    install_with(&machine, "moor", "return {'ships': 'x' * 2_000_000}");
    assert_has(browser.post(&format!("{app}/actions/moor"), json!({})).text(), "1 MiB");
    assert_eq!(browser.get(&format!("{views}/berths")).ok()["ships"][0], "Nao");
}

#[test]
fn a_verifier_is_asked_again_after_a_change_and_one_that_crashes_verifies_nothing() {
    let check = ["--verify", "plugin: harbour:signed LOG.md"];
    let machine = Machine::new([
        write_file("LOG.md", "Signed: Ana"),
        Reply::say("Done."),
        Reply::say("Done."),
    ]);
    machine.install_example(|_| {});
    let lines = machine.run("Go", &check).expect(0).lines();
    assert_eq!(
        lines.field("evidence_recorded", "finding"),
        ["it has no signature", "it is signed"]
    );
    machine.verify_replay();
    install_with(&machine, "signed", "os._exit(1)");
    let lines = machine.run("Go", &check).expect(10).lines();
    assert_eq!(
        (lines.field("notice", "code"), lines.all("run_completed").len()),
        (vec!["plugin_failed"], 1)
    );
}

#[tokio::test]
async fn a_decider_leads_a_dashboard_and_the_rules_stand_in_when_it_cannot() {
    let slow = "import time; time.sleep(600)";
    let unsure = "return {'answers': {'measure': {'value': 'units', 'confidence': 0.1}}}";
    for (body, reasons) in [
        ("pass", &[][..]),
        (unsure, &["unsure"]),
        ("return {}", &["invalid"]),
        (slow, &["timeout", "timeout", "timeout", "skipped"]),
    ] {
        let machine = Machine::new([]);
        machine.write("a.csv", TABLE);
        install_with(&machine, "last_column", body);
        machine.configure(
            json!({"decisions": {"timeoutMs": if body == slow { 100 } else { 30_000 }}}),
        );
        let mut client = machine.client().await;
        assert_has(&client.slash("decisions", "").await, "/decisions use harbour:last-column");
        client.slash("decisions", "use last-column").await;
        for round in 0..reasons.len().max(1) {
            machine.model.push(turn([
                ("data_inspect", json!({"path": "a.csv"})),
                ("dashboard_generate", json!({"datasetId": "a.csv"})),
            ]));
            client.say(&format!("Go{round}")).await;
            client.wait_for("run_completed").await;
        }
        assert_has(
            machine.last_results().last().unwrap(),
            if body == "pass" { "units by region" } else { "amount by region" },
        );
        let (lines, answered) = (machine.export(), usize::from(reasons.is_empty()));
        assert_eq!(lines.field("decision_fallback", "reason"), reasons);
        assert_eq!(
            lines.field("decision_completed", "decisionId"),
            ["dashboard_generate"][..answered]
        );
        let tally = format!("{answered} answered, {} fell back", reasons.len());
        assert_has(&client.slash("stats", "").await, &tally);
        let status = client.slash("decisions", "").await;
        assert_has(&status, &format!("In this session: {tally}"));
        if body == slow {
            assert_has(&status, "0 answered, 3 timeout, 1 skipped");
            assert_has(&status, "did not answer within");
        }
    }
}

#[test]
fn a_decider_that_no_plugin_has_is_named() {
    let machine = Machine::new(turn([
        ("data_inspect", json!({"path": "a.csv"})),
        ("dashboard_generate", json!({"datasetId": "a.csv"})),
    ]));
    machine.write("a.csv", TABLE);
    let run = machine.rutter(&["run", "Go", "-c", "decisions.provider=harbour:typo"]).expect(0);
    assert_has(&run.stderr, "has the decider harbour:typo");
    assert_eq!(machine.export().field("decision_fallback", "reason"), ["missing"]);
}

#[test]
fn a_provider_is_signed_in_to_renewed_and_signed_out_of_and_no_token_reaches_a_page() {
    let machine =
        Machine::new([Reply::say("One."), Reply::error(401, "expired"), Reply::say("Two.")]);
    machine.install_example(|manifest| {
        manifest["rutter"]["providers"][0]["profile"]["baseURL"] = machine.model.base_url().into()
    });
    let run = || machine.rutter_bare(&["run", "Go", "--model", "harbour-ai/scripted"]);
    assert_has(&run().expect(1).stderr, "rutter plugins login harbour-ai");

    let (_served, browser) = machine.browse(&[]);
    let step = |body| browser.post("/api/providers/harbour-ai/sign-in", body);
    assert_has(step(json!({})).text(), "start again");
    assert_eq!(step(json!({"method": "code"})).ok()["code"], "TIDE-42");
    assert_has(step(json!({"answer": "wrong"})).text(), "not the code");
    assert_eq!(step(json!({"answer": "TIDE-42"})).ok(), json!({"done": true}));
    for token in ["first-token", "renewed-token"] {
        run().expect(0);
        assert_eq!(machine.last_turn().headers["authorization"], format!("Bearer {token}"));
    }
    let listed = browser.post("/api/providers/harbour-ai/check", json!({"values": {}}));
    assert_eq!(listed.ok()["items"][0]["id"], "scripted");
    for path in [
        "/api/plugins",
        "/api/providers",
        &format!("/api/sessions/{}/export", machine.last_session()),
    ] {
        assert!(!browser.get(path).text().contains("-token"), "{path}");
    }
    machine.plugins(&["logout", "harbour"]).expect(0);
    assert_has(&run().expect(1).stderr, "no valid token");
    assert_has(machine.plugins(&["login", "quay"]).only_error(), "use one of harbour-ai");

    machine.model.push([Reply::say("By its address.")]);
    assert_eq!(
        machine.run("Go", &[]).expect(0).lines().field("run_started", "provider"),
        ["custom"]
    );
}

#[test]
fn a_sign_in_is_polled_with_its_state_kept_back_and_opens_no_odd_page() {
    let machine = Machine::new([]);
    let polled = "n = call.get('state', 0); return {'token': 'a-token'} if n == 3 else {'state': n + 1, 'code': 'C-1', 'interval': 0}";
    install_with(&machine, "sign_in", polled);
    assert_eq!(machine.plugins(&["login", "harbour-ai"]).expect(0).stderr, "Enter the code C-1\n");
    install_with(&machine, "sign_in", "return {'url': 'javascript:alert(1)'}");
    assert_has(machine.plugins(&["login", "harbour-ai"]).only_error(), "not HTTPS");
}
