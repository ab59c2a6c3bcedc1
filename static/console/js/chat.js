// The Conversation page: its panes, and answers as they stream.
import "./composer.js";
import { refresh } from "./live.js";

const conversation = document.getElementById("conversation");
const messages = document.getElementById("messages");
const on = (name, listener) => document.addEventListener(name, listener);
// By element id and attempt: the text so far, as code points, which is how the server counts.
const streams = new Map();
let following = true;

function showPane(name) {
  conversation.dataset.pane = name;
  for (const tab of conversation.querySelectorAll("[data-show]")) tab.ariaPressed = tab.dataset.show === name;
  follow();
}

function follow() {
  if (following) messages.scrollTop = messages.scrollHeight;
}

// A refresh and the stream race each other. Whichever has come further wins.
function showStreams() {
  const open = new Set();
  for (const text of messages.querySelectorAll(".streaming")) {
    const key = `${text.parentElement.id} ${text.dataset.attempt}`;
    const shown = [...text.textContent];
    if (streams.get(key)?.length > shown.length) text.textContent = streams.get(key).join("");
    else streams.set(key, shown);
    open.add(key);
  }
  follow();
  return open;
}

function hear({ detail: hint }) {
  if (hint.type !== "text" || !location.pathname.endsWith(hint.topic)) return;
  const key = `message-${hint.message} ${hint.attempt}`;
  const known = streams.get(key) ?? [];
  if (hint.offset > known.length) return refresh();
  streams.set(key, [...known.slice(0, hint.offset), ...hint.text]);
  showStreams();
}

if (conversation) {
  messages.addEventListener("scroll", () => {
    following = messages.scrollHeight - messages.scrollTop - messages.clientHeight < 60;
  });
  on("boss:hint", hear);
  on("boss:refreshed", () => {
    const open = showStreams();
    for (const key of streams.keys()) if (!open.has(key) && document.getElementById(key.split(" ")[0])) streams.delete(key);
  });
  document.getElementById("composer").addEventListener("boss:sent", ({ target }) => {
    following = true;
    if (target.dataset.sentAs === "goal") showPane("result");
    if (location.search) history.replaceState(null, "", location.pathname);
  });
  on("click", (event) => {
    const tab = event.target.closest("[data-show]");
    if (tab) showPane(tab.dataset.show);
    // The next topic may take a moment to load, and nothing of this one may be acted on meanwhile.
    const leaving = event.target.closest("#topic-list a") && !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (leaving) conversation.classList.add("leaving");
  });
  addEventListener("pageshow", () => conversation.classList.remove("leaving"));
  showPane(conversation.dataset.pane);
  showStreams();
}
