// The server writes times in UTC. Only the browser knows the reader's zone.
const clock = { hour: "numeric", minute: "2-digit" };
const format = (options) => new Intl.DateTimeFormat(document.documentElement.lang, options);
const today = format(clock);
const thisYear = format({ month: "short", day: "numeric", ...clock });
const earlier = format({ dateStyle: "medium" });

export function localiseTimes(root) {
  const now = new Date();
  for (const element of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(element.dateTime);
    const older = moment.getFullYear() === now.getFullYear() ? thisYear : earlier;
    element.textContent = (moment.toDateString() === now.toDateString() ? today : older).format(moment);
  }
}
