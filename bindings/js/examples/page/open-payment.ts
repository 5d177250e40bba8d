// The signed payment that the node is not known to have. It outlives the page, and holds no secret.

import { ccc } from "@ckb-ccc/core";

export interface OpenPayment {
  url: string;
  codeCell: string;
  publicKey: string;
  /** In words. */
  summary: string;
  review: string;
  tx: ccc.TransactionLike;
}

const NAME = "ckb-sphincs open payment";

export function openPayment(): OpenPayment | null {
  return JSON.parse(localStorage.getItem(NAME) ?? "null") as OpenPayment | null;
}

/** Paying anew while one is open could pay twice. Another tab may have opened it. */
export function ensureNoneIsOpen(): void {
  if (openPayment()) throw new Error("A payment is still open. Press “Send it again” first.");
}

export function keep(payment: OpenPayment): void {
  ensureNoneIsOpen();
  localStorage.setItem(NAME, ccc.stringify(payment));
}

export function close(): void {
  localStorage.removeItem(NAME);
}
