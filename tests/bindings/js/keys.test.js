import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";

import { ccc } from "@ckb-ccc/core";
import { slh_dsa_shake_128f } from "@noble/post-quantum/slh-dsa.js";
import { PublicKey, SecretKey, generatePhrase } from "ckb-sphincs";

import { failure, run, scratch, table } from "./support.js";

const set = "slh-dsa-sha2-128f";
const [phrase] = table.phrases;
const message = ccc.bytesFrom(table.message);
const inPackage = (file) => new URL(file, import.meta.resolve("ckb-sphincs"));

test("signatures are randomised, and another library agrees both ways", async () => {
  const key = await SecretKey.generate({ set: "slh-dsa-shake-128f" });
  const [first, second] = await Promise.all([key.sign(message), key.sign(message)]);
  assert.notDeepEqual(first, second);
  assert.ok(slh_dsa_shake_128f.verify(first, message, key.publicKey.toBytes()));
  assert.ok(key.publicKey.verify(message, slh_dsa_shake_128f.sign(message, await key.toBytes())));
  assert.equal(key.publicKey.verify(message, first.subarray(1)), false);
});

test("keys come back from their bytes, which stay the caller's", async () => {
  const key = await SecretKey.generate({ set });
  const bytes = await key.toBytes();
  assert.deepEqual((await SecretKey.fromBytes(bytes, { set })).publicKey, key.publicKey);
  assert.deepEqual(bytes, await key.toBytes());
  assert.deepEqual(await PublicKey.fromBytes(key.publicKey.toBytes(), { set }), key.publicKey);
});

test("the tool opens our phrases and key files, and we open its files", async () => {
  const folder = scratch();
  const [words, ours, theirs] = ["phrase", "ours", "theirs"].map((name) => join(folder, name));
  const env = {
    CKB_SPHINCS_PASSPHRASE: "pâté",
    CKB_SPHINCS_HOME: folder,
    CKB_SPHINCS_ENDPOINTS: "",
  };
  const tool = (...args) => JSON.parse(run(process.env.SPHINCS_TOOL, ["--json", ...args], env));
  writeFileSync(words, await generatePhrase({ set }));
  const key = await SecretKey.fromPhrase(readFileSync(words, "utf8"), { set, account: 3 });

  writeFileSync(ours, await key.toKeyFile("pâté".normalize("NFD")));
  const { signature } = tool("signature", "--key-file", ours, "--message", table.message);
  assert.ok(key.publicKey.verify(message, ccc.bytesFrom(signature)));

  tool("recover", "--set", set, "--account", "3", "--phrase-file", words, theirs);
  const opened = await SecretKey.fromKeyFile(readFileSync(theirs, "utf8"), "pâté");
  assert.deepEqual(await opened.toBytes(), await key.toBytes());
});

test("text as people save it gives the same key", async () => {
  const key = await SecretKey.fromPhrase(phrase, { set });
  const numbered = phrase.split(" ").map((word, at) => `${at + 1}. ${word.toUpperCase()}\r\n`);
  const typed = await SecretKey.fromPhrase(numbered.join(""), { set: ` ${set.toUpperCase()}` });
  assert.deepEqual(typed.publicKey, key.publicKey);
  const saved = `\ufeff${(await key.toKeyFile(null)).replaceAll("\n", "\r\n")}`;
  assert.deepEqual((await SecretKey.fromKeyFile(saved)).publicKey, key.publicKey);
});

test("bad input gets an error that names the cause", async () => {
  const key = await SecretKey.fromPhrase(phrase, { set });
  const file = table.key_file.text;
  const account = (account) => () => SecretKey.fromPhrase(phrase, { set, account });
  for (const [call, kind, says] of [
    [() => SecretKey.fromPhrase(phrase), "input", "name a set"],
    [() => SecretKey.generate(set), "input", "name a set"],
    [() => SecretKey.generate({ set: "rsa" }), "input", "unknown parameter set"],
    [() => SecretKey.fromPhrase(phrase.split(" "), { set }), "input", "must be a string"],
    [() => SecretKey.fromPhrase("zoo ".repeat(1 << 19), { set }), "input", "over 1 MiB"],
    [() => SecretKey.fromPhrase(table.phrases[1], { set }), "input", "36 words"],
    ...[-1, 1.5, 2 ** 32, NaN].map((it) => [account(it), "input", "whole number"]),
    [account("1"), "input", "must be a number"],
    [() => SecretKey.fromKeyFile(file, "wrong"), "passphrase", "wrong passphrase"],
    [
      async () => SecretKey.fromKeyFile(await key.toKeyFile(null), "x"),
      "passphrase",
      "not encrypted",
    ],
    [() => SecretKey.fromKeyFile(file), "passphrase", "needs its passphrase"],
    [() => SecretKey.fromKeyFile(file.slice(0, 99)), "file", "the key file is damaged"],
    [() => SecretKey.fromBytes(new Uint8Array(64), { set }), "input", "damaged"],
    [() => key.toKeyFile(), "input", "give a passphrase"],
    [() => key.toKeyFile(""), "input", "empty"],
    [() => key.sign("hello"), "input", "Uint8Array"],
    [() => PublicKey.parse(`${set}:0x00`), "input", "32 bytes"],
  ]) {
    await assert.rejects(call, failure(kind, says), says);
  }
  assert.ok(key.publicKey.verify(message, await key.sign(message)));
});

