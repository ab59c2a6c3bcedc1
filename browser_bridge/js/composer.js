// Putting a prompt into the composer, and reading back what it holds.

const isField = (element) => ["textarea", "input"].includes(element.localName);
const isWritable = (element) =>
  isEnabled(element) && (isField(element) ? !element.readOnly : element.isContentEditable);
const findComposer = (profile) => firstAlternative(profile.composer, isWritable).at(-1);

const LINE_ELEMENT = /^(p|div|li|pre|blockquote|h[1-6])$/;
const PLACEHOLDER = "[data-slate-placeholder], [contenteditable=false]";

/** An editor's text, with one line for each paragraph or break, as editors serialise it. */
function draftOf(composer) {
  if (isField(composer)) return composer.value;
  const lines = [];
  let open = false;
  const visit = (node) => {
    if (isText(node) || node.localName === "br") {
      if (!open) lines.push("");
      if (isText(node)) lines[lines.length - 1] += node.data;
      open = isText(node);
    } else if (isElement(node) && !node.matches(PLACEHOLDER)) {
      const block = LINE_ELEMENT.test(node.localName);
      if (block) open = false;
      node.childNodes.forEach(visit);
      if (block) open = false;
    }
  };
  composer.childNodes.forEach(visit);
  return lines.join("\n").replaceAll("\ufeff", "");
}

function announceInput(composer) {
  composer.dispatchEvent(
    new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText" }),
  );
}

function setField(field, text) {
  // React watches the element's own `value`; the prototype's setter lets it notice the change.
  const { prototype } = field.localName === "input" ? HTMLInputElement : HTMLTextAreaElement;
  const value = field.localName === "input" ? text.replaceAll("\n", " ") : text;
  Object.getOwnPropertyDescriptor(prototype, "value").set.call(field, value);
  announceInput(field);
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

async function selectAll(composer) {
  composer.focus();
  if (isField(composer)) composer.select();
  else getSelection().selectAllChildren(composer);
  await drawn(); // Editors learn of the selection from an event.
}

function paste(composer, flavours) {
  const clipboardData = new DataTransfer();
  for (const [type, data] of Object.entries(flavours)) clipboardData.setData(type, data);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !composer.dispatchEvent(new ClipboardEvent("paste", options));
}

const escapeHtml = (text) =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function preserved(tag, text) {
  const element = document.createElement(tag);
  element.style.whiteSpace = "pre-wrap";
  element.append(text || document.createElement("br"));
  return element;
}

// Each returns false if the editor does not take text that way.
const INSERTIONS = {
  paste: (composer, text) => paste(composer, { "text/plain": text }),
  "paste-html": (composer, text) => {
    // ProseMirror takes marked HTML for its own, and then does not turn **this** into bold.
    const line = (words, index) =>
      `<p ${index ? "" : 'data-pm-slice="0 0 []"'} style="white-space:pre-wrap">${escapeHtml(words)}</p>`;
    return paste(composer, { "text/html": text.split("\n").map(line).join("") });
  },
  set: (composer, text) => {
    composer.replaceChildren(preserved(composer.querySelector("p") ? "p" : "span", text));
    announceInput(composer);
    return true;
  },
  type: (composer, text) => document.execCommand("insertText", false, text),
};

/** Replace the draft with `text`. Returns the draft then held, or null if `method` did nothing. */
api.insert = async (profile, text, method) => {
  const composer = await until(() => findComposer(profile), 5000);
  if (!composer) return "";
  await uncover(profile, composer);
  await selectAll(composer);
  if (isField(composer) && method !== "type") setField(composer, text);
  else if (!INSERTIONS[method](composer, text)) return null;
  await drawn();
  await until(() => api.draft(profile).trim(), 300);
  return api.draft(profile);
};

api.draft = (profile) => {
  const composer = firstAlternative(profile.composer).at(-1);
  return composer ? draftOf(composer) : "";
};

api.focusComposer = (profile) => findComposer(profile)?.focus();
api.hasAttachment = (profile) => shownAmong(profile.attachment).length > 0;

api.clearDraft = async (profile) => {
  await selectAll(findComposer(profile));
  document.execCommand("delete");
  await calm(100, 1000);
};
