// The Nervos DAO, a shared wallet and a vault, on the demo or on a real node.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { addKeyFile, confirm, done, save, skipOnNode, tool, use } from "./steps.js";
import { node, open, press, says, shot, startApp } from "./support.js";

const PASSPHRASE = "demo";
const [OWNER, HEIR] = ["Sample key 1", "Sample key 2"];
const unlock = (name) => ({ [`Passphrase of ${name}`]: PASSPHRASE });

/** Either way, the key has 50,000 CKB. */
async function addKey(page, number) {
  if (!node) {
    await open(page, "demo");
    return press(page, "Add a sample key");
  }
  const file = join(node.folder, `key-${number}.json`);
  await addKeyFile(page, file, PASSPHRASE, `Sample key ${number}`);
}

async function skipThirtyDays(page) {
  if (node) return skipOnNode();
  await open(page, "demo");
  await press(page, "Skip", { Days: "30" });
}

/** Deletes the file of the vault or the shared wallet whose page this is. */
async function loseFile(page) {
  const id = page.url().split("/").pop();
  await open(page, "accounts");
  rmSync(join(dirname(await page.textContent("details code")), `${id}.json`));
}

/** Signs a shared wallet's payment with both of the app's keys, and sends it. */
async function signAndSend(page, beforeSigning = () => {}) {
  await beforeSigning();
  await press(page, "Sign", { "Its passphrase": PASSPHRASE });
  await beforeSigning();
  await press(page, "Sign", unlock(HEIR));
  await press(page, "Send it");
  await press(page, "Confirm and send");
}

