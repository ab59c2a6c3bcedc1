// Following a turn through the page's own change events. Python decides when it has ended.

let watch = null;

class Watch {
  constructor(profile, prompt, reopened) {
    this.profile = profile;
    this.transcript = new Transcript(profile, prompt, reopened);
    this.oldBanners = new Map(banners(profile).map(({ element, text }) => [element, text]));
    this.oldButtons = new Set(reopened ? [] : shownAmong(profile.resume));
    this.sawBusy = false;
    this.grew = false;
    this.endingsHeard = 0;
    this.stop = onChange(() => this.notice());
    this.notice();
  }

  notice() {
    const busy = shownAmong(this.profile.busy).length > 0;
    const signature = this.transcript.signature();
    if (busy === this.busy && signature === this.signature) return;
    const length = this.transcript.lastLength();
    this.grew ||= this.length > 0 && length > this.length;
    Object.assign(this, { length, busy, signature, sawBusy: this.sawBusy || busy });
    this.touch();
  }

  touch() {
    this.changed = performance.now();
    this.wake?.();
  }

  /** Resolves when the page has come to rest after a change, or after `ms` in any case. */
  async rest(ms) {
    const limit = performance.now() + ms;
    for (;;) {
      const awaited = !this.busy && this.changed !== this.reported;
      const due = awaited ? Math.min(this.changed + this.profile.settle_ms, limit) : limit;
      if (performance.now() < due) {
        await new Promise((resolve) => {
          this.wake = resolve;
          setTimeout(resolve, due - performance.now());
        });
        continue;
      }
      // On a loaded machine a timer can fire ahead of text that is waiting to be drawn.
      const changed = this.changed;
      await drawn();
      await sleep(0);
      this.notice();
      if (changed === this.changed || performance.now() >= limit) return;
    }
  }

  resumeButton() {
    return shownAmong(this.profile.resume).findLast((button) => !this.oldButtons.has(button));
  }

  newBanner() {
    // A wrapper of the whole list may carry the class of a banner; the prompt is no banner.
    const asked = lettersOf(this.transcript.prompt).slice(0, PROBE_LETTERS);
    const quotesPrompt = (text) => asked.length > 10 && lettersOf(text).includes(asked);
    return banners(this.profile).find(
      ({ element, text }) => this.oldBanners.get(element) !== text && !quotesPrompt(text),
    );
  }

  /** A new banner, and whether it stands instead of the answer, within it or beside it. */
  placedBanner() {
    const banner = this.newBanner();
    if (!banner) return null;
    const parts = this.transcript.answer().filter((part) => !holds(banner.element, part));
    const skip = (el) => el === banner.element || isControl(el);
    const written = parts.some((part) => textOf(part, skip));
    const within = parts.some((part) => holds(part, banner.element));
    return { ...bannerFacts(banner), place: written ? (within ? "within" : "beside") : "instead" };
  }

  promptHasLeft() {
    const { profile, transcript } = this;
    if (!api.draft(profile).trim()) return true;
    return !transcript.askedBefore && transcript.echoes(transcript.messages()).length > 0;
  }

  view() {
    const stillMs = performance.now() - this.changed;
    if (stillMs >= this.profile.settle_ms) this.reported = this.changed;
    const answer = this.busy ? [] : this.transcript.answer();
    const answered = answer.length > 0;
    const placeholders = shownAmong(this.profile.placeholder);
    return {
      busy: this.busy,
      saw_busy: this.sawBusy,
      still_ms: stillMs,
      answered,
      drawing: placeholders.some((element) => answer.some((part) => holds(part, element))),
      taken: this.sawBusy || answered || this.promptHasLeft(),
      can_resume: Boolean(this.resumeButton()),
      endings_heard: this.endingsHeard,
      grew: this.grew,
      banner: this.placedBanner(),
    };
  }
}

/** A marker that is already on would later pass for the end of this turn. */
api.idle = async (profile, ms) => Boolean(await until(() => !shownAmong(profile.busy).length, ms));

api.watch = (profile, prompt, reopened) => {
  watch?.stop();
  watch = new Watch(profile, prompt, reopened);
};

/** Null when the page has navigated, and with that lost its watch. */
api.look = async (ms) => {
  await watch?.rest(ms);
  return watch?.view() ?? null;
};

api.requestEnded = (count) => {
  if (!watch) return;
  watch.endingsHeard = count;
  watch.touch();
};

/** Press "continue", and wait for the page to react. */
api.resume = async (ms) => {
  const { signature } = watch;
  watch.sawBusy = false;
  watch.resumeButton()?.click();
  return Boolean(await until(() => watch.sawBusy || watch.signature !== signature, ms));
};
