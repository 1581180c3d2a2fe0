"use strict";
// Users' text enters the page through `element`, as text, or as an `html` string that the templates have escaped.
const data = JSON.parse(document.getElementById("data").textContent);
const PAGE = 10;
const grouped = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

function element(name, attributes, ...children) {
  const node = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}
const isolated = (text, lang) => element("bdi", lang ? { lang } : {}, text);
const joined = (nodes, between) => nodes.flatMap((node, n) => (n ? [between, node] : [node]));

function entry(about, html) {
  const item = element("li", {}, element("p", { class: "pe-about" }, ...about));
  item.insertAdjacentHTML("beforeend", html);
  return item;
}

// Pages through the items that `select` gives for the section's filters. Only those shown become elements.
function browse(id, size, select, show) {
  const section = document.getElementById(id);
  if (!section) return;
  const control = (name) => section.querySelector(`[name=${name}]`);
  const find = (selector) => section.querySelector(selector);
  let items = [];
  let page = 1;

  function turn(wanted) {
    const pages = Math.max(Math.ceil(items.length / size), 1);
    page = Math.min(Math.max(Math.trunc(wanted) || 1, 1), pages);
    Object.assign(control("page"), { value: page, max: pages });
    find(".pages").textContent = grouped(pages);
    // Not `disabled`, which would drop the keyboard's focus.
    control("previous").setAttribute("aria-disabled", page === 1);
    control("next").setAttribute("aria-disabled", page === pages);
    show(items.slice((page - 1) * size, page * size), find);
  }
  function filter(wanted) {
    items = select((name) => control(name).value, find);
    turn(wanted);
  }
  function go(wanted) {
    turn(wanted);
    if (find(".list")?.getBoundingClientRect().top < 0) find(".status").scrollIntoView();
  }
  for (const each of section.querySelectorAll("select, [type=search]")) {
    // Another language for the same sentence keeps its place.
    each.addEventListener("input", () => filter(size === 1 && each.name === "lang" ? page : 1));
  }
  control("previous").addEventListener("click", () => go(page - 1));
  control("next").addEventListener("click", () => go(page + 1));
  control("page").addEventListener("change", () => go(control("page").valueAsNumber));
  filter(1);
}

function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const errors = data.errors.flatMap(([lang, model, rows]) =>
  rows.map(([kind, gold, predicted, words, id, misplaced, html]) => (
    { lang, model, kind, gold, predicted, words, id, misplaced, html }
  )));

browse("errors", PAGE, (value, find) => {
  const [lang, model, type, kind] = ["lang", "model", "type", "kind"].map(value);
  const search = value("search").trim().toLowerCase();
  const found = errors.filter((error) =>
    error.model === model && (!lang || error.lang === lang) && (!kind || error.kind === kind)
    && (!type || error.gold === type || error.predicted === type)
    && (!search || error.words.toLowerCase().includes(search) || error.id.toLowerCase().includes(search)));
  const kinds = commonest(found.map((error) => error.kind)).map(([name, count]) => `${grouped(count)} ${name}`);
  find(".status").textContent = counted(found.length, "error") + (kinds.length > 1 ? `: ${kinds.join(", ")}` : "");
  const words = commonest(found.map((error) => error.words.toLowerCase())).slice(0, 8).filter(([, count]) => count > 1);
  const listed = words.map(([word, count]) => element("span", {}, isolated(word), `\u00a0(${grouped(count)})`));
  find(".frequent").replaceChildren(...(listed.length ? ["Most often: ", ...joined(listed, ", ")] : []));
  return found;
}, (shown, find) => find(".list").replaceChildren(...shown.map((error) => {
  const about = [element("b", { class: "kind" }, error.kind), ` ${error.lang} · `, isolated(error.id)];
  if (error.misplaced) about.push(" · the gold trigger “", isolated(error.words, error.lang), "” is not at its offsets");
  return entry(about, error.html);
})));

browse("tagged", PAGE, (value, find) => {
  const found = data.tagged.find(([lang, model]) => lang === value("lang") && model === value("model"))?.[2] ?? [];
  find(".status").textContent = counted(found.length, "document");
  return found;
}, (shown, find) => find(".list").replaceChildren(...shown.map(([id, html]) => entry([isolated(id)], html))));

