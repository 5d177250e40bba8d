// The examples, on a real node. The page runs in headless Chromium.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ccc } from "@ckb-ccc/core";
import { SecretKey } from "ckb-sphincs";
import { chromium } from "playwright-core";
import { build, preview } from "vite";

import { chain, clientOf, fund, newLock, onChain, settled } from "./chain.js";
import { run, scratch } from "../support.js";

function newPayee() {
  const [client, lock] = [clientOf(chain), newLock()];
  const address = ccc.Address.fromScript(lock, client).toString();
  return { address, balance: () => client.getBalance([lock]) };
}

async function fundAddress(address) {
  await fund(1000, (await ccc.Address.fromString(address, clientOf(chain))).script);
}

function code() {
  const { codeHash, cellDep } = chain.code["all-in-one"];
  return [codeHash, `${cellDep.outPoint.txHash}:${cellDep.outPoint.index}`];
}

test("send.js shows an address, and pays from it", onChain, async () => {
  const file = join(scratch(), "key.json");
  writeFileSync(
    file,
    await (await SecretKey.generate({ set: "slh-dsa-sha2-128f" })).toKeyFile("x"),
  );
  const send = (...args) =>
    run("node", ["examples/send.js", chain.url, ...code(), file, ...args], {
      CKB_SPHINCS_PASSPHRASE: "x",
    });
  await fundAddress(send().match(/^(ckt1\w+) holds 0 CKB/)[1]);
  const payee = newPayee();
  await settled(chain.url, send(payee.address, "100.5").match(/sent (0x\w+)/)[1]);
  assert.equal(await payee.balance(), ccc.fixedPointFrom("100.5"));
});

test("the page makes a key, restores it, and sends", onChain, async (t) => {
  const config = { root: "examples/page", logLevel: "error" };
  await build(config);
  const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  const executablePath = run("sh", ["-c", "command -v chromium"]).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  const press = async (button) => {
    await page.click(button);
    await page.waitForSelector("fieldset:enabled");
    return page.textContent("#status");
  };
  const open = async () => {
    await page.goto(server.resolvedUrls.local[0]);
    const [codeHash, codeCell] = code();
    await page.fill("#url", chain.url);
    await page.fill("#code-hash", codeHash);
    await page.fill("#code-cell", codeCell);
  };

  await open();
  assert.match(await press("#make"), /Write the phrase down/);
  const [phrase, address] = [await page.inputValue("#phrase"), await page.textContent("#address")];
  await fundAddress(address);

  await open();
  await page.fill("#phrase", "<b>not</b> a phrase");
  assert.match(await press("#restore"), /words/);
  await page.fill("#phrase", phrase);
  await press("#restore");
  assert.equal(await page.textContent("#address"), address);
  assert.equal(await page.textContent("#balance"), "1000 CKB");
  assert.equal(page.workers().length, 1);

  const payee = newPayee();
  await page.fill("#to", payee.address);
  await page.fill("#amount", "250");
  const status = await press("#send");
  assert.match(status, /^Sent 0x/);
  await settled(chain.url, status.slice(5));
  assert.equal(await payee.balance(), ccc.fixedPointFrom(250));
  await press("#refresh");
  assert.match(await page.textContent("#balance"), /^749\.999\d+ CKB$/);
});
