// What runs in the worker. Secret keys live in its instance of the module, and nowhere else.

import { ensure } from "./arguments.js";
import { type ErrorKind, type SphincsError, translated } from "./errors.js";
import { type Progress, listen } from "./progress.js";
import * as wasm from "./wasm/sphincs.js";

/** A key in the vault, as the calling thread knows it. */
export interface Handle {
  id: number;
  publicKey: string;
}

/** A multisig, as it crosses to the worker. */
export interface Policy {
  required: number;
  threshold: number;
  keys: string[];
}

const keys = new Map<number, wasm.Key>();
let lastId = 0;

function keep(key: wasm.Key): Handle {
  keys.set(++lastId, key);
  return { id: lastId, publicKey: key.publicKey() };
}

function kept(id: number): wasm.Key {
  const key = keys.get(id);
  ensure(key !== undefined, "the key has been wiped");
  return key;
}

const operations = {
  generatePhrase: (set: string): string => wasm.generatePhrase(set),
  publicKeyOfFile: (text: string): string => wasm.publicKeyOfFile(text),
  generate: (set: string): Handle => keep(wasm.Key.generate(set)),
  fromPhrase: (phrase: string, set: string, account: number, passphrase: string | null): Handle =>
    keep(wasm.Key.fromPhrase(phrase, set, account, passphrase)),
  fromKeyFile: (text: string, passphrase: string | null): Handle =>
    keep(wasm.Key.fromKeyFile(text, passphrase)),
  fromBytes: (bytes: Uint8Array, set: string): Handle => keep(wasm.Key.fromBytes(bytes, set)),
  toKeyFile: (id: number, passphrase: string | null): string => kept(id).toKeyFile(passphrase),
  toBytes: (id: number): Uint8Array => kept(id).toBytes(),
  sign: (id: number, message: Uint8Array, deterministic: boolean): Uint8Array =>
    kept(id).sign(message, deterministic),
  signMessage: (id: number, message: Uint8Array, multisig: Policy | null): string =>
    multisig
      ? wasm.signMessageFor(kept(id), message, multisig.required, multisig.threshold, multisig.keys)
      : wasm.signMessage(kept(id), message),
  wipe: (id: number): void => {
    keys.get(id)?.free();
    keys.delete(id);
  },
};

export type Operations = typeof operations;
export type Request = { module: WebAssembly.Module } | { name: keyof Operations; args: unknown[] };
export type Outcome = { value: unknown } | { kind: ErrorKind; message: string };
export type Reply = Outcome | { progress: Progress };

/** Takes the module first. Each later request gets one outcome, in order, after its progress. */
export function serve(
  request: Request,
  reply: (reply: Reply, transfer: ArrayBuffer[]) => void,
): void {
  if ("module" in request) {
    listen((progress) => reply({ progress }, []));
    wasm.initSync(request);
    return;
  }
  try {
    const operation = operations[request.name] as (...args: unknown[]) => unknown;
    const value = translated(() => operation(...request.args));
    reply({ value }, buffersOf([value]));
  } catch (error) {
    const { kind, message } = error as SphincsError;
    reply({ kind, message }, []);
  } finally {
    for (const buffer of buffersOf(request.args)) new Uint8Array(buffer).fill(0);
    wasm.wipeStack();
  }
}

/** Bytes are moved between threads and not copied, since they may be a secret. */
export function buffersOf(values: unknown[]): ArrayBuffer[] {
  return values.flatMap((it) => (it instanceof Uint8Array ? [it.buffer as ArrayBuffer] : []));
}
