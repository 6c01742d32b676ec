//! A session's mode, model and effort, as an editor's menus.

use std::time::Duration;

use agent_client_protocol::v1::schema::{
    SessionConfigOption, SessionConfigOptionCategory, SessionConfigSelectOption, SessionMode,
    SessionModeState,
};
use rutter_client::Host;
use rutter_core::model::ModelAddress;
use rutter_core::permission::Preset;
use rutter_core::protocol::{BUILD_AGENT, Outlook, PLAN_AGENT, RunCommand, SessionPatch};

use crate::editor::new_id;
use crate::error::{Result, invalid};

pub const MODE: &str = "mode";
const MODEL: &str = "model";
const EFFORT: &str = "effort";

/// After this, the menu of models holds only the one in use.
const LISTING_PATIENCE: Duration = Duration::from_secs(2);

struct Mode {
    id: &'static str,
    name: &'static str,
    description: &'static str,
}

const PLAN: Mode =
    Mode { id: "plan", name: "Plan", description: "Reads, and proposes a plan for you to review" };

pub struct Choices {
    pub outlook: Outlook,
    /// As `/model` takes them.
    models: Vec<String>,
}

impl Choices {
    /// The provider is asked for its models only if it is not the one of `earlier`.
    pub async fn fetch(host: &Host, session: &str, earlier: Option<&Self>) -> Result<Self> {
        let outlook = host.outlook(Some(session)).await?;
        let server = |outlook: &Outlook| outlook.address.clone().map(|address| address.base_url);
        if let Some(same) = earlier.filter(|earlier| server(&earlier.outlook) == server(&outlook)) {
            return Ok(Self { outlook, models: same.models.clone() });
        }
        let models =
            match tokio::time::timeout(LISTING_PATIENCE, host.session_models(session)).await {
                Ok(Ok(listed)) => listed.items.into_iter().map(|model| model.address).collect(),
                Ok(Err(_)) | Err(_) => Vec::new(),
            };
        Ok(Self { outlook, models })
    }

    pub fn modes(&self) -> SessionModeState {
        let modes = self.presets().map(Mode::of).chain([PLAN]);
        let modes =
            modes.map(|mode| SessionMode::new(mode.id, mode.name).description(mode.description));
        let current = if self.is_planning() { PLAN } else { Mode::of(self.outlook.preset) };
        SessionModeState::new(current.id, modes.collect())
    }

    /// An editor that knows these ignores [`Self::modes`], so the modes are among them.
    pub fn options(&self) -> Vec<SessionConfigOption> {
        use SessionConfigOptionCategory as Category;
        let SessionModeState { current_mode_id, available_modes, .. } = self.modes();
        let modes = available_modes.into_iter().map(|mode| {
            SessionConfigSelectOption::new(mode.id.0, mode.name).description(mode.description)
        });
        let mode =
            SessionConfigOption::select(MODE, "Mode", current_mode_id.0, modes.collect::<Vec<_>>());
        let Outlook { address, effort, efforts, .. } = &self.outlook;
        let model = address.as_ref().map(|ModelAddress { provider, model, .. }| {
            menu(MODEL, "Model", ModelAddress::name_of(provider, model), &self.models)
        });
        let effort = effort.as_ref().or(efforts.first());
        let effort = effort.map(|effort| menu(EFFORT, "Effort", effort.clone(), efforts));
        [(Some(mode), Category::Mode), (model, Category::Model), (effort, Category::ThoughtLevel)]
            .into_iter()
            .filter_map(|(option, category)| Some(option?.category(category)))
            .collect()
    }

    pub async fn choose(
        &self,
        host: &Host,
        session: &str,
        option: &str,
        value: &str,
    ) -> Result<()> {
        match option {
            MODE => host.update_session(session, &self.patch_for(value)?).await.map(drop),
            // The commands of these names check the value, and keep a bare id with its provider.
            MODEL | EFFORT => {
                let (name, args) = (option.to_owned(), value.to_owned());
                let command = RunCommand { request_id: new_id().into(), name, args };
                host.run_command(Some(session), &command).await.map(drop)
            }
            _ => Err(invalid(format!("there is no option {option:?}; set mode, model or effort"))),
        }
    }

    fn patch_for(&self, mode: &str) -> Result<SessionPatch> {
        if mode == PLAN.id {
            return Ok(SessionPatch { agent: Some(PLAN_AGENT.to_owned()), ..Default::default() });
        }
        let preset =
            self.presets().find(|preset| Mode::of(*preset).id == mode).ok_or_else(|| {
                invalid(format!("the mode {mode:?} is not on offer; choose one from the list"))
            })?;
        Ok(SessionPatch {
            agent: self.is_planning().then(|| BUILD_AGENT.to_owned()),
            // Choosing a preset withdraws the grants, which coming back from planning must not.
            preset: preset.filter(|_| preset != self.outlook.preset),
            ..Default::default()
        })
    }

    /// The one in force, and those that this client may choose. `None` is no preset.
    fn presets(&self) -> impl Iterator<Item = Option<Preset>> {
        let current = self.outlook.preset;
        let offers = self.outlook.presets.iter();
        let offers = offers.filter(move |offer| offer.available || Some(offer.preset) == current);
        offers.map(|offer| Some(offer.preset)).chain(current.is_none().then_some(None))
    }

    fn is_planning(&self) -> bool {
        self.outlook.agent.as_ref().is_some_and(|agent| agent.id == PLAN_AGENT)
    }
}

impl Mode {
    fn of(preset: Option<Preset>) -> Self {
        let (id, name, description) = match preset {
            Some(Preset::ReadOnly) => {
                ("read-only", "Read only", "Nothing is changed, and no command runs")
            }
            Some(Preset::Ask) => ("ask", "Ask", "Changes and commands ask first"),
            Some(Preset::WorkspaceWrite) => {
                ("workspace-write", "Auto", "Files are changed without asking; commands ask first")
            }
            Some(Preset::FullAccess) => {
                ("full-access", "Full access", "Files are changed and commands run without asking")
            }
            None => ("custom", "Custom", "Follows the flags that Rutter was started with"),
        };
        Self { id, name, description }
    }
}

fn menu(id: &str, name: &str, current: String, offered: &[String]) -> SessionConfigOption {
    let unlisted = (!offered.contains(&current)).then_some(&current);
    let values = unlisted.into_iter().chain(offered);
    let values: Vec<_> =
        values.map(|value| SessionConfigSelectOption::new(value.clone(), value)).collect();
    SessionConfigOption::select(id.to_owned(), name, current, values)
}
