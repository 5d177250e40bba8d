// Asking the client's node. CCC's caches are passed by: they outlive a cell, and can lack its data.

import { ccc } from "@ckb-ccc/core";

import { ensure } from "./arguments.js";
import { SphincsError } from "./errors.js";
import * as wasm from "./wasm/sphincs.js";

/** CCC has no batches, so requests go side by side. */
const REQUESTS_AT_ONCE = 100;

export function messageOf(error: unknown): string {
  const { message } = (error ?? {}) as { message?: unknown };
  return typeof message === "string" ? message : String(error);
}

/** The node's answer, or an error of kind `node`. That names no URL, as one can hold a secret. */
export async function answer<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (cause) {
    const advice = "Check its address, and that it is running with its indexer";
    const message = `the node did not answer: ${messageOf(cause)}. ${advice}`;
    throw new SphincsError("node", message, { cause });
  }
}

/** For what CCC's client has no method for. */
export async function call<T>(
  client: ccc.Client,
  method: string,
  ...params: unknown[]
): Promise<T> {
  const { requestor } = client as Partial<ccc.ClientJsonRpc>;
  ensure(requestor !== undefined, "the client must be one of CCC's JSON-RPC clients");
  return answer(requestor.request(method, params) as Promise<T>);
}

export async function each<T, R>(items: T[], request: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += REQUESTS_AT_ONCE) {
    results.push(...(await Promise.all(items.slice(at, at + REQUESTS_AT_ONCE).map(request))));
  }
  return results;
}

const chains = new WeakMap<ccc.Client, ccc.Hex>();

/** The hash by which the node's chain is known. A client knows only its prefix. */
export async function genesisOf(client: ccc.Client): Promise<ccc.Hex> {
  const genesis = chains.get(client) ?? (await call<ccc.Hex>(client, "get_block_hash", "0x0"));
  if (!/^0x[\da-f]{64}$/.test(genesis)) throw new SphincsError("node", "that is no CKB node");
  if (wasm.isMainnet(genesis) !== (client.addressPrefix === "ckb")) {
    const message = "of the client and its node, one is for mainnet and the other is not";
    throw new SphincsError("refused", message);
  }
  chains.set(client, genesis);
  return genesis;
}

/** A transaction in a block or in the pool, as molecule. */
export async function packedTransaction(
  client: ccc.Client,
  hash: string,
): Promise<ccc.Hex | undefined> {
  type Reply = { transaction: ccc.Hex | null } | null;
  return (await call<Reply>(client, "get_transaction", hash, "0x0"))?.transaction ?? undefined;
}

export async function statusOf(client: ccc.Client, hash: ccc.Hex): Promise<ccc.TransactionStatus> {
  type Reply = { tx_status: { status: ccc.TransactionStatus } } | null;
  return (await call<Reply>(client, "get_transaction", hash, "0x1"))?.tx_status.status ?? "unknown";
}

export async function isLive(
  client: ccc.Client,
  outPoint: ccc.OutPoint,
  { withPool }: { withPool: boolean },
): Promise<boolean> {
  return (await answer(client.getCellLiveNoCache(outPoint, false, withPool))) !== undefined;
}
