import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { ccc } from "@ckb-ccc/core";
import { SphincsError } from "ckb-sphincs";

export const table = JSON.parse(readFileSync(new URL("../cases.json", import.meta.url), "utf8"));
export const cellDep = { outPoint: { txHash: `0x${"11".repeat(32)}`, index: 0 }, depType: "code" };

const released = table.addresses.find((it) => it.lock === "all-in-one");
export const allInOne = {
  lock: "all-in-one",
  codeHash: released.code_hash,
  hashType: "data1",
  cellDep,
};

/** A client that fails on any request. */
export function offline(network = "testnet") {
  const Client = network === "mainnet" ? ccc.ClientPublicMainnet : ccc.ClientPublicTestnet;
  const transport = { request: () => Promise.reject(new Error("the test made a request")) };
  return new Client({ url: "offline:", fallbacks: [], transport });
}

/** For `assert.throws` and `assert.rejects`. */
export function failure(kind, says) {
  return (error) =>
    error instanceof SphincsError && error.kind === kind && error.message.includes(says);
}

export function refusal(reason) {
  return (error) => error instanceof SphincsError && error.refusal?.reason === reason;
}

export function scratch() {
  return mkdtempSync(join(tmpdir(), "files-"));
}

/** Runs a program to its end, and returns what it printed. */
export function run(program, args, env = {}) {
  const options = { env: { ...process.env, ...env }, encoding: "utf8", timeout: 600_000 };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status !== 0) throw new Error(`${program} failed: ${error ?? stdout + stderr}`);
  return stdout;
}
