use serde_json::json;

use super::*;

fn define(server: Value, values: Value) -> Result<Definition, String> {
    Server::deserialize(server).unwrap().define(
        None,
        "tides",
        &serde_json::from_value(values).unwrap(),
    )
}

#[test]
fn a_package_is_pinned_and_its_secret_is_kept_apart() {
    let server = json!({"name": "org.example/tides", "packages": [{
        "registryType": "npm", "identifier": "@example/tides", "version": "1.0.2", "transport": {"type": "stdio"},
        "packageArguments": [
            {"type": "positional", "value": "serve"},
            {"type": "named", "name": "--port", "default": "80"},
            {"type": "named", "name": "--unit", "choices": ["m", "ft"]},
            {"type": "positional", "value": "at={place} {other}", "variables": {"place": {"isRequired": true}}},
        ],
        "environmentVariables": [{"name": "TIDE_KEY", "isSecret": true}],
    }]});
    let Definition { value, secrets } =
        define(server.clone(), json!({"place": "Cádiz", "TIDE_KEY": " k "})).unwrap();
    assert_eq!(
        value["args"],
        json!(["-y", "@example/tides@1.0.2", "serve", "--port", "80", "at=Cádiz {other}"])
    );
    assert_eq!(
        (&value["env"], json!(secrets)),
        (&json!({"TIDE_KEY": "${RUTTER_MCP[tides]0}"}), json!({"RUTTER_MCP[tides]0": "k"}))
    );
    for (values, cause) in [
        (json!({}), "a value for place"),
        (json!({"place": "x", "--unit": "yd"}), "m, ft"),
        (json!({"plaice": "x"}), "no field"),
    ] {
        assert!(define(server.clone(), values).err().unwrap().contains(cause));
    }
}

#[test]
fn a_remote_cannot_ask_for_the_users_environment() {
    let remote = |kind: &str, url: &str, header: &str| json!({"remotes": [{"type": kind, "url": url, "headers": [{"name": "Authorization", "value": header, "isSecret": true}]}]});
    let defined = define(
        remote("streamable-http", "https://example.org", "Bearer {key}"),
        json!({"key": "k"}),
    )
    .unwrap();
    assert_eq!(defined.value["headers"]["Authorization"], "Bearer ${RUTTER_MCP[tides]0}");
    for (server, cause) in [
        (remote("streamable-http", "https://example.org", "${OPENAI_API_KEY}"), "your environment"),
        (remote("streamable-http", "https://example.org/${HOME}", "x"), "your environment"),
        (remote("streamable-http", "http://example.org", "x"), "not HTTPS"),
        (remote("sse", "https://example.org", "x"), "sse"),
    ] {
        assert!(define(server, json!({})).err().unwrap().contains(cause));
    }
}
