//! JSON over HTTP on a loopback port, with faults on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use serde_json::Value;

/// What happens to a reply after the request has had its effect.
pub enum Fault {
    None,
    Hang,
    /// Sends the headers and half of the body, then nothing.
    Stall,
    Close,
    Body(Vec<u8>),
    /// An HTTP status, with no body.
    Status(u16),
    /// An HTTP status, one header such as `Retry-After: 1`, and a body.
    Page(u16, &'static str, String),
    /// A body that goes on until the client hangs up.
    Endless,
    Error(i64, String),
}

/// Hands each connection to `serve`, in a thread of its own. Returns the port.
pub fn listen(serve: impl Fn(TcpStream) -> std::io::Result<()> + Send + Sync + 'static) -> u16 {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = serve.clone();
            std::thread::spawn(move || stream.set_nodelay(true).and_then(|()| serve(stream)));
        }
    });
    port
}

/// Answers each request with `reply`. Returns the URL.
pub fn start(reply: impl Fn(&Value) -> Result<Value, Fault> + Send + Sync + 'static) -> String {
    let port = listen(move |stream| serve(stream, &reply));
    format!("http://127.0.0.1:{port}")
}

pub fn serve(
    stream: impl Read + Write,
    reply: impl Fn(&Value) -> Result<Value, Fault>,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut len = None;
        for line in reader.by_ref().lines() {
            let line = line?.to_lowercase();
            match line.strip_prefix("content-length: ") {
                Some(value) => len = value.parse().ok(),
                None if line.is_empty() => break,
                None => {}
            }
        }
        let Some(len) = len else { return Ok(()) };
        let mut body = vec![0; len];
        reader.read_exact(&mut body)?;
        let mut header = String::new();
        let (status, body) = match reply(&serde_json::from_slice(&body)?) {
            Ok(reply) => (200, serde_json::to_vec(&reply)?),
            Err(Fault::Body(body)) => (200, body),
            Err(Fault::Status(status)) => (status, Vec::new()),
            Err(Fault::Page(status, line, body)) => {
                header = format!("{line}\r\n");
                (status, body.into_bytes())
            }
            Err(Fault::Endless) => {
                reader.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n[")?;
                loop {
                    reader.get_mut().write_all(&[b' '; 1 << 16])?;
                }
            }
            Err(Fault::Close) => return Ok(()),
            Err(fault) => {
                if let Fault::Stall = fault {
                    let start = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{";
                    reader.get_mut().write_all(start)?;
                }
                return reader.read_to_end(&mut body).map(drop);
            }
        };
        let head = format!(
            "HTTP/1.1 {status} -\r\n{header}Content-Length: {}\r\n\r\n",
            body.len()
        );
        reader.get_mut().write_all(head.as_bytes())?;
        reader.get_mut().write_all(&body)?;
    }
}
