//! The wallet itself: its chain, its store, its settings and what it knows.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::registry::Registry;
use ckb_types::packed::OutPoint;

use crate::chain::{CellState, Chain, ChainInfo, ListedCell, Search};
use crate::clock::{Clock, Patience};
use crate::records;
use crate::store::Store;

/// Plans, checks and sends transactions on one chain. It holds no keys.
pub struct Wallet<'a> {
    /// How fees are chosen.
    pub fees: Fees,
    /// How long to wait for a block, or for another run. The default is 10 minutes.
    pub patience: Duration,
    /// Whether to plan and send on a node that is [behind](Self::staleness). The default is no.
    pub allow_stale_node: bool,
    /// Is told, in words for the user, of each step that can take a while.
    pub on_progress: Box<dyn Fn(&str) + 'a>,
    pub(crate) chain: Arc<dyn Chain + 'a>,
    pub(crate) store: Box<dyn Store + 'a>,
    pub(crate) clock: Box<dyn Clock + 'a>,
    pub(crate) registry: Registry,
    pub(crate) info: ChainInfo,
    /// Cells with no record that may hold a lock's code, so that it is searched for only once.
    pub(crate) leads: RefCell<Vec<Deployment>>,
}

impl<'a> Wallet<'a> {
    /// Asks the chain who it is, and reads the deployments that `store` has for it.
    pub fn new(
        chain: Arc<dyn Chain + 'a>,
        store: impl Store + 'a,
        clock: impl Clock + 'a,
    ) -> Result<Self> {
        let info = chain.info()?;
        Ok(Self {
            fees: Fees::default(),
            patience: Duration::from_secs(600),
            allow_stale_node: false,
            on_progress: Box::new(|_| ()),
            registry: records::load(&store, &info.network)?,
            store: Box::new(store),
            clock: Box::new(clock),
            leads: RefCell::default(),
            chain,
            info,
        })
    }

    /// The chain's identity.
    pub fn network(&self) -> &Network {
        &self.info.network
    }

    /// The locks that the wallet knows.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The same, to give it a newer list of releases, or deployments that are kept elsewhere.
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    pub(crate) fn progress(&self, step: &str) {
        (self.on_progress)(step);
    }

    pub(crate) fn start_waiting(&self) -> Patience<'_> {
        Patience::start(&*self.clock, self.patience)
    }

    /// What the searches find, led by the cells of an earlier attempt. Those must be in the first
    /// transaction of a sweep, and an indexer can go on hiding them after the attempt is gone.
    pub(crate) fn list(&self, searches: &[Search], leading: &[Cell]) -> Result<Vec<ListedCell>> {
        let is_sought = |lock| searches.iter().any(|search| search.matches(&lock));
        let leading = leading.iter().filter(|cell| is_sought(cell.output.lock()));
        let known: HashSet<_> = leading.clone().map(|cell| &cell.out_point).collect();
        let mut others = self.chain.cells(searches)?;
        others.retain(|listed| !known.contains(&listed.cell.out_point));
        let leading = leading.map(|cell| ListedCell {
            cell: cell.clone(),
            reward_block: None,
        });
        Ok(leading.chain(others).collect())
    }

    pub(crate) fn state(&self, out_point: &OutPoint) -> Result<CellState> {
        let states = self.chain.cell_states(std::slice::from_ref(out_point))?;
        Ok(states.first().copied().unwrap_or(CellState::Gone))
    }
}
