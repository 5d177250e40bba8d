//! Tokens of the sUDT and xUDT standards.

use std::collections::BTreeMap;
use std::fmt;

use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::Script;
use ckb_types::{H256, h256};

pub use super::label::Label;
pub(crate) use super::label::Source;
use super::{Asset, Facts, first_without_heir};
use crate::cell::{Cell, Output, smallest};
use crate::system::data_hash;
use crate::{Result, ensure, error};

const BY_DATA_HASH: [(H256, Standard); 2] = [
    (
        h256!("0xe1e354d6d643ad42724d40967e334984534e0367405c5ae42a9d7d63d77df419"),
        Standard::Sudt,
    ),
    (
        h256!("0x50bd8d6680b8b9cf98b73f3c08faf8b2a21914311954118ad6609be6e78a1b95"),
        Standard::Xudt,
    ),
];

/// A type ID exists on one chain only.
const BY_TYPE_HASH: [(H256, Standard); 8] = [
    // sUDT on mainnet and on testnet, and xUDT on testnet.
    (
        h256!("0x5e7a36a77e68eecc013dfa2fe6a23f3b6c344b04005808694ae6dd45eea4cfd5"),
        Standard::Sudt,
    ),
    (
        h256!("0xc5e5dcf215925f7ef4dfaf5f4b4f105bc321c02776d6e7d52a1db3fcd9d011a4"),
        Standard::Sudt,
    ),
    (
        h256!("0x25c29dc317811a6f6f3985a7a9ebc4838bd388d19d0feeecf0bcd60f6c0975bb"),
        Standard::Xudt,
    ),
    // Code of their own in xUDT's format: USDI, RUSD and ccBTC on mainnet.
    (
        h256!("0xbfa35a9c38a676682b65ade8f02be164d48632281477e36f8dc2f41f79e56bfc"),
        Standard::Xudt,
    ),
    (
        h256!("0x26a33e0815888a4a0614a0b7d09fa951e0993ff21e55905510104a0b1312032b"),
        Standard::Xudt,
    ),
    (
        h256!("0x092c2c4a26ea475a8e860c29cf00502103add677705e2ccd8d6fe5af3caa5ae3"),
        Standard::Xudt,
    ),
    // USDI and RUSD on testnet.
    (
        h256!("0xcc9dc33ef234e14bc788c43a4848556a5fb16401a04662fc55db9bb201987037"),
        Standard::Xudt,
    ),
    (
        h256!("0x1142755a044bf2ee358cba9f2da187ce928c91cd4dc8692ded0337efa677d21a"),
        Standard::Xudt,
    ),
];

/// Which code a token runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standard {
    /// The simple user-defined token.
    Sudt,
    /// The extensible one, or a well-known token's own code in its format.
    Xudt,
}

impl Standard {
    /// The standard of a type script that is known by its code hash alone.
    pub fn of_script(script: &Script) -> Option<Self> {
        if script.hash_type() == ScriptHashType::Type.into() {
            look_up(&BY_TYPE_HASH, &script.code_hash().into())
        } else {
            look_up(&BY_DATA_HASH, &script.code_hash().into())
        }
    }

    /// Every script with empty args that is known by its code hash to be a standard's.
    pub fn scripts() -> impl Iterator<Item = Script> {
        use ScriptHashType::{Data, Data1, Data2, Type};
        let named = |hash: &H256, hash_type| crate::system::script(hash, hash_type, &[]);
        let by_data = BY_DATA_HASH.iter();
        let by_data = by_data.flat_map(move |it| [Data, Data1, Data2].map(|by| named(&it.0, by)));
        by_data.chain(BY_TYPE_HASH.iter().map(move |it| named(&it.0, Type)))
    }

    pub(super) fn of_code(code: &[u8]) -> Option<Self> {
        look_up(&BY_DATA_HASH, &data_hash(code))
    }
}

fn look_up(known: &[(H256, Standard)], hash: &H256) -> Option<Standard> {
    known.iter().find(|it| it.0 == *hash).map(|it| it.1)
}

impl fmt::Display for Standard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sudt => "sUDT",
            Self::Xudt => "xUDT",
        })
    }
}

/// What one token cell holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// The type script, whose hash names the token.
    pub script: Script,
    /// Its standard.
    pub standard: Standard,
    /// In the token's base units.
    pub amount: u128,
    /// The data after the amount, which belongs to the token.
    pub extra: Bytes,
    /// Its symbol and decimals, if they are known. No cell of the token says them.
    pub label: Option<Label>,
}

impl Token {
    /// The token in `cell`, if it holds one.
    pub fn of(cell: &Cell, facts: &Facts) -> Option<Self> {
        let script = cell.output.type_().to_opt()?;
        Some(Self {
            standard: Standard::of_script(&script).or_else(|| facts.standard_of(&script))?,
            amount: Self::amount_in(&cell.data)?,
            extra: cell.data.slice(16..),
            label: facts.label_of(&script),
            script,
        })
    }

    /// Whether `cell` has the shape of a token, so that its type script's code is worth a look.
    pub fn could_be_in(cell: &Cell) -> bool {
        cell.output.type_().is_some() && cell.data.len() >= size_of::<u128>()
    }

    /// The token's name on the chain.
    pub fn type_hash(&self) -> H256 {
        self.script.calc_script_hash().into()
    }

    /// The base units that a token cell with this data holds, unless the data is too short.
    pub fn amount_in(data: &[u8]) -> Option<u128> {
        data.first_chunk().copied().map(u128::from_le_bytes)
    }

