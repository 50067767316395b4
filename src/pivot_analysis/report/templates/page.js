"use strict";
// Corpus text only ever reaches the page through textContent.
function element(tag, text, className) {
  const node = document.createElement(tag);
  node.textContent = text;
  if (className) node.className = className;
  return node;
}

const collator = new Intl.Collator(undefined, { numeric: true });
const compare = (a, b) =>
  typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);

// Turns each heading into a button that calls sort(heading, column, +1 or -1).
function sortByHeadings(table, sort) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = element("button", heading.textContent);
    heading.replaceChildren(button);
    button.addEventListener("click", () => {
      const was = heading.getAttribute("aria-sort");
      const down = was ? was === "ascending" : heading.classList.contains("num");
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", down ? "descending" : "ascending");
      sort(heading, column, down ? -1 : 1);
    });
  });
}

function startTable(table) {
  const body = table.tBodies[0];
  const value = (cell) => ("value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent);
  sortByHeadings(table, (_, i, sign) => {
    const rows = [...body.rows];
    body.append(...rows.sort((a, b) => sign * compare(value(a.cells[i]), value(b.cells[i]))));
  });
}

function startLexicon(root) {
  const find = (selector) => root.querySelector(selector);
  const { classes, rows } = JSON.parse(find("script").textContent);
  const [search, choice, more] = ["input", "select", ".more"].map(find);
  const pageSize = Number(root.dataset.pageSize);
  let limit = pageSize;

  function line([word, position, precision, low, high, count, significant]) {
    const [row, chip] = [element("tr", ""), element("td", "")];
    chip.append(element("span", classes[position], `chip c${position % 8}`));
    row.append(
      element("td", word),
      chip,
      element("td", precision.toFixed(3), "num"),
      element("td", `${low.toFixed(2)}–${high.toFixed(2)}`, "num"),
      element("td", count.toLocaleString("en"), "num"),
      element("td", significant ? "yes" : "no"),
    );
    return row;
  }

  function draw(size) {
    limit = size;
    const query = search.value.trim().toLowerCase();
    const found = rows.filter(
      ([word, position]) =>
        word.toLowerCase().includes(query) && (!choice.value || position === Number(choice.value)),
    );
    find("tbody").replaceChildren(...found.slice(0, limit).map(line));
    const shown = Math.min(limit, found.length);
    find("[role=status]").textContent = `${shown} of ${found.length.toLocaleString("en")} shown`;
    more.hidden = shown === found.length;
  }

  search.addEventListener("input", () => draw(pageSize));
  choice.addEventListener("change", () => draw(pageSize));
  more.addEventListener("click", () => draw(limit + 5 * pageSize));
  sortByHeadings(find("table"), (heading, _, sign) => {
    const key = Number(heading.dataset.key);
    rows.sort((a, b) => sign * compare(a[key], b[key]));
    draw(limit);
  });
  draw(pageSize);
}

function startMenu(menu) {
  for (const heading of document.querySelectorAll("main > section[id] > h2")) {
    const link = element("a", heading.dataset.menu || heading.textContent);
    link.href = `#${heading.parentElement.id}`;
    menu.firstElementChild.append(link);
  }
  menu.hidden = menu.firstElementChild.children.length < 2;
}

document.querySelectorAll("table[data-sortable]").forEach(startTable);
document.querySelectorAll(".lexicon").forEach(startLexicon);
startMenu(document.querySelector("nav"));
