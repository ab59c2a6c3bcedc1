// The live sign-in view. Frames are pictures, so nothing of the site runs here.
const screen = document.getElementById("screen");
const note = document.getElementById("screen-note");
const pane = screen.querySelector(".screen-pane");
const picture = pane.querySelector("img");
// Keys, pastes and an input method all need a real text field to arrive in.
const keys = pane.querySelector("textarea");

const BUTTONS = ["left", "middle", "right"];
const MODIFIERS = ["Control", "Shift", "Alt", "Meta"];
const NOT_KEYS = [...MODIFIERS, "AltGraph", "CapsLock", "Dead", "Process", "Unidentified"];
const MOVE_MS = 40;
let socket, frame, pressed, touched;
let moved = 0;

function tell(text, closed = false) {
  note.hidden = false;
  pane.hidden = true;
  note.querySelector("p").textContent = text;
  note.querySelector("button").hidden = !closed;
}

function open() {
  let reason = "";
  tell(screen.dataset.opening);
  const address = `${screen.dataset.socket}?language=${document.documentElement.lang}`;
  socket = new WebSocket(location.origin.replace(/^http/, "ws") + address);
  socket.onclose = () => tell(reason || screen.dataset.closed, true);
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (event.type === "frame") draw(event);
    else if (event.type === "waiting") tell(screen.dataset.waiting);
    else if (event.type === "closed") reason = event.reason;
  };
}

function draw(event) {
  frame = event;
  picture.src = `data:image/jpeg;base64,${frame.jpeg}`;
  document.getElementById("screen-address").textContent = frame.url;
  note.hidden = true;
  pane.hidden = false;
}

function send(event) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(event));
}

function point({ clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  return { x: ((clientX - box.x) * frame.width) / box.width, y: ((clientY - box.y) * frame.height) / box.height };
}

function mouse(action, event) {
  const clicks = Math.min(3, event.detail || 1);
  send({ type: "mouse", action, button: BUTTONS[event.button], clicks, ...point(event) });
}

picture.addEventListener("mousedown", (event) => {
  event.preventDefault();
  // An input method shows its candidates beside the field.
  Object.assign(keys.style, { left: `${event.offsetX}px`, top: `${event.offsetY}px` });
  keys.focus({ preventScroll: true });
  pressed = true;
  mouse("down", event);
});
window.addEventListener("mouseup", (event) => {
  if (pressed) mouse("up", event);
  pressed = false;
});
picture.addEventListener("mousemove", (event) => {
  if (event.timeStamp - moved < MOVE_MS) return;
  moved = event.timeStamp;
  mouse("move", event);
});
picture.addEventListener("contextmenu", (event) => event.preventDefault());
picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = [1, 16, frame.height][event.deltaMode];
  send({ type: "wheel", ...point(event), dx: event.deltaX * pixels, dy: event.deltaY * pixels });
}, { passive: false });
picture.addEventListener("touchstart", ({ touches }) => (touched = point(touches[0])), { passive: true });
picture.addEventListener("touchmove", ({ touches }) => {
  const now = point(touches[0]);
  if (touches.length === 1) send({ type: "wheel", ...now, dy: touched.y - now.y });
  touched = now;
}, { passive: true });

keys.addEventListener("keydown", (event) => {
  const { key } = event;
  // 229 is the key that starts a composition, and in Safari also the one that ends it.
  if (event.isComposing || event.keyCode === 229 || NOT_KEYS.includes(key)) return;
  const pastes = ((event.ctrlKey || event.metaKey) && key.toLowerCase() === "v") || key === "Insert";
  if (pastes || event.getModifierState("AltGraph")) return;
  event.preventDefault();
  if (key === "Escape") screen.querySelector("button").focus();
  else send({ type: "key", key, modifiers: MODIFIERS.filter((name) => event.getModifierState(name)) });
});

function sendTyped({ isComposing }) {
  if (isComposing || !keys.value) return;
  send({ type: "text", text: keys.value });
  keys.value = "";
}
keys.addEventListener("input", sendTyped);
keys.addEventListener("compositionend", sendTyped);

screen.addEventListener("click", ({ target }) => target.dataset.go && send({ type: "go", to: target.dataset.go }));
note.querySelector("button").addEventListener("click", open);
// A page that is kept for the Back button would go on holding the seat.
window.addEventListener("pagehide", () => socket.close());
open();