    /// Another amount of the same token, in base units.
    pub fn with_amount(&self, amount: u128) -> Self {
        Self {
            amount,
            ..self.clone()
        }
    }

    /// The amount alone: in tokens if it has a label, and otherwise in base units.
    pub fn number(&self) -> String {
        match &self.label {
            Some(label) => label.number(self.amount),
            None => self.amount.to_string(),
        }
    }

    /// Reads an amount in base units.
    pub fn parse_amount(text: &str) -> Result<u128> {
        let digits = text.trim();
        ensure!(
            !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()),
            Input,
            "an amount in base units is a whole number, with no point or grouping"
        );
        digits
            .parse()
            .map_err(|_| error!(Input, "no token amount is 2^128 or more"))
    }

    /// The smallest cell under `lock` that holds `amount` of this token, and `extra` after it.
    pub fn output(&self, lock: &Script, amount: u128, extra: &[u8]) -> Output {
        let data = [&amount.to_le_bytes(), extra].concat();
        smallest(lock, Some(self.script.clone()), data.into())
    }
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (units, number) = (self.amount, self.number());
        let name = format!("{} token {:#x}", self.standard, self.type_hash());
        let Some(label) = &self.label else {
            return write!(formatter, "{units} of {name} (base units)");
        };
        let amount = format!("{number} {}", label.symbol());
        match label.source() {
            Source::Trusted => write!(formatter, "{amount} ({name})"),
            Source::Chain => write!(
                formatter,
                "{amount} (unverified name; {units} base units of {name})"
            ),
            Source::File => write!(
                formatter,
                "{units} of {name} (base units; the file calls that {amount}, without proof)"
            ),
        }
    }
}

/// The sum of each token among some assets, to be shown. An issuer can make it pass 2^128, and then
/// it stops there.
pub fn totals<'a>(assets: impl IntoIterator<Item = &'a Asset>) -> Vec<Token> {
    let mut totals = BTreeMap::<H256, Token>::new();
    for asset in assets {
        let Asset::Token(token) = asset else { continue };
        let add = |sum: &mut Token| sum.amount = sum.amount.saturating_add(token.amount);
        totals
            .entry(token.type_hash())
            .and_modify(add)
            .or_insert(token.clone());
    }
    totals.into_values().collect()
}

/// The exact sum of some amounts of one token.
pub fn sum<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> Result<u128> {
    let sum = (tokens.into_iter()).try_fold(0u128, |sum, token| sum.checked_add(token.amount));
    sum.ok_or_else(|| error!(Refused, "the amounts of a token add up past 2^128"))
}

/// The fewest cells under `lock` that hold all of some amounts of one token. Each amount with
/// extra data keeps a cell of its own, and nothing needs none.
pub fn merged(tokens: &[Token], lock: &Script) -> Result<Vec<Output>> {
    let (bare, carriers): (Vec<&Token>, Vec<&Token>) =
        tokens.iter().partition(|it| it.extra.is_empty());
    let amount = sum(bare.iter().copied())?;
    let merged = bare
        .first()
        .filter(|_| amount > 0)
        .map(|it| it.output(lock, amount, &[]));
    let carriers = carriers
        .iter()
        .map(|it| it.output(lock, it.amount, &it.extra));
    Ok(merged.into_iter().chain(carriers).collect())
}

fn sums(cells: &[Cell], facts: &Facts) -> Result<BTreeMap<H256, u128>> {
    let mut by_hash = BTreeMap::<H256, Vec<Token>>::new();
    for token in cells.iter().filter_map(|cell| Token::of(cell, facts)) {
        by_hash.entry(token.type_hash()).or_default().push(token);
    }
    let mut sums = BTreeMap::new();
    for (hash, tokens) in by_hash {
        sums.insert(hash, sum(&tokens)?);
    }
    Ok(sums)
}

/// The base units that `inputs` hold and `outputs` do not, of each token that has any.
pub(crate) fn burnt(inputs: &[Cell], outputs: &[Cell], facts: &Facts) -> Result<Vec<(H256, u128)>> {
    let after = sums(outputs, facts)?;
    let loss = |(hash, spent): (H256, u128)| {
        let made = after.get(&hash).copied().unwrap_or(0);
        (spent > made).then(|| (hash, spent - made))
    };
    Ok(sums(inputs, facts)?.into_iter().filter_map(loss).collect())
}

/// The token's own script lets anyone burn it, so nothing but this rule prevents that.
pub(super) fn check(inputs: &[Cell], outputs: &[Cell], facts: &Facts) -> Result<()> {
    let before = sums(inputs, facts)?;
    let after = sums(outputs, facts)?;
    for hash in before.keys().chain(after.keys()) {
        let [spent, made] = [&before, &after].map(|sums| sums.get(hash).copied().unwrap_or(0));
        // Even with an amount of 0, a new type script would be a new condition on the cell.
        ensure!(
            spent == made && before.contains_key(hash),
            Refused,
            "token {hash:#x} would be destroyed or made up: {spent} goes in and {made} comes out"
        );
    }
    let extra = |cell: &Cell| {
        let token = Token::of(cell, facts).filter(|token| !token.extra.is_empty())?;
        Some((token.script, token.extra))
    };
    let carriers = inputs.iter().filter_map(|cell| Some((cell, extra(cell)?)));
    first_without_heir(carriers, outputs.iter().filter_map(extra)).map_or(Ok(()), |cell| {
        Err(error!(
            Refused,
            "the data after the amount in token cell {cell} would be destroyed"
        ))
    })
}
