//! Reaching a node over HTTPS and through a SOCKS proxy.

use std::io::{self, Read, Write};
use std::process::Command;
use std::sync::{Arc, mpsc};

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::world::World;
use crate::support::*;

/// A name that no resolver knows, so only the proxy can reach it.
const HIDDEN_HOST: &str = "node.invalid";

/// A new authority's certificate, and a server with a certificate from it for `host`.
fn certified(host: &str) -> (String, Arc<ServerConfig>) {
    let [authority_key, key] = [(); 2].map(|()| KeyPair::generate().unwrap());
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    (authority.distinguished_name).push(DnType::CommonName, "test authority");
    let root = authority.self_signed(&authority_key).unwrap().pem();
    let leaf = CertificateParams::new([host.to_owned()]).unwrap();
    let leaf = leaf.signed_by(&key, &Issuer::new(authority, authority_key));
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    #[allow(deprecated, reason = "ring is the provider that reqwest brings")]
    let config = ServerConfig::builder().with_no_client_auth();
    let config = config.with_single_cert(vec![leaf.unwrap().into()], key.into());
    (root, Arc::new(config.unwrap()))
}

/// `balance`, with none of this machine's proxies or certificates.
fn balance(world: &World, url: &str) -> Command {
    let mut command = world.command(&format!(
        "balance --key-file key.json --json --ckb-rpc {url}"
    ));
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command
        .env_remove("SSL_CERT_FILE")
        .env_remove("SSL_CERT_DIR");
    command
}

#[track_caller]
fn assert_reaches(command: &mut Command) {
    assert_eq!(shannons(&Run::of(command).json()["total"]), 1900 * CKB);
}

#[test]
fn https_trusts_the_roots_that_the_system_is_given_and_no_others() {
    let world = World::funded();
    let ((root, config), handler) = (certified("127.0.0.1"), world.node.handler());
    let port = server::listen(move |stream| {
        let session = ServerConnection::new(config.clone()).unwrap();
        server::serve(StreamOwned::new(session, stream), &handler)
    });
    let command = || balance(&world, &format!("https://127.0.0.1:{port}"));
    std::fs::create_dir(world.path("roots")).unwrap();
    world.write("roots/ours.pem", root);
    world.write("other.pem", certified("127.0.0.1").0);

    assert_reaches(command().env("SSL_CERT_FILE", "roots/ours.pem"));
    assert_reaches(command().env("SSL_CERT_DIR", "roots"));
    Run::of(&mut command()).fails(1, "invalid peer certificate");
    Run::of(command().env("SSL_CERT_FILE", "other.pem")).fails(1, "invalid peer certificate");
}

/// The server's side of RFC 1928, for a request that names its host. Returns that name.
fn accept_socks(stream: &mut (impl Read + Write)) -> io::Result<String> {
    fn read(stream: &mut impl Read, len: u8) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; len.into()];
        stream.read_exact(&mut bytes).map(|()| bytes)
    }
    let methods = read(stream, 2)?[1];
    read(stream, methods)?;
    stream.write_all(&[5, 0])?;
    let request = read(stream, 5)?;
    assert_eq!(request[..4], [5, 1, 0, 3]);
    let host = read(stream, request[4])?;
    read(stream, 2)?;
    stream.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0])?;
    Ok(String::from_utf8(host).unwrap())
}

#[test]
fn a_socks_proxy_carries_http_and_https_and_resolves_the_name() {
    let world = World::funded();
    let (root, config) = certified(HIDDEN_HOST);
    world.write("root.pem", root);
    for scheme in ["http", "https"] {
        let (config, handler) = (config.clone(), world.node.handler());
        let (names, asked_for) = mpsc::channel();
        let port = server::listen(move |mut stream| {
            names.send(accept_socks(&mut stream)?).unwrap();
            let session = ServerConnection::new(config.clone()).unwrap();
            match scheme {
                "http" => server::serve(stream, &handler),
                _ => server::serve(StreamOwned::new(session, stream), &handler),
            }
        });
        assert_reaches(
            balance(&world, &format!("{scheme}://{HIDDEN_HOST}"))
                .env("ALL_PROXY", format!("socks5h://127.0.0.1:{port}"))
                .env("SSL_CERT_FILE", "root.pem"),
        );
        assert_eq!(asked_for.try_recv().unwrap(), HIDDEN_HOST);
    }
}
