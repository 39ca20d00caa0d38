// Ties the timeline and the list of events to the video. Text is only ever set as text.
"use strict";
const LEAD_IN_S = 2, CAPTION_S = 2, PAGE = 10;
const byId = id => document.getElementById(id);
const video = byId("video"), position = byId("position"), list = byId("events");
const entries = [...document.querySelectorAll("#events button")];
const timeOf = entry => Number(entry.dataset.time);
const wordsOf = entry => entry.querySelector(".what").textContent;

function showPosition(seconds) {
  position.value = seconds;
  for (const line of document.querySelectorAll("#timeline line")) {
    line.setAttribute("transform", `translate(${seconds})`);
  }
  // A screen reader would read out every change while the video plays.
  if (!video || video.paused) position.setAttribute("aria-valuetext", `${seconds.toFixed(1)} seconds`);
}

function seek(seconds) {
  seconds = Math.min(Math.max(seconds, 0), Number(position.max));
  // Just inside the frame, whose own time may have been rounded up.
  if (video) video.currentTime = seconds + 0.002;
  showPosition(seconds);
}

function choose(entry) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  entry.setAttribute("aria-current", "true");
  video?.pause();
  seek(timeOf(entry));
  const picture = byId("picture"), when = entry.querySelector(".when").textContent;
  picture.hidden = !entry.dataset.picture;
  if (entry.dataset.picture) picture.src = entry.dataset.picture;
  picture.alt = `The view at ${when}: ${wordsOf(entry)}`;
  byId("reason").textContent = `At ${when}: ${wordsOf(entry)}. Reason: ${entry.dataset.reason}`;
  if (video) byId("play").hidden = false;
}

// The list is one stop for the Tab key, however long it is.
function makeTabStop(entry) {
  list.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  entry.tabIndex = 0;
}

function shownEntries() {
  return entries.filter(entry => !entry.parentElement.hidden);
}

function moveInList(event) {
  const shown = shownEntries();
  const steps = {ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, Home: -Infinity, End: Infinity};
  if (!(event.key in steps)) return;
  event.preventDefault();
  const index = shown.indexOf(event.target) + steps[event.key];
  shown[Math.min(Math.max(index, 0), shown.length - 1)].focus();
}

position.addEventListener("input", () => seek(Number(position.value)));
position.addEventListener("keydown", event => {
  const steps = {ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 60, PageDown: -60};
  if (!(event.key in steps)) return;
  event.preventDefault();
  seek(Number(position.value) + steps[event.key]);
});
for (const bar of document.querySelectorAll("#timeline svg")) {
  bar.addEventListener("click", event => {
    const box = bar.getBoundingClientRect();
    seek((event.clientX - box.left) / box.width * position.max);
  });
}
showPosition(0);

if (list) {
  for (const entry of entries) {
    entry.tabIndex = -1;
    entry.addEventListener("click", () => choose(entry));
    entry.addEventListener("focus", () => makeTabStop(entry));
  }
  makeTabStop(entries[0]);
  list.addEventListener("keydown", moveInList);
  byId("filter").addEventListener("change", ({target: {value}}) => {
    for (const entry of entries) entry.parentElement.hidden = value && entry.dataset.event !== value;
    makeTabStop(shownEntries()[0]);
  });
  byId("play")?.addEventListener("click", () => {
    if (!video.paused) return video.pause();
    seek(timeOf(list.querySelector("[aria-current]")) - LEAD_IN_S);
    video.play();
  });
}

if (video) {
  const tellOfFailure = () => { byId("no-video").hidden = !video.error; };
  const namePlayButton = () => {
    if (list) byId("play").textContent = video.paused ? `Play from ${LEAD_IN_S} seconds before` : "Pause";
  };
  tellOfFailure();
  video.addEventListener("error", tellOfFailure);
  video.addEventListener("play", namePlayButton);
  video.addEventListener("pause", namePlayButton);
  video.addEventListener("timeupdate", () => showPosition(video.currentTime));
  const captions = video.addTextTrack("captions", "Events", "en");
  // Latest first, since a caption gives way to the next moment's.
  let start = Infinity, next = Infinity;
  for (const entry of [...entries].reverse()) {
    if (timeOf(entry) < start) [start, next] = [timeOf(entry), start];
    const text = wordsOf(entry).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    captions.addCue(new VTTCue(start, Math.min(start + CAPTION_S, next), text));
  }
  captions.mode = "showing";
}
