import { ccc } from "@ckb-ccc/core";
import {
  PublicKey,
  SecretKey,
  SphincsError,
  SphincsSigner,
  generatePhrase,
  parameterSets,
  readPayee,
} from "ckb-sphincs";

import { close, ensureNoneIsOpen, keep, openPayment } from "./open-payment.js";

const field = (id: string): HTMLInputElement => document.getElementById(id) as HTMLInputElement;
const value = (id: string): string => field(id).value.trim();

let key: SecretKey | undefined;
let client: ccc.Client | undefined;

function signerOf(holder: SecretKey | PublicKey | undefined): SphincsSigner {
  if (!holder) throw new Error("Make or restore a key first.");
  const url = value("url");
  if (!/^(http|ws)s?:\/\//i.test(url))
    throw new Error("Enter the node's RPC address, with http://.");
  // One client is kept, as it knows which cells the last payment has spent.
  // Without `fallbacks: []`, CCC turns to the public testnet when this node does not answer.
  if (client?.url !== url) client = new ccc.ClientPublicTestnet({ url, fallbacks: [] });
  if (!value("code-cell")) return new SphincsSigner(client, holder);
  const [, txHash, index] = /^(?:0x)?([\da-f]{64})\s*:\s*(\d+)$/i.exec(value("code-cell")) ?? [];
  if (!txHash) throw new Error("Write the code cell as <transaction hash>:<index>, or clear it.");
  const outPoint = { txHash: `0x${txHash}`, index };
  return new SphincsSigner(client, holder, { cellDep: { outPoint, depType: "code" } });
}

async function refresh(): Promise<string> {
  field("address").value = field("balance").value = "";
  const signer = signerOf(key);
  field("balance").value = `${ccc.fixedPointToString(await signer.getBalance())} CKB`;
  field("address").value = await signer.getRecommendedAddress();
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
  ensureNoneIsOpen();
  if (!value("amount") && field("review").textContent) {
    return "The payment below has been sent. For another one, enter an address and an amount.";
  }
  const signer = signerOf(key);
  const amount = value("amount").replace(/\s*ckb$/i, "");
  if (!/^\d+(\.\d{1,8})?$/.test(amount)) throw new Error("Enter an amount such as 100.5.");
  const lock = await readPayee(signer.client, value("to"));
  const capacity = ccc.fixedPointFrom(amount);
  const tx = ccc.Transaction.from({ outputs: [{ lock, capacity }] });
  // A cell needs one CKB for each of its bytes.
  const least = tx.outputs[0].occupiedSize;
  if (capacity < ccc.fixedPointFrom(least)) throw new Error(`Send at least ${least} CKB.`);
  await tx.completeFeeBy(signer, 1000);
  await signer.signTransaction(tx);

  // It is stored before it is sent, as the page may be closed before the node replies.
  keep({
    url: value("url"),
    codeCell: value("code-cell"),
    publicKey: signer.publicKey.toString(),
    summary: `${amount} CKB to ${value("to")}, in transaction ${tx.hash()}`,
    review: (await signer.review(tx)).text,
    tx,
  });
  return resend();
}

/** Sending a signed transaction again needs no secret, and cannot pay twice. */
async function resend(): Promise<string> {
  const payment = openPayment();
  if (!payment) return "No payment is open.";
  // The second click of a slow double click then finds nothing to pay.
  field("to").value = field("amount").value = field("review").textContent = "";
  const signer = signerOf(await PublicKey.parse(payment.publicKey));
  try {
    const hash = await signer.sendTransaction(payment.tx);
    close();
    field("review").textContent = payment.review;
    return `Sent ${hash}`;
  } catch (error) {
    // Only a rejection is an error of CCC's own.
    if (!(error instanceof ccc.ErrorClientBase)) throw error;
    close();
    throw new Error(`The node rejected the payment, so nothing was paid. ${error.message}`);
  }
}

async function forget(): Promise<string> {
  if (confirm("It may have been paid. If it was, paying again pays twice. Forget it?")) close();
  return "";
}

function explain(error: Error): string {
  if (error instanceof ccc.ErrorTransactionInsufficientCapacity) {
    return `${error.message}. Send less, or add funds to the address.`;
  }
  if (error instanceof SphincsError) {
    if (error.kind === "unsettled") return "The payment may have been sent. Press “Send it again”.";
    const isWrongCell = /_code_cell$/.test(error.refusal?.reason ?? "");
    const advice = isWrongCell ? " Correct the code cell, or clear it." : "";
    return `${error.message[0].toUpperCase()}${error.message.slice(1)}.${advice}`;
  }
  // What `fetch` throws when CCC itself asks a node that is down, or too slow.
  const isDown = error instanceof TypeError || error.name === "AbortError";
  return isDown ? "The node did not answer. Check its address, and try again." : error.message;
}

function showOpenPayment(): void {
  const payment = openPayment();
  field("open").hidden = !payment;
  if (!payment) return;
  field("url").value ||= payment.url;
  field("code-cell").value ||= payment.codeCell;
  field("open-payment").value =
    `The node has not confirmed ${payment.summary}. Sending it again cannot pay twice.`;
}

for (const [id, action] of Object.entries({ make, restore, refresh, send, resend, forget })) {
  field(id).onclick = async () => {
    const form = document.querySelector("fieldset")!;
    form.disabled = true;
    field("notice").className = "";
    field("status").value = "Working…";
    field("status").value = await action().catch((error: Error) => {
      field("notice").className = "failed";
      return explain(error);
    });
    showOpenPayment();
    form.disabled = false;
  };
}

showOpenPayment();
const sets = (await parameterSets()).filter((set) => set.startsWith("slh-dsa"));
field("set").append(...sets.map((set) => new Option(set)));
