"use strict";

function sortBy(title) {
  const table = title.closest("table");
  const column = title.cellIndex;
  const before = title.getAttribute("aria-sort");
  // Numbers start with the largest, and text with A.
  const descending = before ? before === "ascending" : title.classList.contains("right");
  for (const other of title.parentNode.cells) other.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const collator = new Intl.Collator("en", {numeric: true});
  const rows = Array.from(table.tBodies, (body) => {
    const cell = body.rows[0].cells[column];
    return {body, order: Number(cell.dataset.order ?? -Infinity), text: cell.textContent};
  });
  rows.sort((a, b) => (descending ? -1 : 1) * (a.order - b.order || collator.compare(a.text, b.text)));
  for (const row of rows) table.append(row.body);
}

function openRow(hash) {
  document.getElementById(hash.slice(1))?.classList.add("open");
}

document.addEventListener("click", ({target}) => {
  const title = target.closest("th");
  if (title) sortBy(title);
  target.closest(".opens")?.parentNode.classList.toggle("open");
  const link = target.closest("a[href^='#']");
  if (link) openRow(link.getAttribute("href"));
});

addEventListener("hashchange", () => openRow(location.hash));
openRow(location.hash);

document.addEventListener("keydown", ({key, target}) => {
  if (key === "Enter" && target.matches(".opens")) target.click();
});
