// What the signer fetches for the checks, their options and the review. The table has the rules.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner } from "ckb-sphincs";

import { MockNode, stranger } from "./mock-node.js";
import { failure, refusal } from "./support.js";

const node = new MockNode();
node.deploy("sphincsplus_lock");
const key = await SecretKey.generate({ set: "sphincs-shake-128f-simple" });
const signer = new SphincsSigner(node.client(), key);
const { script: lock } = await signer.getRecommendedAddressObj();
const ckb = ccc.fixedPointFrom;

/** Pays 100 CKB out of one cell, and has no change. */
const paymentFrom = (held) =>
  ccc.Transaction.from({
    inputs: [{ previousOutput: node.make(lock, held) }],
    outputs: [{ lock: stranger, capacity: ckb(100) }],
  });

test("every way to sign refuses a fee over the cap", async () => {
  const tx = paymentFrom(9000);
  for (const method of ["signTransaction", "signOnlyTransaction", "sendTransaction"]) {
    await assert.rejects(
      signer[method](tx),
      failure("refused", "8900 CKB is over the cap of 1 CKB"),
    );
  }
  assert.equal(await signer.missingSignatures(tx), 1);
  assert.ok(!node.requests.includes("send_transaction"));
});

test("a signer or a call names another cap, and CCC's own does not stand in the way", async () => {
  const generous = new SphincsSigner(node.client(), key, { maxFee: " 5 ckb" });
  const tx = paymentFrom(105);
  await assert.rejects(
    generous.sendTransaction(tx, { maxFee: ckb(5) - 1n }),
    refusal("fee_over_cap"),
  );
  await assert.rejects(generous.sendTransaction(tx, { maxfee: 1 }), failure("input", "no option"));
  assert.equal(await generous.sendTransaction(tx), tx.hash());
});

test("an input that is understated is caught by its parent", async () => {
  const tx = paymentFrom(9000);
  tx.inputs[0].cellOutput = ccc.CellOutput.from({ lock, capacity: ckb("100.1") });
  tx.inputs[0].outputData = "0x";
  await assert.rejects(signer.signTransaction(tx), refusal("false_input"));
  tx.inputs[0].previousOutput.txHash = ccc.hashCkb("0x");
  await assert.rejects(signer.signTransaction(tx), refusal("unproven_input"));
});

test("the review has the payees, the fee and the faults, and changes nothing", async () => {
  const tx = paymentFrom(9000);
  tx.addOutput({ lock, capacity: ckb(8000) });
  const before = tx.toBytes();
  const review = await signer.review(tx);
  assert.deepEqual(tx.toBytes(), before);
  assert.deepEqual(
    review.outputs.map((it) => [it.address, it.capacity, it.change]),
    [
      [ccc.Address.fromScript(stranger, signer.client).toString(), "10000000000", false],
      [await signer.getRecommendedAddress(), "800000000000", true],
    ],
  );
  assert.equal(review.outputs[1].code.cell, "permanent");
  assert.equal(review.fee, "90000000000");
  assert.deepEqual(review.warnings, ["a fee of 900 CKB is over the cap of 1 CKB"]);
  assert.match(review.text, /to +100 CKB\n[^]*change +8000 CKB\n[^]*WARNING a fee of 900/);
  await signer.signTransaction(tx, { maxFee: "900 CKB" });
  assert.deepEqual([review.tx_hash, review.size], [tx.hash(), tx.toBytes().length + 4]);
});

test("the review gives a time lock's wait in words", async () => {
  const { outputData } = await signer.client.getCell(node.deploy("delegate_lock").outPoint);
  const date = ccc.numLeToBytes(Math.round(Date.now() / 1000) + 30 * 86_400 + 600, 5);
  const args = ccc.bytesConcat([2], lock.hash(), new Uint8Array(4), date);
  const tx = paymentFrom(100);
  tx.outputs[0].lock = ccc.Script.from({
    codeHash: ccc.hashCkb(outputData),
    hashType: "data1",
    args,
  });
  assert.match((await signer.review(tx)).warnings.join(), /TIME-LOCKED for 1 month/);
});
