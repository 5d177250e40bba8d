//! Every command pays exactly once, with default flags and whatever befalls the node or the home
//! folder. Each scenario runs on the embedded chain and on a real node, and is judged by the chain.

/// Makes the tests of a scenario: on both nodes, and for each kind of [`Order`](orders::Order) that
/// is named.
macro_rules! scenario {
    ($name:ident) => {
        scenario!(@tests $name, run => |stage| super::super::$name(stage));
    };
    ($name:ident: $($kind:ident),+) => {
        scenario!(@tests $name, $($kind => |stage| {
            super::super::$name(stage, &crate::once::orders::Order::$kind(stage))
        }),+);
    };
    (@tests $name:ident, $($test:ident => |$stage:ident| $body:expr),+) => {
        mod $name {
            mod embedded {
                $(#[test]
                fn $test() {
                    let $stage = &crate::once::stage::Stage::embedded();
                    $body
                })+
            }
            mod node {
                $(#[test]
                #[ignore = "needs a node: make test-node"]
                fn $test() {
                    let $stage = &crate::once::stage::Stage::real();
                    $body
                })+
            }
        }
    };
}

mod backups;
mod balances;
mod cancelling;
mod chaos;
mod files;
mod lagging;
mod lost;
mod nodes;
mod orders;
mod stage;
mod statuses;
