#!/usr/bin/env bash
# Usage: report_page_test.sh FIRSTPICK SAMPLE_LOG
# Clicks through the report's page in headless Chromium. Skipped where that is not installed.
set -euo pipefail
if ! browser=$(command -v chromium || command -v chromium-browser); then
  echo "Chromium is not installed: skipped."
  exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HOME=$work

sed 's/<GemmFwdRest>/<<img src=x>>/' "$2" | "$1" report - --no-db --html "$work/page.html" >/dev/null
cat >>"$work/page.html" <<'EOF'
<script>
const faults = [];
const check = (name, holds) => holds || faults.push(name);
const rows = () => Array.from(document.querySelector("table").tBodies);
const shown = (row) => row.querySelector("pre").offsetHeight > 0;
const calls = () => rows().map((row) => row.rows[0].cells[1].textContent).join();
const title = document.querySelectorAll("th button")[1];

title.click();
check("descending", calls() === "3,1,1");
title.click();
check("ascending", calls() === "1,1,3");
check("closed at first", !rows().some(shown));
const last = rows()[2];
last.rows[0].click();
check("opens", shown(last) && last.rows[1].textContent.includes("solvers apply"));
check("details move with the row", last.rows[1].querySelector("code").textContent.startsWith("64-56-56-3x3"));
last.rows[0].click();
check("closes", !shown(last));
document.querySelector(".bars a").click();
check("a bar opens its row", shown(document.getElementById("problem-1")));
check("a dot for each problem", document.querySelectorAll("body > div > svg circle").length === 3);
check("text stays text", document.images.length === 0 && document.body.innerText.includes("<img src=x>"));
document.title = `faults: [${faults}]`;
</script>
EOF

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir="$work/profile")
((EUID != 0)) || flags+=(--no-sandbox)
result=$("$browser" "${flags[@]}" --dump-dom "file://$work/page.html" 2>/dev/null | grep -o '<title>faults: [^<]*')
echo "${result#<title>}"
[[ $result == '<title>faults: []' ]]
