// What a page does once it is shown: the charts, the countdown, the focus and the help dialog.
"use strict";

const HANDOUT_PATIENCE_MS = 15000;

const help = document.getElementById("help");
let deadline = null;
let handout = null;

function startScreen(page) {
  const erasers = [...page.querySelectorAll("[data-chart]")].map((box) => drawChart(box, JSON.parse(box.dataset.chart)));
  // The help may stay open while a person waits, but must not hide anything that needs an answer.
  if (page.dataset.page !== "waiting") help.close();
  setCountdown(page.dataset.seconds);
  placeFocus(page);
  startEntry(page);
  if (!handout) loadHandout();
  return () => erasers.forEach((erase) => erase());
}

// This only shows the time. The server ends the period, so a half-typed number is never sent.
function setCountdown(seconds) {
  deadline = seconds ? performance.now() + 1000 * Number(seconds) : null;
  showCountdown();
}

function showCountdown() {
  const left = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  for (const timer of document.querySelectorAll(".timer")) {
    timer.hidden = deadline === null;
    timer.textContent = left ? timer.dataset.running.replace("{time}", time) : timer.dataset.over;
    timer.classList.toggle("urgent", left <= 10);
  }
}

setInterval(() => deadline === null || showCountdown(), 250);

function placeFocus(page) {
  const refused = page.querySelector("fieldset .problem")?.parentElement;
  if (refused) (refused.querySelector(":checked") ?? refused.querySelector("input, textarea")).focus();
  else if (!help.open) page.focus({ preventScroll: true });
}

// Enter in a one-line field would send a questionnaire that is only half filled in.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".questions input")) event.preventDefault();
});

// Loaded ahead, so that the help also opens without a connection.
async function loadHandout() {
  const link = document.querySelector("a[data-help]");
  if (!link) return;
  try {
    const response = await fetch(link.pathname, { signal: AbortSignal.timeout?.(HANDOUT_PATIENCE_MS) });
    if (response.ok) handout = parsePage(await response.text()).querySelector("main");
  } catch {
    // The next page or click tries again.
  }
}

function fillHelp(link) {
  const body = help.querySelector(".help-body");
  const section = handout?.querySelector(link.hash) ?? help.querySelector("template").content.firstElementChild;
  if (!body.firstChild?.isEqualNode(section)) body.replaceChildren(section.cloneNode(true));
}

document.addEventListener("click", async (event) => {
  if (event.target === help) help.close();
  const link = event.target.closest("a[data-help]");
  if (!link) return;
  event.preventDefault();
  help.link = link;
  help.querySelector("h2").textContent = link.textContent;
  fillHelp(link);
  help.showModal();
  help.querySelector(".help-body").scrollTop = 0;
  // The experimenter may have changed the seating since.
  await loadHandout();
  fillHelp(help.link);
});

help.addEventListener("close", () => {
  const form = document.querySelector("form.forecast:not([hidden])");
  if (form && !form.contains(document.activeElement)) focusField(form);
});
