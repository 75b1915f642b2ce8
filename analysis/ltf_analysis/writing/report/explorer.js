"use strict";
// Text from the data reaches the page through textContent only.
const byId = (id) => document.getElementById(id);
const markets = JSON.parse(byId("markets").textContent);
const FRAME = { left: 52, right: 0, top: 10, bottom: 236 }; // in pixels; the right edge follows the window
let shown = null;

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function fixed(value, digits = shown.digits) {
  if (value === null || value === undefined) return "–";
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits,
    useGrouping: false, signDisplay: "negative" });
}

function scale(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

function ticks(low, high, least, most) {
  const rough = Math.max((high - low) / most, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) values.push(Number((i * step).toPrecision(12)));
  return values;
}

function add(tag, attributes, text = "", parent = byId("chart")) {
  const element = document.createElementNS(byId("chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function line(kind, periods, values) {
  const steps = values.map((value, i) => {
    if (value === null) return "";
    const point = `${shown.x(periods[i])},${shown.y(value)}`;
    const joined = i > 0 && values[i - 1] !== null && periods[i - 1] === periods[i] - 1;
    return joined ? `L${point}` : `M${point}h0`;
  });
  add("path", { class: kind, d: steps.join(""), "clip-path": "url(#frame)" });
}

function mark(kind, period, outline, text) {
  const price = shown.price[shown.period.indexOf(period)] ?? null;
  const at = `M${shown.x(period)},${price === null ? FRAME.bottom : shown.y(price)}`;
  add("title", {}, `Period ${period}: ${text}`, add("path", { class: kind, d: at + outline }));
}

function markIncidents() {
  shown.seats.forEach((seat, number) => {
    if (shown.seats[number - 1]?.seat === seat.seat) {
      mark("handover", seat.period[0], "m0,-7l6,11h-12z", `seat ${seat.seat} is handed over`);
    }
    seat.status.forEach((status, row) => {
      if (status !== "ok") mark("gap", seat.period[row], "m-4,-4l8,8m0,-8l-8,8", `seat ${seat.seat}, ${status}`);
    });
  });
}

function drawChart() {
  const { period, price, fundamental, seats } = shown;
  const levels = [...price, ...fundamental].filter((value) => value !== null);
  const least = levels.reduce((a, b) => Math.min(a, b));
  const most = levels.reduce((a, b) => Math.max(a, b));
  const margin = Math.max(0.2 * (most - least), 0.03 * Math.abs(most)) || 1;
  const width = byId("chart").getBoundingClientRect().width;
  FRAME.right = width - 12;
  byId("chart").setAttribute("viewBox", `0 0 ${width} 260`);
  shown.x = scale(period[0], period.at(-1), FRAME.left, FRAME.right);
  shown.y = scale(least - margin, most + margin, FRAME.bottom, FRAME.top);
  byId("chart").replaceChildren();
  const frame = { x: FRAME.left - 2, y: FRAME.top, width: FRAME.right - FRAME.left + 4, height: FRAME.bottom - FRAME.top };
  add("rect", frame, "", add("clipPath", { id: "frame" }));
  for (const value of ticks(least - margin, most + margin, 0, 7)) {
    add("path", { class: "grid", d: `M${FRAME.left},${shown.y(value)}H${FRAME.right}` });
    add("text", { x: FRAME.left - 6, y: shown.y(value) + 4, "text-anchor": "end" }, value);
  }
  for (const seat of seats) line("forecast", seat.target_period, seat.forecast);
  line("fundamental", period, fundamental);
  line("price", period, price);
  for (const value of ticks(period[0], period.at(-1), 1, width / 70)) {
    add("text", { x: shown.x(value), y: FRAME.bottom + 18, "text-anchor": "middle" }, value);
  }
  shown.cursor = add("path", { class: "now" });
  markIncidents();
}

function seatRow(seat, number, row) {
  const forecast = seat.forecast[row];
  const price = shown.price[shown.period.indexOf(seat.target_period[row])] ?? null;
  const cells = [
    seat.seat,
    seat.who,
    seat.beta === null ? `not estimated: ${seat.note}` : `${seat.strategy}, β ${fixed(seat.beta, 2)}`,
    forecast === null ? seat.status[row] : fixed(forecast),
    fixed(forecast === null || price === null ? null : forecast - price),
    shown.reasoning?.[number][row] ?? (shown.reasoningCut ? "(left out of this file)" : ""),
  ];
  const tr = document.createElement("tr");
  const headings = byId("seats").parentNode.tHead.rows[0].cells;
  cells.forEach((text, column) => {
    const cell = tr.insertCell();
    cell.textContent = text;
    cell.dataset.heading = headings[column].textContent;
    cell.className = headings[column].className;
  });
  return tr;
}

function showPeriod() {
  if (!shown) return;
  const place = byId("period").valueAsNumber;
  const period = shown.period[place];
  const present = shown.seats.map((seat, number) => [seat, number, seat.period.indexOf(period)]);
  const rows = present.filter(([, , row]) => row >= 0);
  const target = rows[0][0].target_period[rows[0][2]];
  const ahead = target === period ? "" : `; forecasts are for period ${target}`;
  byId("state").textContent = `Period ${period}: ${shown.series.toLowerCase()} ${fixed(shown.price[place])}${ahead}`;
  byId("period").setAttribute("aria-valuetext", `Period ${period}`);
  byId("seats").replaceChildren(...rows.map((each) => seatRow(...each)));
  shown.cursor.setAttribute("d", `M${shown.x(period)},${FRAME.top}V${FRAME.bottom}`);
}

// The selection is stored in the history entry, so that Back and Reload show it again. The browser's own form
// restoration is not used: it changes the controls without an event, and before the slider has its range.
function saveSelection() {
  if (shown) history.replaceState({ name: shown.label, period: shown.period[byId("period").valueAsNumber] }, "");
}

function restoreSelection() {
  byId("market").value = Math.max(markets.findIndex((market) => market.label === history.state?.name), 0);
  showMarket(history.state?.period);
}

async function showMarket(period) {
  const chosen = byId("market").value;
  const market = markets[chosen];
  const numbers = await unpack(market.numbers);
  const reasoning = market.reasoning ? await unpack(market.reasoning) : null;
  if (byId("market").value !== chosen) return;
  shown = { ...numbers, label: market.label, reasoning, reasoningCut: market.reasoning === "" };
  byId("period").max = shown.period.length - 1;
  if (period !== undefined) byId("period").value = Math.max(shown.period.indexOf(period), 0);
  byId("treatment").textContent = `Treatment: ${market.treatment}`;
  byId("series").textContent = shown.series;
  redraw();
  saveSelection();
}

function redraw() {
  if (!shown) return;
  drawChart();
  showPeriod();
}

function pickPeriod(event) {
  const box = byId("chart").getBoundingClientRect();
  const x = event.clientX - box.left;
  const distances = shown.period.map((period) => Math.abs(shown.x(period) - x));
  byId("period").value = distances.indexOf(Math.min(...distances));
  showPeriod();
  saveSelection();
}

function listMarkets() {
  let group = null;
  markets.forEach((market, number) => {
    if (group?.label !== market.treatment) {
      group = byId("market").appendChild(document.createElement("optgroup"));
      group.label = market.treatment;
    }
    group.append(new Option(market.label, number));
  });
}

function linkIncidents() {
  for (const row of document.querySelectorAll("#table-incidents tbody tr")) {
    const name = row.cells[0].textContent;
    const number = markets.findIndex((market) => market.name === name);
    if (number < 0) continue;
    const link = Object.assign(document.createElement("a"), { href: "#explorer", textContent: name });
    link.addEventListener("click", () => {
      byId("market").value = number;
      showMarket(parseInt(row.lastChild.textContent.replaceAll(/,(?=\d)/g, ""), 10));
    });
    row.cells[0].replaceChildren(link);
  }
}

function openTablesForPrinting() {
  const closed = document.querySelectorAll("details:not([open])");
  for (const table of closed) table.open = true;
  addEventListener("afterprint", () => closed.forEach((table) => (table.open = false)), { once: true });
}

for (const id of ["market", "period"]) byId(id).setAttribute("autocomplete", "off");
listMarkets();
linkIncidents();
addEventListener("beforeprint", openTablesForPrinting);
addEventListener("resize", redraw);
byId("market").addEventListener("change", () => showMarket());
byId("period").addEventListener("input", showPeriod);
byId("period").addEventListener("change", saveSelection);
byId("chart").addEventListener("click", pickPeriod);
addEventListener("hashchange", saveSelection);
restoreSelection();
