// @ts-check
"use strict";
// Without this script the page is one long document, as it is in print.
const sections = [...document.querySelectorAll("section")];
const current = () => sections.find((section) => "#" + section.id === location.hash) ?? sections[0];

function show() {
  for (const section of sections) section.classList.toggle("current", section === current());
  for (const link of document.querySelectorAll("nav a")) {
    link.toggleAttribute("aria-current", link.getAttribute("href") === "#" + current().id);
  }
  document.body.classList.add("stepping");
  document.body.classList.toggle("begun", current() !== sections[0]);
  scrollTo(0, 0);
}

/** @param {string} selector of a link in the current section */
function follow(selector) {
  const link = current().querySelector(selector);
  if (link instanceof HTMLElement) link.click();
}

addEventListener("hashchange", show);

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (["ArrowRight", "PageDown", " "].includes(event.key)) follow("[rel=next]");
  else if (["ArrowLeft", "PageUp", "Backspace"].includes(event.key)) follow("[rel=prev]");
  else if (/^[1-9]$/.test(event.key)) follow(`[data-choice="${event.key}"]`);
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const link = event.target.closest("a");
  const answer = current().nextElementSibling?.querySelector(".answer");
  const verdict = answer?.querySelector("b");
  if (link?.dataset.choice && answer && verdict) {
    const right = link.dataset.choice === answer.getAttribute("data-right");
    verdict.textContent = right ? "✓ Right. " : `✗ Not ${link.dataset.choice}. `;
  }
  // A finger steps from anywhere. A mouse is left to select text.
  const tapped = matchMedia("(hover: none)").matches || (event instanceof PointerEvent && event.pointerType === "touch");
  if (!link && tapped && getSelection()?.isCollapsed) follow(event.clientX < innerWidth / 3 ? "[rel=prev]" : "[rel=next]");
});

show();
