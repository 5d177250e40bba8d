//! Servers that are busy, flaky, restrictive, or several nodes under one name.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_node::{EmbeddedChain, RpcChain, Unavailable};
use ckb_sphincs_testkit::dev_node::Caller;
use ckb_sphincs_testkit::relay::{EVERY_METHOD, Relay, calls_in, has_call};
use ckb_sphincs_testkit::server::{self, Fault};
use ckb_sphincs_testkit::{CKB, ChainExt, OpenLock, assert_fails, assert_has, embedded_node};
use ckb_sphincs_wallet::chain::{Admission, CellState, Ledger, Pool, TxStatus};
use ckb_types::core::TransactionView;
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(60);

/// A chain on which owner 1 has three cells, behind a relay.
pub struct Scene {
    pub chain: Arc<EmbeddedChain>,
    pub open: OpenLock,
    pub cells: [OutPoint; 3],
    pub relay: Relay,
}

impl Scene {
    pub fn new() -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        let open = OpenLock::deploy(&chain);
        Self {
            cells: [(); 3].map(|()| open.fund(&chain, 1, 100 * CKB)),
            relay: Relay::to(&embedded_node::serve(chain.clone())),
            chain,
            open,
        }
    }

    pub fn connect(&self) -> RpcChain {
        RpcChain::new(&self.relay.url, TIMEOUT).unwrap()
    }

    pub fn payment(&self) -> TransactionView {
        self.open.spend(&self.cells[..1], &[(2, 99 * CKB)])
    }

    #[track_caller]
    fn assert_reads(&self, rpc: &RpcChain) {
        assert_eq!(rpc.info().unwrap(), self.chain.info().unwrap());
        assert_eq!(rpc.cells_of(&self.open.lock(1)).unwrap().len(), 3);
        assert_eq!(rpc.cell_states(&self.cells).unwrap(), [CellState::Live; 3]);
    }
}

/// A hook that fails the first `count` requests.
fn at_first(count: usize, fault: fn() -> Fault) -> impl Fn(&Value) -> Fault {
    let seen = AtomicUsize::new(0);
    move |_| {
        if seen.fetch_add(1, SeqCst) < count {
            return fault();
        }
        Fault::None
    }
}

fn longest_batch(relay: &Relay) -> usize {
    let traffic = relay.take_traffic().0;
    traffic.iter().map(|it| it.calls.len()).max().unwrap()
}

#[test]
fn reads_outlast_each_passing_failure_and_go_on_in_batches() {
    let scene = Scene::new();
    let faults: [fn() -> Fault; 5] = [
        || Fault::Status(429),
        || Fault::Status(500),
        || {
            Fault::Page(
                502,
                "Content-Type: text/html",
                "<h1>Bad gateway</h1>".into(),
            )
        },
        || Fault::Close,
        || Fault::Error(-32005, "rate limit".into()),
    ];
    for fault in faults {
        scene.relay.before(at_first(4, fault));
        scene.assert_reads(&scene.connect());
        assert!(longest_batch(&scene.relay) > 10);
    }
}

#[test]
fn a_request_that_times_out_is_made_again() {
    let scene = Scene::new();
    scene.relay.before(at_first(1, || Fault::Stall));
    let rpc = RpcChain::new(&scene.relay.url, Duration::from_secs(2)).unwrap();
    assert_eq!(rpc.tip().unwrap(), scene.chain.tip().unwrap());
}

#[test]
fn retry_after_is_obeyed_and_a_wait_past_the_timeout_is_named() {
    let scene = Scene::new();
    let busy = || Fault::Page(503, "Retry-After: 1", String::new());
    scene.relay.before(at_first(1, busy));
    let start = Instant::now();
    scene.connect().info().unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));

    for header in [
        "Retry-After: 3600",
        "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT",
    ] {
        scene.relay.take_traffic();
        (scene.relay).before(move |_| Fault::Page(429, header, String::new()));
        let message = "HTTP 429 Too Many Requests, and asks for a wait of";
        assert_fails(scene.connect().info(), message);
        assert_eq!(scene.relay.take_traffic().requests(), 1);
    }
}

