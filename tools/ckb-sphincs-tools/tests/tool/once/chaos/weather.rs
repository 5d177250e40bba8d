//! What happens to the two nodes while the payments are made.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rand::Rng;

use super::Chaos;

const BLOCK_TIME: Duration = Duration::from_millis(700);
/// It is also the deepest reorganisation.
const MAX_LAG: u64 = 10;

impl Chaos {
    /// Mines, and brings a trouble each time that `spacing` more payments are made.
    pub fn make_weather(&self, spacing: usize, round: usize, is_over: impl Fn() -> bool) {
        let node = &self.stage.node;
        let mut random = self.random(usize::MAX - round);
        let mut troubles = self.finished.load(SeqCst) / spacing;
        let mut lag = MAX_LAG;
        while !is_over() {
            std::thread::sleep(BLOCK_TIME);
            let _alone = self.chains.lock().unwrap();
            let is_due = self.finished.load(SeqCst) / spacing > troubles;
            // A lost pool troubles nobody while it is empty.
            if is_due && !node.pool().is_empty() {
                match troubles % 3 {
                    0 => self.lose_pool(),
                    1 => self.reorganise(),
                    _ => {
                        self.reorganise();
                        self.lose_pool();
                    }
                }
                troubles += 1;
                lag = random.random_range(3..=MAX_LAG);
            }
            node.mine(1);
            self.twin.follow(node, node.tip().saturating_sub(lag));
        }
    }

    /// Ends the twin's lag, so that no later reorganisation undoes a block that is there now.
    pub fn level_twin(&self) {
        self.twin.follow(&self.stage.node, self.stage.node.tip());
        self.twin.lose_pool();
    }

    pub fn lose_pool(&self) {
        self.count("lost pools", 1);
        self.count("transactions lost", self.stage.node.pool().len());
        self.stage.node.lose_pool();
    }

    fn reorganise(&self) {
        let node = &self.stage.node;
        let since_fork = [(self.stage.lock.clone(), self.twin.tip() + 1)];
        let undone = node.chain().spends(&since_fork).unwrap();
        self.count("reorganisations", 1);
        self.count("transactions undone", undone.len());
        // Else the fork could bring a payment whose cancellation it undoes, as it has every right to.
        self.twin.lose_pool();
        node.be_overtaken_by(&self.twin);
    }
}
