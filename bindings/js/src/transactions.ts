// CCC's transactions, on their way to the module and back.

import { ccc } from "@ckb-ccc/core";

import { ensure } from "./arguments.js";
import { translated } from "./errors.js";
import { answer, each } from "./rpc.js";
import * as wasm from "./wasm/sphincs.js";

/**
 * CCC balances a fee on the object that it passes in. `Transaction.from` would copy one that comes
 * from a second copy of CCC, such as its CommonJS build, and the fee would miss the signature.
 */
export function transactionOf(tx: ccc.TransactionLike): ccc.Transaction {
  ensure(typeof tx === "object" && tx !== null, "the transaction must be an object");
  return "addCellDeps" in tx ? (tx as ccc.Transaction) : ccc.Transaction.from(tx);
}

/** Gives `tx` what the module has added to it. */
export function update(tx: ccc.Transaction, hex: string): ccc.Transaction {
  const { cellDeps, witnesses } = ccc.Transaction.fromBytes(hex);
  tx.addCellDeps(cellDeps);
  tx.witnesses = witnesses;
  return tx;
}

export function hexOf(entity: { toBytes(): ccc.Bytes }): ccc.Hex {
  return ccc.hexFrom(entity.toBytes());
}

/** Calls `work` with the cells that `tx` spends, in the module's memory. */
export async function withCells<T>(
  client: ccc.Client,
  tx: ccc.Transaction,
  work: (cells: wasm.Cells) => Promise<T>,
): Promise<T> {
  await each(tx.inputs, (input) => answer(input.completeExtraInfos(client)));
  const cells = new wasm.Cells();
  try {
    for (const [at, { previousOutput, cellOutput, outputData }] of tx.inputs.entries()) {
      const isKnown = cellOutput !== undefined && outputData !== undefined;
      ensure(isKnown, `the node does not know the cell that input ${at} spends`);
      translated(() => cells.push(hexOf(previousOutput), hexOf(cellOutput), outputData));
    }
    return await work(cells);
  } finally {
    cells.free();
  }
}
