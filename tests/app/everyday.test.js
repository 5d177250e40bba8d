// Every day's jobs, on the demo or on a real node.

/* global document, getComputedStyle -- `evaluate` runs its function in the page. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { startRelay } from "../bindings/js/on-chain/relay.js";
import { addKeyFile, done } from "./steps.js";
import {
  enter,
  launch,
  node,
  open,
  press,
  program,
  ready,
  says,
  shot,
  startApp,
} from "./support.js";

const NAME = "Sample key 1";
const PASSPHRASE = "demo";
const UNLOCK = { [`Passphrase of ${NAME}`]: PASSPHRASE };
/** Default addresses whose args are 20 times the byte 7, and the byte 8. */
const ALICE =
  "ckt1qzda0cr08m85hc8jlnfp3zer7xulejywt49kt2rr0vthywaa50xwsqg8qurswpc8qurswpc8qurswpc8qurswpctcrf0y";
const BOB =
  "ckt1qzda0cr08m85hc8jlnfp3zer7xulejywt49kt2rr0vthywaa50xwsqggpqyqszqgpqyqszqgpqyqszqgpqyqszqm0ezdn";

/** Either way, the key has 50,000 CKB and 250 DEMO. */
async function addKey(page) {
  await open(page, "accounts/file");
  await shot(page, "key-file");
  if (node) {
    await addKeyFile(page, join(node.folder, "key.json"), PASSPHRASE, NAME);
  } else {
    await open(page, "demo");
    await press(page, "Add a sample key");
  }
}

async function review(page, to, amount) {
  await open(page, "pay");
  await press(page, "Review", { To: to, Amount: amount });
}

/** How many payments of this many CKB the history has. */
async function timesPaid(page, amount) {
  await open(page, "history");
  return page.locator("summary", { hasText: `−${amount}.000` }).count();
}

