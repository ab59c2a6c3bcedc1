import "./actions.js";
import "./keyboard.js";
import { connect } from "./live.js";
import { localiseTimes } from "./times.js";

localiseTimes(document);
if (document.getElementById("offline")) connect();

// A sign-in link is spent only once somebody is looking at it, not when it is loaded ahead.
const signIn = document.querySelector("[data-submit-when-seen]");
function submitIfSeen() {
  if (document.hidden || document.prerendering || signIn.dataset.sent) return;
  signIn.dataset.sent = "yes";
  signIn.submit();
}
if (signIn) {
  document.addEventListener("visibilitychange", submitIfSeen);
  document.addEventListener("prerenderingchange", submitIfSeen);
  submitIfSeen();
}
