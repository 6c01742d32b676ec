//! Artifacts, tables, Python, code mode and the browser check.

mod artifacts;
mod browser;
mod code_mode;
mod data;
mod python;

use rutter_scripted::Reply;
use serde_json::{Value, json};

use crate::support::*;

pub const SALES: &str =
    "region,amount,day\nNorth,10.5,2024-01-01\nSouth,20,2024-01-02\nNorth,30,2024-02-01\n";

/// A turn that loads each tool before it calls them in order.
pub fn turn<const N: usize>(calls: [(&str, Value); N]) -> Vec<Reply> {
    let names: Vec<_> = calls.iter().map(|(name, _)| *name).collect();
    let search = Reply::call("tool_search", json!({"query": names.join(" ")}));
    let calls = calls.into_iter().map(|(name, arguments)| Reply::call(name, arguments));
    [search].into_iter().chain(calls).chain([Reply::say("Done.")]).collect()
}

pub fn create(name: &str, text: &str) -> (&'static str, Value) {
    ("artifact_create", json!({"fileName": name, "text": text}))
}

pub fn python(code: &str) -> (&'static str, Value) {
    ("python_run", json!({"code": code}))
}

pub fn script(code: &str) -> (&'static str, Value) {
    ("js_run", json!({"code": code}))
}

/// Of a run of one `turn`, without the search's.
fn results(machine: &Machine, flags: &[&str]) -> Vec<String> {
    machine.rutter(&[&["run", "Go"], flags].concat()).expect(0);
    machine.verify_replay();
    machine.last_results().split_off(1)
}

#[track_caller]
fn assert_each_has(results: &[String], wanted: &[&str]) {
    assert_eq!(results.len(), wanted.len());
    results.iter().zip(wanted).for_each(|(result, wanted)| assert_has(result, wanted));
}

#[test]
fn a_deferred_tool_is_found_by_what_it_does_and_then_called() {
    let machine = Machine::new([
        Reply::call("tool_search", json!({"query": "csv columns"})),
        Reply::call("data_inspect", json!({"path": "sales.csv"})),
        Reply::say("Done."),
    ]);
    machine.write("sales.csv", SALES);
    assert_has(&results(&machine, &[])[0], "3 rows");
    let offers = |turn: usize| {
        machine.model.turns()[turn].tool_names().iter().any(|name| *name == "data_inspect")
    };
    assert_eq!([0, 1].map(offers), [false, true]);
}
