//! Runs processes, and waits on conditions with a deadline so that no test can hang.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

pub const DEADLINE: Duration = Duration::from_secs(60);

pub struct Running {
    pub child: Child,
    lines: Receiver<String>,
    stdout: String,
    stderr: Option<JoinHandle<String>>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Lines of JSON.
#[derive(Clone, Debug)]
pub struct Lines(pub Vec<Value>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, mut stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        let (sender, lines) = channel();
        thread::spawn(move || {
            let (mut stdout, mut line) = (BufReader::new(stdout), String::new());
            while stdout.read_line(&mut line).is_ok_and(|length| length > 0)
                && sender.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        let stderr = thread::spawn(move || {
            let mut text = String::new();
            stderr.read_to_string(&mut text).unwrap();
            text
        });
        Self { child, lines, stdout: String::new(), stderr: Some(stderr) }
    }

    /// Reads JSON lines up to the next of this type.
    pub fn wait_for(&mut self, kind: &str) -> Value {
        loop {
            let line = self
                .next_line()
                .unwrap_or_else(|| panic!("it ended without {kind}:\n{}", self.stdout));
            let line: Value = serde_json::from_str(&line).unwrap();
            if line["type"] == kind {
                return line;
            }
        }
    }

    pub fn signal(&self, which: Signal) {
        signal(self.child.id().try_into().unwrap(), which);
    }

    /// Waits for the end of its output too, which a host that held on to it would put off.
    pub fn finish(mut self) -> Finished {
        while self.next_line().is_some() {}
        let stderr = self.stderr.take().unwrap();
        wait_until("stderr is closed", || stderr.is_finished());
        Finished {
            code: self.child.wait().unwrap().code(),
            stdout: std::mem::take(&mut self.stdout),
            stderr: stderr.join().unwrap(),
        }
    }

    pub fn next_line(&mut self) -> Option<String> {
        match self.lines.recv_timeout(DEADLINE) {
            Ok(line) => {
                self.stdout.push_str(&line);
                Some(line)
            }
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("it went silent after:\n{}", self.stdout),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Finished {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Fails unless every line is JSON.
    pub fn lines(&self) -> Lines {
        Lines(self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    /// The one line that a failure printed, with nothing on stdout.
    #[track_caller]
    pub fn only_error(&self) -> &str {
        assert_eq!((self.stdout.as_str(), self.stderr.lines().count()), ("", 1), "{self:?}");
        &self.stderr
    }
}

impl Lines {
    pub fn durable(&self) -> Vec<&Value> {
        self.0.iter().filter(|line| line.get("seq").is_some()).collect()
    }

    pub fn kinds(&self) -> Vec<&str> {
        self.durable().into_iter().map(|line| line["type"].as_str().unwrap()).collect()
    }

    /// The `data` of each line of this type.
    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|line| line["type"] == kind).map(|line| &line["data"]).collect()
    }

    #[track_caller]
    pub fn only(&self, kind: &str) -> &Value {
        let found = self.all(kind);
        assert_eq!(found.len(), 1, "{kind} in {:?}", self.kinds());
        found[0]
    }

    /// One text field of each line of this type.
    pub fn field(&self, kind: &str, field: &str) -> Vec<&str> {
        self.all(kind).into_iter().map(|data| data[field].as_str().unwrap()).collect()
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + DEADLINE;
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub fn signal(pid: i32, which: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), which).unwrap();
}

/// A zombie counts as dead, since an orphan may have no parent that reaps it.
pub fn is_alive(pid: i32) -> bool {
    let state =
        Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    // A zombie that is still multi-threaded keeps its sockets and locks until its last thread ends.
    state.trim_ascii().first().is_some_and(|first| *first != b'Z' || state.contains(&b'l'))
}
