// Conveniences only: every page works without this file.
/* global document, location, addEventListener, print, DOMParser */
"use strict";

const FOCUSABLE = "main :is(a, button, input, select, textarea, summary)";
const body = document.body;
let served = document.querySelector("main").innerHTML;
let isEdited = false;

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", style);
  }
}

/** Has a screen reader say this, unless it was the last thing said. */
function announce(text) {
  const status = document.getElementById("status");
  if (status.textContent !== text) status.textContent = text;
}

/** Takes over a newer copy of the page, and keeps the focus and what is unfolded. */
function adopt(page) {
  for (const part of ["header", "#banner"]) {
    const [old, next] = [document, page].map((it) => it.querySelector(part));
    const isInUse = old.contains(document.activeElement);
    if (!isInUse && old.innerHTML !== next.innerHTML) old.replaceWith(next);
  }
  const [main, next] = [document, page].map((it) => it.querySelector("main"));
  if (next.innerHTML === served || isEdited) return;
  served = next.innerHTML;
  const focus = [...document.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  const open = new Set([...main.querySelectorAll("details[open]")].map((it) => it.textContent));
  main.replaceChildren(...next.childNodes);
  document.title = page.title;
  body.className = page.body.className;
  showLocalTimes();
  for (const it of main.querySelectorAll("details")) it.open ||= open.has(it.textContent);
  (main.querySelector("[autofocus]") ?? document.querySelectorAll(FOCUSABLE)[focus])?.focus();
  announce((main.querySelector("[data-status]") ?? main.querySelector("h1")).textContent);
}

async function poll() {
  if (document.hidden && body.dataset.poll === "watch") return schedule();
  try {
    const response = await fetch(location.href);
    if (response.redirected || !response.ok) return location.replace(response.url);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    adopt(page);
    body.dataset.poll = page.body.dataset.poll ?? "";
    body.dataset.every = page.body.dataset.every ?? "";
    schedule();
  } catch {
    // It asks no more, as any program can take the port now.
    document.getElementById("offline").hidden = false;
    document.querySelector("main").inert = true;
    body.dataset.poll = "";
  }
}

function schedule() {
  if (body.dataset.every) setTimeout(poll, Number(body.dataset.every));
}

async function copy(button) {
  await navigator.clipboard.writeText(button.dataset.copy);
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  announce("Copied");
  setTimeout(() => (button.textContent = label), 1500);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-print]")) print();
});
document.addEventListener("input", () => (isEdited = true));

// A browser may keep a page in memory for its back button. No secret may come back with it.
addEventListener("pagehide", () => {
  for (const field of document.querySelectorAll("[data-secret]")) field.value = "";
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.querySelector("main").replaceChildren();
  location.reload();
});

showLocalTimes();
schedule();
