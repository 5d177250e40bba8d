//! Exact values for the formats, the signing messages and the key files.

mod amounts;
mod checks;
mod configs;
mod delays;
mod formats;
mod locating;
mod messages;
mod phrases;
mod sdk;
mod stored_keys;
