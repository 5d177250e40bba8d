//! A server on a loopback port that stands before a node, as a public endpoint's proxy does. It
//! delays and counts what passes, and can change, refuse or drop any of it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::dev_node::Caller;
use crate::embedded_node::reply_to;
use crate::server::{self, Fault};

type CallHook = Arc<dyn Fn(&Call) -> Result<Value, Fault> + Send + Sync>;
type RequestHook = Arc<dyn Fn(&Value) -> Fault + Send + Sync>;

/// The method whose hook sees each call that has no hook of its own.
pub const EVERY_METHOD: &str = "*";

pub struct Relay {
    pub url: String,
    shared: Arc<Shared>,
}

struct Shared {
    node: Caller,
    settings: Mutex<Settings>,
    traffic: Mutex<Traffic>,
}

#[derive(Clone, Default)]
struct Settings {
    delay: Duration,
    calls: HashMap<String, CallHook>,
    before: Option<RequestHook>,
    after: Option<RequestHook>,
}

/// One call, which came alone or in a batch. The node has not seen it yet.
pub struct Call<'a> {
    pub method: &'a str,
    pub params: &'a Value,
    node: &'a Caller,
}

/// The requests that a relay has answered, or has failed on purpose.
#[derive(Clone, Default)]
pub struct Traffic(pub Vec<Exchange>);

/// One HTTP request.
#[derive(Clone)]
pub struct Exchange {
    pub start: Instant,
    pub end: Instant,
    /// Each call's method and parameters.
    pub calls: Vec<(String, Value)>,
}

impl Relay {
    /// A relay that passes everything on to the node at `url`.
    pub fn to(url: &str) -> Self {
        let shared = Arc::new(Shared {
            node: Caller::new(url),
            settings: Mutex::default(),
            traffic: Mutex::default(),
        });
        let served = shared.clone();
        let url = server::start(move |request| served.serve(request));
        Self { url, shared }
    }

    /// Each request waits so long before it is passed on. Requests wait side by side.
    pub fn delay(&self, delay: Duration) {
        lock(&self.shared.settings).delay = delay;
    }

    /// `hook` gives the result of each call of `method`. [`Fault::Error`] refuses that call, and
    /// any other fault hits its whole request.
    pub fn on(
        &self,
        method: &str,
        hook: impl Fn(&Call) -> Result<Value, Fault> + Send + Sync + 'static,
    ) {
        let mut settings = lock(&self.shared.settings);
        settings.calls.insert(method.into(), Arc::new(hook));
    }

    /// `edit` sees the parameters, and changes the node's result.
    pub fn edit(&self, method: &str, edit: impl Fn(&Value, &mut Value) + Send + Sync + 'static) {
        self.on(method, move |call| {
            let mut result = call.forward()?;
            edit(call.params, &mut result);
            Ok(result)
        });
    }

    /// `hook` sees each request, and with a fault keeps it from the node.
    pub fn before(&self, hook: impl Fn(&Value) -> Fault + Send + Sync + 'static) {
        lock(&self.shared.settings).before = Some(Arc::new(hook));
    }

    /// `hook` sees each request that has had its effect, and with a fault loses its reply.
    pub fn after(&self, hook: impl Fn(&Value) -> Fault + Send + Sync + 'static) {
        lock(&self.shared.settings).after = Some(Arc::new(hook));
    }

    /// Drops every hook.
    pub fn behave(&self) {
        let mut settings = lock(&self.shared.settings);
        *settings = Settings {
            delay: settings.delay,
            ..Settings::default()
        };
    }

    /// What has passed since this was last called.
    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut lock(&self.shared.traffic))
    }
}

impl Call<'_> {
    /// Passes the call on, and gives the node's result.
    pub fn forward(&self) -> Result<Value, Fault> {
        self.ask(self.method, self.params.clone())
    }

    /// Makes any other call to the node.
    pub fn ask(&self, method: &str, params: Value) -> Result<Value, Fault> {
        let request = json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params });
        let mut reply = self.node.try_post(&request).ok_or(Fault::Close)?;
        let error = &reply["error"];
        match error["code"].as_i64().zip(error["message"].as_str()) {
            Some((code, message)) => Err(Fault::Error(code, message.into())),
            None => Ok(reply["result"].take()),
        }
    }
}

