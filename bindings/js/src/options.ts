// What a signer is told of its lock and its keys.

import { ccc } from "@ckb-ccc/core";

import { ensure, number, text } from "./arguments.js";
import { SphincsError, translated } from "./errors.js";
import { PublicKey } from "./keys.js";
import { load } from "./runtime.js";
import * as wasm from "./wasm/sphincs.js";

/** `threshold` of `keys` sign, the first `required` of them always. */
export interface MultisigOptions {
  /** Their order is part of the address. A string is `<set>:<hex>`. */
  keys: (PublicKey | string)[];
  threshold: number;
  required?: number;
  /** Who will sign. It makes the fee exact where the keys' signatures differ in length. */
  signers?: (PublicKey | string)[];
}

/** A lock of this project, wherever it is deployed. */
export interface CodeOptions {
  lock: "single" | "all-in-one";
  codeHash: ccc.HexLike;
  hashType: ccc.HashTypeLike;
  /** The cell that holds the code. */
  cellDep: ccc.CellDepLike;
  /** Accepts code that is neither a released lock nor Nervos's. */
  trusted?: boolean;
  /** Refuses a client of another network. `readMultisigFile` sets it. */
  addressPrefix?: string;
  multisig?: MultisigOptions;
}

/** Nervos's own lock of the all-in-one format, on the client's network. */
export interface NervosOptions {
  lock: "nervos";
  /** For when the code has moved to another cell. */
  cellDep?: ccc.CellDepLike;
  multisig?: MultisigOptions;
}

export type SignerOptions = CodeOptions | NervosOptions;

/** The options in a file from the tool's `multisig create`. Add the `cellDep` to them. */
export async function readMultisigFile(
  file: string,
): Promise<Omit<CodeOptions, "cellDep"> & { multisig: MultisigOptions }> {
  await load();
  const parsed = translated(() => wasm.MultisigFile.parse(text("the multisig file", file)));
  const { codeHash, hashType } = ccc.Script.fromBytes(parsed.lock);
  const { required, threshold } = parsed;
  const keys = parsed.keys.map((key) => PublicKey.of(key));
  const multisig = { keys, threshold, required };
  const addressPrefix = parsed.address.slice(0, parsed.address.indexOf("1"));
  return { lock: "all-in-one", codeHash, hashType, addressPrefix, multisig };
}

/** @internal */
export function spenderOf(
  client: ccc.Client,
  key: PublicKey,
  options: SignerOptions,
): wasm.Spender {
  // A client knows its network by the prefix alone, and a dev chain shares testnet's.
  const network = client.addressPrefix === "ckb" ? "mainnet" : "testnet";
  const lock = text("lock", options?.lock);
  if (options.lock === "nervos") {
    ensure(!("codeHash" in options || "hashType" in options), 'lock "nervos" names its own code');
    const dep = options.cellDep && depOf(options.cellDep);
    return wasm.Spender.nervos(holdersOf(key, "all-in-one", options.multisig), network, dep);
  }
  const { codeHash, hashType, addressPrefix = client.addressPrefix } = options;
  ensure(addressPrefix === client.addressPrefix, "the lock is for another network than the client");
  return wasm.Spender.under(
    holdersOf(key, lock, options.multisig),
    network,
    typeof codeHash === "string" ? codeHash : read("codeHash", () => ccc.hexFrom(codeHash)),
    typeof hashType === "string" ? hashType : read("hashType", () => ccc.hashTypeFrom(hashType)),
    depOf(options.cellDep),
    options.trusted === true,
  );
}

function holdersOf(key: PublicKey, lock: string, multisig?: MultisigOptions): wasm.KeyHolders {
  if (!multisig) return wasm.KeyHolders.one(key.toString(), lock);
  ensure(lock === "all-in-one", 'a multisig needs the lock "all-in-one"');
  return wasm.KeyHolders.multisig(
    key.toString(),
    number("required", multisig.required ?? 0),
    number("threshold", multisig.threshold),
    read("keys", () => multisig.keys.map(String)),
    read("signers", () => multisig.signers?.map(String) ?? []),
  );
}

function depOf(dep: ccc.CellDepLike): ccc.Hex {
  return read("cellDep", () => ccc.hexFrom(ccc.CellDep.from(dep).toBytes()));
}

function read<T>(name: string, convert: () => T): T {
  try {
    return convert();
  } catch (cause) {
    throw new SphincsError("input", `${name} is missing or malformed`, { cause });
  }
}
