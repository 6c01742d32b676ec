//! `/connect`: pick a provider, give what it lacks, pick a model, and prove that it answers.
//!
//! Nothing is contacted until the user picks it, and nothing is saved until the check passes.

use ratatui::text::Line;
use rutter_client::{Error, Host};
use rutter_core::model::ApiMode;
use rutter_core::protocol::{
    ActivateProfile, CheckProfile, Credentials, KeySource, ModelListing, ProfileValues,
    ProviderInfo,
};
use rutter_core::view::Level;
use rutter_tui_view::{clean, wrap};

use super::model::window_of;
use crate::app::App;
use crate::panels::{Field, Picker, Row, Waiting};

/// What is known so far about the profile being connected.
#[derive(Clone, Default)]
struct Attempt {
    /// Absent for a server that is no preset, whose name comes from its address.
    provider: Option<ProviderInfo>,
    check: CheckProfile,
}

impl Attempt {
    fn name(&self) -> String {
        let from_address = || {
            let url = self.check.values.base_url.as_deref().unwrap_or_default();
            let authority =
                url.split("://").last().and_then(|rest| rest.split('/').next()).unwrap_or_default();
            authority
                .rsplit('@')
                .next()
                .unwrap_or_default()
                .replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
        };
        self.provider.as_ref().map_or_else(from_address, |provider| provider.name.clone())
    }

    fn label(&self) -> String {
        self.provider
            .as_ref()
            .map_or_else(|| "the server".to_owned(), |provider| provider.label.clone())
    }

    /// An action that goes on with a copy of this attempt.
    fn then(&self, step: fn(&mut App, Self)) -> impl Fn(&mut App) + use<> {
        let attempt = self.clone();
        move |app| step(app, attempt.clone())
    }

    fn with_values(&self, change: impl FnOnce(&mut ProfileValues)) -> Self {
        let mut attempt = self.clone();
        change(&mut attempt.check.values);
        attempt
    }

    async fn prove_and_save(self, host: Host) -> Result<(), Error> {
        let (name, model) = (self.name(), self.check.values.model.clone().unwrap_or_default());
        host.check_profile(&name, &self.check).await?;
        host.save_profile(&name, &self.check.values).await?;
        if let Some(api_key) = self.check.api_key {
            host.save_credentials(&name, &Credentials { api_key }).await?;
        }
        host.activate_profile(&name, &ActivateProfile { model }).await.map(drop)
    }
}

impl App {
    pub fn connect_provider(&mut self) {
        self.call(
            async |host| host.providers().await,
            |app, providers| {
                let mut providers = providers.items;
                providers.sort_by_key(|provider| {
                    matches!(provider.key, KeySource::Missing | KeySource::NotNeeded)
                });
                let rows = providers.into_iter().map(|provider| {
                    let (label, detail) = (provider.label.clone(), describe_key(&provider));
                    let is_removable = provider.configured && provider.key != KeySource::Plugin;
                    let name = provider.name.clone();
                    let connect =
                        Attempt { provider: Some(provider), ..Attempt::default() }.then(begin);
                    let row = Row::new(label, connect).detail(&detail);
                    match is_removable {
                        true => row.on_tab("remove", move |app| confirm_removal(app, name.clone())),
                        false => row,
                    }
                });
                let other = Row::new("Another server", Attempt::default().then(ask_address))
                    .detail("any compatible address");
                app.show(Picker::list("Connect a provider", rows.chain([other]).collect()));
            },
        );
    }
}

fn confirm_removal(app: &mut App, name: String) {
    let title = format!("Remove {name}, and its stored key?");
    let remove = Row::new("Yes", move |app| {
        let name = name.clone();
        app.call(
            async move |host| host.remove_profile(&name).await,
            |app, _| app.refresh_outlook_then(App::connect_provider),
        );
    });
    app.show(Picker::menu(title, vec![Row::new("No", App::connect_provider), remove]));
}

fn describe_key(provider: &ProviderInfo) -> String {
    match (provider.key, &provider.key_variable) {
        (KeySource::Environment, Some(variable)) => format!("key found in {variable}"),
        (KeySource::Environment | KeySource::Stored, _) => "key saved".to_owned(),
        (KeySource::Command, _) => "key from a command".to_owned(),
        (KeySource::Plugin, _) => "key from a plugin".to_owned(),
        (KeySource::Missing, _) => "needs a key".to_owned(),
        (KeySource::NotNeeded, _) if provider.local => "on this machine".to_owned(),
        (KeySource::NotNeeded, _) => provider.base_url.clone().unwrap_or_default(),
    }
}

fn begin(app: &mut App, attempt: Attempt) {
    match &attempt.provider {
        Some(provider) if provider.base_url.is_some() => ask_key_if_missing(app, attempt),
        _ => ask_address(app, attempt),
    }
}

