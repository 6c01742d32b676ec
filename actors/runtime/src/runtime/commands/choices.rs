//! `/model` and `/effort`, which change one session from its next run on.

use std::sync::Arc;
use std::time::Duration;

use rutter_core::model::ModelAddress;
use rutter_core::permission::Intent;
use rutter_core::protocol::{ModelListing, SessionPatch};
use rutter_core::refusal::Refusal;
use rutter_core::session::Standing;
use tokio::time::timeout;

use super::markdown::escape;
use crate::client::Client;
use crate::responder::Responder;
use crate::runtime::{Runtime, Scope};
use crate::services::blocking;
use crate::settings::{AUTO_EFFORT, EFFORTS, Settings};

const MAX_MODEL_BYTES: usize = 512;
const MAX_EFFORT_BYTES: usize = 32;
const LISTING_WAIT: Duration = Duration::from_millis(1_500);

impl Runtime {
    pub(super) async fn model_command(
        &self,
        client: &Arc<Client>,
        id: &str,
        model: &str,
    ) -> Result<String, Refusal> {
        let (owner, (workspace, session)) =
            (client.clone(), self.situation(client, Scope::Session(id)).await?);
        if model.is_empty() {
            let endpoint =
                blocking(move || Settings::load(&owner, &workspace)?.endpoint(&owner, &session));
            return Ok(format!("The model is {}.", describe(&endpoint.await??.address())));
        }
        client.authorise_unless_own(&session.overview.session.id, Intent::Manage)?;
        if model.len() > MAX_MODEL_BYTES || model.contains(char::is_control) {
            return Err(Refusal::invalid("that is no model's name; give `id` or `provider/id`"));
        }
        let model = model.to_owned();
        let picked =
            blocking(move || pick(&owner, &Settings::load(&owner, &workspace)?, &session, model));
        let (model, address) = picked.await??;
        self.update_session(
            client,
            id,
            SessionPatch { model: Some(model), ..SessionPatch::default() },
        )
        .await?;
        let listed = timeout(LISTING_WAIT, self.models(client, Scope::Session(id))).await;
        let doubt =
            listed.ok().and_then(Result::ok).and_then(|listed| doubt(&address.model, &listed));
        Ok(format!("The next prompt goes to {}.{}", describe(&address), doubt.unwrap_or_default()))
    }

    pub(super) async fn effort_command(
        &self,
        client: &Arc<Client>,
        id: &str,
        level: &str,
    ) -> Result<String, Refusal> {
        if !level.is_empty() {
            let is_word =
                level.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
            if !is_word || level.len() > MAX_EFFORT_BYTES {
                return Err(Refusal::invalid(
                    "an effort is one word; give one such as low, medium or high, or auto",
                ));
            }
            let effort = Some(level.to_ascii_lowercase());
            self.update_session(client, id, SessionPatch { effort, ..SessionPatch::default() })
                .await?;
        }
        Ok(match self.outlook(client, Scope::Session(id)).await?.effort {
            Some(effort) if !EFFORTS.contains(&&*effort) => format!(
                "The effort is **{}**, which your provider may refuse. The usual ones are {}.",
                escape(effort),
                EFFORTS.join(", ")
            ),
            Some(effort) => format!("The effort is **{}**.", escape(effort)),
            None => format!("The effort is **{AUTO_EFFORT}**: the provider decides."),
        })
    }
}

/// No reason to refuse, since providers also take aliases that they do not list.
fn doubt(model: &str, listed: &[ModelListing]) -> Option<String> {
    let ids = listed.iter().map(|listing| listing.id.as_str());
    let nearest = ids.min_by_key(|id| strsim::osa_distance(id, model)).filter(|id| *id != model)?;
    Some(format!(
        " The provider does not list it. The nearest that it lists is **{}**.",
        escape(nearest)
    ))
}

/// How the session should remember the model, and where that leads. A bare id stays with the
/// provider in use, whatever the launch flags say.
fn pick(
    client: &Client,
    settings: &Settings,
    session: &Standing,
    mut model: String,
) -> Result<(String, ModelAddress), Refusal> {
    let address = |model: &str| {
        settings.endpoint_for(client, session, model).map(|endpoint| endpoint.address())
    };
    if let Ok(recording @ Responder::Recording(_)) = settings.endpoint_for(client, session, &model)
    {
        // By its whole path, which holds for a client in any folder.
        return Ok((recording.address().base_url, recording.address()));
    }
    if !settings.catalog(client).names_provider(&model)
        && !model.starts_with(rutter_replay::rerun::PREFIX)
        && let Ok(Responder::Provider(current)) = settings.endpoint(client, session)
        && let current = current.address()
        && !address(&model).is_ok_and(|bare| {
            bare.provider == current.provider && bare.base_url == current.base_url
        })
    {
        model = format!("{}/{model}", current.provider);
    }
    address(&model).map(|address| (model, address))
}

fn describe(address: &ModelAddress) -> String {
    format!("**{}** at {}", escape(&address.model), escape(&address.provider))
}
