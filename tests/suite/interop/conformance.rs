//! The client scenarios of MCP's conformance suite. The test plays the user and their browser.

use rutter_core::protocol::{Frame, LaunchFlags, McpState};
use rutter_scripted::Reply;
use serde_json::{Value, json};

use super::installed;
use crate::support::*;

/// The suite starts this as the client. It tells the test where the server is, and waits for it.
const HAND_OVER: &str = r#"echo "$MCP_CONFORMANCE_CONTEXT" > context; echo "$1" > url
until [ -e done ]; do sleep 0.05; done"#;
/// A server that never stops asking must not be signed in to for ever.
const MOST_SIGN_INS: usize = 3;

async fn passes(scenario: &str) {
    let machine = Machine::new([]);
    machine.write("client.sh", HAND_OVER);
    let suite = Running::start(&mut machine.program(
        installed("conformance"),
        &["client", "--command", "sh client.sh", "--scenario", scenario],
    ));
    wait_until("the scenario has started", || machine.read("url").ends_with('\n'));
    let given: Value = serde_json::from_str(&machine.read("context")).unwrap_or_default();
    let oauth = json!({
        "clientId": given["client_id"],
        "clientSecret": given["client_secret"],
        "clientMetadataUrl": "https://conformance-test.local/client-metadata.json",
    });
    machine.configure(
        json!({"mcpServers": {"s": {"url": machine.read("url").trim(), "oauth": oauth}}}),
    );

    let mut client =
        machine.client_with(LaunchFlags { allow_mcp: true, ..LaunchFlags::default() }).await;
    for round in 0..MOST_SIGN_INS {
        if client.check_mcp_servers(None).await.unwrap().items[0].state == McpState::NeedsSignIn {
            let Ok(started) = client.mcp_login(None, "s", None).await else { break };
            let cut_short = "http://localhost/callback?code=a&state=b".to_owned();
            assert!(client.mcp_login(None, "s", Some(cut_short)).await.is_err());
            ureq::get(&started.url.unwrap()).config().proxy(None).build().call().unwrap();
        }
        let server = client.check_mcp_servers(None).await.unwrap().items.remove(0);
        if let Some(tool) = server.tools.first() {
            machine
                .model
                .push([Reply::call(&tool.alias, json!({"a": 2, "b": 3})), Reply::say("Done.")]);
            client.say(&format!("Call it {round}")).await;
            take_defaults(&mut client).await;
        }
        if client.check_mcp_servers(None).await.unwrap().items[0].state != McpState::NeedsSignIn {
            break;
        }
    }
    client.remove_mcp_server(None, "s").await.unwrap();
    let tokens = machine.home.join(".config/rutter/mcp-tokens").read_dir().into_iter().flatten();
    assert!(tokens.flatten().all(|file| file.path().extension().is_none_or(|end| end != "json")));
    // The suite waits for every stream to close.
    machine.rutter_bare(&["host", "stop"]).expect(0);
    machine.write("done", "");
    let finished = suite.finish().expect(0);
    assert_has(&finished.stderr, "0 failed, 0 warnings");
}

/// Skips every question, until the run ends.
async fn take_defaults(client: &mut Client) {
    loop {
        let Frame::Event { event, .. } = client.next_frame().await else { continue };
        match event.kind.as_str() {
            "run_completed" => return,
            "question_asked" => {
                let skipped = vec![[""; 0]; event.data["questions"].as_array().unwrap().len()];
                let answer = serde_json::from_value(json!({"answer": skipped})).unwrap();
                client
                    .answer(&event.data["interactionId"].as_str().unwrap().into(), &answer)
                    .await
                    .unwrap();
            }
            other => assert_ne!(other, "run_failed"),
        }
    }
}

macro_rules! scenarios {
    ($($test:ident: $scenario:literal,)*) => {$(
        #[tokio::test]
        #[ignore = "needs tests/interop/check"]
        async fn $test() {
            passes($scenario).await;
        }
    )*};
}

// `auth/2025-03-26-oauth-metadata-backcompat` is left out: its metadata names another issuer than
// the address that serves it, which RFC 8414 has clients refuse.
scenarios! {
    initialize: "initialize",
    tools_call: "tools_call",
    elicitation_sep1034_client_defaults: "elicitation-sep1034-client-defaults",
    sse_retry: "sse-retry",
    auth_metadata_default: "auth/metadata-default",
    auth_metadata_var1: "auth/metadata-var1",
    auth_metadata_var2: "auth/metadata-var2",
    auth_metadata_var3: "auth/metadata-var3",
    auth_basic_cimd: "auth/basic-cimd",
    auth_scope_from_www_authenticate: "auth/scope-from-www-authenticate",
    auth_scope_from_scopes_supported: "auth/scope-from-scopes-supported",
    auth_scope_omitted_when_undefined: "auth/scope-omitted-when-undefined",
    auth_scope_step_up: "auth/scope-step-up",
    auth_scope_retry_limit: "auth/scope-retry-limit",
    auth_token_endpoint_auth_basic: "auth/token-endpoint-auth-basic",
    auth_token_endpoint_auth_post: "auth/token-endpoint-auth-post",
    auth_token_endpoint_auth_none: "auth/token-endpoint-auth-none",
    auth_pre_registration: "auth/pre-registration",
    auth_2025_03_26_oauth_endpoint_fallback: "auth/2025-03-26-oauth-endpoint-fallback",
    auth_resource_mismatch: "auth/resource-mismatch",
    auth_offline_access_scope: "auth/offline-access-scope",
    auth_offline_access_not_supported: "auth/offline-access-not-supported",
}
