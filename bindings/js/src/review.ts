// The tool's review of a transaction. Its fields are those of the tool's JSON output.

import type { ccc } from "@ckb-ccc/core";

/** What a transaction does. Amounts are decimal strings, in shannons or a token's base units. */
export interface Review {
  tx_hash: ccc.Hex;
  inputs: ReviewedCell[];
  /** The inputs that are not the signer's, by address. */
  other_inputs?: (ReviewedAddress & { indices: number[] })[];
  /** The sum of the inputs that are from the signer's deposit addresses. */
  deposits?: { addresses: number; cells: number; capacity: string; tokens: ReviewedToken[] };
  outputs: (ReviewedCell & ReviewedAddress & { change: boolean })[];
  fee: string;
  /** In bytes, once it is signed. */
  size: number;
  /** All that signing would refuse by default, and what is wrong with the payees' locks. */
  warnings: string[];
  /** The same, to show to a person. */
  text: string;
}

export interface ReviewedCell {
  out_point: string;
  capacity: string;
  type_hash: ccc.Hex | null;
  data_bytes: number;
  token?: ReviewedToken;
  dao?: { phase: string; earned?: string; claimable_epoch?: string };
}

export interface ReviewedToken {
  type_hash: ccc.Hex;
  standard: string;
  amount: string;
}

export interface ReviewedAddress {
  address: string;
  /** What its lock is, in words. */
  description: string;
  /** For a lock of ours or of Nervos. */
  code: { data_hash: ccc.Hex; build: string; cell: string; upgradable: boolean } | null;
}
