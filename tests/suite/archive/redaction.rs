//! What `--redact` hides, and what such a file is still good for.

use rutter_archive::Record;
use rutter_core::protocol::ExportFormat;
use rutter_scripted::Reply;
use serde_json::json;

use super::events;
use crate::support::*;

#[test]
fn a_redacted_export_holds_no_secret_in_any_format_and_never_passes_for_the_original() {
    let (key, named) = ("known-only-to-the-client", "n4med-in-a-file");
    let shaped = format!("ghp_{}", "x7".repeat(18));
    let mut here = Machine::new([
        read_file("picture.png"),
        Reply::call("data_inspect", json!({"path": "users.csv"})),
        write_file("settings.ini", &format!("[db]\npassword = {named}\n")),
        Reply::say(format!("It is {named}, then.")),
    ]);
    here.set_env("DEPLOY_TOKEN", key);
    here.write("picture.png", png(4, 4));
    here.write("users.csv", format!("user,pin\n{}last,unseen\n", "ann,1\n".repeat(50)));
    let home = text(&here.home);
    here.write("AGENTS.md", format!("Notes are in {home}/notes."));
    here.run(&format!("Use {key} or {shaped}"), &[]).expect(0);
    let id = here.last_session();

    let redacted = here.exported(&[&id, "--redact"]);
    let blobs =
        rutter_archive::read(redacted.as_bytes()).filter_map(|record| match record.unwrap() {
            Record::Blob(blob) => Some(String::from_utf8(blob.content).expect("only text is kept")),
            _ => None,
        });
    let blobs: String = blobs.collect();
    assert_has(&blobs, "password = [redacted]");
    assert!(redacted.contains("dataset_added") && !blobs.contains("unseen"));
    assert!(events(&redacted).iter().all(|line| line.event().is_some()));
    for format in ExportFormat::NAMES {
        let plain = here.exported(&[&id, "--format", format]);
        let masked = here.exported(&[&id, "--format", format, "--redact"]) + &blobs;
        for secret in [key, named, &shaped, &home] {
            assert!(plain.contains(secret) && !masked.contains(secret), "{secret} in {format}");
        }
        assert_has(&masked, "an image was left out");
        assert_has(&masked, "~/notes");
    }
    assert_has(here.import(&redacted, &[]).expect(1).only_error(), "this store has the original");

    let (there, elsewhere) = (Machine::new([]), Machine::new([]));
    assert_has(&there.import(&redacted, &[]).expect(0).stdout, "(redacted)");
    assert_has(there.import(&here.exported(&[&id]), &[]).expect(1).only_error(), "a redacted copy");
    assert_has(&there.rutter_bare(&["replay", &id]).expect(0).stdout, "It is [redacted], then.");
    elsewhere.import(&there.exported(&[&id]), &[]).expect(0);
    assert_eq!(events(&elsewhere.exported(&[&id])), events(&redacted));
    assert_has(&elsewhere.rutter_bare(&["replay", &id, "--verify"]).expect(1).stdout, "redacted");
}
