// CCC's own builders with the signer, on a real node.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner, readMultisigFile } from "ckb-sphincs";

import { chain, clientOf, commit, fund, newLock, onChain, richSigner, rpc } from "./chain.js";
import { failure, run, scratch } from "../support.js";

const client = chain && clientOf(chain);
const ckb = ccc.fixedPointFrom;
const RATE = 1000;
const lockOf = async (signer) => (await signer.getRecommendedAddressObj()).script;
const payment = (amount, lock = newLock()) =>
  ccc.Transaction.from({ outputs: [{ lock, capacity: ckb(amount) }] });

async function newSigner(
  lock,
  set = lock === "single" ? "sphincs-shake-128f-simple" : "slh-dsa-sha2-128f",
) {
  return new SphincsSigner(client, await SecretKey.generate({ set }), {
    lock,
    ...chain.code[lock],
  });
}

/** Commits a transaction, and checks that it paid one shannon for each byte that the node got. */
async function commitExactly(signer, tx) {
  const fee = await tx.getFee(client);
  const txHash = await commit(signer, tx);
  const packed = (await rpc(chain.url, "get_transaction", txHash, "0x0")).transaction;
  assert.equal(fee, BigInt(ccc.bytesFrom(packed).length + 4));
  return txHash;
}

for (const lock of ["single", "all-in-one"]) {
  test(`the ${lock} lock pays from several cells`, onChain, async () => {
    const [signer, to] = [await newSigner(lock), newLock()];
    await fund(200, ...Array(3).fill(await lockOf(signer)));
    const tx = payment(390, to);
    await tx.completeInputsByCapacity(signer);
    await tx.completeFeeBy(signer, RATE);
    assert.equal(tx.inputs.length, 3);
    await commitExactly(signer, tx);
    assert.equal(await client.getBalance([to]), ckb(390));
  });
}

test("cells under the header and the hash type of other wallets are spent", onChain, async () => {
  const signer = await newSigner("all-in-one");
  const locks = (await signer.getAddressObjs()).map((address) => address.script);
  assert.equal(new Set(locks.map((lock) => lock.hash())).size, 4);
  await fund(200, ...locks);
  const tx = payment(700);
  await tx.completeFeeBy(signer, RATE);
  await commitExactly(signer, tx);
});

test("inputs of three locks are spent in any order, and signed in any", onChain, async () => {
  const signers = [await newSigner("single"), await newSigner("all-in-one"), richSigner(client)];
  const locks = await Promise.all(signers.map(lockOf));
  for (const order of ["012", "021", "102", "120", "201", "210"]) {
    const turns = [...order].map(Number);
    const cells = await fund(200, ...[...turns, ...turns].map((at) => locks[at]));
    const tx = payment(500);
    for (const previousOutput of cells) tx.addInput({ previousOutput });
    tx.setWitnessAt(cells.length, "0xabcd");
    if (turns[0] !== 0) tx.witnesses = [];
    for (const at of turns) await signers[at].prepareTransaction(tx);
    await tx.completeFeeBy(signers[turns[0]], RATE);
    for (const at of turns.slice(1).reverse()) await signers[at].signOnlyTransaction(tx);
    await commitExactly(signers[turns[0]], tx);
  }
});

test("a token moves from one lock to the other, and on", onChain, async () => {
  const rich = richSigner();
  const holders = [rich, await newSigner("single"), await newSigner("all-in-one")];
  const locks = [...(await Promise.all(holders.map(lockOf))), newLock()];
  const type = ccc.Script.from({ ...chain.code.token, args: locks[0].hash() });
  await fund(500, locks[1], locks[2]);
  for (const [at, holder] of holders.entries()) {
    const tx = ccc.Transaction.from({ cellDeps: [chain.code.token.cellDep] });
    tx.addOutput({ lock: locks[at + 1], type }, ccc.numLeToBytes(77, 16));
    if (holder !== rich) await tx.completeInputsByUdt(holder, type);
    await tx.completeFeeBy(holder, RATE);
    await commitExactly(holder, tx);
  }
  const { value: cell } = await client.findCellsByLock(locks[3], type, true).next();
  assert.equal(ccc.udtBalanceFrom(cell.outputData), 77n);
});

