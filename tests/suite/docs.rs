//! Published documents that must not drift from the code. `UPDATE_DOCS=1` rewrites the generated ones.

use std::fs;
use std::path::{Path, PathBuf};

use rutter_core::event::Event;
use rutter_core::memory::MemoryEvent;
use rutter_core::workspace::WorkspaceEvent;
use serde_json::Value;

fn doc(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)
}

fn check_generated(name: &str, current: &Value) {
    let text = format!("{current:#}\n");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(doc(name), &text).unwrap();
    }
    assert!(
        fs::read_to_string(doc(name)).unwrap() == text,
        "docs/{name} is out of date; run `UPDATE_DOCS=1 cargo test docs::`"
    );
}

fn openapi() -> Value {
    rutter_gateway::with_gateway_routes(serde_json::to_value(rutter_api::openapi()).unwrap())
}

#[test]
fn the_config_schema_is_current() {
    check_generated("config.schema.json", &rutter_resources::config::schema());
}

#[test]
fn the_openapi_document_is_current_and_whole() {
    let document = openapi();
    check_generated("openapi.json", &document);
    for reference in document
        .to_string()
        .split("\"$ref\":\"#")
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap())
    {
        assert!(document.pointer(reference).is_some(), "{reference} is missing");
    }
}

#[test]
fn every_event_and_route_is_in_the_manual() {
    let events = fs::read_to_string(doc("events.md")).unwrap();
    for kind in Event::KINDS.iter().chain(WorkspaceEvent::KINDS).chain(MemoryEvent::KINDS) {
        assert!(events.contains(&format!("`{kind}`")), "docs/events.md lacks {kind}");
    }
    let api = ["api.md", "serve.md"].map(|name| fs::read_to_string(doc(name)).unwrap()).concat();
    for route in openapi()["paths"].as_object().unwrap().keys() {
        assert!(api.contains(&format!(" {route}`")), "docs/api.md and docs/serve.md lack {route}");
    }
}
