//! Changes the user's own configuration and credentials: checked first, and then all or nothing.
//!
//! Everything here blocks.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rutter_core::refusal::Refusal;
use rutter_providers::StoredKey;
use rutter_resources::config::{Config, ConfigFile, Edit, Layers};
use rutter_resources::{credentials, locations};
use rutter_tools::{create_file, overwrite_file, real_path};

use crate::client::Client;
use crate::settings::config_invalid;

/// Held from reading a file until it is written, so that two clients' changes both stay.
static WRITING: Mutex<()> = Mutex::new(());
const PRIVATE_UMASK: u32 = 0o077;

pub fn edit_config(client: &Client, edits: &[Edit]) -> Result<(), Refusal> {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let (ConfigFile { path, text }, _) = edited_config(client, edits)?;
    write(&path, &text, client.umask).map_err(|error| unwritable(&path, &error))
}

/// The user's file and its meaning as they would be after these edits.
pub fn edited_config(client: &Client, edits: &[Edit]) -> Result<(ConfigFile, Config), Refusal> {
    let path = config_home(client)?.join(locations::CONFIG_FILE);
    let file = ConfigFile::read(&path).map_err(config_invalid)?;
    let file = file.unwrap_or_else(|| ConfigFile { path, text: "{}\n".to_owned() });
    let (file, mut layers) =
        (file.edited(edits).map_err(config_invalid)?, Layers::new(&client.env));
    layers.add_file(&file).map_err(config_invalid)?;
    Ok((file, layers.finish().map_err(config_invalid)?))
}

/// `None` forgets the provider's key.
pub fn store_key(
    env: &BTreeMap<String, String>,
    name: &str,
    key: Option<StoredKey>,
) -> Result<(), Refusal> {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let path = locations::credentials(env).ok_or_else(homeless)?;
    let mut keys = credentials::read(env).map_err(config_invalid)?;
    match key {
        Some(key) => _ = keys.insert(name.to_owned(), key),
        None if keys.remove(name).is_none() => return Ok(()),
        None => {}
    }
    let save = || {
        if path.is_file() {
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        }
        write(&path, &(serde_json::to_string_pretty(&keys)? + "\n"), PRIVATE_UMASK)
    };
    save().map_err(|error| unwritable(&path, &error))
}

/// Forgets all whose names start so.
pub fn forget_keys(env: &BTreeMap<String, String>, start: &str) -> Result<(), Refusal> {
    let keys = credentials::read(env).map_err(config_invalid)?;
    keys.keys()
        .filter(|name| name.starts_with(start))
        .try_for_each(|name| store_key(env, name, None))
}

pub fn config_home(client: &Client) -> Result<PathBuf, Refusal> {
    locations::config_home(&client.env).ok_or_else(homeless)
}

fn homeless() -> Refusal {
    Refusal::invalid("there is no home folder; set HOME or RUTTER_CONFIG_HOME")
}

/// Writes through any link, and keeps the mode and owner of a file that is there.
pub fn write(path: &Path, text: &str, umask: u32) -> io::Result<()> {
    let real = real_path(path)?;
    if real.is_file() {
        overwrite_file(&real, text.as_bytes())
    } else {
        create_file(&real, text.as_bytes(), umask)
    }
}

pub fn unwritable(path: &Path, error: &io::Error) -> Refusal {
    Refusal::invalid(format!(
        "cannot write {}: {error}; check its permissions and its folder's",
        path.display()
    ))
}
