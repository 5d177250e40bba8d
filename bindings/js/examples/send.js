// Shows what a key holds, on testnet or a dev chain, and pays from it.
//
//   node send.js RPC_URL KEY_FILE [ADDRESS CKB]
//
// An encrypted key file's passphrase is read from CKB_SPHINCS_PASSPHRASE. Each run is a new payment.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner, UnsettledError, readPayee } from "ckb-sphincs";

const [url, keyFile, to, amount, ...rest] = process.argv.slice(2);
if (!keyFile || rest.length > 0 || (to && !/^[1-9]\d*(\.\d{1,8})?$/.test(amount))) {
  console.error("usage: node send.js RPC_URL KEY_FILE [ADDRESS CKB]");
  process.exit(2);
}

// Without `fallbacks: []`, CCC turns to the public testnet when this node does not answer.
const client = new ccc.ClientPublicTestnet({ url, fallbacks: [] });
const passphrase = process.env.CKB_SPHINCS_PASSPHRASE;
const key = await SecretKey.fromKeyFile(readFileSync(keyFile, "utf8"), passphrase);
const signer = new SphincsSigner(client, key);
const balance = ccc.fixedPointToString(await signer.getBalance());
console.log(`${await signer.getRecommendedAddress()} holds ${balance} CKB`);

if (to) {
  const lock = await readPayee(client, to);
  const capacity = ccc.fixedPointFrom(amount);
  const tx = ccc.Transaction.from({ outputs: [{ lock, capacity }] });
  // A cell needs one CKB for each of its bytes.
  const least = tx.outputs[0].occupiedSize;
  if (capacity < ccc.fixedPointFrom(least)) throw new Error(`send at least ${least} CKB`);
  await tx.completeFeeBy(signer, 1000);
  console.log((await signer.review(tx)).text);
  for (;;) {
    try {
      console.log(`sent ${await signer.sendTransaction(tx)}`);
      break;
    } catch (error) {
      if (!(error instanceof UnsettledError)) throw error;
      console.error(
        `${error.txHash} may have been sent. Sending it again, which cannot pay twice.`,
      );
      await sleep(2000);
    }
  }
}
await key.wipe();
