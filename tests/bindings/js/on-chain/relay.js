// A loopback relay in front of the dev chain's node, which can fail as a network does.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** `fault` is "down", "loses replies" to `send_transaction`, "loses requests" of it, or nothing. */
export async function startRelay(t, url) {
  const relay = { fault: undefined, sent: [] };
  const server = createServer(async (request, response) => {
    if (relay.fault === "down") return request.destroy();
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "*");
    if (request.method === "OPTIONS") return response.end();
    const body = await text(request);
    const isSend = JSON.parse(body).method === "send_transaction";
    if (isSend) relay.sent.push(JSON.stringify(JSON.parse(body).params[0]));
    if (isSend && relay.fault === "loses requests") return response.destroy();
    const headers = { "content-type": "application/json" };
    const reply = await (await fetch(url, { method: "POST", headers, body })).text();
    if (isSend && relay.fault === "loses replies") return response.destroy();
    response.end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}
