//! An OTLP collector on loopback, which decodes what it is sent.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::{Value, json};

use crate::support::wait_until;

pub struct Collector {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Clone, Copy)]
pub enum Answer {
    Status(u16),
    Silence,
    HangUp,
}

#[derive(Clone)]
pub struct Export {
    /// The request line, then the headers.
    pub head: Vec<String>,
    pub body: ExportTraceServiceRequest,
}

#[derive(Default)]
struct State {
    /// When these run out, it accepts.
    answers: VecDeque<Answer>,
    accepted: Vec<Export>,
    requests: usize,
}

impl Collector {
    pub fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = State { answers: answers.into_iter().collect(), ..State::default() };
        let collector = Self { url, state: Arc::new(Mutex::new(state)) };
        let state = collector.state.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve(&socket, &state));
            }
        });
        collector
    }

    pub fn requests(&self) -> usize {
        self.state.lock().unwrap().requests
    }

    pub fn accepted(&self) -> Vec<Export> {
        self.state.lock().unwrap().accepted.clone()
    }

    pub fn spans(&self) -> Vec<Span> {
        let batches = self.accepted().into_iter().flat_map(|export| export.body.resource_spans);
        batches.flat_map(|batch| batch.scope_spans).flat_map(|scope| scope.spans).collect()
    }

    /// The first span of this name, once there is one.
    pub fn wait_for(&self, name: &str) -> Span {
        let find = || self.spans().into_iter().find(|span| span.name == name);
        wait_until(&format!("the span {name} has come"), || find().is_some());
        find().unwrap()
    }
}

fn serve(mut socket: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(socket);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |text| text.parse().unwrap())];
    reader.read_exact(&mut body)?;

    let mut state = state.lock().unwrap();
    state.requests += 1;
    let answer = state.answers.pop_front().unwrap_or_else(|| {
        let body = ExportTraceServiceRequest::decode(body.as_slice()).unwrap();
        state.accepted.push(Export { head, body });
        Answer::Status(200)
    });
    drop(state);
    match answer {
        Answer::Status(status) => {
            write!(socket, "HTTP/1.1 {status} -\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
        }
        Answer::Silence => io::copy(&mut reader, &mut io::sink()).map(drop),
        Answer::HangUp => Ok(()),
    }
}

/// As a JSON object.
pub fn attributes(list: &[KeyValue]) -> Value {
    let pairs = list.iter().map(|pair| (&pair.key, plain(pair.value.as_ref().unwrap())));
    json!(pairs.collect::<BTreeMap<_, _>>())
}

fn plain(value: &AnyValue) -> Value {
    match value.value.as_ref().unwrap() {
        any_value::Value::StringValue(text) => json!(text),
        any_value::Value::IntValue(number) => json!(number),
        any_value::Value::DoubleValue(number) => json!(number),
        any_value::Value::ArrayValue(list) => list.values.iter().map(plain).collect(),
        other => panic!("no attribute is like {other:?}"),
    }
}
