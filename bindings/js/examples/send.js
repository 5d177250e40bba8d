// Shows what a key holds under the all-in-one lock, on testnet or a dev chain, and pays from it.
//
//   node send.js RPC_URL CODE_HASH CODE_TX_HASH:INDEX KEY_FILE [ADDRESS CKB]
//
// An encrypted key file's passphrase is read from CKB_SPHINCS_PASSPHRASE.

import { readFileSync } from "node:fs";

import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner } from "ckb-sphincs";

const [url, codeHash, codeCell, keyFile, to, amount] = process.argv.slice(2);
if (!keyFile || (to && !/^[1-9]\d*(\.\d{1,8})?$/.test(amount))) {
  console.error("usage: node send.js RPC_URL CODE_HASH CODE_TX_HASH:INDEX KEY_FILE [ADDRESS CKB]");
  process.exit(2);
}
const [txHash, index] = codeCell.split(":");

// Without `fallbacks: []`, CCC turns to the public testnet when this node does not answer.
const client = new ccc.ClientPublicTestnet({ url, fallbacks: [] });
const passphrase = process.env.CKB_SPHINCS_PASSPHRASE;
const key = await SecretKey.fromKeyFile(readFileSync(keyFile, "utf8"), passphrase);
const signer = new SphincsSigner(client, key, {
  lock: "all-in-one",
  codeHash,
  hashType: "data1",
  cellDep: { outPoint: { txHash, index }, depType: "code" },
});
const balance = ccc.fixedPointToString(await signer.getBalance());
console.log(`${await signer.getRecommendedAddress()} holds ${balance} CKB`);

if (to) {
  const { script: lock } = await ccc.Address.fromString(to, client);
  const tx = ccc.Transaction.from({ outputs: [{ lock, capacity: ccc.fixedPointFrom(amount) }] });
  await tx.completeInputsByCapacity(signer);
  await tx.completeFeeBy(signer, 1000);
  console.log(`sent ${await signer.sendTransaction(tx)}`);
}
await key.wipe();
