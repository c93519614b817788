// An effect on the page. static/kinds.js says what each member is for.
import { write } from "../../static/controls.js";
import { namesOf } from "../../static/data.js";

const MOST_LEVELS = 12;
const MOST_NAMED = 6;
/** In the list of follow-up times, this stands for a `follow_up` of null. */
const EQUALLY_LONG = 0;
const LEVEL_FIELDS = { treated: "treatment", reference: "treatment", event: "outcome" };
const POPULATIONS = {
  ate: "Everyone",
  att: "The treated",
  ato: "Those who might have had either treatment",
};
const ROUNDINGS = [
  { text: "Exact, or set visits", value: "none" },
  { text: "Rounded up", value: "up" },
  { text: "Rounded down", value: "down" },
  { text: "Rounded to the nearest", value: "nearest" },
];

/** What is said of one column is not true of the next one that is chosen. */
const SAID_OF = {
  treatment: ["randomised", "treated", "reference", "codes.treated", "codes.reference", "instrument"],
  outcome: ["event", "codes.event", "follow_up.time", "follow_up.horizon", "follow_up.censored", "follow_up.rounding"],
  "follow_up.time": ["follow_up.rounding"],
};
const { elements } = document.querySelector('fieldset[data-kind="effect"]');
for (const [role, fields] of Object.entries(SAID_OF)) {
  elements[role].addEventListener("change", () => fields.forEach((field) => write(elements[field], undefined)));
}

const optional = (text, choices) => [{ text, value: undefined }, ...choices];
const hasFewValues = (column) => column?.type === "category" || column?.distinct <= MOST_LEVELS;
const isTimed = (values) => typeof values.follow_up?.time === "string";
const levelsOf = (column, text) => (column?.levels.length ? optional(text, column.levels) : null);

const suggest = ({ ordered, pair: [a, b] }) => ({
  treatment: ordered.findLast(({ distinct }) => distinct === 2)?.name ?? a,
  outcome: b,
});

function choices(values, { columns, column }) {
  const { treatment, outcome, follow_up, weights, instrument } = values;
  const others = (taken) => columns.filter(({ name }) => ![treatment, outcome, ...taken].includes(name));
  const numbers = namesOf(others([]).filter(({ type }) => type === "number"));
  const covariates = others([follow_up?.time, weights, instrument]);
  const statuses = isTimed(values) ? column(outcome)?.levels : undefined;
  return {
    treatment: namesOf(columns),
    outcome: namesOf(columns),
    treated: levelsOf(column(treatment), "Each other arm"),
    reference: levelsOf(column(treatment), "Automatic"),
    event: levelsOf(column(outcome), "Automatic"),
    "follow_up.time": hasFewValues(column(outcome))
      ? optional("None", [{ text: "Equally long for everyone", value: EQUALLY_LONG }, ...numbers])
      : null,
    "follow_up.censored": statuses?.length ? statuses : null,
    "follow_up.rounding": isTimed(values) ? optional("Ask if it matters", ROUNDINGS) : null,
    adjust_for: namesOf(covariates),
    subgroups: namesOf(covariates.filter((each) => each.type === "number" || each.distinct <= MOST_LEVELS)),
    estimand: hasFewValues(column(treatment))
      ? Object.entries(POPULATIONS).map(([value, text]) => ({ text, value }))
      : null,
    weights: optional("None", numbers),
    instrument: optional("None", namesOf(others([]))),
  };
}

function update(_form, values, { column }) {
  const show = (field, isShown) => (elements[field].closest("label").hidden = !isShown);
  for (const [field, role] of Object.entries(LEVEL_FIELDS)) {
    const about = column(values[role]);
    show(`codes.${field}`, hasFewValues(about) && !about.levels.length);
  }
  show("follow_up.horizon", isTimed(values));
  revealDiagram(values.diagram);
}

let lastDiagram;
/** One that comes with an example or an earlier job is unfolded, in place of the covariates. */
function revealDiagram(diagram) {
  const fold = elements.diagram.closest("details");
  if (diagram && diagram !== lastDiagram && !fold.open) {
    fold.open = true;
    elements.adjust_for.closest("details").open = false;
  }
  lastDiagram = diagram;
}

function toRequest({ codes, follow_up, ...values }) {
  const request = { ...values, ...codes };
  if (!values.adjust_for?.length && !values.randomised && !values.instrument && !values.diagram) {
    throw new Error("Tick the columns to adjust for, give a diagram, or say that the treatment was randomised.");
  }
  if (follow_up?.time === EQUALLY_LONG) return { ...request, follow_up: null };
  if (!follow_up?.time) return request;
  if (!follow_up.horizon) throw new Error("Give the `follow_up.horizon`: the time by which to compare risks.");
  return { ...request, follow_up };
}

function toValues({ follow_up, ...request }, data) {
  const { column } = data;
  // A diagram from a graph comes without a treatment and an outcome.
  const values = { ...suggest(data), ...request, codes: {} };
  if (follow_up !== undefined) values.follow_up = follow_up ?? { time: EQUALLY_LONG };
  for (const [field, role] of Object.entries(LEVEL_FIELDS)) {
    if (request[field] === null || request[field] === undefined) continue;
    if (column(request[role])?.levels.length) values[field] = String(request[field]);
    else values.codes[field] = Number(request[field]);
  }
  return values;
}