#[test]
fn a_source_that_gives_no_answer_is_told_from_one_that_refuses() {
    let scene = Scene::new();
    type Misbehaviour = fn() -> Fault;
    let faults: [(Misbehaviour, &str); 5] = [
        (|| Fault::Close, "did not answer"),
        (|| Fault::Status(401), "HTTP 401"),
        (|| Fault::Body("\n<html>Log in".into()), "with a web page"),
        (|| Fault::Body("Log in".into()), "invalid reply"),
        (|| Fault::Endless, "it is over 8 MiB"),
    ];
    for (fault, message) in faults {
        scene.relay.before(move |_| fault());
        let error = scene.connect().status(&scene.payment().hash()).unwrap_err();
        assert_has(&error.to_string(), message);
        assert!(!error.to_string().contains("Log in"));
        assert_eq!(error.kind(), ErrorKind::Node);
        assert_has(
            &error.cause::<Unavailable>().unwrap().node,
            &scene.relay.url,
        );
    }
    scene.relay.behave();
    (scene.relay).on("get_transaction", |_| Err(Fault::Error(-1, "no".into())));
    let error = scene.connect().status(&scene.payment().hash()).unwrap_err();
    assert!(error.cause::<Unavailable>().is_none());
}

#[test]
fn batches_may_be_blocked_in_any_way() {
    let scene = Scene::new();
    let faults: [fn() -> Fault; 4] = [
        || Fault::Status(403),
        || Fault::Error(-32600, "no batches".into()),
        || Fault::Status(500),
        || Fault::Close,
    ];
    let scenario = |fault: fn() -> Fault| {
        let relay = Relay::to(&scene.relay.url);
        relay.before(move |request| match request {
            Value::Array(_) => fault(),
            _ => Fault::None,
        });
        scene.assert_reads(&RpcChain::new(&relay.url, TIMEOUT).unwrap());
    };
    std::thread::scope(|scope| {
        for fault in faults {
            scope.spawn(move || scenario(fault));
        }
    });
}

#[test]
fn a_blocked_method_takes_no_batch_down_with_it_and_is_not_asked_again() {
    let scene = Scene::new();
    let faults: [fn() -> Fault; 3] = [
        || Fault::Status(403),
        || Fault::Close,
        || Fault::Error(-32000, "not allowed".into()),
    ];
    for fault in faults {
        scene.relay.on("get_raw_tx_pool", move |_| Err(fault()));
        let rpc = scene.connect();
        scene.assert_reads(&rpc);
        scene.relay.take_traffic();
        assert_eq!(rpc.pooled().unwrap(), None);
        assert_eq!(rpc.cells_of(&scene.open.lock(1)).unwrap().len(), 3);
        let traffic = scene.relay.take_traffic();
        assert!(traffic.params_of("get_raw_tx_pool").is_empty());
        assert_eq!(traffic.requests(), 2, "{traffic}");
    }
}

/// One name for the scene's node and a copy of it from before `payment`, which takes two requests
/// of three.
fn with_lower_node(scene: &Scene, payment: &TransactionView, has_batches: bool) -> RpcChain {
    let lower = Caller::new(&embedded_node::serve(Arc::new((*scene.chain).clone())));
    let higher = Caller::new(&scene.relay.url);
    scene.chain.submit(payment).unwrap();
    let turn = AtomicUsize::new(0);
    let url = server::start(move |request| {
        if request.is_array() && !has_batches {
            return Err(Fault::Status(400));
        }
        let is_highers = turn.fetch_add(1, SeqCst).is_multiple_of(3);
        Ok(if is_highers { &higher } else { &lower }.post(request))
    });
    RpcChain::new(&url, TIMEOUT).unwrap()
}

#[test]
fn no_answer_is_taken_from_a_lower_node_of_the_same_name() {
    let scene = Scene::new();
    let payment = scene.payment();
    let rpc = with_lower_node(&scene, &payment, true);
    let tip = scene.chain.tip().unwrap();
    rpc.info().unwrap();
    for _ in 0..3 {
        assert_eq!(rpc.tip().unwrap(), tip);
        assert_eq!(rpc.headers(&[tip.number()]).unwrap()[0], tip);
        let status = rpc.status(&payment.hash()).unwrap();
        assert_eq!(status, TxStatus::Committed(tip.number()));
        assert_eq!(rpc.live_cell(&scene.cells[0]).unwrap(), None);
        assert_eq!(rpc.cells_of(&scene.open.lock(2)).unwrap().len(), 1);
    }
}

