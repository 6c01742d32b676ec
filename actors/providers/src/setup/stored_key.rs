//! A key that the user entered. It goes only to the address that it was entered for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::BaseUrl;

/// By the name of a profile or a preset.
pub type StoredKeys = BTreeMap<String, StoredKey>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredKey {
    #[serde(rename = "baseURL")]
    pub base_url: String,
    pub api_key: String,
    /// These two come of signing in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<rutter_core::time::Timestamp>,
}

impl StoredKey {
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        [&self.api_key].into_iter().chain(&self.refresh_token)
    }

    pub(super) fn is_for(&self, url: &BaseUrl) -> bool {
        BaseUrl::parse(&self.base_url).is_ok_and(|own| own.is_same_api(url))
    }
}
