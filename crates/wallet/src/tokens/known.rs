//! The well-known tokens, which have code of their own and no cell with their names.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::system::script;
use ckb_types::core::ScriptHashType;
use ckb_types::{H256, h256};

struct Known {
    network: Network,
    symbol: &'static str,
    decimals: u8,
    code_hash: H256,
    args: H256,
}

const KNOWN: [Known; 5] = [
    Known {
        network: Network::MAINNET,
        symbol: "USDI",
        decimals: 6,
        code_hash: h256!("0xbfa35a9c38a676682b65ade8f02be164d48632281477e36f8dc2f41f79e56bfc"),
        args: h256!("0xd591ebdc69626647e056e13345fd830c8b876bb06aa07ba610479eb77153ea9f"),
    },
    Known {
        network: Network::MAINNET,
        symbol: "RUSD",
        decimals: 8,
        code_hash: h256!("0x26a33e0815888a4a0614a0b7d09fa951e0993ff21e55905510104a0b1312032b"),
        args: h256!("0x360c9d87b2824c357958c23e8878f686001e88e9527a08ea229e7d9ba7fe39a7"),
    },
    Known {
        network: Network::MAINNET,
        symbol: "ccBTC",
        decimals: 8,
        code_hash: h256!("0x092c2c4a26ea475a8e860c29cf00502103add677705e2ccd8d6fe5af3caa5ae3"),
        args: h256!("0x68e64ba4b0daeeec45c1f983d6d574fca370442cafb805bc4265ef74870a4ac8"),
    },
    Known {
        network: Network::TESTNET,
        symbol: "USDI",
        decimals: 6,
        code_hash: h256!("0xcc9dc33ef234e14bc788c43a4848556a5fb16401a04662fc55db9bb201987037"),
        args: h256!("0x71fd1985b2971a9903e4d8ed0d59e6710166985217ca0681437883837b86162f"),
    },
    Known {
        network: Network::TESTNET,
        symbol: "RUSD",
        decimals: 8,
        code_hash: h256!("0x1142755a044bf2ee358cba9f2da187ce928c91cd4dc8692ded0337efa677d21a"),
        args: h256!("0x878fcc6f1f08d48e87bb1c3b3d5083f23f8a39c5d5c764f253b55b998526439b"),
    },
];

/// Each one of a chain, by its type hash.
pub(crate) fn on(network: &Network) -> Vec<(H256, Label)> {
    let entry = |it: &Known| {
        let script = script(&it.code_hash, ScriptHashType::Type, it.args.as_bytes());
        let label = Label::new(it.symbol, it.decimals).expect("the symbols are sound");
        (script.calc_script_hash().into(), label.trusted())
    };
    let here = KNOWN.iter().filter(|it| it.network == *network);
    here.map(entry).collect()
}

#[cfg(test)]
mod tests {
    use ckb_sphincs_core::asset::token::Standard;

    use super::*;

    #[test]
    fn each_has_a_standard_and_the_type_hash_that_is_published() {
        for it in &KNOWN {
            let script = script(&it.code_hash, ScriptHashType::Type, it.args.as_bytes());
            assert_eq!(Standard::of_script(&script), Some(Standard::Xudt));
        }
        let starts = |network| {
            let start = |(hash, label): (H256, Label)| {
                format!("{} {}", label.symbol(), &hash.to_string()[..8])
            };
            Vec::from_iter(on(network).into_iter().map(start))
        };
        assert_eq!(
            starts(&Network::MAINNET),
            ["USDI 7f3fba3f", "RUSD 71ff665b", "ccBTC 3cd44aec"]
        );
        assert_eq!(starts(&Network::TESTNET)[0], "USDI 07ac97b5");
        assert_eq!(on(&Network(H256([1; 32]))), []);
    }
}
