//! Finding a server in the MCP catalog, and adding it.

use rutter_core::protocol::{AgentScope, CatalogServer, InstallMcp, McpCatalog, ServerField};

use crate::app::App;
use crate::panels::{Field, Picker, Row};

impl App {
    pub fn search_mcp_catalog(&mut self) {
        self.show(Field::new("Search the MCP catalog for", |app, words| {
            app.find_servers(words, false)
        }));
    }

    fn find_servers(&mut self, words: String, syncs: bool) {
        if syncs {
            self.flash("Fetching the registry…");
        }
        let find = async move |host: rutter_client::Host| {
            if syncs {
                host.sync_mcp_catalog().await?;
            }
            Ok((host.mcp_catalog(&words).await?, words))
        };
        self.call(find, |app, (McpCatalog { synced_at, total, items }, words)| {
            let row = |server: CatalogServer| {
                let own = server.clone();
                Row::new(&server.name, move |app| app.offer_server(&own))
                    .detail(&server.description)
            };
            let sync =
                Row::new("Fetch the registry", move |app| app.find_servers(words.clone(), true))
                    .detail(&synced_at.map_or("there is no copy yet".to_owned(), |time| {
                        format!("the copy is from {time}")
                    }));
            app.show(Picker::list(
                format!("{total} in the MCP catalog"),
                items.into_iter().map(row).chain([sync]).collect(),
            ));
        });
    }

    fn offer_server(&mut self, server: &CatalogServer) {
        let mut rows = Vec::new();
        for (index, way) in server.ways.iter().enumerate().filter(|(_, way)| way.problem.is_none())
        {
            for (scope, place) in
                [(AgentScope::Global, "all projects"), (AgentScope::Project, "this project")]
            {
                let request = InstallMcp {
                    server: server.name.clone(),
                    way: Some(index),
                    name: None,
                    scope,
                    values: Default::default(),
                    replace: false,
                };
                let fields: Vec<_> = way
                    .fields
                    .iter()
                    .filter(|field| field.secret || field.required)
                    .cloned()
                    .collect();
                let label =
                    format!("{} for {place}", if way.remote { "Connect" } else { "Install" });
                rows.push(
                    Row::new(label, move |app| app.fill_in_server(request.clone(), &fields))
                        .detail(&way.target),
                );
            }
        }
        rows.push(Row::new("Search again", Self::search_mcp_catalog));
        let facts: Vec<_> = [server.description.clone()]
            .into_iter()
            .chain(server.ways.iter().flat_map(|way| way.facts()))
            .collect();
        self.show(Picker::menu(&server.name, rows).explained(&facts.join("\n")));
    }

    fn fill_in_server(&mut self, request: InstallMcp, fields: &[ServerField]) {
        let Some((next, rest)) = fields.split_first() else {
            let session = self.session_id();
            return self.call(
                async move |host| host.install_mcp_server(session.as_deref(), &request).await,
                |app, _| app.show_servers(0),
            );
        };
        let (name, rest) = (next.name.clone(), rest.to_vec());
        let field = Field::new(&next.name, move |app, value| {
            let mut request = request.clone();
            request.values.insert(name.clone(), value);
            app.fill_in_server(request, &rest);
        });
        let field =
            field.explained(&next.description).holding(next.default.as_deref().unwrap_or_default());
        self.show(if next.secret { field.masked() } else { field });
    }
}