#[test]
fn without_batches_what_a_lower_node_lacks_is_asked_for_again() {
    let scene = Scene::new();
    let payment = scene.payment();
    let rpc = with_lower_node(&scene, &payment, false);
    let tip = scene.chain.tip().unwrap();
    for _ in 0..3 {
        assert_eq!(rpc.tip().unwrap(), tip);
    }
    for _ in 0..3 {
        assert_eq!(rpc.headers(&[tip.number()]).unwrap()[0], tip);
        let status = rpc.status(&payment.hash()).unwrap();
        assert_eq!(status, TxStatus::Committed(tip.number()));
    }
}

#[test]
fn a_tip_that_stays_lower_is_followed() {
    let scene = Scene::new();
    let rpc = scene.connect();
    rpc.info().unwrap();
    let shorter = Arc::new(scene.chain.behind(1));
    let node = Caller::new(&embedded_node::serve(shorter.clone()));
    (scene.relay).on(EVERY_METHOD, move |call| {
        Ok(node.call(call.method, call.params.clone()))
    });
    assert_eq!(rpc.tip().unwrap(), shorter.tip().unwrap());
    assert_eq!(rpc.cells_of(&scene.open.lock(1)).unwrap().len(), 2);
}

#[test]
fn a_send_is_repeated_with_the_same_bytes() {
    let scene = Scene::new();
    let payment = scene.payment();
    scene.relay.before(at_first(2, || Fault::Status(429)));
    let sent = scene.connect().send(&payment).unwrap();
    assert!(matches!(sent, Admission::Taken));
    let traffic = scene.relay.take_traffic();
    let copies = traffic.params_of("send_transaction");
    assert!(copies.len() == 3 && copies.iter().all(|it| *it == copies[0]));
    assert_eq!(scene.chain.live_cell(&scene.cells[0]).unwrap(), None);
}

#[test]
fn a_refusal_after_a_try_that_may_have_arrived_is_no_verdict() {
    for code in [-301, -302, -1104] {
        let scene = Scene::new();
        let payment = scene.payment();
        let tries = AtomicUsize::new(0);
        scene.relay.on("send_transaction", move |call| {
            if tries.fetch_add(1, SeqCst) > 0 {
                return Err(Fault::Error(code, "refused".into()));
            }
            call.forward().and(Err(Fault::Status(502)))
        });
        assert_fails(
            scene.connect().send(&payment),
            "may have taken the transaction",
        );
        assert_eq!(scene.chain.live_cell(&scene.cells[0]).unwrap(), None);
    }
}

#[test]
fn credentials_that_a_server_repeats_are_hidden() {
    const ECHO: &str = "alice hunter%402 hunter@2 path-key query-key bare-key";
    let scene = Scene::new();
    let url = scene.relay.url.replace("//", "//alice:hunter%402@");
    let url = url + "/v2/path-key?apikey=query-key&bare-key";
    let rpc = RpcChain::new(&url, TIMEOUT).unwrap();
    let payment = scene.payment();
    let mut texts = Vec::new();

    (scene.relay).on(EVERY_METHOD, |_| Err(Fault::Error(-302, ECHO.into())));
    texts.push(rpc.info().unwrap_err().to_string());
    texts.push(rpc.submit(&payment).unwrap_err().to_string());
    scene.relay.behave();
    scene.relay.on("get_consensus", |_| Ok(ECHO.into()));
    texts.push(rpc.info().unwrap_err().to_string());
    scene.relay.edit("get_transaction", |_, reply| {
        reply["tx_status"] = json!({ "status": "rejected", "reason": ECHO });
    });
    texts.push(format!("{:?}", rpc.status(&payment.hash()).unwrap()));
    for text in texts {
        assert_has(&text, "*** *** *** *** *** ***");
        assert!(!text.contains("key") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn a_limit_on_batches_that_was_only_an_outage_is_lifted() {
    let scene = Scene::new();
    let failures = AtomicUsize::new(0);
    scene.relay.before(move |request| {
        let is_hit = has_call(request, "get_live_cell") && calls_in(request).len() > 1;
        if is_hit && failures.fetch_add(1, SeqCst) < 4 {
            return Fault::Status(503);
        }
        Fault::None
    });
    let rpc = scene.connect();
    let mut lengths = Vec::new();
    for _ in 0..12 {
        assert_eq!(rpc.cell_states(&scene.cells).unwrap(), [CellState::Live; 3]);
        lengths.push(longest_batch(&scene.relay));
    }
    assert_eq!((lengths[1], lengths[11]), (2, 4));
}
