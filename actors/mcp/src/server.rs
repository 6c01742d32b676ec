//! Keeps one server connected, in a task of its own that nothing else has to wait for.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reqwest::ClientBuilder;
use rutter_core::text::{one_line, printable};
use rutter_resources::mcp::Launch;
use rutter_tools::Context;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::connection::{Connection, Fault, Link};
use crate::oauth::{SignIn, is_answer_to};
use crate::{Offer, TokenFile};

/// `npx` may have to download the server first.
const START_PATIENCE: Duration = Duration::from_secs(60);
/// The waits before each new try. After the last, it waits until it is needed.
const RETRY_DELAYS_MS: [u64; 4] = [200, 1_000, 4_000, 15_000];
/// A connection that lasted this long starts the retries afresh.
const STEADY: Duration = Duration::from_secs(30);
const PROBLEM_CHARS: usize = 300;
const ORDER_BACKLOG: usize = 8;

pub struct Setup {
    pub launch: Launch,
    /// The world that it runs in.
    pub context: Context,
    /// Absent for a program, and where there is no home.
    pub tokens: Option<TokenFile>,
    /// A plugin's, which is made before its program starts.
    pub data_folder: Option<PathBuf>,
    /// Where its offer is kept. Once that is known, it rests until it is first called.
    pub offer_file: Option<PathBuf>,
}

/// Dropping it ends the connection, and kills the program.
pub struct Server {
    pub name: String,
    pub setup: Arc<Setup>,
    status: watch::Receiver<Status>,
    orders: mpsc::Sender<Order>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Clone)]
pub struct Status {
    pub phase: Phase,
    /// As of the last connection, so that a brief outage does not change a model's tools.
    pub offer: Arc<Offer>,
    /// When the user, or a first use, last started it.
    pub started_at: Instant,
    pub(crate) link: Option<Link>,
    /// The page of the latest sign-in.
    sign_in_page: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Resting,
    Starting,
    Connected,
    /// With what went wrong at the last try, if there was one.
    NeedsSignIn(Option<String>),
    SigningIn,
    Failed(String),
}

pub(crate) enum Order {
    /// Connect afresh, and answer once that has begun.
    Restart(oneshot::Sender<()>),
    /// Try again, unless all is well.
    Revive,
    /// A call has met this.
    Report(Fault),
    SignIn(oneshot::Sender<Result<String, String>>),
    Redirect(String),
}

struct Keeper {
    setup: Arc<Setup>,
    status: watch::Sender<Status>,
    orders: mpsc::Receiver<Order>,
    on_change: Box<dyn Fn() + Send + Sync>,
    challenge: Option<String>,
    failures: usize,
}

impl Server {
    /// It does not wait for the connection. `on_change` is called whenever its status changes.
    pub fn start(name: String, setup: Setup, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let known: Option<Arc<Offer>> = setup
            .offer_file
            .as_ref()
            .and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok());
        let first = Status {
            phase: if known.is_some() { Phase::Resting } else { Phase::Starting },
            offer: known.unwrap_or_default(),
            started_at: Instant::now(),
            link: None,
            sign_in_page: String::new(),
        };
        let ((publisher, status), (orders, inbox)) =
            (watch::channel(first), mpsc::channel(ORDER_BACKLOG));
        let setup = Arc::new(setup);
        let keeper = Keeper {
            setup: setup.clone(),
            status: publisher,
            orders: inbox,
            on_change: Box::new(on_change),
            challenge: None,
            failures: 0,
        };
        Self {
            name,
            setup,
            status,
            orders,
            _task: AbortOnDropHandle::new(tokio::spawn(keeper.keep())),
        }
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    /// Waits until it is neither starting nor being signed in to.
    pub async fn settled(&self) -> Status {
        let mut status = self.status.clone();
        _ = status
            .wait_for(|status| !matches!(status.phase, Phase::Starting | Phase::SigningIn))
            .await;
        self.status()
    }

    pub async fn restart(&self) {
        let (begun, has_begun) = oneshot::channel();
        _ = self.orders.send(Order::Restart(begun)).await;
        _ = has_begun.await;
    }

