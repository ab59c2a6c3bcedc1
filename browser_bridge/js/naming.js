// Writing a selector for an element that will still be right on the next visit.

const PASSING_STATE =
  /last|first|active|focus|hover|select|animat|fade|complete|done|empty|blank|filled|dirty|touched|pristine|valid|abled|loading|pending|odd|even|scroll/i;
const GENERATED =
  /\d{2}|\d[a-z]+\d|^(css|svelte|sc|jsx|emotion|ng|data-v)-|emotion-cache|[:«»]|^_r_|\d$/i;
const LAYOUT_CLASS =
  /^(-?[mp][trblxyse]?|[wh]|(min|max)-[wh]|flex|grid|gap|items|justify|self|text|bg|border|rounded|overflow|space|font|leading|relative|absolute|block|inline|group|row|col|shrink|grow|transition|whitespace|break|outline|shadow)(-|$)|[[\]/]/;
const NAMING_ATTRIBUTE =
  /^(data-[\w-]+|aria-label|name|role|type|title|placeholder|part|slot|icon)$/;

const quoted = (text) =>
  `"${text.replace(/["\\\p{Cc}>]/gu, (character) => CSS.escape(character))}"`;
const withValue = (name, value, test = "=") => `[${CSS.escape(name)}${test}${quoted(value)}]`;

/** Simple selectors that match `element`, each with how well it is likely to last. */
function marksOf(element) {
  const tag = CSS.escape(element.localName);
  const marks = [{ css: tag, worth: tag.includes("-") ? 4 : -1 }];
  const lasting = (text) => text.length < 60 && !GENERATED.test(text) && !PASSING_STATE.test(text);
  if (element.id && lasting(element.id))
    marks.push({ css: `#${CSS.escape(element.id)}`, worth: 5 });
  for (const { name, value } of element.attributes) {
    if (!NAMING_ATTRIBUTE.test(name) || !lasting(name) || !lasting(value)) continue;
    if (/^(true|false|open|closed)$/.test(value) || /state|status/.test(name)) continue;
    const worth =
      /test|role$|author/.test(name) && name !== "role" ? 5 : /placeholder|type/.test(name) ? 1 : 2;
    marks.push({ css: tag + withValue(name, value), worth });
  }
  const classes = [...element.classList].filter((name) => !PASSING_STATE.test(name));
  for (const name of classes) {
    const module = /^(.{4,}__)[\w-]{5}$/.exec(name);
    if (module && /[A-Z\d]/.test(name.slice(-5))) {
      marks.push({ css: tag + withValue("class", module[1], "*="), worth: 3 });
    } else if (lasting(name) && !LAYOUT_CLASS.test(name)) {
      marks.push({ css: `${tag}.${CSS.escape(name)}`, worth: 3 });
    }
  }
  if (classes.length) marks.push({ css: [tag, ...classes.map(CSS.escape)].join("."), worth: 0 });
  return marks;
}

/** The way down from `ancestor` by position, if no shadow root lies between. */
function pathFrom(ancestor, element) {
  if (ancestor.getRootNode() !== element.getRootNode()) return null;
  const line = lineage(element);
  const step = (el) => {
    const alike = [...el.parentNode.children].filter((other) => other.localName === el.localName);
    const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(el) + 1})` : "";
    return ` > ${CSS.escape(el.localName)}${place}`;
  };
  return line.slice(0, line.indexOf(ancestor)).reverse().map(step).join("");
}

/** Selectors for `element`, alone or under one of `ancestors`, the most promising first. */
function namings(element, ancestors, telling) {
  const rate = ({ css, worth }) => ({ css, worth: worth + (telling.test(css) ? 4 : 0) });
  const own = marksOf(element).map(rate);
  const found = [...own];
  ancestors.forEach((ancestor, distance) => {
    for (const above of marksOf(ancestor).map(rate)) {
      const worth = above.worth - distance / 10;
      for (const mark of own) {
        found.push({ css: `${above.css} >> ${mark.css}`, worth: (worth + mark.worth) / 2 - 1 });
      }
      const path = pathFrom(ancestor, element);
      if (path) found.push({ css: above.css + path, worth: worth / 2 - distance - 2 });
    }
  });
  return found.sort((a, b) => b.worth - a.worth);
}

function best(candidates, fits, count = 2) {
  const chosen = [];
  for (const { css } of candidates.slice(0, 600)) {
    if (!chosen.includes(css) && fits(select(css))) chosen.push(css);
    if (chosen.length === count) break;
  }
  return chosen;
}

/** Selectors that match `element` and nothing else that is shown. */
function uniqueSelectors(element, telling) {
  const alone = (found) => found.includes(element) && found.filter(isShown).length === 1;
  return best(namings(element, lineage(parentOf(element)).slice(0, 10), telling), alone);
}
