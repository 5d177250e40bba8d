// The entry point for browsers. Bundlers find the two files by the exact form of each `new URL`.

import { setPlatform } from "./runtime.js";
import type { Reply } from "./vault.js";

setPlatform({
  async read() {
    const response = await fetch(new URL("./wasm/sphincs_bg.wasm", import.meta.url));
    if (!response.ok) throw new Error(`${response.url} gives status ${response.status}`);
    return response.arrayBuffer();
  },
  spawn(onReply, onFailure) {
    const worker = new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event: MessageEvent<Reply>) => onReply(event.data);
    worker.onerror = (event) => {
      worker.terminate();
      onFailure(event.message || "browser-worker.js did not load");
    };
    return {
      post: (request, transfer) => worker.postMessage(request, transfer),
      setBusy: () => {},
      terminate: () => worker.terminate(),
    };
  },
});

export * from "./index.js";