test("every day", async (t) => {
  const relay = node && (await startRelay(t, node.url));
  const flags = node ? ["--ckb-rpc", relay.url] : ["--demo"];
  const app = await startApp(t, flags, { permissions: ["clipboard-read", "clipboard-write"] });
  const { page, context } = app;
  await addKey(page);

  await t.test("shows the balance, and an address to copy", async () => {
    await says(page, "250 DEMO");
    await press(page, "Receive");
    await shot(page, "receive");
    await page.getByRole("button", { name: "Copy" }).click();
    await says(page, "Copied");
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(copied, await page.textContent("#address code"));
    assert.match(copied, /^ckt1\w{90,}$/);
  });

  await t.test("pays a contact, after a wrong amount and a wrong passphrase", async () => {
    await press(page, "Contacts");
    await press(page, "Add the contact", { Name: "Alice", Address: ALICE });
    await shot(page, "contacts");
    await press(page, "Pay Alice");
    await shot(page, "pay");
    await press(page, "Review", { Amount: "5", "Note (optional)": "Rent for May" });
    assert.match(await page.textContent("#amount-error"), /less than 61 CKB/);
    assert.equal(await page.evaluate(() => document.activeElement.id), "amount");
    await shot(page, "pay-error");
    await press(page, "Review", { Amount: "12500" });
    await shot(page, "review");
    await press(page, "Confirm and pay", { [`Passphrase of ${NAME}`]: "not my passphrase" });
    assert.equal(await page.textContent("#passphrase-error"), "Wrong passphrase.");
    assert.equal(await page.inputValue("#passphrase"), "");
    await press(page, "Confirm and pay", UNLOCK);
    await done(page);
    await shot(page, "payment");
    assert.doesNotMatch(app.urls.join() + app.log, /passphrase/);
  });

  await t.test("pays a token by keyboard alone", async () => {
    await open(page, "");
    const tabTo = async (selector) => {
      const isThere = () => page.evaluate((it) => document.activeElement.matches(it), selector);
      for (let presses = 0; !(await isThere()); presses++) {
        assert.ok(presses < 40, `no tab reaches ${selector}`);
        await page.keyboard.press("Tab");
      }
      const outline = () => getComputedStyle(document.activeElement).outlineStyle;
      assert.equal(await page.evaluate(outline), "solid");
    };
    const pressEnter = async () => {
      await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
      await ready(page);
    };
    await tabTo('nav a[href="pay"]');
    await pressEnter();
    await tabTo("#to");
    await page.keyboard.type("alice");
    await tabTo("#asset");
    await page.keyboard.press("ArrowDown");
    await tabTo("#amount");
    await page.keyboard.type("25.5");
    await pressEnter();
    await says(page, "25.5 DEMO");
    await tabTo("#passphrase");
    await shot(page, "review-token");
    await page.keyboard.type(PASSPHRASE);
    await pressEnter();
    await done(page);
  });

  await t.test("pays a spreadsheet", async () => {
    await open(page, "pay/sheet");
    await shot(page, "pay-sheet");
    const buffer = Buffer.from(`Address,Amount,Memo\n${ALICE},700,<b>May</b>\n${BOB},300,\n`);
    await page.setInputFiles("#file", { name: "pay.csv", mimeType: "text/csv", buffer });
    await press(page, "Review");
    await says(page, "Note: <b>May</b>");
    await shot(page, "review-sheet");
    await press(page, "Confirm and pay", UNLOCK);
    await done(page);
  });

  await t.test("pays once for a double click, a reload, the back button and two tabs", async () => {
    await review(page, BOB, "111");
    const [sameReview, otherReview] = [await context.newPage(), await context.newPage()];
    await sameReview.goto(page.url());
    await otherReview.goto(page.url());
    await review(otherReview, BOB, "111");

    await page.fill("#passphrase", PASSPHRASE);
    await page.dblclick("text=Confirm and pay");
    await done(page);
    await page.reload();
    await done(page);
    await page.goBack();
    await done(page);
    await press(sameReview, "Confirm and pay", UNLOCK);
    await done(sameReview);
    await press(otherReview, "Confirm and pay", UNLOCK);
    await says(otherReview, "You confirmed the same payment");
    await shot(otherReview, "review-repeat");
    await Promise.all([sameReview.close(), otherReview.close()]);
    assert.equal(await timesPaid(page, 111), 1);
  });

  await t.test("shows the history, and exports it", async () => {
    await open(page, "history");
    await page.click("summary:has-text('Rent for May')");
    await shot(page, "history");
    await press(page, "Export");
    await shot(page, "export");
    await press(page, "Make the file");
    await shot(page, "export-ready");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.click("text=Save the"),
    ]);
    assert.match(readFileSync(await download.path(), "utf8"), /-12500\.00000000.*Rent for May/);
    await open(page, "");
    await says(page, "224.5 DEMO");
    await shot(page, "overview");
    await press(page, "Wallets");
    await shot(page, "wallets");
  });

  await t.test("gives a site on another port nothing", async () => {
    const base = await page.evaluate(() => document.baseURI);
    const seen = [];
    // This one even knows the path, and sets a cookie of the same name.
    const site = createServer((request, response) => {
      seen.push(request.headers.cookie);
      response.setHeader("content-type", "text/html");
      response.setHeader("set-cookie", "wallet=planted; Path=/");
      response.end(`<form method="post" action="${base}quit"><button>Go</button></form>`);
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    t.after(() => site.close().closeAllConnections());
    const other = await context.newPage();
    await other.goto(`http://127.0.0.1:${site.address().port}/`);
    assert.equal(seen[0], undefined);
    await press(other, "Go");
    await says(other, "start the app again");
    await shot(other, "locked");
    await other.close();
    await open(page, "");
    await says(page, "Ready to spend");
  });

  /** Kills the app while the node loses its payment, and finds that payment after the next start. */
  async function killWhilePaying(amount) {
    await review(page, BOB, amount);
    Object.assign(relay, { fault: "loses requests", sent: [] });
    await page.fill("#passphrase", PASSPHRASE);
    await page.click("text=Confirm and pay");
    await page.waitForURL(/payment/);
    while (relay.sent.length === 0) await sleep(50);
    await shot(page, "payment-sending");
    app.child.kill("SIGKILL");
    await page.getByText("The app has stopped").waitFor();
    await shot(page, "stopped");
    relay.fault = undefined;

    Object.assign(app, await launch(t, app.home, flags));
    await enter(page, app.url);
    await shot(page, "overview-after-kill");
    await page.click("text=Payment to ckt1");
    await says(page, "Sending it again is safe");
  }
  const onNode = { skip: !node && "the demo keeps nothing" };

  await t.test("pays once through a kill", onNode, async () => {
    await killWhilePaying("222");
    await shot(page, "payment-lost");
    await press(page, "Send it again");
    await done(page);
    assert.equal(new Set(relay.sent).size, 1);
    assert.equal(await timesPaid(page, 222), 1);
  });

  await t.test("cancels a payment that a kill has left open", onNode, async () => {
    await killWhilePaying("333");
    await press(page, "Cancel the payment");
    await shot(page, "review-cancel");
    await press(page, "Cancel the payment", UNLOCK);
    await done(page, "Cancelled");
    assert.equal(await timesPaid(page, 333), 0);
  });

  await t.test("asks before it repeats a payment of the command line", onNode, async () => {
    const env = { CKB_SPHINCS_HOME: app.home, CKB_SPHINCS_ENDPOINTS: "" };
    const command = `transfer --key-file key.json --to ${BOB} --amount 444 --yes --ckb-rpc ${node.url}`;
    await promisify(execFile)(program, command.split(" "), { cwd: node.folder, env });
    await review(page, BOB, "444");
    await press(page, "Confirm and pay", UNLOCK);
    await says(page, "To pay twice, tick this box");
    assert.equal(await timesPaid(page, 444), 1);
  });

  await t.test("has a page for each dead end", async () => {
    for (const [path, name, words] of [
      ["sheet", "sheet", "CKB backup sheet"],
      ["start", "network-fixed", "It was fixed when the app was started"],
      ["nowhere", "no-such-page", "There is no such page"],
      ["review/00", "expired", "This page has expired"],
      ["shared/00", "trouble", "no longer here"],
    ]) {
      await open(page, path);
      await says(page, words);
      await shot(page, name);
    }
  });

  await t.test("quits", async () => {
    await press(page, "Quit");
    await says(page, "You can close this tab");
    await shot(page, "quit");
  });
});
