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

// Turns each heading into a button that calls sort(column, +1 or -1).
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
      sort(column, down ? -1 : 1);
    });
  });
}

function startLexicon(root) {
  const find = (selector) => root.querySelector(selector);
  const { classes, rows } = JSON.parse(find("script").textContent);
  const [search, choice, more] = ["input", "select", ".more"].map(find);
  const pageSize = Number(root.dataset.pageSize);
  let limit = pageSize;

  function line([word, position, precision, low, high, count, significant, role, evidence]) {
    const [row, chip] = [element("tr", ""), element("td", "")];
    chip.append(element("span", classes[position], `chip c${position % 8}`));
    row.append(
      element("td", word),
      chip,
      element("td", precision.toFixed(3), "num"),
      element("td", `${low.toFixed(2)} to ${high.toFixed(2)}`, "num"),
      element("td", count.toLocaleString("en"), "num"),
      element("td", significant ? "yes" : "no"),
    );
    if (role) {
      row.append(element("td", role));
      row.lastChild.append(element("small", evidence));
    }
    return row;
  }

  function draw(size) {
    limit = size;
    const query = search.value.trim().toLowerCase();
    const found = rows.filter(
      ([word, position]) =>
        word.toLowerCase().includes(query) && (!choice.value || position === Number(choice.value)),
    );
    const isExact = ([word]) => word.toLowerCase() === query;
    found.sort((a, b) => isExact(b) - isExact(a));
    find("tbody").replaceChildren(...found.slice(0, limit).map(line));
    const shown = Math.min(limit, found.length);
    let status = `${shown} of ${found.length.toLocaleString("en")} shown`;
    if (query && root.dataset.rest && !found.some(isExact)) {
      status += `. “${query}” may be among the weaker pivots, which are only in ${root.dataset.rest}`;
    }
    find("[role=status]").textContent = status;
    more.hidden = shown === found.length;
  }

  search.addEventListener("input", () => draw(pageSize));
  choice.addEventListener("input", () => draw(pageSize));
  more.addEventListener("click", () => draw(limit + 5 * pageSize));
  sortByHeadings(find("table"), (column, sign) => {
    const key = [0, 1, 2, 3, 5, 6, 7][column]; // The interval is two fields, and sorts by the first.
    rows.sort((a, b) => sign * compare(a[key], b[key]));
    draw(limit);
  });
  draw(pageSize);
}

function startOutputs(root) {
  const [search, more, status] = ["input", ".more", "[role=status]"].map((each) => root.querySelector(each));
  const filters = [...root.querySelectorAll("select")];
  const items = [...root.querySelectorAll("li")];
  const texts = (item, selector) => [...item.querySelectorAll(selector)].map((each) => each.textContent);
  const plain = (text) => text.normalize().toLowerCase().replace(/\s+/g, ""); // so that "don't" finds "do n't"
  const PAGE_SIZE = 8;
  let limit = PAGE_SIZE;

  function matches(item) {
    const passes = (filter) => !filter.value || texts(item, filter.dataset.filters).includes(filter.value);
    const query = plain(search.value);
    return filters.every(passes) && texts(item, ".sentence").some((text) => plain(text).includes(query));
  }

  function draw(size) {
    limit = size;
    const found = items.filter(matches);
    const shown = new Set(found.slice(0, limit));
    for (const item of items) item.hidden = !shown.has(item);
    status.textContent = found.length ? `${shown.size} of ${found.length} shown` : "Nothing in this sample matches";
    more.hidden = shown.size === found.length;
  }

  for (const field of [search, ...filters]) field.addEventListener("input", () => draw(PAGE_SIZE));
  more.addEventListener("click", () => draw(limit + 5 * PAGE_SIZE));
  draw(PAGE_SIZE);
}

// Shows the view that holds the address's anchor, opens what hides the anchor, and fills the menu.
function showView() {
  const anchor = [...document.querySelectorAll("[id]")].find((each) => addressOf(each) === location.hash);
  const views = [...document.querySelectorAll(".view")];
  const current = anchor?.closest(".view") ?? views[0];
  for (const view of views) view.classList.toggle("closed", view !== current);
  for (let each = anchor; each; each = each.parentElement) {
    if (each.matches("details")) each.open = true;
  }
  const headings = document.querySelectorAll(":is(main, .view:not(.closed)) > section[id] > h2");
  const viewLinks = views.map((view) => linkTo(view, view.dataset.menu));
  const sectionLinks = [...headings].map((each) => linkTo(each.parentElement, each.dataset.menu || each.textContent));
  fillMenu(".views", viewLinks);
  fillMenu(".sections", sectionLinks);
  document.querySelector("nav").hidden = viewLinks.length < 2 && sectionLinks.length < 2;
  const chosen = viewLinks[views.indexOf(current)];
  if (chosen) {
    chosen.setAttribute("aria-current", "page");
    chosen.parentElement.scrollLeft = chosen.offsetLeft - innerWidth / 3;
  }
  return anchor;
}

const addressOf = (part) => new URL(`#${part.id}`, location.href).hash;

function linkTo(part, name) {
  const link = element("a", name);
  link.href = addressOf(part);
  return link;
}

function fillMenu(selector, links) {
  const row = document.querySelector(`nav ${selector}`);
  row.replaceChildren(...links);
  row.hidden = links.length < 2;
}

// Each entry of the history holds the value of every search box and filter. A search adds one
// entry, which its further keys update until the box is left or Enter is pressed. The entry that it
// leaves keeps the place on the page, until Back returns there.
function startHistory() {
  const fields = [...document.querySelectorAll(".controls :is(input[type=search], select)")];
  const record = () => history.replaceState({ ...history.state, fields: fields.map((each) => each.value) }, "");
  let typingIn = null;

  function arrive() {
    typingIn = null;
    const values = history.state?.fields;
    const anchor = showView();
    if (values?.length !== fields.length) {
      record();
      anchor?.scrollIntoView();
      return;
    }
    fields.forEach((field, position) => {
      if (field.value === values[position]) return;
      field.value = values[position];
      field.dispatchEvent(new Event("input"));
    });
    const { top, ...rest } = history.state;
    if (top === undefined) return;
    history.replaceState(rest, "");
    requestAnimationFrame(() => scrollTo(0, top)); // The browser may go to the address's anchor.
  }

  for (const field of fields) {
    field.addEventListener("change", () => (typingIn = null));
    field.addEventListener("input", () => {
      if (field.value === history.state?.fields?.[fields.indexOf(field)]) return;
      if (typingIn !== field) {
        const { state } = history;
        history.replaceState({ ...state, top: scrollY }, "");
        history.pushState(state, "");
      }
      record();
      typingIn = field;
    });
  }
  addEventListener("popstate", arrive);
  arrive();
}

document.querySelectorAll(".lexicon").forEach(startLexicon);
document.querySelectorAll(".outputs").forEach(startOutputs);
startHistory();
