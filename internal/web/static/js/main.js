// Joins the page's two jobs to the tabs, the theme and the files that come in.
import { surveyCollection } from "./collection.js";
import { byId } from "./dom.js";
import { onFiles } from "./intake.js";
import { addPhotos } from "./photos.js";

const jobs = ["photos", "collection"];
for (const job of jobs) {
  byId(`tab-${job}`).onclick = () => {
    for (const other of jobs) {
      byId(other).hidden = other !== job;
      byId(`tab-${other}`).ariaPressed = String(other === job);
    }
  };
}

onFiles((uploads) => {
  byId("notice").hidden = true;
  if (byId("photos").hidden) surveyCollection(uploads);
  else addPhotos(uploads);
});

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem("theme") ?? "system";
byId("theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const opposite = system === "dark" ? "light" : "dark";
  dataset.theme = dataset.theme === opposite ? "system" : opposite;
  localStorage.setItem("theme", dataset.theme);
};

byId("notice-close").onclick = () => (byId("notice").hidden = true);
