// A result keeps only a coarse plot. While the data is still there, the page draws every row.
import { call } from "../../static/api.js";
import { element } from "../../static/dom.js";
import { only } from "../../static/requests.js";

const CAPTION =
  "Every row that has both values, from the uploaded data. A saved or printed report has a " +
  "coarser plot or none, so that nobody can be picked out.";

export async function showEveryRow(article, { request }, _page, data) {
  if (!data) return;
  const { dataset, a, b } = request;
  const selection = JSON.stringify(only(request, ["where", "missing_values", "blank_means", "window_days"]));
  const asked = new URLSearchParams({ a, b, selection, format: "svg" });
  // If this fails, the coarse plot stays.
  const svg = await call(`v1/datasets/${dataset}/plot?${asked}`).then((found) => found.text(), () => null);
  if (!svg) return;
  const coarse = article.querySelector(".scatter");
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const image = element("img", { src, alt: `Scatter of ${b} against ${a}` });
  coarse.after(element("figure", { className: "every-row" }, image, element("figcaption", {}, CAPTION)));
}