test("together", async (t) => {
  const { page, home } = await startApp(t, node ? ["--ckb-rpc", node.url] : ["--demo"]);
  await addKey(page, 1);
  await addKey(page, 2);
  await use(page, OWNER);

  await t.test("deposits, and warns of an early withdrawal", async () => {
    await press(page, "Nervos DAO");
    await press(page, "Review the deposit", { Amount: "20000" });
    await shot(page, "dao-review");
    await confirm(page, "Confirm and deposit", unlock(OWNER));
    await press(page, "See your deposits");
    await shot(page, "dao");
    await press(page, "Withdraw");
    await shot(page, "dao-early");
    await press(page, "Withdraw now anyway");
    await confirm(page, "Confirm and withdraw", unlock(OWNER));
  });

  await t.test("makes a vault, moves funds in and out, and renews it", async () => {
    await press(page, "Vaults");
    await press(page, "Make a vault");
    await shot(page, "vault-new");
    const fields = { "A name for this vault": "Family", Heir: HEIR };
    await press(page, "Make the vault", { ...fields, "How long the heir waits": "4 weeks" });
    await press(page, "Review", { "Amount of CKB": "9000" });
    await confirm(page, "Confirm and move", unlock(OWNER));
    await press(page, "See the vault");
    await page.getByLabel("Out of the vault").check();
    await press(page, "Review", { "Amount of CKB": "1000" });
    await shot(page, "vault-out");
    await confirm(page, "Confirm and move", unlock(OWNER));
    assert.match(await page.innerText("#banner"), /Family: 2\d days.* left/);
    await open(page, "vaults");
    await shot(page, "vaults");
    await press(page, "Family");
    await shot(page, "vault");
    await press(page, "Renew");
    await shot(page, "vault-renew");
    await confirm(page, "Confirm and renew", unlock(OWNER));
  });

  await t.test("gets a lost vault back from the network, or from its file", async () => {
    await press(page, "See the vault");
    const address = await page.textContent("#address code");
    await save(page, "Save its file", join(home, "family.json"));
    await loseFile(page);
    await press(page, "Vaults");
    await shot(page, "vault-found");
    await press(page, "Name its heir");
    await press(page, "Make the vault", { "A name for this vault": "Found", Heir: HEIR });
    assert.equal(await page.textContent("#address code"), address);

    await loseFile(page);
    await open(page, "vaults/add");
    await shot(page, "vaults-add");
    await page.setInputFiles("#file", join(home, "family.json"));
    await press(page, "Add the vault", { "A name for this vault": "Family" });
    assert.equal(await page.textContent("#address code"), address);
  });

  await t.test("collects the deposit, and claims as the heir", async () => {
    await skipThirtyDays(page);
    await open(page, "dao");
    await press(page, "Collect");
    await confirm(page, "Confirm and collect", unlock(OWNER));
    assert.match(await page.innerText("#banner"), /The heir can take funds from it now/);
    await use(page, HEIR);
    // The search for it runs in the background.
    for (let looks = 0; !/heir of a vault/.test(await page.innerText("#banner")); looks++) {
      assert.ok(looks < 200, "the heir is not told");
      await open(page, "contacts");
    }
    await press(page, "Vaults");
    await shot(page, "vault-heir");
    await press(page, "Claim what is open");
    await shot(page, "vault-claim");
    await confirm(page, "Confirm and claim", unlock(HEIR));
    await open(page, "");
    // The demo's token holds 154 CKB.
    assert.match(await page.innerText("#total"), node ? /^57,999\./ : /^58,153\./);
    await use(page, OWNER);
  });

  await t.test("shares a wallet with a signer on the command line", async () => {
    tool(home, "gen-key bo.json --set slh-dsa-sha2-128f");
    await open(page, "cosign");
    const own = await page.locator(".public-key code").allTextContents();
    const keys = [...own, `Bo: ${tool(home, "public-key --key-file bo.json")}`];
    await press(page, "Make a shared wallet");
    await page.fill("#signers", keys.join("\n"));
    await shot(page, "shared-new");
    await press(page, "Make the wallet", { "A name for this wallet": "Club" });
    await shot(page, "shared");
    await save(page, "Save its file", join(home, "club.json"));
    const address = await page.textContent("#address code");
    assert.ok(tool(home, "multisig show club.json --key-file bo.json").startsWith(address));

    await use(page, OWNER);
    await open(page, "pay");
    await press(page, "Review", { To: "Club", Amount: "3000" });
    await confirm(page, "Confirm and pay", unlock(OWNER));
    await use(page, "Club");
    await open(page, "pay");
    await press(page, "Review", { To: OWNER, Amount: "1200", "Note (optional)": "Hall rent" });
    await shot(page, "cosign-payment");
    await save(page, "Save the file", join(home, "pay.json"));
    await press(page, "Sign", { "Its passphrase": PASSPHRASE });
    await says(page, "1 of 2 signatures");

    tool(home, "tx sign pay.json --key-file bo.json --multisig club.json --yes");
    await press(page, "Co-signing");
    await shot(page, "cosign");
    await page.setInputFiles("#file", join(home, "pay.json"));
    await press(page, "Open the file");
    await shot(page, "cosign-ready");
    await press(page, "Send it");
    await confirm(page, "Confirm and send");
    await open(page, "");
    assert.match(await page.innerText("#total"), /^1,799\./);
  });

  await t.test("adds a shared wallet from its file, or from its address", async () => {
    await press(page, "Co-signing");
    await press(page, "Club");
    const address = await page.textContent("#address code");
    for (const give of [
      () => page.setInputFiles("#file", join(home, "club.json")),
      () => page.fill("#address", address),
    ]) {
      await loseFile(page);
      await open(page, "shared/add");
      await give();
      await shot(page, "shared-add");
      await press(page, "Add the wallet", { "A name for this wallet": "Club" });
      await says(page, "2 of 3 must sign");
      assert.equal(await page.textContent("#address code"), address);
    }
  });

  await t.test("cancels a shared payment for good", async () => {
    await open(page, "pay");
    await press(page, "Review", { To: HEIR, Amount: "700" });
    await press(page, "Cancel or remove it");
    await shot(page, "cosign-cancel");
    await press(page, "Prepare the cancellation");
    await shot(page, "cosign-cancellation");
    await signAndSend(page);
    await done(page, "Cancelled");
    await press(page, "Co-signing");
    await shot(page, "cosign-over");
    await press(page, `Payment to ${HEIR}`);
    await done(page, "Cancelled");
    await open(page, "");
    assert.match(await page.innerText("#total"), /^1,799\./);
  });

  await t.test("fills a shared wallet's vault, and empties it with no file", async () => {
    await open(page, "vaults/new");
    await press(page, "Make the vault", { "A name for this vault": "Reserve", Heir: HEIR });
    await press(page, "Review", { "Amount of CKB": "1000" });
    await signAndSend(page);
    await done(page);
    assert.match(await page.innerText("#banner"), /Reserve: .* left/);
    await press(page, "See the vault");
    await loseFile(page);

    await press(page, "Vaults");
    await press(page, "Empty it");
    await shot(page, "cosign-found-vault");
    await signAndSend(page, () => page.getByLabel("I mean to take funds out").check());
    await done(page);
    await open(page, "");
    assert.match(await page.innerText("#total"), /^1,799\./);
  });
});
