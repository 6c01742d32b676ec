//! `/plugins`: install, switch, update and remove them, and sign in to their providers.

use rutter_client::{Error, Host, open_browser};
use rutter_core::protocol::{
    InspectPlugin, NewPlugin, PLUGIN_CONSEQUENCES, Page, PluginCandidate, PluginCatalog,
    PluginChange, PluginInfo, PluginOption, PluginPartKind, SignIn, SignInStep, UNOFFICIAL_SIGN_IN,
};
use rutter_core::view::Level;

use crate::app::App;
use crate::panels::{Field, Picker, Row};

impl App {
    pub fn show_plugins(&mut self) {
        self.change_plugins(async |host, session| host.plugins(session.as_deref()).await);
    }

    fn change_plugins(
        &mut self,
        change: impl AsyncFnOnce(Host, Option<String>) -> Result<Page<PluginInfo>, Error> + 'static,
    ) {
        let session = self.session_id();
        self.call(
            async move |host| change(host, session).await,
            |app, plugins| app.list_plugins(plugins.items),
        );
    }

    fn list_plugins(&mut self, plugins: Vec<PluginInfo>) {
        let row = |plugin: PluginInfo| {
            let (own, hint) = (plugin.clone(), if plugin.enabled { "turn off" } else { "turn on" });
            Row::new(plugin.about.label(), move |app| app.show_plugin(&own))
                .detail(&plugin.standing())
                .note(&plugin.about.description)
                .on_tab(hint, switching(&plugin))
        };
        let actions = [
            Row::new("Browse the catalogs", |app| {
                app.call(async |host| host.plugin_catalogs().await, Self::list_catalogs)
            }),
            Row::new("Install one", |app| {
                app.show(Field::new("Its folder, .tgz, git address or name", |app, source| {
                    app.inspect_plugin(InspectPlugin::Source { source })
                }))
            }),
            Row::new("Create one", |app| {
                app.show(Field::new("What should it be called?", Self::create_plugin))
            }),
            Row::new("Check them", |app| {
                app.change_plugins(async |host, session| {
                    host.check_plugins(session.as_deref()).await
                })
            }),
        ];
        self.show(Picker::list("Plugins", plugins.into_iter().map(row).chain(actions).collect()));
    }

    fn show_plugin(&mut self, plugin: &PluginInfo) {
        let mut rows =
            vec![Row::new(if plugin.enabled { "Turn off" } else { "Turn on" }, switching(plugin))];
        rows.extend(plugin.options.iter().map(|option| {
            let (name, own) = (plugin.about.name.clone(), option.clone());
            let state = if option.is_missing {
                "needed"
            } else if option.is_set {
                "set"
            } else {
                ""
            };
            Row::new(format!("Set {}", option.title), move |app| {
                app.ask_plugin_option(name.clone(), &own)
            })
            .detail(option.value.as_deref().unwrap_or(state))
        }));
        for provider in plugin.providers.iter().filter(|_| plugin.enabled) {
            for method in &provider.methods {
                let (name, request) = (
                    provider.name.clone(),
                    SignIn { method: Some(method.id.clone()), answer: None, confirmed: true },
                );
                let row = Row::new(format!("{}: {}", provider.name, method.label), move |app| {
                    app.go_on_signing_in(name.clone(), request.clone())
                });
                rows.push(row.detail(if method.unofficial { "unofficial" } else { "" }).note(
                    if method.unofficial { UNOFFICIAL_SIGN_IN } else { &method.description },
                ));
            }
            let name = provider.name.clone();
            rows.extend(provider.signed_in.then(|| {
                Row::new(format!("{name}: Sign out"), move |app| {
                    let name = name.clone();
                    app.change_plugins(async move |host, _| host.sign_out(&name).await)
                })
            }));
        }
        if plugin.source.is_some() {
            let (update, name) = (plugin.about.name.clone(), plugin.about.name.clone());
            rows.push(Row::new("Update", move |app| {
                app.inspect_plugin(InspectPlugin::Update { update: update.clone() })
            }));
            rows.push(Row::new("Remove", move |app| app.confirm_plugins_removal(name.clone())));
        }
        let views = plugin
            .parts
            .iter()
            .filter(|part| part.kind == PluginPartKind::View)
            .map(|view| format!("/plugins view {}:{}", plugin.about.name, view.name));
        let facts: Vec<_> = views.chain(plugin.facts()).collect();
        self.show(
            Picker::menu(plugin.about.label(), rows)
                .explained(&facts.join("\n"))
                .on_escape("back", Self::show_plugins),
        );
    }

    fn ask_plugin_option(&mut self, plugin: String, option: &PluginOption) {
        let (key, is_stored) = (option.key.clone(), option.sensitive && option.is_set);
        let field = Field::new(&option.title, move |app, value| {
            // The field cannot show a stored key, so an empty one is no wish to lose it.
            if is_stored && value.is_empty() {
                return app.show_plugins();
            }
            let (name, plugin, key, session) =
                (plugin.clone(), plugin.clone(), key.clone(), app.session_id());
            app.call(
                async move |host| {
                    host.set_plugin_option(session.as_deref(), &plugin, &key, value).await
                },
                move |app, plugins| {
                    app.flash("Saved.");
                    plugins
                        .items
                        .iter()
                        .filter(|one| one.about.name == name)
                        .for_each(|one| app.show_plugin(one));
                },
            )
        });
        let field = if option.sensitive { field.masked() } else { field };
        let field = field.explained(&option.description).on_escape(Self::show_plugins);
        self.show(field.holding(option.value.as_deref().unwrap_or_default()));
    }

