//! Fetches one page. Redirects are followed here, one at a time, so that none gains access.

use std::net::SocketAddr;

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{Response, StatusCode};
use rutter_providers::root_cause;

use crate::address::is_private;
use crate::{Address, MAX_BODY_BYTES, Web, html, read_body};

const MAX_REDIRECTS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Markdown,
    Text,
    Html,
}

#[derive(Debug)]
pub enum Page {
    Text {
        url: String,
        status: StatusCode,
        text: String,
        note: Option<String>,
    },
    Image(Vec<u8>),
    /// It redirects to another site, which needs an approval of its own.
    Elsewhere(Address),
}

impl Web {
    pub async fn fetch(&self, first: &Address, format: Format) -> Result<Page, String> {
        let mut address = first.clone();
        for _ in 0..MAX_REDIRECTS {
            let response = self.get(&address, format).await?;
            let location =
                response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let Some(location) = location else { return read_page(response, format).await };
            let next = address
                .url
                .join(&String::from_utf8_lossy(location.as_bytes()))
                .map_err(|error| error.to_string());
            let next = next.and_then(|next| Address::parse(next.as_str(), false));
            let next = next.map_err(|problem| {
                format!("The page redirects to an address that cannot be used. {problem}")
            })?;
            if !first.covers(&next) {
                return Ok(Page::Elsewhere(next));
            }
            address = Address { is_private: first.is_private, ..next };
        }
        Err(format!("The page redirects more than {MAX_REDIRECTS} times."))
    }

    async fn get(&self, address: &Address, format: Format) -> Result<Response, String> {
        let (site, name) = (address.site(), address.url.domain().map(str::to_owned));
        let checked = match name.filter(|_| !address.is_private) {
            Some(name) => Some((public_addresses(&name).await?, name)),
            None => None,
        };
        // It connects to what was checked, and to nothing that a second lookup might say.
        let client = self.client(address.as_str(), move |builder| match checked {
            Some((addresses, name)) => {
                builder.redirect(Policy::none()).resolve_to_addrs(&name, &addresses)
            }
            None => builder.redirect(Policy::none()),
        });
        let accept = if format == Format::Html {
            "text/html, */*;q=0.5"
        } else {
            "text/markdown, text/html;q=0.9, */*;q=0.5"
        };
        let sent = client.await?.get(address.url.clone()).header(ACCEPT, accept).send().await;
        sent.map_err(|error| format!("Cannot reach {site}: {}.", root_cause(error)))
    }
}

/// Empty if the name is unknown here, which leaves it to a proxy or to fail.
async fn public_addresses(name: &str) -> Result<Vec<SocketAddr>, String> {
    let addresses: Vec<_> =
        tokio::net::lookup_host((name, 0)).await.into_iter().flatten().collect();
    if addresses.iter().any(|address| is_private(address.ip())) {
        return Err(format!(
            "Not fetched: {name} leads to a private address. If the user means that, call again with private: true, which asks them."
        ));
    }
    Ok(addresses)
}

async fn read_page(response: Response, format: Format) -> Result<Page, String> {
    let (url, status) = (response.url().clone(), response.status());
    let kind = response
        .headers()
        .get(CONTENT_TYPE)
        .and_then(|kind| kind.to_str().ok())
        .unwrap_or_default()
        .to_lowercase();
    let (body, is_cut) = read_body(response)
        .await
        .map_err(|error| format!("The page broke off: {}.", root_cause(error)))?;
    if kind.starts_with("image/") && !kind.contains("svg") && !is_cut && status.is_success() {
        return Ok(Page::Image(body));
    }
    let label = kind.split_once("charset=").map(|(_, label)| label.trim_matches(['"', ';', ' ']));
    let encoding = label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8);
    let text = encoding.decode(&body).0.into_owned();
    if text.contains('\0') || kind.contains("pdf") {
        return Err("The address gives a file that is not text. Download it with shell, if that is allowed.".to_owned());
    }
    let base = url.clone();
    let convert = move || {
        if kind.contains("html") && format != Format::Html {
            html::convert(&text, &base, format)
        } else {
            Ok(text)
        }
    };
    let text = tokio::task::spawn_blocking(convert).await.map_err(|error| error.to_string())??;
    let note = is_cut.then(|| {
        format!(
            "The page is over the limit of {} MiB, so only its start was read.",
            MAX_BODY_BYTES >> 20
        )
    });
    Ok(Page::Text { url: url.into(), status, text, note })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_that_leads_to_a_private_address_is_refused_before_any_connection() {
        assert!(public_addresses("localhost").await.unwrap_err().contains("private: true"));
    }
}
