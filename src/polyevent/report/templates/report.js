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

// Without case, accents, or the optional marks of Arabic and Hebrew. Indic and Thai vowel signs are letters, and stay.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]/g;
const PLAIN = { ł: "l", đ: "d", ø: "o", ħ: "h", ς: "σ", "’": "'" }; // these have no decomposed form
const folded = (text) => text.normalize("NFKD").replace(OPTIONAL_MARKS, "").toUpperCase().toLowerCase()
  .replace(/[łđøħς’]/g, (letter) => PLAIN[letter]).normalize("NFC").trim();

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
  for (const each of section.querySelectorAll("select, [type=search], [type=checkbox]")) {
    // Another language keeps the example's place.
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

const typeBoxes = [...document.querySelectorAll("#tagged .pe-legend input")];
browse("tagged", PAGE, (value, find) => {
  const all = data.tagged.find(([lang, model]) => lang === value("lang") && model === value("model"))?.[2] ?? [];
  const counts = new Map(commonest(all.flatMap(([, types]) => types)));
  data.tagged_types.forEach((type, n) => { typeBoxes[n].parentNode.lastChild.textContent = grouped(counts.get(type) ?? 0); });
  const ticked = data.tagged_types.filter((_, n) => typeBoxes[n].checked);
  const found = all.filter(([, types]) => !ticked.length || types.some((type) => ticked.includes(type)));
  find(".status").textContent = (ticked.length ? `${grouped(found.length)} of ` : "") + counted(all.length, "document");
  return found;
}, (shown, find) => find(".list").replaceChildren(...shown.map(([id, , html]) => entry([isolated(id)], html))));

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
