// The console's buttons. Each names what it was drawn for, and however often it is pressed, it acts once.
"use strict";

// A button that takes the place of another must not get a click that was meant for that one.
const ARMING_MS = 700;
const PAID = "is paid what they have earned. This cannot be undone.";

const ACTIONS = {
  pause: () => ["Pause"],
  resume: () => ["Resume"],
  start: (market) => ["Start now", `Start ${market} now? Whoever is still reading joins it later.`],
  start_short: (market) => ["Start short", `Start ${market} without its free seats? It becomes a treatment of its own, and its people are told its real size.`],
  complete: (market) => ["Complete with bots", `Give the free seats of ${market} to bots? It becomes a treatment of its own.`],
  end: (market) => ["End", `End ${market} for good? Its people are paid what they have earned. This cannot be undone.`],
  skip: (_, period) => [`Skip period ${period}`],
  hand_over: (name) => ["Hand to bot", `Give the seat of ${name} to a bot for the rest of the market? ${name} ${PAID}`],
  dismiss: (name, period) => ["Dismiss", `Dismiss ${name}? The seat ${period ? "stays empty" : "becomes free"}, and ${name} ${PAID}`],
  release: (name) => ["Release", `Send ${name} away without a seat? ${name} gets the show-up fee.`],
  end_tasks: (name) => ["End tasks", `End the remaining tasks of ${name}? They keep what they have earned, and can earn no more.`],
  recall: (name) => ["Give a seat", `Call ${name} back to take a free seat?`],
  allow_move: (name) => ["Allow", `Let ${name} go on at the other computer? The page on the old one stops working.`],
  refuse_move: () => ["Refuse"],
};

// crypto.randomUUID needs HTTPS, which a lab's network lacks.
const newClick = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function armSoon(made) {
  made.disabled = true;
  clearTimeout(made.arming);
  made.arming = setTimeout(() => (made.disabled = false), ARMING_MS);
}

// Skip asks no question, so an alert that pushes the page down must not put another seat's under the pointer.
function guardingSkips(redraw) {
  const top = (skip) => Math.round(skip.getBoundingClientRect().top);
  const before = [...document.querySelectorAll("button.skip")].map((skip) => [skip, top(skip)]);
  redraw();
  before.forEach(([skip, was]) => skip.isConnected && top(skip) !== was && armSoon(skip));
}

function button(title, question, request) {
  const made = element("button", request.action, title);
  const click = newClick();
  armSoon(made);
  made.onclick = async (event) => {
    if (event.detail > 1 || (question && !confirm(question))) return;
    made.disabled = true;
    try {
      await ask("intervene", { ...request, click });
      if (made.parentElement) made.parentElement.shown = null; // so that it is drawn anew, with a new click
    } catch (error) {
      alert(error.message);
      made.disabled = false;
    }
    refresh();
  };
  return made;
}

// `name` is how the question names its subject. The buttons are drawn anew whenever `target` changes.
function showActions(parent, actions, name, target) {
  fill(parent, [actions, name, target], () =>
    actions.map((action) => button(...Object.assign(["", ""], ACTIONS[action](name, target.period)), { ...target, action })),
  );
}