test("a key shows no secret, and a wiped one does not sign", async () => {
  const key = await SecretKey.generate({ set });
  assert.deepEqual(JSON.parse(JSON.stringify(key)), { publicKey: String(key.publicKey) });
  const seed = ccc.hexFrom(await key.toBytes()).slice(2, 18);
  assert.ok(!inspect(key, { showHidden: true }).includes(seed));
  const [before] = await Promise.all([key.sign(message), key.wipe(), key.wipe()]);
  assert.ok(key.publicKey.verify(message, before));
  await assert.rejects(key.sign(message), failure("input", "wiped"));
});

test("wiping leaves no seed, phrase or passphrase in the module's memory", async () => {
  // The worker's code runs on this thread here, where its memory can be searched.
  const { serve } = await import(inPackage("vault.js"));
  const { initSync } = await import(inPackage("wasm/sphincs.js"));
  const { memory } = initSync({ module: readFileSync(inPackage("wasm/sphincs_bg.wasm")) });
  const holds = (secret) => Buffer.from(memory.buffer).includes(secret);
  const call = (name, ...args) => {
    let reply;
    serve({ name, args }, (it) => (reply = it));
    assert.equal(reply.message, undefined);
    return reply.value;
  };
  for (const set of ["slh-dsa-sha2-128f", "slh-dsa-shake-256f", "sphincs-haraka-192f-robust"]) {
    const words = call("generatePhrase", set);
    const first = call("fromPhrase", words, set, 0).id;
    const { id } = call("fromKeyFile", call("toKeyFile", first, "open sesame"), "open sesame");
    const bytes = call("toBytes", id);
    call("fromBytes", bytes.slice(), set);
    call("toKeyFile", id, null);
    call("sign", id, message.slice(), false);
    const pieces = Array.from({ length: bytes.length / 16 }, (_, at) =>
      bytes.slice(8 * at, 8 * at + 8),
    );
    assert.ok(pieces.every(holds), "the search misses a live key");
    for (const each of [first, id, id + 1]) call("wipe", each);
    const inHex = pieces.map((piece) => ccc.hexFrom(piece).slice(2));
    assert.deepEqual([...pieces, ...inHex, words.slice(-40), "open sesame"].filter(holds), []);
  }
});

test("signing leaves this thread free", async () => {
  const key = await SecretKey.generate({ set: "slh-dsa-sha2-128s" });
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  await key.sign(message);
  clearInterval(timer);
  assert.ok(turns > 0);
});

test("a program ends by itself, however it is started", () => {
  const body = `SecretKey.generate({ set: "${set}" }).then((key) => console.log(key.set))`;
  for (const [type, head] of [
    ["module", 'import { SecretKey } from "ckb-sphincs"'],
    ["commonjs", 'const { SecretKey } = require("ckb-sphincs")'],
  ]) {
    assert.equal(run("node", [`--input-type=${type}`, "-e", `${head}; ${body}`]), `${set}\n`);
  }
});

test("the module is at most 350 KB gzipped", () => {
  const { length } = gzipSync(readFileSync(inPackage("wasm/sphincs_bg.wasm")));
  assert.ok(length <= 350_000, `${length} bytes`);
});

test("the first example of the manual runs", () => {
  const [, code] = readFileSync(inPackage("../README.md"), "utf8").match(/```js\n(.*?)```/s);
  assert.match(run("node", ["--input-type=module", "-e", code]), /^true\n$/);
});
