// Step 2: the form becomes a request for a job.
import { callJson } from "./api.js";
import { byId, checkboxes, optionsOf, ticked, withCode } from "./dom.js";
import { showPreview } from "./preview.js";
import { askWhoIsWho, numberIn, readSelection, resetSelection } from "./selection.js";

const form = byId("question");
const fields = form.elements;
const problem = byId("question-problem");
const TICKED_AT_FIRST = 12;
let dataset;
let submitting = false;

/** `onJob(job, dataset)` hears of each job that the server accepts. */
export function startQuestions(onJob) {
  form.onchange = ({ target }) => {
    if (target.name === "kind") byId("adjusting").open = target.value === "effect";
    refresh();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!submitting) submit(onJob);
  };
  // The browser cannot point at a wrong field that is folded away.
  const unfold = ({ target }) => target.closest("details")?.setAttribute("open", "");
  form.addEventListener("invalid", unfold, { capture: true });
  for (const [id, checked] of [["all-columns", true], ["no-columns", false]]) {
    byId(id).onclick = () => {
      for (const box of boxesIn("chosen-columns")) box.checked = checked;
      refresh();
    };
  }
}

export function askAbout(uploaded, example) {
  dataset = uploaded;
  byId("asking").hidden = !dataset;
  if (!dataset) return;
  const usable = dataset.columns.filter(({ type }) => type === "number" || type === "category");
  const names = usable.map(({ name }) => name);
  // A category with more than two levels has no order, so it can only be a covariate.
  const ordered = usable.filter(({ levels }) => levels.length <= 2);
  const measured = ordered.filter(({ distinct }) => distinct > 10);
  const twoValued = ordered.filter(({ distinct }) => distinct === 2);
  const [a, b] = (measured.length > 1 ? measured : ordered).map(({ name }) => name);
  const first = { a, b, treatment: twoValued.at(-1)?.name ?? a, outcome: b };
  if (example) Object.assign(first, { a: example.a, b: example.b, outcome: example.b });

  form.reset();
  for (const [field, name] of Object.entries(first)) {
    fields[field].replaceChildren(...optionsOf(ordered.map((column) => column.name)));
    fields[field].value = name ?? "";
  }
  fields.target.replaceChildren(
    new Option("Every pair", ""),
    ...names.map((name) => new Option(`${name} against the rest`, name)),
  );
  byId("chosen-columns").replaceChildren(...checkboxes(names, names.length <= TICKED_AT_FIRST));
  byId("covariates").replaceChildren(...checkboxes(names));
  byId("first-tier").replaceChildren(...checkboxes(names));
  const numbers = usable.filter(({ type }) => type === "number").map(({ name }) => name);
  byId("real-spikes").replaceChildren(...checkboxes(numbers));
  for (const fold of form.querySelectorAll("details")) fold.open = false;
  resetSelection(dataset, usable);
  refresh();
  byId("question-heading").focus();
}

const boxesIn = (id) => byId(id).querySelectorAll("input");
const unlessEmpty = (list) => (list.length ? list : undefined);

function refresh() {
  const kind = fields.kind.value;
  const pair = kind === "effect" ? [fields.treatment, fields.outcome] : [fields.a, fields.b];
  const [a, b] = pair.map((select) => select.value);
  const columns = ticked(byId("chosen-columns"));
  problem.replaceChildren();
  for (const part of form.querySelectorAll("[data-kinds]")) {
    part.hidden = !part.dataset.kinds.split(" ").includes(kind);
  }
  for (const box of boxesIn("covariates")) box.disabled = box.value === a || box.value === b;
  for (const box of boxesIn("first-tier")) box.disabled = !columns.includes(box.value);
  for (const tag of form.querySelectorAll("[data-counts]")) {
    tag.textContent = form.querySelectorAll(tag.dataset.counts).length || "";
  }
  if (!byId("preview").hidden) showPreview(dataset.id, a, b, readSelection());
}

function readQuestion() {
  const kind = fields.kind.value;
  const covariates = ticked(byId("covariates"));
  const real_spikes = unlessEmpty(ticked(byId("real-spikes")));
  if (kind === "pair") {
    const method = fields.method.value === "auto" ? undefined : fields.method.value;
    return { a: fields.a.value, b: fields.b.value, adjust_for: unlessEmpty(covariates), method };
  }
  if (kind === "effect") {
    if (!covariates.length && !fields.randomised.checked) {
      throw new Error("Tick the columns to adjust for, or say that the treatment was randomised.");
    }
    const [treatment, outcome] = [fields.treatment.value, fields.outcome.value];
    return { kind, treatment, outcome, adjust_for: covariates, real_spikes };
  }
  const columns = ticked(byId("chosen-columns"));
  const target = (kind === "screen" && fields.target.value) || undefined;
  if (columns.length < (target ? 1 : 2)) throw new Error("Tick the columns to include.");
  if (kind === "screen") return { kind, columns, target };
  const first = ticked(byId("first-tier"));
  const later = columns.filter((name) => !first.includes(name));
  const tiers = first.length && later.length ? [first, later] : undefined;
  return { kind, columns, algorithm: fields.algorithm.value, tiers, real_spikes };
}

async function submit(onJob) {
  submitting = true;
  problem.replaceChildren();
  try {
    const seed = numberIn(fields.seed);
    const json = { dataset: dataset.id, ...readQuestion(), ...readSelection(), seed };
    onJob(await callJson("v1/jobs", { json }), dataset);
  } catch (error) {
    const repeats = error.code === "repeated_subject";
    problem.replaceChildren(...(repeats ? askWhoIsWho(error) : withCode(error.message)));
    problem.scrollIntoView({ block: "nearest" });
    problem.querySelector("button")?.focus();
  } finally {
    submitting = false;
  }
}
