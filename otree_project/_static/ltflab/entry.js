// The forecast form. Keys that were meant for one period must never reach another.
//
// People type with their eyes on the keyboard. When a period closes under their hands, the rest of the number
// would open the next forecast, and Enter would send it. So a notice then stands in for the form, and nothing
// that belongs to typing a forecast can take it away.
"use strict";

const QUIET_MS = 1000; // a notice or a question cannot be answered sooner than this after a key
const STRAY_KEY_MS = 4000; // a digit that went nowhere this recently may be the start of a number

let lastStrayKey = -Infinity;
let earlierForm = null;

function startEntry(page) {
  const [form, earlier] = [page.querySelector("form.forecast"), earlierForm];
  earlierForm = form ?? earlier;
  tellIfTooLate(page, earlier);
  if (!form) return;
  form.addEventListener("keydown", (event) => event.key === "Enter" && onEnter(event, form));
  form.addEventListener("submit", (event) => askIfUnusual(event, form));
  form.addEventListener("input", () => (form.querySelector(".question").hidden = true));
  const isNew = earlier?.elements.period.value !== form.elements.period.value;
  const interrupted = isNew && (wasLeftUnsent(earlier) || performance.now() - lastStrayKey < STRAY_KEY_MS);
  if (interrupted || (isNew && page.querySelector(".gate .missed"))) closeGate(page, form);
  else focusField(form);
}

function fieldsOf(form) {
  return [...form.querySelectorAll("input[type=text]")];
}

function wasLeftUnsent(form) {
  return Boolean(form) && !form.hasAttribute("aria-busy") && fieldsOf(form).some((field) => field.value);
}

function tellIfTooLate(page, earlier) {
  if (!earlier?.hasAttribute("aria-busy")) return;
  const period = earlier.elements.period.value;
  page.querySelectorAll(`[data-too-late="${period}"]`).forEach((note) => (note.hidden = false));
}

function focusField(form) {
  const refused = form.querySelector("[aria-invalid]");
  (refused ?? fieldsOf(form)[0]).focus({ preventScroll: true });
  refused?.select();
}

// The button takes a click, or Tab and then the space bar.
function closeGate(page, form) {
  const gate = page.querySelector(".gate");
  const button = gate.querySelector("button");
  [gate.hidden, form.hidden] = [false, true];
  gate.focus();
  const stop = holdWhileTyping(button, (key) => key !== "Tab" && key !== "Shift" && key !== " ");
  button.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  button.addEventListener("click", () => {
    if (button.hasAttribute("aria-disabled")) return;
    stop();
    lastStrayKey = -Infinity;
    [gate.hidden, form.hidden] = [true, false];
    focusField(form);
  });
}

// Disables the button until no key that `counts` has been pressed for a moment.
function holdWhileTyping(button, counts) {
  let timer;
  const hold = () => {
    button.setAttribute("aria-disabled", "true");
    clearTimeout(timer);
    timer = setTimeout(() => button.removeAttribute("aria-disabled"), QUIET_MS);
  };
  const onKey = (event) => (button.isConnected ? counts(event.key) && hold() : stop());
  const stop = () => document.removeEventListener("keydown", onKey);
  document.addEventListener("keydown", onKey);
  hold();
  return stop;
}

// Enter goes to a field that is still empty, so a second Enter does nothing in the next period.
function onEnter(event, form) {
  const empty = fieldsOf(form).find((field) => !field.value.trim());
  if (event.repeat || (empty && event.target.matches("input"))) {
    event.preventDefault();
    empty?.focus();
  }
}

// A slip of the decimal mark, such as 6012 for 60.12, gets one question. The server judges all else.
function askIfUnusual(event, form) {
  const question = form.querySelector(".question");
  if (!question.hidden) {
    if (performance.now() - question.askedAt < QUIET_MS) event.preventDefault();
    return;
  }
  const unusual = fieldsOf(form).filter(isUnusual);
  if (!unusual.length) return;
  event.preventDefault();
  question.textContent = question.dataset.text.replace("{entry}", unusual.map((field) => field.value.trim()).join("; "));
  [question.hidden, question.askedAt] = [false, performance.now()];
  unusual[0].focus();
}

function isUnusual({ value, dataset }) {
  const number = Number(value.normalize("NFKC").replace(",", ".").replace("\u2212", "-") || NaN);
  const allowed = Number(dataset.low) <= number && number <= Number(dataset.high);
  return allowed && (Math.abs(number) > Number(dataset.askAbove) || Math.abs(number) < Number(dataset.askBelow));
}

document.addEventListener("keydown", ({ key, target }) => {
  const taken = target.matches("input, textarea") && !target.readOnly;
  if (!taken && /^[\d.,-]$/.test(key?.normalize("NFKC"))) lastStrayKey = performance.now();
});
