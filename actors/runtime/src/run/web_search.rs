//! Chooses the search provider, and words its results for the model.

use rutter_core::text::one_line;
use rutter_core::tool::UiBlock;
use rutter_resources::config::SearchProvider;
use rutter_tools::{Context, Output};
use rutter_web::{Engine, Hit, Provider, Web, untrusted};

use crate::world::World;

const TITLE_CHARS: usize = 200;
const SNIPPET_CHARS: usize = 500;

pub async fn search(query: &str, world: &World, context: &Context) -> Result<Output, String> {
    let (web, engines) =
        (Web { env: context.env.clone(), cwd: context.cwd.clone() }, engines(world));
    let masker = context
        .masker
        .with(&engines.iter().filter_map(|engine| engine.key.clone()).collect::<Vec<_>>());
    let mut failures = Vec::new();
    for engine in &engines {
        let name = engine.provider.name();
        match web.search(engine, query).await {
            Ok(hits) if hits.is_empty() => {
                return Ok(Output::text(format!("{name} found nothing.")));
            }
            Ok(mut hits) => {
                for Hit { title, url, snippet } in &mut hits {
                    for (text, most) in
                        [(title, TITLE_CHARS), (url, SNIPPET_CHARS), (snippet, SNIPPET_CHARS)]
                    {
                        *text = one_line(&masker.mask(text), most);
                    }
                }
                return Ok(output(name, hits));
            }
            Err(problem) => failures.push(format!("{name} {}.", masker.mask(&problem))),
        }
    }
    Err(failures.join(" "))
}

fn output(provider: &str, hits: Vec<Hit>) -> Output {
    let entries: Vec<_> = hits
        .iter()
        .map(|Hit { title, url, snippet }| {
            format!("{title}\n{url}\n{snippet}").trim_end().to_owned()
        })
        .collect();
    let table = UiBlock::Table {
        columns: vec!["Title".to_owned(), "Address".to_owned()],
        rows: hits.into_iter().map(|hit| vec![hit.title, hit.url]).collect(),
        caption: Some(provider.to_owned()),
    };
    Output { ui: Some(table), ..Output::text(untrusted(provider, &entries.join("\n\n"))) }
}

/// Someone who has set a provider up never has a query sent to another.
fn engines(world: &World) -> Vec<Engine> {
    let settings = &world.config.websearch;
    let variable = |name: &str| {
        world
            .client
            .env
            .get(name)
            .map(|value| value.trim().to_owned())
            .filter(|value| !value.is_empty())
    };
    let usual = |provider: Provider| Engine {
        provider,
        base_url: variable("SEARXNG_URL").filter(|_| provider == Provider::Searxng),
        key: provider.key_variable().and_then(variable),
    };
    if let Some(chosen) =
        settings.provider.or(settings.base_url.as_ref().map(|_| SearchProvider::Searxng))
    {
        let Engine { provider, base_url, key } = usual(provider_of(chosen));
        return vec![Engine {
            provider,
            base_url: settings.base_url.clone().or(base_url),
            key: settings.api_key_env.as_deref().map_or(key, variable),
        }];
    }
    let mut candidates = [Provider::Searxng, Provider::Tavily, Provider::Brave, Provider::Serpapi]
        .into_iter()
        .map(usual);
    match candidates.find(|engine| engine.base_url.is_some() || engine.key.is_some()) {
        Some(engine) => vec![engine],
        None => [Provider::DuckduckgoHtml, Provider::DuckduckgoInstant].map(usual).into(),
    }
}

fn provider_of(setting: SearchProvider) -> Provider {
    match setting {
        SearchProvider::Searxng => Provider::Searxng,
        SearchProvider::DuckduckgoInstant => Provider::DuckduckgoInstant,
        SearchProvider::DuckduckgoHtml => Provider::DuckduckgoHtml,
        SearchProvider::Tavily => Provider::Tavily,
        SearchProvider::Brave => Provider::Brave,
        SearchProvider::Serpapi => Provider::Serpapi,
    }
}
