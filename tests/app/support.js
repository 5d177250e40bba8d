// Starts the app, and uses it in headless Chromium.

/* global document, innerWidth -- `evaluate` runs its function in the page. */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
export const program = process.env.SPHINCS_TOOL ?? join(target, "debug/ckb-sphincs-tools");
const WIDE = { width: 1100, height: 720 };
const NARROW = { width: 360, height: 720 };

/** The URL of a real dev node and a folder with its files, where a test of the tool has set one up. */
export const node = process.env.APP_NODE && JSON.parse(process.env.APP_NODE);
const screenshots = join(repository, "build/app-screenshots", node ? "node" : "");

/** Starts the program, and gives its link. It can reach no node but those that it is given. */
export async function launch(t, home, flags, endpoints = "") {
  const env = { ...process.env, CKB_SPHINCS_HOME: home, CKB_SPHINCS_ENDPOINTS: endpoints };
  delete env.CKB_SPHINCS_RPC;
  const child = spawn(program, ["app", "--no-open", ...flags], { env });
  t.after(() => child.kill());
  const app = { child, home, log: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (it) => (app.log += it));
  const lines = createInterface(child.stdout);
  [app.url] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  assert.ok(app.url, app.log);
  return app;
}

/**
 * Starts the app on an empty home folder, and opens it. The test fails if any page has an error, is
 * stopped by its content security policy, or asks another host for anything.
 */
export async function startApp(t, flags, { endpoints, ...options } = {}) {
  const home = mkdtempSync(join(tmpdir(), "app-home-"));
  const app = await launch(t, home, flags, endpoints);
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  const context = await browser.newContext({ viewport: WIDE, timezoneId: "UTC", ...options });
  context.setDefaultTimeout(120_000);
  const faults = [];
  context.on("weberror", (it) => faults.push(it.error().message));
  context.on(
    "console",
    (it) => /Content.Security.Policy/i.test(it.text()) && faults.push(it.text()),
  );
  app.urls = [];
  context.on("request", (it) => app.urls.push(it.url()));
  t.after(async () => {
    await browser.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    const foreign = app.urls.filter((it) => !it.startsWith("http://127.0.0.1:"));
    assert.deepEqual([...faults, ...foreign], []);
  });
  const page = await context.newPage();
  await enter(page, app.url);
  return Object.assign(app, { context, page });
}

export async function enter(page, url) {
  await page.goto(url);
  await page.waitForURL((it) => !it.pathname.startsWith("/open/"));
  await ready(page);
}

/** Waits until the page shows no progress. */
export async function ready(page) {
  await page.waitForSelector('body:not([data-poll="busy"])');
  await page.waitForLoadState();
}

/** Opens one of the app's paths. */
export async function open(page, path) {
  await page.goto((await page.evaluate(() => document.baseURI)) + path);
  await ready(page);
}

/** Fills in fields by their labels, presses a button or a link, and waits for the next page. */
export async function press(page, name, fields = {}) {
  for (const [label, value] of Object.entries(fields)) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  const named = (role) => page.getByRole(role, { name, exact: true });
  await Promise.all([page.waitForEvent("load"), named("button").or(named("link")).last().click()]);
  await ready(page);
}

/** Waits until the page says this. */
export async function says(page, words) {
  await page.locator("main").getByText(words).filter({ visible: true }).first().waitFor();
}

/**
 * Saves pictures of the page: wide and light, and narrow and dark. It fails if the page scrolls
 * sideways, has a field with no label, or shows a word that only a programmer knows.
 */
export async function shot(page, name, { allowsJargon = false } = {}) {
  await page.evaluate(() => document.documentElement.scrollTo(0, 0));
  const words = await page.innerText("body");
  if (!allowsJargon) assert.doesNotMatch(words, /\b(cells?|witness(es)?|cycles|shannons?)\b/i);
  const unlabelled = await page.$$eval("input:not([type=hidden]), select, textarea", (fields) =>
    fields.filter((it) => it.labels.length === 0).map((it) => it.name),
  );
  assert.deepEqual(unlabelled, []);
  for (const [suffix, size, colorScheme] of [
    ["-narrow", NARROW, "dark"],
    ["", WIDE, "light"],
  ]) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const path = join(screenshots, `${name}${suffix}.png`);
    // Hiding the caret would take an inline style.
    await page.screenshot({ path, fullPage: true, caret: "initial" });
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    assert.ok(overflow <= 0, `${name}${suffix} is ${overflow} pixels too wide`);
  }
}
