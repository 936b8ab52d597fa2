"use strict";

// A few workers are a table. More are a map of them all, and a page of the table.
const rowsPerPage = 10;
const mapHeight = 200;
let workerPage = 0;
let workerAt = () => undefined;

const ageOf = (worker) => worker.task?.age_seconds ?? -1;
const workerOrders = {
  id: (a, b) => a.id - b.id,
  age: (a, b) => ageOf(b) - ageOf(a),
  queue: (a, b) => b.queued - a.queued,
};

const workerKinds = { idle: "idle", soft: "running", main: "over 1 s", bad: "stalled" };

function kindOf({ task }) {
  if (!task) return "idle";
  if (task.stalled) return "bad";
  return task.age_seconds >= 1 ? "main" : "soft";
}

function drawWorkerMap(workers, longestQueue) {
  const canvas = find("#map canvas");
  const width = canvas.clientWidth;
  const step = Math.max(2, Math.min(22, Math.floor(Math.sqrt((width * mapHeight) / workers.length))));
  const side = step > 8 ? step - 2 : step > 3 ? step - 1 : step;
  const columns = Math.max(1, Math.floor(width / step));
  canvas.width = width * devicePixelRatio;
  canvas.height = Math.ceil(workers.length / columns) * step * devicePixelRatio;

  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const theme = getComputedStyle(canvas);
  const colours = Object.fromEntries([...Object.keys(workerKinds), "warn"].map((kind) => [kind, theme.getPropertyValue(`--${kind}`)]));
  const counts = {};
  workers.forEach((worker, i) => {
    const x = (i % columns) * step, y = Math.floor(i / columns) * step, kind = kindOf(worker);
    counts[kind] = (counts[kind] ?? 0) + 1;
    pen.fillStyle = colours[kind];
    pen.fillRect(x, y, side, side);
    pen.fillStyle = colours.warn;
    pen.fillRect(x, y + side, side, -Math.ceil((side / 2) * (worker.queued / longestQueue)));
  });
  find("#map .legend").replaceChildren(
    ...Object.entries(workerKinds).map(([kind, name]) => swatch(kind, `${name} `, element("b", "", exact(counts[kind] ?? 0)))),
    swatch("warn", "queue"));
  workerAt = ({ offsetX, offsetY }) =>
    offsetX < columns * step ? workers[Math.floor(offsetY / step) * columns + Math.floor(offsetX / step)] : undefined;
}

function matches({ id, task }, wanted) {
  if (/^#\d+$/.test(wanted)) return wanted === `#${id}`;
  return wanted === String(id) || `${task?.name ?? ""} ${task?.key ?? ""}`.toLowerCase().includes(wanted);
}

function drawWorkers({ workers }) {
  const many = workers.length > rowsPerPage;
  const longestQueue = workers.reduce((longest, worker) => Math.max(longest, worker.queued), 1);
  for (const part of ["#map", "#controls", "#pager"]) find(part).hidden = !many;
  let listed = workers;
  if (many) {
    drawWorkerMap(workers, longestQueue);
    const wanted = find("#filter").value.trim().toLowerCase();
    const found = workers.filter((worker) => matches(worker, wanted)).sort(workerOrders[find("#order").value]);
    const lastPage = Math.max(0, Math.ceil(found.length / rowsPerPage) - 1);
    workerPage = Math.min(workerPage, lastPage);
    const first = workerPage * rowsPerPage;
    listed = found.slice(first, first + rowsPerPage);
    find("#pager span").textContent = found.length ? `${exact(first + 1)}–${exact(first + listed.length)} of ${exact(found.length)}` : "";
    find("#previous").disabled = workerPage === 0;
    find("#next").disabled = workerPage === lastPage;
  }
  fillTable("#workers", listed.map(({ id, task, queued, completed }) => {
    const queue = numberCell(exact(queued), "queue");
    queue.style.setProperty("--share", `${(100 * queued) / Math.max(10, longestQueue)}%`);
    return [numberCell(String(id)), task ? runningCell(task) : element("td", "muted", "idle"), ageCell(task), queue, numberCell(exact(completed))];
  }), "No worker matches.");
}

function listenToWorkers(redraw) {
  const turnTo = (page) => { workerPage = page; redraw(); };
  find("#filter").oninput = find("#order").onchange = () => turnTo(0);
  find("#previous").onclick = () => turnTo(workerPage - 1);
  find("#next").onclick = () => turnTo(workerPage + 1);
  const canvas = find("#map canvas");
  canvas.onmousemove = (event) => {
    const worker = workerAt(event);
    canvas.title = worker ? `Worker ${worker.id}: ${worker.task?.name ?? "idle"}, ${exact(worker.queued)} queued` : "";
  };
  canvas.onclick = (event) => {
    const worker = workerAt(event);
    find("#filter").value = worker ? `#${worker.id}` : "";
    turnTo(0);
  };
}
