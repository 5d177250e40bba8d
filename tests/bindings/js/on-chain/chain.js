// What tests need of the chain that dev-chain.js has started.

import { setTimeout as sleep } from "node:timers/promises";

import { ccc } from "@ckb-ccc/core";
import { cccA } from "@ckb-ccc/core/advanced";

export const chain = process.env.DEV_CHAIN && JSON.parse(process.env.DEV_CHAIN);
export const onChain = { skip: !chain && "ckb is not installed" };

export async function rpc(url, method, ...params) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 0, method, params });
  const headers = { "content-type": "application/json" };
  const { result, error } = await (await fetch(url, { method: "POST", headers, body })).json();
  if (error) throw new Error(error.message);
  return result;
}

export function clientOf({ url, genesis }) {
  const scripts = { ...cccA.TESTNET_SCRIPTS };
  for (const [name, txHash, index, depType] of [
    [ccc.KnownScript.NervosDao, genesis[0], 2, "code"],
    [ccc.KnownScript.Secp256k1Blake160, genesis[1], 0, "depGroup"],
  ]) {
    const cellDeps = [{ cellDep: { outPoint: { txHash, index }, depType } }];
    scripts[name] = { ...scripts[name], cellDeps };
  }
  return new ccc.ClientPublicTestnet({ url, scripts, fallbacks: [], timeout: 600_000 });
}

/** Waits until a transaction is in a block, and the indexer has seen that. */
export async function settled(url, hash) {
  for (let tries = 0; tries < 3000; tries++) {
    const { tx_status: status } = await rpc(url, "get_transaction", hash, "0x1");
    if (status.status === "rejected") throw new Error(status.reason);
    const indexed = BigInt((await rpc(url, "get_indexer_tip")).block_number);
    if (status.status === "committed" && indexed >= BigInt(status.block_number)) return hash;
    await sleep(200);
  }
  throw new Error(`${hash} was not committed`);
}

export async function commit(signer, tx) {
  return settled(signer.client.url, await signer.sendTransaction(tx));
}

export function richSigner(client = clientOf(chain)) {
  return new ccc.SignerCkbPrivateKey(client, chain.richKey);
}

/** Makes a cell of this many CKB under each lock, and returns where they are. */
export async function fund(ckb, ...locks) {
  const [rich, capacity] = [richSigner(), ccc.fixedPointFrom(ckb)];
  const tx = ccc.Transaction.from({ outputs: locks.map((lock) => ({ lock, capacity })) });
  await tx.completeFeeBy(rich, 1000);
  const txHash = await commit(rich, tx);
  return locks.map((_, index) => ({ txHash, index }));
}

/** The script of a lock that nobody uses. */
export function newLock() {
  const { codeHash, hashType } = cccA.TESTNET_SCRIPTS.Secp256k1Blake160;
  return ccc.Script.from({ codeHash, hashType, args: crypto.getRandomValues(new Uint8Array(20)) });
}
