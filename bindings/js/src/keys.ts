import { ccc } from "@ckb-ccc/core";

import { bytes, ensure, messageOf, number, setOf, text } from "./arguments.js";
import { translated } from "./errors.js";
import type { MultisigOptions } from "./options.js";
import type { LongWork } from "./progress.js";
import { type Vault, load, openPrivateVault, openVault } from "./runtime.js";
import type { Handle, Policy } from "./vault.js";
import * as wasm from "./wasm/sphincs.js";

/** The names of the 48 parameter sets. */
export async function parameterSets(): Promise<string[]> {
  await load();
  return wasm.sets();
}

/** The names of the sets of NIST's draft, whose keys are slow and may sign 2^24 times. */
export async function limitedUseSets(): Promise<string[]> {
  await load();
  return wasm.limitedUseSets();
}

async function caveatOf(set: string): Promise<string | undefined> {
  await load();
  return translated(() => wasm.caveat(set));
}

const told = new Set<string>();

/** Reads the set that the caller has chosen for a key, and says once what a draft set means. */
async function chosenSet(options: { set: string }): Promise<string> {
  const set = setOf(options);
  const caveat = await caveatOf(set);
  if (caveat !== undefined && !told.has(caveat)) {
    told.add(caveat);
    console.warn(`ckb-sphincs: ${caveat}`);
  }
  return set;
}

/** A new recovery phrase of the length that the set needs. It does not record the set. */
export async function generatePhrase(options: { set: string }): Promise<string> {
  const set = await chosenSet(options);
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

  /** Reads what `toChecksummed` and `toString` give, as does the tool's `public-key` command. */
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

  /** The key as text in which a typo is noticed. Give this form to other people. */
  toChecksummed(): string {
    return wasm.checksummed(this.toString());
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
  readonly #onProgress: LongWork["onProgress"];

  private constructor(vault: Vault, { id, publicKey }: Handle, { onProgress }: LongWork) {
    this.publicKey = PublicKey.of(publicKey);
    this.#vault = vault;
    this.#id = id;
    this.#onProgress = onProgress;
    forgotten.register(this, wipe.bind(null, vault, id));
  }

  static async #make(
    set: string,
    options: LongWork,
    request: (vault: Vault) => Promise<Handle>,
  ): Promise<SecretKey> {
    const vault = await ((await caveatOf(set)) === undefined ? openVault() : openPrivateVault());
    try {
      return new SecretKey(vault, await request(vault), options);
    } catch (error) {
      vault.close();
      throw error;
    }
  }

  /** A random key. It has no recovery phrase: for one that has, start from `generatePhrase`. */
  static async generate(options: { set: string } & LongWork): Promise<SecretKey> {
    const set = await chosenSet(options);
    return SecretKey.#make(set, options, (vault) => vault.watch(options, "generate", set));
  }

  /** The key of a recovery phrase. Each set, account and seed passphrase gives another key. */
  static async fromPhrase(
    phrase: string,
    options: { set: string; account?: number; seedPassphrase?: string } & LongWork,
  ): Promise<SecretKey> {
    const words = text("the phrase", phrase);
    // Read before the first pause, as the caller may go on to change the object.
    const given = { ...options };
    const set = await chosenSet(given);
    const account = number("the account", given.account ?? 0);
    const passphrase = passphraseOf(given.seedPassphrase ?? null);
    return SecretKey.#make(set, given, (vault) =>
      vault.watch(given, "fromPhrase", words, set, account, passphrase),
    );
  }

  /** The key in the text of a key file. */
  static async fromKeyFile(
    file: string,
    passphrase?: string | null,
    options: LongWork = {},
  ): Promise<SecretKey> {
    const args = [text("the key file", file), passphraseOf(passphrase ?? null)] as const;
    const { set } = await PublicKey.fromKeyFile(file);
    return SecretKey.#make(set, options, (vault) => vault.watch(options, "fromKeyFile", ...args));
  }

  /** The key whose bytes are `SK.seed ‖ SK.prf ‖ PK.seed ‖ PK.root`, as in FIPS 205. */
  static async fromBytes(key: Uint8Array, options: { set: string } & LongWork): Promise<SecretKey> {
    const [set, copy] = [setOf(options), bytes("the key", key)];
    return SecretKey.#make(set, options, (vault) => vault.watch(options, "fromBytes", copy, set));
  }

  /** The name of its parameter set. */
  get set(): string {
    return this.publicKey.set;
  }

  /**
   * A detached signature. It is randomised, unless `deterministic` is true. Progress goes to the
   * `onProgress` that the key was opened with, unless another is given.
   */
  async sign(
    message: Uint8Array,
    options?: { deterministic?: boolean } & LongWork,
  ): Promise<Uint8Array> {
    const deterministic = options?.deterministic === true;
    return this.#vault.watch(
      this.#work(options),
      "sign",
      this.#id,
      bytes("the message", message),
      deterministic,
    );
  }

  #work(options: LongWork | undefined): LongWork {
    return { onProgress: options?.onProgress ?? this.#onProgress, signal: options?.signal };
  }

  /** Stops a limited-use key's work at once. As after an aborted signature, open the key again. */
  interrupt(): void {
    this.#vault.close();
  }

  /**
   * A proof for `verifyMessage` that this key's addresses are yours, or this key's part of one for
   * a multisig. It can never be a transaction's signature, whoever chose the message.
   */
  async signMessage(
    message: string | Uint8Array,
    options?: { multisig?: MultisigOptions } & LongWork,
  ): Promise<string> {
    const policy = options?.multisig ? policyOf(options.multisig) : null;
    return this.#vault.watch(
      this.#work(options),
      "signMessage",
      this.#id,
      messageOf(message),
      policy,
    );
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
  vault.close();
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