const LEVEL_ROLES = { treated: "the treated arm", reference: "the reference arm", event: "the event" };
const chooseLevel = ({ column, field, levels }) => ({
  message: field in LEVEL_ROLES ? `Which level of ${column} is ${LEVEL_ROLES[field]}?` : undefined,
  choices: levels.map((level) => ({ text: level, change: { [field]: level } })),
});

function chooseCensored({ column, levels }, { event }) {
  const choice = (text, censored) => ({ text, change: { follow_up: { censored } } });
  const others = levels.filter((level) => level !== String(event));
  return {
    message:
      `Which levels of ${column} mean that follow-up ended while the event could still happen? ` +
      "The others will compete with the event.",
    choices: [
      ...others.map((level) => choice(others.length > 1 ? `Only ${level}` : level, [level])),
      ...(others.length > 1 ? [choice("All but the event", others)] : []),
      choice("None: each is an event", []),
    ],
  };
}

function chooseFollowUp(question, { adjust_for: covariates, diagram }) {
  const { column, status_column: status, time_column: time, age_column: age } = question;
  const equal = { text: "Everyone was followed equally long", change: { follow_up: null } };
  const timedBy = (name, text) => ({
    text,
    change: {
      outcome: status,
      follow_up: { time: name },
      ...(covariates && { adjust_for: covariates.filter((other) => other !== status && other !== name) }),
    },
    focus: "follow_up.horizon",
  });
  if (age) {
    const adjust = {
      text: "It is the age at the start: adjust for it",
      change: { adjust_for: [...(covariates ?? []), age] },
    };
    return {
      message:
        `${age} may be the age at ${status} or at the last contact, and ignoring that can reverse ` +
        "the effect. If it is, and not all were followed from birth, add a column of the time since " +
        "the start, and upload the file again.",
      choices: [
        ...(diagram || covariates?.includes(age) ? [] : [adjust]),
        timedBy(age, "All were followed from birth: use it as the time"),
        equal,
      ],
    };
  }
  if (!status && column !== time) {
    const seen = time
      ? `changes with ${time}, which may be a follow-up time and differs with the treatment`
      : "may be a total over follow-up";
    return {
      message:
        `${column} ${seen}. If people were followed for different times, add a column that gives it ` +
        "over a period that everyone completed or for each unit of time, and upload the file again.",
      choices: [{ text: `Use ${column} as it was recorded`, change: { follow_up: null } }],
    };
  }
  if (!time) {
    return {
      message:
        `${status} may be an event in time, and the file has only a start or an end for that time. If people ` +
        "were followed for different times, ignoring that can reverse the effect. Add a column of " +
        "the days from the start to the event or the last contact, and upload the file again.",
      choices: [equal],
    };
  }
  if (!status) {
    return {
      message:
        `${time} looks like a follow-up time, which for some people ends before the event. ` +
        "Ignoring that can reverse the effect.",
      choices: [
        { text: "Choose the column that says who had the event", focus: "outcome" },
        { text: "Everyone's time is complete", change: { follow_up: null } },
      ],
    };
  }
  return {
    message:
      `${status} and ${time} may be an event and the time for which each person was followed. ` +
      "If that is what they are, and the times differ, ignoring them can reverse the effect.",
    choices: [
      timedBy(time, `Use the time to ${status}`),
      { text: `${time} is a plain measurement`, change: { follow_up: null } },
      ...(column === status ? [equal] : []),
    ],
  };
}

const answers = {
  follow_up_needed: chooseFollowUp,
  horizon_too_long: ({ longest }) => ({
    choices: longest ? [{ text: `Use ${longest}`, change: { follow_up: { horizon: longest } } }] : [],
  }),
  rounding_needed: ({ column }) => ({
    message:
      `In the column ${column}, many who left have the same time as others' events, and it matters which came first. ` +
      "Were they known to be without the event at that time, or were times rounded to whole periods?",
    choices: ROUNDINGS.map(({ text, value }) => ({ text, change: { follow_up: { rounding: value } } })),
  }),
  no_overlap: ({ estimands }) => ({
    message: estimands.length
      ? "For many people, another arm has hardly anyone comparable. In whom should the effect be estimated?"
      : undefined,
    choices: estimands.map((estimand) => ({ text: POPULATIONS[estimand], change: { estimand } })),
  }),
  event_needed: chooseLevel,
  censored_needed: chooseCensored,
  treated_needed: chooseLevel,
  too_many_arms: chooseLevel,
  unknown_level: chooseLevel,
};

export default {
  title: "Effect",
  asks: "How large is it?",

  suggest,
  choices,
  update,
  toRequest,
  toValues,
  answers,
  preview: ({ treatment, outcome }) => [treatment, outcome],

  titleOf: ({ treatment, outcome }) => `The effect of ${treatment} on ${outcome}`,
  detailsOf: ({ adjust_for: covariates = [], ...request }) => [
    request.randomised && "randomised",
    covariates.length &&
      `adjusted for ${covariates.length > MOST_NAMED ? `${covariates.length} columns` : covariates.join(", ")}`,
    request.reference != null && `against ${request.reference}`,
    request.follow_up && `by ${request.follow_up.time} ${request.follow_up.horizon}`,
    request.estimand && request.estimand !== "ate" && `in ${POPULATIONS[request.estimand].toLowerCase()}`,
    request.diagram && "from a diagram",
    request.instrument && `by the instrument ${request.instrument}`,
    request.subgroups?.length && `within ${request.subgroups.join(", ")}`,
    request.weights && `weighted by ${request.weights}`,
  ],
};
