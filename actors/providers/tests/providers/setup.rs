//! Which endpoint a configuration resolves to, and what a wrong one is told.

use rutter_core::model::ApiMode;
use rutter_providers::{Choice, Profile, presets};
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn check(config: &Value, choice: Choice, expected: &str) {
    let address = resolve(config, choice).unwrap().address();
    let found = format!(
        "{} {} {:?} {}",
        address.provider, address.base_url, address.api_mode, address.model
    );
    assert_eq!(found, expected);
}

#[track_caller]
fn refused(config: Value, choice: Choice, expected: &str) {
    let message = resolve(&config, choice).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
    assert!(!message.contains('\n') && !message.contains("hunter2"), "{message}");
}

#[test]
fn each_source_outranks_the_next() {
    let mut config = json!({ "env": { "MISTRAL_API_KEY": "key" } });
    check(
        &config,
        Choice::default(),
        "mistral https://api.mistral.ai/v1 Chat mistral-medium-latest",
    );

    config["provider"] = json!({ "baseURL": "http://config.test/v1", "model": "configured" });
    check(&config, Choice::default(), "custom http://config.test/v1 Chat configured");

    let last = Choice { api_mode: Some(ApiMode::Responses), ..at("http://last.test/v1") };
    let remembered = Some(resolve(&config, last).unwrap().address());
    let resumed = |choice| Choice { remembered: remembered.clone(), ..choice };
    check(&config, resumed(Choice::default()), "custom http://last.test/v1 Responses m");
    check(&config, resumed(model("other")), "custom http://last.test/v1 Responses other");
    check(&config, resumed(model("ollama/qwen")), "ollama http://localhost:11434/v1 Chat qwen");

    config["env"] = json!({
        "OPENAI_BASE_URL": "http://env.test/v1", "RUTTER_MODEL": "from-env", "RUTTER_API_MODE": "messages",
    });
    check(&config, resumed(Choice::default()), "custom http://env.test/v1 Messages from-env");

    let flags = Choice { api_mode: Some(ApiMode::Chat), ..at("http://flag.test/v1") };
    check(&config, resumed(flags), "custom http://flag.test/v1 Chat m");
}

#[test]
fn a_slash_names_a_provider_only_where_no_url_is_given() {
    let keys = json!({ "env": all_keys() });
    let routed = "openrouter https://openrouter.ai/api/v1 Chat anthropic/claude";
    check(&keys, model("openrouter/anthropic/claude"), routed);
    let literal =
        Choice { base_url: Some("http://gateway.test".into()), ..model("openai/gpt-oss") };
    check(&keys, literal, "custom http://gateway.test Chat openai/gpt-oss");

    let gateway =
        json!({ "env": { "OPENAI_BASE_URL": "http://gateway.test", "OPENAI_API_KEY": "k" } });
    check(&gateway, model("openai/gpt-oss"), "custom http://gateway.test Chat openai/gpt-oss");
    check(&gateway, model("anthropic/claude"), "custom http://gateway.test Chat anthropic/claude");
    for typed in ["ollama/qwen", "Ollama/qwen"] {
        check(&gateway, model(typed), "ollama http://localhost:11434/v1 Chat qwen");
    }
}

#[test]
fn a_bare_model_finds_its_maker_among_the_keys() {
    check(
        &json!({ "env": all_keys() }),
        model("gpt-5.5"),
        "openai https://api.openai.com/v1 Responses gpt-5.5",
    );
    refused(
        json!({ "env": { "OPENAI_API_KEY": "k" } }),
        model("claude-opus-5"),
        "set ANTHROPIC_API_KEY",
    );
}

