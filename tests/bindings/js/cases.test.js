// The table of cases, which Rust and Python are held to as well. It checks the WebAssembly
// kernels against native signatures on all 48 sets.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { cccA } from "@ckb-ccc/core/advanced";
import { SecretKey, PublicKey, SphincsSigner, parameterSets } from "ckb-sphincs";

import { cellDep, failure, offline, table } from "./support.js";

const publicKeyOf = (set) => `${set}:${table.keys.find((it) => it.set === set).public_key}`;

async function signerOf({ keys, lock, network, threshold, required, ...code }, key) {
  const multisig = threshold && { keys: keys.map(publicKeyOf), threshold, required };
  const named = { codeHash: code.code_hash, hashType: code.hash_type, trusted: code.trusted };
  const options = { lock, multisig, cellDep, ...(lock !== "nervos" && named) };
  key ??= await PublicKey.parse(publicKeyOf(keys[0]));
  return new SphincsSigner(offline(network), key, options);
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

// A signer gives out no address without its code, which most of these locks lack here.
test("addresses and placeholders", async () => {
  for (const expected of table.addresses) {
    const signer = await signerOf(expected);
    const { script: lock } = await ccc.Address.fromString(expected.address, signer.client);
    const cell = { cellOutput: { capacity: 1n << 40n, lock }, outputData: "0x" };
    const inputs = [{ previousOutput: cellDep.outPoint, ...cell }];
    const { witnesses } = await signer.prepareTransaction({ inputs, cellDeps: [cellDep] });
    assert.equal(ccc.bytesFrom(witnesses[0]).length, expected.witness_len);
  }
});

for (const { about, intent, refusal, ...given } of table.signing) {
  test(`signing: ${about}`, async () => {
    const { set, phrase, account } = table.keys.find((it) => it.set === given.keys[0]);
    const key = await SecretKey.fromPhrase(table.phrases[phrase], { set, account });
    const signer = await signerOf(given, key);
    const [parent, tx] = [given.parent, given.tx].map(cccA.JsonRpcTransformers.transactionTo);
    await signer.client.cache.markTransactions(parent);
    tx.addCellDeps(cellDep);
    const signing = signer.signTransaction(tx, {
      maxFee: intent.max_fee,
      burn: intent.burn,
      unspendable: intent.unspendable,
      delegated: intent.delegated?.map((at) => tx.inputs[at].previousOutput),
    });
    if (refusal) await assert.rejects(signing, { kind: "refused", refusal });
    else await signing;
    assert.equal(await signer.missingSignatures(tx), refusal ? 1 : 0);
  });
}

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
