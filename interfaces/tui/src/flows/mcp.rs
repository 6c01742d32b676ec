//! `/mcps`: the servers as they stand, with consent, switches and signing in.

use std::time::Duration;

use rutter_client::{Error, Host, open_browser};
use rutter_core::protocol::{
    AddMcp, AgentScope, ChangeMcp, MCP_CONSEQUENCES, McpConsent, McpList, McpServer, McpState,
};
use rutter_core::view::Level;

use crate::app::App;
use crate::panels::{Field, Picker, Row};

/// How often a list with a server that is starting is fetched again.
const POLL: Duration = Duration::from_millis(200);

#[derive(Clone)]
enum Change {
    Allow { remember: bool },
    Disallow,
    Switch(String, bool),
    Restart(String),
    SignOut(String),
    Add(AddMcp),
    Remove(String),
}

impl App {
    pub fn show_servers(&mut self, selected: usize) {
        let session = self.session_id();
        self.call(
            async move |host| host.mcp_servers(session.as_deref()).await,
            move |app, list| app.list_servers(list, selected),
        );
    }

    fn list_servers(&mut self, list: McpList, selected: usize) {
        let lacks_consent = list.consent == McpConsent::Missing;
        let server_row = |(position, server): (usize, &McpServer)| {
            let (own, switch) =
                (server.clone(), Change::Switch(server.name.clone(), !server.enabled));
            Row::new(&server.name, move |app| app.show_server(&own, position, lacks_consent))
                .detail(&server.standing())
                .note(&format!("{}: {}", server.scope.name(), server.target))
                .on_tab(
                    if server.enabled { "turn off" } else { "turn on" },
                    changing(switch, position),
                )
        };
        let mut rows: Vec<_> = list.items.iter().enumerate().map(server_row).collect();
        let needs_consent =
            lacks_consent && list.items.iter().any(|server| server.state == McpState::NotAllowed);
        if needs_consent {
            rows.extend(consent_rows(0));
        } else if matches!(list.consent, McpConsent::Granted | McpConsent::Remembered) {
            rows.push(Row::new("Stop allowing them", changing(Change::Disallow, 0)));
        }
        if list.untrusted.is_some() {
            rows.push(
                Row::new("Trust this project", Self::ask_for_trust_again)
                    .detail("its .mcp.json is ignored"),
            );
        }
        rows.push(Row::new("Add a server", Self::name_server));
        rows.push(Row::new("Find one in the catalog", Self::search_mcp_catalog));
        let selected = selected.min(rows.len() - 1);
        self.show(
            Picker::menu("MCP servers", rows).selecting(selected).explained(if needs_consent {
                MCP_CONSEQUENCES
            } else {
                ""
            }),
        );

        if list
            .items
            .iter()
            .any(|server| matches!(server.state, McpState::Starting | McpState::SigningIn))
        {
            let session = self.session_id();
            let fetch = async move |host: Host| {
                tokio::time::sleep(POLL).await;
                host.mcp_servers(session.as_deref()).await
            };
            self.behind_panel(fetch, Self::list_servers);
        }
    }

