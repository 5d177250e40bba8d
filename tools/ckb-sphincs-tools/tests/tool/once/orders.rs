//! The kinds of payment, each with its payer.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::system::DAO;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellOutput, Script};

use super::stage::{KEY, SET, Stage, address, hash_of, payee};
use crate::support::assets::{code, plain, type_hash};
use crate::support::world::SECP_KEY;
use crate::support::*;

/// A payment that can be told from all others on the chain.
#[derive(Clone)]
pub struct Payment {
    /// The command that makes it.
    pub line: String,
    /// Its recipients and amounts, as `transfer` and `tx build` take them.
    pub terms: String,
    /// Where it goes. For a list, the last row.
    pub lock: Script,
    is_deposit: bool,
}

pub struct Order {
    pub payment: Payment,
    /// Another of the same payer, in plain CKB.
    pub other: Payment,
    /// The flags that name the payer.
    pub holder: String,
    /// The same, with the keys to sign.
    pub keys: String,
    /// The payer's lock, or the first of them.
    pub lock: Script,
    /// The key files that sign a transaction file.
    signers: Vec<&'static str>,
}

impl Payment {
    fn command(line: String, lock: Script) -> Self {
        Self {
            line: line + " --yes",
            terms: String::new(),
            lock,
            is_deposit: false,
        }
    }

    fn with_terms(keys: &str, terms: String, lock: Script) -> Self {
        let line = format!("transfer {keys} {terms}");
        Self {
            terms,
            ..Self::command(line, lock)
        }
    }

    pub fn transfer(keys: &str, to: Script, amount: &str) -> Self {
        Self::with_terms(keys, format!("--to {} {amount}", address(&to)), to)
    }

    pub fn with(&self, flags: &str) -> String {
        format!("{} {flags}", self.line)
    }

    /// The committed transactions that make it.
    pub fn arrivals(&self, stage: &Stage) -> Vec<Byte32> {
        let is_meant =
            |it: CellOutput| it.lock() == self.lock && is_deposit(&it) == self.is_deposit;
        let mut transactions = stage.node.history(&self.lock);
        transactions.retain(|tx| tx.outputs().into_iter().any(is_meant));
        transactions.iter().map(TransactionView::hash).collect()
    }

    /// Mines what is in the pool, and counts.
    #[track_caller]
    pub fn assert_arrives(&self, stage: &Stage, times: usize) {
        stage.node.settle();
        assert_eq!(self.arrivals(stage).len(), times, "{}", self.line);
    }
}

pub fn is_deposit(output: &CellOutput) -> bool {
    let script = output.type_().to_opt();
    script.is_some_and(|it| it.code_hash() == DAO.into())
}

impl Order {
    /// From the one cell of `key.json`.
    fn of_key(stage: &Stage, payment: Payment) -> Self {
        stage.fund(&stage.lock, &[5000]);
        Self {
            payment,
            other: Payment::transfer(KEY, payee(9), "--amount 200"),
            holder: KEY.into(),
            keys: KEY.into(),
            lock: stage.lock.clone(),
            signers: vec!["key.json"],
        }
    }

    pub fn ckb(stage: &Stage) -> Self {
        Self::of_key(stage, Payment::transfer(KEY, payee(1), "--amount 500"))
    }

    pub fn all(stage: &Stage) -> Self {
        Self::of_key(stage, Payment::transfer(KEY, payee(1), "--all"))
    }

    pub fn token(stage: &Stage) -> Self {
        let token = type_hash(&stage.fund_with_token(&[1000]));
        let amount = format!("--token {token} --amount 300 --base-units");
        Self::of_key(stage, Payment::transfer(KEY, payee(1), &amount))
    }

    pub fn list(stage: &Stage) -> Self {
        let rows = [3, 2, 1].map(|it| format!("{},{it}00,row {it}\n", address(&payee(it))));
        stage.write("list.csv", rows.concat());
        let terms = "--csv list.csv".into();
        Self::of_key(stage, Payment::with_terms(KEY, terms, payee(1)))
    }

