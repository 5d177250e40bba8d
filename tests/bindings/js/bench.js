// Signing on one thread, beside @noble/post-quantum. Arguments keep the sets that hold one of them.
//
// The two take turns. A figure is the least CPU time of the whole process for one signature, so
// it counts the trip to the worker, and not what else the machine does.

import { readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { gzipSync } from "node:zlib";

import * as noble from "@noble/post-quantum/slh-dsa.js";
import { SecretKey, parameterSets } from "ckb-sphincs";

const words = process.argv.slice(2);
const isChosen = (set) => words.length === 0 || words.some((word) => set.includes(word));
const sets = (await parameterSets()).filter((set) => set.startsWith("slh-dsa") && isChosen(set));
const message = new Uint8Array(32);

async function milliseconds(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

console.log(`Node ${process.version} on ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}\n`);
console.log("| Set | ckb-sphincs, ms | noble, ms | Times faster |\n|---|--:|--:|--:|");
for (const set of sets) {
  const key = await SecretKey.generate({ set });
  const [peer, bytes] = [noble[set.replaceAll("-", "_")], await key.toBytes()];
  let [ours, theirs] = [Infinity, Infinity];
  for (let round = 0; round < (set.endsWith("f") ? 10 : 2); round++) {
    ours = Math.min(ours, await milliseconds(() => key.sign(message)));
    theirs = Math.min(theirs, await milliseconds(() => peer.sign(message, bytes)));
  }
  const figures = [ours, theirs, theirs / ours].map((figure) => figure.toFixed(1));
  console.log(`| ${[set, ...figures].join(" | ")} |`);
}
const module = readFileSync(new URL("wasm/sphincs_bg.wasm", import.meta.resolve("ckb-sphincs")));
console.log(`\nThe module has ${module.length} bytes, and ${gzipSync(module).length} gzipped.\n`);
