import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { SecretKey, SphincsSigner, verifyMessage } from "ckb-sphincs";

import { MockNode } from "./mock-node.js";
import { failure, run, scratch, table } from "./support.js";

const set = "slh-dsa-sha2-128f";
const message = "Zoë owns this";
const keys = await Promise.all(
  [0, 1, 2].map((account) => SecretKey.fromPhrase(table.phrases[0], { set, account })),
);
const node = new MockNode();
node.deploy("all_in_one_lock");
const addressOf = (key, multisig) =>
  new SphincsSigner(node.client(), key, { multisig }).getRecommendedAddress();

test("a proof holds for its address and its message alone", async () => {
  const [address, proof] = [await addressOf(keys[0]), await keys[0].signMessage(message)];
  const bytes = new TextEncoder().encode(message);
  assert.deepEqual(await verifyMessage(address, bytes, proof), [keys[0].publicKey]);
  await assert.rejects(verifyMessage(address, "no", proof), failure("verification", "message"));
  const other = await addressOf(keys[1]);
  await assert.rejects(verifyMessage(other, message, proof), failure("verification", "address"));
  await assert.rejects(verifyMessage(address, message, []), failure("input", "no proof"));
  await assert.rejects(verifyMessage(address, message, "{}"), failure("file", "the proof"));
  await assert.rejects(keys[0].signMessage(7), failure("input", "Uint8Array"));
});

test("a multisig needs its threshold of proofs", async () => {
  const multisig = { keys: keys.map((key) => key.publicKey), threshold: 2 };
  const address = await addressOf(keys[0], multisig);
  const proofs = await Promise.all(
    keys.slice(1).map((it) => it.signMessage(message, { multisig })),
  );
  assert.deepEqual(await verifyMessage(address, message, proofs), multisig.keys.slice(1));
  const tooFew = verifyMessage(address, message, proofs[0]);
  await assert.rejects(tooFew, failure("verification", "1 of the 2"));
});

test("the tool and the package check each other's proofs", async () => {
  const [folder, address] = [scratch(), await addressOf(keys[0])];
  const [keyFile, proofFile] = ["key", "proof"].map((name) => join(folder, name));
  const tool = (...args) => run(process.env.SPHINCS_TOOL, [...args, "--message", message]);
  writeFileSync(keyFile, await keys[0].toKeyFile(null));
  const theirs = tool("sign-message", "--key-file", keyFile);
  assert.deepEqual(await verifyMessage(address, message, theirs), [keys[0].publicKey]);
  writeFileSync(proofFile, await keys[0].signMessage(message));
  const verdict = tool("verify-message", "--address", address, "--signature-file", proofFile);
  assert.match(verdict, /The proof is valid/);
});
