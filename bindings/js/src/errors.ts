import { Failure } from "./wasm/sphincs.js";

/**
 * - `input`: a value is malformed, missing or ambiguous.
 * - `file`: a key file or a multisig file is damaged.
 * - `passphrase`: the passphrase is wrong or missing.
 * - `refused`: going on could lose or strand funds.
 * - `verification`: a signature is not valid.
 * - `runtime`: the WebAssembly module or its worker failed.
 */
export type ErrorKind = "input" | "file" | "passphrase" | "refused" | "verification" | "runtime";

/** What this package throws. The message never holds a secret. */
export class SphincsError extends Error {
  override readonly name = "SphincsError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Calls into the module, and turns what that throws into a `SphincsError`. */
export function translated<T>(call: () => T): T {
  try {
    return call();
  } catch (cause) {
    if (cause instanceof SphincsError) throw cause;
    if (cause instanceof Failure) throw new SphincsError(cause.kind as ErrorKind, cause.message);
    throw new SphincsError("runtime", `the WebAssembly module failed: ${String(cause)}`, { cause });
  }
}
