//! Bearer tokens.

use std::fmt;
use std::str::FromStr;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// A bearer token. Only its hash is kept, so it cannot be logged and its length cannot be timed.
#[derive(Clone)]
pub struct Token([u8; 32]);

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            "" => Err("a token cannot be empty"),
            token => Ok(Self(Sha256::digest(token).into())),
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// Which of the tokens a request carries.
pub(crate) fn known_token(tokens: &[Token], headers: &HeaderMap) -> Option<usize> {
    let (scheme, text) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let sent = text.parse::<Token>().ok().filter(|_| scheme.eq_ignore_ascii_case("bearer"))?;
    tokens.iter().position(|token| token.0.ct_eq(&sent.0).into())
}
