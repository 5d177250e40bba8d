// The table of cases, which Rust and Python are held to as well. It checks the WebAssembly
// kernels against native signatures on all 48 sets.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, PublicKey, SphincsSigner, parameterSets } from "ckb-sphincs";

import { cellDep, failure, offline, table } from "./support.js";

const publicKeyOf = (set) => `${set}:${table.keys.find((it) => it.set === set).public_key}`;

async function signerOf({ keys, lock, network, threshold, required, ...code }) {
  const multisig = threshold && { keys: keys.map(publicKeyOf), threshold, required };
  const named = { codeHash: code.code_hash, hashType: code.hash_type, trusted: code.trusted };
  const options = { lock, multisig, ...(lock !== "nervos" && { ...named, cellDep }) };
  return new SphincsSigner(offline(network), await PublicKey.parse(publicKeyOf(keys[0])), options);
}

test("the table has every set", async () => {
  const sets = table.keys.map((it) => it.set);
  assert.deepEqual(await parameterSets(), sets);
});

for (const { set, phrase, account, ...expected } of table.keys) {
  test(`the key and the signature of ${set}`, async () => {
    const key = await SecretKey.fromPhrase(table.phrases[phrase], { set, account });
    assert.equal(ccc.hexFrom(key.publicKey.toBytes()), expected.public_key);
    const message = ccc.bytesFrom(table.message);
    const signature = await key.sign(message, { deterministic: true });
    const digest = createHash("sha256").update(signature).digest();
    assert.equal(ccc.hexFrom(digest), expected.signature_sha256);
    assert.equal(key.publicKey.verify(message, signature), true);
    signature[signature.length - 1] ^= 1;
    assert.equal(key.publicKey.verify(message, signature), false);
  });
}

test("addresses and placeholders", async () => {
  for (const expected of table.addresses) {
    const signer = await signerOf(expected);
    assert.equal(await signer.getRecommendedAddress(), expected.address);
    const { script: lock } = await signer.getRecommendedAddressObj();
    const cell = { cellOutput: { capacity: 1n << 40n, lock }, outputData: "0x" };
    const inputs = [{ previousOutput: cellDep.outPoint, ...cell }];
    const { witnesses } = await signer.prepareTransaction({ inputs });
    assert.equal(ccc.bytesFrom(witnesses[0]).length, expected.witness_len);
  }
});

test("refusals", async () => {
  for (const refused of table.refusals) {
    await assert.rejects(signerOf(refused), failure(refused.kind, refused.says), refused.says);
  }
});

test("a key file of the tool", async () => {
  const { set, text, passphrase } = table.key_file;
  assert.equal(String(await PublicKey.fromKeyFile(text)), publicKeyOf(set));
  assert.equal(String((await SecretKey.fromKeyFile(text, passphrase)).publicKey), publicKeyOf(set));
});

test("a seed passphrase", async () => {
  const { set, phrase, passphrase, stands_for: other } = table.seed_passphrase;
  const key = await SecretKey.fromPhrase(phrase, { set, seedPassphrase: passphrase });
  assert.deepEqual(key.publicKey, (await SecretKey.fromPhrase(other, { set })).publicKey);
});
