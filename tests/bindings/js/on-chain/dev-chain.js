// Runs a command beside a new `ckb` dev chain on loopback ports, with these scripts deployed.
//
//   node dev-chain.js NAME=BINARY... -- COMMAND...
//
// The command finds the chain's URL, its funded key and its scripts in DEV_CHAIN, as JSON.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { ccc } from "@ckb-ccc/core";

import { clientOf, commit, rpc } from "./chain.js";

/** Funded by the dev chain's genesis block. */
const richKey = "0xd00c06bfd800d27397002dca6fb0993d5ba6399b4238b2f29ee9deb97593d2bc";

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => String(server.address().port));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

async function startNode(cwd) {
  const [port, p2p] = await freePorts(2);
  const options = ["--rpc-port", port, "--p2p-port", p2p, "--ba-arg", `0x${"ee".repeat(20)}`];
  execFileSync("ckb", ["init", "-c", "dev", ...options], { cwd, stdio: "pipe" });
  const edit = (file, change) => writeFileSync(file, change(readFileSync(file, "utf8")));
  edit(join(cwd, "ckb.toml"), (text) =>
    text
      .replace("/ip4/0.0.0.0/", "/ip4/127.0.0.1/")
      .replace("\nmodules = [", '\nmodules = ["IntegrationTest", '),
  );
  // Epochs of two blocks, so that the DAO's 180 pass quickly.
  edit(join(cwd, "specs/dev.toml"), (text) =>
    text
      .replace(/^(epoch_duration_target|genesis_epoch_length) =.*$/gm, "")
      .replace("[params]", "[params]\nepoch_duration_target = 16\ngenesis_epoch_length = 2"),
  );
  const log = openSync(join(cwd, "run.log"), "w");
  const node = spawn("ckb", ["run", "--indexer"], { cwd, stdio: ["ignore", log, log] });
  process.on("exit", () => node.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 3000 && node.exitCode === null; tries++) {
    if (await rpc(url, "get_indexer_tip").catch(() => null)) return url;
    await sleep(200);
  }
  throw new Error(`ckb did not start: ${readFileSync(join(cwd, "run.log"))}`);
}

async function deploy(url, binaries) {
  const { transactions } = await rpc(url, "get_block_by_number", "0x0");
  const chain = { url, richKey, genesis: transactions.map((tx) => tx.hash) };
  const rich = new ccc.SignerCkbPrivateKey(clientOf(chain), richKey);
  const outputsData = binaries.map(([, file]) => readFileSync(file));
  const lock = { codeHash: `0x${"00".repeat(32)}`, hashType: "data", args: "0x" };
  const tx = ccc.Transaction.from({ outputs: binaries.map(() => ({ lock })), outputsData });
  await tx.completeFeeBy(rich, 1000);
  const txHash = await commit(rich, tx);
  const scripts = binaries.map(([name], index) => {
    const cellDep = { outPoint: { txHash, index }, depType: "code" };
    return [name, { codeHash: ccc.hashCkb(outputsData[index]), hashType: "data1", cellDep }];
  });
  return { ...chain, code: Object.fromEntries(scripts) };
}

const split = process.argv.indexOf("--");
const binaries = process.argv.slice(2, split).map((it) => it.split(/=(.*)/));
const [program, ...args] = process.argv.slice(split + 1);
const folder = mkdtempSync(join(tmpdir(), "dev-chain-"));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const url = await startNode(folder);
process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
void (async () => {
  // Mining fails where a test mines too, and the next try then builds on its blocks.
  for (;;) await Promise.all([rpc(url, "generate_block").catch(() => {}), sleep(250)]);
})();
const env = { ...process.env, DEV_CHAIN: JSON.stringify(await deploy(url, binaries)) };
const [status] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
process.exit(status ?? 1);
