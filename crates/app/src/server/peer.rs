//! Whose program is at the other end of a connection.

use std::net::SocketAddr;

/// Whether `peer`, which has connected to `app`, is known to belong to another user.
///
/// Root is no stranger: it can read the home folder anyway, and relays for the browser under WSL.
#[cfg(target_os = "linux")]
pub fn is_stranger(app: SocketAddr, peer: SocketAddr) -> bool {
    // An IPv6 socket can connect to an IPv4 address too.
    let tables = [procfs::net::tcp(), procfs::net::tcp6()];
    let sockets = Vec::from_iter(tables.into_iter().flatten().flatten());
    let plain = |it: SocketAddr| SocketAddr::new(it.ip().to_canonical(), it.port());
    let owner = |ends| {
        let mut sockets = sockets.iter();
        let found = sockets.find(|it| (plain(it.local_address), plain(it.remote_address)) == ends);
        found.map(|it| it.uid)
    };
    owner((peer, app)).is_some_and(|uid| uid != 0 && Some(uid) != owner((app, peer)))
}

/// Only Linux shows a link to other users, so only there does it matter.
#[cfg(not(target_os = "linux"))]
pub fn is_stranger(_app: SocketAddr, _peer: SocketAddr) -> bool {
    false
}
