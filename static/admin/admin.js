// Comforts for the dashboard. Every page also works without them.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

let touched = false; // a form has input or is being sent, which leaving the page would lose

// The response, or null if the server is away. Such requests do not count as the user's activity.
async function ask(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { "x-background": "1" } }).catch(() => null);
  if (response?.status === 401 && !touched) location.reload();
  return response?.ok ? response : null;
}

async function followJob(box) {
  const step = box.querySelector("[role=status]");
  let job;
  while (!["done", "failed"].includes(job?.state)) {
    await pause(job === null ? 3 : 0.5);
    job = (await (await ask(box.dataset.job))?.json()) ?? null;
    if (!job) continue;
    box.querySelector("progress").value = job.progress;
    if (step.textContent !== job.step) step.textContent = job.step;
  }
  const then = job.state === "done" && box.dataset.then;
  if (!touched) return then ? location.assign(then) : location.reload();
  const link = make("a", { href: then || location.pathname + location.search, textContent: "Show the result" });
  step.replaceChildren(job.state === "done" ? "Done. " : "It did not finish. ", link);
}

async function keepFresh(box) {
  const wanted = document.getElementById("live");
  wanted.parentElement.hidden = false;
  for (;;) {
    await pause(Number(box.dataset.seconds ?? 10));
    if (!wanted.checked || document.hidden || box.contains(document.activeElement)) continue;
    const html = await (await ask(box.dataset.refresh))?.text();
    if (html) box.innerHTML = html;
  }
}

function checkWhileTyping(field) {
  let latest = 0;
  field.addEventListener("input", async () => {
    const turn = ++latest;
    await pause(0.3);
    if (turn !== latest) return;
    const body = new URLSearchParams({ csrf: field.form.elements.csrf.value, text: field.value });
    const html = await (await ask(field.dataset.check, { method: "POST", body }))?.text();
    if (html && turn === latest) document.getElementById(`${field.id}-check`).innerHTML = html;
  });
}

// data-when="name=a b" shows an element only while the form's field has one of these values.
function showWhatApplies() {
  for (const box of all("[data-when]")) {
    const [name, values] = box.dataset.when.split("=");
    const field = box.closest("form").elements[name];
    box.hidden = !values.split(" ").includes(field.value);
  }
}

function offerToReveal(field) {
  const button = make("button", {
    type: "button", className: "quiet small reveal", textContent: "Show password",
  });
  button.addEventListener("click", () => {
    field.type = field.type === "password" ? "text" : "password";
    button.textContent = field.type === "password" ? "Show password" : "Hide password";
  });
  field.parentElement.append(button);
}

async function copy(button) {
  const field = document.getElementById(button.dataset.copy);
  field.select();
  if (!navigator.clipboard) return; // plain HTTP has none; the text is selected for copying by hand
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
  await pause(2);
  button.textContent = "Copy";
}

// A browser gives no progress for a form's upload, so say at least that it is under way.
function showUploading(form) {
  if (form.querySelector(".uploading")) return;
  const note = make("p", {
    className: "notice info uploading", role: "status", textContent: "Uploading. Keep this page open.",
  });
  form.append(note);
}

// A second press would draw or create twice. It wakes again, since a download leaves the page in place.
async function restBriefly(button) {
  button.ariaDisabled = "true";
  await pause(5);
  button.ariaDisabled = null;
}

const noteActivity = () => fetch("/admin/active", { redirect: "manual" }).catch(() => null);

// An edited form is sent only into a live session, so that signing in again cannot lose what was typed.
async function sendIfSignedIn(form, button) {
  form.querySelector(".held")?.remove();
  const response = await noteActivity();
  if (response?.ok) {
    form.elements.csrf.value = (await response.json()).csrf;
    form.classList.remove("changed");
    return form.requestSubmit(button);
  }
  const note = make("p", { className: "notice warn held", role: "alert" });
  if (response?.type === "opaqueredirect") {
    const link = make("a", { href: "/admin", target: "_blank", textContent: "Sign in in a new tab" });
    note.append("Your session has ended. ", link, ", then save again here.");
  } else note.append("The server is out of reach, so nothing was saved. Try again in a moment.");
  form.querySelector(".savebar").append(note);
}

let lastActive = Date.now();

document.addEventListener("input", (event) => {
  touched ||= Boolean(event.target.form);
  event.target.closest("[data-guard]")?.classList.add("changed");
  if (Date.now() - lastActive > 120_000 && document.body.matches(".signed-in")) {
    lastActive = Date.now();
    noteActivity();
  }
});
document.addEventListener("change", showWhatApplies);
document.addEventListener("submit", (event) => {
  const form = event.target;
  const button = event.submitter ?? form;
  const question = button.dataset.confirm ?? form.dataset.confirm;
  if (button.ariaDisabled || (question && !confirm(question))) return event.preventDefault();
  touched = true;
  if (form.matches(".changed")) {
    event.preventDefault();
    return sendIfSignedIn(form, event.submitter);
  }
  if (form.method === "post") restBriefly(button);
  if (all("[type=file]", form).some((field) => field.files.length)) showUploading(form);
});
document.addEventListener("click", (event) => {
  if (event.target.dataset.copy) copy(event.target);
  for (const menu of all(".menu[open]")) menu.open = menu.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") for (const menu of all(".menu[open]")) menu.open = false;
});
addEventListener("beforeunload", (event) => document.querySelector(".changed") && event.preventDefault());

all("[data-job]").forEach(followJob);
all("[data-refresh]").forEach(keepFresh);
all("[data-check]").forEach(checkWhileTyping);
all("[autocomplete=new-password]").forEach(offerToReveal);
for (const link of all(".sidenav [aria-current]")) {
  link.parentElement.scrollLeft = link.offsetLeft - (link.parentElement.clientWidth - link.clientWidth) / 2;
}
for (const field of all("details [aria-invalid]")) field.closest("details").open = true;
showWhatApplies();
