//! Exact values for the formats, the signing messages and the key files.

mod amounts;
mod configs;
mod formats;
mod messages;
mod phrases;
mod sdk;
mod stored_keys;
