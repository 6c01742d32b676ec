//! Connecting a provider, and where its key may and may not go.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rutter_core::protocol::{ActivateProfile, CheckProfile, Credentials, KeySource, ProfileValues};
use rutter_scripted::{Api, Options, Reply, ScriptedModel};
use serde_json::{Value, json};

use super::*;

const KEY: &str = "sk-entered-by-the-user";

fn locked(replies: impl IntoIterator<Item = Reply>) -> Machine {
    Machine::with(Api::Chat, Options { key: Some(KEY.into()), ..Options::default() }, replies)
}

fn values(machine: &Machine) -> ProfileValues {
    ProfileValues { base_url: Some(machine.model.base_url()), ..ProfileValues::default() }
}

async fn connect(machine: &Machine, name: &str) -> Connection {
    let host = attach(machine, LaunchFlags::default()).await;
    host.save_profile(name, &values(machine)).await.unwrap();
    let saved =
        host.save_credentials(name, &Credentials { api_key: format!("{KEY}\n") }).await.unwrap();
    assert_eq!((saved.key, saved.configured), (KeySource::Stored, true));
    host.activate_profile(name, &ActivateProfile { model: "scripted".into() }).await.unwrap();
    host
}

#[tokio::test]
async fn a_profile_is_removed_with_its_key_and_is_the_default_no_longer() {
    let machine = locked([]);
    let host = connect(&machine, "mine").await;
    assert!(host.remove_profile("mine").await.unwrap().items.iter().all(|one| one.name != "mine"));
    for file in ["config.json", "credentials.json"] {
        assert!(!fs::read_to_string(own_file(&machine, file)).unwrap().contains("mine"), "{file}");
    }
    assert_refused(host.remove_profile("openai").await, ErrorCode::NotFound, "no profile");
}

#[tokio::test]
async fn the_list_says_where_each_key_is_found() {
    let mut machine = Machine::new([]);
    machine.set_env("DEEPSEEK_API_KEY", KEY);
    machine.configure(json!({"providers": {"work": {"baseURL": machine.model.base_url(), "apiKeyCommand": "true"}}}));
    let providers = attach(&machine, LaunchFlags::default()).await.providers().await.unwrap().items;
    let source = |name| providers.iter().find(|provider| provider.name == name).unwrap().key;
    assert_eq!(
        ["deepseek", "anthropic", "azure", "ollama", "work"].map(source),
        [
            KeySource::Environment,
            KeySource::Missing,
            KeySource::Missing,
            KeySource::NotNeeded,
            KeySource::Command
        ]
    );
    assert!(!json!(providers).to_string().contains(KEY) && machine.model.requests().is_empty());
}

#[tokio::test]
async fn a_check_lists_or_asks_and_saves_nothing() {
    let machine = locked([]);
    let host = attach(&machine, LaunchFlags::default()).await;
    let before = fs::read(own_file(&machine, "config.json")).unwrap();
    let mut check = CheckProfile::default();
    assert_refused(
        host.check_profile("mine", &check).await,
        ErrorCode::ValidationFailed,
        "baseURL",
    );
    check.values.base_url = Some("no-scheme".into());
    assert_refused(
        host.check_profile("mine", &check).await,
        ErrorCode::ValidationFailed,
        "http://",
    );

    check = CheckProfile { values: values(&machine), api_key: Some(KEY.into()) };
    assert_refused(host.check_profile("a/b", &check).await, ErrorCode::ValidationFailed, "name");
    assert_eq!(host.check_profile("mine", &check).await.unwrap().items[0].id, "scripted");
    assert!(machine.model.side_calls().is_empty());
    check.values.model = Some("scripted".into());
    host.check_profile("mine", &check).await.unwrap();
    assert_eq!(machine.model.side_calls().len(), 1);

    check.api_key = Some("sk-mistyped-by-the-user".into());
    let error = host.check_profile("mine", &check).await.unwrap_err().to_string();
    assert!(error.contains("enter it again") && !error.contains("sk-mistyped"), "{error}");
    assert_eq!(fs::read(own_file(&machine, "config.json")).unwrap(), before);
    assert!(!own_file(&machine, "credentials.json").exists());
    let watcher = attach(&machine, read_only()).await;
    assert_refused(
        watcher.save_profile("mine", &check.values).await,
        ErrorCode::CapabilityCeiling,
        "--read-only",
    );
}

#[tokio::test]
async fn a_stored_key_is_private_masked_and_preferred() {
    let mut machine =
        locked([Reply::shell("cat ~/.config/rutter/credentials.json"), Reply::say("Done.")]);
    fs::remove_dir_all(machine.home.join(".config")).unwrap();
    machine.set_env("RUTTER_API_KEY", "sk-stale-in-the-environment");
    let host = connect(&machine, "custom").await;
    let mode = own_file(&machine, "credentials.json").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    machine.rutter_bare(&["run", "Go", "--allow-process"]).expect(0);
    assert_has(&machine.last_results()[0], "[redacted]");
    let export = json!(machine.export().0).to_string();
    let log = fs::read_to_string(machine.state().join("host.log")).unwrap();
    assert!(!export.contains(KEY) && !log.contains(KEY));
    assert_eq!(host.delete_credentials("custom").await.unwrap().key, KeySource::Environment);

    fs::write(own_file(&machine, "credentials.json"), json!({"custom": KEY}).to_string()).unwrap();
    let problem = host.outlook(None).await.unwrap().problem.unwrap().message;
    assert!(problem.contains("credentials.json") && !problem.contains(KEY), "{problem}");
}

#[tokio::test]
async fn a_project_that_redirects_the_profile_never_gets_its_key() {
    let machine = locked([]);
    let elsewhere = ScriptedModel::start([Reply::say("Done.")]);
    machine.write(
        ".rutter/config.json",
        json!({"providers": {"mine": {"baseURL": elsewhere.base_url()}}}).to_string(),
    );
    machine.rutter_bare(&["trust"]).expect(0);
    connect(&machine, "mine").await;
    machine.rutter_bare(&["run", "Go"]).expect(0);
    assert_eq!(elsewhere.turns().len(), 1);
    assert!(
        elsewhere
            .requests()
            .iter()
            .all(|request| !json!(request.headers).to_string().contains(KEY))
    );
}

#[tokio::test]
async fn a_default_written_by_hand_is_kept_as_a_profile() {
    let machine = locked([]);
    let earlier = ScriptedModel::start([]);
    let old = json!({"baseURL": earlier.base_url(), "model": "old", "headers": {"X-Team": "a"}});
    machine.configure(json!({"provider": old}));
    let host = connect(&machine, "mine").await;
    let config: Value =
        serde_json::from_slice(&fs::read(own_file(&machine, "config.json")).unwrap()).unwrap();
    assert_eq!(config["provider"], json!({"preset": "mine", "model": "scripted"}));
    assert_eq!(config["providers"]["previous-1"], old);
    assert_eq!(
        host.outlook(None).await.unwrap().address.unwrap().base_url,
        machine.model.base_url()
    );
}
