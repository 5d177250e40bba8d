// Takes the README's picture: the demo's plan for its sample wallet.

import { test } from "node:test";

import { open, press, startApp } from "./support.js";

test("the README's picture", async (t) => {
  const { page } = await startApp(t, ["--demo"], { viewport: { width: 1060, height: 870 } });
  await press(page, "Make a new key");
  const words = await page.locator(".phrase li").allTextContents();
  await press(page, "I have written them down");
  const labels = await page.locator("main label").allTextContents();
  const answers = labels.map((label) => [label, words[Number(label.split(" ")[1]) - 1]]);
  await press(page, "Check", Object.fromEntries(answers));
  await press(page, "Save the key", { Passphrase: "demo", "The same again": "demo" });
  await open(page, "get-safe");
  await press(page, "Use the sample wallet");
  const passwords = { "Password of the old wallet": "demo", "Passphrase of My wallet": "demo" };
  await press(page, "Find my funds", passwords);
  await page.screenshot({ path: process.argv[2], caret: "initial" });
});
