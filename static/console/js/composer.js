// The message box: its keys, and attachments by picker, paste or drop.
const form = document.getElementById("composer");
const { text, files: picker, nonce } = form.elements;
const dropZone = form.closest("[data-drop]");
let attached = [];
let sent = { text: "", files: [] };

function attach(files) {
  attached = files;
  const list = new DataTransfer();
  for (const file of files) list.items.add(file);
  picker.files = list.files;
  document.getElementById("attached").replaceChildren(...files.map(chip));
}

function chip(file) {
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "button small",
    textContent: `${file.name} ×`,
    ariaLabel: `${form.dataset.remove} ${file.name}`,
  });
  button.addEventListener("click", () => {
    attach(attached.filter((each) => each !== file));
    text.focus();
  });
  return button;
}

function take(event, transfer) {
  if (!transfer.files.length) return;
  event.preventDefault();
  attach([...attached, ...transfer.files]);
}

function renewNonce() {
  nonce.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
}

document.getElementById("attach").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => attach([...attached, ...picker.files]));
picker.addEventListener("cancel", () => attach(attached));
// Cells copied from a spreadsheet come with a picture of themselves. The text is what was meant.
text.addEventListener("paste", (event) => {
  const { types } = event.clipboardData;
  if (!(types.includes("text/plain") && types.includes("text/html"))) take(event, event.clipboardData);
});
dropZone.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
dropZone.addEventListener("drop", (event) => take(event, event.dataTransfer));

text.addEventListener("keydown", (event) => {
  // Enter also picks a word in a Chinese input method, and is a phone's only way to a new line.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key !== "Enter" || event.shiftKey || composing || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  form.querySelector(`[value="${event.ctrlKey || event.metaKey ? "goal" : "message"}"]`).click();
});
form.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.elt !== form) return;
  sent = { text: text.value, files: attached };
  form.dataset.sentAs = detail.requestConfig.parameters.as;
});
// What was typed or attached while the message was on its way belongs to the next one.
form.addEventListener("boss:sent", () => {
  if (text.value.startsWith(sent.text)) text.value = text.value.slice(sent.text.length);
  attach(attached.filter((each) => !sent.files.includes(each)));
  renewNonce();
  text.dispatchEvent(new Event("input", { bubbles: true }));
});
renewNonce();
