import { type Request, serve } from "./vault.js";

self.onmessage = (event: MessageEvent<Request>) =>
  serve(event.data, (reply, transfer) => self.postMessage(reply, { transfer }));
