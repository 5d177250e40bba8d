import { parentPort } from "node:worker_threads";

import { type Request, serve } from "./vault.js";

parentPort?.on("message", (request: Request) =>
  serve(request, (reply, transfer) => parentPort?.postMessage(reply, transfer)),
);