    pub fn dao(stage: &Stage) -> Self {
        let line = format!("dao deposit {KEY} --amount 500");
        let payment = Payment {
            terms: "--dao-deposit 500".into(),
            is_deposit: true,
            ..Payment::command(line, stage.lock.clone())
        };
        Self::of_key(stage, payment)
    }

    /// From the one cell of a 2-of-2 multisig.
    pub fn multisig(stage: &Stage) -> Self {
        stage.issue(vec![code(embedded(LockKind::AllInOne).binary, None)]);
        let signers = vec!["a.json", "b.json"];
        let mut create = "multisig create --threshold 2 --out team.json".to_owned();
        for name in &signers {
            let made = stage.json(&format!(
                "gen-key {name} --set slh-dsa-sha2-128f --plaintext"
            ));
            create += &format!(
                " --public-key {}",
                made["checksummed_key"].as_str().unwrap()
            );
        }
        let lock = parse_address(&stage.json(&create)["address"]);
        stage.fund(&lock, &[5000]);
        let keys = "--multisig team.json --key-file a.json --key-file b.json";
        Self {
            payment: Payment::transfer(keys, payee(1), "--amount 500"),
            other: Payment::transfer(keys, payee(9), "--amount 200"),
            holder: "--multisig team.json".into(),
            keys: keys.into(),
            lock,
            signers,
        }
    }

    /// Five accounts. The other payment is from the key of the first.
    pub fn sweep(stage: &Stage) -> Self {
        let made = stage.json("gen-key first.json --plaintext");
        stage.write("phrase.txt", made["phrase"].as_str().unwrap());
        stage.json(&format!(
            "accounts --phrase-file phrase.txt --set {SET} --count 5 --out list.json"
        ));
        let list = read_json(stage.path("list.json"));
        let accounts = list["accounts"].as_array().unwrap().iter();
        let locks = Vec::from_iter(accounts.map(|it| parse_address(&it["address"])));
        stage.issue(locks.iter().map(|lock| plain(lock, 1000)).collect());
        let keys = "--accounts list.json --phrase-file phrase.txt";
        let line = format!("sweep {keys} --to {}", address(&payee(1)));
        Self {
            payment: Payment::command(line, payee(1)),
            other: Payment::transfer("--key-file first.json", payee(9), "--amount 200"),
            holder: "--accounts list.json".into(),
            keys: keys.into(),
            lock: locks[0].clone(),
            signers: vec!["first.json"],
        }
    }

    /// From the one cell of a secp256k1 key, to `key.json`.
    pub fn migrate(stage: &Stage) -> Self {
        stage.write("secp.key", SECP_KEY);
        let lock = secp_lock(&SecpKey::parse(SECP_KEY).unwrap().lock_arg());
        stage.fund(&lock, &[5000]);
        let keys = "--prikey-file secp.key";
        let line = format!("migrate {KEY} {keys} --amount 500");
        let other = format!("cc_to_sphincsplus --key_file other.json {keys} --amount 200");
        Self {
            payment: Payment::command(line, stage.lock.clone()),
            other: Payment::command(other, stage.new_key("other.json", 2)),
            holder: format!("--address {}", address(&lock)),
            keys: keys.into(),
            lock,
            signers: Vec::new(),
        }
    }

    /// The command that writes `terms` to a file.
    pub fn build_line(&self, terms: &str, file: &str) -> String {
        format!("tx build {} {terms} --out {file}", self.holder)
    }

    /// Builds a file and signs it. Returns its transaction.
    #[track_caller]
    pub fn build(&self, stage: &Stage, terms: &str, file: &str) -> Byte32 {
        let built = stage.attempt(&self.build_line(terms, file)).ok();
        self.sign(stage, file);
        hash_of(&built.json["tx_hash"])
    }

    #[track_caller]
    pub fn sign(&self, stage: &Stage, file: &str) {
        for signer in &self.signers {
            stage.json(&format!(
                "tx sign {file} --key-file {signer} --yes --ckb-rpc offline"
            ));
        }
    }
}

fn parse_address(address: &serde_json::Value) -> Script {
    let address = address.as_str().unwrap();
    Network::TESTNET.parse_address(address).unwrap()
}
