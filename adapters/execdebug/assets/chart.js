"use strict";

const margin = { left: 52, right: 6, top: 8, bottom: 20 };
// Samples come once a second while there is work. A longer gap was idle time.
const longestGap = 3;

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

// roundUp returns a number at or above value that is round, and whose half is too.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value * 0.999);
}

// stretches splits points where the line must break.
function stretches(points) {
  const all = [];
  points.forEach((point, i) => {
    if (i === 0 || points[i - 1].age - point.age > longestGap) all.push([]);
    all.at(-1).push(point);
  });
  return all;
}

// drawChart draws each series, which is a name, a colour and a way to read a
// sample. The top of the scale is at least floor.
function drawChart(section, page, history, format, floor, series) {
  const svg = find(`${section} svg`);
  const { width, height } = svg.getBoundingClientRect();
  const lines = series.map(([name, colour, read]) => ({
    name, colour,
    points: history.map((sample) => ({ age: secondsBefore(page, sample.time), value: read(sample) }))
      .filter((point) => point.value !== undefined),
  }));
  const top = roundUp(Math.max(floor, ...lines.flatMap((line) => line.points.map((point) => point.value))));
  const oldest = history.length > 0 ? secondsBefore(page, history[0].time) : 0;
  const span = [30, 60].find((seconds) => seconds >= oldest) ?? page.history_seconds;
  const x = (age) => width - margin.right - (Math.max(0, age) / span) * (width - margin.left - margin.right);
  const y = (value) => margin.top + (1 - value / top) * (height - margin.top - margin.bottom);

  const parts = [];
  for (const value of [0, top / 2, top]) {
    parts.push(shape("line", { x1: x(span), x2: x(0), y1: y(value), y2: y(value) }),
      shape("text", { x: margin.left - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)));
  }
  for (const [age, anchor] of [[span, "start"], [span / 2, "middle"], [0, "end"]]) {
    parts.push(shape("text", { x: x(age), y: height - 3, "text-anchor": anchor }, age ? `−${age} s` : "now"));
  }
  for (const line of lines.toReversed()) {
    for (const points of stretches(line.points)) {
      const path = `M${points.map((point) => `${x(point.age).toFixed(1)},${y(point.value).toFixed(1)}`).join("L")}`;
      parts.push(shape("path", { class: `area ${line.colour}`, d: `${path}V${y(0)}H${x(points[0].age)}Z` }),
        shape("path", { class: `line ${line.colour}`, d: `${path}h0` }));
    }
  }
  svg.replaceChildren(...parts);

  find(`${section} .legend`).replaceChildren(...lines.map((line) => {
    const last = line.points.at(-1);
    return swatch(line.colour, `${line.name} `, element("b", "", last?.age <= longestGap ? format(last.value) : "–"));
  }));
}

function drawCharts(page, { history }) {
  drawChart("#throughput", page, history, short, 2, [
    ["ended", "main", (sample) => sample.ended_per_second],
    ["failed", "bad", (sample) => sample.failed_per_second],
  ]);
  drawChart("#depth", page, history, short, 2, [
    ["pending", "warn", (sample) => sample.pending],
    ["running", "main", (sample) => sample.running],
  ]);
  drawChart("#wait", page, history, duration, 1e-5, [
    ["p50", "main", (sample) => sample.wait_seconds?.p50],
    ["p90", "other", (sample) => sample.wait_seconds?.p90],
    ["p99", "warn", (sample) => sample.wait_seconds?.p99],
  ]);
}
