import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { PublicKey, SecretKey, generatePhrase, limitedUseSets } from "ckb-sphincs";

import { failure } from "./support.js";

const set = "slh-dsa-sha2-128-24";
const file = readFileSync(new URL("../key-limited-use.json", import.meta.url), "utf8");
const message = new Uint8Array(32);

/** Options that abort a call at its first report. */
function impatient() {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: () => controller.abort() };
}

test("choosing a limited-use set warns once", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  assert.deepEqual(await limitedUseSets(), [set, "slh-dsa-shake-128-24"]);
  await generatePhrase({ set: "slh-dsa-sha2-128s" });
  await generatePhrase({ set });
  await generatePhrase({ set });
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /a draft .* 2\^24/);
});

test("a stored key signs with progress, and holds up no other key", async () => {
  const seen = [];
  const key = await SecretKey.fromKeyFile(file, null, { onProgress: (it) => seen.push(it) });
  const other = await SecretKey.generate({ set: "slh-dsa-sha2-128f" });
  const slow = key.sign(message);
  assert.equal((await Promise.race([slow, other.sign(message)])).length, 17088);
  assert.ok(key.publicKey.verify(message, await slow));
  assert.deepEqual(seen[0], { work: "signature", fraction: 0 });
  assert.deepEqual(seen.at(-1), { work: "signature", fraction: 1 });
  assert.equal(await key.toKeyFile(null), file);
  await key.wipe();
  await assert.rejects(key.sign(message), failure("input", "wiped"));
});

test("long work can be stopped, and other keys live on", async () => {
  const other = await SecretKey.generate({ set: "slh-dsa-sha2-128f" });
  const [key, second] = [await SecretKey.fromKeyFile(file), await SecretKey.fromKeyFile(file)];
  const withoutTree = JSON.stringify({ ...JSON.parse(file), tree: null });
  for (const start of [
    () => SecretKey.generate({ set, ...impatient() }),
    async () => SecretKey.fromPhrase(await generatePhrase({ set }), { set, ...impatient() }),
    async () => SecretKey.fromBytes(await key.toBytes(), { set, ...impatient() }),
    () => SecretKey.fromKeyFile(withoutTree, null, impatient()),
    () => key.sign(message, impatient()),
    () => other.sign(message, { signal: AbortSignal.abort() }),
  ]) {
    await assert.rejects(start(), { name: "AbortError" });
  }
  const onProgress = () => [second, other].forEach((it) => it.interrupt());
  await assert.rejects(second.sign(message, { onProgress }), failure("input", "wiped"));
  assert.ok(other.publicKey.verify(message, await other.sign(message)));
});

test("a key file records the account, and a public key has a checksum", async () => {
  const options = { set: "slh-dsa-sha2-128f", account: 7 };
  const key = await SecretKey.fromPhrase(await generatePhrase(options), options);
  const again = await SecretKey.fromKeyFile(await key.toKeyFile(null));
  assert.equal(JSON.parse(await again.toKeyFile(null)).derivation.account, 7);
  const text = key.publicKey.toChecksummed();
  assert.equal(String(await PublicKey.parse(text)), String(key.publicKey));
  await assert.rejects(PublicKey.parse(text.replace("128f", "128s")), failure("input", "mistyped"));
});
