// Finding code, lost replies and delegated inputs, on a real node.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner, readPayee } from "ckb-sphincs";

import { chain, clientOf, commit, fund, newLock, onChain, richSigner, settled } from "./chain.js";
import { startRelay } from "./relay.js";
import { refusal } from "../support.js";

const ckb = ccc.fixedPointFrom;
const lockOf = async (signer) => (await signer.getRecommendedAddressObj()).script;

async function payment(signer, lock, fields) {
  const tx = ccc.Transaction.from({ outputs: [{ lock, capacity: ckb(100) }], ...fields });
  await tx.completeFeeBy(signer, 1000);
  return tx;
}

test("a lost reply is retried with the same bytes, pending or committed", onChain, async (t) => {
  const relay = await startRelay(t, chain.url);
  const key = await SecretKey.generate({ set: "sphincs-shake-128f-simple" });
  const signer = new SphincsSigner(clientOf({ ...chain, url: relay.url }), key);
  await fund(1000, await lockOf(signer));
  for (const isCommitted of [false, true]) {
    const to = newLock();
    Object.assign(relay, { fault: "loses replies", sent: [] });
    const error = await signer.sendTransaction(await payment(signer, to)).catch((it) => it);
    assert.equal(error.kind, "unsettled");
    relay.fault = undefined;
    if (isCommitted) await settled(chain.url, error.txHash);
    assert.equal(await signer.sendTransaction(await payment(signer, to)), error.txHash);
    assert.deepEqual(relay.sent, [relay.sent[0], relay.sent[0]]);
    await settled(chain.url, error.txHash);
    assert.equal(await signer.client.getBalance([to]), ckb(100));
  }
});

test("code in its deployer's cell is found from the address's past", onChain, async () => {
  const rich = richSigner();
  const outputsData = [readFileSync(new URL("../../locks/standard_lock", import.meta.url))];
  const deploy = ccc.Transaction.from({ outputs: [{ lock: await lockOf(rich) }], outputsData });
  await deploy.completeFeeBy(rich, 1000);
  const outPoint = { txHash: await commit(rich, deploy), index: 0 };
  const key = await SecretKey.generate({ set: "slh-dsa-sha2-128s" });
  const named = new SphincsSigner(clientOf(chain), key, { cellDep: { outPoint, depType: "code" } });
  await fund(1000, await lockOf(named));

  const restored = new SphincsSigner(clientOf(chain), key, { lock: "single" });
  await assert.rejects(restored.getRecommendedAddress(), refusal("code_not_permanent"));
  await commit(restored, await payment(restored, newLock()));

  const reclaim = ccc.Transaction.from({ inputs: [{ previousOutput: outPoint }] });
  await reclaim.completeFeeBy(rich, 1000);
  const hash = await rich.sendTransaction(reclaim);
  await assert.rejects(named.getRecommendedAddress(), refusal("code_missing"));
  await settled(chain.url, hash);
});

test("a deposit address is paid, and its cell is spent only on purpose", onChain, async () => {
  const client = clientOf(chain);
  const signer = new SphincsSigner(client, await SecretKey.generate({ set: "slh-dsa-sha2-128f" }));
  const owner = await lockOf(signer);
  const args = ccc.bytesConcat([0], owner.hash(), ccc.numLeToBytes(7, 4));
  const address = ccc.Address.fromScript({ ...chain.code.delegate, args }, client).toString();
  const [own, deposit] = await fund(500, owner, await readPayee(client, address));
  const tx = await payment(signer, newLock(), {
    inputs: [own, deposit].map((previousOutput) => ({ previousOutput })),
    cellDeps: [chain.code.delegate.cellDep],
  });
  await assert.rejects(signer.sendTransaction(tx), refusal("delegated_input"));
  await settled(chain.url, await signer.sendTransaction(tx, { delegated: [deposit] }));
  assert.ok((await signer.getBalance()) > ckb(899));
});
