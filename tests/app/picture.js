// Takes the README's picture: the demo's plan for its sample wallet.

import { test } from "node:test";

import { STRONG, makeKey } from "./steps.js";
import { open, press, startApp } from "./support.js";

test("the README's picture", async (t) => {
  const { page } = await startApp(t, ["--demo"], { viewport: { width: 1060, height: 870 } });
  await makeKey(page);
  await open(page, "get-safe");
  await press(page, "Use the sample wallet");
  const passwords = { "Password of the old wallet": "demo", "Passphrase of My wallet": STRONG };
  await press(page, "Find my funds", passwords);
  await page.screenshot({ path: process.argv[2], caret: "initial" });
});
