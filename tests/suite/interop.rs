//! Rutter against software that others wrote, which `tests/interop/check` installs from npm.

mod acp;
mod conformance;
mod servers;

use std::path::Path;

use crate::support::text;

/// The absolute path of a program that one of those packages brings.
pub fn installed(program: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/interop/node_modules/.bin");
    assert!(path.join(program).exists(), "{program} is not installed; run tests/interop/check");
    text(&path.join(program))
}