    /// Starts it, or asks it what it offers, and waits to see how it fares. It calls no tool.
    pub async fn check(&self) {
        let status = self.status();
        let is_gone = match (&status.phase, &status.link) {
            (Phase::Connected, Some(link)) => link.offer().await.is_err(),
            (phase, _) => *phase == Phase::Resting,
        };
        if is_gone {
            self.restart().await;
        }
        self.settled().await;
    }

    /// Has one that is down try again, in the background.
    pub fn revive(&self) {
        if matches!(self.status().phase, Phase::Failed(_) | Phase::NeedsSignIn(_)) {
            self.order(Order::Revive);
        }
    }

    /// Gives the page for the user to open. It connects by itself once they have agreed there.
    pub async fn sign_in(&self) -> Result<String, String> {
        if self.status().phase == Phase::Starting {
            self.settled().await;
        }
        let (reply, page) = oneshot::channel();
        _ = self.orders.send(Order::SignIn(reply)).await;
        page.await.unwrap_or_else(|_| Err("the sign-in was called off".to_owned()))
    }

    /// For a browser on another machine, which cannot reach the address that it is sent to.
    /// After a wrong one, the sign-in goes on waiting.
    pub fn finish_sign_in(&self, redirect: String) -> Result<(), &'static str> {
        if !is_answer_to(&self.status().sign_in_page, &redirect) {
            return Err(
                "that is not the address that the browser ended at; copy all of it from the address bar",
            );
        }
        self.order(Order::Redirect(redirect));
        Ok(())
    }

    pub(crate) fn order(&self, order: Order) {
        _ = self.orders.try_send(order);
    }
}

impl Keeper {
    async fn keep(mut self) {
        let mut order = None;
        if self.status.borrow().phase == Phase::Resting {
            order = Some(
                next_order(&mut self.orders, |order| {
                    matches!(order, Order::Restart(_) | Order::SignIn(_))
                })
                .await,
            );
        }
        loop {
            order = match order {
                Some(Order::SignIn(reply)) => self.sign_in(reply).await,
                Some(Order::Restart(begun)) => {
                    self.failures = 0;
                    self.publish(|status| {
                        (status.phase, status.started_at, status.link) =
                            (Phase::Starting, Instant::now(), None)
                    });
                    _ = begun.send(());
                    None
                }
                Some(Order::Report(fault)) => self.rest_after(fault).await,
                Some(Order::Revive | Order::Redirect(_)) | None => Some(self.connect().await),
            };
        }
    }

    /// Returns what ended the connection, or the try.
    async fn connect(&mut self) -> Order {
        let setup = self.setup.clone();
        if let Some(folder) = &setup.data_folder {
            // If it cannot be made, the program that needs it says so.
            _ = tokio::fs::create_dir_all(folder).await;
        }
        let opening = timeout(START_PATIENCE, async {
            let connection = Connection::open(&setup).await?;
            Ok::<_, Fault>((connection.link.offer().await?, connection))
        });
        let (offer, mut connection) = tokio::select! {
            opened = opening => match opened {
                Ok(Ok(opened)) => opened,
                Ok(Err(fault)) => return Order::Report(fault),
                Err(_) => {
                    self.failures = RETRY_DELAYS_MS.len();
                    return Order::Report(Fault::Broken(format!("it did not answer within {} s", START_PATIENCE.as_secs())));
                }
            },
            order = next_order(&mut self.orders, |order| matches!(order, Order::Restart(_) | Order::SignIn(_))) => return order,
        };
        if let (Some(file), Ok(text)) = (&setup.offer_file, serde_json::to_vec(&offer)) {
            // Without the file, it only starts sooner than it has to.
            _ = tokio::fs::write(file, text).await;
        }
        let (link, since) = (connection.link.clone(), Instant::now());
        self.publish(|status| {
            (status.phase, status.link) = (Phase::Connected, Some(link.clone()));
            status.take_offer(offer);
        });
        let (status, on_change) = (&self.status, &self.on_change);
        let keep_offer_current = async {
            loop {
                link.offer_changed().await;
                if let Ok(offer) = link.offer().await {
                    status.send_modify(|status| status.take_offer(offer));
                    on_change();
                }
            }
        };
        let order = tokio::select! {
            how = connection.broken() => Order::Report(Fault::Broken(how)),
            order = next_order(&mut self.orders, |order| !matches!(order, Order::Revive | Order::Redirect(_))) => order,
            never = keep_offer_current => never,
        };
        if since.elapsed() > STEADY {
            self.failures = 0;
        }
        order
    }

