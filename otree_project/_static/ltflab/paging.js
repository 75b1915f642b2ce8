// Moving from page to page. Pages are fetched and swapped in, so that a restarting server or a dropped
// connection delays a forecast and never strands a participant on the browser's error page.
"use strict";

const ASK_AGAIN_MS = 2000;

let stopScreen = startScreen(page());
let journey = Promise.resolve();
let checking = false;
let listening = false;

function page() {
  return document.querySelector("main");
}

// One request at a time, so that an older page can never replace a newer one.
function enqueue(step) {
  journey = journey.then(step).catch(() => location.reload());
}

async function visit(address, body) {
  const { url, loaded } = await fetchPage(address, body);
  const next = loaded.querySelector("main[data-page]");
  // The pages of a lab's own apps bring their own scripts, and so do those of an upgraded server.
  const edition = ({ documentElement: root }) => `${root.lang} ${root.dataset.version}`;
  if (!next || edition(loaded) !== edition(document)) return leaveFor(url);
  // Somebody who has asked to change computers waits for the answer, and is not asked to join again.
  if (!body && page().dataset.reason === "label_in_use" && next.dataset.page === "join") return;
  const moved = new URL(url).pathname !== location.pathname || next.dataset.page !== page().dataset.page;
  if (!moved && !body) return refresh(next);
  stopScreen();
  page().replaceWith(next);
  document.title = loaded.title;
  history.replaceState(null, "", url);
  if (moved) scrollTo(0, 0);
  stopScreen = startScreen(next);
  keepInTouch();
}

function leaveFor(url) {
  location.replace(url);
  return new Promise(() => {}); // nothing else is to be fetched meanwhile
}

// The page is still the right one, so what is typed stays.
function refresh(next) {
  for (const fresh of next.querySelectorAll("[data-fresh]")) {
    const shown = document.getElementById(fresh.id);
    if (!shown.isEqualNode(fresh)) shown.replaceWith(fresh);
  }
  setCountdown(next.dataset.seconds);
}

function check() {
  if (checking) return;
  checking = true;
  enqueue(() => {
    checking = false;
    return visit(location.href);
  });
}

function onNews({ url, refresh }) {
  // The server leads a request for any other page to the right one, so late news does no harm.
  if (url) enqueue(() => url !== location.pathname && visit(url));
  else if (refresh) check();
}

function keepInTouch() {
  if (listening || !page().dataset.listen) return;
  listening = true;
  listen(page().dataset.listen, { onNews, check, matters: () => page().dataset.listen && page().dataset.page !== "end" });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "dialog" || event.defaultPrevented) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  const [url, body] = [location.href, new URLSearchParams(new FormData(form))];
  if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
  form.setAttribute("aria-busy", "true");
  form.querySelectorAll("input[type=text], textarea").forEach((field) => (field.readOnly = true));
  enqueue(() => visit(url, body));
});

keepInTouch();
setInterval(() => page().hasAttribute("data-asks-again") && check(), ASK_AGAIN_MS);
document.addEventListener("visibilitychange", () => document.hidden || !page().dataset.listen || check());
