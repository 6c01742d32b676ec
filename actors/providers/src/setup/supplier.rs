//! A key that something else obtains and renews, such as a plugin.

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;

/// It gets whether its last key was refused. Its error is a whole message.
type Supply = dyn Fn(bool) -> BoxFuture<'static, Result<String, String>> + Send + Sync;

#[derive(Clone)]
pub struct KeySupplier {
    pub name: String,
    pub supply: Arc<Supply>,
}

impl PartialEq for KeySupplier {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for KeySupplier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}
