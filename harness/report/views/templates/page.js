"use strict";
// The address holds what is open: #cell/SCENARIO/RELEASE[/OTHER], or the id of a finding.
// Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const dialog = byId("cell");
let slug = "";  // of the scenario in the dialog

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

function table(header, rows) {
  const head = element("tr", "", header.map((text) => element("th", "", text)));
  const body = rows.map(({ name, note, cells, differs }) =>
    element("tr", differs ? "differs" : "",
      element("th", "", differs ? "≠\u00a0" : "", name, note ? element("small", "", note) : null),
      cells.map((text) => element("td", "", element("div", text == null ? "quiet" : "", text ?? "none")))));
  return element("table", "values", head, body);
}

// Each section lists its rows, with one cell for each release on show.
function sections(data, shown) {
  const runs = shown.map((index) => data.runs[index]);
  const varies = (items) => new Set(items).size > 1;
  const row = (name, cells) => ({ name, cells, differs: varies(cells) });
  const rows = (values) => values
    .filter((value) => shown.some((index) => value.texts[index] != null))
    .map((value) => {
      const groups = shown.map((index) => value.groups[index]);
      return {
        name: value.name,
        note: value.note,
        cells: shown.map((index) => data.pool[value.texts[index]]),
        // What one release alone records is no change in results.
        differs: varies(groups) && !groups.includes(null),
      };
    });
  const messages = ["traceback", "warnings", "output", "omitted"]
    .map((key) => row(key, runs.map((run) => data.pool[run[key]] || null)));
  const known = JSON.parse(byId("environments").textContent);
  const environments = runs.map((run) => known[run.environment]);
  const packages = [...new Set(environments.flatMap(Object.keys))];
  return {
    "Outcome": [row("result", runs.map((run) => run.trouble || "finished")), ...messages]
      .filter(({ cells }) => cells.some(Boolean)),
    "Parameters in effect that vary by release": rows(data.parameters),
    "Values": rows(data.values),
    "Environment": packages.map((name) => row(name, environments.map((each) => each[name]))),
  };
}

function openCell(scenario, release, other) {
  const source = byId(`data-${scenario}`);
  if (!source) return;
  const data = JSON.parse(source.textContent);
  const releases = data.runs.map((run) => run.release);
  if (!releases.includes(release)) return;
  slug = scenario;
  const shown = [...new Set([release, other])].map((each) => releases.indexOf(each))
    .filter((index) => index >= 0).sort((a, b) => a - b);
  const header = shown.map((index) => releases[index]);
  const comparing = shown.length > 1;

  const options = () => data.runs.map((run) => new Option(`${run.release}  ${run.label}`, run.release));
  byId("release").replaceChildren(...options());
  byId("other").replaceChildren(new Option("nothing", ""), ...options());
  byId("release").value = release;
  byId("other").value = comparing ? other : "";
  byId("differing-label").hidden = !comparing;
  byId("cell-title").textContent = `${data.name} on ${header.join(" and ")}`;

  const parts = [];
  const stretch = data.stretches.find((each) => each.runs.includes(release));
  if (!comparing && stretch.runs.length > 1) {
    parts.push(element("p", "quiet", `This cell covers the runs on ${stretch.runs.join(", ")}.`));
  }
  if (!comparing && stretch.inferred.length) {
    parts.push(element("p", "quiet", `Inferred, not run: ${stretch.inferred.join(", ")}.`));
  }
  const [before, after] = data.command;
  if (before) {
    const spec = shown.map((index) => data.runs[index].exact ?? releases[index]).join(",");
    const command = element("pre", "", `${before} -r ${spec} ${after}`.trim());
    parts.push(element("div", "copy", command, element("button", "", "Copy")));
  }
  // Against a run that failed, hiding what is not "different" would hide all that it lacks.
  const sift = comparing && byId("differing").checked && shown.every((i) => !data.runs[i].trouble);
  for (const [title, all] of Object.entries(sections(data, shown))) {
    if (!all.length) continue;
    const rows = sift ? all.filter(({ differs }) => differs) : all;
    const hidden = all.length - rows.length;
    parts.push(element("h3", "", title, hidden ? element("small", "", `${hidden} not shown`) : null));
    parts.push(rows.length ? table(["", ...header], rows) : element("p", "quiet", "No difference."));
  }
  if (data.more) parts.push(element("p", "quiet", `${data.more} more values are in matrix.json.`));
  byId("cell-body").replaceChildren(...parts);
  if (!dialog.open) dialog.showModal();
}

function follow() {
  const [kind, ...rest] = location.hash.slice(1).split("/").map(decodeURIComponent);
  if (kind === "cell") return openCell(...rest);
  slug = "";
  dialog.close();
  if (byId(kind) instanceof HTMLDetailsElement) {
    for (let node = byId(kind); node; node = node.parentElement.closest("details")) node.open = true;
    byId(kind).scrollIntoView();
  }
}

function filterGrid() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll("#grid tbody tr")];
  for (const row of rows) {
    const text = `${row.textContent} ${row.dataset.causes}`.toLowerCase();
    row.hidden = (byId("hide-same").checked && "same" in row.dataset)
      || !words.every((word) => text.includes(word));
  }
  byId("matches").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

async function copy(button) {
  const source = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers withhold the clipboard from pages served over plain HTTP.
    getSelection().selectAllChildren(source);
    button.textContent = "Selected";
  }
  setTimeout(() => { button.textContent = "Copy"; }, 1500);
}

dialog.addEventListener("change", () => {
  const address = ["cell", slug, byId("release").value, byId("other").value].filter(Boolean);
  history.replaceState(null, "", `#${address.map(encodeURIComponent).join("/")}`);
  follow();
});
dialog.addEventListener("close", () => {
  // Closed by the reader, not by a link: forget the address, so that the cell can open again.
  if (slug && !dialog.open) history.replaceState(null, "", location.href.split("#")[0]);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy button")) copy(target);
});
byId("grid").addEventListener("input", filterGrid);

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll(":is(.finding, .more, #verdict details):not([open])")];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});
addEventListener("hashchange", follow);
follow();
