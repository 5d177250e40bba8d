// What a caller says that a transaction is meant to do.

import { ccc } from "@ckb-ccc/core";

import { ensure, number, read } from "./arguments.js";
import { translated } from "./errors.js";
import { hexOf } from "./transactions.js";
import * as wasm from "./wasm/sphincs.js";

/** What signing would otherwise refuse. */
export interface Intent {
  /** The highest fee, in shannons or as text such as `"2 CKB"`. The default is 1 CKB. */
  maxFee?: bigint | number | string;
  /** The most base units that may be burnt, by the hash of the token's type script. */
  burn?: Record<string, bigint | number | string>;
  /** The indices of outputs that nobody is meant to spend, such as a permanent code cell. */
  unspendable?: number[];
  /** The inputs that are delegated to the key, and that it is meant to spend. */
  delegated?: ccc.OutPointLike[];
}

const FIELDS = ["maxFee", "burn", "unspendable", "delegated"];

/** @internal */
export function intentOf(given: Intent): wasm.Intent {
  // A misspelt cap that is lower than the default would be no cap.
  const stray = Object.keys(given).find((name) => !FIELDS.includes(name));
  ensure(stray === undefined, `there is no option ${stray}, only ${FIELDS.join(", ")}`);
  const { maxFee, burn = {}, unspendable = [], delegated = [] } = given;
  const outputs = read("unspendable", () => [...unspendable]);
  const cells = read("delegated", () => delegated.map((it) => hexOf(ccc.OutPoint.from(it))));
  const amounts = read("burn", () => Object.entries(burn));
  return translated(() => {
    const intent = new wasm.Intent();
    if (maxFee !== undefined) intent.maxFee(String(maxFee));
    for (const [typeHash, amount] of amounts) intent.burn(typeHash, String(amount));
    for (const output of outputs) intent.unspendable(number("an output's index", output));
    for (const cell of cells) intent.delegated(cell);
    return intent;
  });
}
