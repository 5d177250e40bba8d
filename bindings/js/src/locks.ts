// A signer's locks: which they are, and whether their code is still on the chain.

import { ccc } from "@ckb-ccc/core";

import { CodeIndex } from "./code-index.js";
import { SphincsError, translatedAsync, translation } from "./errors.js";
import { each, genesisOf, isLive } from "./rpc.js";
import { hexOf } from "./transactions.js";
import type * as wasm from "./wasm/sphincs.js";

/** A lock whose code was in a live cell. */
interface Found {
  located: wasm.Located;
  spender: wasm.Spender;
}

export class Locks {
  private readonly index: CodeIndex;
  private readonly given: wasm.Spender | undefined;
  private search: Promise<Found[]> | undefined;
  private last: Found[] | undefined;

  constructor(
    private readonly client: ccc.Client,
    private readonly locator: wasm.Locator,
    /** Whether it is Nervos's lock, whose cell is known without asking. */
    private readonly isBuiltIn: boolean,
  ) {
    this.index = new CodeIndex(client);
    this.given = locator.givenSpender();
  }

  /** The scripts that may be given out. The first is the one to use. */
  async toGiveOut(): Promise<ccc.Script[]> {
    // What was wrong may have been put right since.
    if (this.last?.[0].located.fault()) this.search = undefined;
    const found = await this.forAddress();
    if (!found) return scriptsOf(await this.spenders());
    const fault = found[0].located.fault();
    if (fault) throw translation(fault);
    return scriptsOf(found.filter((it) => !it.located.fault()).map((it) => it.spender));
  }

  /** Those, and any other that has funds, whose change may go back there. */
  async inUse(): Promise<ccc.Script[]> {
    const found = await this.forAddress();
    if (!found) return scriptsOf(await this.spenders());
    const { located } = found[0];
    if (located.fault() && !located.isFunded()) return this.toGiveOut();
    return scriptsOf(found.map((it) => it.spender));
  }

  /** For work that adds no cell dep. It needs no node if the code and its cell were named. */
  async spenders(): Promise<wasm.Spender[]> {
    if (!this.last && this.given) return [this.given];
    return (this.last ?? (await this.current())).map((it) => it.spender);
  }

  /** The spenders of `cells`, each with a live cell dep: one that `tx` has, if it has one. */
  async toPrepare(tx: ccc.Transaction, cells: wasm.Cells): Promise<wasm.Spender[]> {
    const found = (await this.current()).filter((it) => it.spender.owns(cells));
    const deps = hexOf(ccc.Transaction.from({ cellDeps: tx.cellDeps }));
    return each(found, (it) => translatedAsync(() => it.located.spenderFor(this.index, deps)));
  }

  /** The spender that a holder with no node can use, if `tx` has the cell dep that was named. */
  offline(tx: ccc.Transaction): wasm.Spender | undefined {
    const dep = this.locator.givenDep();
    return !this.last && tx.cellDeps.some((it) => hexOf(it) === dep) ? this.given : undefined;
  }

  /** As the tool does, Nervos's lock gets an address where no node answers. */
  private async forAddress(): Promise<Found[] | undefined> {
    try {
      return await this.current();
    } catch (error) {
      if (this.isBuiltIn && error instanceof SphincsError && error.kind === "node")
        return undefined;
      throw error;
    }
  }

  /** Searches once, and again after a failure or when a code cell has been spent. */
  private async current(): Promise<Found[]> {
    const earlier = this.search;
    if (earlier) {
      const found = await earlier;
      if (await this.areLive(found)) return found;
      if (this.search === earlier) this.search = undefined;
    }
    return (this.search ??= this.locate().catch((error: unknown) => {
      this.search = undefined;
      throw error;
    }));
  }

  private async areLive(found: Found[]): Promise<boolean> {
    const spendable = found.filter((it) => !it.located.isPermanent());
    const cells = spendable.map((it) => ccc.CellDep.fromBytes(it.located.dep()).outPoint);
    const states = await each(cells, (cell) => isLive(this.client, cell, { withPool: true }));
    return states.every(Boolean);
  }

  private async locate(): Promise<Found[]> {
    const genesis = await genesisOf(this.client);
    const located = await translatedAsync(async () => {
      const locks = this.locator.locks(genesis) as ccc.Hex[];
      const cells = await each(locks, (lock) => this.index.cellUnder(lock));
      const funded = locks.filter((_, at) => cells[at].length > 0);
      return this.locator.locate(this.index, genesis, funded);
    });
    return (this.last = located.map((it) => ({ located: it, spender: it.spender() })));
  }
}

export function scriptsOf(spenders: wasm.Spender[]): ccc.Script[] {
  return spenders.flatMap((it) => it.locks()).map((lock) => ccc.Script.fromBytes(lock));
}
