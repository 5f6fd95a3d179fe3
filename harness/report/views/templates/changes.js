// What changes between two releases. This reads the comparison's findings, and never the stored
// values: many of those are left out, and what is left out may differ.

const positionOf = (release) => shared.releases.indexOf(release);
const stretchAt = (data, at) => data.stretches.find(({ from, to }) => from <= at && at <= to);
const overlaps = (first, last) => ({ from, to }) => from < last && first < to;

// Leaves out the changes that a later one undoes, where all of them lie between the two releases.
function lasting(changes, first, last) {
  let left = changes;
  for (const change of [...changes].sort((a, b) => b.to - a.to)) {
    const start = change.returnsTo?.find((at) => first <= at);
    if (start === undefined || last < change.to || !left.includes(change)) continue;
    left = left.filter(({ from, to, isBehindFix }) => isBehindFix || from < start || change.to < to);
  }
  return left;
}

// `first` and `last` are positions. The kind is "same" only where that was shown.
function between(data, first, last) {
  const [before, after] = [first, last].map((at) => stretchAt(data, at));
  const crossed = data.changes.filter(overlaps(first, last));
  const changes = lasting(crossed.filter(({ state }) => state !== "unstable"), first, last);
  const gaps = [...new Set(data.gaps.filter(overlaps(first, last)).map(({ text }) => `It ${text}`))];
  const isLacking = ({ state }) => state === "removed" || state === "not_yet";
  const found = (kind, ...reasons) => ({ kind, changes, reasons: [...reasons, ...gaps] });

  if (after.state === "removed" && before.state !== "removed") return found("removed");
  if (changes.length) return found("changed");
  if (isLacking(before) && isLacking(after)) return found("lacking");
  if (before.state === "not_yet" && after.state !== "absent") return found("added");
  if (before.hasResults && after.hasResults && !gaps.length) return found("same");
  const troubles = [[first, before], [last, after]]
    .filter(([, stretch]) => !stretch.hasResults)
    .map(([at, { state, trouble }]) => `On ${shared.releases[at]}: ${trouble ?? shared.labels[state].slice(2)}`);
  return found("unknown", ...troubles);
}

function shiftList(shifts) {
  return element("dl", "shifts", shifts.map(([caption, before, after]) =>
    element("div", "", element("dt", "", caption), element("dd", "", `${before} → `, element("b", "", after)))));
}

function causeLines({ heading, summary, fix, evidence }, inFull) {
  return [
    element("p", "", element("b", "", heading), inFull && summary && ` ${summary}`),
    inFull && fix && element("div", "fix", copyable(fix)),
    inFull && evidence.map((line) => quiet(line)),
  ];
}

// One row of a list of changes. `name` heads it where the list has several scenarios.
function changeItem(data, change, { first = 0, last = Infinity, name = null } = {}) {
  const [from, to] = [change.from, change.to].map((at) => shared.releases[at]);
  const { shifts = [], causes = [], differences = [], unlisted = 0 } = change;
  const hasRuns = !change.isBehindFix && [from, to].every((side) => data.runs.some((run) => run.release === side));
  const isOnShow = !name && change.from === first && change.to === last;
  const rows = differences.map(([value, summary]) =>
    element("tr", "", element("td", "", summary), element("td", "", element("code", "quiet", value))));
  return element("li", change.state,
    element("p", "", badge(change.state), " ", name, " ", element(name ? "span" : "b", "tight", `${from} → ${to}`)),
    element("div", "",
      !name && shifts.length > 0 && shiftList(shifts),
      element("p", "", change.summary),
      (change.from < first || last < change.to)
        && quiet("It was found between these two, so it may lie outside the releases that you chose."),
      change.isBehindFix && quiet("Hidden behind an earlier error: seen once its fix was applied."),
      causes.map((cause) => causeLines(cause, !name)),
      !name && rows.length > 0 && folded(`${counted(rows.length + unlisted, "value")} moved`,
        element("table", "moved", rows),
        unlisted > 0 && quiet(`These are the first ${rows.length}. The other ${unlisted} are in matrix.json.`)),
      element("p", "links",
        hasRuns && !isOnShow && link("Compare side by side", "cell", data.slug, to, from),
        change.anchor && link("Read the finding", change.anchor))));
}

function changeList(data, changes, span) {
  return element("ul", "results", changes.map((change) => changeItem(data, change, span)));
}

// The answer that heads a comparison of one scenario.
function comparisonSummary(data, first, last) {
  const { kind, changes, reasons } = between(data, first, last);
  const [from, to] = [first, last].map((at) => shared.releases[at]);
  const answer = {
    changed: `${counted(changes.length, "change")} from ${from} to ${to}.`,
    removed: `It is removed by ${to}.`,
    added: `It is new: ${from} does not have it.`,
    lacking: "Neither release has it.",
    same: `The results are the same on ${from} and ${to}.`,
    unknown: `It is not known whether the results are the same on ${from} and ${to}.`,
  }[kind];
  return [
    Object.assign(element("h3", "", answer), { id: "answer" }),
    reasons.map((reason) => element("p", "", reason)),
    changeList(data, changes, { first, last }),
  ];
}

// All that ever happens to one scenario, oldest first.
function historyBody(data) {
  const last = shared.releases.length - 1;
  const event = (at, state, text) => [at, element("li", state,
    element("p", "", badge(state), " ", element("b", "", shared.releases[at])), element("p", "", text))];
  const events = data.changes.map((change) => [change.to, changeItem(data, change)]);
  const start = data.stretches.find(({ state }) => !["not_yet", "absent"].includes(state));
  for (const stretch of data.stretches) {
    if (stretch.state === "removed" || (stretch === start && stretch.trouble)) {
      events.push(event(stretch.from, stretch.state, stretch.trouble));
    }
  }
  const results = data.stretches.filter(({ hasResults }) => hasResults);
  const [from, to] = [start?.from, results.at(-1)?.to];
  const isSame = from < to && between(data, from, to).kind === "same";
  const gaps = new Set(data.gaps.filter(overlaps(-1, last + 1)).map(({ text }) => `It ${text}`));
  return [
    data.title && quiet(data.title),
    isSame && element("p", "", `The results are the same from ${shared.releases[from]} to ${shared.releases[to]}.`),
    !isSame && !events.length && element("p", "", "No change was found, but its results were not compared on every release."),
    [...gaps, ...data.notes].map((line) => element("p", "", line)),
    element("ul", "results", events.sort(([a], [b]) => a - b).map(([, item]) => item)),
  ];
}
