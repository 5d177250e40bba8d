// Answers the module's search for a lock's code. Each answer is a list of values in hex.

import { ccc } from "@ckb-ccc/core";

import { answer, isLive, packedTransaction } from "./rpc.js";
import { hexOf } from "./transactions.js";

/** Each cell of a lock's size costs whoever makes it thousands of CKB. */
const MAX_CELLS = 10_000;
const PAGE = 200;

export class CodeIndex {
  constructor(private readonly client: ccc.Client) {}

  async liveCell(outPoint: ccc.Hex): Promise<ccc.Hex[]> {
    const request = this.client.getCellLiveNoCache(ccc.OutPoint.fromBytes(outPoint), true, false);
    const cell = await answer(request);
    return cell ? [hexOf(cell.cellOutput), cell.outputData] : [];
  }

  async unspent(outPoint: ccc.Hex): Promise<ccc.Hex[]> {
    const cell = ccc.OutPoint.fromBytes(outPoint);
    return (await isLive(this.client, cell, { withPool: true })) ? [outPoint] : [];
  }

  async transaction(hash: ccc.Hex): Promise<ccc.Hex[]> {
    const tx = await packedTransaction(this.client, hash);
    return tx ? [tx] : [];
  }

  async history(lock: ccc.Hex, limit: number): Promise<ccc.Hex[]> {
    const key = { ...keyOf(lock, "lock", "exact"), groupByTransaction: true } as const;
    return paged(limit, async (after) => {
      const page = await this.client.findTransactionsPaged(key, "desc", PAGE, after);
      return [page.transactions.map((it) => it.txHash), page.lastCursor];
    });
  }

  async cells(lock: ccc.Hex, mode: Mode, least: number, tooLarge: number): Promise<ccc.Hex[]> {
    const outputDataLenRange: [number, number] = [least, tooLarge];
    const key = { ...keyOf(lock, "lock", mode), filter: { outputDataLenRange } };
    return paged(MAX_CELLS, async (after) => {
      const page = await this.client.findCellsPagedNoCache(key, "asc", PAGE, after);
      return [page.cells.map((it) => hexOf(it.outPoint)), page.lastCursor];
    });
  }

  async cellOfType(script: ccc.Hex): Promise<ccc.Hex[]> {
    return this.first(keyOf(script, "type", "exact"));
  }

  async cellUnder(lock: ccc.Hex): Promise<ccc.Hex[]> {
    return this.first(keyOf(lock, "lock", "exact"));
  }

  async secpDep(): Promise<ccc.Hex[]> {
    const secp = this.client.getKnownScript(ccc.KnownScript.Secp256k1Blake160);
    return secp.then(({ cellDeps }) => cellDeps.map((it) => hexOf(it.cellDep))).catch(() => []);
  }

  private async first(key: ccc.ClientIndexerSearchKeyLike): Promise<ccc.Hex[]> {
    const { cells } = await answer(this.client.findCellsPagedNoCache(key, "asc", 1));
    return cells.map((it) => hexOf(it.outPoint));
  }
}

type Mode = "exact" | "prefix";

function keyOf(
  script: ccc.Hex,
  scriptType: "lock" | "type",
  scriptSearchMode: Mode,
): ccc.ClientIndexerSearchKeyLike {
  return { script: ccc.Script.fromBytes(script), scriptType, scriptSearchMode, withData: false };
}

async function paged(
  limit: number,
  pageAfter: (cursor: string | undefined) => Promise<[ccc.Hex[], string]>,
): Promise<ccc.Hex[]> {
  const found: ccc.Hex[] = [];
  let after: string | undefined;
  while (found.length < limit) {
    const [page, cursor] = await answer(pageAfter(after));
    found.push(...page);
    if (page.length < PAGE) break;
    after = cursor;
  }
  return found.slice(0, limit);
}