    fn confirm_plugins_removal(&mut self, name: String) {
        let title = format!("Remove {name}, with its data?");
        let remove = move |app: &mut Self| {
            let name = name.clone();
            app.change_plugins(async move |host, session| {
                host.remove_plugin(session.as_deref(), &name).await
            })
        };
        self.show(Picker::menu(
            title,
            vec![Row::new("No", Self::show_plugins), Row::new("Yes, remove it", remove)],
        ));
    }

    fn list_catalogs(&mut self, catalogs: Page<PluginCatalog>) {
        let mut rows = Vec::new();
        for catalog in catalogs.items {
            catalog.problem.iter().for_each(|problem| self.notice(Level::Warning, problem.clone()));
            rows.extend(catalog.plugins.into_iter().map(|plugin| {
                let source = format!("{}@{}", plugin.about.name, catalog.name);
                let standing = if plugin.change == PluginChange::Install {
                    plugin.about.description.clone()
                } else {
                    plugin.change.verb()
                };
                Row::new(source.clone(), move |app| {
                    app.inspect_plugin(InspectPlugin::Source { source: source.clone() })
                })
                .detail(&standing)
                .note(&plugin.about.description)
            }));
        }
        let add = |app: &mut Self, source| {
            app.call(async move |host| host.add_catalog(source).await, Self::list_catalogs)
        };
        rows.push(Row::new("Add a catalog", move |app| {
            app.show(Field::new("The address, repository or path of a marketplace.json", add))
        }));
        rows.push(Row::new("Check for updates", |app| {
            app.call(async |host| host.refresh_catalogs().await, Self::list_catalogs)
        }));
        self.show(Picker::list("Plugin catalogs", rows).on_escape("back", Self::show_plugins));
    }

    fn inspect_plugin(&mut self, request: InspectPlugin) {
        self.flash("Fetching…");
        self.call(async move |host| host.inspect_plugin(&request).await, Self::offer_plugin);
    }

    fn offer_plugin(&mut self, candidate: PluginCandidate) {
        let settle = |installs: bool| {
            let id = candidate.staging_id.clone();
            move |app: &mut Self| {
                let id = id.clone();
                app.change_plugins(async move |host, session| {
                    if installs {
                        host.install_plugin(session.as_deref(), id).await
                    } else {
                        host.discard_plugin(&id).await
                    }
                })
            }
        };
        let rows = vec![
            Row::new("No", settle(false)),
            Row::new(format!("{} it", candidate.change.verb()), settle(true)),
        ];
        let facts = format!("{PLUGIN_CONSEQUENCES}\n\n{}", candidate.plugin.facts().join("\n"));
        self.show(
            Picker::menu(format!("{}?", candidate.headline()), rows)
                .explained(&facts)
                .on_escape("back", settle(false)),
        );
    }

    fn create_plugin(&mut self, name: String) {
        let request = NewPlugin {
            name,
            description: String::new(),
            parts: vec![PluginPartKind::Command, PluginPartKind::Skill, PluginPartKind::Hook],
        };
        self.call(
            async move |host| host.new_plugin(&request).await,
            |app, plugin| {
                app.notice(
                    Level::Info,
                    format!(
                        "wrote {} with {}; ask the model to fill it in, then install that folder",
                        plugin.path.display(),
                        plugin.contents()
                    ),
                )
            },
        );
    }

    fn go_on_signing_in(&mut self, provider: String, request: SignIn) {
        let (name, is_first) = (provider.clone(), request.method.is_some());
        self.call(
            async move |host| host.sign_in(&name, &request).await,
            move |app, step| {
                step.url.iter().filter(|_| is_first).for_each(|page| _ = open_browser(page));
                app.show_sign_in(provider, step);
            },
        );
    }

    fn show_sign_in(&mut self, provider: String, step: SignInStep) {
        let lines = step.lines().join("\n");
        match step.prompt {
            _ if step.done => {
                self.notice(
                    Level::Info,
                    format!("signed in to {provider}; /model lists its models"),
                );
                self.show_plugins();
            }
            Some(prompt) => {
                let answer = move |app: &mut Self, answer| {
                    app.go_on_signing_in(
                        provider.clone(),
                        SignIn { answer: Some(answer), ..SignIn::default() },
                    )
                };
                self.show(Field::new(prompt, answer).masked().explained(lines));
            }
            None => {
                self.show(
                    Picker::menu(
                        format!("Signing in to {provider}"),
                        vec![Row::new("Cancel", Self::show_plugins)],
                    )
                    .explained(&lines),
                );
                let name = provider.clone();
                self.behind_panel(
                    async move |host| Ok(host.sign_in(&name, &SignIn::default()).await),
                    move |app, step, _| match step {
                        Ok(step) => app.show_sign_in(provider, step),
                        Err(error) => {
                            app.notice(Level::Error, error.to_string());
                            app.show_plugins();
                        }
                    },
                );
            }
        }
    }
}

fn switching(plugin: &PluginInfo) -> impl Fn(&mut App) + use<> {
    let (name, enabled) = (plugin.about.name.clone(), !plugin.enabled);
    move |app| {
        let name = name.clone();
        app.change_plugins(async move |host, session| {
            host.switch_plugin(session.as_deref(), &name, enabled).await
        })
    }
}
