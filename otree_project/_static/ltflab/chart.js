// One series by period, with a seat's forecasts of it or its fundamental. For screens, console and projector.
"use strict";

const FORECAST_COLOURS = ["#c2570c", "#7a3ea1", "#1b7f5c"];

// `forecasts` has a list for each variable on the series. Returns a function that erases the chart.
function drawChart(box, { periods, prices, forecasts, fundamentals, large, signed, axisLabel, decimalMark }) {
  const byPeriod = (values) => Array.from({ length: periods }, (_, index) => values[index] ?? null);
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const font = `${large ? 18 : forecasts ? 13 : 11}px system-ui, sans-serif`;
  const axis = { stroke: "#52606d", font, labelFont: font, grid: { stroke: "#e7ebef", width: 1 }, ticks: { show: false } };
  const line = (stroke, points) => ({ stroke, width: large ? 3 : 2, points: { show: Boolean(forecasts), ...points } });
  const lines = [[prices, line("#1259a7", { fill: "#1259a7", size: 6 })]];
  (forecasts ?? []).forEach((values, index) => {
    const colour = FORECAST_COLOURS[index % FORECAST_COLOURS.length];
    lines.push([values, { ...line(colour, { fill: "#fff", width: 1.5, size: 7 }), dash: [6, 4] }]);
  });
  if (fundamentals) lines.push([fundamentals, { ...line("#52606d", { show: false }), width: 1.5, dash: [4, 4] }]);

  const values = lines.flatMap(([each]) => each).filter((value) => value !== null);
  const fitted = forecasts ? [...withoutSlips(values), ...prices.slice(-1)] : values;
  const range = fitted.length ? axisRange(Math.min(...fitted), Math.max(...fitted), signed) : [0, 1];
  box.parentElement?.classList.toggle("cropped", values.some((value) => value < range[0] || value > range[1]));
  const tickText = (tick) => String(tick).replace(".", decimalMark ?? ".");
  const chart = new uPlot(
    {
      ...size(),
      series: [{}, ...lines.map(([, style]) => style)],
      legend: { show: false },
      cursor: { show: false },
      padding: [10, 14, 0, 0],
      scales: { x: { time: false, range: [0, periods] }, y: { range } },
      axes: [
        { ...axis, incrs: [1, 2, 5, 10, 20, 50, 100], size: large ? 34 : 24, label: axisLabel, labelSize: 18 },
        { ...axis, space: box.clientHeight < 300 ? 24 : 40, values: (_, ticks) => ticks.map((tick) => (fitted.length ? tickText(tick) : "")), size: (_, texts) => 16 + (large ? 11 : 8) * longest(texts) },
      ],
    },
    [Array.from({ length: periods }, (_, index) => index + 1), ...lines.map(([each]) => byPeriod(each))],
    box,
  );
  const observer = new ResizeObserver(() => chart.setSize(size()));
  observer.observe(box);
  return () => {
    observer.disconnect();
    chart.destroy();
  };
}

function longest(texts) {
  return Math.max(3, ...(texts ?? []).map((text) => text.length));
}

// One mistyped forecast, and the price that it moved, would flatten the chart for the rest of the market.
function withoutSlips(values) {
  const sorted = values.slice().sort((a, b) => a - b);
  const few = Math.min(3, Math.floor(sorted.length / 3));
  const [low, high] = [sorted[few], sorted[sorted.length - 1 - few]];
  const reach = 5 * Math.max(high - low, 0.1 * Math.abs(high), 1);
  return values.filter((value) => low - reach <= value && value <= high + reach);
}

// The axis follows the data alone: a fixed middle or limit would suggest where the price belongs.
function axisRange(lowest, highest, signed) {
  const margin = Math.max(0.08 * (highest - lowest), Math.min(2, 0.1 * Math.abs(highest)), 0.25);
  return [signed || lowest < 0 ? lowest - margin : Math.max(0, lowest - margin), highest + margin];
}
