// Topics, the queue of patients, and verdicts.

import { byId, call, element, fragment, number, tell } from "./parts.js";
import { showRecord, stepMark, toggleHighlighted } from "./record.js";

const GRADES = ["not relevant", "possibly relevant", "relevant"];
const main = document.querySelector("main");
const verdictButtons = document.querySelectorAll("footer [data-grade]");
const given = []; // This tab's verdicts, with the grades that they replaced.

let topics = [];
let topic = null;
let items = [];
let position = 0;
let seen = false; // A verdict is only ever about a record that is on the screen.
let busy = false;

// One action at a time: a key pressed meanwhile must not fall on the next patient.
async function act(action) {
  if (busy) return;
  main.ariaBusy = busy = true;
  try {
    await action();
  } catch (error) {
    tell(error.message, true);
  } finally {
    main.ariaBusy = busy = false;
    if (topic) showProgress();
  }
}

async function start() {
  const answer = await call("topics");
  topics = answer.topics;
  byId("assessor").textContent = `Assessor: ${answer.assessor}`;
  byId("topic").replaceChildren(fragment(topics.map(() => new Option())));
  const unfinished = topics.filter(({ done, total }) => done < total);
  await openTopic(unfinished.find(({ done }) => done) ?? unfinished[0] ?? topics[0]);
}

async function openTopic(wanted, item = null) {
  const queue = await call("queue", { topic: wanted.name });
  [topic, items] = [wanted, queue.items];
  byId("form-A").textContent = queue.forms.A ?? topic.name;
  for (const form of "BC") {
    byId(`form-${form}`).textContent = queue.forms[form] ?? "";
    byId(`form-${form}`).parentElement.hidden = !queue.forms[form];
  }
  const cell = (_, at) => element("button", { tabIndex: -1, onclick: () => act(() => go(at)) });
  byId("strip").replaceChildren(fragment(items.map(cell)));
  const first = items.findIndex((each) => (item === null ? each.grade === null : each.item === item));
  await go(Math.max(first, 0));
}

async function go(wanted) {
  if (!items[wanted]) return;
  [position, seen] = [wanted, false];
  if (byId("status").classList.contains("error")) tell("");
  showProgress();
  await showRecord(items[position].item);
  seen = true;
}

async function store(item, grade) {
  await call("verdict", { item, grade }).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
}

async function judge(grade) {
  if (!seen) return;
  const current = items[position];
  await store(current.item, grade);
  given.push({ topic, ...current });
  current.grade = grade;
  const saved = `Saved: patient ${position + 1} is ${GRADES[grade]}.`;
  const open = items.flatMap((each, at) => (each.grade === null ? [at] : []));
  if (open.length) {
    tell(saved);
    await go(open.find((at) => at > position) ?? open[0]);
  } else {
    const others = topics.some((each) => each !== topic && each.done < each.total);
    tell(`${saved} ${others ? "This topic is done: choose the next one above." : "Every topic is done."}`);
  }
}

async function undo() {
  const last = given.at(-1);
  if (!last) return;
  await store(last.item, last.grade);
  given.pop();
  await openTopic(last.topic, last.item);
  tell(`Undone: patient ${position + 1} is ${GRADES[last.grade] ?? "not judged"}.`);
}

function showProgress() {
  topic.total = items.length;
  topic.done = items.filter(({ grade }) => grade !== null).length;
  topics.forEach(({ name, done, total }, at) => {
    byId("topic").options[at].text = `${name} (${done === total ? "done" : `${done}/${total}`})`;
  });
  byId("topic").selectedIndex = topics.indexOf(topic);
  const [done, total] = ["done", "total"].map((key) => topics.reduce((sum, each) => sum + each[key], 0));
  Object.assign(byId("bar"), { max: total, value: done });
  byId("overall").textContent = `${number(done)} of ${number(total)} in all`;
  byId("progress").textContent = `${number(topic.done)} of ${number(topic.total)} judged`;
  byId("position").textContent = `Patient ${position + 1}`;
  [...byId("strip").children].forEach((cell, at) => {
    cell.dataset.grade = items[at].grade;
    cell.title = `Patient ${at + 1}: ${GRADES[items[at].grade] ?? "not judged"}`;
    cell.ariaCurrent = at === position;
  });
  for (const button of verdictButtons) {
    button.ariaPressed = Number(button.dataset.grade) === items[position].grade;
  }
  byId("undo").disabled = !given.length;
  byId("previous").disabled = position === 0;
  byId("next").disabled = position === items.length - 1;
}

const verdict = (grade) => () => act(() => judge(grade));
const move = (step) => () => act(() => go(position + step));
const ONCE = { n: verdict(0), p: verdict(1), r: verdict(2), u: () => act(undo), h: toggleHighlighted };
const KEYS = {
  ...ONCE,
  arrowleft: move(-1),
  arrowright: move(1),
  j: () => stepMark(1),
  k: () => stepMark(-1),
  "/": () => byId("search").focus(),
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const typing = event.target.matches("#search, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !(key in KEYS)) return;
  event.preventDefault();
  if (!(event.repeat && key in ONCE)) KEYS[key]();
});
for (const button of verdictButtons) {
  // The second click of a double click would judge the next patient unseen.
  button.onclick = (event) => event.detail < 2 && verdict(Number(button.dataset.grade))();
}
byId("undo").onclick = KEYS.u;
byId("previous").onclick = KEYS.arrowleft;
byId("next").onclick = KEYS.arrowright;
byId("topic").onchange = () => {
  tell("");
  act(() => openTopic(topics[byId("topic").selectedIndex]));
};

act(start);
