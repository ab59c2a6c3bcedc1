// What a site shows in place of a composer or an answer.

const BANNER_KINDS = ["challenge", "signed_out", "limit", "error"];

// An answer may well discuss errors and limits, and highlighters mark tokens as errors.
const QUOTED = "pre, code, table, .katex, .katex-error, .cm-editor, [contenteditable=true]";

function banners(profile) {
  return BANNER_KINDS.flatMap((kind) =>
    shownAmong(profile[kind])
      .filter((element) => !inside(element, QUOTED) && !element.querySelector(QUOTED))
      .map((element) => ({ kind, element, text: textOf(element).replace(/\s+/g, " ") }))
      .filter(({ text }) => text.length < 600),
  );
}

const bannerFacts = (banner) => (banner ? { kind: banner.kind, text: banner.text } : null);

/** Close an announcement that covers the composer. A challenge or a sign-in is left standing. */
async function uncover(profile, composer) {
  if (api.reachable(composer) || banners(profile).length) return;
  const [close] = firstAlternative(profile.dismiss);
  close?.click();
  if (close) await until(() => api.reachable(composer), 2000);
}

/** Wait for the composer that `find` looks for. Says what stood in its place, if anything. */
async function awaitComposer(profile, find, ms) {
  const wall = () => banners(profile).find(({ kind }) => kind !== "error");
  // A wall may be gone in a moment: sites redirect, and restore a session after loading.
  if ((await until(() => find() || wall(), ms)) && !find()) await until(find, 3000);
  if (find()) await calm(100, 1000);
  if (find()) await uncover(profile, find());
  if (find()) return { ready: true, banner: null };
  return { ready: false, banner: api.banner(profile) };
}

api.banner = (profile) => bannerFacts(banners(profile)[0]);
api.ready = (profile, ms) => awaitComposer(profile, () => findComposer(profile), ms);
