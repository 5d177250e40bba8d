// The Nervos DAO, a shared wallet and a vault, on the demo or on a real node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { node, open, press, program, says, shot, startApp } from "./support.js";

const PASSPHRASE = "demo";
const [OWNER, HEIR] = ["Sample key 1", "Sample key 2"];
const unlock = (name) => ({ [`Passphrase of ${name}`]: PASSPHRASE });

/** Either way, the key has 50,000 CKB. */
async function addKey(page, number) {
  if (!node) {
    await open(page, "demo");
    return press(page, "Add a sample key");
  }
  await open(page, "accounts/file");
  await page.setInputFiles("#file", join(node.folder, `key-${number}.json`));
  const name = `Sample key ${number}`;
  await press(page, "Add the key", {
    "Its passphrase": PASSPHRASE,
    "A name for this wallet": name,
  });
}

/** On a node, the test that started it watches for this file. */
async function skipThirtyDays(page) {
  if (!node) {
    await open(page, "demo");
    return press(page, "Skip", { Days: "30" });
  }
  const wish = join(node.folder, "skip");
  writeFileSync(wish, "");
  while (existsSync(wish)) await setTimeout(200);
}

async function use(page, name) {
  await open(page, "accounts");
  await press(page, `Use ${name}`);
}

async function confirm(page, button, fields) {
  await press(page, button, fields);
  await page.getByRole("heading", { name: "Done" }).waitFor();
}

async function save(page, link, path) {
  const click = page.getByRole("link", { name: link }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), click]);
  await download.saveAs(path);
}

test("together", async (t) => {
  const { page, home } = await startApp(t, node ? ["--ckb-rpc", node.url] : ["--demo"]);
  /** A co-signer who uses the command line, with no node. */
  const tool = (command) => {
    const env = {
      CKB_SPHINCS_HOME: join(home, "bo"),
      CKB_SPHINCS_ENDPOINTS: "",
      CKB_SPHINCS_PASSPHRASE: "plum otter gravel lantern",
    };
    const options = { cwd: home, env, encoding: "utf8", stdio: "pipe" };
    return execFileSync(program, command.split(" "), options).trim();
  };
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

  await t.test("makes a vault, fills it and renews it", async () => {
    await press(page, "Vaults");
    await press(page, "Make a vault");
    await shot(page, "vault-new");
    const fields = { "A name for this vault": "Family", Heir: HEIR };
    await press(page, "Make the vault", { ...fields, "How long the heir waits": "4 weeks" });
    await press(page, "Review", { "Amount of CKB": "8000" });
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

  await t.test("collects the deposit, and claims as the heir", async () => {
    await skipThirtyDays(page);
    await open(page, "dao");
    await press(page, "Collect");
    await confirm(page, "Confirm and collect", unlock(OWNER));
    assert.match(await page.innerText("#banner"), /The heir can take funds from it now/);
    await use(page, HEIR);
    await press(page, "Vaults");
    await shot(page, "vault-heir");
    await press(page, "Claim what is open");
    await confirm(page, "Confirm and claim", unlock(HEIR));
    await open(page, "");
    // The demo's token holds 154 CKB.
    assert.match(await page.innerText("#total"), node ? /^57,999\./ : /^58,153\./);
    await use(page, OWNER);
  });

  await t.test("shares a wallet with a signer on the command line", async () => {
    tool("gen-key bo.json --set slh-dsa-sha2-128f");
    await open(page, "shared/new");
    const keys = `${await page.inputValue("#signers")}\nBo: ${tool("public-key --key-file bo.json")}`;
    await page.fill("#signers", keys);
    await shot(page, "shared-new");
    await press(page, "Make the wallet", { "A name for this wallet": "Club" });
    await shot(page, "shared");
    await save(page, "Save its file", join(home, "club.json"));
    const address = await page.textContent("#address code");
    assert.ok(tool("multisig show club.json --key-file bo.json").startsWith(address));

    await use(page, OWNER);
    await open(page, "receive");
    const own = await page.textContent("#address code");
    await open(page, "pay");
    await press(page, "Review", { To: address, Amount: "3000" });
    await confirm(page, "Confirm and pay", unlock(OWNER));
    await use(page, "Club");
    await open(page, "pay");
    await press(page, "Review", { To: own, Amount: "1200", "Note (optional)": "Hall rent" });
    await shot(page, "cosign-payment");
    await save(page, "Save the file", join(home, "pay.json"));
    await press(page, "Sign", unlock(OWNER));
    await says(page, "1 of 2 signatures");
    await press(page, "Cancel or remove it");
    await shot(page, "cosign-cancel");

    tool("tx sign pay.json --key-file bo.json --multisig club.json --yes");
    await press(page, "Co-signing");
    await shot(page, "cosign");
    await page.setInputFiles("#file", join(home, "pay.json"));
    await press(page, "Open the file");
    await shot(page, "cosign-ready");
    await press(page, "Send it");
    await confirm(page, "Confirm and send");
    await open(page, "");
    assert.match(await page.innerText("#total"), /^1,799\./);
    for (const path of ["shared/add", "vaults/add"]) {
      await open(page, path);
      await shot(page, path.replace("/", "-"));
    }
  });
});
