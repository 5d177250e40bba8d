// Preparing, signing and combining.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner } from "ckb-sphincs";

import { MockNode } from "./mock-node.js";
import { allInOne, failure, offline } from "./support.js";

const generate = () => SecretKey.generate({ set: "slh-dsa-sha2-128f" });
const keys = await Promise.all([generate(), generate(), generate()]);
const multisig = { keys: keys.map((key) => key.publicKey), threshold: 2 };
const node = new MockNode();
node.deploy("all_in_one_lock");
const alone = new SphincsSigner(node.client(), keys[0]);
const holders = keys.map((key) => new SphincsSigner(node.client(), key, { multisig }));

async function spendOf(signer, library = ccc) {
  const { script: lock } = await signer.getRecommendedAddressObj();
  const inputs = [{ previousOutput: node.make(lock, 900) }];
  const capacity = ccc.fixedPointFrom("899.5");
  return library.Transaction.from({ inputs, outputs: [{ lock, capacity }] });
}

test("preparing twice changes nothing, and signing keeps the size", async () => {
  const tx = await spendOf(alone);
  tx.setWitnessArgsAt(0, ccc.WitnessArgs.from({ inputType: "0x07" }));
  const prepared = (await alone.prepareTransaction(tx)).toBytes();
  assert.deepEqual((await alone.prepareTransaction(tx)).toBytes(), prepared);
  assert.equal(await alone.missingSignatures(tx), 1);
  assert.equal((await alone.signTransaction(tx)).toBytes().length, prepared.length);
  assert.equal(await alone.missingSignatures(tx), 0);
  assert.equal(tx.getWitnessArgsAt(0).inputType, "0x07");
});

test("a transaction with no input of the signer's is left alone", async () => {
  const tx = await spendOf(holders[0]);
  assert.deepEqual((await alone.signTransaction(tx.clone())).toBytes(), tx.toBytes());
  await assert.rejects(alone.missingSignatures(tx), failure("input", "no input"));
  await assert.rejects(alone.missingSignatures({}), failure("input", "no input"));
});

test("the fee is exact under CCC's CommonJS build too", async () => {
  const tx = await spendOf(alone, createRequire(import.meta.url)("@ckb-ccc/core").ccc);
  tx.outputs[0].capacity = ccc.fixedPointFrom(100);
  await tx.completeFeeBy(alone, 1000);
  const signed = await alone.signTransaction(tx);
  assert.equal(await signed.getFee(alone.client), BigInt(signed.toBytes().length + 4));
});

test("a multisig is not sent short of signatures, nor combined with a changed copy", async () => {
  const tx = await holders[0].prepareTransaction(await spendOf(holders[0]));
  await assert.rejects(holders[0].sendTransaction(tx.clone()), failure("input", "lacks 1"));
  const [first, second] = await Promise.all(
    [0, 2].map((at) => holders[at].signTransaction(tx.clone())),
  );
  const combined = await holders[1].combineSignatures([first, second]);
  assert.equal(await holders[1].missingSignatures(combined), 0);
  assert.equal(await holders[1].missingSignatures(first), 1);

  second.witnesses.push("0x01");
  const swapped = holders[1].combineSignatures([second, first]);
  await assert.rejects(swapped, failure("verification", "copy 1: the signature of key 3"));
  second.outputs[0].capacity += 1n;
  const changed = holders[1].combineSignatures([first, second]);
  await assert.rejects(changed, failure("input", "another transaction"));
});

test("a holder with no node signs under a lock that is named in full", async () => {
  const tx = await holders[0].signTransaction(await spendOf(holders[0]));
  const options = { ...allInOne, multisig, cellDep: tx.cellDeps[0] };
  const cold = new SphincsSigner(offline(), keys[1], options);
  const posted = JSON.parse(ccc.stringify(tx));
  assert.equal((await cold.review(posted)).tx_hash, tx.hash());
  assert.equal(await cold.missingSignatures(await cold.signTransaction(posted)), 0);
});

test("Nervos's lock is looked for in its own cell", async () => {
  const signer = new SphincsSigner(new MockNode("mainnet").client(), keys[0], { lock: "nervos" });
  const cell = "0x4598d00df2f3dc8bc40eee38689a539c94f6cc3720b7a2a6746736daa60f500a:0";
  await assert.rejects(signer.getRecommendedAddress(), failure("refused", `no cell ${cell}`));
});

test("bad options get an error that names the cause", async () => {
  const stranger = await generate();
  const signers = [keys[0].publicKey];
  for (const [key, options, says] of [
    [keys[0], null, "must be an object"],
    [keys[0], { codeHash: allInOne.codeHash }, "lock must be a string"],
    [keys[0], { maxFee: 1.5 }, "maxFee"],
    [generate(), allInOne, "SecretKey or a PublicKey"],
    [keys[0], { ...allInOne, cellDep: {} }, "cellDep is missing"],
    [keys[0], { ...allInOne, codeHash: undefined }, "codeHash is missing"],
    [keys[0], { ...allInOne, hashType: undefined }, "hashType is missing"],
    [keys[0], { ...allInOne, lock: "nervos" }, "names its own code"],
    [keys[0], { ...allInOne, lock: "single", multisig }, "needs the lock"],
    [keys[0], { ...allInOne, multisig: { ...multisig, signers } }, "the signers must be 2"],
    [keys[0], { ...allInOne, multisig: { ...multisig, threshold: 1.5 } }, "whole number"],
    [stranger, { ...allInOne, multisig }, "not one of this address's keys"],
  ]) {
    assert.throws(() => new SphincsSigner(offline(), key, options), failure("input", says), says);
  }
  const watcher = new SphincsSigner(node.client(), keys[0].publicKey);
  await assert.rejects(
    watcher.signTransaction(await spendOf(watcher)),
    failure("input", "cannot sign"),
  );
});