    fn show_server(&mut self, server: &McpServer, position: usize, lacks_consent: bool) {
        let name = || server.name.clone();
        let needs_consent = lacks_consent && server.state == McpState::NotAllowed;
        let mut rows = vec![Row::new(
            if server.enabled { "Turn off" } else { "Turn on" },
            changing(Change::Switch(name(), !server.enabled), position),
        )];
        if !matches!(server.state, McpState::Disabled | McpState::Invalid | McpState::NotAllowed) {
            rows.insert(0, Row::new("Reconnect", changing(Change::Restart(name()), position)));
        }
        if needs_consent {
            rows.splice(..0, consent_rows(position));
        }
        if matches!(server.state, McpState::NeedsSignIn | McpState::SigningIn) {
            let own = name();
            rows.insert(0, Row::new("Sign in", move |app| app.sign_in(own.clone(), position)));
        }
        rows.extend(
            server
                .signed_in
                .then(|| Row::new("Sign out", changing(Change::SignOut(name()), position))),
        );
        if server.removable {
            let own = name();
            rows.push(Row::new("Remove", move |app| {
                let rows = vec![
                    Row::new("No", move |app| app.show_servers(position)),
                    Row::new("Yes, remove it", changing(Change::Remove(own.clone()), position)),
                ];
                app.show(Picker::menu(format!("Remove {own} from its file?"), rows));
            }));
        }
        let tools = server.tools.iter().map(|tool| {
            format!(
                "{}: {}",
                tool.name,
                tool.problem.as_ref().map_or(tool.description.clone(), |problem| format!(
                    "left out, since {problem}"
                ))
            )
        });
        let facts = [
            Some(server.standing()),
            Some(server.target.clone()),
            server.path.as_ref().map(|path| format!("Defined in {}", path.display())),
            needs_consent.then(|| MCP_CONSEQUENCES.to_owned()),
            Some(String::new()),
        ];
        let lines: Vec<_> = facts
            .into_iter()
            .flatten()
            .chain(tools)
            .chain(server.prompts.iter().map(|prompt| format!("/{prompt}")))
            .collect();
        self.show(
            Picker::menu(name(), rows)
                .explained(&lines.join("\n"))
                .on_escape("back", move |app| app.show_servers(position)),
        );
    }

    fn name_server(&mut self) {
        self.show(Field::new("What should the server be called?", |app, name| {
            let field = Field::new("Its address, its command line, or its JSON", move |app, target| {
                let (name, scope) = (name.clone(), AgentScope::Global);
                changing(Change::Add(AddMcp { name, scope, definition: target.into() }), 0)(app);
            });
            app.show(field.explained("It is saved for all your projects. `rutter mcp add` also takes variables and headers."));
        }));
    }

    fn sign_in(&mut self, name: String, position: usize) {
        let (session, server) = (self.session_id(), name.clone());
        self.call(async move |host| host.mcp_login(session.as_deref(), &server, None).await, move |app, begun| {
            let page = begun.url.unwrap_or_default();
            app.notice(Level::Info, format!("Sign in to {name} at {page}"));
            if open_browser(&page).is_ok() {
                return app.show_servers(position);
            }
            app.copy(page);
            let field = Field::new("Open that page, then press Enter", move |app, address| {
                let (session, name) = (app.session_id(), name.clone());
                match address.is_empty() {
                    true => app.show_servers(position),
                    false => app.call(async move |host| host.mcp_login(session.as_deref(), &name, Some(address)).await, move |app, _| app.show_servers(position)),
                }
            });
            app.show(field.explained("If your browser is on another machine, it ends at a page that does not load. Paste that address here."));
        });
    }
}

fn consent_rows(position: usize) -> [Row; 2] {
    [
        Row::new("Allow them until I leave", changing(Change::Allow { remember: false }, position)),
        Row::new("Always allow them", changing(Change::Allow { remember: true }, position))
            .detail("in every project that you trust"),
    ]
}

impl Change {
    async fn make(self, host: Host, session: Option<&str>) -> Result<McpList, Error> {
        match self {
            Self::Allow { remember } => host.give_mcp_consent(session, remember).await,
            Self::Disallow => host.withdraw_mcp_consent(session).await,
            Self::Switch(name, enabled) => {
                host.change_mcp_server(
                    session,
                    &name,
                    &ChangeMcp { enabled: Some(enabled), ..ChangeMcp::default() },
                )
                .await
            }
            Self::Restart(name) => {
                host.change_mcp_server(
                    session,
                    &name,
                    &ChangeMcp { connect: true, ..ChangeMcp::default() },
                )
                .await
            }
            Self::SignOut(name) => host.mcp_logout(session, &name).await,
            Self::Add(request) => host.add_mcp_server(session, &request).await,
            Self::Remove(name) => host.remove_mcp_server(session, &name).await,
        }
    }
}

fn changing(change: Change, position: usize) -> impl Fn(&mut App) {
    move |app| {
        let (change, session) = (change.clone(), app.session_id());
        app.call(
            async move |host| change.make(host, session.as_deref()).await,
            move |app, list| app.list_servers(list, position),
        );
    }
}
