//! Turns events into OpenTelemetry spans, under the GenAI conventions, and sends them by OTLP/HTTP.
//!
//! A [`Tracer`] is a fold with no clock: its times and ids all come from the log. A [`Collector`]
//! makes one attempt at sending. Following the log, batching and retrying are the caller's.

mod collector;
mod content;
mod destination;
mod ids;
mod span;
mod tracer;

pub use collector::{Collector, Problem};
pub use content::Content;
pub use destination::is_switched_off;
pub use ids::Parent;
pub use opentelemetry_proto::tonic::trace::v1::Span;
pub use tracer::{Subject, Tracer};

/// A client's environment. This process's own is never read.
pub type Environment = std::collections::BTreeMap<String, String>;
