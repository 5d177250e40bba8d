// Signing on one thread, beside @noble/post-quantum. Arguments keep the sets that hold one of them.
//
// The two take turns. A figure is the least CPU time of the whole process for one signature, so
// it counts the trip to the worker, and not what else the machine does. A second table has what
// the signing checks add.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { gzipSync } from "node:zlib";

import { ccc } from "@ckb-ccc/core";
import * as noble from "@noble/post-quantum/slh-dsa.js";
import { SecretKey, SphincsSigner, parameterSets } from "ckb-sphincs";

import { MockNode } from "./mock-node.js";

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

// Each input has a parent of its own, with a signature, and the node answers from memory. A cap
// of 0 is the last thing that the checks refuse, so all of them run and no signature is made.
// `missingSignatures` does the rest of that work, and none of the checks.
console.log("\n| Lock | Checks of 100 inputs, ms |\n|---|--:|");
const node = new MockNode();
const key = await SecretKey.generate({ set: "slh-dsa-sha2-128s" });
for (const [name, binary] of [
  ["single", "standard_lock"],
  ["all-in-one", "all_in_one_lock"],
]) {
  node.deploy(binary);
  const signer = new SphincsSigner(node.client(), key, { lock: name });
  const { script: lock } = await signer.getRecommendedAddressObj();
  const witness = new Uint8Array(8000);
  const input = () => ({ previousOutput: node.make(lock, 100, { witness }) });
  const outputs = [{ lock, capacity: ccc.fixedPointFrom(9999) }];
  const tx = await signer.prepareTransaction({
    inputs: Array.from({ length: 100 }, input),
    outputs,
  });
  const check = () => assert.rejects(signer.signOnlyTransaction(tx, { maxFee: 0 }), /over the cap/);
  let [checked, unchecked] = [Infinity, Infinity];
  for (let round = 0; round < 100; round++) {
    checked = Math.min(checked, await milliseconds(check));
    unchecked = Math.min(unchecked, await milliseconds(() => signer.missingSignatures(tx)));
  }
  console.log(`| ${name} | ${(checked - unchecked).toFixed(1)} |`);
}

const module = readFileSync(new URL("wasm/sphincs_bg.wasm", import.meta.resolve("ckb-sphincs")));
console.log(`\nThe module has ${module.length} bytes, and ${gzipSync(module).length} gzipped.\n`);
