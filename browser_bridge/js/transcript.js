// Telling this turn's answer from everything else in the message list.
// Counting messages does not work: lists drop old ones, reuse their nodes and load history late.

const PROBE_LETTERS = 48;

/** How many of the texts in `now` continue the end of `before`. */
function overlap(before, now) {
  for (let size = Math.min(before.length, now.length); size > 0; size--) {
    if (before.slice(-size).every((text, index) => text === now[index])) return size;
  }
  return 0;
}

/** The text nodes at which the page repeats the prompt: all of it, or else one of its ends. */
function echoesOf(prompt, skip) {
  const letters = lettersOf(prompt);
  const nodes = textNodes(document.body, (el) => el.isContentEditable || skip(el));
  const ends = [];
  let page = "";
  for (const node of nodes) ends.push((page += lettersOf(node.data)).length);
  const probes = [letters, letters.slice(-PROBE_LETTERS), letters.slice(0, PROBE_LETTERS)];
  for (const probe of letters ? probes : []) {
    const found = [];
    let index = 0;
    for (let at = page.indexOf(probe); at >= 0; at = page.indexOf(probe, at + probe.length)) {
      while (ends[index] <= at) index++;
      // A short prompt also turns up inside labels; its echo is a text of its own.
      const whole = at === (ends[index - 1] ?? 0) && ends.includes(at + probe.length, index);
      if (whole || probe.length >= PROBE_LETTERS / 2) found.push(nodes[index]);
    }
    const shown = found.filter((node) => isShown(parentOf(node)));
    if (shown.length) return shown;
  }
  return [];
}

/** The candidate that shares the deepest ancestor with `target`; of equals, the last read. */
function nearest(candidates, target) {
  const depth = (node) => lineage(commonAncestor([node, target])).length;
  const deepest = Math.max(...candidates.map(depth));
  return readingOrder(candidates.filter((node) => depth(node) === deepest)).at(-1);
}

function sideBySide(a, b) {
  const [left, right] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return left.width > 0 && right.left >= left.right && right.top < left.bottom;
}

class Transcript {
  /** A `reopened` conversation already holds the turn; otherwise all on the page is older. */
  constructor(profile, prompt, reopened) {
    Object.assign(this, { profile, prompt, reopened });
    const old = reopened ? [] : this.messages();
    this.before = old.map((element) => textOf(element));
    this.untouched = new Map(old.map((element, index) => [element, this.before[index]]));
    this.askedBefore = !reopened && this.echoes(old).length > 0;
  }

  reasoning() {
    return new Set(this.profile.reasoning.flatMap(select));
  }

  messages() {
    const reasoning = this.reasoning();
    const spoken = (element) => !lineage(element).some((up) => reasoning.has(up));
    return readingOrder(outermost(firstAlternative(this.profile.answer, spoken)));
  }

  echoes(messages) {
    const skipped = new Set([...this.reasoning(), ...(this.profile.same_style ? [] : messages)]);
    return echoesOf(this.prompt, (element) => skipped.has(element));
  }

  /** A value that changes whenever the end of the list does. */
  signature() {
    const messages = this.messages();
    const last = messages.at(-1);
    const texts = messages.slice(-3).map((element) => textOf(element));
    if (last && this.untouched.get(last) !== texts.at(-1)) this.untouched.delete(last);
    return `${messages.length} ${texts.join("\0")}`;
  }

  lastLength() {
    const last = this.messages().at(-1);
    return last ? textOf(last).length : 0;
  }

  /** The elements that hold this turn's answer, in order. */
  answer() {
    const reasoning = this.reasoning();
    const speaks = (part) =>
      textOf(part, (el) => reasoning.has(el) || (el !== part && isControl(el)));
    const parts = this.newMessages().filter(speaks);
    const rivals = parts.some((part) => part !== parts[0] && sideBySide(parts[0], part));
    if (rivals) return parts.filter((part) => part === parts[0] || !sideBySide(parts[0], part));
    return shownAmong(this.profile.choice).length ? parts.slice(0, 1) : parts;
  }

  newMessages() {
    const all = this.messages();
    if (!all.length) return [];
    const fresh = all.slice(
      overlap(
        this.before,
        all.map((element) => textOf(element)),
      ),
    );
    const echoes = this.echoes(all);
    if (this.profile.same_style) {
      const asked = fresh.findIndex((message) => echoes.some((echo) => holds(message, echo)));
      return asked < 0 && this.reopened ? [] : fresh.slice(Math.max(asked, 0) + 1);
    }
    // With no echo (a long prompt shown as a file, say), only change tells new from old.
    if (!echoes.length) return this.reopened ? [] : fresh.filter((el) => !this.untouched.has(el));
    const echo = nearest(echoes, all.at(-1));
    const following = all.filter((message) => precedes(echo, message));
    if (!this.askedBefore) return following;
    // The echo may be that of an older turn with the same prompt, and even the same answer.
    const changed = following.filter((message) => fresh.includes(message));
    const unanswered = echoes.some((other) => precedes(all.at(-1), other));
    if (changed.length || unanswered) return changed;
    return following.slice(-1).filter((message) => !this.untouched.has(message));
  }
}
