//! The payment engine on the embedded chain. A secp256k1 key pays, so that all of these tests take
//! about a second, as mutation testing needs.

mod assets;
mod cancelling;
mod doubt;
mod files;
mod imported;
mod lost;
mod refusals;
mod reruns;
mod rig;
mod sweeps;
mod terms;
mod world;
