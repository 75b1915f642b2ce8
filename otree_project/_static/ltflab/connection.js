// The line to the server, and the banner that tells a participant when it fails.
//
// Wi-Fi can stall without closing a connection, so silence is the only sign of trouble. The server speaks on
// the socket every 1.5 s, and the echo tells it that this participant is still there.
"use strict";

const PROBE_AFTER_MS = 2750;
const WARN_AFTER_MS = 4000;
const RETRY_MS = 1000;
const PATIENCE_MS = [5000, 8000, 15000, 30000]; // a server that is only slow needs more time, not more requests

let lastHeard = performance.now();
let requestTrouble = "";
let attempt, patience; // of the one request that is under way

function showTrouble(watching = true) {
  const silent = watching && performance.now() - lastHeard > WARN_AFTER_MS;
  document.body.dataset.trouble = requestTrouble || (silent ? "offline" : "");
}

function reportRequest(trouble) {
  requestTrouble = trouble;
  if (trouble !== "offline") lastHeard = performance.now();
  showTrouble();
}

// Tries until there is an answer. Sending again is safe: the server ignores a form for a page that is over.
async function fetchPage(url, body) {
  for (patience = [...PATIENCE_MS]; ; ) {
    attempt = new AbortController();
    const timers = [
      setTimeout(() => reportRequest("offline"), WARN_AFTER_MS),
      setTimeout(() => attempt.abort(), patience.shift() ?? Math.max(...PATIENCE_MS)),
    ];
    try {
      const response = await fetch(url, { method: body ? "POST" : "GET", body, signal: attempt.signal });
      const text = await response.text();
      reportRequest(response.status < 500 ? "" : "fault");
      if (response.status < 500) return { url: response.url, loaded: parsePage(text) };
    } catch {
      reportRequest("offline");
    } finally {
      timers.forEach(clearTimeout);
    }
    if (!attempt.signal.aborted) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// The network is back, but each of the six connections that a browser keeps may have died meanwhile.
function tryAfresh() {
  if (requestTrouble !== "offline") return;
  patience = [...Array(6).fill(RETRY_MS), ...PATIENCE_MS];
  attempt.abort();
}

function parsePage(text) {
  return new DOMParser().parseFromString(text, "text/html");
}

// `onNews` gets each message. `check` loads the page again, in case a message was lost; where a network lets
// no socket through, that alone keeps the page up to date.
function listen(path, { onNews, check, matters }) {
  let socket, lastSign;

  function connect() {
    if (socket) {
      socket.onopen = socket.onmessage = null;
      socket.close();
    }
    lastSign = performance.now();
    socket = new WebSocket(location.origin.replace("http", "ws") + path);
    socket.onopen = () => {
      tryAfresh();
      check();
    };
    socket.onmessage = (event) => {
      lastSign = lastHeard = performance.now();
      socket.send(".");
      onNews(JSON.parse(event.data));
    };
  }

  connect();
  setInterval(() => {
    const closed = socket.readyState === WebSocket.CLOSED;
    if (performance.now() - lastSign > (closed && matters() ? RETRY_MS : PROBE_AFTER_MS)) {
      connect();
      if (matters()) check();
    }
    showTrouble(Boolean(matters()));
  }, 250);
}
