// g then a letter goes to a workspace, / to the page's main field, and j and k along its rows.
import { closeMenu } from "./actions.js";

let previous = "";

function step(by) {
  const rows = [...document.querySelectorAll("main a.row")].filter((row) => row.checkVisibility());
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) return closeMenu(menu);
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.closest("dialog form")) {
    return target.closest("form").requestSubmit();
  }
  const typing = target.closest("input, textarea, select, dialog, canvas, [data-takes-keys]");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (previous === "g") document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.click();
  else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (key === "/") {
    event.preventDefault();
    document.querySelector("[data-main-field], main [type=search]")?.focus();
  }
  previous = key;
});
