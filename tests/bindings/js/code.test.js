// Finding a lock's code, and giving no address without it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner, readPayee } from "ckb-sphincs";

import { MockNode, stranger } from "./mock-node.js";
import { allInOne, cellDep, failure, offline, refusal, table } from "./support.js";

const set = "slh-dsa-sha2-128s";
const { phrase, account } = table.keys.find((it) => it.set === set);
const { publicKey } = await SecretKey.fromPhrase(table.phrases[phrase], { set, account });
const signerOn = (node, options) => new SphincsSigner(node.client(), publicKey, options);
const lockOf = async (signer) => (await signer.getRecommendedAddressObj()).script;
const inTable = (lock) =>
  table.addresses.find((it) => it.lock === lock && String(it.keys) === set).address.slice(3, -6);

test("there is no address until the code is there, and then it is the tool's", async () => {
  const node = new MockNode();
  const signer = signerOn(node);
  for (const method of ["getRecommendedAddress", "getAddressObjs", "getInternalAddress"]) {
    await assert.rejects(signer[method](), refusal("code_missing"));
  }
  node.deploy("all_in_one_lock");
  assert.equal((await signer.getRecommendedAddress()).slice(3, -6), inTable("all-in-one"));
  node.deploy("standard_lock");
  assert.equal((await signerOn(node).getRecommendedAddress()).slice(3, -6), inTable("single"));
  const down = new SphincsSigner(offline(), publicKey, allInOne);
  await assert.rejects(down.getRecommendedAddress(), failure("node", "did not answer"));
});

test("Nervos's lock has its address with no node", async () => {
  const cases = table.addresses.filter((it) => it.lock === "nervos" && !it.threshold);
  assert.equal(cases.length, 2);
  for (const { network, address } of cases) {
    const signer = new SphincsSigner(offline(network), publicKey, { lock: "nervos" });
    assert.equal(await signer.getRecommendedAddress(), address);
  }
});

test("funds under two locks are spent together", async () => {
  const node = new MockNode();
  const deps = [node.deploy("standard_lock"), node.deploy("all_in_one_lock")];
  for (const lock of ["all-in-one", "single"])
    node.make(await lockOf(signerOn(node, { lock })), 200);
  const tx = ccc.Transaction.from({ outputs: [{ lock: stranger, capacity: 300n * ccc.One }] });
  await tx.completeFeeBy(signerOn(node), 1000);
  assert.deepEqual(tx.cellDeps, deps);
});

test("a wrong code cell is refused, even beside a right one", async () => {
  const node = new MockNode();
  node.deploy("all_in_one_lock");
  const other = node.deploy("sphincsplus_lock");
  for (const options of [{}, allInOne]) {
    const address = (cellDep) => signerOn(node, { ...options, cellDep }).getRecommendedAddress();
    await assert.rejects(address(other), refusal("wrong_code_cell"));
    await assert.rejects(address(cellDep), refusal("no_such_code_cell"));
  }
});

test("a code cell that is spent is noticed, whatever CCC has cached", async () => {
  const node = new MockNode();
  const cellDep = node.deploy("all_in_one_lock", stranger);
  const signer = signerOn(node, { cellDep });
  const lock = await lockOf(signer);
  await signer.client.getCellLive(cellDep.outPoint, true);
  node.make(stranger, 100, { from: cellDep.outPoint });
  await assert.rejects(signer.getRecommendedAddress(), refusal("code_missing"));
  const copy = node.deploy("all_in_one_lock");
  const tx = await signer.prepareTransaction({ inputs: [{ previousOutput: node.make(lock, 99) }] });
  assert.deepEqual(tx.cellDeps, [copy]);
});

test("a holder keeps the copy of the code that another has chosen", async () => {
  const node = new MockNode();
  node.deploy("all_in_one_lock");
  const cellDeps = [node.deploy("all_in_one_lock", stranger)];
  const signer = signerOn(node);
  const inputs = [{ previousOutput: node.make(await lockOf(signer), 99) }];
  assert.deepEqual((await signer.prepareTransaction({ inputs, cellDeps })).cellDeps, cellDeps);
});

test("on mainnet, code under a secp256k1 key gets no address, and still spends", async () => {
  const [dev, node] = [new MockNode(), new MockNode("mainnet")];
  dev.deploy("all_in_one_lock");
  const options = { cellDep: node.deploy("all_in_one_lock", stranger) };
  await assert.rejects(lockOf(signerOn(node, options)), refusal("code_not_quantum_safe"));
  node.make(await lockOf(signerOn(dev)), 500);
  const signer = signerOn(node, options);
  await assert.rejects(signer.getRecommendedAddress(), refusal("code_not_quantum_safe"));
  const tx = ccc.Transaction.from({ outputs: [{ lock: stranger }] });
  await tx.completeFeeBy(signer, 1000);
  assert.deepEqual(tx.cellDeps, [options.cellDep]);
  node.deploy("all_in_one_lock");
  assert.match(await signer.getRecommendedAddress(), /^ckb1/);

  const mixed = new SphincsSigner(node.client(ccc.ClientPublicTestnet), publicKey);
  await assert.rejects(mixed.getRecommendedAddress(), failure("refused", "one is for mainnet"));
});

test("a payee is read as the tool reads one", async () => {
  const node = new MockNode();
  const client = node.client();
  const read = (lock) => readPayee(client, ccc.Address.fromScript(lock, client).toString());
  const typed = ` ${ccc.Address.fromScript(stranger, client).toString().toUpperCase()}\n`;
  assert.ok((await readPayee(client, typed)).eq(stranger));
  await assert.rejects(
    readPayee(client, typed.slice(0, -2)),
    failure("input", "not a CKB address"),
  );

  const ours = { ...allInOne, args: new Uint8Array(32) };
  await assert.rejects(read(ours), refusal("code_missing"));
  await assert.rejects(read({ ...ours, hashType: "data" }), failure("refused", "hash type data"));
  await assert.rejects(read({ ...ours, codeHash: ccc.hashCkb("0x") }), refusal("unknown_lock"));

  const code = await client.getCell(node.deploy("delegate_lock").outPoint);
  const deposit = { ...ours, codeHash: ccc.hashCkb(code.outputData), args: new Uint8Array(37) };
  assert.ok((await read(deposit)).eq(deposit));
  await assert.rejects(read({ ...deposit, args: new Uint8Array(36) }), { kind: "refused" });
});
