// The curl commands that repeat a job, for a POSIX shell.
import { currentKey } from "./key.js";

const quoted = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function command(path, ...options) {
  const key = currentKey() ? ['-H "Authorization: Bearer $TERTIUM_API_KEY"'] : [];
  return [`curl ${quoted(new URL(path, location).href)}`, ...key, ...options].join(" \\\n  ");
}

/** `upload` has the file's name and options, if this page sent it. */
export function curlFor(job, upload) {
  // Inline samples are not sent back, so such a job can only be fetched.
  if (!job.request.dataset) return command(`v1/jobs/${job.id}`);
  const submit = command(
    "v1/jobs",
    "-H 'Prefer: wait=60' -H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify(job.request))}`,
  );
  if (!upload) return submit;
  const send = command(
    "v1/datasets",
    `-F ${quoted(`file=@"${upload.name.replace(/["\\]/g, "\\$&")}"`)}`,
    ...upload.fields.map(([name, value]) => `--form-string ${quoted(`${name}=${value}`)}`),
  );
  return `# Upload the file. The answer has a new dataset id.\n${send}\n\n${submit}`;
}
