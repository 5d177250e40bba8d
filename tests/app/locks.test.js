// The first user on a network, who has to install the locks. On the demo or on a real node.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { STRONG, addKeyFile, confirm, makeKey, tool, use } from "./steps.js";
import { node, open, press, says, shot, startApp } from "./support.js";

const OLD_WORDS = "priority keen among buzz trim image grief leader same casual bone humble";
const UNLOCK = { "Passphrase of My wallet": STRONG };
const SET = "slh-dsa-sha2-128s";

test("a network without the locks", async (t) => {
  const { page } = await startApp(t, node ? ["--ckb-rpc", node.url] : ["--demo"]);
  const folder = mkdtempSync(join(tmpdir(), "app-kid-"));
  t.after(() => rmSync(folder, { recursive: true }));
  if (!node) {
    await press(page, "Start without the locks");
    await shot(page, "start-without-locks");
  }
  await makeKey(page);

  await t.test("installs the lock for its user, and moves a wallet by its words", async () => {
    await open(page, "receive");
    await shot(page, "receive-without-lock");
    await press(page, "Install it in Get safe");
    await press(page, "Its 12 to 24 words");
    const lines = OLD_WORDS.split(" ").map((word, at) => `${at + 1}. ${word.toUpperCase()}`);
    await press(page, "Find my funds", { "The old wallet's phrase": lines.join("\n"), ...UNLOCK });
    await shot(page, "safe-install");
    await press(page, "Install it for myself");
    await shot(page, "safe-install-review");
    await confirm(page, "Install it", UNLOCK);
    await press(page, "Move your funds");
    await press(page, "Move it all");
    await confirm(page, "Move it", UNLOCK);
    if (node) {
      await press(page, "See what is left");
      await says(page, "Stays in the old wallet");
      await shot(page, "safe-stays");
    }
    await press(page, "Overview");
    await shot(page, "overview-own-lock");
    await press(page, "Set aside for the lock");
    await says(page, "it has to stay");
    await shot(page, "lock-needed");
  });

  await t.test("installs the lock for vaults, and keeps what was typed", async () => {
    tool(folder, `gen-key kid.json --set ${SET}`);
    await addKeyFile(page, join(folder, "kid.json"), STRONG, "Kid");
    await use(page, "My wallet");
    await open(page, "vaults/new");
    await press(page, "Make the vault", { "A name for this vault": "Family", Heir: "kid" });
    await shot(page, "vault-install");
    await press(page, "Install it for ever");
    await confirm(page, "Install it", UNLOCK);
    await press(page, "Continue");
    await press(page, "Make the vault");
    await says(page, "CKB vault: Family");
    await shot(page, "vault-empty");
  });

  await t.test("installs the lock for shared wallets, and keeps what was typed", async () => {
    await open(page, "shared/new");
    const kid = tool(folder, "public-key --key-file kid.json");
    await page.fill("#signers", `${await page.inputValue("#signers")}\n${kid}`);
    await press(page, "Make the wallet", { "A name for this wallet": "Club" });
    await shot(page, "shared-install");
    await press(page, "Install it for ever");
    await shot(page, "shared-install-review");
    await confirm(page, "Install it", UNLOCK);
    await press(page, "Continue");
    await press(page, "Make the wallet");
    await says(page, "2 of 2 must sign");
    await open(page, "get-safe");
    await shot(page, "safe-shared");
    await use(page, "My wallet");
  });

  await t.test("takes the CKB back once someone else has installed the lock", async () => {
    if (node) {
      const payer = `--prikey-file rich.key --ckb-rpc ${node.url} --yes`;
      tool(node.folder, `deploy --permanent --set ${SET} ${payer}`);
    } else {
      await open(page, "demo");
      await press(page, "Let someone else install them");
    }
    const spendable = async () => {
      await open(page, "");
      return parseFloat((await page.locator(".parts dd").first().innerText()).replace(",", ""));
    };
    const before = await spendable();
    await press(page, "Set aside for the lock");
    await shot(page, "lock-spare");
    await press(page, "Take it back");
    await shot(page, "lock-review");
    await confirm(page, "Confirm and take it back", UNLOCK);
    assert.equal(Math.round((await spendable()) - before), 45_489);
    assert.doesNotMatch(await page.innerText("main"), /Set aside/);
  });
});
