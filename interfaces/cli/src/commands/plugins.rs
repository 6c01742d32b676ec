//! `rutter plugins`.

use std::io::{self, IsTerminal};

use anyhow::{Context, bail, ensure};
use rutter_client::{Connection, open_browser};
use rutter_core::protocol::{
    InspectPlugin, NewPlugin, PLUGIN_CONSEQUENCES, PluginCandidate, PluginChange, PluginInfo,
    PluginProvider, SignIn, UNOFFICIAL_SIGN_IN, UPLOADED_PLUGIN,
};
use rutter_core::text::one_line;

use crate::args::{CatalogCommand, PluginsCommand};
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::lines::Lines;
use crate::{input, output};

const DESCRIPTION_CHARS: usize = 80;

pub async fn dispatch(
    host: &Connection,
    command: Option<PluginsCommand>,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    match command.unwrap_or(PluginsCommand::List) {
        PluginsCommand::List => list(&host.plugins(None).await?.items, flags)?,
        PluginsCommand::Install { source, yes } => {
            install(host, host.inspect_plugin(&InspectPlugin::Source { source }).await?, yes, flags)
                .await?
        }
        PluginsCommand::Update { name, yes } => return update(host, name, yes, flags).await,
        PluginsCommand::Remove { name } => flags
            .report(&host.remove_plugin(None, &name).await?.items, &format!("removed {name}"))?,
        PluginsCommand::Enable { name } => flags.report(
            &host.switch_plugin(None, &name, true).await?.items,
            &format!("{name} is on"),
        )?,
        PluginsCommand::Disable { name } => flags.report(
            &host.switch_plugin(None, &name, false).await?.items,
            &format!("{name} is off"),
        )?,
        PluginsCommand::New { name, with } => {
            let plugin = host
                .new_plugin(&NewPlugin {
                    name: name.clone(),
                    description: String::new(),
                    parts: with,
                })
                .await?;
            flags.report(
                &plugin,
                &format!(
                    "wrote {name}/ with {}; try it with `rutter --plugin-dir {name}`",
                    plugin.contents()
                ),
            )?
        }
        PluginsCommand::Doctor => return doctor(host, flags).await,
        PluginsCommand::Catalog { command } => catalog(host, command, flags).await?,
        PluginsCommand::Login { provider, method } => login(host, &provider, method, flags).await?,
        PluginsCommand::Logout { provider } => {
            let provider = find_provider(host, &provider).await?.name;
            flags.report(
                &host.sign_out(&provider).await?.items,
                &format!("signed out of {provider}"),
            )?
        }
    }
    Ok(Exit::Done)
}

fn list(plugins: &[PluginInfo], flags: &Flags) -> anyhow::Result<()> {
    if plugins.is_empty() && !flags.json {
        output::note("There are no plugins. `rutter plugins install` adds one.");
    }
    flags.list(plugins, |plugin| [plugin.about.label(), plugin.standing()])
}

async fn install(
    host: &Connection,
    candidate: PluginCandidate,
    is_confirmed: bool,
    flags: &Flags,
) -> anyhow::Result<()> {
    output::note(&candidate.headline());
    candidate.plugin.facts().iter().for_each(|fact| output::note(&format!("  {fact}")));
    output::note(PLUGIN_CONSEQUENCES);
    let can_ask = io::stdin().is_terminal();
    if !(is_confirmed || can_ask && input::confirm(&format!("{} it?", candidate.change.verb()))?) {
        host.discard_plugin(&candidate.staging_id).await?;
        ensure!(
            can_ask,
            Usage("nothing was installed, since nobody can be asked here; pass --yes".to_owned())
        );
        bail!("nothing was installed");
    }
    let plugins = host.install_plugin(None, candidate.staging_id).await?;
    let installed =
        plugins.items.iter().filter(|one| one.about.name == candidate.plugin.about.name);
    for option in installed.flat_map(|one| &one.options).filter(|option| option.is_missing) {
        output::note(&format!(
            "warning: it needs a value for {}; set that in /plugins",
            option.key
        ));
    }
    flags.report(&plugins.items, &format!("installed {}", candidate.plugin.about.label()))
}

/// One that fails does not hold up the others.
async fn update(
    host: &Connection,
    name: Option<String>,
    is_confirmed: bool,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    host.refresh_catalogs()
        .await?
        .items
        .iter()
        .filter_map(|catalog| catalog.problem.as_ref())
        .for_each(|problem| output::note(&format!("warning: {problem}")));
    if let Some(update) = name {
        return install(
            host,
            host.inspect_plugin(&InspectPlugin::Update { update }).await?,
            is_confirmed,
            flags,
        )
        .await
        .map(|()| Exit::Done);
    }
    let mut exit = Exit::Done;
    for PluginInfo { about, .. } in host
        .plugins(None)
        .await?
        .items
        .into_iter()
        .filter(|plugin| plugin.source.as_ref().is_some_and(|source| source != UPLOADED_PLUGIN))
    {
        let outcome = async {
            let candidate =
                host.inspect_plugin(&InspectPlugin::Update { update: about.name.clone() }).await?;
            if candidate.change == PluginChange::Update {
                return install(host, candidate, is_confirmed, flags).await;
            }
            output::note(&format!("{} has no newer version", about.label()));
            host.discard_plugin(&candidate.staging_id).await?;
            Ok(())
        };
        if let Err(error) = outcome.await {
            output::note(&format!("{}: {error}", about.name));
            exit = Exit::Failed;
        }
    }
    Ok(exit)
}

