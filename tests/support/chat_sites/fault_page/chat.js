// A chat page. Each word of its query string turns on one fault that real sites have.
// In an answer, "«…»" is reasoning, "⏸" drops the stop button, and "✂" stops for "continue".

const has = (fault) => new URLSearchParams(location.search).has(fault);
const [list, files, notice, send, stop, more, share] = [
  "list",
  "files",
  "notice",
  "send",
  "stop",
  "more",
  "share",
].map((id) => document.getElementById(id));
const make = (className, ...children) => {
  const element = Object.assign(document.createElement("div"), { className });
  element.append(...children);
  return element;
};

let composer = document.getElementById("composer");
let name = location.pathname.split("/c/")[1];
let messages = [];
let attached = "";
let rendererLoaded = false;

const draft = () => composer.value ?? composer.innerText;
const setDraft = (text) => (composer["value" in composer ? "value" : "textContent"] = text);

function bubble({ role, text }) {
  const thought = /«(.*?)(»|$)/s.exec(text);
  const body = make("body", text.replace(/«.*?(»|$)|⏸/gs, ""));
  if (has("late-renderer") && role === "assistant" && !rendererLoaded) {
    body.replaceChildren(text.slice(0, 5), make("skeleton"));
  }
  if (thought) body.prepend(make("thinking", thought[1]));
  const look = has("redesigned") ? { user: "mine", assistant: "theirs" }[role] : role;
  const message = make(has("same-style") ? "message" : `message ${look}`, body);
  if (role === "user" || !has("two-answers")) return message;
  return make("pair", message, make(message.className, make("body", "The other candidate.")));
}

function draw() {
  const shown = has("short-list") ? messages.slice(-3) : messages;
  // Nodes are reused by position, as in a virtual list.
  shown.map(bubble).forEach((fresh, index) => {
    const old = list.children[index];
    if (!old) list.append(fresh);
    else if (old.outerHTML !== fresh.outerHTML) {
      old.className = fresh.className;
      old.replaceChildren(...fresh.childNodes);
    }
  });
  if (has("history") || has("short-list")) localStorage.history = JSON.stringify(messages);
}

async function whenDrawable() {
  if (!has("throttled")) return;
  while (document.hidden) await new Promise((wake) => (document.onvisibilitychange = wake));
  await new Promise(requestAnimationFrame);
}

async function receive(response, answer) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let events = "";
  for (let read; !(read = await reader.read()).done;) {
    events += read.value;
    const text = [...events.matchAll(/^data: (.*)\n/gm)].map((m) => JSON.parse(m[1])).join("");
    await whenDrawable();
    [answer.text, answer.rest] = text.split("✂");
    if (text.includes("⏸")) stop.hidden = true;
    draw();
    if (has("reloads")) setTimeout(() => location.reload(), 1000);
  }
}

async function answerWith(request) {
  const answer = { role: "assistant", text: "" };
  stop.hidden = has("no-marker");
  const response = await request;
  if (response.ok) {
    messages.push(answer);
    if (has("last-message")) {
      setTimeout(() => Object.assign(notice, { hidden: false, textContent: "Limit reached." }), 50);
    }
    await receive(response, answer).catch(() => {});
  } else {
    const banner = make("error-box", (await response.json()).message);
    list.append(make("message assistant", make("body", banner)));
  }
  stop.hidden = true;
  if (has("late-renderer")) setTimeout(() => draw((rendererLoaded = true)), 800);
  more.hidden = !answer.rest;
  more.onclick = async () => {
    [more.hidden, stop.hidden] = [true, false];
    await new Promise((resolve) => setTimeout(resolve, 400));
    answer.text += answer.rest;
    draw();
    stop.hidden = true;
  };
}

async function submit() {
  if (has("dead-send")) return;
  const prompt = attached + draft();
  setDraft("");
  name = crypto.randomUUID().replaceAll("-", "");
  if (!has("no-address")) history.pushState(null, "", `/c/${name}${location.search}`);
  const title = Object.assign(document.createElement("a"), { textContent: prompt.slice(0, 200) });
  document.querySelector("nav").append(title);
  if (has("late-history"))
    messages = [
      { role: "user", text: "Old" },
      { role: "assistant", text: "Stale" },
    ];
  messages.push({ role: "user", text: prompt });
  draw();
  const seen = { clipboard: await navigator.clipboard.readText(), stored: localStorage.lastPrompt };
  localStorage.lastPrompt = prompt;
  await navigator.clipboard.writeText(prompt);
  const body = JSON.stringify({ prompt, ...seen, browser: navigator.userAgent });
  answerWith(fetch(`/api/chat/${name}`, { method: "POST", body }));
}

async function reopen() {
  const saved = await (await fetch(`/api/saved/${name}`)).json();
  messages = [{ role: "user", text: saved.prompt }];
  if (saved.state === "writing" && !has("stops-writing")) {
    return answerWith(fetch(`/api/follow/${name}`));
  }
  messages.push({ role: "assistant", text: saved.pieces.join("") });
  draw();
}

if (has("editor")) {
  const editor = Object.assign(make(""), { id: "composer", contentEditable: true });
  composer.replaceWith(editor);
  composer = editor;
  editor.onbeforeinput = (event) =>
    /^insert(Paragraph|LineBreak)/.test(event.inputType) && submit();
  editor.onpaste = (event) => {
    event.preventDefault();
    const text = event.clipboardData.getData("text/plain");
    if (!has("attaches") || text.length < 1000) return setDraft(text);
    attached = text;
    files.append(make("file", "Pasted text"));
  };
}
composer.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  submit();
};
if (has("truncates")) composer.oninput = () => setDraft(draft().slice(0, 1000));
if (has("draft")) setDraft("A leftover draft. ");
if (has("leaks")) window.ballast = new Uint8Array(60e6).fill(1);
if (has("challenge")) {
  composer.remove();
  Object.assign(notice, { hidden: false, textContent: "Verify you are human" });
}
if (has("redesigned")) [composer.id, send.id, stop.id] = ["ask-box", "go", "halt"];
if (has("history") || has("short-list")) messages = JSON.parse(localStorage.history ?? "[]");

send.onclick = submit;
stop.onclick = () => fetch(`/api/stop/${name}`, { method: "POST", keepalive: true });
share.onclick = () => {
  const site = has("foreign-link") ? "https://elsewhere.invalid" : location.origin;
  navigator.clipboard.writeText(`看看我的对话 ${site}/s/${name}。`);
};
if (name) reopen();
else draw();
