//! The formats in which a session is saved and read.

mod document;
pub mod erasure;
mod jsonl;
mod plan;
mod redact;
mod zip;

pub use document::{Cover, Document, Rewinds};
pub use jsonl::{
    Blob, Fault, Header, MAX_BLOB_BYTES, MAX_LINE_BYTES, ReadError, Reader, Record, Writer, read,
};
pub use plan::plan_file;
pub use redact::{Redactor, Renamed};
pub use zip::zip;
