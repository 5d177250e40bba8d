//! The choices when the lock's code is not on the chain, and paying for it from the old wallet.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::orders::{Deploy, Keeper, Plan};
use ckb_sphincs_wallet::payment::{Engine, Payment, Planned, Receipt, Signed};
use ckb_sphincs_wallet::{Holder, LockCode, SecpAddresses, Wallet};
use maud::{Markup, html};

use super::old_wallet::payer;
use super::{OldWallet, PATH, page, remainder};
use crate::Account;
use crate::flow::{self, Begun, Job, Link, Payer};
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::advice::lacks_lock;
use crate::view::parts::{Tone, ckb, notice};

const INSTALL: &str = "get-safe/install";
const MINE: &str = "mine";
const PERMANENT: &str = "permanent";

struct Install {
    old: OldWallet,
    from: SecpAddresses,
    order: Deploy,
}

pub fn routes(routes: Routes) -> Routes {
    routes.post(INSTALL, install)
}

fn code_for(holder: &Holder) -> Result<LockCode> {
    match holder {
        Holder::Key(key) => LockCode::for_set(key.set()),
        _ => Err(error!(Input, "choose a wallet of one key")),
    }
}

pub fn choices(form: &Form, wallet: &Wallet, old: &OldWallet) -> Result<Page> {
    let holder = &old.account.holder;
    let code = code_for(holder)?;
    let own = Keeper::holder(wallet.codes(), holder, &code)?;
    let [own_cost, permanent_cost] = [own, Keeper::Nobody].map(|it| Deploy::cost(&code, &it, None));
    let payer = wallet.secp_sources(&old.addresses(wallet)?.lock_args)?;
    let holdings = wallet.holdings(payer.accounts().iter().map(|it| it.lock()))?;
    let free = total(&holdings.spendable);
    let button = |keeper: &str, cost: u64, label: &str| {
        html! {
            @if free > cost {
                (form.post(INSTALL, html! { (form.hidden("keeper", keeper)) button.button.quiet[keeper == PERMANENT] { (label) } }))
            } @else {
                p.muted { "Your old wallet has too little for this." }
            }
        }
    };
    let body = html! {
        p {
            "The quantum-safe lock is a small program, which must be stored on the network before "
            "it can guard anything. No copy that you can rely on is there yet. Storage costs 1 CKB "
            "a byte, and your old wallet has " strong { (ckb(free)) } " free to pay with."
        }
        section.card {
            h2 { "Install it for yourself: " (ckb(own_cost)) ", which stays yours" }
            p {
                "The CKB is set aside under your new key, and cannot be spent while your funds use "
                "the lock. Once someone installs a permanent copy, you can take it back."
            }
            (button(MINE, own_cost, "Install it for myself"))
        }
        section.card {
            h2 { "Install it for everyone: " (ckb(permanent_cost)) ", gone for ever" }
            p { "Nobody can remove this copy, not even you. Everyone after you pays nothing." }
            (button(PERMANENT, permanent_cost, "Install it for ever"))
        }
        section.card {
            h2 { "Wait for someone else: free" }
            p { "One permanent copy serves everyone. Until then, your funds stay in your old wallet." }
            a.button.quiet href=(PATH) { "Look again" }
        }
        @if *wallet.network() == Network::MAINNET {
            p.muted {
                "The lock that Quantum Purse uses is already there, and is not offered: keys that "
                "a quantum computer could break can replace its program."
            }
        }
    };
    Ok(page("The lock is not on this network yet", body))
}

fn install(request: &Request) -> Result<Reply> {
    let Some(old) = OldWallet::opened(request)? else {
        return Ok(Reply::to(PATH));
    };
    request.work("Testing the lock", move |request| {
        let wallet = request.wallet()?;
        // Someone may have installed it since the choices were shown.
        match old.route(&wallet) {
            Err(refusal) if lacks_lock(&refusal) => {}
            _ => return Ok(Reply::to(PATH)),
        }
        let mut form = request.form();
        let code = code_for(&old.account.holder)?;
        let keeper = match form.value("keeper") {
            MINE => Keeper::holder(wallet.codes(), &old.account.holder, &code)?,
            PERMANENT => Keeper::Nobody,
            _ => return Ok(Reply::to(PATH)),
        };
        let from = old.addresses(&wallet)?;
        let order = Deploy {
            payer: wallet.secp_sources(&from.lock_args)?,
            unused: from.unused,
            code,
            keeper,
            again: false,
        };
        let job = Install {
            old: old.clone(),
            from,
            order,
        };
        match form.check("", flow::review(request, job)) {
            Some(review) => Ok(review),
            None => Ok(choices(&form, &wallet, &old)?.into()),
        }
    })
}

impl Job for Install {
    fn title(&self) -> String {
        "Install the lock".into()
    }

    fn begin<'w>(&self, _: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>> {
        Ok(engine.begin(&self.order, None)?.into())
    }

    fn keys(&self) -> Vec<Account> {
        vec![self.old.account.clone()]
    }

    fn payer(&self) -> Option<Payer> {
        Some(payer(&self.from))
    }

    fn sign<'w>(
        &self,
        _: &'w Wallet,
        payment: Payment<'w, Planned>,
        keys: &[SecretKey],
    ) -> Result<Payment<'w, Signed>> {
        self.old.sign(payment, keys)
    }

    fn explain(&self, _: &Wallet, _: &Plan, _: &[Review]) -> Result<Markup> {
        let Deploy {
            code,
            keeper,
            payer,
            ..
        } = &self.order;
        let cost = ckb(Deploy::cost(code, keeper, Some(payer)));
        Ok(match keeper {
            Keeper::Nobody => notice(
                Tone::Warning,
                html! {
                    "This spends " strong { (cost) } " for ever. Nobody can ever get it back."
                },
            ),
            _ => notice(
                Tone::Info,
                html! {
                    "This sets " strong { (cost) } " aside under your new key, to store the lock."
                },
            ),
        })
    }

    fn notes(&self, plan: &Plan) -> Markup {
        remainder::notes(plan)
    }

    fn after(&self, request: &Request, receipts: &[Receipt]) -> Result<()> {
        if let Some(receipt) = receipts.last() {
            let deployment = self.order.made_by(&receipt.tx_hash);
            request.wallet()?.record_deployment(&deployment)?;
        }
        Ok(())
    }

    fn next(&self) -> Link {
        Link::new(PATH, "Move your funds")
    }

    fn back(&self) -> String {
        PATH.into()
    }

    fn button(&self) -> String {
        "Install it".into()
    }
}