// Arcs beside the rows. Each stands one step further out than those that it spans.
function drawTree(svg, table, sentence) {
  const box = table.getBoundingClientRect();
  const ys = [...table.tBodies[0].rows].map((row) => row.getBoundingClientRect()).map((r) => r.top + r.height / 2 - box.top);
  const arcs = sentence.heads.map((head, word) => ({ from: head - 1, word })).filter((arc) => arc.from >= 0);
  arcs.sort((a, b) => Math.abs(a.from - a.word) - Math.abs(b.from - b.word));
  const levels = ys.map(() => 0); // of the outermost arc over the gap below each word
  for (const arc of arcs) {
    const [low, high] = [Math.min(arc.from, arc.word), Math.max(arc.from, arc.word)];
    arc.level = Math.max(...levels.slice(low, high)) + 1;
    levels.fill(arc.level, low, high);
  }
  const step = 9;
  const edge = step * Math.max(...levels) + 10;
  svg.setAttribute("width", edge + 2);
  svg.setAttribute("height", box.height);
  svg.replaceChildren(...arcs.map(({ from, word, level }) => {
    const sign = Math.sign(word - from);
    const [x, start, end] = [edge - 7 - step * level, ys[from] + 5 * sign, ys[word]];
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", `M${edge} ${start}H${x + 5}q-5 0-5 ${5 * sign}V${end - 5 * sign}q0 ${5 * sign} 5 ${5 * sign}`
      + `H${edge}m-5-3l5 3l-5 3`);
    path.classList.toggle("trigger", sentence.types[from].length + sentence.types[word].length > 0);
    return path;
  }));
}

function wordRow({ sentence, choices, lang }, n) {
  const { source } = data.translation;
  const types = sentence.types[n].map((type) => element("small", {}, isolated(type)));
  const [head, weights] = [sentence.heads[n], choices.weights[n]];
  const candidates = choices.candidates[n].map((word, rank) => {
    const chosen = word === choices.translation[n];
    const weight = element("small", { dir: "ltr" }, `${chosen ? "✓ " : ""}${Math.round(100 * weights[rank])}%`);
    const shade = `candidate h${Math.round(5 * weights[rank])}${chosen ? " chosen" : ""}`;
    return element("td", { class: shade }, element("span", {}, isolated(word, lang), weight));
  });
  const arc = head ? [head, sentence.relations[n] ?? ""].join(" ").trim() : "root";
  return element("tr", { class: types.length ? "trigger" : "" },
    element("td", { class: "soft" }, n + 1),
    element("th", { scope: "row" }, isolated(sentence.words[n], source), ...types),
    ...(candidates.length ? candidates : [element("td", { class: "soft" }, isolated("kept as it is"))]),
    element("td", { class: "soft head" }, element("bdi", { dir: "ltr" }, arc)));
}

browse("translation", 1, (value) => {
  const [lang, type] = [value("lang"), value("type")];
  return data.translation.sentences
    .map((sentence, n) => ({ sentence, choices: data.translation.targets[lang][n], lang }))
    .filter(({ sentence }) => !type || sentence.types.flat().includes(type));
}, ([item], find) => {
  const { sentence, choices, lang } = item;
  find("[role=status]").replaceChildren(`Source sentence ${sentence.number} · `, isolated(sentence.key[0]));
  find(".source").innerHTML = sentence.html;
  Object.assign(find(".target"), { lang, dir: choices.dir }).replaceChildren(...joined(
    choices.translation.map((word, n) => (sentence.types[n].length ? element("b", {}, isolated(word)) : isolated(word))), " "));
  const rows = sentence.words.map((_, n) => wordRow(item, n));
  const width = Math.max(...rows.map((row) => row.cells.length));
  for (const row of rows) while (row.cells.length < width) row.insertCell(row.cells.length - 1);
  const headings = [["#", 1], ["Word", 1], ["Candidates", width - 3], ["Head", 1]];
  const header = element("tr", {}, ...headings.map(([name, colspan]) => element("th", { scope: "col", colspan }, name)));
  find("table").replaceChildren(element("thead", {}, header), element("tbody", {}, ...rows));
  find(".scroll").dir = find(".sentence").dir = sentence.dir;
  drawTree(find(".tree"), find("table"), sentence);
});

for (const section of document.querySelectorAll("section:has([data-panel])")) {
  const select = section.querySelector("select");
  select.addEventListener("input", () => {
    for (const panel of section.querySelectorAll("[data-panel]")) panel.hidden = panel.dataset.panel !== select.value;
  });
}

const names = new Intl.DisplayNames("en", { type: "language" });
for (const node of document.querySelectorAll("[data-language]")) {
  try {
    node.textContent = names.of(node.dataset.language);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error; // a code that the browser refuses stays as it is
  }
}
