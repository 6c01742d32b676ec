//! All of this crate's I/O. Every wait has a limit, and every buffer a bound.

mod body;
mod connection;
mod connector;
mod credentials;
mod discovery;
mod route;

pub use connection::Connection;
pub use connector::Connector;
pub(crate) use route::Route;
pub use route::http_client;
