// For report_page_test.sh: checks the page in each frame, and puts the faults in the title.
"use strict";

const rowsOf = (page) => Array.from(page.querySelector("table").tBodies);
const isOpen = (row) => row.rows[1].offsetHeight > 0;

const checksByPage = {
  small(page, check) {
    const calls = () => rowsOf(page).map((row) => row.rows[0].cells[1].textContent).join();
    const title = page.querySelectorAll("th button")[1];
    title.click();
    check("descending", calls() === "3,1,1");
    title.click();
    check("ascending", calls() === "1,1,3");
    check("closed at first", !rowsOf(page).some(isOpen));
    const last = rowsOf(page)[2];
    last.rows[0].click();
    check("details move with the row", isOpen(last) && last.querySelector("code").textContent.startsWith("64-56-56-3x3"));
    last.rows[0].click();
    check("closes", !isOpen(last));
    page.querySelector(".bars a").click();
    check("a bar opens its row", isOpen(page.getElementById("problem-1")));
    check("a dot for each problem", page.querySelectorAll("svg circle").length === 3);
    check("text stays text", page.images.length === 0 && page.body.innerText.includes("<img src=x>"));
    check("which time", ["One call", "All calls", "over all calls"].every((text) => page.body.innerText.includes(text)));
  },
  many(page, check) {
    const rows = rowsOf(page);
    check("a link opens its row", rows.filter(isOpen).map((row) => row.id).join() === "problem-3");
    check("every row has its solvers", rows.length === 160 && rows.every((row) => row.querySelector(".solvers li")));
    check("says first that times are borrowed", page.querySelector(".answer").innerText.includes("is borrowed"));
    check("each time has its basis", rows.every((row) => /measured|estimated|borrowed/.test(row.rows[0].innerText)));
    check("one version", !/move to ROCm|TWEAK/.test(page.body.innerText));
  },
  compare(page, check) {
    const answer = page.querySelector(".answer").innerText;
    check("one die", answer.includes("mi250x means one of the card's 2 dies"));
    check("what it covers", answer.includes("3 distinct convolutions, 0 GEMMs and 0 shapes of attention"));
  },
  diff(page, check) {
    const row = page.querySelector(".opens").innerText;
    check("both times", row.includes("1.25 ms") && row.includes("7.50 ms"));
  },
};

function checkLayout(page, check) {
  for (const details of page.querySelectorAll("details")) details.open = true;
  const rows = Array.from(page.querySelectorAll(".opens"), (row) => row.parentNode);
  for (const row of rows) row.classList.add("open");
  const width = page.documentElement.clientWidth;
  const wide = Array.from(page.querySelectorAll("body *")).find((each) => each.getBoundingClientRect().right > width + 1);
  check(`${wide?.tagName} is too wide`, !wide && page.documentElement.scrollWidth <= width);
  check("an open row fits a screen", rows.length > 0 && rows.every((row) => isOpen(row) && row.offsetHeight < 800));
}

addEventListener("load", () => {
  const faults = [];
  const frames = document.querySelectorAll("iframe");
  for (const frame of frames) {
    const name = frame.getAttribute("src").split(".")[0];
    const check = (what, holds) => holds || faults.push(`${name} at ${frame.width}: ${what}`);
    checksByPage[name](frame.contentDocument, check);
    checkLayout(frame.contentDocument, check);
  }
  document.title = `${frames.length} pages, faults: [${faults}]`;
});
