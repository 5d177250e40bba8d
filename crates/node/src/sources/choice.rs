//! From what the user has chosen to a chain.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::{ErrorKind, Result, ensure};
use ckb_sphincs_wallet::chain::Chain;
use ckb_sphincs_wallet::clock::Clock;
use ckb_sphincs_wallet::store::Store;
use ckb_sphincs_wallet::{Cause, Wallet};
use reqwest::Url;

use super::endpoints::{Endpoints, Public};
use super::remembered::{self, NetworkChoice};
use super::{AgreedChain, QUORUM};
use crate::{Home, Mirror, RpcChain, SystemClock};

/// Each source takes a thread, and is asked every question.
const MAX_SOURCES: usize = 16;

/// Which nodes to use.
///
/// | `urls` | `network` | The sources |
/// |---|---|---|
/// | one | none | that node, which is trusted |
/// | several | none | those nodes, which must agree |
/// | any | mainnet or testnet | those and the network's public endpoints, which must all agree |
/// | none | none | the network that the home folder remembers, or else the local node |
#[derive(Clone)]
#[non_exhaustive]
pub struct Nodes {
    /// The nodes that the user names. Those with one host and port count as one.
    pub urls: Vec<String>,
    /// A choice that the user makes now. The home folder remembers it.
    pub network: Option<NetworkChoice>,
    /// How long one request may take, and how long a source that lags is waited for.
    pub timeout: Duration,
    /// A list in place of [the usual one](Endpoints::load).
    pub endpoints: Option<Endpoints>,
    /// Is warned, in words for the user, when work goes on without one of the sources.
    pub on_failover: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Default for Nodes {
    fn default() -> Self {
        Self {
            urls: Vec::new(),
            network: None,
            timeout: Duration::from_secs(30),
            endpoints: None,
            on_failover: Arc::new(|_| ()),
        }
    }
}

impl Nodes {
    /// A wallet on these nodes, which keeps its records in the folder `home`.
    ///
    /// `notify` gets what the user must be shown. When a network is newly chosen, that is what its
    /// endpoints learn, and it comes before any of them is contacted.
    pub fn open(&self, home: &Path, notify: impl Fn(&str)) -> Result<Wallet<'static>> {
        self.open_with(home, Home::new(home), SystemClock::new(), notify)
    }

