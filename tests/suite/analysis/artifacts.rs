use rutter_core::artifact::ArtifactStatus;
use rutter_core::event::Decision;
use rutter_core::protocol::ExportArtifact;

use super::*;

fn saved(machine: &Machine, id: &str) -> Finished {
    machine.rutter_bare(&["artifacts", &machine.last_session(), id, "-o", "-"])
}

#[test]
fn one_is_published_read_and_kept_by_an_export_and_a_fork() {
    let machine = Machine::new(turn([
        create("report.md", "# Tides"),
        ("artifact_read", json!({"id": "art_2"})),
        ("artifact_list", json!({})),
        create("../out.md", "x"),
    ]));
    assert_each_has(
        &results(&machine, &["--read-only"]),
        &["art_2", "# Tides", "report.md", "name"],
    );
    assert_eq!(machine.export().only("artifact_published")["artifact"]["kind"], "document");
    assert_eq!(machine.read("report.md"), "");

    let other = Machine::new([]);
    other.write("in.jsonl", machine.rutter_bare(&["export", &machine.last_session()]).stdout);
    other.rutter_bare(&["import", "in.jsonl"]).expect(0);
    machine.rutter_bare(&["fork", &machine.last_session()]).expect(0);
    for machine in [&machine, &other] {
        assert_eq!(saved(machine, "art_2").expect(0).stdout, "# Tides");
    }
}

#[tokio::test]
async fn a_copy_into_the_workspace_asks_and_replaces_nothing_unbidden() {
    let machine = Machine::new(turn([create("report.md", "# Tides")]));
    let mut client = machine.client().await;
    client.say("Go").await;
    client.wait_for("run_completed").await;
    let (id, copy) =
        (client.session.clone(), ExportArtifact { target: "out".into(), overwrite: false });
    for (decision, content) in [(Decision::Deny, ""), (Decision::Once, "# Tides")] {
        client.export_artifact(&id, "art_2", &copy).await.unwrap();
        assert_eq!(client.decide(decision).await["name"], "artifact_export");
        client.wait_for("run_completed").await;
        assert_eq!(machine.read("out/report.md"), content);
    }
    machine.write("out/report.md", "mine");
    client.export_artifact(&id, "art_2", &copy).await.unwrap();
    client.wait_for("run_completed").await;
    assert_eq!(machine.read("out/report.md"), "mine");

    assert_eq!(client.delete_artifact(&id, "art_2").await.unwrap().status, ArtifactStatus::Deleted);
    assert!(client.download_artifact(&id, "art_2").await.is_err());
    machine.model.push([Reply::say("Still here.")]);
    client.say("Again").await;
    client.wait_for("run_completed").await;
    machine.verify_replay();
}

#[test]
fn its_bytes_expire_by_their_own_setting_and_the_session_stays_whole() {
    let machine = Machine::new(turn([create("report.md", "# Tides")]));
    results(&machine, &[]);
    machine.configure(json!({"snapshots": {"retentionDays": 0}}));
    machine.rutter_bare(&["gc"]).expect(0);
    saved(&machine, "art_2").expect(0);
    machine.configure(json!({"analysis": {"retentionDays": 0}}));
    machine.rutter_bare(&["gc"]).expect(0);
    assert_has(saved(&machine, "art_2").only_error(), "expired");
    machine.verify_replay();
    machine.rutter_bare(&["export", &machine.last_session()]).expect(0);
}

#[test]
fn a_plan_is_one_too() {
    let machine = Machine::new([crate::plans::hand_over("Greet")]);
    machine.run("Plan", &["--agent", "plan"]).expect(0);
    let listed = machine.report(&["artifacts", &machine.last_session()]);
    assert_has(&saved(&machine, listed[0]["id"].as_str().unwrap()).expect(0).stdout, "Greet");
}

#[test]
fn a_page_is_served_only_under_a_signed_link_with_no_origin_and_no_network() {
    let machine =
        Machine::new(turn([create("page.html", "<h1>Hi"), create("other.html", "secret")]));
    results(&machine, &[]);
    let (served, browser) = machine.browse(&[]);
    let artifact = format!("/api/sessions/{}/artifacts/art_2", machine.last_session());
    let raw = browser.get(&format!("{artifact}/files/page.html"));
    assert_has(raw.header("content-disposition"), "attachment");
    assert_eq!(raw.header("content-type"), "application/octet-stream");

    let link = browser.post(&format!("{artifact}/view"), json!({})).ok();
    let (link, stranger) = (link["url"].as_str().unwrap(), served.stranger());
    let page = stranger.get(&format!("{link}page.html"));
    assert_eq!(page.text(), "<h1>Hi");
    let policy = page.header("content-security-policy");
    assert!(policy.contains("sandbox") && !policy.contains("allow-same-origin"), "{policy}");
    assert_has(policy, "connect-src 'none'");
    let altered = format!("{}0/page.html", link.trim_end_matches('/'));
    for path in [format!("{link}other.html"), format!("{link}..%2F..%2Fart_3%2Fdownload"), altered]
    {
        assert!(stranger.get(&path).status >= 400, "{path}");
    }
    assert_eq!(stranger.post(&format!("{artifact}/view"), json!({})).status, 401);
}
