const collator = new Intl.Collator("en", { numeric: true });

for (const table of document.querySelectorAll(".sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const isText = "words" in header.dataset;
    header.addEventListener("click", () => {
      const earlier = header.getAttribute("aria-sort");
      const ascending = earlier ? earlier === "descending" : isText;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");

      const keyed = [...table.tBodies[0].rows].map((row) => {
        const { textContent, dataset } = row.cells[column];
        const text = dataset.rank ?? textContent;
        // A file without records has "-" for its lengths.
        return { row, key: isText ? text : text === "-" ? -1 : Number(text.replaceAll(",", "")) };
      });
      const compare = isText ? collator.compare : (left, right) => left - right;
      keyed.sort((left, right) => compare(left.key, right.key) * (ascending ? 1 : -1));
      table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
    });
  });
}

// Hides the rows of a section's table that do not match, and says how many are left.
function filter(section, matches) {
  const rows = [...section.querySelector("tbody").rows];
  rows.forEach((row) => (row.hidden = !matches(row)));
  const shown = rows.filter((row) => !row.hidden).length;
  section.querySelector("output").value = shown < rows.length ? `${shown.toLocaleString("en")} shown` : "";
}

document.querySelector("#search")?.addEventListener("input", ({ target }) => {
  const words = (row) => [...row.cells].slice(0, 3).map((cell) => cell.textContent).join(" ");
  filter(target.closest("section"), (row) => words(row).toLowerCase().includes(target.value.toLowerCase()));
});

// A spreadsheet runs a cell that starts like a formula, and may start a new cell at a semicolon.
function csvField(text) {
  const harmless = text.replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'");
  return `"${harmless.replaceAll('"', '""')}"`;
}

for (const fixes of document.querySelectorAll("#fixes")) {
  const [kind, column] = fixes.querySelectorAll("select");
  const table = fixes.querySelector("table");
  const columnOf = (row) => row.querySelector(".column").textContent;
  const names = new Set([...table.tBodies[0].rows].map(columnOf).filter(Boolean));
  names.forEach((name) => column.add(new Option(name, name)));
  column.hidden = !names.size;
  table.classList.toggle("no-columns", !names.size);
  fixes.addEventListener("change", () =>
    filter(fixes, (row) => ["", row.dataset.kind].includes(kind.value) && ["", columnOf(row)].includes(column.value)),
  );
  fixes.querySelector("#save").addEventListener("click", () => {
    const text = (cell) => (cell.matches("td.line") ? cell.textContent.replaceAll(",", "") : cell.textContent.replace(/\n$/, ""));
    const lines = [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].map(text).map(csvField).join(",") + "\r\n");
    // Without the BOM, Excel would not take it for UTF-8.
    const href = URL.createObjectURL(new Blob(["\uFEFF", ...lines], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: "lines-to-fix.csv" }).click();
  });
}

for (const button of document.querySelectorAll(".command button")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  });
}

// How far, in pixels, a finger may land from a red shape and still mean it.
const REACH = 10;

// Each lane is one stop for Tab, and the arrow keys move along it.
for (const lane of document.querySelectorAll(".lane:has(button)")) {
  const reading = lane.closest("figure").querySelector(".reading");
  const start = (shape) => parseFloat(shape.style.getPropertyValue("--left"));
  const shapes = [...lane.children].sort((left, right) => start(left) - start(right));
  const alarms = shapes.filter((shape) => shape.matches(".dies, .oversized"));
  const show = (shape) => (reading.textContent = shape.getAttribute("aria-label"));
  const stopAt = (shape) => shapes.forEach((other) => (other.tabIndex = other === shape ? 0 : -1));

  const shapeAt = (x, reach) => {
    const distance = (shape) => {
      const { left, right } = shape.getBoundingClientRect();
      return Math.max(left - x, x - right, 0);
    };
    const nearest = (some) => some.reduce((best, next) => (distance(next) < distance(best) ? next : best));
    const close = alarms.filter((shape) => distance(shape) <= reach);
    return nearest(close.length ? close : shapes);
  };

  stopAt(alarms[0] ?? shapes[0]);
  lane.addEventListener("focusin", ({ target }) => {
    stopAt(target);
    show(target);
  });
  lane.addEventListener("mousemove", ({ clientX }) => show(shapeAt(clientX, 0)));
  lane.addEventListener("click", ({ clientX, detail, pointerType }) => {
    // Enter and the space bar click too, but at no place.
    if (!detail) return;
    const shape = shapeAt(clientX, pointerType === "mouse" ? 0 : REACH);
    shape.focus();
    show(shape);
  });
  lane.addEventListener("keydown", (event) => {
    const index = shapes.indexOf(event.target);
    const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: shapes.length - 1 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    shapes[moves[event.key]]?.focus();
  });
}
