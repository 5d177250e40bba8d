//! Vaults in words.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::{counted, out_point_to_text, to_hex};
use ckb_sphincs_wallet::report::VaultTerms;
use ckb_sphincs_wallet::{Role, VaultStatus};

use super::advice;

/// A longer list of deposits is left to the JSON.
const MAX_LISTED: usize = 20;

pub fn terms(terms: &VaultTerms) -> String {
    let heir = terms.heir.as_deref().unwrap_or("not given");
    let delay = ckb_sphincs_core::delay::Delay(terms.delay_epochs);
    format!(
        "  owner      {}\n  heir       {heir}\n  after      {delay} with no move\n",
        terms.owner
    )
}

/// What a vault holds, and when its heir's path opens.
pub fn status(vault: &VaultStatus) -> String {
    let VaultStatus { id, delay, .. } = vault;
    let held = Ckb(vault.total());
    let cells = counted(vault.cells.len(), "cell");
    let mut text = match vault.role {
        None => String::new(),
        Some(Role::Heir) => {
            format!("Vault {id} names this holder as its heir: {held} in {cells}\n")
        }
        Some(Role::Owner) => format!(
            "Vault {id} was found for this owner: {held} in {cells}\n  its heir has lock hash {}, \
             and waits {delay}. Anyone can make a vault with any heir\n",
            to_hex(vault.heir)
        ),
    };
    let indent = if text.is_empty() { "" } else { "  " };
    if let open @ 1.. = vault.open_to_heir() {
        text += &format!("{indent}The heir's path is OPEN NOW for {}.\n", Ckb(open));
    }
    if let Some(due) = vault.next_opening() {
        let rest = if vault.open_to_heir() > 0 {
            " for more"
        } else {
            ""
        };
        text += &format!("{indent}The heir's path opens{rest} at {due}.\n");
    }
    let in_dao = vault.cells.iter().filter(|it| it.is_in_dao());
    for it in in_dao.take(MAX_LISTED) {
        let name = out_point_to_text(&it.cell.out_point);
        let date = (it.opens).map_or("now".into(), |due| {
            format!("about {}", date_to_text(due.about))
        });
        let amount = Ckb(it.cell.capacity());
        text += &format!("{indent}  for {amount} in the Nervos DAO ({name}): {date}\n");
    }
    text
}

/// The same for several, and then what to do about those that were found.
pub fn statuses(vaults: &[VaultStatus]) -> String {
    let mut text = String::from_iter(vaults.iter().map(status));
    let has = |role| vaults.iter().any(|it| it.role == Some(role));
    if has(Role::Owner) {
        text += &format!("To use a vault that was found, {}.\n", advice::FOUND_VAULT);
    }
    if has(Role::Heir) {
        text += "`vault claim` takes what is open to the heir.\n";
    }
    text
}
