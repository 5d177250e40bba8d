//! Several sources, and the choice of a network. `node::sources` tells the same lies before a real
//! node.

pub mod choice;
pub mod lies;
pub mod stage;

use self::stage::Stage;

#[test]
fn a_hidden_cell_stops_the_command() {
    lies::hide_a_cell(&Stage::embedded());
}

#[test]
fn hidden_code_is_not_deployed_again() {
    lies::hide_the_code(&Stage::embedded());
}

#[test]
fn an_invented_commit_is_not_reported() {
    lies::invent_a_commit(&Stage::embedded());
}

#[test]
fn an_old_tip_hides_nothing() {
    lies::replay_an_old_tip(&Stage::embedded());
}

#[test]
fn a_refused_transaction_that_is_passed_on_is_paid_once() {
    lies::refuse_and_pass_on(&Stage::embedded());
}

#[test]
fn one_source_alone_settles_nothing() {
    lies::speak_alone(&Stage::embedded());
}
