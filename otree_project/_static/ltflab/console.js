// The experimenter's console.
"use strict";

const REFRESH_MS = 1500;
const MARKETS_WITH_OPEN_SEATS = 4;
const RESTS = {
  release: "Only full markets",
  bots: "Complete the last market with bots",
  short: "Start the last market short",
};

function duration(seconds) {
  return seconds < 60 ? `${Math.floor(seconds)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

const dollars = (amount) => `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
const cells = (count) => () => element("tr", "", ...Array.from({ length: count }, () => element("td", "")));

function write(row, ...texts) {
  texts.forEach((text, index) => fill(row.cells[index], text, () => [text]));
}

function summaryOf({ markets, people, calls }) {
  const count = (...kinds) => people.filter((person) => kinds.includes(person.attendance)).length;
  const here = count("waiting", "playing", "finished") + people.filter((person) => person.came && person.attendance === "absent").length;
  const real = markets.filter((market) => market.formed || !market.ended);
  const running = real.filter((market) => market.period && !market.ended).length;
  const tiles = [["Markets", `${real.filter((market) => market.ended).length} of ${real.length} ended`, `${running} running`]];
  if (people.length) {
    tiles.unshift(["People", `${here} here`, `${count("waiting")} waiting, ${count("playing")} playing, ${count("finished")} finished`]);
  }
  if (markets.some((market) => market.seats.some((seat) => seat.kind === "llm"))) {
    tiles.push(["Model calls", calls.count.toLocaleString("en"), `${counted(calls.tokens, "token")}${calls.failed ? `, ${calls.failed} failed` : ""}`]);
    tiles.push(["Spend", ...spendOf(calls)]);
  }
  return tiles;
}

function spendOf(calls) {
  const parts = [
    calls.unknown && `includes ${dollars(calls.unknown_usd)} assumed for ${counted(calls.unknown, "call")} of unknown cost`,
    calls.unpriced && `plus ${counted(calls.unpriced, "call")} without a known price`,
    calls.set_aside_usd && `plus ${dollars(calls.set_aside_usd)} set aside for calls without a reply yet`,
  ];
  const budget = calls.budget_usd ? ` of $${calls.budget_usd}` : "";
  return [dollars(calls.cost_usd + calls.unknown_usd) + budget, parts.filter(Boolean).join("; ")];
}

function optionCard({ rest, waiting, released, markets }) {
  const line = ([number, treatment, people, bots]) =>
    element("li", "", `Market ${number}: ${counted(people, "person", "people")}${bots ? ` and ${counted(bots, "added bot")}` : ""} `, element("small", "", treatment));
  const outcome = `${counted(markets.length, "market")}; ${released ? `${counted(released, "person is", "people are")} sent home with the show-up fee` : "everybody plays"}.`;
  const question = `Form markets from ${counted(waiting, "person", "people")} now? ${outcome} This happens once: no market can be added later.`;
  return element(
    "div",
    "card option",
    element("h3", "", RESTS[rest]),
    element("p", "", outcome),
    element("ul", "", ...markets.map(line)),
    button("Form markets", question, { action: "form", rest, waiting }),
  );
}

function showForming({ options, markets, people }) {
  const unformed = markets.filter((market) => !market.formed && !market.ended);
  const reading = people.filter((person) => person.came && person.attendance === "absent").length;
  byId("forming").hidden = !options.length;
  const still = reading ? ` ${counted(reading, "more has", "more have")} not answered the consent form yet.` : "";
  byId("waiting").textContent = `${counted(options[0]?.waiting ?? 0, "person is", "people are")} waiting for the draw.${still} If you form markets now:`;
  fill(byId("options"), options, () => options.map(optionCard));
  const empty = unformed.filter((market) => !isShown(market));
  const seats = empty.flatMap((market) => market.seats).filter((seat) => seat.kind === "human").length;
  const closed = markets.filter((market) => market.ended && !market.formed).length;
  byId("unformed").textContent = [
    empty.length && `${counted(empty.length, "market")} with ${counted(seats, "seat")} for people ${empty.length > 1 ? "have" : "has"} not formed yet.`,
    closed && `${counted(closed, "market")} did not form, because too few people came.`,
  ].filter(Boolean).join(" ");
}

const isShown = (market) => market.formed || (!market.ended && market.seats.some((seat) => seat.name));

function who(seat) {
  if (seat.kind === "human") return seat.name;
  const bot = `${seat.model} (${seat.kind === "llm" ? "model" : "rule"})`;
  return seat.name ? `${bot} for ${seat.name}` : bot;
}

function showSeat(row, market, seat) {
  const trouble = seat.problem ? ", in trouble" : seat.offline ? ", not connected" : "";
  row.className = `${seat.awaited ? "awaited" : ""} ${trouble && "trouble"}`;
  write(row, `Seat ${seat.number}`, who(seat), seat.state + trouble);
  const [skip, others] = [seat.actions.filter((action) => action === "skip"), seat.actions.filter((action) => action !== "skip")];
  const place = { market: market.name, seat: seat.number, person: seat.person };
  // Only Skip belongs to one period. The others stay in place, however fast the market moves.
  showActions(row.cells[3], skip, seat.name, { ...place, period: market.period });
  showActions(row.cells[4], others, seat.name, { ...place, period: Math.min(market.period, 1) });
}

function progressOf(market) {
  if (market.stop_reason) return `Stopped after ${counted(market.played, "period")}: ${market.stop_reason.replace(/\.$/, "")}.`;
  if (market.ended) return `Finished all ${market.periods} periods.`;
  return market.period ? `Period ${market.period} of ${market.periods}, for ${duration(market.seconds)}.` : "Not started.";
}

function showMarket(card, market) {
  const part = (name) => card.querySelector(`.${name}`);
  card.classList.toggle("paused", Boolean(market.pause) && !market.ended);
  part("title").textContent = `Market ${market.number}`;
  part("treatment").textContent = `${market.treatment}; replication ${market.replication}`;
  Object.assign(part("handout"), { href: `/ltflab/handout/${market.name}`, hidden: !market.seats.some((seat) => seat.name) });
  part("progress").textContent = progressOf(market);
  part("why").textContent = market.waits_for;
  showActions(part("actions"), market.actions, `market ${market.number}`, { market: market.name, period: Math.min(market.period, 1) });
  showCharts(part("charts"), market.charts);
  keep(part("seats"), market.seats, cells(5), (row, seat) => showSeat(row, market, seat));
}

function showMarkets(markets) {
  const shown = markets.filter(isShown);
  const create = () => {
    const card = byId("market").content.firstElementChild.cloneNode(true);
    card.querySelector("details").open = shown.length <= MARKETS_WITH_OPEN_SEATS;
    return card;
  };
  keep(byId("markets"), shown, create, showMarket);
}

function showPeople({ people, address, shared_path }) {
  const origin = address || location.origin;
  byId("joining").hidden = !people.length;
  fill(byId("shared"), origin + shared_path, (link) => [link]);
  const showPerson = (row, person) => {
    row.className = person.offline ? "trouble" : "";
    const place = person.market ? `Market ${person.market}, seat ${person.seat}` : "";
    write(row, person.name, place, person.state + (person.offline ? ", not connected" : ""), origin + person.path);
    const actions = person.actions.filter((action) => !action.endsWith("_move"));
    showActions(row.cells[4], actions, person.name, { person: person.number });
  };
  const [here, unused] = [people.filter((person) => person.came), people.filter((person) => !person.came)];
  keep(byId("people"), here, cells(5), showPerson);
  keep(byId("places"), unused, cells(5), showPerson);
  byId("unused").textContent = `Personal links of ${counted(unused.length, "unused place")}`;
  const request = (person) => element("div", "note", `Another computer wants to go on as ${person.name}. `, element("span", "actions"));
  keep(byId("moves"), people.filter((person) => person.actions.includes("allow_move")), request, (note, person) =>
    showActions(note.lastChild, ["allow_move", "refuse_move"], person.name, { person: person.number }),
  );
}

function showTexts(id, className, texts) {
  fill(byId(id), texts, () => texts.map((text) => element("div", className, text)));
}

function show(state) {
  byId("title").textContent = `${state.study}, session ${state.name}`;
  document.title = `${state.alerts.length ? "(!) " : ""}Console: ${state.study}`;
  const whole = state.actions.filter((action) => action !== "form");
  fill(byId("whole"), whole, () => whole.map((action) => button(`${ACTIONS[action]()[0]} the session`, "", { action })));
  showTexts("alerts", "alert", state.alerts);
  showTexts("notes", "note", [...(state.paused ? ["The session is paused."] : []), ...state.notes]);
  fill(byId("summary"), summaryOf(state), (tiles) =>
    tiles.map(([name, value, detail]) => element("div", "card", element("dt", "", name), element("dd", "", value), element("dd", "detail", detail))),
  );
  showForming(state);
  showMarkets(state.markets);
  showPeople(state);
  byId("failures").hidden = !state.problems.length;
  fill(byId("problems"), state.problems, (problems) => problems.map(({ text, count }) => element("li", "", `${counted(count, "call")}: ${text}`)));
}

let asked = 0;

async function refresh() {
  const mine = ++asked;
  const state = await ask("console").catch((error) => error);
  if (mine !== asked) return; // a later answer is on its way
  const failed = state instanceof Error;
  document.body.classList.toggle("stale", failed);
  guardingSkips(() => (failed ? showTexts("alerts", "alert", [`This page is out of date. ${state.message}`]) : show(state)));
}

repeat(refresh, REFRESH_MS);
