// The projector page: one market at a time, or all of them side by side.
"use strict";

const REFRESH_MS = 2000;
const MOST_RULES = 12;
const KINDS = { human: "Person", llm: "Language model", rule: "Rule" };
let chosen = null; // a market's number

const figure = (value) => (value === null ? "–" : value.toFixed(2).replace(/^-(0\.00)$/, "$1").replace("-", "−"));
const row = (tag, ...texts) => element("tr", "", ...texts.map((text) => element(tag, "", text)));

// Of a large market, evenly spaced ranks from the highest beta to the lowest.
function sample(rules) {
  if (rules.length <= MOST_RULES) return rules;
  return Array.from({ length: MOST_RULES }, (_, index) => rules[Math.round((index * (rules.length - 1)) / (MOST_RULES - 1))]);
}

function rulesTable(variable, rules, several) {
  const shown = sample(rules);
  const caption = [several && variable.replaceAll("_", " "), shown.length < rules.length && `${shown.length} of ${rules.length} seats`].filter(Boolean);
  return element(
    "table",
    "",
    caption.length && element("caption", "", caption.join(", ")),
    row("th", "Forecaster", "α₁", "α₂", "β", "Strategy"),
    ...shown.map((rule) => row("td", KINDS[rule.seat_kind], figure(rule.alpha1), figure(rule.alpha2), figure(rule.beta), rule.beta === null ? `cannot be told: ${rule.note}` : rule.strategy)),
  );
}

function rulesOf({ ended, estimates }) {
  if (!ended) return [];
  if (!estimates) return [element("p", "", "Estimating the forecasting rules …")];
  if (!estimates.rules.length) return [element("p", "", estimates.problem || "Too few periods were played to estimate a rule.")];
  const variables = [...new Set(estimates.rules.map((rule) => rule.variable))].sort();
  return variables.map((variable) => rulesTable(variable, estimates.rules.filter((rule) => rule.variable === variable), variables.length > 1));
}

function newSlide({ number }) {
  const title = element("h2", "", `Market ${number} `, element("small", ""));
  return element("section", "card slide", title, element("div", "charts"), element("div", "rules"));
}

function showSlide(slide, market, alone) {
  const [title, charts, rules] = slide.children;
  title.lastChild.textContent = market.ended ? market.treatment : "running";
  if (slide.alone !== alone) charts.played = null;
  slide.alone = alone;
  fill(rules, [market.ended, market.estimates], () => rulesOf(market));
  showCharts(charts, market.charts, { large: alone });
}

function tab(title, number) {
  const made = element("button", number === chosen ? "chosen" : "", title);
  made.onclick = () => ((chosen = number), refresh());
  return made;
}

async function refresh() {
  const running = byId("running").checked;
  const state = await ask("projector", { running }).catch((error) => error);
  if (state instanceof Error) return (byId("message").textContent = state.message);
  if (running !== byId("running").checked) return;
  const numbers = state.markets.map((market) => market.number);
  if (!numbers.includes(chosen)) chosen = null;
  const shown = state.markets.filter((market) => chosen === null || market.number === chosen);
  byId("message").textContent = shown.length ? "" : "A market appears here when it has ended.";
  byId("key").hidden = !shown.length;
  byId("equation").hidden = !shown.some((market) => market.estimates?.rules.length);
  fill(byId("tabs"), [numbers, chosen], () => (numbers.length > 1 ? [tab("All", null), ...numbers.map((number) => tab(`${number}`, number))] : []));
  byId("slides").className = shown.length === 1 ? "alone" : "";
  keep(byId("slides"), shown, newSlide, (slide, market) => showSlide(slide, market, shown.length === 1));
}

byId("running").checked = false; // a browser would remember it across a reload
byId("running").onchange = ({ target }) => {
  if (target.checked && !confirm("Show running markets? Whoever sees this screen learns their fundamental.")) target.checked = false;
  if (!target.checked) byId("slides").replaceChildren();
  refresh();
};
repeat(refresh, REFRESH_MS);