#[test]
fn urls_are_taken_as_people_type_them() {
    let keys = json!({ "env": all_keys() });
    for (typed, expected) in [
        (" http://models.test/v1/ \n", "custom http://models.test/v1 Chat m"),
        ("http://models.test/v1/chat/completions", "custom http://models.test/v1 Chat m"),
        ("http://models.test/v1/responses/", "custom http://models.test/v1 Responses m"),
        ("http://me:hunter2@models.test/v1?key=hunter2", "custom http://models.test/v1 Chat m"),
        ("https://api.anthropic.com", "anthropic https://api.anthropic.com/v1 Messages m"),
        ("https://api.anthropic.com/v1/", "anthropic https://api.anthropic.com/v1 Messages m"),
        (
            "https://api.anthropic.com/v1/messages",
            "anthropic https://api.anthropic.com/v1 Messages m",
        ),
        ("http://127.0.0.1:11434", "ollama http://127.0.0.1:11434/v1 Chat m"),
        (
            "https://mine.openai.azure.com/",
            "azure https://mine.openai.azure.com/openai/v1 Responses m",
        ),
    ] {
        check(&keys, at(typed), expected);
    }
    let messages =
        Choice { api_mode: Some(ApiMode::Messages), ..at("http://models.test/anthropic") };
    check(&keys, messages, "custom http://models.test/anthropic/v1 Messages m");
}

#[test]
fn profiles_extend_presets_and_the_default_extends_profiles() {
    let mut config = json!({
        "env": all_keys(),
        "providers": {
            "openai": { "apiMode": "chat" },
            "work": { "preset": "deepseek", "baseURL": "https://work.test", "quirks": { "maxImages": 3 } },
        },
    });
    check(&config, model("openai/x"), "openai https://api.openai.com/v1 Chat x");
    check(&config, at("https://work.test/"), "work https://work.test Chat m");
    let quirks = resolve(&config, model("work/x")).unwrap().params(None, "").quirks;
    assert_eq!(Value::from(quirks), json!({ "reasoningContent": true, "maxImages": 3 }));

    for default in [json!({ "preset": "work", "model": "x" }), json!({ "model": "work/x" })] {
        config["provider"] = default;
        check(&config, Choice::default(), "work https://work.test Chat x");
    }
}

#[test]
fn a_session_returns_through_its_profile_while_that_has_the_same_url() {
    let shared = |window| json!({ "baseURL": "http://work.test/v1", "contextWindow": window });
    let mut config = json!({ "providers": { "a": shared(1000), "b": shared(2000) } });
    let remembered = Some(resolve(&config, model("b/x")).unwrap().address());
    let resumed = Choice { remembered, ..Choice::default() };
    assert_eq!(resolve(&config, resumed.clone()).unwrap().facts().context_window, Some(2000));

    config["providers"] = json!({ "b": { "baseURL": "http://moved.test/v1" } });
    refused(config, resumed, "no longer names");
}

#[test]
fn a_default_without_an_address_adjusts_a_bare_url_but_lends_no_key_to_others() {
    let config = json!({
        "provider": { "apiKeyEnv": "MINE", "model": "x", "contextWindow": 5000 },
        "env": { "MINE": "key" },
    });
    check(&config, Choice::default(), "openai https://api.openai.com/v1 Responses x");
    assert_eq!(
        resolve(&config, at("http://models.test")).unwrap().facts().context_window,
        Some(5000)
    );
    refused(config, model("mistral/x"), "set MISTRAL_API_KEY");
}

#[test]
fn wrong_settings_get_one_line_with_the_next_step() {
    let bare = || at("http://models.test");
    let provider = |profile: Value| json!({ "provider": profile });
    refused(
        json!({ "env": { "OPENAI_API_KEY": " " } }),
        Choice::default(),
        "run `rutter` to connect",
    );
    refused(json!({}), at("localhost:8080/v1"), "does not start with http:// or https://");
    refused(json!({}), at("http://me:hunter2@host:port/"), "is not valid");
    refused(json!({}), Choice { model: None, ..bare() }, "pass --model ID");
    refused(json!({}), model(" "), "name is empty");
    refused(json!({}), model("azure/x"), "AZURE_OPENAI_ENDPOINT");
    refused(
        json!({ "env": { "RUTTER_API_MODE": "rest\nful" } }),
        bare(),
        "chat, responses or messages",
    );
    refused(json!({ "env": { "RUTTER_API_KEY": "hunter2\nmore" } }), bare(), "copy the key again");
    refused(
        provider(json!({ "preset": "opnai" })),
        Choice::default(),
        "use one of anthropic, openai",
    );
    refused(provider(json!({ "apiKeyEnv": "sk-hunter2" })), bare(), "not a variable's name");
    refused(provider(json!({ "headers": { "a": "${GONE}" } })), bare(), "uses ${GONE}");
    refused(
        provider(json!({ "headers": { "a": "hunter2\r\nb: c" } })),
        bare(),
        "HTTP does not allow",
    );
    refused(provider(json!({ "body": { "messages": [] } })), bare(), "Rutter writes itself");
    refused(provider(json!({ "contextWindow": 0 })), bare(), "is 0");
    refused(json!({ "prices": { "m": { "input": -1, "output": 1 } } }), bare(), "is negative");
}

