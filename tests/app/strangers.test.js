// The launch link on a computer with several users.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { launch, program } from "./support.js";

const skip = (process.platform !== "linux" || process.getuid() !== 0) && "needs root on Linux";
const ROOT = 0;
const OWNER = 60001;
const STRANGER = 60002;

/** The status with which the app answers a user who opens `url`, by way of the address `host`. */
function statusFor(uid, url, host = "127.0.0.1") {
  const script = `
    process.setuid(${uid});
    const { host, port, pathname: path } = new URL(process.argv[1]);
    require("node:http").get({ host: "${host}", port, path, headers: { host } }, (answer) => {
      console.log(String(answer.statusCode));
      answer.destroy();
    });`;
  return Number(execFileSync(process.execPath, ["-e", script, url]));
}

function emptyFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "app-users-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  chmodSync(folder, 0o777);
  return folder;
}

/** Starts the app as its owner, and gives the link once a stand-in for the browser has it. */
async function linkOfBrowser(t) {
  const folder = emptyFolder(t);
  // The checkout may be closed to other users.
  const copy = join(folder, "tool");
  copyFileSync(program, copy);
  const browser = join(folder, "browser");
  writeFileSync(browser, '#!/bin/sh\necho "$1" >link.new && mv link.new link\n', { mode: 0o755 });
  const env = {
    PATH: "/usr/bin:/bin",
    BROWSER: browser,
    CKB_SPHINCS_HOME: join(folder, "home"),
    CKB_SPHINCS_ENDPOINTS: "",
  };
  const child = spawn(copy, ["app"], { cwd: folder, env, uid: OWNER, gid: OWNER });
  t.after(() => child.kill());
  const link = join(folder, "link");
  while (!existsSync(link)) {
    assert.equal(child.exitCode, null, "the app has stopped");
    await setTimeout(20);
  }
  return readFileSync(link, "utf8").trim();
}

test("a link that the browser was given lets in only its user", { skip }, async (t) => {
  const url = await linkOfBrowser(t);
  assert.equal(statusFor(STRANGER, url), 403);
  assert.equal(statusFor(OWNER, url), 200);
  assert.equal(statusFor(OWNER, url), 403);
});

const noIpv6 = !existsSync("/proc/net/tcp6") && "needs IPv6";

test("a stranger is known on an IPv6 socket too", { skip: skip || noIpv6 }, async (t) => {
  const url = await linkOfBrowser(t);
  assert.equal(statusFor(STRANGER, url, "::ffff:127.0.0.1"), 403);
  assert.equal(statusFor(OWNER, url, "::ffff:127.0.0.1"), 200);
});

test("root can relay for the user's browser", { skip }, async (t) => {
  assert.equal(statusFor(ROOT, await linkOfBrowser(t)), 200);
});

test("a link that was only printed works for whoever is given it", { skip }, async (t) => {
  const { url } = await launch(t, emptyFolder(t), []);
  assert.equal(statusFor(STRANGER, url), 200);
});
