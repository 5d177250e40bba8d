// What a signer is told of its lock and its keys.

import { ccc } from "@ckb-ccc/core";

import { ensure, number, read, text } from "./arguments.js";
import { translated } from "./errors.js";
import type { Intent } from "./intent.js";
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

/** A signer needs none of these. */
export interface SignerOptions {
  /** Without it, the signer takes the released lock that it finds on the chain. */
  lock?: "single" | "all-in-one" | "nervos";
  /** Only this code. It needs `lock`. */
  codeHash?: ccc.HexLike;
  /** How an address names the code. It goes with `codeHash`. */
  hashType?: ccc.HashTypeLike;
  /** The cell that holds the code. Once it is spent, the signer looks for a copy. */
  cellDep?: ccc.CellDepLike;
  /** Accepts code that is neither a released lock nor Nervos's. */
  trusted?: boolean;
  /** Refuses a client of another network. `readMultisigFile` sets it. */
  addressPrefix?: string;
  multisig?: MultisigOptions;
  /** The highest fee of any transaction, unless a call names another. */
  maxFee?: Intent["maxFee"];
}

/** A lock of this project, by its code. */
export interface CodeOptions extends SignerOptions {
  lock: "single" | "all-in-one";
  codeHash: ccc.HexLike;
  hashType: ccc.HashTypeLike;
}

/** Nervos's own lock of the all-in-one format, on the client's network. */
export interface NervosOptions extends Omit<SignerOptions, "codeHash" | "hashType"> {
  lock: "nervos";
}

/** The options in a file from the tool's `multisig create`. */
export async function readMultisigFile(
  file: string,
): Promise<CodeOptions & { multisig: MultisigOptions }> {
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
export function locatorOf(
  client: ccc.Client,
  key: PublicKey,
  options: SignerOptions,
): wasm.Locator {
  ensure(typeof client?.addressPrefix === "string", "the client must be one of CCC's");
  ensure(typeof options === "object" && options !== null, "the options must be an object");
  const { codeHash, hashType, multisig, addressPrefix = client.addressPrefix } = options;
  ensure(addressPrefix === client.addressPrefix, "the lock is for another network than the client");
  // Until its node is asked, a client knows its network by the prefix, which dev chains share.
  const network = client.addressPrefix === "ckb" ? "mainnet" : "testnet";
  const dep = options.cellDep === undefined ? undefined : depOf(options.cellDep);
  const trusted = options.trusted === true;
  const lock = options.lock ?? (multisig && "all-in-one");
  const isNamed = codeHash !== undefined || hashType !== undefined;
  if (lock === "nervos") {
    ensure(!isNamed, 'lock "nervos" names its own code');
    return wasm.Locator.nervos(holdersOf(key, "all-in-one", multisig), network, dep, trusted);
  }
  if (!isNamed && lock === undefined) {
    return wasm.Locator.released(wasm.KeyHolders.all(key.toString()), dep);
  }
  const holders = holdersOf(key, text("lock", lock), multisig);
  if (!isNamed) return wasm.Locator.released([holders], dep);
  return wasm.Locator.under(
    holders,
    network,
    typeof codeHash === "string" ? codeHash : read("codeHash", () => ccc.hexFrom(codeHash!)),
    typeof hashType === "string" ? hashType : read("hashType", () => ccc.hashTypeFrom(hashType!)),
    dep,
    trusted,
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
