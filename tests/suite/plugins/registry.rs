use super::*;

const KEY: &str = "key-0a1b2c3d4e5f";

#[test]
fn a_server_is_found_installed_with_its_key_kept_apart_and_checked() {
    let (mut machine, site) = (Machine::new([]), Site::start());
    let server = mcp_server("plain");
    crate::gateway::install(
        &mut machine,
        "npx",
        &format!("echo \"$* $TIDE_KEY\" > started; exec python3 {} plain", server["args"][0]),
    );
    machine.configure(json!({"mcp": {"registryURL": site.url("")}}));
    let package = json!({"registryType": "npm", "identifier": "tides", "version": "1.2.0", "transport": {"type": "stdio"}, "environmentVariables": [{"name": "TIDE_KEY", "isSecret": true, "isRequired": true}]});
    let servers = json!([
        {"server": {"name": "org.example/tides", "description": "Tide tables", "version": "1.2.0", "packages": [package]}},
        {"server": {"name": "org.example/gone", "description": "Tide tables"}, "_meta": {"io.modelcontextprotocol.registry/official": {"status": "deleted"}}},
        {"server": {"name": 7}},
    ]);
    let serve = |cursor: Value| {
        site.page(
            "/v0.1/servers",
            "application/json",
            json!({"servers": servers, "metadata": {"nextCursor": cursor}}).to_string(),
        )
    };
    let mcp = |args: &[&str]| machine.rutter_bare(&[&["mcp"], args].concat());
    assert_has(mcp(&["catalog"]).only_error(), "--sync");
    assert_eq!(site.visits().len(), 0);
    serve(Value::Null);
    mcp(&["catalog", "--sync"]).expect(0);
    serve("a/b:1".into());
    assert_has(&mcp(&["catalog", "--sync"]).expect(1).stderr, "no end");
    assert_has(site.visits().last().unwrap(), "cursor=a%2Fb%3A1");
    assert_has(&mcp(&["catalog", "TABLES"]).expect(0).stdout, "Needs TIDE_KEY");

    assert_has(mcp(&["install", "org.example/tides"]).only_error(), "a value for TIDE_KEY");
    mcp(&["install", "org.example/tides", "--project", "--field", &format!("TIDE_KEY={KEY}")])
        .expect(0);
    assert!(!machine.read(".mcp.json").contains(KEY) && machine.read("started").is_empty());
    assert_has(&mcp(&["doctor"]).expect(0).stdout, "connected");
    assert_eq!(machine.read("started"), format!("-y tides@1.2.0 {KEY}\n"));
    let (_served, browser) = machine.browse(&[]);
    let again = json!({"server": "org.example/tides", "scope": "project", "values": {"TIDE_KEY": "other"}, "replace": true});
    assert_has(browser.post("/api/mcp/catalog/install", again).text(), "--allow-process");
    assert_has(&machine.read(".mcp.json"), "tides");
    mcp(&["remove", "tides"]).expect(0);
    assert!(
        !fs::read_to_string(machine.home.join(".config/rutter/credentials.json"))
            .unwrap()
            .contains(KEY)
    );
}
