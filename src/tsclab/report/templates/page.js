// Say so where a table or a figure is wider than its box.
const overflows = new ResizeObserver(changes => {
  for (const { target } of changes) {
    const isWide = target.scrollWidth > target.clientWidth + 1;
    if (isWide) target.tabIndex = 0;
    target.previousElementSibling.classList.toggle("scrolls", isWide);
  }
});
for (const box of document.querySelectorAll(".scroll")) {
  box.before(Object.assign(document.createElement("p"), { className: "cue", textContent: "Scroll sideways for more →" }));
  overflows.observe(box);
}

// Mark the section that is being read, and keep it in sight among the contents.
const contents = document.querySelector("nav");
const reading = new IntersectionObserver(changes => {
  for (const { target, isIntersecting } of changes) {
    const link = contents.querySelector(`[href="#${target.id}"]`);
    link.ariaCurrent = isIntersecting ? "location" : null;
    if (isIntersecting) contents.scrollLeft = link.offsetLeft - 60;
  }
}, { rootMargin: "-20% 0px -79% 0px" });
document.querySelectorAll("main > *").forEach(part => reading.observe(part));

// For browsers whose style sheets cannot unfold what is printed.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach(part => part.open = true);
  addEventListener("afterprint", () => folded.forEach(part => part.open = false), { once: true });
});
