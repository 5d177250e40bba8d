//! What the pool is bringing in and taking out, as `balance` reports it.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_wallet::{Pending, Statement};

/// One line for each amount that is not zero.
pub fn lines(pending: &Pending, prefix: &str) -> String {
    let mut text = String::new();
    let amounts = [
        (pending.incoming, "coming in"),
        (pending.outgoing, "going out"),
        (pending.change, "coming back as change"),
    ];
    for (amount, way) in amounts.into_iter().filter(|it| it.0 > 0) {
        text += &format!("{prefix}{} {way}\n", Ckb(amount));
    }
    for token in &pending.tokens {
        let amounts = [(token.incoming, "coming in"), (token.outgoing, "going out")];
        for (amount, way) in amounts.into_iter().filter(|it| it.0 > 0) {
            text += &format!("{prefix}{} {way}\n", token.token.with_amount(amount));
        }
    }
    text
}

pub fn summary(statement: &Statement) -> String {
    let mut text = String::new();
    let count = statement.pending.transactions.len();
    if count > 0 {
        text += &format!("Pending in {}:\n", counted(count, "transaction"));
        text += &lines(&statement.pending, "  ");
        text += &format!("That will leave {}.\n", Ckb(statement.expected));
    }
    if !statement.is_pool_whole {
        text += "Not all of the node's pool could be read, so pending payments that were not made \
                 from this home folder may be missing.\n";
    }
    text
}
