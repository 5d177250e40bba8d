"""A server on loopback that stands before a node, and misbehaves when it is told to."""

import contextlib
import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def post(url, body):
    headers = {"content-type": "application/json"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with OPENER.open(request, timeout=600) as reply:
        return json.load(reply)


def calls_in(body):
    return body if isinstance(body, list) else [body]


class Relay(ThreadingHTTPServer):
    """`hook(methods, forward)` gives each request's reply, or None to close the connection."""

    def __init__(self, node):
        super().__init__(("127.0.0.1", 0), Handler)
        self.node = node
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.behave()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def behave(self):
        self.hook = lambda methods, forward: forward()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        methods = [call["method"] for call in calls_in(body)]
        reply = self.server.hook(methods, lambda: post(self.server.node, body))
        if reply is None:
            return
        text = json.dumps(reply).encode()
        # A test may have killed the client.
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("content-length", str(len(text)))
            self.send_header("connection", "close")
            self.end_headers()
            self.wfile.write(text)

    def log_message(self, *_):
        pass
