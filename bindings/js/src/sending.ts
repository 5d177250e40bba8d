// Handing a signed transaction to the node, and telling what has become of it.

import { ccc } from "@ckb-ccc/core";

import { UnsettledError } from "./errors.js";
import { each, isLive, messageOf, statusOf } from "./rpc.js";

const ALREADY_IN_POOL = -1107;
/** The transaction is at fault: its scripts, its outputs, too low a fee, its form or its size. */
const FAULTS = [-302, -1102, -1103, -1104, -1108, -1110];
/**
 * It may still be committed: an unknown cell, a long chain, a full pool or a rival. That holds for
 * a first send too. CCC asks its next node after a lost reply, and a node takes a transaction back
 * once its rival is replaced.
 */
const SETBACKS = [-301, -1105, -1106, -1111, -1112];

export interface Sending {
  /** Whether it was signed just now, and so is sent for the first time. */
  isNew: boolean;
  /** 0 lifts CCC's own cap. */
  maxFeeRate?: number;
}

/**
 * Gives the hash once the node has the transaction. It throws CCC's error if the transaction is
 * rejected for good, and an `UnsettledError` if it may yet be committed.
 */
export async function send(
  client: ccc.Client,
  tx: ccc.Transaction,
  { isNew, maxFeeRate }: Sending,
): Promise<ccc.Hex> {
  try {
    await client.sendTransaction(tx, undefined, { maxFeeRate });
    return tx.hash();
  } catch (cause) {
    const fate = await fateOf(client, tx, cause, isNew).catch(() => "open" as const);
    if (fate === "rejected") throw cause;
    if (fate === "open") throw new UnsettledError(tx.clone(), messageOf(cause), { cause });
    await remember(client.cache, tx, fate);
    return tx.hash();
  }
}

async function fateOf(
  client: ccc.Client,
  tx: ccc.Transaction,
  error: unknown,
  isNew: boolean,
): Promise<"pending" | "committed" | "rejected" | "open"> {
  const { code, data } = error as Partial<ccc.ErrorClientBase>;
  // CCC's own refusal, of a fee rate, has data and no code.
  if (code === undefined && typeof data === "string") return "rejected";
  if (code === ALREADY_IN_POOL) return "pending";
  if (code === undefined || ![...FAULTS, ...SETBACKS].includes(code)) return "open";

  // This comes before the status, as the transaction itself may spend the cells meanwhile.
  const isOver =
    FAULTS.includes(code) ||
    (await needsSpentCell(client, tx)) ||
    (isNew && (await namesUnknownDep(client, tx)));
  // A node says of a committed transaction only that its inputs are unknown.
  const status = await statusOf(client, tx.hash());
  if (status === "committed") return status;
  if (status === "pending" || status === "proposed") return "pending";
  return isOver ? "rejected" : "open";
}

/** A cell that the node has merely not seen yet does not count. */
async function needsSpentCell(client: ccc.Client, tx: ccc.Transaction): Promise<boolean> {
  const inputs = tx.inputs.map((it) => it.previousOutput);
  const spent = await each(
    [...inputs, ...tx.cellDeps.map((it) => it.outPoint)],
    async (cell) =>
      (await statusOf(client, cell.txHash)) === "committed" &&
      !(await isLive(client, cell, { withPool: false })),
  );
  return spent.includes(true);
}

/** A mistyped cell dep must not hold up the corrected payment. */
async function namesUnknownDep(client: ccc.Client, tx: ccc.Transaction): Promise<boolean> {
  const statuses = await each(tx.cellDeps, (dep) => statusOf(client, dep.outPoint.txHash));
  return statuses.includes("unknown");
}

/** What CCC does after a reply, except that outputs which may be spent by now are not offered. */
async function remember(
  cache: ccc.ClientCache,
  tx: ccc.Transaction,
  fate: "pending" | "committed",
): Promise<void> {
  const inputs = tx.inputs.map((it) => it.previousOutput);
  if (fate === "committed") await cache.markUnusable(inputs);
  else if (!(await cache.isUnusable(inputs[0]))) await cache.markTransactions(tx);
}
