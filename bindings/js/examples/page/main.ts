import { ccc } from "@ckb-ccc/core";
import { SecretKey, SphincsSigner, generatePhrase, parameterSets } from "ckb-sphincs";

const field = (id: string): HTMLInputElement => document.getElementById(id) as HTMLInputElement;
const value = (id: string): string => field(id).value.trim();

let key: SecretKey | undefined;

function signer(): SphincsSigner {
  if (!key) throw new Error("Make or restore a key first.");
  if (!value("url")) throw new Error("Enter the node's RPC address.");
  // Without `fallbacks: []`, CCC turns to the public testnet when this node does not answer.
  const client = new ccc.ClientPublicTestnet({ url: value("url"), fallbacks: [] });
  const [txHash, index] = value("code-cell").split(":");
  return new SphincsSigner(client, key, {
    lock: "all-in-one",
    codeHash: value("code-hash"),
    hashType: "data1",
    cellDep: { outPoint: { txHash, index }, depType: "code" },
  });
}

async function refresh(): Promise<string> {
  field("address").value = field("balance").value = "";
  field("address").value = await signer().getRecommendedAddress();
  field("balance").value = `${ccc.fixedPointToString(await signer().getBalance())} CKB`;
  return "";
}

async function restore(): Promise<string> {
  const restored = await SecretKey.fromPhrase(value("phrase"), { set: value("set") });
  await key?.wipe();
  key = restored;
  return refresh();
}

async function make(): Promise<string> {
  if (value("phrase")) throw new Error("A new phrase would replace this one. Clear it first.");
  field("phrase").value = await generatePhrase({ set: value("set") });
  await restore();
  return "Write the phrase down, with the name of its set.";
}

async function send(): Promise<string> {
  const from = signer();
  const { script: lock } = await ccc.Address.fromString(value("to"), from.client);
  if (!/^\d+(\.\d{1,8})?$/.test(value("amount"))) throw new Error("Enter an amount such as 100.5.");
  const capacity = ccc.fixedPointFrom(value("amount"));
  const tx = ccc.Transaction.from({ outputs: [{ lock, capacity }] });
  // A cell needs one CKB for each of its bytes.
  const least = ccc.fixedPointFrom(tx.outputs[0].occupiedSize);
  if (capacity < least) throw new Error(`Send at least ${ccc.fixedPointToString(least)} CKB.`);
  await tx.completeInputsByCapacity(from);
  await tx.completeFeeBy(from, 1000);
  return `Sent ${await from.sendTransaction(tx)}`;
}

for (const [id, action] of Object.entries({ make, restore, refresh, send })) {
  field(id).onclick = async () => {
    const form = document.querySelector("fieldset")!;
    form.disabled = true;
    field("status").value = "Working…";
    field("status").value = await action().catch((error: Error) => error.message);
    form.disabled = false;
  };
}

const sets = (await parameterSets()).filter((set) => set.startsWith("slh-dsa"));
field("set").append(...sets.map((set) => new Option(set)));
