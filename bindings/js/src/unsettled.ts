// The transactions whose replies were lost, so that a retry sends the same one.
//
// A retry often builds the payment anew, even with a new signer and client. If the first
// transaction is committed by then, the new one has other inputs, and both would pay.

import type { ccc } from "@ckb-ccc/core";

import { UnsettledError } from "./errors.js";
import { type Sending, send } from "./sending.js";
import { hexOf } from "./transactions.js";

interface Entry {
  tx: ccc.Transaction;
  /** The locks to which its change goes. */
  own: ccc.Script[];
}

/** By chain and key, and then by hash. */
const entries = new Map<string, Map<ccc.Hex, Entry>>();

export class Outbox {
  constructor(
    private readonly client: ccc.Client,
    private readonly payer: string,
  ) {}

  async send(tx: ccc.Transaction, own: ccc.Script[], sending: Sending): Promise<ccc.Hex> {
    const hash = tx.hash();
    try {
      await send(this.client, tx, sending);
    } catch (error) {
      if (error instanceof UnsettledError) this.keep(hash, { tx: tx.clone(), own });
      else this.forget(hash);
      throw error;
    }
    this.forget(hash);
    return hash;
  }

  /** Sends the transaction of which `tx` is a retry, if there is one that can still be committed. */
  async retry(tx: ccc.Transaction): Promise<ccc.Hex | undefined> {
    const open = entries.get(this.payer);
    if (!open) return undefined;
    const same = open.get(tx.hash());
    const earlier = same ?? [...open.values()].find((it) => repeats(tx, it));
    if (!earlier) return undefined;
    try {
      return await this.send(earlier.tx, earlier.own, { isNew: false, maxFeeRate: 0 });
    } catch (error) {
      if (same || error instanceof UnsettledError) throw error;
      return this.retry(tx);
    }
  }

  private keep(hash: ccc.Hex, entry: Entry): void {
    const open = entries.get(this.payer) ?? new Map<ccc.Hex, Entry>();
    entries.set(this.payer, open.set(hash, entry));
  }

  private forget(hash: ccc.Hex): void {
    const open = entries.get(this.payer);
    if (open?.delete(hash) && open.size === 0) entries.delete(this.payer);
  }
}

function repeats(tx: ccc.Transaction, earlier: Entry): boolean {
  const payment = paymentOf(earlier.tx, earlier.own);
  return payment !== "" && payment === paymentOf(tx, earlier.own);
}

/** What goes to others. Where nothing does, all but the last output, which is CCC's change. */
function paymentOf(tx: ccc.Transaction, own: ccc.Script[]): string {
  const outputs = tx.outputs.map((output, at) => hexOf(output) + tx.outputsData[at]);
  const paid = outputs.filter((_, at) => !own.some((lock) => lock.eq(tx.outputs[at].lock)));
  return (paid.length > 0 ? paid : outputs.slice(0, -1)).sort().join();
}
