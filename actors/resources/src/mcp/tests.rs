use super::*;

fn read(text: &str) -> Vec<Definition> {
    let env = [("TOKEN", "t0ken-value"), ("HOME", "/home/u")]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
    Sources {
        plugins: &[],
        flags: &[],
        config: &Config::default(),
        project_config: None,
        project_mcp: Some(&Ok(ConfigFile { path: "/p/.mcp.json".into(), text: text.to_owned() })),
        includes_claude: false,
        project: Path::new("/p"),
        env: &env.into(),
    }
    .load()
}

#[test]
fn each_dialect_gives_the_same_server() {
    let env = [("API_KEY".to_owned(), "t0ken-value".to_owned())].into();
    let args = ["-y", "/p", "8"].map(str::to_owned).into();
    let wanted = Transport::Stdio { program: "npx".to_owned(), args, env, cwd: None };
    for text in [
        r#"{"mcpServers": {"a": {"command": "npx", "args": ["-y", "/p", "${PORT:-8}"], "env": {"API_KEY": "${TOKEN}"}}}}"#,
        r#"{"servers": {"a": {"type": "stdio", "command": "npx", "args": ["-y", "${workspaceFolder}", 8], "env": {"API_KEY": "${env:TOKEN}"}}}, "inputs": []}"#,
        r#"{"a": {"type": "local", "command": ["npx", "-y", "/p", "8"], "environment": {"API_KEY": "t0ken-value"}}}"#,
        "{\r\n// mine\r\n\"mcpServers\": {\"a\": {\"command\": \"npx -y '/p' 8\", \"env\": {\"API_KEY\": \"${TOKEN}\"}, \"autoApprove\": [],},}}",
    ] {
        let launch = read(text).remove(0).launch.unwrap();
        assert!(launch.transport == wanted, "{text}");
        assert_eq!(launch.secrets, ["t0ken-value"]);
    }
}

#[test]
fn one_bad_server_is_named_and_costs_no_other() {
    let found = read(
        r#"{"mcpServers": {
            "a": {"url": "https://me:pw@a.test/mcp?key=1", "bearerTokenEnv": "TOKEN", "disabled": true},
            "b": {"command": "x", "env": {"K": "${UNSET}"}}, "c": {"type": "sse", "url": "https://c.test"}, "d": 7
        }}"#,
    );
    assert_eq!((&*found[0].target, found[0].enabled), ("https://a.test/mcp", false));
    assert_eq!(found[0].launch.as_ref().unwrap().secrets, ["t0ken-value"]);
    for (server, cause) in found[1..].iter().zip(["UNSET is not set", "old SSE", "neither"]) {
        assert!(server.launch.as_ref().err().unwrap().contains(cause), "{cause}");
    }
    assert_eq!(read("{\"mcpServers\": ")[0].name, ".mcp.json");
}

#[test]
fn a_server_can_be_typed_or_pasted_in_any_usual_form() {
    let program = serde_json::json!({"command": "npx -y files"});
    for typed in [
        " npx -y files\n",
        r#"{"command": "npx -y files"}"#,
        r#""files": {"command": "npx -y files"},"#,
        r#"{"mcpServers": {"files": {"command": "npx -y files"},}}"#,
    ] {
        assert_eq!(super::read_typed(typed).as_ref(), Ok(&program));
    }
    let with_key = serde_json::json!({"command": "files", "args": ["a=b"], "env": {"KEY": "x y"}});
    assert_eq!(super::read_typed("KEY='x y' files a=b"), Ok(with_key));
    assert_eq!(super::read_typed("HTTPS://example.com/mcp").unwrap()["type"], "http");
    assert!(super::read_typed(r#"{"a": {}, "b": {}}"#).unwrap_err().contains("one at a time"));
}