    /// Waits until it is time for another try.
    async fn rest_after(&mut self, fault: Fault) -> Option<Order> {
        let (phase, delay) = match fault {
            Fault::Unauthorised(_) if self.setup.tokens.is_none() => (
                Phase::Failed("it refused its Authorization header; check the key".to_owned()),
                None,
            ),
            Fault::Unauthorised(challenge) => {
                self.setup.tokens.iter().for_each(|tokens| tokens.note_challenge(&challenge));
                self.challenge = Some(challenge).filter(|challenge| !challenge.is_empty());
                (Phase::NeedsSignIn(None), None)
            }
            Fault::Refused(problem) | Fault::Broken(problem) => {
                self.failures += 1;
                (Phase::Failed(self.setup.shown(&problem)), RETRY_DELAYS_MS.get(self.failures - 1))
            }
        };
        self.publish(|status| (status.phase, status.link) = (phase, None));
        let order = next_order(&mut self.orders, |order| {
            !matches!(order, Order::Report(_) | Order::Redirect(_))
        });
        tokio::select! {
            () = sleep(Duration::from_millis(delay.copied().unwrap_or_default())), if delay.is_some() => None,
            order = order => Some(order),
        }
    }

    async fn sign_in(&mut self, reply: oneshot::Sender<Result<String, String>>) -> Option<Order> {
        self.publish(|status| (status.phase, status.link) = (Phase::SigningIn, None));
        let sign_in = match SignIn::begin(&self.setup, self.challenge.clone()).await {
            Ok(sign_in) => sign_in,
            Err(problem) => {
                _ = reply.send(Err(self.setup.shown(&problem)));
                return None;
            }
        };
        self.status.send_modify(|status| status.sign_in_page = sign_in.page().to_owned());
        _ = reply.send(Ok(sign_in.page().to_owned()));
        let redirect = tokio::select! {
            redirect = sign_in.redirect() => redirect,
            order = next_order(&mut self.orders, |order| !matches!(order, Order::Report(_) | Order::Revive)) => match order {
                Order::Redirect(address) => Ok(address),
                other => return Some(other),
            },
        };
        match async { sign_in.finish(&redirect?).await }.await {
            Ok(()) => Some(Order::Restart(oneshot::channel().0)),
            Err(problem) => {
                let phase = Phase::NeedsSignIn(Some(self.setup.shown(&problem)));
                self.publish(|status| status.phase = phase);
                Some(next_order(&mut self.orders, |order| !matches!(order, Order::Report(_))).await)
            }
        }
    }

    fn publish(&self, change: impl FnOnce(&mut Status)) {
        self.status.send_modify(change);
        (self.on_change)();
    }
}

impl Status {
    /// An offer that has not changed stays the same one, which is how a run tells.
    fn take_offer(&mut self, offer: Offer) {
        if *self.offer != offer {
            self.offer = Arc::new(offer);
        }
    }
}

impl Setup {
    /// One line, without any secret.
    pub(crate) fn shown(&self, problem: &str) -> String {
        printable(&one_line(&self.context.masker.mask(problem), PROBLEM_CHARS))
    }

    pub(crate) async fn http_client(
        &self,
        url: &str,
        adjust: fn(ClientBuilder) -> ClientBuilder,
    ) -> Result<reqwest::Client, String> {
        let (url, env, cwd) = (url.to_owned(), self.context.env.clone(), self.context.cwd.clone());
        let built = tokio::task::spawn_blocking(move || {
            rutter_providers::http_client(&url, &env, &cwd, adjust)
        });
        built.await.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
    }
}

/// Those that do not apply just now are dropped.
async fn next_order(orders: &mut mpsc::Receiver<Order>, applies: fn(&Order) -> bool) -> Order {
    loop {
        match orders.recv().await {
            Some(order) if applies(&order) => return order,
            Some(_) => {}
            None => std::future::pending().await,
        }
    }
}
