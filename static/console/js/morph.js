// Makes an element match a newer copy of itself, touching only what differs, so that focus,
// selection, scrolling, typed text and open folds all survive a refresh.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep") && fresh.hasAttribute("data-keep")) return;
  copyAttributes(old, fresh);
  morphChildren(old, fresh);
}

function copyAttributes(old, fresh) {
  const owners = (name) => name === "open" || (name === "class" && old.classList.contains("htmx-request"));
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !owners(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !owners(name)) old.setAttribute(name, value);
  }
}

// A control never turns into another one: what is under the pointer or the focus keeps its meaning.
function kind(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const names = ["id", "hx-post", "hx-get", "name"];
  return [node.nodeName, ...names.map((name) => node.getAttribute(name))].join(" ");
}

function morphChildren(parent, fresh) {
  const spare = Map.groupBy(parent.childNodes, kind);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(kind(child))?.shift(), child]);
  for (const left of [...spare.values()].flat()) left.remove();
  const focused = document.activeElement;
  let place = parent.firstChild;
  for (const [match, child] of pairs) {
    if (match) morph(match, child);
    const node = match ?? child;
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
