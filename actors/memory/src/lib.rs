//! The full-text index of memories.
