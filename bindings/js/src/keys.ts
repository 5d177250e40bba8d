import { ccc } from "@ckb-ccc/core";

import { bytes, ensure, messageOf, number, setOf, text } from "./arguments.js";
import { translated } from "./errors.js";
import type { MultisigOptions } from "./options.js";
import { type Vault, load, openVault } from "./runtime.js";
import type { Handle, Policy } from "./vault.js";
import * as wasm from "./wasm/sphincs.js";

/** The names of the 48 parameter sets. */
export async function parameterSets(): Promise<string[]> {
  await load();
  return wasm.sets();
}

/** A new recovery phrase of the length that the set needs. It does not record the set. */
export async function generatePhrase(options: { set: string }): Promise<string> {
  const set = setOf(options);
  return (await openVault()).call("generatePhrase", set);
}

/** A key that verifies signatures. */
export class PublicKey {
  /** The name of its parameter set. */
  readonly set: string;
  /** Its bytes in hex. */
  readonly hex: ccc.Hex;

  private constructor(checked: string) {
    [this.set, this.hex] = checked.split(":") as [string, ccc.Hex];
  }

  /** @internal The module must be loaded. */
  static of(key: string): PublicKey {
    return new PublicKey(translated(() => wasm.checkPublicKey(text("a public key", key))));
  }

  /** Reads `<set>:<hex>`, which `toString` and the tool's `public-key` command give. */
  static async parse(key: string): Promise<PublicKey> {
    await load();
    return PublicKey.of(key);
  }

  static async fromBytes(key: Uint8Array, options: { set: string }): Promise<PublicKey> {
    return PublicKey.parse(`${setOf(options)}:${ccc.hexFrom(bytes("the key", key))}`);
  }

  /** The public key in the text of a key file. It needs no passphrase. */
  static async fromKeyFile(file: string): Promise<PublicKey> {
    const vault = await openVault();
    return PublicKey.of(await vault.call("publicKeyOfFile", text("the key file", file)));
  }

  /** Whether `signature` is this key's signature of `message`. */
  verify(message: Uint8Array, signature: Uint8Array): boolean {
    const signed = [bytes("the message", message), bytes("the signature", signature)] as const;
    return translated(() => wasm.verify(this.toString(), ...signed));
  }

  toBytes(): Uint8Array {
    return ccc.bytesFrom(this.hex);
  }

  toString(): string {
    return `${this.set}:${this.hex}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

const forgotten = new FinalizationRegistry<() => Promise<void>>((wipe) => void wipe());

/** A key that signs. Its secret stays in a worker's WebAssembly memory until it is exported. */
export class SecretKey {
  readonly publicKey: PublicKey;
  readonly #vault: Vault;
  readonly #id: number;

  private constructor(vault: Vault, { id, publicKey }: Handle) {
    this.publicKey = PublicKey.of(publicKey);
    this.#vault = vault;
    this.#id = id;
    forgotten.register(this, wipe.bind(null, vault, id));
  }

  static async #make(request: (vault: Vault) => Promise<Handle>): Promise<SecretKey> {
    const vault = await openVault();
    return new SecretKey(vault, await request(vault));
  }

  /** A random key. It has no recovery phrase: for one that has, start from `generatePhrase`. */
  static async generate(options: { set: string }): Promise<SecretKey> {
    const set = setOf(options);
    return SecretKey.#make((vault) => vault.call("generate", set));
  }

  /** The key of a recovery phrase. Each set, account and seed passphrase gives another key. */
  static async fromPhrase(
    phrase: string,
    options: { set: string; account?: number; seedPassphrase?: string },
  ): Promise<SecretKey> {
    const [words, set] = [text("the phrase", phrase), setOf(options)];
    const account = number("the account", options.account ?? 0);
    const passphrase = passphraseOf(options.seedPassphrase ?? null);
    return SecretKey.#make((vault) => vault.call("fromPhrase", words, set, account, passphrase));
  }

  /** The key in the text of a key file. */
  static async fromKeyFile(file: string, passphrase?: string | null): Promise<SecretKey> {
    const args = [text("the key file", file), passphraseOf(passphrase ?? null)] as const;
    return SecretKey.#make((vault) => vault.call("fromKeyFile", ...args));
  }

  /** The key whose bytes are `SK.seed ‖ SK.prf ‖ PK.seed ‖ PK.root`, as in FIPS 205. */
  static async fromBytes(key: Uint8Array, options: { set: string }): Promise<SecretKey> {
    const [set, copy] = [setOf(options), bytes("the key", key)];
    return SecretKey.#make((vault) => vault.call("fromBytes", copy, set));
  }

  /** The name of its parameter set. */
  get set(): string {
    return this.publicKey.set;
  }

  /** A detached signature. It is randomised, unless `deterministic` is true. */
  async sign(message: Uint8Array, options?: { deterministic?: boolean }): Promise<Uint8Array> {
    const deterministic = options?.deterministic === true;
    return this.#vault.call("sign", this.#id, bytes("the message", message), deterministic);
  }

  /**
   * A proof for `verifyMessage` that this key's addresses are yours, or this key's part of one for
   * a multisig. It can never be a transaction's signature, whoever chose the message.
   */
  async signMessage(
    message: string | Uint8Array,
    options?: { multisig?: MultisigOptions },
  ): Promise<string> {
    const policy = options?.multisig ? policyOf(options.multisig) : null;
    return this.#vault.call("signMessage", this.#id, messageOf(message), policy);
  }

  /** The text of a key file that the tool opens. Only `null` leaves it unencrypted. */
  async toKeyFile(passphrase: string | null): Promise<string> {
    ensure(passphrase !== undefined, "give a passphrase, or null for a file that is not encrypted");
    return this.#vault.call("toKeyFile", this.#id, passphraseOf(passphrase));
  }

  /** The bytes that `fromBytes` takes. */
  async toBytes(): Promise<Uint8Array> {
    return this.#vault.call("toBytes", this.#id);
  }

  /** Overwrites the secret, once the calls that came before have finished. */
  async wipe(): Promise<void> {
    return wipe(this.#vault, this.#id);
  }
}

async function wipe(vault: Vault, id: number): Promise<void> {
  // A worker that fails takes its memory with it.
  await vault.call("wipe", id).catch(() => {});
}

function policyOf({ keys, threshold, required }: MultisigOptions): Policy {
  ensure(Array.isArray(keys), "keys is missing or malformed");
  return {
    keys: keys.map(String),
    threshold: number("threshold", threshold),
    required: number("required", required ?? 0),
  };
}

function passphraseOf(passphrase: string | null): string | null {
  return passphrase === null ? null : text("the passphrase", passphrase);
}
