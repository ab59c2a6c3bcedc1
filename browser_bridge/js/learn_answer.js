// Finding the answer after a calibration turn. The model need not have done as it was asked.

const MARKDOWN_LEVEL = `p, li, ul, ol, pre, code, blockquote, table, thead, tbody, tr, td, th,
  h1, h2, h3, h4, h5, h6, strong, em, b, i, a, span`;
const NOT_MESSAGE = "button, [role=button], nav, aside, time, label, [role=tooltip], .sr-only";
const ANSWER_WORDS =
  /assistant|(^|[^a-z])(bot|ai)([^a-z]|$)|received|response|answer|reply|incoming/i;
const BODY_WORDS = /markdown|prose|content|message|bubble/i;
const TIME_OF_DAY = /^.{0,12}\d{1,2}:\d{2}.{0,8}$|^(just now|now|刚刚)$/i;

function answerSeed({ prompt, nonce, codeWord, reasoning }) {
  const thoughts = new Set(reasoning.flatMap(select).filter((el) => !textOf(el).includes(nonce)));
  const skip = (el) => el.isContentEditable || el.matches(NOT_MESSAGE) || thoughts.has(el);
  const nodes = textNodes(document.body, skip).filter(
    (node) =>
      node.data.trim() && !recording.oldTexts.has(node.data.trim()) && isShown(parentOf(node)),
  );
  const echoes = nodes.filter((node) => node.data.includes(nonce));
  const grew = (node) =>
    recording
      .writesTo(parentOf(node))
      .some(
        ({ data }) => data.length < node.data.trim().length && node.data.trim().startsWith(data),
      );
  const echoOf = (node) => {
    const earlier = echoes.filter((echo) => echo !== node && precedes(echo, node));
    return earlier.length ? nearest(earlier, node) : null;
  };
  const rate = (node) => {
    const text = node.data.trim();
    const names = lineage(parentOf(node))
      .filter((up) => !echoes.some((echo) => echo !== node && holds(up, echo)))
      .flatMap((up) => marksOf(up).map(({ css }) => css))
      .join(" ");
    return (
      Math.min(text.length, 60) / 2 +
      (text.includes(codeWord) ? 100 : 0) +
      (grew(node) ? 40 : 0) +
      (inside(node, "p, li, pre") || /markdown|prose/i.test(names) ? 15 : 0) +
      (ANSWER_WORDS.test(names) ? 15 : 0) -
      (prompt.startsWith(text.replace(/[.…]+$/, "")) ? 35 : 0) -
      (TIME_OF_DAY.test(text) ? 50 : 0)
    );
  };
  const candidates = nodes.filter((node) => !echoes.length || echoOf(node));
  const rated = candidates.map((node) => ({ node, score: rate(node) })).filter((c) => c.score > 0);
  const seed = rated.sort((a, b) => b.score - a.score)[0]?.node;
  if (!seed) return null;
  const echo = echoOf(seed);
  const together = (node) => !echo || !holds(commonAncestor([node, seed]), echo);
  const also = candidates.filter((n) => (n.data.includes(codeWord) || grew(n)) && together(n));
  return { echo, core: commonAncestor([seed, ...also]) };
}

/** The elements that hold the answer and nothing else, outermost first. */
function answerLevels({ core, echo }) {
  const mine = lineage(core).filter((up) => isElement(up) && !(echo && holds(up, echo)));
  const start = mine.findIndex((up) => !up.matches(MARKDOWN_LEVEL));
  if (start < 0) return mine.slice(-1);
  const levels = [mine[start]];
  for (const up of mine.slice(start + 1)) {
    const inner = levels[0];
    const sameKind = (el) => el.localName === inner.localName && el.className === inner.className;
    const adds = (node) => {
      if (node === inner || !isElement(node)) return isText(node) && node.data.trim();
      if (sameKind(node) && inner.className) return false; // One element for each paragraph.
      return (
        textOf(node) || [node, ...descendants(node)].some((el) => el.matches("button, img, svg"))
      );
    };
    if (childrenOf(up).some(adds)) break;
    levels.unshift(up);
  }
  return levels;
}

