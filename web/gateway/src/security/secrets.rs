//! The one-time login tokens and the cookie's secret. They live in memory and end with the process.

use std::collections::VecDeque;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use subtle::ConstantTimeEq;

/// Beyond this many unused tokens, the oldest is forgotten.
const MAX_TOKENS: usize = 32;
/// Long enough for a browser to start from cold.
const BRIEF: Duration = Duration::from_secs(60);

pub struct Secrets {
    pub links: super::links::Links,
    cookie: String,
    tokens: Mutex<VecDeque<Token>>,
}

#[derive(Clone, Copy)]
pub enum Lifetime {
    UntilUsed,
    Brief,
}

struct Token {
    secret: String,
    expires: Option<Instant>,
}

impl Secrets {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            links: super::links::Links::new(&random_secret()?),
            cookie: random_secret()?,
            tokens: Mutex::default(),
        })
    }

    pub fn mint(&self, lifetime: Lifetime) -> io::Result<String> {
        let secret = random_secret()?;
        let expires = matches!(lifetime, Lifetime::Brief).then(|| Instant::now() + BRIEF);
        let mut tokens = self.tokens();
        if tokens.len() == MAX_TOKENS {
            tokens.pop_front();
        }
        tokens.push_back(Token { secret: secret.clone(), expires });
        Ok(secret)
    }

    /// Whether this was a live token, which it no longer is.
    pub fn redeem(&self, offered: &[u8]) -> bool {
        self.redeem_at(offered, Instant::now())
    }

    pub fn cookie(&self) -> &str {
        &self.cookie
    }

    pub fn is_cookie(&self, offered: &[u8]) -> bool {
        self.cookie.as_bytes().ct_eq(offered).into()
    }

    fn redeem_at(&self, offered: &[u8], now: Instant) -> bool {
        let mut tokens = self.tokens();
        let found = tokens.iter().position(|token| token.secret.as_bytes().ct_eq(offered).into());
        let token = found.and_then(|index| tokens.remove(index));
        token.is_some_and(|token| token.expires.is_none_or(|expires| now < expires))
    }

    fn tokens(&self) -> MutexGuard<'_, VecDeque<Token>> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// 256 bits from the operating system.
fn random_secret() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_brief_token_expires() {
        let secrets = Secrets::new().unwrap();
        let tokens = [Lifetime::Brief, Lifetime::UntilUsed].map(|life| secrets.mint(life).unwrap());
        let later = Instant::now() + BRIEF;
        assert_eq!(tokens.map(|token| secrets.redeem_at(token.as_bytes(), later)), [false, true]);
    }

    #[test]
    fn unused_tokens_do_not_pile_up() {
        let secrets = Secrets::new().unwrap();
        let tokens: Vec<_> =
            (0..=MAX_TOKENS).map(|_| secrets.mint(Lifetime::UntilUsed).unwrap()).collect();
        let dead: Vec<_> =
            tokens.iter().filter(|token| !secrets.redeem(token.as_bytes())).collect();
        assert_eq!(dead, [&tokens[0]]);
    }
}
