"use strict";
// The page reads well without this script, which adds the theme switch, the filters and the keys.
const root = document.documentElement;
const THEME_KEY = "migrate-tfdata theme";
const FILTERS_KEY = `migrate-tfdata filters ${location.pathname}`;
const FILTER_NAMES = ["file", "outcome", "rule"];
let files, filters;

// A browser may refuse storage, and then choices last only until the page is loaded again.
function withStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

// The theme.

function setUpThemeSwitch() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const show = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    withStorage(() => localStorage.setItem(THEME_KEY, root.dataset.theme));
    show();
  });
  system.addEventListener("change", show);
  show();
}

// What is on the screen.

const shownFiles = () => files.filter((file) => !file.hidden);
const barHeight = () => (getComputedStyle(filters).position === "sticky" ? filters.offsetHeight : 0);
const measureBar = () => root.style.setProperty("--bar-height", `${barHeight()}px`);
// Rounded, since a jump can end a fraction of a pixel off.
const distanceBelowBar = (element) => Math.trunc(element.getBoundingClientRect().top - barHeight());

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return element.checkVisibility() && bottom > barHeight() + 1 && top < innerHeight;
}

// The filters.

function applyFilters() {
  const chosen = Object.fromEntries(new FormData(filters));
  const lists = (words, word) => !word || words.split(" ").includes(word);
  for (const card of files) {
    const name = card.querySelector(".name").textContent.toLowerCase();
    card.hidden = !(
      name.includes(chosen.file.trim().toLowerCase()) &&
      lists(card.dataset.outcomes, chosen.outcome) &&
      lists(card.dataset.rules, chosen.rule)
    );
  }
  const count = shownFiles().length;
  document.getElementById("shown").textContent = `${count} of ${files.length} shown`;
  document.getElementById("none").hidden = count > 0;
  withStorage(() => sessionStorage.setItem(FILTERS_KEY, JSON.stringify(chosen)));
}

function setFilters(chosen) {
  for (const name of FILTER_NAMES) {
    const field = filters.elements[name];
    field.value = chosen?.[name] ?? "";
    // The report may have been written anew, without that option.
    if (field.selectedIndex < 0) field.value = "";
  }
  applyFilters();
}

function showResults() {
  const section = document.getElementById("files");
  if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
  updateAddress();
}

function setUpFilters() {
  filters.addEventListener("input", () => {
    applyFilters();
    showResults();
  });
  filters.addEventListener("reset", () => {
    setFilters(null);
    showResults();
  });
  filters.addEventListener("submit", (event) => event.preventDefault());
  for (const [id, open] of [["expand", true], ["collapse", false]]) {
    document.getElementById(id).addEventListener("click", () => {
      for (const card of shownFiles()) card.open = open;
      if (!open) showResults();
    });
  }
  setFilters(withStorage(() => JSON.parse(sessionStorage.getItem(FILTERS_KEY))));
  new ResizeObserver(measureBar).observe(filters);
  measureBar();
}

// The address, which names the file that is being read.

const addressed = () => document.getElementById(location.hash.slice(1));

function setAddress(target) {
  const address = location.href.split("#")[0] + (target ? `#${target.id}` : "");
  if (address !== location.href) history.replaceState(null, "", address);
}

function updateAddress() {
  const target = addressed();
  if (target?.matches(".file, .file *, dt") && isOnScreen(target)) return;
  const isAmongFiles = document.getElementById("files").getBoundingClientRect().top < 0;
  setAddress(isAmongFiles ? shownFiles().find(isOnScreen) : null);
}

function goTo(card, target = card) {
  card.querySelector("summary").focus({ preventScroll: true });
  target.scrollIntoView();
  setAddress(target);
}

function followAddress() {
  const target = addressed();
  const card = target?.closest(".file");
  if (!card) return;
  if (card.hidden) setFilters(null);
  card.open = true;
  goTo(card, target);
}

function setUpAddress() {
  // After the browser's own jump, which would take the focus away again.
  const follow = () => setTimeout(followAddress);
  addEventListener("pageshow", follow);
  addEventListener("hashchange", () => {
    // Back returns to where a link was followed, which may be the middle of a file.
    if (history.state && addressed()?.checkVisibility()) scrollTo(0, history.state.scrollY);
    else follow();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    const summary = event.target.closest(".file > summary");
    // A link to where the address already points fires no hashchange.
    if (link?.hash === location.hash) follow();
    else if (link) history.replaceState({ scrollY }, "");
    else if (summary) setAddress(summary.parentElement);
  });
  let timer;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(updateAddress, 200);
  });
}

// The keys.

function neighbour(step) {
  const cards = shownFiles();
  const focused = document.activeElement.closest(".file");
  if (focused && isOnScreen(document.activeElement)) return cards[cards.indexOf(focused) + step];
  return step > 0
    ? cards.find((card) => distanceBelowBar(card) > 0)
    : cards.findLast((card) => distanceBelowBar(card) < 0);
}

function onKeyInFilters(event) {
  if (event.key === "Escape") {
    // Its own effect would be to empty the box.
    event.preventDefault();
    event.target.blur();
  } else if (event.key === "Enter" && event.target === filters.elements.file && shownFiles().length) {
    event.preventDefault();
    goTo(shownFiles()[0]);
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    onKeyInFilters(event);
  } else if (event.key === "/") {
    event.preventDefault();
    filters.elements.file.focus();
  } else if (event.key === "j" || event.key === "k") {
    const next = neighbour(event.key === "j" ? 1 : -1);
    if (next) goTo(next);
  }
}

// These two come before the page is drawn, so that it does not flicker.
root.classList.add("has-script");
root.dataset.theme = withStorage(() => localStorage.getItem(THEME_KEY)) ?? "";

document.addEventListener("DOMContentLoaded", () => {
  setUpThemeSwitch();
  files = [...document.querySelectorAll(".file")];
  filters = document.getElementById("filters");
  if (!filters) return;
  setUpFilters();
  setUpAddress();
  document.addEventListener("keydown", onKey);
});
