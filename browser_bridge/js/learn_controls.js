// Finding the composer and the send button of a page that has no profile.

const EDITABLE = `textarea, [contenteditable]:not([contenteditable=false]), input[type=text],
  input:not([type])`;
const BUTTON = "button, [role=button], input[type=submit], [class*=button i], [class*=btn i]";
const CHAT_WORDS = /chat|messag|prompt|ask|compos|question|send|消息|输入|提问|发送|问/i;
const NOT_CHAT_WORDS = /search|filter|system|e-?mail|user.?name|password|api.?key|搜索|邮箱|手机/i;
const SEND_WORDS = /send|submit|发送|提交|arrow.?up|paper.?plane/i;
const NOT_SEND_WORDS =
  /attach|upload|file|voice|micro|dictat|record|clear|delete|reset|retry|rerun|undo|feedback|menu|上传|语音|清空/i;

function likelyComposer() {
  // A chat may have a field for an API key somewhere; a sign-in form has its password close by.
  const passwords = shownAmong(["input[type=password]"]);
  const signsIn = (element) =>
    passwords.some(
      (field) => element.localName === "input" || (element.form && holds(element.form, field)),
    );
  const rate = (element) => {
    const own = [...element.attributes].map(({ value }) => value).join(" ");
    const around = lineage(element)
      .slice(1, 5)
      .map((up) => `${up.id} ${up.getAttribute("class")}`);
    const box = element.getBoundingClientRect();
    if (box.width < 80 || box.height < 8 || signsIn(element)) return 0;
    if (element.matches("[role=combobox], [aria-hidden=true]")) return 0;
    return (
      (element.localName === "input" ? 1 : 4) +
      (CHAT_WORDS.test(own) ? 3 : 0) +
      (CHAT_WORDS.test(around.join(" ")) ? 2 : 0) +
      (box.top + box.width) / (innerHeight + innerWidth) -
      (inside(element, "nav, aside, header") ? 3 : 0) -
      (NOT_CHAT_WORDS.test(own) && !CHAT_WORDS.test(own) ? 8 : 0)
    );
  };
  const candidates = outermost(shownAmong([EDITABLE]).filter(isWritable));
  return candidates.filter((el) => rate(el) > 0).sort((a, b) => rate(b) - rate(a))[0] ?? null;
}

let enabledWhileEmpty = new Set();

api.anyComposer = (profile, ms) => awaitComposer(profile, likelyComposer, ms);

api.learnComposer = async () => {
  await calm(500, 4000);
  const composer = likelyComposer();
  return { selectors: uniqueSelectors(composer, CHAT_WORDS), field: isField(composer) };
};

api.noteEmptyComposer = () => {
  enabledWhileEmpty = new Set(shownAmong([BUTTON]).filter(isEnabled));
};

/** With a draft in the composer: a button that says it sends, and one that merely might. */
api.learnSend = async (profile) => {
  await calm(300, 2000);
  const composer = findComposer(profile);
  const box = composer.getBoundingClientRect();
  const distance = (button) => {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    const across = Math.max(left - box.right, box.left - right, 0);
    return Math.hypot(across, Math.max(top - box.bottom, box.top - bottom, 0));
  };
  const isPlain = (el) =>
    el.matches("button, [role=button], input") ||
    !descendants(el).some((inner) => inner.matches("button, [role=button]"));
  const near = outermost(
    shownAmong([BUTTON]).filter((el) => isEnabled(el) && !holds(el, composer) && isPlain(el)),
  ).filter((button) => distance(button) < 250);
  const labels = (button) => namesOf(button).replace(/\S*[:[]\S*/g, "");
  const says = (button) => SEND_WORDS.test(labels(button).replace(/(^| )submit( |$)/, " "));
  const rate = (button) =>
    (says(button) ? 10 : 0) +
    (button.matches("[type=submit]") ? 2 : 0) +
    (enabledWhileEmpty.has(button) ? 0 : 4) -
    (NOT_SEND_WORDS.test(labels(button)) ? 6 : 0) -
    distance(button) / 100 +
    button.getBoundingClientRect().right / innerWidth;
  const button = near.filter((el) => rate(el) > -1).sort((a, b) => rate(b) - rate(a))[0];
  if (!button) return { selectors: [], certain: false };
  return { selectors: uniqueSelectors(button, SEND_WORDS), certain: rate(button) > 8 };
};
