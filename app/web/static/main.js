// Joins the page's steps: data, question, result, and the earlier jobs.
import { listJobs } from "./earlier.js";
import { closeJob, openJob, startJobs } from "./job.js";
import { askAbout, startQuestions } from "./question.js";
import { startUploads } from "./upload.js";

startUploads((dataset, example) => {
  // A result under other data would be taken for that data's.
  closeJob();
  askAbout(dataset, example);
});
startQuestions((job, dataset) => openJob(job.id, { dataset }));
startJobs(() => listJobs(openJob));
listJobs(openJob);
