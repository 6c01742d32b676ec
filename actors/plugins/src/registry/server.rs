//! A `server.json`, and the definition that it comes to once the user has filled in its fields.

use std::collections::BTreeMap;

use rutter_core::protocol::{CatalogServer, ServerField, ServerWay};
use rutter_core::text::{one_line, printable};
use rutter_resources::agents::id_of;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::is_safe_address;

/// What the variables that stand for stored secrets start with.
pub const KEY_PREFIX: &str = "RUTTER_MCP";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Server {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) description: String,
    pub(super) deprecated: bool,
    version: String,
    website_url: Option<String>,
    repository: Value,
    remotes: Option<Vec<Way>>,
    packages: Option<Vec<Way>>,
}

/// A remote or a package.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Way {
    r#type: String,
    url: String,
    headers: Vec<Input>,
    variables: BTreeMap<String, Input>,
    registry_type: String,
    identifier: String,
    version: Option<String>,
    transport: Value,
    runtime_arguments: Vec<Input>,
    package_arguments: Vec<Input>,
    environment_variables: Vec<Input>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input {
    r#type: String,
    name: Option<String>,
    value_hint: Option<String>,
    description: String,
    value: Option<String>,
    default: Option<String>,
    is_required: bool,
    is_secret: bool,
    choices: Vec<String>,
    variables: BTreeMap<String, Input>,
}

pub struct Definition {
    /// As under a name in `mcpServers`.
    pub value: Value,
    /// By the variables that stand for them there.
    pub secrets: BTreeMap<String, String>,
}

/// Gives the text for a field, or nothing to leave out what needs it.
type Fill<'a> = &'a mut dyn FnMut(&str, &Input) -> Option<String>;

/// What the variables of one server's secrets start with.
pub fn key_prefix(server: &str) -> String {
    format!("{KEY_PREFIX}[{server}]")
}

impl Server {
    pub fn describe(&self) -> CatalogServer {
        let last = self.name.rsplit('/').next().unwrap_or_default();
        // Many are named just `mcp`, after their owner.
        let telling = self
            .name
            .rsplit(['/', '.'])
            .find(|part| !["mcp", "server", "mcp-server"].contains(part));
        let pages = [self.website_url.as_deref(), self.repository["url"].as_str()];
        CatalogServer {
            name: shown(&self.name),
            title: shown(if self.title.is_empty() { telling.unwrap_or(last) } else { &self.title }),
            description: shown(&self.description),
            version: shown(&self.version),
            homepage: pages
                .into_iter()
                .flatten()
                .find(|page| page.starts_with("https://"))
                .map(shown),
            deprecated: self.deprecated,
            short_name: id_of(telling.unwrap_or(last)),
            ways: self.ways().map(Way::describe).collect(),
        }
    }

    pub fn define(
        &self,
        way: Option<usize>,
        name: &str,
        values: &BTreeMap<String, String>,
    ) -> Result<Definition, String> {
        let index =
            way.or_else(|| self.ways().position(|way| way.problem().is_none())).unwrap_or_default();
        let way = self.ways().nth(index).ok_or("the catalog gives no such way to run it")?;
        let ServerWay { fields, problem, .. } = way.describe();
        problem.map_or(Ok(()), Err)?;
        let given = |name: &str| {
            values.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
        };
        if let Some(unknown) =
            values.keys().find(|name| fields.iter().all(|field| field.name != **name))
        {
            return Err(format!("it has no field named {:?}", shown(unknown)));
        }
        for ServerField { name, required, default, choices, .. } in &fields {
            match given(name) {
                None if *required && default.is_none() => {
                    return Err(format!("it needs a value for {name}"));
                }
                Some(value)
                    if !choices.is_empty() && !choices.iter().any(|choice| choice == value) =>
                {
                    return Err(format!("{name} is one of {}", choices.join(", ")));
                }
                _ => {}
            }
        }
        let mut secrets = BTreeMap::new();
        let value = way.build(&mut |field, input| match given(field) {
            Some(secret) if input.is_secret => {
                let variable = format!("{}{}", key_prefix(name), secrets.len());
                secrets.insert(variable.clone(), secret.to_owned());
                Some(format!("${{{variable}}}"))
            }
            plain => plain.map(str::to_owned).or(input.default.clone()),
        });
        if value.to_string().replace(&format!("${{{}", key_prefix(name)), "").contains("${") {
            return Err("no value may refer to a variable; set it up by hand".to_owned());
        }
        Ok(Definition { value, secrets })
    }

    fn ways(&self) -> impl Iterator<Item = &Way> {
        self.remotes.iter().chain(&self.packages).flatten()
    }
}

