// A node in memory, behind a CCC client. It runs no scripts, and commits at once.

import { readFileSync } from "node:fs";

import { ccc } from "@ckb-ccc/core";
import { cccA } from "@ckb-ccc/core/advanced";

const json = cccA.JsonRpcTransformers;
const MAINNET = "0x92b197aa1fba0f63633922c61c92375c9c074a93e85963554f5499fe1450d0e5";
const nameOf = (outPoint) => ccc.hexFrom(outPoint.toBytes());

export const permanent = { codeHash: `0x${"00".repeat(32)}`, hashType: "data", args: "0x" };
export const stranger = { ...cccA.TESTNET_SCRIPTS.Secp256k1Blake160, args: `0x${"07".repeat(20)}` };

export class MockNode {
  /** The method of each request so far. */
  requests = [];
  /** Set to a function of the method, to answer in the node's place. `answer` runs the request. */
  meddle = (method, answer) => answer();
  #transactions = new Map();
  #live = new Map();

  constructor(network = "dev") {
    this.isMainnet = network === "mainnet";
    this.genesis = this.isMainnet
      ? MAINNET
      : ccc.hashCkb(crypto.getRandomValues(new Uint8Array(8)));
  }

  client(Client = this.isMainnet ? ccc.ClientPublicMainnet : ccc.ClientPublicTestnet) {
    const request = async ({ id, method, params }) => {
      this.requests.push(method);
      return { id, ...this.meddle(method, () => this.#answer(method, params)) };
    };
    return new Client({ url: "offline:", fallbacks: [], transport: { request } });
  }

  /** Makes a cell, and gives its out point. */
  make(lock, ckb, { data = "0x", from, witness = "0x" } = {}) {
    const previousOutput = from ?? { txHash: this.genesis, index: this.#transactions.size };
    const outputs = [{ lock, capacity: ccc.fixedPointFrom(ckb) }];
    const fields = { inputs: [{ previousOutput }], outputs, outputsData: [data] };
    const txHash = this.#commit(ccc.Transaction.from({ ...fields, witnesses: [witness] }));
    return ccc.OutPoint.from({ txHash, index: 0 });
  }

  /** Puts a released lock on the chain, and gives its cell dep. */
  deploy(binary, lock = permanent) {
    const data = readFileSync(new URL(`../locks/${binary}`, import.meta.url));
    return ccc.CellDep.from({ outPoint: this.make(lock, 200_000, { data }), depType: "code" });
  }

  cellsUnder(lock) {
    return [...this.#live.values()].filter((cell) => cell.cellOutput.lock.eq(lock));
  }

  #commit(tx) {
    const txHash = tx.hash();
    this.#transactions.set(txHash, { tx, packed: ccc.hexFrom(tx.toBytes()) });
    for (const input of tx.inputs) this.#live.delete(nameOf(input.previousOutput));
    for (const [index, cellOutput] of tx.outputs.entries()) {
      const outputData = tx.outputsData[index];
      const cell = ccc.Cell.from({ outPoint: { txHash, index }, cellOutput, outputData });
      this.#live.set(nameOf(cell.outPoint), cell);
    }
    return txHash;
  }

  #answer(method, [first, second, , after]) {
    switch (method) {
      case "get_block_hash":
        return { result: this.genesis };
      case "get_live_cell":
        return { result: { cell: this.#liveCell(json.outPointTo(first)) } };
      case "get_cells":
        return { result: { objects: after ? [] : this.#cells(first), last_cursor: "0x01" } };
      case "get_transactions":
        return { result: { objects: [], last_cursor: "0x" } };
      case "get_transaction":
        return { result: this.#transaction(first, second) };
      case "send_transaction":
        return this.#take(json.transactionTo(first));
      default:
        throw new Error(`the mock has no ${method}`);
    }
  }

  #liveCell(outPoint) {
    const cell = this.#live.get(nameOf(outPoint));
    const data = { content: cell?.outputData };
    return cell && { output: json.cellOutputFrom(cell.cellOutput), data };
  }

  #cells({ script, filter, script_search_mode: mode }) {
    const wanted = json.scriptTo(script);
    const [least, tooLarge] = filter?.output_data_len_range?.map(Number) ?? [0, Infinity];
    const fits = ({ cellOutput: { lock }, outputData }) => {
      const size = outputData.length / 2 - 1;
      const isUnder = mode === "exact" ? lock.eq(wanted) : lock.codeHash === wanted.codeHash;
      return isUnder && size >= least && size < tooLarge;
    };
    return [...this.#live.values()].filter(fits).map((cell) => ({
      out_point: json.outPointFrom(cell.outPoint),
      output: json.cellOutputFrom(cell.cellOutput),
      output_data: cell.outputData,
    }));
  }

  #transaction(hash, verbosity) {
    const found = this.#transactions.get(hash);
    if (!found) return { transaction: null, tx_status: { status: "unknown" } };
    const transaction = verbosity === "0x0" ? found.packed : json.transactionFrom(found.tx);
    return { transaction, tx_status: { status: "committed" } };
  }

  #take(tx) {
    if (tx.inputs.every((input) => this.#live.has(nameOf(input.previousOutput)))) {
      return { result: this.#commit(tx) };
    }
    return { error: { code: -301, message: "TransactionFailedToResolve", data: "Resolve" } };
  }
}
