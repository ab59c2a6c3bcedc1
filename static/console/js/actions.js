// What happens around every htmx request: dialogs, errors, toasts, and text kept until it is sent.
import { refresh } from "./live.js";
import { localiseTimes } from "./times.js";

const dialog = document.getElementById("dialog");
const toasts = document.getElementById("toasts");
const on = (name, listener) => document.addEventListener(name, listener);

const held = (field) => (field.type === "checkbox" ? "checked" : "value");

function notice(text, tone) {
  return Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
}

export function toast(text, tone = "good") {
  const shown = notice(text, `toast ${tone}`);
  toasts.replaceChildren(shown);
  setTimeout(() => shown.remove(), tone === "bad" ? 12_000 : 4000);
}

// A part of the page that loads by itself, such as a preview while the store is down.
function offerRetry(part, text) {
  const { retry } = toasts.dataset;
  const button = Object.assign(document.createElement("button"), { className: "button small", textContent: retry });
  button.addEventListener("click", () => htmx.trigger(part, "boss:reload"));
  part.replaceChildren(notice(text, "bad"), button);
}

function complain({ elt, target }, text, field) {
  const form = elt.closest("form");
  if (elt === target && elt.hasAttribute("data-keep")) return offerRetry(elt, text);
  if (!form || form.closest("[data-live]")) return toast(text, "bad");
  const shown = notice(text, "bad form-error");
  shown.setAttribute("role", "alert");
  form.insertBefore(shown, form.querySelector(":scope > footer"));
  shown.scrollIntoView({ block: "nearest" });
  const input = field && form.elements[field];
  if (input instanceof HTMLElement) {
    input.closest("details")?.setAttribute("open", "");
    input.setAttribute("aria-invalid", "true");
    input.focus();
  }
}

// The second half of a double click would be queued, or would hit the next task's Accept,
// which a refresh has just moved under the pointer.
on("htmx:confirm", (event) => {
  const repeated = event.detail.triggeringEvent?.detail > 1;
  if (repeated || event.target.classList.contains("htmx-request")) event.preventDefault();
});
on("htmx:beforeRequest", ({ detail }) => {
  const form = detail.elt.closest("form");
  form?.querySelector(".form-error")?.remove();
  form?.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
});
on("htmx:sendError", ({ detail }) => complain(detail, toasts.dataset.unreachable));
on("htmx:responseError", ({ detail }) => {
  const { xhr } = detail;
  if (xhr.getResponseHeader("X-Problem")) complain(detail, xhr.responseText, xhr.getResponseHeader("X-Field"));
  else if (xhr.status === 413) complain(detail, JSON.parse(xhr.responseText).detail);
  else complain(detail, xhr.status === 403 ? toasts.dataset.expired : toasts.dataset.broken);
  if (xhr.status === 409) refresh();
});
on("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname !== "/login") return;
  detail.shouldSwap = false;
  complain(detail.requestConfig, toasts.dataset.expired);
});
on("htmx:afterSwap", ({ target }) => {
  localiseTimes(target);
  recall(target);
  if (target !== dialog) return;
  if (dialog.open) dialog.querySelector("textarea, input, button")?.focus();
  else dialog.showModal();
});

// Read here, not from htmx's own event, which is lost if a refresh has already removed the button.
on("htmx:beforeSend", ({ detail: { xhr, elt } }) => {
  xhr.addEventListener("load", () => {
    const outcome = JSON.parse(xhr.getResponseHeader("HX-Trigger") ?? "{}")["boss:done"];
    if (outcome) finish(elt, outcome);
  });
});

function finish(source, { message, go }) {
  const form = source.closest("form");
  for (const each of form?.querySelectorAll("[data-remember]") ?? []) sessionStorage.removeItem(each.dataset.remember);
  form?.dispatchEvent(new CustomEvent("boss:sent"));
  if (dialog.contains(source)) dialog.close();
  if (go) {
    sessionStorage.setItem("toast", message);
    return location.assign(go);
  }
  if (message) toast(message);
  refresh();
}

// [data-remember] keeps its text through a reload, a closed dialog or a visit to another topic.
function recall(root) {
  for (const each of root.querySelectorAll("[data-remember]")) {
    const kept = sessionStorage.getItem(each.dataset.remember);
    if (kept) each[held(each)] = JSON.parse(kept);
  }
}
on("input", ({ target }) => {
  if (target.dataset.remember) sessionStorage.setItem(target.dataset.remember, JSON.stringify(target[held(target)]));
});

on("click", ({ target }) => {
  if (target.closest("[data-close]")) dialog.close();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
    else if (target.closest(".menu-body > :is(a, button)")) closeMenu(menu);
  }
});
on("change", ({ target }) => target.closest("form[data-auto-submit]")?.requestSubmit());
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

export function closeMenu(menu) {
  menu.open = false;
  menu.querySelector("summary").focus();
}

recall(document);
if (sessionStorage.getItem("toast")) toast(sessionStorage.getItem("toast"));
sessionStorage.removeItem("toast");
