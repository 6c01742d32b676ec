//! A page's address, and whether it is on this machine or a private network.
//!
//! No name is looked up here, since a lookup already tells a stranger's server what is in the name.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

const MAX_URL_BYTES: usize = 4_096;
const PRIVATE_ENDINGS: [&str; 6] =
    [".localhost", ".local", ".internal", ".lan", ".home.arpa", ".localdomain"];

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub(crate) url: Url,
    /// It looks private, or the caller says that it leads to a private address.
    pub is_private: bool,
}

impl Address {
    /// Without a scheme, it is HTTPS.
    pub fn parse(text: &str, is_said_private: bool) -> Result<Self, String> {
        let text = text.trim();
        if text.len() > MAX_URL_BYTES {
            return Err(format!("The address is over the limit of {MAX_URL_BYTES} bytes."));
        }
        let whole = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
        let mut url =
            Url::parse(&whole).map_err(|error| format!("That is not a web address: {error}."))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("Only http and https addresses can be fetched.".to_owned());
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err("Leave the user name and the password out of the address.".to_owned());
        }
        url.set_fragment(None);
        let looks_private = match url.host() {
            Some(Host::Ipv4(address)) => is_private(address.into()),
            Some(Host::Ipv6(address)) => is_private(address.into()),
            Some(Host::Domain(name)) => {
                let name = name.trim_end_matches('.');
                !name.contains('.') || PRIVATE_ENDINGS.iter().any(|ending| name.ends_with(ending))
            }
            None => true,
        };
        Ok(Self { url, is_private: looks_private || is_said_private })
    }

    pub fn as_str(&self) -> &str {
        self.url.as_str()
    }

    /// What an approval is for: the host, with its port unless that is the scheme's own.
    pub fn site(&self) -> String {
        let host = self.url.host_str().unwrap_or_default();
        self.url.port().map_or(host.to_owned(), |port| format!("{host}:{port}"))
    }

    /// Whether approving this address covers one that it redirects to.
    pub(crate) fn covers(&self, next: &Self) -> bool {
        let (own, other) = (self.site(), next.site());
        let adds_www = !self.is_private && other.strip_prefix("www.") == Some(&own);
        (own == other || adds_www) && (self.url.scheme() == "http" || next.url.scheme() == "https")
    }
}

pub(crate) fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_private_v4(address),
        IpAddr::V6(address) => embedded_v4(address).map_or(!is_global_v6(address), is_private_v4),
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    is_reserved || address.is_private() || address.is_loopback() || address.is_link_local()
}

/// The public addresses are those of 2000::/3, less Teredo's.
fn is_global_v6(address: Ipv6Addr) -> bool {
    matches!(address.segments(), [0x2000..=0x3fff, ..])
        && !matches!(address.segments(), [0x2001, 0, ..])
}

/// Of a mapped, a NAT64 or a 6to4 address.
fn embedded_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => {
            Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        Address::parse(text, false).unwrap()
    }

    #[test]
    fn a_private_address_is_known_however_it_is_spelled() {
        for host in [
            "LOCALHOST.",
            "app.localhost",
            "wiki",
            "nas.local",
            "127.1",
            "0x7f000001",
            "2130706433",
            "0.0.0.0",
            "10.1.2.3",
            "169.254.1.1",
            "100.64.0.1",
            "[::1]",
            "[::]",
            "[::ffff:192.168.0.1]",
            "[fd00::1]",
            "[fe80::1]",
            "[64:ff9b::a00:1]",
        ] {
            assert!(address(&format!("http://{host}/")).is_private, "{host}");
        }
        for host in ["example.com", "localhost.example.com", "192.0.2.1", "[2001:db8::1]"] {
            assert!(!address(host).is_private, "{host}");
        }
    }

    #[test]
    fn an_approval_covers_a_redirect_only_within_its_site() {
        let covers = |from: &str, to: &str| address(from).covers(&address(to));
        assert!(covers("http://a.test/x", "https://www.a.test/y"));
        for to in [
            "https://b.test",
            "https://a.test:8443",
            "https://x.a.test",
            "http://a.test",
            "https://127.0.0.1",
        ] {
            assert!(!covers("https://a.test", to), "{to}");
        }
    }
}
