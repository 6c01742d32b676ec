//! These need Chromium or Chrome.

use super::*;

const COUNTER: &str =
    "<h1>Count</h1><button id=add onclick=\"n.textContent = 'one'\">Add</button><p id=n>none</p>";

fn check(target: &str) -> (&'static str, Value) {
    (
        "browser_check",
        json!({"target": target, "settleMs": 100, "checks": [{"selector": "#add", "expect": "one"}]}),
    )
}

#[test]
fn it_tells_a_working_page_from_a_broken_one_and_lists_the_worst_first() {
    let machine = Machine::new(turn([
        check("good.html"),
        check("bad.html"),
        ("browser_check", json!({"target": "blank.html", "settleMs": 100})),
    ]));
    machine.write("good.html", COUNTER);
    machine.write("bad.html", "<img src=gone.png><button id=add>Add</button><script>console.error('uneasy'); missing()</script>");
    machine.write("blank.html", "<div></div>");
    let results = results(&machine, &["--allow-process"]);
    assert!(results[0].starts_with("works"), "{}", results[0]);
    let kinds: Vec<_> =
        results[1].lines().filter_map(|line| line.strip_prefix("- ")?.split(':').next()).collect();
    assert_eq!(
        kinds,
        ["exception", "console error", "failed request", "dead control"],
        "{}",
        results[1]
    );
    assert_has(&results[2], "blank page");
    assert!(machine.export().all("tool_completed")[1].to_string().contains("image/"));
}

#[test]
fn a_page_is_not_given_a_secret_file() {
    let machine = Machine::new(turn([("browser_check", json!({"target": "page.html"}))]));
    machine.write(".env", "KEY=hidden-value");
    machine.write(
        "page.html",
        "<p>Hi<script>fetch('.env').then(r => r.text()).then(console.error)</script>",
    );
    let result = results(&machine, &["--allow-process"]).remove(0);
    assert_has(&result, "404 for /.env");
    assert!(!result.contains("hidden-value"), "{result}");
}
