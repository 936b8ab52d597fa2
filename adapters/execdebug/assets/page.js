"use strict";

const pollPeriod = 1000;
const pollTimeout = 10000;
const openStacks = new Set();
let latest;

const linkTo = (executor) => `#${encodeURIComponent(executor.name)}`;
const term = (name, value, className) => element("div", className, element("dt", "", name), element("dd", "", value));

function drawTabs(page, shown) {
  find("#tabs").replaceChildren(...page.executors.map((executor) => {
    const tab = element("a", executor === shown ? "shown" : "", executor.name,
      executor.state !== "running" && badge("warn", words(executor.state)),
      executor.totals.stalled > 0 && badge("bad", `${exact(executor.totals.stalled)} stalled`));
    tab.href = linkTo(executor);
    return tab;
  }));
}

function drawConfig({ config }) {
  find("#config").replaceChildren(
    term("policy", config.policy),
    term("queue", config.queue),
    term("wait", config.wait),
    term("capacity", config.queue_capacity < 0 ? "unbounded" : `${exact(config.queue_capacity)} a worker`),
    term("when full", config.when_full),
    term("stealing", config.stealing ? "on" : "off"),
    term("timeout", config.default_timeout_seconds ? duration(config.default_timeout_seconds) : "none"),
    term("rate limit", config.rate_limited ? "on" : "none"));
}

function drawTotals({ totals, config }) {
  const count = (name, alarm) => {
    const value = totals[name];
    const tile = term(words(name), value < 1e6 ? exact(value) : short(value), value === 0 ? "muted" : alarm);
    tile.title = exact(value);
    return tile;
  };
  find("#totals").replaceChildren(
    term("busy workers", `${exact(totals.busy_workers)} / ${exact(config.workers)}`),
    count("pending"), count("blocked", "warn"), count("keys"), count("completed"), count("failed", "bad"),
    count("timed_out", "bad"), count("rejected", "bad"), count("cancelled"), count("retries"), count("steals"));
}

function drawOldest(executor) {
  fillTable("#oldest", executor.oldest_tasks.map((task) =>
    [runningCell(task), numberCell(String(task.worker ?? "–")), ageCell(task)]), "No task is running.");
}

function errorCell({ task, error, stack }) {
  if (!stack) return element("td", "error", error);
  const id = JSON.stringify([task, error]);
  const details = element("details", "", element("summary", "", error), element("pre", "", stack));
  details.open = openStacks.has(id);
  details.ontoggle = () => (details.open ? openStacks.add(id) : openStacks.delete(id));
  return element("td", "error", details);
}

function drawFailures(page, { failures }) {
  fillTable("#failures", failures.map((failure) => [
    numberCell(relative(page, failure.time)),
    numberCell(short(failure.count)),
    element("td", "", failure.retried ? badge("warn", "retried") : badge("bad", failure.stack ? "panicked" : words(failure.status))),
    taskCell(failure.task, failure.key),
    errorCell(failure),
  ]));
}

function drawJobs(page, { jobs }) {
  const when = (time) => numberCell(time ? relative(page, time) : "–");
  const alarm = (count, kind) => numberCell(short(count), count ? kind : "muted");
  find("#jobs").hidden = jobs.length === 0;
  fillTable("#jobs", jobs.map((job) => [
    taskCell(job.name, "", job.active > 0 && badge("main", "active")),
    element("td", "", job.schedule), when(job.last_run), when(job.next), numberCell(short(job.runs)),
    alarm(job.skips, "warn"), alarm(job.failures, "bad"), alarm(job.refusals, "bad"),
    element("td", "error", job.last_error),
  ]));
}

function draw() {
  if (!latest) return;
  const shown = latest.executors.find((executor) => linkTo(executor) === location.hash) ?? latest.executors[0];
  drawTabs(latest, shown);
  find("main").hidden = !shown;
  find("#nothing").hidden = Boolean(shown);
  if (!shown) return;
  drawConfig(shown);
  drawTotals(shown);
  drawCharts(latest, shown);
  drawWorkers(shown);
  drawOldest(shown);
  drawJobs(latest, shown);
  drawFailures(latest, shown);
}

async function refresh() {
  const status = find("#status");
  try {
    const response = await fetch("?format=json", { signal: AbortSignal.timeout(pollTimeout) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    latest = await response.json();
    draw();
    status.className = "muted";
    status.textContent = `Updated ${new Date(latest.time).toLocaleTimeString("en-GB")}`;
  } catch (error) {
    status.className = "bad";
    status.textContent = `Not updating: ${error.message}`;
  }
}

async function poll() {
  // A redraw would take away the text that the reader is selecting.
  const held = document.hidden || find("#freeze").checked || !getSelection().isCollapsed;
  if (!latest || !held) await refresh();
  setTimeout(poll, pollPeriod);
}

onhashchange = onresize = draw;
listenToWorkers(draw);
poll();
