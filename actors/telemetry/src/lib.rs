//! Turns events into OpenTelemetry spans.
