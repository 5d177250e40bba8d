// A reply is lost, and the payment is tried again in each way that a program might.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner, UnsettledError } from "ckb-sphincs";

import { MockNode, stranger } from "./mock-node.js";

const key = await SecretKey.generate({ set: "slh-dsa-sha2-128f" });

async function build(signer, ckb = 100) {
  const outputs = [{ lock: stranger, capacity: ccc.fixedPointFrom(ckb) }];
  const tx = ccc.Transaction.from({ outputs });
  await tx.completeFeeBy(signer, 1000);
  return tx;
}

/** Pays, while the connection breaks after the node has the transaction, or before. */
async function lose({ arrives }) {
  const node = new MockNode();
  node.deploy("all_in_one_lock");
  const signer = new SphincsSigner(node.client(), key);
  const coin = node.make((await signer.getRecommendedAddressObj()).script, 1000);
  const { meddle } = node;
  node.meddle = (method, answer) => {
    if (method !== "send_transaction") return answer();
    node.meddle = meddle;
    if (arrives) answer();
    throw new TypeError("fetch failed");
  };
  const tx = await build(signer);
  const error = await signer.sendTransaction(tx).catch((it) => it);
  assert.ok(error instanceof UnsettledError);
  assert.deepEqual([error.kind, error.txHash], ["unsettled", tx.hash()]);
  assert.equal(await signer.missingSignatures(error.transaction), 0);
  return { node, signer, coin, tx, error, payments: () => node.cellsUnder(stranger).length };
}

const retries = {
  "the same object": ({ signer, tx }) => signer.sendTransaction(tx),
  "the error's transaction": ({ signer, error }) => signer.sendTransaction(error.transaction),
  "a payment built anew": async ({ signer }) => signer.sendTransaction(await build(signer)),
  "a new signer and client": async ({ node }) => {
    const signer = new SphincsSigner(node.client(), key);
    return signer.sendTransaction(await build(signer));
  },
};

for (const [name, retry] of Object.entries(retries)) {
  test(`a retry with ${name} pays once, and the next payment is a new one`, async () => {
    for (const arrives of [true, false]) {
      const lost = await lose({ arrives });
      assert.equal(await retry(lost), lost.error.txHash);
      assert.equal(lost.payments(), 1);
      await lost.signer.sendTransaction(await build(lost.signer));
      assert.equal(lost.payments(), 2);
    }
  });
}

test("another payment goes its way, and a later retry still pays once", async () => {
  for (const arrives of [true, false]) {
    const { signer, error, payments } = await lose({ arrives });
    await signer.sendTransaction(await build(signer, 200));
    // If the first never arrived, the second has spent its input, and the retry is a new one.
    assert.equal((await signer.sendTransaction(await build(signer))) === error.txHash, arrives);
    assert.equal(payments(), 2);
  }
});

test("a retry stays unsettled until the node shows that it is paid or can never be", async () => {
  const { node, signer, coin, tx } = await lose({ arrives: false });
  const { meddle } = node;
  for (const error of [
    { code: -301, message: "the node lags", data: "Resolve" },
    { code: -1111, message: "a rival is in the pool", data: "RBFRejected" },
    { code: -32005, message: "too many requests" },
  ]) {
    node.meddle = (method, answer) => (method === "send_transaction" ? { error } : answer());
    await assert.rejects(signer.sendTransaction(await build(signer)), { txHash: tx.hash() });
  }
  node.meddle = meddle;
  node.make(stranger, 999, { from: coin });
  await assert.rejects(signer.sendTransaction(tx), ccc.ErrorClientBase);
});

test("a first send is unsettled after a setback, and rejected for an unknown cell dep", async () => {
  for (const code of [-301, -1106, -1111]) {
    const node = new MockNode();
    node.deploy("all_in_one_lock");
    const signer = new SphincsSigner(node.client(), key);
    node.make((await signer.getRecommendedAddressObj()).script, 1000);
    const { meddle } = node;
    const error = { code, message: "not now", data: "" };
    node.meddle = (method, answer) => (method === "send_transaction" ? { error } : answer());

    const mistyped = await build(signer);
    mistyped.addCellDeps({ outPoint: { txHash: ccc.hashCkb("0x"), index: 0 }, depType: "code" });
    await assert.rejects(signer.sendTransaction(mistyped), ccc.ErrorClientBase);
    const tx = await build(signer);
    await assert.rejects(signer.sendTransaction(tx), UnsettledError);
    node.meddle = meddle;
    assert.equal(await signer.sendTransaction(await build(signer)), tx.hash());
  }
});
