// All contexts of one Chromium share the system clipboard, so each page gets a private one.

const clipboard = { text: "", onWrite: null };

function writeClipboard(text) {
  clipboard.text = String(text);
  clipboard.onWrite?.(clipboard.text);
}

Object.defineProperty(Navigator.prototype, "clipboard", {
  configurable: true,
  value: Object.assign(new EventTarget(), {
    writeText: async (text) => writeClipboard(text),
    readText: async () => clipboard.text,
    async write(items) {
      const item = items.find(({ types }) => types.includes("text/plain"));
      if (item) writeClipboard(await (await item.getType("text/plain")).text());
    },
    read: async () => [
      new ClipboardItem({ "text/plain": new Blob([clipboard.text], { type: "text/plain" }) }),
    ],
  }),
});

function selectedText() {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  const inField = field?.value?.slice?.(field.selectionStart, field.selectionEnd);
  return inField || String(getSelection());
}

const nativeExecCommand = Document.prototype.execCommand;
Document.prototype.execCommand = function execCommand(command, ...rest) {
  if (!/^(copy|cut)$/i.test(command)) return nativeExecCommand.call(this, command, ...rest);
  const clipboardData = new DataTransfer();
  const event = new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true });
  (getSelection().anchorNode ?? document.body).dispatchEvent(event);
  writeClipboard(clipboardData.getData("text/plain") || selectedText());
  return true;
};

/** What pressing `button` copies, or null if it copies nothing within `ms`. */
function copiedBy(button, ms = 1000) {
  return new Promise((resolve) => {
    clipboard.onWrite = resolve;
    setTimeout(resolve, ms, null);
    button.dispatchEvent(new MouseEvent("click", { bubbles: true, composed: true }));
  });
}

api.emptyClipboard = () => writeClipboard("");
api.awaitClipboard = (ms) => until(() => clipboard.text, ms);
