import type { ccc } from "@ckb-ccc/core";

import { Failure } from "./wasm/sphincs.js";

/**
 * - `input`: a value is malformed, missing or ambiguous.
 * - `file`: a key file or a multisig file is damaged.
 * - `passphrase`: the passphrase is wrong or missing.
 * - `funds`: the outputs hold more than the inputs.
 * - `refused`: going on could lose or strand funds.
 * - `verification`: a signature or a proof is not valid.
 * - `node`: the node did not answer, and this call has sent nothing.
 * - `unsettled`: the transaction may have been sent. The error is an `UnsettledError`.
 * - `runtime`: the WebAssembly module or its worker failed.
 */
export type ErrorKind =
  | "input"
  | "file"
  | "passphrase"
  | "funds"
  | "refused"
  | "verification"
  | "node"
  | "unsettled"
  | "runtime";

/** Why a transaction or an address is refused. Amounts are in shannons or base units. */
export type Refusal =
  | { reason: "unspendable_output"; output: number; why: string }
  | { reason: "fee_over_cap"; fee: string; cap: string }
  | { reason: "token_burnt"; type_hash: ccc.Hex; amount: string }
  | { reason: "delegated_input"; input: number; out_point: string }
  | { reason: "unknown_earnings" | "unproven_input" | "false_input"; input: number }
  | { reason: "unknown_lock" }
  | { reason: "code_missing"; lock: string }
  | { reason: "wrong_code_cell"; cell: string; lock: string }
  | { reason: "no_such_code_cell" | "code_not_permanent" | "code_not_quantum_safe"; cell: string };

const DEPLOY = "`ckb-sphincs-tools deploy --permanent`";

/** The module states the facts, and knows nothing of this package's options. */
const ADVICE: Partial<Record<Refusal["reason"], string>> = {
  fee_over_cap: "Is the change missing? If the fee is meant, raise maxFee",
  token_burnt: "Add the token's change, or name the amount in burn",
  delegated_input: "If that is meant, name the cell in delegated",
  unproven_input: "Neither the node nor the client's cache has it",
  code_missing: `Name a live cell that has the code, or make one with ${DEPLOY}`,
  code_not_permanent: `Name that cell to accept this, or make a copy with ${DEPLOY}`,
  code_not_quantum_safe: `Make a copy with ${DEPLOY}`,
};

/** What this package throws. The message never holds a secret. */
export class SphincsError extends Error {
  override readonly name = "SphincsError";
  /** The cause with its values, if a check has failed. */
  readonly refusal: Refusal | undefined;

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions & { refusal?: Refusal },
  ) {
    super(message, options);
    this.refusal = options?.refusal;
  }
}

/** The transaction may yet be committed. Send `transaction` again, which cannot pay twice. */
export class UnsettledError extends SphincsError {
  readonly txHash: ccc.Hex;

  constructor(
    readonly transaction: ccc.Transaction,
    why: string,
    options?: ErrorOptions,
  ) {
    const txHash = transaction.hash();
    const advice = "Send the same transaction again, and do not make a new one";
    super("unsettled", `transaction ${txHash} may have been sent: ${why}. ${advice}`, options);
    this.txHash = txHash;
    // Logging the error would print every byte of the signatures.
    Object.defineProperty(this, "transaction", { enumerable: false });
  }
}

/** What the module threw, as a `SphincsError`. */
export function translation(cause: unknown): SphincsError {
  if (cause instanceof SphincsError) return cause;
  if (!(cause instanceof Failure)) {
    const message = `the WebAssembly module failed: ${String(cause)}`;
    return new SphincsError("runtime", message, { cause });
  }
  const refusal = cause.details === undefined ? undefined : (JSON.parse(cause.details) as Refusal);
  const advice = refusal && ADVICE[refusal.reason];
  const message = advice ? `${cause.message}. ${advice}` : cause.message;
  return new SphincsError(cause.kind as ErrorKind, message, { refusal });
}

/** Calls into the module, and turns what that throws into a `SphincsError`. */
export function translated<T>(call: () => T): T {
  try {
    return call();
  } catch (cause) {
    throw translation(cause);
  }
}

/** The same for a call that waits. */
export async function translatedAsync<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    throw translation(cause);
  }
}