impl Shared {
    fn serve(&self, request: &Value) -> Result<Value, Fault> {
        let start = Instant::now();
        let settings = lock(&self.settings).clone();
        std::thread::sleep(settings.delay);
        let reply = self.reply(&settings, request);
        let calls = calls_in(request).iter();
        let calls = calls.map(|call| (method_of(call).to_owned(), call["params"].clone()));
        let exchange = Exchange {
            start,
            end: Instant::now(),
            calls: calls.collect(),
        };
        lock(&self.traffic).0.push(exchange);
        reply
    }

    fn reply(&self, settings: &Settings, request: &Value) -> Result<Value, Fault> {
        let pass = |hook: &Option<RequestHook>| match hook.as_ref().map(|hook| hook(request)) {
            None | Some(Fault::None) => Ok(()),
            Some(fault) => Err(fault),
        };
        let hook_of = |call: &Value| {
            let own = settings.calls.get(method_of(call));
            own.or(settings.calls.get(EVERY_METHOD))
        };
        let answer = |request: &Value| {
            let call = Call {
                method: method_of(request),
                params: &request["params"],
                node: &self.node,
            };
            let result = hook_of(request).map_or_else(|| call.forward(), |hook| hook(&call));
            reply_to(request, result)
        };
        if let Err(fault) = pass(&settings.before) {
            return reply_to(request, Err(fault));
        }
        let reply = if calls_in(request).iter().all(|it| hook_of(it).is_none()) {
            self.node.try_post(request).ok_or(Fault::Close)?
        } else if let Some(batch) = request.as_array() {
            batch.iter().map(answer).collect::<Result<_, _>>()?
        } else {
            answer(request)?
        };
        match pass(&settings.after) {
            Ok(()) => Ok(reply),
            Err(fault) => reply_to(request, Err(fault)),
        }
    }
}

impl Traffic {
    /// How many HTTP requests there were, a batch counting as one.
    pub fn requests(&self) -> usize {
        self.0.len()
    }

    pub fn calls(&self) -> usize {
        self.0.iter().map(|it| it.calls.len()).sum()
    }

    /// The parameters of each call of `method`.
    pub fn params_of(&self, method: &str) -> Vec<&Value> {
        let calls = self.0.iter().flat_map(|it| &it.calls);
        calls.filter(|it| it.0 == method).map(|it| &it.1).collect()
    }

    /// The longest run of requests in which each began after the one before had ended. Without a
    /// delay, requests that were made side by side can pass for such a run.
    pub fn round_trips(&self) -> usize {
        let mut by_end = Vec::from_iter(&self.0);
        by_end.sort_by_key(|it| it.end);
        let mut last_end = None;
        by_end.retain(|it| {
            let follows = last_end <= Some(it.start);
            if follows {
                last_end = Some(it.end);
            }
            follows
        });
        by_end.len()
    }

    /// The most requests that were under way at once.
    pub fn most_at_once(&self) -> usize {
        let under_way = |at: Instant| {
            self.0
                .iter()
                .filter(move |it| it.start <= at && at < it.end)
        };
        let counts = self.0.iter().map(|it| under_way(it.start).count());
        counts.max().unwrap_or(0)
    }
}

/// A line for each request: when it began and ended, and how many calls of each method it had.
impl std::fmt::Display for Traffic {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut exchanges = Vec::from_iter(&self.0);
        exchanges.sort_by_key(|it| it.start);
        for exchange in &exchanges {
            let millis = |time: Instant| (time - exchanges[0].start).as_millis();
            let (start, end) = (millis(exchange.start), millis(exchange.end));
            write!(out, "{start:>6} {end:>6} ms ")?;
            let mut counts = BTreeMap::<_, usize>::new();
            for (method, _) in &exchange.calls {
                *counts.entry(method).or_default() += 1;
            }
            for (method, count) in counts {
                write!(out, " {method}*{count}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// The calls of a request, which is one call or a batch.
pub fn calls_in(request: &Value) -> &[Value] {
    let batch = request.as_array().map(Vec::as_slice);
    batch.unwrap_or(std::slice::from_ref(request))
}

/// Whether a request has a call of `method`.
pub fn has_call(request: &Value, method: &str) -> bool {
    calls_in(request).iter().any(|it| method_of(it) == method)
}

fn method_of(call: &Value) -> &str {
    call["method"].as_str().unwrap_or_default()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
