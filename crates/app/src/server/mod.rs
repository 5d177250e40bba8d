//! The server on loopback.

mod assets;
mod guard;
mod instance;
mod peer;
mod routes;
mod tickets;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::Router;
use ckb_sphincs_core::{Result, error};
use tokio::sync::Notify;

use self::guard::Guard;
use self::instance::{Claim, Instance};
pub use self::routes::Routes;
use self::tickets::Tickets;
use crate::app::App;
use crate::work::ReadingAhead;
use crate::{World, pages};

/// A way into the app.
pub struct Launch {
    /// The link that lets one browser in, once.
    pub url: String,
    /// The server, unless the app was running on this home folder already.
    pub server: Option<Server>,
    secret: String,
    tickets: Tickets,
}

/// Serves the app until it is dropped, or its user quits.
pub struct Server {
    app: App,
    thread: Option<JoinHandle<()>>,
    _instance: Instance,
    _reading_ahead: ReadingAhead,
}

/// Starts the app on a free port. If it is running already, this only makes a new link to it.
pub fn start(world: impl World) -> Result<Launch> {
    let app = App::new(world);
    let tickets = Tickets::new(&app.folder)?;
    let (port, server) = match Instance::claim(&app.folder, &app.world.options())? {
        Claim::Running { port } => (port, None),
        Claim::Free(vacancy) => {
            let failed = |cause| error!(File, "the app cannot listen on this computer: {cause}");
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
            let port = listener.local_addr().map_err(failed)?.port();
            tickets.revoke_all()?;
            let guard = Guard::new(port, tickets.clone())?;
            let routes = pages::routes(Routes::new(app.clone(), guard.base()));
            let router = guard.protect(routes.into_router().merge(assets::router()));
            let instance = vacancy.fill(port)?;
            let server = Server {
                thread: Some(serve(listener, router, app.stop.clone()).map_err(failed)?),
                _reading_ahead: ReadingAhead::start(app.clone()),
                app,
                _instance: instance,
            };
            (port, Some(server))
        }
    };
    let secret = tickets.issue()?;
    Ok(Launch {
        url: guard::launch_url(port, &secret),
        server,
        secret,
        tickets,
    })
}

fn serve(listener: TcpListener, router: Router, stop: Arc<Notify>) -> io::Result<JoinHandle<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _context = runtime.enter();
        tokio::net::TcpListener::from_std(listener)?
    };
    let service = router.into_make_service_with_connect_info::<SocketAddr>();
    thread::Builder::new().spawn(move || {
        runtime.spawn(axum::serve(listener, service).into_future());
        runtime.block_on(stop.notified());
        runtime.shutdown_background();
    })
}

impl Launch {
    /// Opens the link in the user's browser, and returns whether there was one.
    pub fn open_browser(&self) -> bool {
        // On Linux every user can read the browser's arguments.
        self.tickets.expose(&self.secret).is_ok() && webbrowser::open(&self.url).is_ok()
    }
}

impl Server {
    /// Returns once the user has quit, or `is_interrupted` says so.
    pub fn wait_unless(self, is_interrupted: impl Fn() -> bool) {
        while !is_interrupted() && !self.thread.iter().all(JoinHandle::is_finished) {
            thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.app.stop.notify_one();
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already.
            let _ = thread.join();
        }
        self.app.world.close();
    }
}
