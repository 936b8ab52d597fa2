"use strict";

const find = (selector) => document.querySelector(selector);

// Strings become text nodes. Nothing on this page is ever parsed as HTML.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const badge = (kind, text) => element("span", `badge ${kind}`, text);
const numberCell = (text, className = "") => element("td", `number ${className}`, text);
const swatch = (kind, ...label) => element("span", "", element("i", kind), ...label);
const words = (name) => name.replaceAll("_", " ");

function taskCell(name, key, ...badges) {
  const cell = element("td", "task", ...badges, name, key && element("span", "key", key));
  cell.title = key ? `${name}\nkey: ${key}` : name;
  return cell;
}

function runningCell(task) {
  return taskCell(task.name, task.key,
    task.stalled && badge("bad", "stalled"),
    task.attempt > 1 && badge("warn", `${task.retrying ? "awaits " : ""}attempt ${task.attempt}`));
}

// A task has no id or age if it ended between two looks of the server.
const ageCell = (task) => numberCell(task?.id ? duration(task.age_seconds) : "", task?.stalled ? "bad" : "");

function fillTable(section, rows, whenEmpty = "None.") {
  if (rows.length === 0) {
    const cell = element("td", "muted", whenEmpty);
    cell.colSpan = find(`${section} thead tr`).cells.length;
    rows = [[cell]];
  }
  find(`${section} tbody`).replaceChildren(...rows.map((cells) => element("tr", "", ...cells)));
}

const exactFormat = new Intl.NumberFormat("en");
const shortFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const exact = (count) => exactFormat.format(count);
const short = (count) => shortFormat.format(count);

function duration(seconds) {
  if (seconds < 1e-8) return "0";
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  if (seconds >= 120) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds) % 60} s`;
  const [scale, unit] = seconds >= 0.9995 ? [1, "s"] : seconds >= 0.9995e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

// Times are told by the server's clock, which the browser's need not match.
const secondsBefore = (page, time) => (Date.parse(page.time) - Date.parse(time)) / 1000;

function relative(page, time) {
  const seconds = Math.round(secondsBefore(page, time));
  if (seconds === 0) return "now";
  return seconds > 0 ? `${duration(seconds)} ago` : `in ${duration(-seconds)}`;
}
