//! Signs the viewer's links. The key ends with the process.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use ring::hmac::{self, HMAC_SHA256, Key};

const LIFE: SignedDuration = SignedDuration::from_mins(10);

pub struct Links(Key);

impl Links {
    pub fn new(secret: &str) -> Self {
        Self(Key::new(HMAC_SHA256, secret.as_bytes()))
    }

    /// A token for the host's files under `folder`, and when it expires.
    pub fn sign(&self, folder: &[&str], now: Timestamp) -> (String, Timestamp) {
        let expiry = now.saturating_add(LIFE).unwrap_or(now);
        let claim = BASE64_URL_SAFE_NO_PAD
            .encode(serde_json::json!([expiry.as_second(), folder]).to_string());
        (format!("{claim}.{}", hex::encode(hmac::sign(&self.0, claim.as_bytes()))), expiry)
    }

    pub fn verify(&self, token: &str, now: Timestamp) -> Option<Vec<String>> {
        let (claim, signature) = token.split_once('.')?;
        hmac::verify(&self.0, claim.as_bytes(), &hex::decode(signature).ok()?).ok()?;
        let (expiry, folder): (i64, Vec<String>) =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claim).ok()?).ok()?;
        (now.as_second() < expiry && !folder.iter().any(|segment| segment.starts_with('.')))
            .then_some(folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_holds_only_unchanged_unexpired_and_under_its_own_key() {
        let (links, now) = (Links::new("key"), Timestamp::UNIX_EPOCH);
        let (token, expiry) = links.sign(&["a"], now);
        assert_eq!(links.verify(&token, now).unwrap(), ["a"]);
        assert_eq!(links.verify(&token, expiry), None);
        assert_eq!(Links::new("other").verify(&token, now), None);
        let other = links.sign(&["b"], now).0;
        assert_eq!(
            links.verify(
                &format!(
                    "{}.{}",
                    other.split_once('.').unwrap().0,
                    token.split_once('.').unwrap().1
                ),
                now
            ),
            None
        );
    }
}
