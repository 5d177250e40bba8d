//! Relays that lie, before a real node that keeps mining.

use crate::sources::lies;
use crate::sources::stage::Stage;

#[test]
#[ignore = "needs a node: make test-node"]
fn hidden_cells_and_an_old_tip_stop_the_command() {
    let stage = Stage::real();
    for lie in [
        lies::hide_a_cell,
        lies::hide_the_code,
        lies::replay_an_old_tip,
    ] {
        lie(&stage);
        stage.behave();
    }
}

#[test]
#[ignore = "needs a node: make test-node"]
fn an_invented_commit_is_not_reported() {
    lies::invent_a_commit(&Stage::real());
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_refusal_or_one_source_alone_settles_nothing() {
    let stage = Stage::real();
    lies::refuse_and_pass_on(&stage);
    stage.behave();
    lies::speak_alone(&stage);
}
