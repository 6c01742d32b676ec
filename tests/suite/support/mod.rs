//! A user's machine in miniature: a home, a project, and a model to talk to.

mod client;
mod process;
mod raw_server;
mod site;

pub use client::Client;
pub use process::{DEADLINE, Finished, Lines, Running, is_alive, signal, wait_until};
pub use raw_server::{RawAnswer, RawServer};
pub use site::Site;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rutter_scripted::{Api, Options, Reply, Request, ScriptedModel};
use serde_json::{Value, json};

pub const RUTTER: &str = env!("CARGO_BIN_EXE_rutter");
pub const ALLOW_ALL: [&str; 2] = ["--allow-write", "--allow-process"];

pub struct Machine {
    pub model: ScriptedModel,
    pub home: PathBuf,
    pub project: PathBuf,
    pub env: BTreeMap<String, String>,
    pub api: Api,
    _root: tempfile::TempDir,
}

impl Machine {
    pub fn new(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::with(Api::Chat, Options::default(), replies)
    }

    pub fn with(api: Api, options: Options, replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::at(tempfile::tempdir().unwrap(), api, options, replies)
    }

    pub fn at(
        root: tempfile::TempDir,
        api: Api,
        options: Options,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Self {
        let [home, project, scratch] =
            ["home", "project", "tmp"].map(|name| root.path().canonicalize().unwrap().join(name));
        for folder in [&home, &project.join(".git"), &scratch] {
            fs::create_dir_all(folder).unwrap();
        }
        let env = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", text(&home)),
            ("TMPDIR", text(&scratch)),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        let machine = Self {
            model: ScriptedModel::start_with(options, replies),
            home,
            project,
            env,
            api,
            _root: root,
        };
        machine.configure(json!({}));
        machine
    }

    /// Writes the user's own configuration. Titles are off unless it says otherwise, since their
    /// events fall anywhere among a run's.
    pub fn configure(&self, mut config: Value) {
        config.as_object_mut().unwrap().entry("titles").or_insert(json!({"auto": false}));
        write(&self.home.join(".config/rutter/config.json"), config.to_string());
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write(&self.project.join(path), content);
    }

    pub fn write_at_home(&self, path: &str, content: impl AsRef<[u8]>) {
        write(&self.home.join(path), content);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap_or_default()
    }

    pub fn state(&self) -> PathBuf {
        self.home.join(".local/state/rutter")
    }

    /// `rutter` with exactly these arguments.
    pub fn bare(&self, args: &[&str]) -> Command {
        self.program(RUTTER, args)
    }

    pub fn program(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(args)
            .current_dir(&self.project)
            .env_clear()
            .envs(&self.env)
            .stdin(Stdio::null());
        command
    }

    /// `rutter`, pointed at the scripted model.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.bare(args);
        command.args([
            "--base-url",
            &self.model.base_url(),
            "--model",
            "scripted",
            "--api-mode",
            self.api.name(),
        ]);
        command
    }

    pub fn rutter(&self, args: &[&str]) -> Finished {
        Running::start(&mut self.command(args)).finish()
    }

    pub fn rutter_bare(&self, args: &[&str]) -> Finished {
        Running::start(&mut self.bare(args)).finish()
    }

    /// Starts `rutter run --json`, with all permissions.
    pub fn start_run(&self, prompt: &str, args: &[&str]) -> Running {
        Running::start(self.command(&["run", prompt, "--json"]).args(ALLOW_ALL).args(args))
    }

    pub fn run(&self, prompt: &str, args: &[&str]) -> Finished {
        self.start_run(prompt, args).finish()
    }

    /// `rutter resume --last --json`, with all permissions.
    pub fn resume(&self, args: &[&str]) -> Finished {
        Running::start(self.command(&["resume", "--last", "--json"]).args(ALLOW_ALL).args(args))
            .finish()
    }

    pub fn report(&self, args: &[&str]) -> Value {
        let finished = Running::start(self.bare(args).arg("--json")).finish().expect(0);
        serde_json::from_str(&finished.stdout).unwrap()
    }

    pub fn last_session(&self) -> String {
        self.report(&["sessions", "list"])[0]["id"].as_str().unwrap().to_owned()
    }

    pub fn export(&self) -> Lines {
        self.rutter_bare(&["export", &self.last_session()]).expect(0).lines()
    }

    pub fn host_pid(&self) -> Option<i32> {
        self.report(&["host", "status"])["pid"].as_i64().map(|pid| pid.try_into().unwrap())
    }

    pub fn kill_host(&self) {
        let pid = self.host_pid().unwrap();
        signal(pid, rustix::process::Signal::KILL);
        wait_until("the host is dead", || !is_alive(pid));
    }

    /// The pid that a scripted command wrote to a file, once it has.
    pub fn pid_in(&self, path: &str) -> i32 {
        wait_until("the command has started", || self.read(path).ends_with('\n'));
        self.read(path).trim().parse().unwrap()
    }

    pub fn last_turn(&self) -> Request {
        self.model.turns().pop().unwrap()
    }

    /// Fails unless every request of the last session is rebuilt from its log as it was sent.
    pub fn verify_replay(&self) {
        self.rutter_bare(&["replay", &self.last_session(), "--verify"]).expect(0);
    }

    /// What the model was last sent as the results of its calls.
    pub fn last_results(&self) -> Vec<String> {
        self.model.turns().last().unwrap().tool_results()
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        _ = self.bare(&["host", "stop"]).output();
    }
}

/// A command that starts a grandchild, writes its pid to `pid`, and never ends.
pub fn endless_command() -> Reply {
    Reply::shell("echo ran >> runs; sh -c 'sleep 600 & echo $! > pid; wait'")
}

/// The definition of the scripted MCP server, which `manner` tells how to behave.
pub fn mcp_server(manner: &str) -> Value {
    json!({"command": "python3", "args": [concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/mcp/server.py"), manner]})
}

pub fn read_file(path: &str) -> Reply {
    Reply::call("read_file", json!({"path": path}))
}

pub fn write_file(path: &str, content: &str) -> Reply {
    Reply::call("write_file", json!({"path": path, "content": content}))
}

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "expected {wanted:?} in:\n{text}");
}

/// A number from the environment, with which a contributor asks a test for more.
pub fn setting(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |text| text.parse().expect(variable))
}

pub fn text(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