fn ask_address(app: &mut App, attempt: Attempt) {
    let known = attempt
        .check
        .values
        .base_url
        .clone()
        .or_else(|| attempt.provider.as_ref()?.base_url.clone());
    let field = Field::new("Address", move |app, url| {
        if !url.contains("://") {
            app.flash(
                "An address starts with http:// or https://. Check this one, then press Enter.",
            );
            let whole = format!("http://{url}");
            return ask_address(app, attempt.with_values(|values| values.base_url = Some(whole)));
        }
        let attempt = attempt.with_values(|values| values.base_url = Some(url));
        if attempt.provider.is_some() {
            ask_key_if_missing(app, attempt)
        } else {
            ask_api(app, &attempt)
        }
    });
    app.show(
        field
            .explained("The API's base URL, such as http://localhost:8000/v1")
            .holding(&known.unwrap_or_default()),
    );
}

fn ask_api(app: &mut App, attempt: &Attempt) {
    let apis = [
        (ApiMode::Chat, "OpenAI Chat Completions", "most servers"),
        (ApiMode::Responses, "OpenAI Responses", ""),
        (ApiMode::Messages, "Anthropic Messages", ""),
    ];
    let rows = apis.map(|(mode, label, detail)| {
        Row::new(label, attempt.with_values(|values| values.api_mode = Some(mode)).then(ask_key))
            .detail(detail)
    });
    app.show(Picker::menu("Which API does it speak?", rows.into()));
}

fn ask_key_if_missing(app: &mut App, attempt: Attempt) {
    let is_missing = attempt.check.api_key.is_none()
        && attempt.provider.as_ref().is_none_or(|provider| provider.key == KeySource::Missing);
    if is_missing { ask_key(app, attempt) } else { list_models(app, attempt) }
}

fn ask_key(app: &mut App, attempt: Attempt) {
    let optional =
        if attempt.provider.is_none() { " Leave it empty if none is needed." } else { "" };
    let field = Field::new(format!("API key for {}", attempt.label()), move |app, key| {
        let mut attempt = attempt.clone();
        attempt.check.api_key = Some(key).filter(|key| !key.is_empty());
        list_models(app, attempt);
    });
    app.show(
        field
            .masked()
            .explained(format!("It is saved in a file that only you can read.{optional}")),
    );
}

fn list_models(app: &mut App, attempt: Attempt) {
    let attempt = attempt.with_values(|values| values.model = None);
    let (name, check) = (attempt.name(), attempt.check.clone());
    let waiting = Waiting::new(format!("Asking {} for its models", attempt.label()));
    app.wait_for(
        waiting,
        async move |host| host.check_profile(&name, &check).await,
        move |app, listed| match listed {
            Ok(models) => pick_model(app, attempt, models.items),
            Err(error) => offer_remedies(app, &attempt, &error),
        },
    );
}

fn pick_model(app: &mut App, attempt: Attempt, models: Vec<ModelListing>) {
    let default = attempt.provider.as_ref().and_then(|provider| provider.default_model.clone());
    let selected = models.iter().position(|model| Some(&model.id) == default.as_ref()).unwrap_or(0);
    let row = move |id: &str| {
        Row::new(id, attempt.with_values(|values| values.model = Some(id.to_owned())).then(finish))
    };
    let rows = models.iter().map(|model| row(&model.id).detail(&window_of(model))).collect();
    app.show(
        Picker::list("Choose a model", rows)
            .selecting(selected)
            .with_free_text(move |id| row(id).detail("as typed")),
    );
}

fn finish(app: &mut App, attempt: Attempt) {
    let (name, model) = (attempt.name(), attempt.check.values.model.clone().unwrap_or_default());
    let saved = attempt.clone();
    app.wait_for(
        Waiting::new(format!("Checking that {model} answers")),
        async move |host| saved.prove_and_save(host).await,
        move |app, outcome| {
            if let Err(error) = outcome {
                return offer_remedies(app, &attempt, &error);
            }
            app.notice(Level::Info, format!("Connected. {model} is now your default model."));
            app.carried_model = None;
            app.refresh_outlook_then(move |app| {
                let address = app.outlook.as_ref().and_then(|outlook| outlook.address.as_ref());
                // A session's own model, or a flag, outranks the default.
                if address
                    .is_none_or(|address| (&address.provider, &address.model) != (&name, &model))
                {
                    app.choose_model(&name, &model);
                }
            });
        },
    );
}

fn offer_remedies(app: &mut App, attempt: &Attempt, error: &Error) {
    let rows = vec![
        Row::new("Try again", attempt.then(list_models)),
        Row::new("Enter a key", attempt.then(ask_key)),
        Row::new("Change the address", attempt.then(ask_address)),
        Row::new(
            "Type a model's name",
            attempt.then(|app, attempt| pick_model(app, attempt, Vec::new())),
        ),
        Row::new("Choose another provider", App::connect_provider),
    ];
    let problem = clean(&error.to_string());
    let picker = Picker::menu(format!("Could not connect to {}", attempt.label()), rows);
    app.show(
        picker
            .with_body(move |width, theme| wrap(Line::styled(problem.clone(), theme.error), width)),
    );
}
