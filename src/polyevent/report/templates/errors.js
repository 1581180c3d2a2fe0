
// The errors, and the types' table that leads to them. This follows report.js.
const errors = data.errors.flatMap(([lang, model, rows]) =>
  rows.map(([kind, gold, predicted, words, predictedWords, id, misplaced, html]) => (
    { lang, model, kind, gold, predicted, words, predictedWords, id, misplaced, html }
  )));
const byKind = (some) => commonest(some.map((error) => error.kind)).map(([kind, count]) => `${grouped(count)} ${kind}`);

// How the scorer's counts of gold and predicted triggers divide into the correct ones and each kind of error.
function sums(inScope, lang, model, type) {
  const rows = data.counts.filter((row) => (!lang || row[0] === lang) && row[1] === model && (!type || row[2] === type));
  const [gold, predicted, correct] = [3, 4, 5].map((column) => rows.reduce((sum, row) => sum + row[column], 0));
  return Object.entries({ gold, predicted }).map(([side, total]) => {
    const wrong = inScope.filter((error) => (type ? error[side] === type : error[side] !== null));
    return element("span", {}, `${grouped(total)} ${side} = ${[`${grouped(correct)} correct`, ...byKind(wrong)].join(" + ")}`);
  });
}

browse("errors", PAGE, (value, find) => {
  const [lang, model, type, kind, side] = ["lang", "model", "type", "kind", "side"].map(value);
  const search = folded(value("search"));
  const sides = side ? [side] : ["gold", "predicted"];
  const inScope = errors.filter((error) => error.model === model && (!lang || error.lang === lang));
  const found = inScope.filter((error) => (!kind || error.kind === kind)
    && sides.some((each) => (type ? error[each] === type : error[each] !== null))
    && (!search || (error.searched ??= folded([error.words, error.predictedWords, error.id].join("\n"))).includes(search)));
  const kinds = byKind(found);
  find(".status").textContent = counted(found.length, "error") + (kinds.length > 1 ? `: ${kinds.join(", ")}` : "");
  find(".sums").replaceChildren(...(kind || search ? [] : sums(inScope, lang, model, type)));
  const words = commonest(found.map((error) => error.words.toLowerCase())).slice(0, 8).filter(([, count]) => count > 1);
  const listed = words.map(([word, count]) => element("span", {}, isolated(word), `\u00a0(${grouped(count)})`));
  find(".frequent").replaceChildren(...(listed.length ? ["Most often: ", ...joined(listed, ", ")] : []));
  return found;
}, (shown, find) => find(".list").replaceChildren(...shown.map((error) => {
  const about = [element("b", { class: "kind" }, error.kind), ` ${error.lang} · `, isolated(error.id)];
  if (error.misplaced) about.push(" · the gold trigger “", isolated(error.words, error.lang), "” is not at its offsets");
  return entry(about, error.html);
})));

for (const link of document.querySelectorAll(".by-type a")) {
  link.addEventListener("click", () => {
    const { panel: lang } = link.closest("[data-panel]").dataset;
    const [{ model }, { type }] = [link.closest("tr").dataset, link.closest("tbody").dataset];
    const control = (name) => document.querySelector(`#errors [name=${name}]`);
    const wanted = { lang, model, type, side: link.dataset.side, kind: "", search: "" };
    for (const [name, value] of Object.entries(wanted)) control(name).value = value;
    control("type").dispatchEvent(new Event("input"));
  });
}

// A type's rows move together, by the figure in the first of them.
for (const button of document.querySelectorAll(".by-type button")) {
  button.addEventListener("click", () => {
    const [heading, table] = [button.parentNode, button.closest("table")];
    const [column, before] = [heading.cellIndex, heading.getAttribute("aria-sort")];
    const ascending = before ? before === "descending" : column === 0;
    const figure = (body) => Number(body.rows[0].cells[column].textContent.replaceAll(",", ""));
    const compare = (a, b) => (column ? figure(a) - figure(b) : a.dataset.type.localeCompare(b.dataset.type));
    table.append(...[...table.tBodies].sort((a, b) => (ascending ? compare(a, b) : compare(b, a))));
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  });
}
