//! This machine's desktop, if it has one.

use std::{env, io};

pub fn open_browser(url: &str) -> io::Result<()> {
    // With none of these, a text browser would start unseen and use the token up.
    if !(has_desktop() || is_set("BROWSER") || is_set("WSL_DISTRO_NAME")) {
        return Err(io::Error::other("there is no desktop session"));
    }
    open::that_detached(url)
}

pub fn has_desktop() -> bool {
    match cfg!(target_os = "macos") {
        true => !is_set("SSH_CONNECTION"),
        false => is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"),
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
