//! Reads one server's definition, in the dialects of Claude Code, Cursor, VS Code, opencode and Alisio.
//!
//! Keys that mean nothing here are passed over. No error quotes a value.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::config::PluginSettings;
use crate::locations;
use crate::plugin::Plugin;

const SECRET_WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "COOKIE"];

/// How to reach a server, with every variable filled in.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub transport: Transport,
    /// To be masked in all that it says.
    pub secrets: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Transport {
    Stdio {
        program: String,
        args: Vec<String>,
        env: BTreeMap<String, String>,
        cwd: Option<PathBuf>,
    },
    Http {
        url: String,
        headers: BTreeMap<String, String>,
        oauth: OAuthSettings,
    },
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct OAuthSettings {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_metadata_url: Option<String>,
    pub callback_port: u16,
}

struct Reader<'a> {
    value: &'a Value,
    project: &'a Path,
    /// Without one, variables are left as they are written.
    env: Option<&'a BTreeMap<String, String>>,
    /// A plugin's variables, which come before the environment's.
    own: &'a BTreeMap<String, String>,
}

impl Launch {
    /// Its program also gets the plugin's variables.
    pub fn of_plugin(
        value: &Value,
        plugin: &Plugin,
        settings: &PluginSettings,
        project: &Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Self, String> {
        let variables = plugin.variables(settings, env);
        let mut launch = Reader { value, project, env: Some(env), own: &variables }.launch()?;
        if let Transport::Stdio { env: own, .. } = &mut launch.transport {
            own.extend(variables);
        }
        Ok(launch)
    }

    pub(super) fn read(
        value: &Value,
        project: &Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Self, String> {
        Reader { value, project, env: Some(env), own: &BTreeMap::new() }.launch()
    }
}

/// Whether it has the right form, whatever variables are set.
pub fn check_definition(value: &Value) -> Result<Transport, String> {
    Reader { value, project: Path::new(""), env: None, own: &BTreeMap::new() }.transport()
}

pub(crate) fn target(value: &Value) -> String {
    match check_definition(value) {
        Ok(Transport::Stdio { program, args, .. }) => [vec![program], args].concat().join(" "),
        Ok(Transport::Http { url, .. }) => {
            let url = url.split(['?', '#']).next().unwrap_or_default();
            let login = url.split('/').nth(2).and_then(|authority| authority.rsplit_once('@'));
            login.map_or(url.to_owned(), |(login, _)| url.replacen(&format!("{login}@"), "", 1))
        }
        Err(_) => String::new(),
    }
}

impl Reader<'_> {
    fn launch(&self) -> Result<Launch, String> {
        let transport = self.transport()?;
        let (Transport::Stdio { env: pairs, .. } | Transport::Http { headers: pairs, .. }) =
            &transport;
        let is_secret =
            |name: &String| SECRET_WORDS.iter().any(|word| name.to_uppercase().contains(word));
        let secrets = pairs.iter().filter(|(name, _)| is_secret(name));
        let secrets =
            secrets.map(|(_, value)| value.trim_start_matches("Bearer ").to_owned()).collect();
        Ok(Launch { transport, secrets })
    }

    fn transport(&self) -> Result<Transport, String> {
        let kind = self
            .first(&["type", "transport"])
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_lowercase();
        if kind == "sse" {
            return Err("the old SSE transport is not supported; use the server's streamable HTTP address, with \"type\": \"http\"".to_owned());
        }
        match (self.first(&["command"]), self.first(&["url", "httpUrl", "serverUrl"])) {
            (Some(command), url) if url.is_none() || kind == "stdio" => self.stdio(command),
            (_, Some(url)) => self.http(url),
            _ => Err("it has neither a `command` nor a `url`; give it one".to_owned()),
        }
    }

    fn stdio(&self, command: &Value) -> Result<Transport, String> {
        let args = self.first(&["args"]).map(|args| self.list(args, "args")).transpose()?;
        let mut words = match command.as_str() {
            // Some tools take the whole command line here.
            Some(line) if args.is_none() && !Path::new(line).exists() => self.list(
                &shlex::split(line).ok_or("`command` has a quote that is not closed")?.into(),
                "command",
            )?,
            Some(_) => vec![self.text(command, "command")?],
            None => self.list(command, "command")?,
        }
        .into_iter();
        let program =
            words.next().filter(|program| !program.is_empty()).ok_or("`command` is empty")?;
        let resolve = |path: String| {
            locations::resolve(Path::new(&path), self.project, self.env.unwrap_or(&BTreeMap::new()))
        };
        let mut env = self.pairs(&["env", "environment"])?;
        for name in self
            .first(&["envAllow"])
            .map(|names| self.list(names, "envAllow"))
            .transpose()?
            .unwrap_or_default()
        {
            env.extend(
                self.env.and_then(|env| env.get(&name)).map(|value| (name.clone(), value.clone())),
            );
        }
        Ok(Transport::Stdio {
            program: if program.starts_with("~/") && self.env.is_some() {
                resolve(program).display().to_string()
            } else {
                program
            },
            args: words.chain(args.unwrap_or_default()).collect(),
            env,
            cwd: self.first(&["cwd"]).map(|cwd| self.text(cwd, "cwd").map(resolve)).transpose()?,
        })
    }

    fn http(&self, url: &Value) -> Result<Transport, String> {
        let url = self.text(url, "url")?.trim().to_owned();
        if !["http://", "https://", "${"].iter().any(|start| url.to_lowercase().starts_with(start))
        {
            return Err("`url` does not start with http:// or https://".to_owned());
        }
        let mut headers = self.pairs(&["headers"])?;
        if let Some(name) = self.first(&["bearerTokenEnv"]).and_then(Value::as_str) {
            headers
                .insert("Authorization".to_owned(), self.expand(&format!("Bearer ${{{name}}}"))?);
        }
        let oauth = self
            .first(&["oauth"])
            .filter(|oauth| oauth.is_object())
            .map(OAuthSettings::deserialize);
        let mut oauth = oauth
            .transpose()
            .map_err(|_| "`oauth` has a value of the wrong type")?
            .unwrap_or_default();
        for text in [&mut oauth.client_id, &mut oauth.client_secret].into_iter().flatten() {
            *text = self.expand(text)?;
        }
        Ok(Transport::Http { url, headers, oauth })
    }

    fn first(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter()
            .filter_map(|key| self.value.get(key))
            .find(|value| !value.is_null() && *value != "")
    }

    fn pairs(&self, keys: &[&str]) -> Result<BTreeMap<String, String>, String> {
        let Some(pairs) = self.first(keys) else { return Ok(BTreeMap::new()) };
        let pairs = pairs.as_object().ok_or_else(|| format!("`{}` is not an object", keys[0]))?;
        pairs.iter().map(|(name, value)| Ok((name.clone(), self.text(value, name)?))).collect()
    }

    fn list(&self, value: &Value, key: &str) -> Result<Vec<String>, String> {
        let items = value.as_array().ok_or_else(|| format!("`{key}` is not a list"))?;
        items.iter().map(|item| self.text(item, key)).collect()
    }

    fn text(&self, value: &Value, key: &str) -> Result<String, String> {
        match value {
            Value::String(text) => self.expand(text),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(format!("`{key}` holds something that is not text")),
        }
    }

    /// `${NAME}`, `${NAME:-default}`, `${env:NAME}`, `${workspaceFolder}` and `${userHome}`.
    fn expand(&self, mut text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some(env) = self.env
            && let Some((before, rest)) = text.split_once("${")
            && let Some((reference, after)) = rest.split_once('}')
        {
            let (name, default) = reference
                .split_once(":-")
                .map_or((reference, None), |(name, default)| (name, Some(default)));
            let value = match name.trim_start_matches("env:") {
                "workspaceFolder" | "CLAUDE_PROJECT_DIR" => {
                    Some(self.project.display().to_string())
                }
                "userHome" => env.get("HOME").cloned(),
                name => self
                    .own
                    .get(name)
                    .or(env.get(name))
                    .filter(|value| !value.is_empty() || default.is_none())
                    .cloned(),
            };
            let value = value.or(default.map(str::to_owned)).ok_or_else(|| {
                match name.strip_prefix("user_config.") {
                    Some(key) => {
                        format!("it needs a value for {key}; set that in /plugins")
                    }
                    None => {
                        format!("the variable {name} is not set; export it, and start Rutter again")
                    }
                }
            })?;
            expanded.extend([before, &value]);
            text = after;
        }
        Ok(expanded + text)
    }
}