function answerSelectors(levels, echo, composer) {
  const candidates = levels.flatMap((level, depth) => {
    const ancestors = lineage(parentOf(level)).slice(0, 12);
    return namings(level, ancestors, ANSWER_WORDS).map(({ css, worth }) => ({
      css,
      worth: worth + (BODY_WORDS.test(css) ? 1 : 0) - depth * 1.5,
    }));
  });
  candidates.sort((a, b) => b.worth - a.worth);
  const fits = (withEcho) => (found) => {
    const shown = readingOrder(outermost(found.filter(isShown)));
    const earlier = shown.slice(0, -1);
    if (!levels.includes(shown.at(-1)) || shown.some((el) => holds(el, composer))) return false;
    if (withEcho && !(earlier.length && holds(earlier.pop(), echo))) return false;
    // A greeting may look like an answer; nothing else may.
    return earlier.length < 3 && earlier.every((el) => echo && precedes(el, echo) && textOf(el));
  };
  const apart = best(
    candidates.filter(({ worth }) => worth > 0),
    fits(false),
  );
  const alike = apart.length || !echo ? [] : best(candidates, fits(true));
  if (alike.length) return { answer: alike, same_style: true };
  return { answer: apart.length ? apart : best(candidates, fits(false)), same_style: false };
}

async function copySelectors(body) {
  const copies = select("button, [role=button]").filter((el) => COPY_WORDS.test(namesOf(el)));
  const button = buttonOfMessage(body, copies, []);
  if (!button) return [];
  // Named before it is pressed, which changes its label and its icon.
  const byIcon = descendants(button)
    .flatMap(marksOf)
    .filter(({ css }) => COPY_WORDS.test(css))
    .map(({ css, worth }) => ({ css: `${button.localName}:has(${css})`, worth: worth + 3 }));
  const names = [...namings(button, [], COPY_WORDS), ...byIcon].sort((a, b) => b.worth - a.worth);
  const onlyCopies = (found) => found.includes(button) && found.every((el) => copies.includes(el));
  const selectors = best(names, onlyCopies, 1);
  const opening = lettersOf(textOf(body, isControl)).slice(0, 8);
  return lettersOf((await copiedBy(button)) ?? "").includes(opening) ? selectors : [];
}

/** How far the calibration turn has come. Null if the page has navigated since it began. */
api.calibration = async (clues) => {
  await sleep(250);
  if (!recording) return null;
  recording.sample();
  const seed = answerSeed(clues);
  const markers = seed ? recording.markersFor(answerLevels(seed)[0]) : [];
  const spans = [...recording.spans.values()];
  const composer = firstAlternative(recording.profile.composer).at(-1);
  const echoed = recording.writes.some(({ data }) => data.includes(clues.nonce));
  return {
    taken: Boolean(seed) || echoed || !composer || !draftOf(composer).includes(clues.nonce),
    answered: Boolean(seed),
    marked: markers.length > 0,
    working: spans.some(({ times }) => times.length % 2),
    stoppable: spans.some(({ times, stops }) => stops && times.length % 2),
    still_ms: performance.now() - recording.lastWrite,
    banner: bannerFacts(
      banners(recording.profile).find(({ text }) => !recording.oldTexts.has(text)),
    ),
  };
};

api.conclude = async (clues) => {
  recording.stop();
  const seed = answerSeed(clues);
  const levels = answerLevels(seed);
  const composer = firstAlternative(recording.profile.composer).at(-1);
  const markers = recording.markersFor(levels[0]);
  const lead = Math.min(...markers.map((marker) => marker.lead));
  const writes = recording.writesTo(levels[0]);
  const swallows = (css) => select(css).some((el) => holds(el, seed.core));
  return {
    fields: {
      ...answerSelectors(levels, seed.echo, composer),
      busy: markers.map(({ css }) => css),
      settle_ms: Math.round(Math.max(150, markers.length ? 2 * lead : 0)),
      reasoning: clues.reasoning.filter((css) => !swallows(css)),
      copy_button: await copySelectors(levels[0]),
    },
    written_ms_ago: [writes[0], writes.at(-1)].map((write) => performance.now() - (write?.at ?? 0)),
  };
};
