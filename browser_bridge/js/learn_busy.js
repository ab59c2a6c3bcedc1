// Recording a calibration turn, and finding in the record what marks the page as busy.

const STOP_WORDS =
  /(^|[^a-z])(stop|abort|interrupt|cancel)|[a-z](Stop|Cancel)|Stop|Cancel|停止|中止|取消/;
const WORK_WORDS =
  /busy|loading|generating|streaming|running|responding|pending|typing|progress|spin/i;

/** Selectors that may mean "busy" and match now, each with whether it names a stop control. */
function busySigns(profile) {
  const signs = new Map();
  const consider = (element, css, words) => {
    const stops = STOP_WORDS.test(words) && inside(element, BUTTON);
    if ((stops || WORK_WORDS.test(words)) && isShown(element)) signs.set(css, stops);
  };
  for (const element of select("*")) {
    const tag = CSS.escape(element.localName);
    for (const { name, value } of element.attributes) {
      if (name === "class" || name === "style" || value.length > 40 || value === "false") continue;
      if (!GENERATED.test(value))
        consider(element, tag + withValue(name, value), `${name} ${value}`);
    }
    for (const name of element.classList) {
      if (!/[:[]/.test(name)) consider(element, `${tag}.${CSS.escape(name)}`, name);
    }
    if (element.localName !== "button") continue;
    const label = textOf(element);
    if (/^[\p{L}_ ]{2,24}$/u.test(label)) consider(element, `button >> text=^${label}$`, label);
  }
  const locked = [...profile.composer.slice(0, 1), ...profile.send.slice(0, 1)].map(
    (css) => `${css}:is(:disabled, [aria-disabled=true], [contenteditable=false])`,
  );
  for (const css of [...locked, ...iconsBeside(profile)]) {
    if (shownAmong([css]).length) signs.set(css, false);
  }
  return signs;
}

/** A button without words can still show that it has turned into "stop": its icon changes. */
function iconsBeside(profile) {
  const composer = firstAlternative(profile.composer).at(-1);
  const panel =
    composer &&
    lineage(composer)
      .slice(0, 6)
      .find((up) => up.querySelector("svg"));
  return [...(panel?.querySelectorAll("svg path[d], svg rect[width]") ?? [])].map((shape) =>
    shape.localName === "path"
      ? `path${withValue("d", shape.getAttribute("d").slice(0, 24), "^=")}`
      : `:is(button, [role=button]) rect${withValue("width", shape.getAttribute("width"))}`,
  );
}

class Recording {
  constructor(profile) {
    this.profile = profile;
    this.idleSigns = new Set(busySigns(profile).keys());
    this.oldTexts = new Set(textNodes(document.body).map((node) => node.data.trim()));
    this.lastData = new WeakMap();
    this.writes = [];
    this.spans = new Map();
    this.lastWrite = performance.now();
    this.stop = onChange(() => this.sample());
  }

  sample() {
    const at = performance.now();
    for (const node of textNodes(document.body, (element) => element.isContentEditable)) {
      const data = node.data.trim();
      if (this.lastData.get(node) === data || !data || this.oldTexts.has(data)) continue;
      this.lastData.set(node, data);
      if (!this.writes.some((write) => write.data === data)) this.lastWrite = at;
      this.writes.push({ at, data, line: lineage(node) });
    }
    const signs = busySigns(this.profile);
    for (const [css, stops] of signs) {
      if (this.idleSigns.has(css)) continue;
      if (!this.spans.has(css)) this.spans.set(css, { css, stops, times: [] });
      const { times } = this.spans.get(css);
      if (times.length % 2 === 0) times.push(at);
    }
    for (const { css, times } of this.spans.values()) {
      if (times.length % 2 && !signs.has(css)) times.push(at);
    }
  }

  /** When the text that `element` now holds was written, also into nodes since replaced. */
  writesTo(element) {
    const letters = lettersOf(textOf(element));
    const seen = new Set();
    return this.writes.filter(({ data, line }) => {
      const place = line.find((node) => node.isConnected);
      const here = holds(element, place) || holds(place, element);
      const part = lettersOf(data);
      return here && part && letters.includes(part) && !seen.has(data) && seen.add(data);
    });
  }

  /** The signs that were on all the while that `body` was being written, and are off now. */
  markersFor(body) {
    const writes = this.writesTo(body);
    if (!writes.length) return [];
    const [first, last] = [writes[0].at, writes.at(-1).at];
    const markers = [];
    for (const { css, stops, times } of this.spans.values()) {
      const [on, off] = times.slice(-2);
      if (times.length % 2 || on > first + (stops ? 500 : 0) || off > last + 5000) continue;
      // A spinner that only waits for the first word must not pass for a marker.
      if (stops ? off > last - 1000 : off > first && off >= last) markers.push({ css, stops, off });
    }
    // A stop control is the surest sign, but some sites show it only for a slow answer.
    const surest = Math.max(...markers.filter(({ stops }) => stops).map(({ off }) => off));
    const useful = markers.filter(({ off }) => surest < 0 || off < surest + 100);
    const best = (stopping) => useful.filter(({ stops }) => stops === stopping).slice(0, 2);
    return [...best(true), ...best(false)].map(({ css, off }) => ({ css, lead: last - off }));
  }
}

let recording = null;

api.record = (profile) => {
  recording?.stop();
  recording = new Recording(profile);
};
