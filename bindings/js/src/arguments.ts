// The module's glue coerces a value of the wrong type, so that a mistake would give another key.

import { SphincsError } from "./errors.js";

/** The module's memory grows to hold an argument, and never shrinks. */
const MAX_LENGTH = 64 << 20;

export function ensure(condition: boolean, message: string): asserts condition {
  if (!condition) throw new SphincsError("input", message);
}

export function text(name: string, value: unknown): string {
  ensure(typeof value === "string", `${name} must be a string`);
  ensure(value.length <= MAX_LENGTH, `${name} is over 64 MiB`);
  return value;
}

export function number(name: string, value: unknown): number {
  ensure(typeof value === "number", `${name} must be a number`);
  return value;
}

/** A copy, as posting a view would post the whole buffer under it. */
export function bytes(name: string, value: unknown): Uint8Array<ArrayBuffer> {
  // `instanceof` is false for an array from another realm, such as a frame or a test runner's.
  const isBytes = Object.prototype.toString.call(value) === "[object Uint8Array]";
  ensure(isBytes, `${name} must be a Uint8Array`);
  ensure((value as Uint8Array).length <= MAX_LENGTH, `${name} is over 64 MiB`);
  return new Uint8Array(value as Uint8Array);
}

/** A message to prove an address with. A string stands for its UTF-8. */
export function messageOf(value: unknown): Uint8Array<ArrayBuffer> {
  return bytes("the message", typeof value === "string" ? new TextEncoder().encode(value) : value);
}

/** Converts an option, and names it if that fails. */
export function read<T>(name: string, convert: () => T): T {
  try {
    return convert();
  } catch (cause) {
    throw new SphincsError("input", `${name} is missing or malformed`, { cause });
  }
}

export function setOf(options: { set: string } | undefined): string {
  ensure(typeof options?.set === "string", 'name a set, as in { set: "slh-dsa-sha2-128s" }');
  return text("the set", options.set);
}
