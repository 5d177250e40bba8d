// Checking a proof that an address is someone's.

import { messageOf, text } from "./arguments.js";
import { translated } from "./errors.js";
import { PublicKey } from "./keys.js";
import { load } from "./runtime.js";
import * as wasm from "./wasm/sphincs.js";

/**
 * Gives the keys that have signed `message` for `address`, and throws unless they can spend from
 * it. For a multisig, `proof` can be a list of its signers' proofs. It needs no node.
 */
export async function verifyMessage(
  address: string,
  message: string | Uint8Array,
  proof: string | string[],
  options?: { allowUnknownLock?: boolean },
): Promise<PublicKey[]> {
  const proofs = [proof].flat().map((it) => text("a proof", it));
  const args = [text("the address", address), messageOf(message), proofs] as const;
  await load();
  const signers = translated(() => wasm.verifyMessage(...args, options?.allowUnknownLock === true));
  return signers.map((key) => PublicKey.of(key));
}
