// The signer, where it needs no node.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner } from "ckb-sphincs";

import { allInOne, cellDep, failure, offline } from "./support.js";

const generate = () => SecretKey.generate({ set: "slh-dsa-sha2-128f" });
const keys = await Promise.all([generate(), generate(), generate()]);
const multisig = { keys: keys.map((key) => key.publicKey), threshold: 2 };
const alone = new SphincsSigner(offline(), keys[0], allInOne);
const holders = keys.map((key) => new SphincsSigner(offline(), key, { ...allInOne, multisig }));

async function spendOf(signer, library = ccc) {
  const { script: lock } = await signer.getRecommendedAddressObj();
  const cell = { cellOutput: { capacity: ccc.fixedPointFrom(900), lock }, outputData: "0x" };
  const inputs = [{ previousOutput: { ...cellDep.outPoint, index: 1 }, ...cell }];
  return library.Transaction.from({ inputs, outputs: [{ lock }] });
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
});

test("the fee is exact under CCC's CommonJS build too", async () => {
  const tx = await spendOf(alone, createRequire(import.meta.url)("@ckb-ccc/core").ccc);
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

test("Nervos's lock brings its own cell dep", async () => {
  const signer = new SphincsSigner(offline("mainnet"), keys[0], { lock: "nervos" });
  const { cellDeps } = await signer.prepareTransaction(await spendOf(signer));
  const txHash = "0x4598d00df2f3dc8bc40eee38689a539c94f6cc3720b7a2a6746736daa60f500a";
  assert.deepEqual(cellDeps, [
    ccc.CellDep.from({ outPoint: { txHash, index: 0 }, depType: "code" }),
  ]);
});

test("bad options get an error that names the cause", async () => {
  const stranger = await generate();
  const signers = [keys[0].publicKey];
  for (const [key, options, says] of [
    [keys[0], undefined, "lock must be a string"],
    [generate(), allInOne, "SecretKey or a PublicKey"],
    [keys[0], { ...allInOne, cellDep: undefined }, "cellDep is missing"],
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
  const watcher = new SphincsSigner(offline(), keys[0].publicKey, allInOne);
  await assert.rejects(
    watcher.signTransaction(await spendOf(watcher)),
    failure("input", "cannot sign"),
  );
});
