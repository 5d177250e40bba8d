// The entry point for Node.

import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";

import { setPlatform } from "./runtime.js";

setPlatform({
  read: () => readFile(new URL("./wasm/sphincs_bg.wasm", import.meta.url)),
  spawn(onReply, onFailure) {
    // Some of the program's own flags, such as --input-type, would stop a worker from starting.
    const worker = new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] });
    worker.on("message", onReply);
    worker.on("error", (error) => onFailure(String(error)));
    worker.on("exit", () => onFailure("it has stopped"));
    return {
      post: (request, transfer) => worker.postMessage(request, transfer),
      setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  },
});

export * from "./index.js";
