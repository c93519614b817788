// A screen's matrix on the page: arrow keys move in it, and a cell opens its pair in full.
import { callJson } from "./api.js";
import { element } from "./dom.js";

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** `onPair(job)` hears of the job that is made for a chosen cell. */
export function openPairsFrom(article, screen, onPair) {
  const table = article.querySelector(".matrix");
  const cells = table.querySelectorAll("a");
  // The matrix is one stop for the Tab key.
  for (const cell of cells) cell.tabIndex = cell === cells[0] ? 0 : -1;
  table.addEventListener("focusin", ({ target }) => {
    table.querySelector('[tabindex="0"]').tabIndex = -1;
    target.tabIndex = 0;
  });
  table.onkeydown = (event) => {
    if (!MOVES[event.key] || event.altKey) return;
    event.preventDefault();
    neighbour(table, event.target.parentElement, MOVES[event.key])?.focus();
  };
  table.onclick = async (event) => {
    const cell = event.target.closest("a");
    const pair = cell && screen.result.pairs[cell.hash.replace("#pair-", "")];
    // Otherwise the cell's link leads to the pair's entry in the list.
    if (!pair || !canRepeat(screen, pair)) return;
    event.preventDefault();
    try {
      onPair(await submit(screen, pair));
    } catch (error) {
      const entry = article.querySelector(cell.hash);
      const note = `The full analysis could not be started. ${error.message}`;
      entry.querySelector(".problem")?.remove();
      entry.append(element("p", { className: "problem" }, note));
      location.hash = cell.hash;
    }
  };
}

function neighbour(table, from, [down, right]) {
  let [row, column] = [from.parentElement.rowIndex, from.cellIndex];
  for (;;) {
    const cell = table.rows[(row += down)]?.cells[(column += right)];
    if (!cell) return null;
    if (cell.querySelector("a")) return cell.querySelector("a");
  }
}

/** A `subject` that was sent as a list is not sent back, and the pair would lose it. */
function canRepeat({ request }, { verdict, rows }) {
  if (!verdict) return false;
  return request.subject || !(rows.dropped.repeated_subject || rows.dropped.missing_subject);
}

function submit({ request }, { a, b }) {
  const { dataset, subject, where, missing_values, window_days, seed } = request;
  const options = { min_probability: request.options.min_probability };
  const json = { dataset, a, b, subject, where, missing_values, window_days, seed, options };
  return callJson("v1/jobs", { json });
}
