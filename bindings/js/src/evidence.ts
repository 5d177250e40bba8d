// Fetches what the module wants before it checks a transaction. The module verifies all of it.

import { ccc } from "@ckb-ccc/core";

import { translated, translatedAsync } from "./errors.js";
import { answer, call, each, packedTransaction } from "./rpc.js";
import { hexOf } from "./transactions.js";
import * as wasm from "./wasm/sphincs.js";

interface Proof {
  block_hash: ccc.Hex;
  witnesses_root: ccc.Hex;
  proof: { indices: ccc.Hex[]; lemmas: ccc.Hex[] };
}

/** Calls `judge` with the evidence for a transaction, which is given as molecule. */
export async function withEvidence<T>(
  client: ccc.Client,
  spender: wasm.Spender,
  tx: string,
  cells: wasm.Cells,
  judge: (evidence: wasm.Evidence) => T,
): Promise<T> {
  const wanted = translated(() => spender.wanted(tx, cells));
  const [parents, headers, proofs, code] = await Promise.all([
    each(wanted.parents, (hash) => rawTransaction(client, hash)),
    each(wanted.headers, async (hash) => ({ hash, header: await packedHeader(client, hash) })),
    // Without one, the module takes the fee to be the highest that it can be.
    each(wanted.proofs, async (hash) => ({ hash, reply: await proofOf(client, hash) })),
    each(wanted.code, (cell) => answer(client.getCellLiveNoCache(outPointOf(cell), true, true))),
  ]);
  const evidence = new wasm.Evidence(cells);
  try {
    return await translatedAsync(async () => {
      for (const parent of parents) if (parent) evidence.addParent(parent);
      for (const { header } of headers) if (header) evidence.addHeader(header);
      for (const { hash, reply } of proofs) {
        const header = headers.find((it) => it.hash === reply?.block_hash)?.header;
        if (!reply || !header) continue;
        const { indices, lemmas } = reply.proof;
        evidence.addProof(hash, header, reply.witnesses_root, Number(indices[0]), lemmas);
      }
      for (const cell of code) {
        if (cell) evidence.addCode(hexOf(cell.outPoint), hexOf(cell.cellOutput), cell.outputData);
      }
      return judge(evidence);
    });
  } finally {
    evidence.free();
  }
}

/** The node comes first, as CCC is slow to encode. Its cache serves a holder who has no node. */
async function rawTransaction(client: ccc.Client, hash: string): Promise<string | undefined> {
  const cached = async (): Promise<string | undefined> => {
    const tx = await client.cache.getTransaction(hash);
    return tx && ccc.hexFrom(tx.rawToBytes());
  };
  try {
    const packed = await packedTransaction(client, hash);
    return packed ? withoutWitnesses(packed) : await cached();
  } catch (error) {
    const raw = await cached();
    if (raw) return raw;
    throw error;
  }
}

/** Molecule starts a transaction with its size, and the offsets of its raw part and its witnesses. */
function withoutWitnesses(tx: ccc.Hex): string {
  const bytes = (start: number, end: number): string => tx.slice(2 + 2 * start, 2 + 2 * end);
  const offset = parseInt(bytes(11, 12) + bytes(10, 11) + bytes(9, 10) + bytes(8, 9), 16);
  return bytes(12, offset);
}

async function packedHeader(client: ccc.Client, hash: string): Promise<ccc.Hex | null> {
  return call(client, "get_header", hash, "0x0");
}

async function proofOf(client: ccc.Client, hash: string): Promise<Proof | undefined> {
  return call<Proof>(client, "get_transaction_proof", [hash]).catch(() => undefined);
}

function outPointOf(hex: string): ccc.OutPoint {
  return ccc.OutPoint.fromBytes(hex);
}