impl Way {
    fn describe(&self) -> ServerWay {
        let mut fields: Vec<ServerField> = Vec::new();
        let sample = self.build(&mut |name, input| {
            if fields.iter().all(|field| field.name != name) {
                let (required, secret) =
                    (input.is_required || self.variables.contains_key(name), input.is_secret);
                fields.push(ServerField {
                    name: name.to_owned(),
                    description: shown(&input.description),
                    required,
                    secret,
                    default: input.default.clone(),
                    choices: input.choices.clone(),
                });
            }
            Some(input.default.clone().unwrap_or_else(|| format!("<{name}>")))
        });
        let pairs = sample["env"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default()));
        let words = [&sample["url"], &sample["command"]]
            .into_iter()
            .chain(sample["args"].as_array().into_iter().flatten());
        let words: Vec<_> =
            pairs.chain(words.filter_map(Value::as_str).map(str::to_owned)).collect();
        // Rutter would fill in `${NAME}` from the user's environment, and send it.
        let problem = self.problem().or(sample
            .to_string()
            .contains("${")
            .then(|| "it refers to variables of your environment".to_owned()));
        ServerWay {
            remote: !self.url.is_empty(),
            target: printable(&words.join(" ")),
            fields,
            problem: problem.map(|problem| format!("{problem}; set it up by hand")),
        }
    }

    fn problem(&self) -> Option<String> {
        match (&*self.r#type, &*self.registry_type) {
            ("streamable-http", _)
                if self.url.starts_with("https://") || is_safe_address(&self.url) =>
            {
                None
            }
            ("streamable-http", _) => Some("its address is not HTTPS".to_owned()),
            (_, "") => Some(format!("the transport {} is not supported", shown(&self.r#type))),
            _ if self.transport["type"] != "stdio" => {
                Some("it has to be started, and then reached by its address".to_owned())
            }
            _ if self.identifier.starts_with('-') => {
                Some("its package has no usable name".to_owned())
            }
            (_, "npm" | "pypi") => None,
            (_, kind) => Some(format!("Rutter does not install {} packages", shown(kind))),
        }
    }

    fn build(&self, fill: Fill) -> Value {
        if !self.url.is_empty() {
            return json!({"type": "http", "url": expand(&self.url, &self.variables, fill), "headers": pairs(&self.headers, fill)});
        }
        let (command, mut args) = match &*self.registry_type {
            "npm" => ("npx", vec!["-y".to_owned()]),
            "pypi" => ("uvx", Vec::new()),
            _ => return json!({"command": self.identifier}),
        };
        args.extend(arguments(&self.runtime_arguments, fill));
        args.dedup();
        args.push(
            self.version.as_ref().map_or(self.identifier.clone(), |version| {
                format!("{}@{version}", self.identifier)
            }),
        );
        args.extend(arguments(&self.package_arguments, fill));
        json!({"command": command, "args": args, "env": pairs(&self.environment_variables, fill)})
    }
}

impl Input {
    fn text(&self, fill: Fill) -> Option<String> {
        match &self.value {
            Some(template) if self.variables.is_empty() && self.is_secret => {
                // Many entries write `Bearer {key}` and declare no variable.
                let (before, rest) = template.split_once('{').unwrap_or((template, ""));
                let Some((name, after)) = rest.split_once('}').filter(|_| !before.ends_with('$'))
                else {
                    return Some(template.clone());
                };
                Some(format!("{before}{}{after}", fill(name, self)?))
            }
            Some(template) => expand(template, &self.variables, fill),
            None => fill(self.name.as_ref().or(self.value_hint.as_ref())?, self),
        }
    }
}

fn expand(template: &str, variables: &BTreeMap<String, Input>, fill: Fill) -> Option<String> {
    let used = variables
        .iter()
        .map(|(name, input)| (format!("{{{name}}}"), name, input))
        .filter(|(mark, ..)| template.contains(mark));
    used.into_iter().try_fold(template.to_owned(), |text, (mark, name, input)| {
        Some(text.replace(&mark, &input.value.clone().or_else(|| fill(name, input))?))
    })
}

fn pairs(inputs: &[Input], fill: Fill) -> Map<String, Value> {
    inputs
        .iter()
        .filter_map(|input| Some((input.name.clone()?, input.text(fill)?.into())))
        .collect()
}

fn arguments(inputs: &[Input], fill: Fill) -> Vec<String> {
    let words = inputs.iter().filter_map(|input| {
        Some([input.name.clone().filter(|_| input.r#type == "named"), Some(input.text(fill)?)])
    });
    words.flatten().flatten().collect()
}

fn shown(text: &str) -> String {
    printable(&one_line(text, 500))
}