#[test]
fn a_profile_refuses_unknown_keys_and_round_trips() {
    for wrong in [
        json!({ "baseUrl": "x" }),
        json!({ "quirks": { "maxImage": 1 } }),
        json!({ "auth": "key" }),
    ] {
        assert!(serde_json::from_value::<Profile>(wrong.clone()).is_err(), "{wrong}");
    }
    let written = json!({ "baseURL": "x", "auth": "x-api-key", "quirks": { "streamUsage": true } });
    assert_eq!(json!(serde_json::from_value::<Profile>(written.clone()).unwrap()), written);
}

#[test]
fn the_schema_and_the_docs_name_every_preset_key_and_quirk() {
    let schema = json!(schemars::schema_for!(Profile));
    let docs = include_str!("../../../../docs/providers.md");
    assert_eq!(schema["required"], Value::Null);
    for preset in presets() {
        assert!(
            schema["properties"]["preset"]["description"].as_str().unwrap().contains(preset.name)
        );
        let facts = [Some(preset.name), preset.base_url, preset.key_variable, preset.default_model];
        for fact in facts.into_iter().flatten() {
            assert!(docs.contains(&format!("`{fact}`")), "{fact}");
        }
    }
    for keys in [&schema["properties"], &schema["$defs"]["Quirks"]["properties"]] {
        for key in keys.as_object().unwrap().keys() {
            assert!(docs.contains(&format!("`{key}`")), "{key}");
        }
    }
}

#[test]
fn every_variable_that_holds_a_key_is_named() {
    let config = json!({
        "provider": { "apiKeyEnv": "A" },
        "providers": { "p": { "headers": { "x": "${B}:${C}" }, "query": { "y": "${D}" } } },
    });
    let names = with_catalog(&config, |catalog| catalog.key_variables());
    for name in ["A", "B", "C", "D", "RUTTER_API_KEY", "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"] {
        assert!(names.contains(name), "{name}");
    }
}

#[test]
fn r4_the_origin_changes_with_key_url_model_and_api_and_shows_no_key() {
    let endpoint =
        |key: &str, choice| resolve(&json!({ "env": { "RUTTER_API_KEY": key } }), choice).unwrap();
    let origin = |key, choice| endpoint(key, choice).params(None, "").origin;
    let here = || at("http://a.test/v1");
    let first = origin("hunter2", here());
    assert_eq!(first, origin("hunter2\n", at("http://a.test/v1/")));
    assert_ne!(first, origin("other", here()));
    assert_ne!(first, origin("hunter2", at("http://b.test/v1")));
    assert_ne!(first, origin("hunter2", Choice { model: Some("n".into()), ..here() }));
    assert_ne!(first, origin("hunter2", Choice { api_mode: Some(ApiMode::Messages), ..here() }));
    let shown = endpoint("hunter2", at("http://me:hunter2@a.test/v1"));
    assert!(!format!("{shown:?} {:?}", shown.params(None, "")).contains("hunter2"));
}

#[test]
fn a_bare_loopback_url_is_patient_but_not_local() {
    let endpoint = |choice| resolve(&json!({}), choice).unwrap();
    let (bare, local) = (endpoint(at("http://127.0.0.1:9000/v1")), endpoint(model("lmstudio/x")));
    assert!(!bare.is_local() && local.is_local());
    assert_eq!(bare.timeouts(), local.timeouts());
    assert!(
        bare.timeouts().first_token > endpoint(at("https://models.test")).timeouts().first_token
    );
}
