// The address holds all that the reader chose: #ROUTE?filter=WORDS&hide=same&show=all.
// A route is cell/SCENARIO/RELEASE[/OTHER], history/SCENARIO, between/OLD/NEW, or an element's id.

const DIALOGS = { cell: openCell, history: openHistory };
let route = "";
let routeBehindDialog = "";

function address(to) {
  const query = new URLSearchParams();
  if (byId("filter").value) query.set("filter", byId("filter").value);
  if (byId("hide-same").checked) query.set("hide", "same");
  if (!byId("differing").checked) query.set("show", "all");
  const fragment = query.size ? `${to}?${query}` : to;
  return location.href.split("#")[0] + (fragment && `#${fragment}`);
}

// A new place is a step in the browser's history. A changed control only amends the address.
function visit(to) {
  if (address(to) !== location.href) history.pushState(null, "", address(to));
  follow({ scrolls: true });
}

function amend(to) {
  history.replaceState(null, "", address(to));
  follow({ scrolls: false });
}

function reveal(id, scrolls) {
  const target = byId(id);
  if (!target?.closest("main")) throw new BadAddress(`This report has no part named “${id}”.`);
  for (let node = target.closest("details"); node; node = node.parentElement.closest("details")) node.open = true;
  document.querySelector(".linked")?.classList.remove("linked");
  target.classList.add("linked");
  if (!scrolls) return;
  target.scrollIntoView();
  // The keyboard and a screen reader go on from where the link leads.
  const start = target.querySelector(":scope > summary") ?? Object.assign(target, { tabIndex: -1 });
  start.focus({ preventScroll: true });
}

function follow({ scrolls }) {
  const [, path, search] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const query = new URLSearchParams(search);
  route = path;
  byId("filter").value = query.get("filter") ?? "";
  byId("hide-same").checked = query.get("hide") === "same";
  byId("differing").checked = query.get("show") !== "all";
  byId("notice").hidden = true;
  filterGrid();
  try {
    const [kind, ...steps] = path.split("/").filter(Boolean).map(decodeURIComponent);
    if (Object.hasOwn(DIALOGS, kind)) return DIALOGS[kind](...steps);
    routeBehindDialog = path;
    dialog.close();
    if (kind === "between" && steps.length) openBetween(...steps);
    if (kind) reveal(kind, scrolls);
    else if (scrolls && search) byId("grid").scrollIntoView();
  } catch (error) {
    if (!(error instanceof BadAddress || error instanceof URIError)) throw error;
    route = routeBehindDialog = "";
    dialog.close();
    const why = error instanceof BadAddress ? error.message : "It is damaged.";
    Object.assign(byId("notice"), { hidden: false, textContent: `The address leads nowhere. ${why}` });
  }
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
  amend(routeOf("cell", dialog.dataset.slug, byId("release").value, byId("other").value));
});
dialog.addEventListener("close", () => {
  // Closed by the reader, and not by an address: that is a step, which Back undoes.
  if (dialog.open || route === routeBehindDialog) return;
  route = routeBehindDialog;
  history.pushState(null, "", address(route));
});
byId("grid").addEventListener("input", () => amend(route));
byId("between")?.addEventListener("change", () => amend(routeOf("between", byId("from").value, byId("to").value)));
document.addEventListener("click", (event) => {
  if (event.target.matches(".copy button")) copy(event.target);
  const href = event.target.closest("a")?.getAttribute("href");
  if (href?.startsWith("#") && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    const isToChoice = href === "#between";
    visit(isToChoice ? routeOf("between", byId("from").value, byId("to").value) : href.slice(1));
  }
});

let openedForPrint = [];
const placeOfPatch = document.createComment("");
byId("patch")?.before(placeOfPatch);
addEventListener("beforeprint", () => {
  // A patch can fill pages, so on paper it follows the findings.
  if (byId("patch")) byId("findings")?.after(byId("patch"));
  const wanted = ":is(.finding, .more, #patch, #verdict details, dialog details):not([open])";
  openedForPrint = [...document.querySelectorAll(wanted)];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  if (byId("patch")) placeOfPatch.after(byId("patch"));
  for (const details of openedForPrint) details.open = false;
});
// Coming back from a dialog, the page is where the reader left it.
addEventListener("hashchange", () => follow({ scrolls: location.hash.slice(1).split("?")[0] !== routeBehindDialog }));
if (byId("between")) showBetween();
follow({ scrolls: true });