    /// The same with another store and clock. `home` then holds only the choice of network.
    pub fn open_with<'a>(
        &self,
        home: &Path,
        store: impl Store + 'a,
        clock: impl Clock + 'a,
        notify: impl Fn(&str),
    ) -> Result<Wallet<'a>> {
        let is_local = self.urls.is_empty() && self.network_in(home)? == NetworkChoice::Local;
        let chain = self.connect(home, notify)?;
        Wallet::new(chain, store, clock).map_err(|failure| match failure.kind() {
            ErrorKind::Node if is_local => Cause::NoNode(failure).into(),
            _ => failure,
        })
    }

    /// The chain alone. Nothing is contacted until it is used.
    pub fn connect(
        &self,
        home: &Path,
        notify: impl Fn(&str),
    ) -> Result<Arc<dyn Chain + Send + Sync>> {
        self.remember(home, &notify)?;
        let (urls, public) = self.sources(home)?;
        let urls = distinct(&urls);
        ensure!(
            !urls.is_empty(),
            Input,
            "the list of endpoints has no local node"
        );
        ensure!(
            urls.len() <= MAX_SOURCES,
            Input,
            "at most {MAX_SOURCES} nodes can be used at once"
        );
        let chains = urls.iter().map(|url| RpcChain::new(url, self.timeout));
        let mut chains = chains.collect::<Result<Vec<_>>>()?;
        if chains.len() >= QUORUM {
            let network = public.map(|it| it.network);
            return Ok(Arc::new(AgreedChain::new(chains, network, self)));
        }
        let chain = chains.remove(0);
        if self.urls.len() > 1 {
            let node = chain.name();
            notify(&format!(
                "All these addresses name {node}, so it is one source, and is trusted alone."
            ));
        }
        Ok(Arc::new(chain))
    }

    /// A mirror of the only source, if that is on this computer or its private network. Following
    /// every block would be a burden on anyone else's node.
    pub fn mirror(&self, home: &Path) -> Result<Option<Mirror>> {
        let (urls, _) = self.sources(home)?;
        Ok(match distinct(&urls)[..] {
            [url] if is_near(url) => Some(Mirror::new(RpcChain::new(url, self.timeout)?)),
            _ => None,
        })
    }

    /// Notes a new choice of network in the home folder, and contacts nothing.
    pub fn remember(&self, home: &Path, notify: impl Fn(&str)) -> Result<()> {
        let Some(choice) = self.network else {
            return Ok(());
        };
        if remembered::read(home).is_ok_and(|it| it == choice) {
            return Ok(());
        }
        let Some(public) = self.public(choice)? else {
            remembered::write(home, choice)?;
            notify("The choice of a network is forgotten. No public endpoint will be used.");
            return Ok(());
        };
        let memory = match remembered::write(home, choice) {
            Ok(()) => "This choice is remembered, and holds whenever no node is named.".into(),
            Err(failure) => format!("This choice could not be remembered ({failure})."),
        };
        let hosts = Vec::from_iter(public.urls.iter().filter_map(|it| server(it)));
        let hosts = hosts.join(" and ");
        notify(&format!(
            "Using the public endpoints of {choice}, {hosts}. Each sees your IP address, and \
             learns which addresses have one owner. They are checked against each other, but both \
             may have one operator, so use a node of your own for large amounts. {memory}"
        ));
        Ok(())
    }

    /// The URLs to ask, and the network whose public endpoints are among them.
    fn sources(&self, home: &Path) -> Result<(Vec<String>, Option<Public>)> {
        let public = self.public(self.network_in(home)?)?;
        let mut urls = self.urls.clone();
        match &public {
            Some(public) => urls.extend_from_slice(&public.urls),
            None if urls.is_empty() => urls.extend(self.endpoints()?.local),
            None => {}
        }
        Ok((urls, public))
    }

    /// A remembered choice never adds to the nodes that the user names.
    fn network_in(&self, home: &Path) -> Result<NetworkChoice> {
        match self.network {
            Some(choice) => Ok(choice),
            None if self.urls.is_empty() => remembered::read(home),
            None => Ok(NetworkChoice::Local),
        }
    }

    fn endpoints(&self) -> Result<Endpoints> {
        self.endpoints.clone().map_or_else(Endpoints::load, Ok)
    }

    fn public(&self, choice: NetworkChoice) -> Result<Option<Public>> {
        let public = match choice {
            NetworkChoice::Mainnet => self.endpoints()?.mainnet,
            NetworkChoice::Testnet => self.endpoints()?.testnet,
            NetworkChoice::Local => return Ok(None),
        };
        ensure!(
            distinct(&public.urls).len() >= QUORUM,
            Input,
            "the list of endpoints has fewer than two for {choice}"
        );
        Ok(Some(public))
    }
}

/// The first URL of each server. One that does not parse stays, to be refused later.
pub(super) fn distinct(urls: &[String]) -> Vec<&String> {
    let mut seen = HashSet::new();
    let is_new = |url: &&String| server(url).is_none_or(|it| seen.insert(it));
    urls.iter().filter(is_new).collect()
}

/// The host and the port. Whoever answers there can answer for every path, user and scheme.
fn server(url: &str) -> Option<String> {
    let url = Url::parse(url.trim()).ok()?;
    let mut host = url.host_str()?.trim_end_matches('.');
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    if address.is_ok_and(|it| it.is_loopback() || it.is_unspecified()) {
        host = "localhost";
    }
    Some(match url.port() {
        Some(port) => format!("{host}:{port}"),
        None => host.into(),
    })
}

fn is_near(url: &str) -> bool {
    server(url).is_some_and(|server| {
        let host = server.split(':').next().unwrap_or_default();
        host == "localhost" || host.parse().is_ok_and(|it: Ipv4Addr| it.is_private())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_near_on_this_computer_or_at_a_private_address() {
        for url in ["http://[::1]:1", "http://LOCALHOST", "http://192.168.1.9:1"] {
            assert!(is_near(url), "{url}");
        }
        for url in ["https://localhost.example", "http://192.0.2.1:1", "no URL"] {
            assert!(!is_near(url), "{url}");
        }
    }

    #[test]
    fn one_server_has_many_spellings() {
        let count = |urls: &[&str]| {
            let urls = Vec::from_iter(urls.iter().map(ToString::to_string));
            distinct(&urls).len()
        };
        let remote = [
            "https://node.example",
            " HTTPS://Node.Example.:443/key ",
            "http://user:secret@node.example/",
        ];
        assert_eq!(count(&remote), 1);
        let local = ["http://localhost:1", "http://127.0.0.1:1", "http://[::1]:1"];
        assert_eq!(count(&local), 1);
        assert_eq!(count(&[local[0], "http://localhost:2", remote[0]]), 3);
    }
}
