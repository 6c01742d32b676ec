//! Published documents that must not drift from the code. `UPDATE_DOCS=1` rewrites the generated ones.

use std::fs;
use std::path::{Path, PathBuf};

use rutter_core::event::Event;
use rutter_core::memory::MemoryEvent;
use rutter_core::workspace::WorkspaceEvent;
use serde_json::{Value, json};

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

#[test]
fn the_openapi_document_names_events_as_they_are_sent() {
    let document = openapi();
    let variants = document["components"]["schemas"]["Event"]["oneOf"].as_array().unwrap();
    let names = variants.iter().map(|one| one["properties"]["type"]["enum"][0].as_str().unwrap());
    assert_eq!(Vec::from_iter(names), Event::KINDS);
}

#[test]
fn the_manual_marks_the_routes_that_need_a_client_and_lists_every_error() {
    let (document, manual) = (openapi(), fs::read_to_string(doc("api.md")).unwrap());
    let mut wrong = Vec::new();
    for row in manual.lines().filter(|line| line.starts_with("| `") && line.contains(" /api/")) {
        let [_, routes, mark, ..] = row.split('|').collect::<Vec<_>>()[..] else { continue };
        for (method, path) in routes.split('`').filter_map(|route| route.split_once(" /")) {
            let security =
                &document["paths"][format!("/{path}")][method.to_lowercase()]["security"];
            if (*security == json!([{"client": []}])) != mark.contains('●') {
                wrong.push(format!("{method} /{path}"));
            }
        }
    }
    let codes = document["components"]["schemas"]["ErrorCode"]["enum"].as_array().unwrap();
    let codes = codes.iter().map(|code| format!("`{}`", code.as_str().unwrap()));
    wrong.extend(codes.filter(|code| !manual.contains(code)));
    assert_eq!(wrong, [""; 0]);
}
