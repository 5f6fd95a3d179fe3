// The dialog: one run, two runs side by side, or the history of a scenario.

const dialog = byId("cell");

// Each number is kept in one piece, wherever the line has to break.
function valueCell(text, absence) {
  if (text == null) return element("td", "", element("div", "quiet", absence));
  const pieces = String(text).split(/((?<![\w.])-?\d[\d.]*(?:e[-+]?\d+)?,?)/);
  return element("td", "", element("div", "", pieces.map((piece, at) => (at % 2 ? element("span", "", piece) : piece))));
}

function valueTable(header, rows) {
  const head = element("tr", "", ["", ...header].map((text) => element("th", "", text)));
  const body = rows.map(({ name, note, cells, state, absence = "none" }) =>
    element("tr", state === "differs" ? "differs" : "",
      element("th", "", state === "differs" && "≠\u00a0", name, note && element("small", "", note)),
      cells.map((text) => valueCell(text, absence))));
  return element("table", "values", head, body);
}

// A row's state is "differs", "equal", or "partial" if one of the runs does not store it.
function sections(data, shown, moved) {
  const runs = shown.map((index) => data.runs[index]);
  const stateOf = (items) => (new Set(items).size > 1 ? "differs" : "equal");
  const row = (name, cells) => ({ name, cells, state: stateOf(cells) });
  const rows = (values) => values
    .filter((value) => shown.some((index) => value.texts[index] != null))
    .map(({ name, note, texts, groups }) => {
      const cells = shown.map((index) => data.pool[texts[index]]);
      let state = stateOf(shown.map((index) => groups[index]));
      if (cells.includes(undefined)) state = "partial";
      if (moved.has(name) && stateOf(cells) === "differs") state = "differs";
      return { name, note, cells, state, absence: "not stored" };
    });
  const messages = ["traceback", "warnings", "output", "omitted"]
    .map((key) => ({ ...row(key, runs.map((run) => data.pool[run[key]] || null)), absence: "none stored" }));
  const environments = runs.map((run) => shared.environments[run.environment]);
  const packages = [...new Set(environments.flatMap(Object.keys))];
  return {
    "Outcome": [row("result", runs.map((run) => run.trouble || "finished")), ...messages]
      .filter(({ cells }) => cells.some(Boolean)),
    "Parameters in effect that vary by release": rows(data.parameters),
    "Stored values": rows(data.values),
    "Environment": packages.map((name) => row(name, environments.map((each) => each[name]))),
  };
}

function sectionParts(title, all, header, onlyDiffering) {
  const rows = onlyDiffering ? all.filter(({ state }) => state === "differs") : all;
  const hidden = [["equal", "equal"], ["partial", "stored for one release only"]]
    .map(([state, words]) => [all.filter((row) => row.state === state).length, words])
    .filter(([number]) => onlyDiffering && number)
    .map((parts) => parts.join(" "));
  return [
    element("h3", "", title, hidden.length > 0 && element("small", "", `not shown: ${hidden.join(", ")}`)),
    rows.length > 0 && valueTable(header, rows),
  ];
}

// It runs these cells alone, and into a folder of their own, which is never the one being read.
function reproduction(data, runs) {
  const [before, after] = data.command;
  // "+candidate" marks a second stack of one version, which no -r can name.
  const isNamed = data.commandNamesSides || !runs.some(({ release }) => release.endsWith("+candidate"));
  if (!before || !isNamed) return [];
  const releases = runs.map((run) => run.exact ?? run.release);
  let folder = [data.slug, ...releases].join("-").replace(/[^\w.-]/g, "-");
  if (location.pathname.includes(`/${folder}/`)) folder += "-again";
  const choice = data.commandNamesSides ? "" : ` -r ${releases.join(",")}`;
  const command = `${before}${choice} --out results/cells/${folder} ${after}`;
  return [element("h3", "", "Run it again"), Object.assign(copyable(command.trim()), { id: "command" })];
}

function runSummary(data, release) {
  const stretch = stretchAt(data, positionOf(release));
  const others = data.runs.map((run) => run.release).filter((each) => stretchAt(data, positionOf(each)) === stretch);
  const changes = data.changes.filter(({ to, isBehindFix }) => to === stretch.from && !isBehindFix);
  return [
    changeList(data, changes),
    others.length > 1 && quiet(`This cell covers the runs on ${others.join(", ")}.`),
    stretch.inferred && quiet(`Inferred, not run: ${stretch.inferred.join(", ")}.`),
  ];
}

function fillControls(data, release, other) {
  const option = (run) => new Option(`${run.release}  ${run.label}`, run.release);
  const fill = (select, options, value) => {
    // Replacing the options of a list that is being stepped through would close it.
    const texts = (all) => [...all].map(({ text }) => text).join();
    if (texts(select.options) !== texts(options)) select.replaceChildren(...options);
    select.value = value;
  };
  fill(byId("release"), data.runs.map(option), release);
  const others = data.runs.filter((run) => run.release !== release).map(option);
  fill(byId("other"), [new Option("nothing", ""), ...others], other ?? "");
  byId("differing-label").hidden = !other;
}

function dataNamed(slug) {
  const data = scenarioData(slug) ?? scenarioData(slug?.toLowerCase());
  if (!data) throw new BadAddress(`This report has no scenario named “${slug ?? ""}”.`);
  return data;
}

function showDialog(data, title, parts, hasControls) {
  const view = `${data.slug} ${hasControls}`;
  const isNew = !dialog.open || dialog.dataset.view !== view;
  Object.assign(dialog.dataset, { slug: data.slug, view });
  byId("cell-title").textContent = title;
  byId("cell-controls").hidden = !hasControls;
  byId("cell-body").replaceChildren(element("div", "", parts));
  if (!dialog.open) dialog.showModal();
  if (isNew) dialog.scrollTop = 0;
}

function openHistory(slug) {
  const data = dataNamed(slug);
  showDialog(data, `${data.name}: every change`, historyBody(data), false);
}

function openCell(slug, ...names) {
  const data = dataNamed(slug);
  const known = data.runs.map((run) => run.release);
  const [release, other] = new Set((names.length ? names : [""]).slice(0, 2).map((name) => {
    const found = releaseNamed(name, known);
    if (!found) throw new BadAddress(`${data.name} has no run on “${name}”. It has ${known.join(", ")}.`);
    return found;
  }));
  const header = known.filter((each) => each === release || each === other);
  const shown = header.map((each) => known.indexOf(each));
  const runs = shown.map((index) => data.runs[index]);
  const [first, last] = header.map(positionOf);
  const changes = other ? between(data, first, last).changes.filter((each) => !each.isBehindFix) : [];
  const moved = new Set(changes.flatMap(({ differences = [] }) => differences.map(([name]) => name)));
  const onlyDiffering = Boolean(other) && byId("differing").checked;

  fillControls(data, release, other);
  showDialog(data, `${data.name} on ${header.join(" and ")}`, [
    header.includes(shared.patchedOn) && element("p", "", `The run on ${shared.patchedOn} is of the code with the patch.`),
    other ? comparisonSummary(data, first, last) : runSummary(data, release),
    element("p", "", link(`Every change of ${data.name}`, "history", data.slug)),
    Object.entries(sections(data, shown, moved))
      .map(([title, all]) => all.length > 0 && sectionParts(title, all, header, onlyDiffering)),
    data.more > 0 && quiet(`${counted(data.more, "more value")}, not compared here, can be found in matrix.json.`),
    reproduction(data, runs),
  ], true);
}
