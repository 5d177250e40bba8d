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
import { startRelay } from "./relay.js";
import { run, scratch } from "../support.js";

const addressOf = (lock) => ccc.Address.fromScript(lock, clientOf(chain)).toString();

function newPayee() {
  const lock = newLock();
  const balance = async () => ccc.fixedPointToString(await clientOf(chain).getBalance([lock]));
  return { address: addressOf(lock), balance };
}

async function fundAddress(address) {
  await fund(1000, (await ccc.Address.fromString(address, clientOf(chain))).script);
}

test("send.js shows an address, and pays from it", onChain, async () => {
  const file = join(scratch(), "key.json");
  writeFileSync(
    file,
    await (await SecretKey.generate({ set: "slh-dsa-sha2-128f" })).toKeyFile("x"),
  );
  const send = (...args) =>
    run("node", ["examples/send.js", chain.url, file, ...args], { CKB_SPHINCS_PASSPHRASE: "x" });
  await fundAddress(send().match(/^(ckt1\w+) holds 0 CKB/)[1]);
  const payee = newPayee();
  await settled(chain.url, send(payee.address, "100.5").match(/sent (0x\w+)/)[1]);
  assert.equal(await payee.balance(), "100.5");
});

async function openBrowser(t) {
  const config = { root: "examples/page", logLevel: "error" };
  await build(config);
  const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  const executablePath = run("sh", ["-c", "command -v chromium"]).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  await page.goto(server.resolvedUrls.local[0]);
  return page;
}

test("the page", onChain, async (t) => {
  const [page, relay] = await Promise.all([openBrowser(t), startRelay(t, chain.url)]);
  const press = async (button, fields = {}) => {
    for (const [id, value] of Object.entries(fields)) await page.fill(`#${id}`, value);
    await page.click(button);
    await page.waitForSelector("fieldset:enabled");
    return page.textContent("#status");
  };
  const paid = (status) => settled(chain.url, status.match(/^Sent (0x\w+)$/)[1]);
  const start = async () => {
    await page.reload();
    await page.selectOption("#set", "slh-dsa-sha2-128f");
  };
  const restore = async () => {
    await start();
    await press("#restore", { url: relay.url, phrase });
  };
  let phrase;

  await t.test("makes a key, and restores it", async () => {
    await start();
    assert.match(await press("#make", { url: relay.url }), /Write the phrase down/);
    phrase = await page.inputValue("#phrase");
    const address = await page.textContent("#address");
    await fundAddress(address);

    assert.match(await press("#restore", { phrase: "<b>not</b> a phrase" }), /words/);
    await restore();
    assert.equal(await page.textContent("#address"), address);
    assert.equal(await page.textContent("#balance"), "1000 CKB");
    assert.equal(page.workers().length, 1);
  });

  await t.test("refuses an unspendable address and an impossible amount", async () => {
    const ours = { ...chain.code["all-in-one"], args: new Uint8Array(32) };
    for (const [to, amount, says] of [
      [addressOf({ ...ours, hashType: "data" }), "100", /refused: .* hash type data, not data1/],
      [addressOf({ ...ours, args: "0x01" }), "100", /refused: .* bytes of args/],
      [
        addressOf({ ...ours, codeHash: ccc.hashCkb("0x") }),
        "100",
        /refused: its lock is not known/,
      ],
      [newPayee().address.slice(0, -1), "100", /Not a CKB address/],
      [newPayee().address, "60", /at least 61 CKB/],
      [newPayee().address, "5000", /Send less/],
    ]) {
      assert.match(await press("#send", { to, amount }), says);
    }
    assert.deepEqual(relay.sent, []);
  });

  await t.test("shows no address and pays nothing with a wrong code cell", async () => {
    const { txHash, index } = chain.code.token.cellDep.outPoint;
    for (const [cell, says] of [
      [`${txHash}:${index}`, /does not hold the code .* Correct the code cell/],
      [`${txHash}:99`, /has no cell .* Correct the code cell/],
      [txHash, /Write the code cell as/],
    ]) {
      assert.match(await press("#refresh", { "code-cell": cell }), says);
      assert.equal(await page.textContent("#address"), "");
      assert.match(await press("#send", { to: newPayee().address, amount: "100" }), says);
    }
    await page.fill("#code-cell", "");
    assert.deepEqual(relay.sent, []);
  });

  await t.test("says that the node is down, and pays once it is back", async () => {
    const payee = newPayee();
    relay.fault = "down";
    assert.match(await press("#refresh"), /node did not answer.* Check its address/);
    const status = await press("#send", { to: payee.address, amount: "100 CKB" });
    assert.match(status, /node did not answer.* Check its address/);
    relay.fault = undefined;
    await paid(await press("#send"));
    assert.equal(await payee.balance(), "100");
  });

  await t.test("pays once after a lost reply and a reload, with no key", async () => {
    for (const fault of ["loses replies", "loses requests"]) {
      const payee = newPayee();
      const fields = { to: payee.address, amount: "100" };
      Object.assign(relay, { fault, sent: [] });
      assert.match(await press("#send", fields), /may have been sent. Press “Send it again”/);
      const hash = (await page.textContent("#open-payment")).match(/0x\w{64}/)[0];
      if (fault === "loses replies") await settled(chain.url, hash);
      await restore();
      assert.match(await press("#send", fields), /still open/);

      await page.reload();
      relay.fault = "down";
      assert.match(await press("#resend"), /node did not answer/);
      relay.fault = undefined;
      assert.equal(await paid(await press("#resend")), hash);
      assert.equal(new Set(relay.sent).size, 1);
      assert.equal(await payee.balance(), "100");
      assert.equal(await page.isVisible("#open"), false);
      await restore();
    }
  });

  await t.test("pays once for a double click, quick or slow", async () => {
    const payee = newPayee();
    relay.sent = [];
    await page.fill("#to", payee.address);
    await page.fill("#amount", "100");
    await page.dblclick("#send");
    await page.waitForSelector("fieldset:enabled");
    await paid(await page.textContent("#status"));
    assert.match(await press("#send"), /has been sent. For another one/);
    assert.equal(relay.sent.length, 1);
    assert.equal(await payee.balance(), "100");
    await press("#refresh");
    assert.match(await page.textContent("#balance"), /^599\.999\d+ CKB$/);
  });
});
