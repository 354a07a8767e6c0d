// The record of the patient at hand: its filters, pages and highlights.

import { byId, call, element, fragment, number, tell } from "./parts.js";

const MARKS = [null, "topic", "sought"];
const TYPING_PAUSE = 200; // Milliseconds.

let item = null;
let term = "";
let latest = 0; // Answers to earlier requests are dropped.
let loading = false;
let mark = -1;
let typing;
let narrowed = false; // By a jump to a highlight, and so for this patient only.

export async function showRecord(wanted) {
  clearTimeout(typing);
  item = wanted;
  if (narrowed) narrowed = byId("highlighted").checked = false;
  term = byId("search").value = byId("type").value = "";
  for (const id of ["documents", "terms", "about", "count"]) byId(id).replaceChildren();
  byId("more").hidden = true;
  await load();
  byId("record").focus({ preventScroll: true });
}

export function toggleHighlighted() {
  byId("highlighted").checked = !byId("highlighted").checked;
  refresh();
}

export async function stepMark(step) {
  if (loading) return;
  const marks = () => byId("documents").querySelectorAll(byId("search").value.trim() ? ".sought" : "mark");
  const [wanted, of] = [Math.max(mark + step, 0), item];
  // Dropping the documents without highlights keeps the order of the rest, and saves many pages.
  while (of === item && wanted >= marks().length && !byId("more").hidden) {
    const start = byId("highlighted").checked ? byId("documents").children.length : 0;
    if (!start) narrowed = byId("highlighted").checked = true;
    if (!(await refresh(start))) return;
  }
  const found = marks();
  if (of !== item || !found.length) return;
  byId("documents").querySelector(".current")?.classList.remove("current");
  mark = Math.min(wanted, found.length - 1);
  found[mark].classList.add("current");
  found[mark].scrollIntoView({ block: "center" });
}

function refresh(start = 0) {
  return item === null ? false : load(start).catch((error) => tell(error.message, true));
}

async function load(start = 0) {
  const request = ++latest;
  loading = true;
  const page = await call("record", {
    item,
    term,
    start,
    search: byId("search").value,
    type: byId("type").value,
    highlighted: byId("highlighted").checked,
    newest_first: byId("newest").checked,
  }).finally(() => (loading &&= request !== latest));
  if (request !== latest) return false;
  if (!start) {
    mark = -1;
    byId("documents").replaceChildren();
    byId("record").scrollTop = 0;
    showSummary(page.summary);
  }
  byId("documents").append(...page.documents.map(article));
  const [matching, all] = [page.matching, page.summary.documents];
  const documents = `${number(all)} ${all === 1 ? "document" : "documents"}`;
  byId("count").textContent = matching < all ? `${number(matching)} of ${documents}` : documents;
  byId("more").hidden = byId("documents").children.length >= matching;
  return true;
}

function showSummary({ sex, ages, dates, types, terms }) {
  const about = [sex, ages.length && `age ${ages.join(" to ")}`, dates.join(" to ")];
  byId("about").textContent = about.filter(Boolean).join(" · ");
  const type = byId("type").value;
  const options = types.map(([name, count]) => new Option(`${name} (${number(count)})`, name));
  byId("type").replaceChildren(new Option("All types", ""), fragment(options));
  byId("type").value = type;
  byId("terms").replaceChildren(fragment(terms.map(chip)));
}

function chip([name, count]) {
  const onclick = () => {
    term = term === name ? "" : name;
    refresh();
  };
  const properties = { onclick, ariaPressed: term === name, title: "Show the documents with this term" };
  return element("button", properties, `${name} · ${number(count)}`);
}

function article({ date, type, age, code, text }) {
  const time = element("time", {}, date?.replace(" 00:00", "") ?? "No date");
  const kind = age === null ? type : `${type} · age ${age}`;
  const label = element("div", {}, time, kind, element("div", {}, highlighted(code)));
  return element("article", {}, label, element("p", { dir: "auto" }, highlighted(text)));
}

function highlighted(pieces) {
  return fragment(pieces.map(([text, kind]) => (kind ? element("mark", { className: MARKS[kind] }, text) : text)));
}

function showMore() {
  if (!loading && !byId("more").hidden) refresh(byId("documents").children.length);
}

byId("more").onclick = showMore;
new IntersectionObserver((entries) => entries.at(-1).isIntersecting && showMore()).observe(byId("more"));

byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => refresh(), TYPING_PAUSE);
};
byId("search").onkeydown = async (event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  clearTimeout(typing);
  if (event.key === "Escape") byId("search").value = "";
  byId("record").focus();
  if ((await refresh()) && event.key === "Enter") stepMark(1);
};
for (const id of ["type", "highlighted", "newest"]) {
  byId(id).onchange = () => {
    byId("record").focus();
    refresh();
  };
}
