//! Ids are hashes of the log's own, so that any host gives a run the same trace and spans.

use rutter_core::id::{AttemptId, CallId, Digest, RunId};

use crate::Environment;

pub type TraceId = [u8; 16];
pub type SpanId = [u8; 8];

/// Where a span hangs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parent {
    pub(crate) trace: TraceId,
    /// `None` at the root.
    pub(crate) span: Option<SpanId>,
}

impl Parent {
    /// Of a user's run: the span that `TRACEPARENT` names, or else the root of its own trace.
    pub fn of_run(run: &RunId, env: &Environment) -> Self {
        let given = env.get("TRACEPARENT").and_then(|header| Self::parse(header));
        given.unwrap_or_else(|| Self::root(run.as_str()))
    }

    /// Of the run of a subagent that this call prompted, in the same trace.
    pub fn under_call(self, run: &RunId, call: &CallId) -> Self {
        self.under(of_call(run, call))
    }

    pub(crate) fn root(name: &str) -> Self {
        Self { trace: hash(&format!("trace {name}")), span: None }
    }

    pub(crate) fn under(self, span: SpanId) -> Self {
        Self { span: Some(span), ..self }
    }

    /// W3C Trace Context, which has a reader ignore what is not valid.
    fn parse(header: &str) -> Option<Self> {
        let mut fields = header.trim().split('-');
        let [version] = bytes(fields.next()?)?;
        let (trace, span) = (bytes(fields.next()?)?, bytes(fields.next()?)?);
        let [_flags] = bytes(fields.next()?)?;
        let is_valid = version != 0xff && trace != [0; 16] && span != [0; 8];
        is_valid.then_some(Self { trace, span: Some(span) })
    }
}

pub fn of_run(run: &RunId) -> SpanId {
    hash(&format!("run {run}"))
}

pub fn of_request(attempt: &AttemptId) -> SpanId {
    hash(&format!("request {attempt}"))
}

pub fn of_call(run: &RunId, call: &CallId) -> SpanId {
    hash(&format!("call {run} {call}"))
}

pub fn of_event(run: &RunId, seq: u64) -> SpanId {
    hash(&format!("event {run} {seq}"))
}

fn hash<const N: usize>(name: &str) -> [u8; N] {
    Digest::of(name).as_str().get(..2 * N).and_then(bytes).unwrap_or([1; N])
}

fn bytes<const N: usize>(digits: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    hex::decode_to_slice(digits, &mut bytes).ok().map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceparent_that_is_not_valid_is_ignored() {
        let (trace, span) = ("ab".repeat(16), "cd".repeat(8));
        assert_eq!(
            Parent::parse(&format!("00-{trace}-{span}-01")),
            Some(Parent { trace: [0xab; 16], span: Some([0xcd; 8]) })
        );
        for header in [
            format!("ff-{trace}-{span}-01"),
            format!("00-{}-{span}-01", "0".repeat(32)),
            format!("00-{trace}-{span}"),
            format!("00-{span}-{trace}-01"),
            "é-".repeat(4),
        ] {
            assert_eq!(Parent::parse(&header), None, "{header}");
        }
    }
}
