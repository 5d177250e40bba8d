//! Where the app gets its chain, its clock and its files.

use std::any::Any;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ckb_sphincs_core::Result;
use ckb_sphincs_node::{Home, Mirror, NetworkChoice, Nodes, SystemClock};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::chain::Chain;
use ckb_sphincs_wallet::clock::Clock;
use maud::{Markup, html};

use crate::view::parts::{Tone, notice, sentence};
use crate::{Settings, lock};

/// After so long, a source that has failed gets another chance, and a choice of network that the
/// command line has made counts.
const CONNECTION_LIFE: Duration = Duration::from_secs(60);

/// All that is outside the app.
pub trait World: Any + Send + Sync {
    /// The home folder. The app keeps its own files in `app` there.
    fn home(&self) -> &Path;

    /// A wallet for one request or one piece of work.
    fn wallet(&self, settings: &Settings) -> Result<Wallet<'static>>;

    /// The same for showing funds. It need not be able to send.
    fn viewer(&self, settings: &Settings) -> Result<Wallet<'static>> {
        self.wallet(settings)
    }

    /// The seconds since 1970.
    fn now(&self) -> u64 {
        SystemClock::new().now().as_secs()
    }

    /// What stands on top of every page.
    fn banner(&self) -> Markup {
        html! {}
    }

    /// Remembers a choice of network, and returns what the user must be told about it.
    fn choose(&self, _network: NetworkChoice) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// It is called once the server has stopped. Work in the background may still hold the world.
    fn close(&self) {}

    /// What this start has asked for beyond the settings. A start that asks for something does not
    /// join a running app that was asked for something else.
    fn options(&self) -> String {
        String::new()
    }
}

/// The user's computer: its home folder, its clock, and real nodes.
pub struct Computer {
    home: PathBuf,
    nodes: Nodes,
    allow_stale_node: bool,
    connection: Mutex<Option<Connection<Arc<dyn Chain + Send + Sync>>>>,
    /// Only a local node has one.
    mirror: Mutex<Option<Connection<Option<Arc<Mirror>>>>>,
    /// That work goes on without one of the sources.
    warning: Arc<Mutex<Option<String>>>,
}

struct Connection<T> {
    chain: T,
    urls: Vec<String>,
    made: Instant,
}

impl<T> Connection<T> {
    fn new(chain: T, nodes: Nodes) -> Self {
        Self {
            chain,
            urls: nodes.urls,
            made: Instant::now(),
        }
    }

    fn fits(&self, nodes: &Nodes) -> bool {
        self.urls == nodes.urls && self.made.elapsed() < CONNECTION_LIFE
    }
}

impl Computer {
    /// Where `nodes` names a node or a network, the nodes in the settings do not count.
    pub fn new(home: PathBuf, mut nodes: Nodes, allow_stale_node: bool) -> Self {
        let warning = Arc::<Mutex<Option<String>>>::default();
        let slot = warning.clone();
        nodes.on_failover = Arc::new(move |text| *lock(&slot) = Some(text.into()));
        Self {
            home,
            nodes,
            allow_stale_node,
            connection: Mutex::default(),
            mirror: Mutex::default(),
            warning,
        }
    }

    /// Whether the command line has named the nodes, so that no page can choose others.
    pub fn has_named_nodes(&self) -> bool {
        !self.nodes.urls.is_empty() || self.nodes.network.is_some()
    }

    fn nodes_for(&self, settings: &Settings) -> Nodes {
        let mut nodes = self.nodes.clone();
        if !self.has_named_nodes() {
            nodes.urls = settings.nodes.clone();
        }
        nodes
    }

    /// Requests share a connection, as it keeps what never changes.
    fn chain(&self, settings: &Settings) -> Result<Arc<dyn Chain + Send + Sync>> {
        let nodes = self.nodes_for(settings);
        let mut connection = lock(&self.connection);
        if let Some(connection) = connection.as_ref().filter(|it| it.fits(&nodes)) {
            return Ok(connection.chain.clone());
        }
        *lock(&self.warning) = None;
        let chain = nodes.connect(&self.home, &*nodes.on_failover)?;
        *connection = Some(Connection::new(chain.clone(), nodes));
        Ok(chain)
    }

    /// What a mirror knows outlasts its connection.
    pub(crate) fn mirror(&self, settings: &Settings) -> Result<Option<Arc<Mirror>>> {
        let nodes = self.nodes_for(settings);
        let mut connection = lock(&self.mirror);
        if let Some(connection) = connection.as_ref().filter(|it| it.fits(&nodes)) {
            return Ok(connection.chain.clone());
        }
        let mut mirror = nodes.mirror(&self.home)?;
        let earlier = connection.take().and_then(|it| it.chain);
        if let Some((mirror, earlier)) = mirror.as_mut().zip(earlier) {
            mirror.take_over(&earlier);
        }
        let mirror = mirror.map(Arc::new);
        *connection = Some(Connection::new(mirror.clone(), nodes));
        Ok(mirror)
    }

    fn open(&self, chain: Arc<dyn Chain>) -> Result<Wallet<'static>> {
        let mut wallet = Wallet::new(chain, Home::new(&self.home), SystemClock::new())?;
        wallet.allow_stale_node = self.allow_stale_node;
        Ok(wallet)
    }
}

impl World for Computer {
    fn home(&self) -> &Path {
        &self.home
    }

    fn wallet(&self, settings: &Settings) -> Result<Wallet<'static>> {
        self.open(self.chain(settings)?)
    }

    fn viewer(&self, settings: &Settings) -> Result<Wallet<'static>> {
        match self.mirror(settings)? {
            Some(mirror) => self.open(mirror),
            None => self.wallet(settings),
        }
    }

    fn banner(&self) -> Markup {
        html! {
            @if let Some(warning) = &*lock(&self.warning) {
                (notice(Tone::Warning, html! { (sentence(warning)) }))
            }
            @if self.allow_stale_node {
                (notice(Tone::Warning, html! {
                    "The app was told to trust a node that is behind, so amounts may be out of date."
                }))
            }
        }
    }

    fn choose(&self, network: NetworkChoice) -> Result<Vec<String>> {
        let mut nodes = self.nodes.clone();
        nodes.network = Some(network);
        let notices = RefCell::new(Vec::new());
        nodes.remember(&self.home, |it| notices.borrow_mut().push(it.into()))?;
        *lock(&self.connection) = None;
        *lock(&self.mirror) = None;
        Ok(notices.into_inner())
    }

    fn options(&self) -> String {
        if !self.has_named_nodes() && !self.allow_stale_node {
            return String::new();
        }
        let Nodes { urls, network, .. } = &self.nodes;
        format!("{urls:?} {network:?} {}", self.allow_stale_node)
    }
}
