//! From flags, environment and config to one [`Endpoint`]. Does no I/O.

mod base_url;
mod catalog;
mod directory;
mod endpoint;
mod environment;
mod presets;
mod profile;
mod provider;
mod stored_key;
mod supplier;

pub(crate) use base_url::BaseUrl;
pub use catalog::{Catalog, Choice};
pub use endpoint::{Endpoint, Timeouts};
pub(crate) use endpoint::{Key, KeyCommand};
pub(crate) use environment::Environment;
pub use presets::{Preset, presets};
pub use profile::{Auth, Profile};
pub use stored_key::{StoredKey, StoredKeys};
pub use supplier::KeySupplier;

/// A provider cannot be used as it is configured. One line: the cause, then the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    pub(crate) fn new(message: impl AsRef<str>) -> Self {
        Self(message.as_ref().replace(char::is_control, " "))
    }
}
