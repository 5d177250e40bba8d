// A Neuron user's first visit and later ones, on the demo or on a real node.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { startRelay } from "../bindings/js/on-chain/relay.js";
import { STRONG, answers, done, skipOnNode } from "./steps.js";
import { node, open, press, says, shot, startApp } from "./support.js";

const KEYSTORE = fileURLToPath(
  new URL("../../crates/app/assets/sample-keystore.json", import.meta.url),
);
const UNLOCK = { "Passphrase of My wallet": STRONG };
const flags = node ? [] : ["--demo"];

/** Two relays before the dev node stand in for testnet's public servers. */
async function publicServers(t) {
  const body = JSON.stringify({ id: 1, jsonrpc: "2.0", method: "get_block_hash", params: ["0x0"] });
  const headers = { "content-type": "application/json" };
  const genesis = await (await fetch(node.url, { method: "POST", headers, body })).json();
  const [one, two] = [await startRelay(t, node.url), await startRelay(t, node.url)];
  return `testnet=${one.url} testnet=${two.url} testnet-genesis=${genesis.result}`;
}

async function chooseTestnet(page) {
  await shot(page, "start-network");
  await page.getByLabel("Testnet").check();
  await press(page, "Continue");
  await says(page, "No server has been contacted yet");
  await shot(page, "start-servers");
  await press(page, "Connect");
}

async function chooseOwnNode(page) {
  await press(page, "Wallets");
  await press(page, "Change the network");
  await page.getByLabel("My own node").check();
  await press(page, "Continue");
  await shot(page, "start-node");
  await press(page, "Connect", { "The node's address": node.url });
}

async function choosePassphrase(page) {
  await press(page, "Save the key", { Passphrase: STRONG, "The same again": STRONG });
}

async function confirm(page, button, next) {
  await press(page, button, UNLOCK);
  await done(page);
  await press(page, next);
}

async function comeBack(page) {
  if (!node) return press(page, "Skip to that date");
  await skipOnNode();
  await open(page, "get-safe");
}

test("a Neuron user gets safe", async (t) => {
  const app = await startApp(t, flags, { endpoints: node && (await publicServers(t)) });
  const { page } = app;

  if (node) await chooseTestnet(page);
  await shot(page, "start-key");
  await press(page, "Make a new key");
  const words = await page.locator(".phrase li").allTextContents();
  assert.equal(words.length, 36);
  await shot(page, "start-phrase", { allowsJargon: true });
  await press(page, "I have written them down");
  const asked = await answers(page, words);
  await press(page, "Check", { ...asked, [Object.keys(asked)[1]]: "qqq" });
  await says(page, "That is not the word");
  await shot(page, "start-prove");
  await press(page, "Check", asked);
  await shot(page, "start-passphrase");
  await choosePassphrase(page);
  await shot(page, "start-sheet");
  await page.emulateMedia({ media: "print" });
  assert.ok(await page.locator(".sheet").isVisible());
  assert.ok(await page.getByRole("button", { name: "Print" }).isHidden());
  await page.emulateMedia({ media: "screen" });

  await press(page, "Continue");
  await shot(page, "safe-introduction");
  await press(page, "Its 12 to 24 words");
  await shot(page, "safe-phrase", { allowsJargon: true });
  await press(page, "Back");
  await press(page, "Its keystore file");
  await shot(page, "safe-keystore");
  await page.setInputFiles("#keystore", KEYSTORE);
  await press(page, "Continue");
  await shot(page, "safe-password");
  await press(page, "Find my funds", { "Password of the old wallet": "demo", ...UNLOCK });
  if (node) {
    await press(page, "Install it for ever");
    await shot(page, "safe-install-for-ever");
    await confirm(page, "Install it", "Move your funds");
  }

  await says(page, "10,000 CKB is in the Nervos DAO");
  await shot(page, "safe-plan");
  await press(page, "Try a small amount first");
  await shot(page, "safe-trial");
  await press(page, "Review");
  await shot(page, "safe-trial-review");
  await confirm(page, "Move it", "Move the rest");
  await says(page, "already holds 200 CKB");
  await shot(page, "safe-plan-after-trial");
  // A dev chain's two days for a request pass in seconds.
  if (node) await page.getByText("I would rather come back only once").click();
  await press(page, node ? "Start the withdrawal now" : "Move it all");
  await shot(page, "safe-all-review");
  await confirm(page, "Move it", "See what is left");
  await says(page, "The rest has to wait");
  await shot(page, "safe-waiting");
  await press(page, "Overview");
  await says(page, "is still in your old wallet");
  await shot(page, "safe-reminder");
  await press(page, "Get safe");

  if (!node) {
    await comeBack(page);
    await shot(page, "safe-request");
    await press(page, "Move it all");
    await confirm(page, "Move it", "See what is left");
  }
  await says(page, "It is being withdrawn");
  await comeBack(page);
  await shot(page, "safe-claim");
  await press(page, "Move it all");
  await confirm(page, "Move it", "See what is left");
  await says(page, "Nothing is left to move");
  await shot(page, "safe-done");

  if (node) await chooseOwnNode(page);
  await press(page, "Overview");
  const total = await page.textContent("#total");
  await open(page, "start/restore");
  await shot(page, "start-restore");
  await press(page, "Find my funds", { "Recovery phrase": words.slice(1).join(" ") });
  await shot(page, "start-restore-error");
  await page.getByText("For experts").click();
  await page.getByLabel("Parameter set").selectOption("slh-dsa-sha2-256f");
  await press(page, "Find my funds", { "Recovery phrase": words.join(" ") });
  await shot(page, "start-search-failed");
  await press(page, "Type another phrase");
  await press(page, "Find my funds", {
    "Recovery phrase": words.with(6, `${words[6]}xq`).join(" "),
  });
  await says(page, "Word 7 is mistyped");
  await shot(page, "start-typo", { allowsJargon: true });
  await press(page, "Continue", { "Word 7": words[6] });
  await says(page, `Found ${total}`);
  await shot(page, "start-found");
  await choosePassphrase(page);
  assert.equal(await page.textContent("#total"), total);

  const seen = decodeURIComponent(app.urls.join()) + app.log;
  for (const secret of [STRONG.split(" ")[1], words.slice(0, 2).join(" ")]) {
    assert.ok(!seen.replaceAll("+", " ").includes(secret));
  }
  if (node) {
    const [file] = readdirSync(join(app.home, "app/accounts")).filter((it) => it.endsWith(".json"));
    writeFileSync(
      join(node.folder, "key.json"),
      readFileSync(join(app.home, "app/accounts", file)),
    );
  } else {
    await open(page, "demo");
    await shot(page, "demo");
    assert.deepEqual(readdirSync(app.home), []);
  }
});