async fn doctor(host: &Connection, flags: &Flags) -> anyhow::Result<Exit> {
    let plugins = host.check_plugins(None).await?.items;
    list(&plugins, flags)?;
    for plugin in plugins.iter().filter(|_| !flags.json) {
        let unsupported = plugin.unsupported.iter().map(|what| format!("not supported: {what}"));
        plugin
            .problems
            .iter()
            .skip(1)
            .cloned()
            .chain(unsupported)
            .try_for_each(|line| output::line(&format!("{}: {line}", plugin.about.name)))?;
    }
    Ok(if plugins.iter().any(|plugin| plugin.enabled && !plugin.problems.is_empty()) {
        Exit::Failed
    } else {
        Exit::Done
    })
}

async fn catalog(
    host: &Connection,
    command: Option<CatalogCommand>,
    flags: &Flags,
) -> anyhow::Result<()> {
    let catalogs = match command {
        None => host.plugin_catalogs().await?,
        Some(CatalogCommand::Add { source }) => host.add_catalog(source).await?,
        Some(CatalogCommand::Refresh) => host.refresh_catalogs().await?,
        Some(CatalogCommand::Remove { name }) => host.remove_catalog(&name).await?,
    };
    if flags.json {
        return output::json(&catalogs.items);
    } else if catalogs.items.is_empty() {
        output::note("There are no catalogs. `rutter plugins catalog add` adds one.");
    }
    let mut rows = Vec::new();
    for catalog in catalogs.items {
        catalog.problem.iter().for_each(|problem| output::note(&format!("warning: {problem}")));
        rows.extend(catalog.plugins.into_iter().map(|plugin| {
            let about = plugin.about;
            [
                format!("{}@{}", about.name, catalog.name),
                about.version.unwrap_or_default(),
                one_line(&plugin.problem.unwrap_or(about.description), DESCRIPTION_CHARS),
            ]
        }));
    }
    output::table(&rows)
}

/// By its own name, or else as the first of a plugin of that name.
async fn find_provider(host: &Connection, name: &str) -> anyhow::Result<PluginProvider> {
    let plugins = host.plugins(None).await?.items;
    let all = || plugins.iter().flat_map(|plugin| &plugin.providers);
    let of_plugin = plugins.iter().find(|plugin| plugin.about.name.eq_ignore_ascii_case(name));
    let found = all().find(|one| one.name.eq_ignore_ascii_case(name));
    found.or(of_plugin.and_then(|plugin| plugin.providers.first())).cloned().with_context(|| {
        match all().map(|one| one.name.as_str()).collect::<Vec<_>>().join(", ") {
            known if known.is_empty() => {
                "no plugin has a provider; install one that does".to_owned()
            }
            known => format!("no plugin has the provider {name}; use one of {known}"),
        }
    })
}

async fn login(
    host: &Connection,
    provider: &str,
    method: Option<String>,
    flags: &Flags,
) -> anyhow::Result<()> {
    let PluginProvider { name: provider, methods, .. } = find_provider(host, provider).await?;
    let ids: Vec<_> = methods.iter().map(|one| one.id.clone()).collect();
    ensure!(!ids.is_empty(), "{provider} needs no sign-in");
    let method =
        methods.into_iter().find(|one| method.as_ref().is_none_or(|wanted| *wanted == one.id));
    let method =
        method.with_context(|| format!("for --method, {provider} has only {}", ids.join(", ")))?;
    ensure!(
        !method.unofficial || input::confirm(&format!("{UNOFFICIAL_SIGN_IN} Go on?"))?,
        "you are not signed in"
    );
    let (mut request, mut shown, mut lines) = (
        SignIn { method: Some(method.id), answer: None, confirmed: true },
        Vec::new(),
        Lines::default(),
    );
    loop {
        let step = host.sign_in(&provider, &request).await?;
        if step.done {
            return flags
                .report(&step, &format!("signed in; use it with --model {provider}/MODEL"));
        }
        if shown != step.lines() {
            step.url
                .iter()
                .filter(|_| shown.is_empty() && io::stdin().is_terminal())
                .for_each(|page| _ = open_browser(page));
            shown = step.lines();
            shown.iter().for_each(|line| output::note(line));
        }
        request = SignIn::default();
        if let Some(prompt) = step.prompt {
            request.answer = Some(
                lines
                    .next(&format!("{prompt}: "))
                    .await?
                    .context("the sign-in needs an answer, and the input has ended")?,
            );
        }
    }
}
