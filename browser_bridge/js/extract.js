// An answer as plain HTML (code, maths and structure; no controls), and as its copy button gives it.

const KEPT_TAGS = new Set(
  `p div h1 h2 h3 h4 h5 h6 ul ol li blockquote table thead tbody tr th td a strong b em i del s
   code br hr img sub sup dl dt dd`.split(/\s+/),
);
const KEPT_ATTRIBUTES = ["href", "src", "alt", "start", "colspan", "align"];
const CONTROLS = `button, [role=button], [role=toolbar], [role=tooltip], select, .sr-only,
  [aria-hidden=true], .line-numbers-rows, .linenumber, .linenos, .hljs-ln-numbers`;
const MATHS = ".katex-display, .katex, mjx-container, math, [data-math]";
const EDITORS = ".cm-editor, .monaco-editor";
const CODE = `pre, ${EDITORS}`;
const CODE_TITLE = /^([\w+#.-]{0,20}|raw code|plain text)$/i;
const PROSE = "p, li, table, blockquote, h1, h2, h3, h4, h5, h6";
const COPY_WORDS = /copy|clipboard|复制|複製/i;

// Some sites draw a block with no language as a bare `code`.
const isCodeBlock = (element) =>
  element.matches(CODE) ||
  (element.localName === "code" &&
    (getComputedStyle(element).display === "block" || element.textContent.includes("\n")));
const isControl = (element) => element.matches(CONTROLS) || !isShown(element);

function descendants(element, found = []) {
  for (const child of childrenOf(element).filter(isElement)) {
    found.push(child);
    descendants(child, found);
  }
  return found;
}

/** What an element and its icons are called. */
function namesOf(element) {
  const names = (el) =>
    [...el.attributes].filter(({ name }) => !["style", "d"].includes(name)).map((a) => a.value);
  return [textOf(element), ...[element, ...descendants(element)].flatMap(names)].join(" ");
}

function mathsHtml(element) {
  const source =
    element.dataset.math ??
    element.querySelector("annotation[encoding='application/x-tex']")?.textContent ??
    window.MathJax?.startup?.document?.getMathItemsWithin?.(element)[0]?.math ??
    element.getAttribute("alttext") ??
    element.textContent;
  const display = element.matches(".katex-display, [display=block], [display=true], div");
  return `<tex ${display ? "display" : ""}>${escapeHtml(source.trim())}</tex>`;
}

/** A code block's frame: the block together with its title bar, which is not part of the answer. */
function frameOf(block, body) {
  let frame = block;
  for (const up of lineage(parentOf(block))) {
    if (up === body || up.matches(PROSE) || !holds(body, up)) break;
    const others = descendants(up).filter((element) => !holds(block, element));
    if (others.some((element) => element.matches(`${PROSE}, ${CODE}, [role=article]`))) break;
    if (!CODE_TITLE.test(textOf(up, (el) => el === block || isControl(el)))) break;
    frame = up;
  }
  return frame;
}

function languageOf(code, frame) {
  for (const element of [
    ...lineage(code).filter((up) => holds(frame, up)),
    ...descendants(frame),
  ]) {
    const named = /(?:^|\s)lang(?:uage)?-([\w+#.-]+)/.exec(element.getAttribute("class"));
    const language = named?.[1] ?? element.dataset?.language ?? element.dataset?.lang;
    if (language) return language;
  }
  const title = textOf(frame, (element) => element === code || isControl(element));
  return /^[\w+#.-]{1,20}$/.test(title) ? title.toLowerCase() : "";
}

function codeText(code, skip = isControl) {
  let text = "";
  const visit = (node) => {
    if (isText(node)) text += node.data;
    else if (node.localName === "br") text += "\n";
    else if (isElement(node) && !skip(node)) {
      childrenOf(node).forEach(visit);
      if (!text.endsWith("\n") && getComputedStyle(node).display === "block") text += "\n";
    }
  };
  childrenOf(code).forEach(visit);
  return text;
}

/** An editor draws only the lines in view, so its text has to come from its model or its button. */
async function editorText(editor, frame) {
  const content = editor.querySelector(".cm-content");
  const model = (content?.cmView ?? content?.cmTile)?.view?.state.doc;
  if (model) return model.toString();
  const button = descendants(frame).find(
    (element) => element.matches("button, [role=button]") && COPY_WORDS.test(namesOf(element)),
  );
  return button ? copiedBy(button) : null;
}

async function codeHtml(block, frame, reading) {
  const editor = block.matches(EDITORS) ? block : block.querySelector(EDITORS);
  const code = editor ?? block.querySelector("code") ?? block;
  const text = editor ? await editorText(editor, frame) : codeText(code);
  if (text === null) reading.whole = false;
  const language = escapeHtml(languageOf(code, frame));
  return `<pre data-language="${language}">${escapeHtml(text ?? "")}</pre>`;
}

function tagOf(element) {
  if (KEPT_TAGS.has(element.localName)) return element.localName;
  const style = getComputedStyle(element);
  if (!/^(inline|contents)/.test(style.display)) return "div";
  // Some sites give emphasis by a class.
  const around = getComputedStyle(parentOf(element));
  if (style.fontWeight >= 600 && around.fontWeight < 600) return "strong";
  return style.fontStyle === "italic" && around.fontStyle !== "italic" ? "em" : "span";
}

/** `whole` is false if a code block could not be read in full. */
async function readBody(body, reasoning) {
  const reading = { whole: true };
  const blocks = new Map();
  const thought = (element) => lineage(element).some((up) => reasoning.has(up));
  for (const block of outermost(descendants(body).filter(isCodeBlock))) {
    const frame = frameOf(block, body);
    if (!thought(block)) blocks.set(frame, await codeHtml(block, frame, reading));
  }
  const html = (node) => {
    if (isText(node)) {
      const afterBreak = node.previousSibling?.localName === "br";
      return escapeHtml(afterBreak ? node.data.replace(/^\n/, "") : node.data);
    }
    if (!isElement(node) || reasoning.has(node) || NEVER_TEXT.has(node.localName)) return "";
    if (node.matches("input[type=checkbox]")) return node.checked ? "[x] " : "[ ] ";
    if (node !== body && isControl(node)) return "";
    if (blocks.has(node)) return blocks.get(node);
    if (node.matches(MATHS)) return mathsHtml(node);
    const attributes = KEPT_ATTRIBUTES.filter((name) => node.hasAttribute(name)).map(
      (name) => ` ${name}="${escapeHtml(node.getAttribute(name))}"`,
    );
    const tag = tagOf(node);
    const inner = childrenOf(node).map(html).join("");
    return `<${tag}${attributes.join("")}>${/^(br|hr|img)$/.test(tag) ? "" : `${inner}</${tag}>`}`;
  };
  return { ...reading, html: html(body), verbatim: verbatimText(body, reasoning) };
}

/** The text of an answer that the site shows as written, without rendering its Markdown. */
function verbatimText(body, reasoning) {
  const skip = (el) => reasoning.has(el) || (el !== body && isControl(el));
  const words = textNodes(body, skip).filter((node) => node.data.trim());
  const holder = words.length && parentOf(words[0]);
  if (!holder || words.some((node) => parentOf(node) !== holder)) return null;
  const marked = lineage(holder).some(
    (up) => up !== body && holds(body, up) && !up.matches("div, span"),
  );
  const kept = /^(pre|break-spaces)/.test(getComputedStyle(holder).whiteSpace);
  return kept && !marked ? codeText(holder, skip) : null;
}

/** The closest of `buttons` that belongs to the message `body`, and not to a code block in it. */
function buttonOfMessage(body, buttons, otherMessages) {
  const ofCode = (button) =>
    descendants(body).some((el) => isCodeBlock(el) && holds(frameOf(el, body), button));
  const candidates = buttons.filter((button) => !precedes(button, body) && !ofCode(button));
  const outside = candidates.filter((button) => !holds(body, button));
  const button = candidates.length ? nearest(outside.length ? outside : candidates, body) : null;
  const between = (other) => precedes(body, other) && !precedes(button, other);
  return button && !otherMessages.some(between) ? button : null;
}

api.read = async () => {
  const { profile, transcript } = watch;
  const reasoning = transcript.reasoning();
  const parts = [];
  for (const body of transcript.answer()) {
    const buttons = profile.copy_button.flatMap(select);
    const button = buttonOfMessage(body, buttons, transcript.messages());
    parts.push({
      ...(await readBody(body, reasoning)),
      copied: button && (await copiedBy(button)),
    });
  }
  return { parts, reasoning: outermost([...reasoning]).map((element) => textOf(element)) };
};
