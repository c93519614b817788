// A job in a few words.

const STATUSES = {
  queued: "Waiting for a worker",
  running: "Running",
  succeeded: "Finished",
  failed: "Failed",
  canceled: "Canceled",
};

export function titleOf({ kind, request }) {
  const { a, b, adjust_for: covariates, columns, target, treatment, outcome } = request;
  const scope = columns ? `${columns.length} columns` : "all columns";
  if (kind === "screen") return target ? `${target} against the rest` : `A screen of ${scope}`;
  if (kind === "graph") return `A causal graph of ${scope}`;
  if (kind === "effect") return `The effect of ${treatment} on ${outcome}`;
  return `${a} and ${b}${covariates?.length ? `, adjusted for ${covariates.join(", ")}` : ""}`;
}

export function outcomeOf({ status, verdict, request: { a, b } }) {
  const verdicts = {
    a_causes_b: `${a} probably causes ${b}`,
    b_causes_a: `${b} probably causes ${a}`,
    common_cause: "Probably a common cause",
    independent: "No link found",
    explained_by_covariates: "Accounted for by the covariates",
    undetermined: "Undetermined",
  };
  return verdicts[verdict] ?? STATUSES[status];
}
