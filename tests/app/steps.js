// What a user does in several of the tests.

import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { node, open, press, program } from "./support.js";

/** That of keys which the command line makes, and of those which a real app must find strong. */
export const STRONG = "plum otter gravel lantern";

/** From the first page to the backup sheet. The key is called "My wallet". */
export async function makeKey(page) {
  await press(page, "Make a new key");
  const words = await page.locator(".phrase li").allTextContents();
  await press(page, "I have written them down");
  await press(page, "Check", await answers(page, words));
  await press(page, "Save the key", { Passphrase: STRONG, "The same again": STRONG });
}

/** The words that the page asks for, by their labels. */
export async function answers(page, words) {
  const labels = await page.locator("main label").allTextContents();
  return Object.fromEntries(labels.map((it) => [it, words[Number(it.split(" ")[1]) - 1]]));
}

export async function addKeyFile(page, path, passphrase, name) {
  await open(page, "accounts/file");
  await page.setInputFiles("#file", path);
  await press(page, "Add the key", {
    "Its passphrase": passphrase,
    "A name for this wallet": name,
  });
}

export async function use(page, name) {
  await open(page, "accounts");
  await press(page, `Use ${name}`);
}

export async function done(page, headline = "Done") {
  await page.getByRole("heading", { name: headline, exact: true }).waitFor();
}

export async function confirm(page, button, fields) {
  await press(page, button, fields);
  await done(page);
}

export async function save(page, link, path) {
  const click = page.getByRole("link", { name: link }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), click]);
  await download.saveAs(path);
}

/** Lets 30 days pass on a real node. The test that started it watches for this file. */
export async function skipOnNode() {
  const wish = join(node.folder, "skip");
  writeFileSync(wish, "");
  while (existsSync(wish)) await setTimeout(200);
}

/** Someone else runs the command line in this folder. They have no node, unless they name one. */
export function tool(folder, command) {
  const env = {
    CKB_SPHINCS_HOME: join(folder, "someone-else"),
    CKB_SPHINCS_ENDPOINTS: "",
    CKB_SPHINCS_PASSPHRASE: STRONG,
  };
  const options = { cwd: folder, env, encoding: "utf8", stdio: "pipe" };
  return execFileSync(program, command.split(" "), options).trim();
}
