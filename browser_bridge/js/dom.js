// Reading a page as the user sees it: through shadow roots and slots.
// The files of this folder are joined into one function scope, so they share their top-level
// names. What Python may call is put on `api`.

const shadowOf = new WeakMap();
const shadowRefs = new Set();
const changeListeners = new Set();
const EVERY_CHANGE = { subtree: true, childList: true, characterData: true, attributes: true };
const observer = new MutationObserver(() => changeListeners.forEach((listener) => listener()));

const nativeAttachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function attachShadow(options) {
  const root = nativeAttachShadow.call(this, options);
  shadowOf.set(this, root);
  shadowRefs.add(new WeakRef(root));
  if (changeListeners.size) observer.observe(root, EVERY_CHANGE);
  return root;
};

function roots() {
  const found = [document];
  for (const ref of shadowRefs) {
    const root = ref.deref();
    if (!root) shadowRefs.delete(ref);
    else if (root.isConnected) found.push(root);
  }
  return found;
}

/** Call `listener` after every change to the page. Returns the function that stops it. */
function onChange(listener) {
  if (!changeListeners.size) roots().forEach((root) => observer.observe(root, EVERY_CHANGE));
  changeListeners.add(listener);
  return () => {
    changeListeners.delete(listener);
    if (!changeListeners.size) observer.disconnect();
  };
}

/** The first truthy result of `test`, tried at every change; null after `ms`. */
function until(test, ms) {
  return new Promise((resolve, reject) => {
    const finish = (settle, value) => {
      stop();
      clearTimeout(limit);
      clearInterval(styleTimer);
      settle(value);
    };
    const attempt = () => {
      try {
        const value = test();
        if (value) finish(resolve, value);
      } catch (error) {
        finish(reject, error);
      }
    };
    const stop = onChange(attempt);
    const limit = setTimeout(() => finish(resolve, null), ms);
    // A style sheet or an animation can reveal an element without any mutation.
    const styleTimer = setInterval(attempt, 100);
    attempt();
  });
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const drawn = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]);

/** Resolves once the page has not changed for `quietMs`, or after `limitMs`. */
async function calm(quietMs, limitMs) {
  const start = performance.now();
  let changed = start;
  const stop = onChange(() => (changed = performance.now()));
  const left = () => Math.min(changed + quietMs, start + limitMs) - performance.now();
  while (left() > 0) await sleep(left());
  stop();
}

const isText = (node) => node.nodeType === Node.TEXT_NODE;
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function childrenOf(node) {
  const slotted = node.localName === "slot" ? node.assignedNodes() : [];
  return slotted.length ? slotted : [...(shadowOf.get(node) ?? node).childNodes];
}

/** The node and its ancestors, innermost first. */
function lineage(node) {
  const line = [];
  for (; node; node = parentOf(node)) line.push(node);
  return line;
}

function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

const inside = (node, css) => lineage(node).some((up) => isElement(up) && up.matches(css));
const commonAncestor = (nodes) => lineage(nodes[0]).find((up) => nodes.every((n) => holds(up, n)));

/** Whether `a` is read before `b`, also in a list that is laid out in reverse. */
function precedes(a, b) {
  const [left, right] = [lineage(a).reverse(), lineage(b).reverse()];
  const fork = left.findIndex((node, depth) => node !== right[depth]);
  if (fork < 1 || fork >= right.length) return false;
  const siblings = childrenOf(left[fork - 1]);
  const reversed = getComputedStyle(left[fork - 1]).flexDirection === "column-reverse";
  return siblings.indexOf(left[fork]) < siblings.indexOf(right[fork]) !== reversed;
}

const readingOrder = (nodes) => [...nodes].sort((a, b) => (precedes(a, b) ? -1 : 1));

function outermost(elements) {
  const all = new Set(elements);
  return elements.filter((element) => !lineage(parentOf(element)).some((up) => all.has(up)));
}

function isShown(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return getComputedStyle(element).display === "contents" && (!parent || isShown(parent));
}

const isEnabled = (element) => !inside(element, ":disabled, [aria-disabled=true], [inert]");

const NEVER_TEXT = new Set(["script", "style", "template", "noscript", "textarea", "svg"]);

function textNodes(node, skip = () => false, found = []) {
  if (isText(node)) found.push(node);
  else if (isElement(node) && !NEVER_TEXT.has(node.localName) && !skip(node)) {
    for (const child of childrenOf(node)) textNodes(child, skip, found);
  }
  return found;
}

const textOf = (node, skip) =>
  textNodes(node, skip)
    .map((text) => text.data)
    .join("")
    .trim();

/** Letters only: what is left of a text however it is rendered (lists lose their numbers). */
const lettersOf = (text) => text.replace(/\P{L}+/gu, "");

/**
 * Elements matching a profile's selector: CSS steps joined by " >> ", each looked for inside the
 * last and through shadow roots. A step "text=PATTERN" keeps the elements whose text matches.
 */
function select(selector) {
  let found = null;
  for (const step of selector.split(" >> ")) {
    if (step.startsWith("text=")) {
      const pattern = new RegExp(step.slice(5), "iu");
      found = (found ?? select("body *")).filter((element) => pattern.test(textOf(element)));
      continue;
    }
    const scopes = found && new Set(found);
    found = roots().flatMap((root) => [...root.querySelectorAll(step)]);
    if (scopes) found = found.filter((el) => lineage(parentOf(el)).some((up) => scopes.has(up)));
    if (!found.length) break;
  }
  return found;
}

const shownAmong = (selectors) => selectors.flatMap(select).filter(isShown);

/** The shown matches of the first alternative that has any. */
function firstAlternative(selectors, accept = () => true) {
  for (const selector of selectors) {
    const found = select(selector).filter((element) => isShown(element) && accept(element));
    if (found.length) return found;
  }
  return [];
}

api.invalidSelector = (selectors) =>
  selectors.find((selector) => {
    try {
      selector.split(" >> ").forEach(select);
      return false;
    } catch {
      return true;
    }
  }) ?? null;

api.control = (selectors, ms) => until(() => firstAlternative(selectors, isEnabled).at(-1), ms);

/** Whether a pointer aimed at the element would reach it, rather than a dialog above it. */
api.reachable = (element) => {
  element.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const hit = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  return Boolean(hit) && holds(element, hit);
};
