
// The translation view. This follows report.js.
const INSPECT = "polyevent inspect data/choices.parquet";
const WORDS_SHOWN = 8;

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

const hasWord = ({ sentence, choices, search }, n) =>
  [sentence.words[n], choices.translation[n]].some((word) => folded(word) === search);

function wordRow(item, n) {
  const { sentence, choices, lang } = item;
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
  return element("tr", { class: `${types.length ? "trigger" : ""} ${item.search && hasWord(item, n) ? "found" : ""}` },
    element("td", { class: "soft" }, n + 1),
    element("th", { scope: "row" }, isolated(sentence.words[n], source), ...types),
    ...(candidates.length ? candidates : [element("td", { class: "soft" }, isolated("kept as it is"))]),
    element("td", { class: "soft head" }, element("bdi", { dir: "ltr" }, arc)));
}

function wordCommand(word) {
  const quoted = /^[\p{L}\p{M}\p{N}_-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return element("code", {}, `${INSPECT} --word${word.startsWith("-") ? "=" : " "}`, isolated(quoted));
}

// An entry is [word, translation, uses, translation, uses, …].
function wordEntry([word, ...counts], lang) {
  const chosen = counts.flatMap((each, n) => (n % 2 ? [] : [
    element("span", {}, each === word ? "unchanged" : isolated(each, lang), `\u200e\u00a0(${grouped(counts[n + 1])})`),
  ]));
  return element("li", {}, element("b", {}, isolated(word, data.translation.source)), " → ", ...joined(chosen, ", "));
}

// The words that are the typed one, then those translated as it, then those that begin with it.
function lookUp(typed, lang) {
  const [target, search] = [data.translation.targets[lang], folded(typed)];
  target.folded ??= target.words.map((entry) => entry.filter((each) => typeof each === "string").map(folded));
  const where = (test) => target.words.filter((_, n) => test(target.folded[n]));
  const exact = [...where((forms) => forms[0] === search), ...where((forms) => forms.includes(search))];
  const found = [...new Set([...exact, ...where((forms) => forms.some((form) => form.startsWith(search)))])];
  const notes = [];
  if (!exact.length) {
    const isWhole = target.words.length === target.vocabulary;
    notes.push("“", isolated(typed), isWhole ? "” is not in this language's training text. "
      : `” is not among the ${counted(target.words.length, "word")} that this page holds. `);
  }
  if (found.length > WORDS_SHOWN) notes.push(`These are the first ${WORDS_SHOWN} of ${grouped(found.length)} matches. `);
  const spelt = exact[0]?.find((each) => typeof each === "string" && folded(each) === search) ?? typed;
  return [
    element("ul", {}, ...found.slice(0, WORDS_SHOWN).map((entry) => wordEntry(entry, lang))),
    element("p", { class: "soft" }, ...notes, "For any word, in every language: ", wordCommand(spelt)),
  ];
}

browse("translation", 1, (value, find) => {
  const [lang, type, search] = [value("lang"), value("type"), folded(value("search"))];
  const { examples, with_triggers: withTriggers, words, vocabulary } = data.translation.targets[lang];
  const found = examples
    .map((choices) => ({ sentence: data.translation.sentences[choices.sentence], choices, lang, search }))
    .filter((item) => (!type || item.sentence.types.flat().includes(type))
      && (!search || item.sentence.words.some((_, n) => hasWord(item, n))));
  find(".limits").textContent = "For this language, the page holds "
    + (words.length === vocabulary ? `all ${counted(vocabulary, "source word")}`
      : `${grouped(words.length)} of the ${grouped(vocabulary)} source words (trigger words first, then the commonest)`)
    + `, and ${grouped(examples.length)} of the ${counted(withTriggers, "sentence")} with a trigger.`
    + (found.length ? "" : " None of those sentences matches.");
  find(".lookup").hidden = !search;
  if (search) find(".lookup").replaceChildren(...lookUp(value("search").trim(), lang));
  return found;
}, ([item], find) => {
  find(".example").hidden = !item;
  if (!item) return;
  const { sentence, choices, lang } = item;
  find(".pe-about").replaceChildren("From the document ", isolated(sentence.id));
  find(".command").textContent = `${INSPECT} --sentence ${choices.number}`;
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
