// Which rows and values a job uses: subject, where, missing_values and window_days.
import { button, byId, checkboxes, element, optionsOf, ticked } from "./dom.js";

const form = byId("question");
const NUMBER = String.raw`-?\d+(\.\d+)?`;
const CODES = String.raw`\s*${NUMBER}(,?\s+${NUMBER})*\s*`;
let subjects = [];

export function resetSelection(dataset, usable) {
  const identifiers = dataset.columns.filter(({ type, repeats }) => type === "identifier" || repeats);
  subjects = [
    { text: "Not stated" },
    ...identifiers.map(({ name }) => ({ text: `Keep one row for each ${name}`, value: name })),
    { text: "Every row is a different person", value: null },
  ];
  form.elements.subject.replaceChildren(...subjects.map(({ text }) => new Option(text)));
  byId("subject-field").hidden = !identifiers.some((column) => column.repeats);
  byId("window-field").hidden = dataset.layout !== "long";
  offerRules("where", usable, conditionFields);
  offerRules("codes", usable, codeFields);
}

/** The fields of a request. Those that are not set are undefined, which JSON leaves out. */
export function readSelection() {
  return {
    subject: subjects[form.elements.subject.selectedIndex].value,
    where: readRules("where"),
    missing_values: readRules("codes"),
    window_days: numberIn(form.elements.window_days),
  };
}

/** A refusal over repeated people as a question, with buttons that answer it and try again. */
export function askWhoIsWho({ column }) {
  const question =
    `The same ${column} is on several rows. If these are repeat visits of one person, counting ` +
    "each would make unrelated columns look linked. How should they be treated?";
  const answers = subjects.filter(({ value }) => value === column || value === null);
  const choose = (subject) => {
    form.elements.subject.selectedIndex = subjects.indexOf(subject);
    changed();
    form.requestSubmit();
  };
  return [question, ...answers.map((subject) => button(subject.text, () => choose(subject)))];
}

export const numberIn = (input) => (input.value === "" ? undefined : input.valueAsNumber);

const changed = () => form.dispatchEvent(new Event("change"));
const rulesIn = (list) => [...byId(list).children];

/** Let the user add a rule for a column, and take it away again. */
function offerRules(list, columns, fieldsFor) {
  const picker = byId(`${list}-column`);
  const adder = byId(`add-${list}`);
  picker.replaceChildren(...optionsOf(columns.map(({ name }) => name)));
  byId(list).replaceChildren();
  adder.onclick = () => {
    const column = columns[picker.selectedIndex];
    let rule = rulesIn(list).find((existing) => existing.column === column.name);
    if (!rule) {
      const { fields, read } = fieldsFor(column);
      const remove = () => {
        rule.remove();
        adder.focus();
        changed();
      };
      const legend = element("legend", {}, column.name, button("Remove", remove, "link"));
      rule = element("fieldset", { className: "rule", column: column.name, read }, legend, fields);
      byId(list).append(rule);
      changed();
    }
    rule.querySelector("input").focus();
  };
}

function readRules(list) {
  const entries = rulesIn(list).map((rule) => [rule.column, rule.read()]);
  const filled = entries.filter(([, value]) => value);
  return filled.length ? Object.fromEntries(filled) : undefined;
}

function conditionFields(column) {
  if (column.type === "category") return levelFields(column, (levels) => ({ in: levels }));
  const [min, max] = [0, 1].map(() => element("input", { type: "number", step: "any" }));
  const labels = [element("label", {}, "At least", min), element("label", {}, "At most", max)];
  return {
    fields: element("div", { className: "fields" }, ...labels),
    read: () => (min.value || max.value) && { min: numberIn(min), max: numberIn(max) },
  };
}

function codeFields(column) {
  if (column.type === "category") return levelFields(column, (levels) => levels);
  // A comma needs a space after it, so that 0,5 is refused rather than read as two codes.
  const hint = "Numbers with spaces between, such as 0 -999";
  const input = element("input", { pattern: CODES, title: hint });
  return {
    fields: element("label", { className: "field" }, hint, input),
    read: () => input.validity.valid && input.value.match(new RegExp(NUMBER, "g"))?.map(Number),
  };
}

function levelFields(column, asRule) {
  const fields = element("div", { className: "chips" }, ...checkboxes(column.levels));
  return { fields, read: () => ticked(fields).length && asRule(ticked(fields)) };
}
