//! The flags of every command that pays a fee or sends.

use ckb_sphincs_core::amount::parse_shannons;
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_wallet::orders::Timing;
use ckb_sphincs_wallet::payment::{MAX_DEPTH, PaymentId};
use clap::Args;

#[derive(Args)]
pub struct FeeCap {
    /// Refuse a fee above this
    #[arg(long, value_name = "SHANNONS", default_value_t = Fees::default().max)]
    #[arg(value_parser = parse_shannons)]
    pub max_fee: u64,
}

impl FeeCap {
    pub fn fees(&self) -> Fees {
        let mut fees = Fees::default();
        fees.max = self.max_fee;
        fees
    }
}

#[derive(Args)]
pub struct FeeArgs {
    /// Pay exactly this fee for each transaction; one below the node's minimum is refused
    #[arg(long, value_name = "SHANNONS", conflicts_with = "fee_rate")]
    #[arg(value_parser = parse_shannons)]
    pub fee: Option<u64>,
    /// Pay this fee for each 1,000 bytes [default: the node's minimum, and at least 1000]
    #[arg(long, value_name = "SHANNONS")]
    #[arg(value_parser = parse_shannons)]
    pub fee_rate: Option<u64>,
    #[command(flatten)]
    pub cap: FeeCap,
}

impl FeeArgs {
    pub fn fees(&self) -> Fees {
        let mut fees = self.cap.fees();
        fees.exact = self.fee;
        fees.rate = self.fee_rate;
        fees
    }
}

#[derive(Args)]
pub struct SendArgs {
    /// Do not ask before sending; required without a terminal
    #[arg(long, short)]
    pub yes: bool,
    /// Sign, check and show the transaction, and send nothing
    #[arg(long)]
    pub dry_run: bool,
    /// How long to wait for a block, or for another run
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub timeout: u64,
}

#[derive(Args)]
#[group(skip)]
pub struct NowArg {
    /// Request a deposit's withdrawal at once, and not only in the last two days of its cycle
    #[arg(long)]
    now: bool,
}

impl NowArg {
    pub fn timing(&self) -> Timing {
        if self.now {
            Timing::Now
        } else {
            Timing::NearCycleEnd
        }
    }
}

#[derive(Args)]
pub struct IdArg {
    /// Name this payment for ever: the same id never pays twice, and gives the first result
    #[arg(long, value_name = "TEXT")]
    pub id: Option<PaymentId>,
}

#[derive(Args)]
pub struct WaitArgs {
    /// Return once the node has the transaction; ask later with `tx status`
    #[arg(long, conflicts_with = "confirmations")]
    no_wait: bool,
    /// Wait until this many blocks hold or follow the transaction, through reorganisations
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_DEPTH))]
    confirmations: Option<u64>,
}

impl WaitArgs {
    /// The depth to wait for.
    pub fn depth(&self) -> u64 {
        self.confirmations.unwrap_or(u64::from(!self.no_wait))
    }
}
