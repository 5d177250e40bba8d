import { ccc } from "@ckb-ccc/core";

import { text } from "./arguments.js";
import { CodeIndex } from "./code-index.js";
import { translatedAsync } from "./errors.js";
import { genesisOf } from "./rpc.js";
import { load } from "./runtime.js";
import * as wasm from "./wasm/sphincs.js";

/**
 * The lock of an address that a person has typed. As the tool does, it refuses one that cannot be
 * spent, one whose lock is not known, and one under a lock of ours whose code is not on the chain.
 */
export async function readPayee(client: ccc.Client, address: string): Promise<ccc.Script> {
  const typed = text("the address", address);
  await load();
  const genesis = await genesisOf(client);
  const lock = await translatedAsync(() => wasm.readPayee(new CodeIndex(client), genesis, typed));
  return ccc.Script.fromBytes(lock);
}
