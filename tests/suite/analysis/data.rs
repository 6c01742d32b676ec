use super::*;

fn query(sql: &str) -> (&'static str, Value) {
    ("data_query", json!({"datasetId": "sales.csv", "sql": sql}))
}

fn inspect() -> (&'static str, Value) {
    ("data_inspect", json!({"path": "sales.csv"}))
}

#[test]
fn a_table_is_queried_and_drawn_and_no_query_writes() {
    let machine = Machine::new(turn([
        inspect(),
        query("SELECT sum(amount) FROM data WHERE region = 'North'"),
        query("DELETE FROM data"),
        query("ATTACH 'stolen.db' AS other"),
        query("VACUUM INTO 'stolen.db'"),
        (
            "data_query",
            json!({"datasetId": "sales.csv", "sql": "SELECT '=1+1' AS x", "saveAs": "x.csv"}),
        ),
        ("artifact_read", json!({"id": "art_7"})),
        ("dashboard_generate", json!({"datasetId": "sales.csv"})),
    ]));
    machine.write(
        "sales.csv",
        "Ventas\r\n\r\nregion;amount\r\nNorth;10,5\r\nSouth;20\r\nNorth;30\r\n",
    );
    assert_each_has(
        &results(&machine, &["--read-only"]),
        &["3 rows", "40.5", "SELECT", "SELECT", "SELECT", "x.csv", "'=1+1", "dashboard"],
    );
    assert!(!machine.project.join("stolen.db").exists());
}

#[test]
fn an_upload_reports_progress_and_reaches_the_model_as_a_summary() {
    let machine = Machine::new([Reply::say("Seen.")]);
    let (_served, browser) = machine.browse(&[]);
    let rows: String = (0..50_000).map(|row| format!("{row:07},{}\n", row % 7)).collect();
    let uploader = browser.with("content-type", "application/octet-stream");
    let answer = uploader.send("POST", "/api/datasets?name=big.csv", format!("code,n\n{rows}"));
    let mut lines: Vec<Value> =
        answer.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let sha256 = lines.pop().unwrap()["dataset"]["sha256"].take();
    assert!(!lines.is_empty() && lines.iter().all(|line| line["progress"].is_number()));

    let page = format!(
        "/api/datasets/{}/rows?name=big.csv&sort=code&descending=true&filter=6&column=n&limit=1",
        sha256.as_str().unwrap()
    );
    assert_eq!(browser.get(&page).ok(), json!({"rows": [["0049993", 6]], "total": 7_142}));

    let session = browser.new_session(&machine);
    let mut tab = browser.tab(&format!("session={session}"));
    let prompt = json!({"requestId": "a", "text": "Look", "datasets": [{"sha256": sha256, "name": "big.csv"}]});
    browser.post(&format!("/api/sessions/{session}/prompts"), prompt).ok();
    tab.wait_for("run_completed");
    let request = machine.last_turn();
    assert!(request.contains("50000 rows") && !request.contains("0000100"));
    machine.verify_replay();
}

#[test]
fn a_file_past_the_limit_or_of_another_kind_is_refused_unread() {
    let machine = Machine::new(turn([inspect(), ("data_inspect", json!({"path": "a.parquet"}))]));
    machine.write("a.parquet", "x");
    std::fs::File::create(machine.project.join("sales.csv")).unwrap().set_len(1 << 40).unwrap();
    assert_each_has(&results(&machine, &["--read-only"]), &["200 MiB", ".xlsx"]);
    let (_served, browser) = machine.browse(&[]);
    let upload = browser
        .with("content-type", "application/octet-stream")
        .raw("POST /api/datasets?name=a.csv", "content-length: 999000000\r\n\r\n");
    assert_eq!(crate::gateway::status_of(&upload), 413);
}

#[test]
fn proof_checks_a_table_by_reading_it() {
    for (check, code) in [("rows = 3", 0), ("sum(amount) = 60.5", 0), ("sum(amount) = 61", 10)] {
        let machine = Machine::new([write_file("sales.csv", SALES), Reply::say("Written.")]);
        machine.run("Go", &["--verify", &format!("data: sales.csv | {check}")]).expect(code);
        machine.verify_replay();
    }
}
