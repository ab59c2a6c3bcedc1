// Keeps each [data-live] region current. A hint only says "look again": the page is then
// fetched whole, so a page that missed any number of hints catches up with one request.
import { morph } from "./morph.js";
import { localiseTimes } from "./times.js";

const SILENCE_MS = 25_000;
const SIGNED_OUT = 4401;
let lastEvent = null;
let stale = false;
let fetching = false;

export async function refresh() {
  stale = true;
  if (fetching) return;
  fetching = true;
  while (stale && !document.hidden) {
    stale = false;
    const started = performance.now();
    // After a failure the next pulse tries again.
    await update().catch(() => (lastEvent = null));
    // A busy plan must not keep a small server busy drawing it.
    const rest = Math.min(3000, Math.max(120, 2 * (performance.now() - started)));
    await new Promise((resume) => setTimeout(resume, rest));
  }
  fetching = false;
}

async function update() {
  const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(60_000) });
  if (response.redirected) return location.assign(response.url);
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  localiseTimes(fresh);
  announce("boss:refreshing");
  const focused = document.activeElement;
  for (const region of document.querySelectorAll("[data-live]")) {
    const copy = fresh.getElementById(region.id);
    if (!copy) continue;
    const hadFocus = region.contains(focused);
    morph(region, copy);
    htmx.process(region);
    if (hadFocus && !focused.isConnected) keepFocusIn(region);
  }
  document.title = fresh.title;
  announce("boss:refreshed");
}

// Or the next Tab would start again from the top of the page.
function keepFocusIn(region) {
  if (!region.hasAttribute("tabindex")) region.tabIndex = -1;
  region.focus({ preventScroll: true });
}

function announce(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}

export function connect(failures = 0) {
  const banner = document.getElementById("offline");
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/live`);
  let silence = setTimeout(lost, SILENCE_MS);

  function lost(event) {
    clearTimeout(silence);
    socket.onclose = socket.onmessage = null;
    socket.close();
    lastEvent = null;
    banner.hidden = event?.code === 1001 && failures === 0;
    // A refused socket looks like a server that is down. A request can tell them apart.
    if (event?.code === SIGNED_OUT || failures > 0) refresh();
    setTimeout(connect, Math.min(5000, 400 * 2 ** failures), failures + 1);
  }

  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(lost, SILENCE_MS);
    banner.hidden = true;
    failures = 0;
    hear(JSON.parse(data));
  };
}

function hear(hint) {
  if (hint.type === "events" || hint.type === "pulse") {
    if (hint.last !== lastEvent || document.querySelector("[data-poll]")) refresh();
    lastEvent = hint.last;
  } else if (hint.type === "refresh") refresh();
  else announce("boss:hint", hint);
}

document.addEventListener("visibilitychange", () => stale && refresh());