test("the DAO pays out, with a large signature only behind a plain cell", onChain, async () => {
  const signers = [await newSigner("single"), await newSigner("all-in-one", "slh-dsa-sha2-192f")];
  const type = await ccc.Script.fromKnownScript(client, ccc.KnownScript.NervosDao, "0x");
  const step = async (signer, fields) => {
    const tx = ccc.Transaction.from(fields);
    await tx.addCellDepsOfKnownScripts(client, ccc.KnownScript.NervosDao);
    await tx.completeFeeBy(signer, RATE);
    assert.equal((await signer.review(tx)).fee, String(await tx.getFee(client)));
    const cell = { txHash: await commitExactly(signer, tx), index: 0 };
    const { blockHash } = await client.getTransactionNoCache(cell.txHash);
    return { cell, header: await client.getHeaderByHash(blockHash) };
  };
  const claims = [];
  for (const signer of [...signers, signers[0]]) {
    const outputs = [{ lock: await lockOf(signer), type, capacity: ckb(100_000) }];
    await fund(100_500, outputs[0].lock);
    const deposit = await step(signer, { outputs, outputsData: [new Uint8Array(8)] });
    const request = await step(signer, {
      inputs: [{ previousOutput: deposit.cell }],
      headerDeps: [deposit.header.hash],
      outputs,
      outputsData: [ccc.numLeToBytes(deposit.header.number, 8)],
    });
    const epoch = ccc.epochToHex(ccc.calcDaoClaimEpoch(deposit.header, request.header));
    claims.push({
      inputs: [{ previousOutput: request.cell, since: (0x20n << 56n) | BigInt(epoch) }],
      headerDeps: [deposit.header.hash, request.header.hash],
      witnesses: [ccc.WitnessArgs.from({ inputType: new Uint8Array(8) }).toBytes()],
      readyIn: ccc.epochFromHex(epoch)[0] + 1n,
    });
  }
  while ((await client.getTipHeader()).epoch[0] <= claims[2].readyIn) {
    await rpc(chain.url, "generate_block").catch(() => {});
  }

  // The interest of two claims at once is known only from the proofs of their blocks.
  const second = ccc.WitnessArgs.from({ inputType: ccc.numLeToBytes(2, 8) }).toBytes();
  await step(signers[0], {
    inputs: [...claims[0].inputs, ...claims[2].inputs],
    headerDeps: [...claims[0].headerDeps, ...claims[2].headerDeps],
    witnesses: [...claims[0].witnesses, second],
  });
  await assert.rejects(step(signers[1], claims[1]), failure("refused", "put a plain cell"));
  const plain = ccc.Transaction.default();
  await plain.completeInputsAddOne(signers[1]);
  const { inputs, witnesses, headerDeps } = claims[1];
  const behind = { inputs: [...plain.inputs, ...inputs], witnesses: ["0x", ...witnesses] };
  await step(signers[1], { ...behind, headerDeps });
  for (const signer of signers) assert.ok((await signer.getBalance()) > ckb(100_500));
});

test("the tool's multisig is signed in turn, and side by side", onChain, async () => {
  const sets = ["slh-dsa-sha2-128f", "slh-dsa-shake-192f", "slh-dsa-shake-128f"];
  const keys = await Promise.all(sets.map((set) => SecretKey.generate({ set })));
  const { cellDep } = chain.code["all-in-one"];
  const home = scratch();
  const tool = (...args) =>
    run(process.env.SPHINCS_TOOL, ["--ckb-rpc", chain.url, "--home", home, ...args]);
  const { txHash, index } = cellDep.outPoint;
  tool("deployment", "add", "--lock", "all-in-one", "--tx-hash", txHash, "--tx-index", `${index}`);
  const listed = keys.flatMap((key) => ["--public-key", key.publicKey.toChecksummed()]);
  tool("multisig", "create", "--threshold", "2", ...listed, "--out", join(home, "shared"));
  const file = readFileSync(join(home, "shared"), "utf8");

  const options = await readMultisigFile(file);
  const onMainnet = () => new SphincsSigner({ addressPrefix: "ckb" }, keys[0], options);
  assert.throws(onMainnet, /another network/);
  const holders = keys.map((key) => new SphincsSigner(clientOf(chain), key, options));
  assert.equal(await holders[0].getRecommendedAddress(), JSON.parse(file).address);
  await fund(1000, await lockOf(holders[0]));
  const posted = (tx) => JSON.parse(ccc.stringify(tx));

  const inTurn = payment(100);
  await inTurn.completeFeeBy(holders[1], RATE);
  const halfSigned = posted(await holders[1].signTransaction(inTurn));
  await commitExactly(holders[0], ccc.Transaction.from(halfSigned));

  const multisig = { ...options.multisig, signers: [keys[0].publicKey, keys[2].publicKey] };
  const clerk = new SphincsSigner(clientOf(chain), keys[1].publicKey, { ...options, multisig });
  const tx = payment(100);
  await tx.completeFeeBy(clerk, RATE);
  const copies = await Promise.all([2, 0].map((at) => holders[at].signTransaction(posted(tx))));
  await commitExactly(clerk, await clerk.combineSignatures(copies.map(posted)));
});
