// For the console and the projector page. Every text goes in as text: labels and providers' errors are not trusted.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

// Content is replaced only if it has changed, so that a button is not pulled from under a click.
function fill(parent, content, build) {
  const text = JSON.stringify(content);
  if (parent.shown === text) return;
  parent.shown = text;
  parent.replaceChildren(...build(content).filter(Boolean));
}

// One lasting child for each item, by its number. The items come in the order of their numbers.
function keep(parent, items, create, update) {
  const old = new Map([...parent.children].map((child) => [child.number, child]));
  const children = items.map((item) => old.get(item.number) ?? Object.assign(create(item), { number: item.number }));
  old.forEach((child) => children.includes(child) || child.remove());
  children.forEach((child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index] ?? null));
  items.forEach((item, index) => update(children[index], item));
}

function showCharts(parent, charts, options) {
  const played = charts[0].prices.length;
  if (parent.played === played) return;
  parent.played = played;
  parent.erasers?.forEach((erase) => erase());
  const figures = (played ? charts : []).map(({ title }) => element("figure", "", element("figcaption", "", title), element("div", "chart")));
  parent.replaceChildren(...figures);
  parent.erasers = figures.map((figure, index) => drawChart(figure.lastChild, { ...charts[index], ...options }));
}

async function ask(route, body) {
  const response = await fetch(`/ltflab/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ run_name: document.body.dataset.run, ...body }),
    signal: AbortSignal.timeout(8000),
  }).catch(() => {
    throw new Error("The server does not answer. If it has stopped, start it again; nothing is lost.");
  });
  if (response.status === 403) location.reload(); // which leads to the login
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// The server answers one request at a time, so a large session is asked less often.
async function repeat(work, milliseconds) {
  for (;;) {
    const start = performance.now();
    await work();
    const pause = Math.min(Math.max(milliseconds, 10 * (performance.now() - start)), 3000);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
