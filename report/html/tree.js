// The region tree. Only the rows in sight are in the document, so that large trees stay quick.

const tree = (() => {
  const view = byId("tree-window");
  const body = view.querySelector("tbody");
  const rowHeight = parseFloat(getComputedStyle(view).getPropertyValue("--row"));
  const state = { column: null, descending: true, filter: "", chosen: null, shown: [] };

  const marked = (reading) => (reading.signs ?? "") + figure(reading.value);
  const words = (...parts) => parts.filter(Boolean).join(" ");

  // A source that all rows share goes in the heading.
  function rate(title, key) {
    const sources = new Set(rows.map((row) => row[key].label).filter(Boolean));
    const shared = sources.size === 1 ? [...sources][0] : "";
    const about = (reading) => words(reading.marks, !shared && reading.label);
    const aside = rows.reduce((most, row) => Math.max(most, about(row[key]).length), 0) * 7;
    return {
      title,
      shared,
      width: Math.max(84 + aside, 7 * shared.length + 16),
      key: (row) => row[key].value,
      cell: (row) =>
        html("td", { title: reasonOf(row[key]) }, marked(row[key]),
          aside ? html("small", { style: `width: ${aside}px` }, about(row[key])) : ""),
    };
  }
  const plain = (title, key, width, format) => ({
    title,
    width,
    key: (row) => row[key],
    cell: (row) => html("td", {}, format(row[key], row)),
  });
  const reasonOf = (reading) => data.reasons[reading.reason] ?? "";

  function nameCell(row) {
    const twisty = row.children.length
      ? html("button", { class: "twisty", "aria-expanded": !row.folded, "aria-label": "Fold" }, row.folded ? "▸" : "▾")
      : html("span", { class: "twisty" });
    const indent = `padding-left: ${10 + 14 * Math.min(row.depth, 12)}px`;
    return html("td", { class: "left", style: indent, title: row.name }, twisty,
      html("a", { href: "#" }, shorten(row.name, 200)), html("small", {}, row.flags ?? ""));
  }

  const columns = [
    { title: "Region", left: true, key: (row) => row.name, cell: nameCell },
    plain("Calls", "calls", 100, (calls, row) => (row === total ? "" : calls.toLocaleString("en"))),
    plain("Seconds", "seconds", 86, figure),
    {
      title: "Share",
      width: 80,
      key: (row) => row.share,
      cell: (row) => html("td", { class: "share", style: `--share: ${100 * row.share}%` }, percent(row.share, 1)),
    },
    plain("Self", "self", 80, figure),
    data.ranks > 1 && plain("Imbalance", "imbalance", 98, (share) => percent(share)),
    known(total.mpi) && plain("MPI", "mpi", 60, (share) => percent(share)),
    rate("GFLOP/s", "flops"),
    rate("GB/s", "bytes"),
    rate("FLOP/B", "intensity"),
    rows.some((row) => row.bound) && {
      title: "Bound",
      left: true,
      width: 156,
      key: (row) => row.reached ?? null,
      cell: (row) => html("td", { class: `left ${row.bound ?? ""}` }, row.verdict ?? ""),
    },
  ].filter(Boolean);

  // Rows with no value come last in either direction.
  function compare(a, b) {
    const [x, y] = [state.column.key(a), state.column.key(b)];
    if (x === null || y === null) return (x === null) - (y === null);
    return ((x > y) - (x < y)) * (state.descending ? -1 : 1);
  }

  function matches() {
    const kept = new Set([total]);
    for (const row of rows) {
      if (!row.name.toLowerCase().includes(state.filter)) continue;
      for (let at = row; !kept.has(at); at = rows[at.parent]) kept.add(at);
    }
    return kept;
  }

  function arrange() {
    const kept = state.filter ? matches() : null;
    state.shown = [];
    for (const stack = [total]; stack.length; ) {
      const row = stack.pop();
      state.shown.push(row);
      if (row.folded) continue;
      const children = row.children.filter((child) => !kept || kept.has(child));
      if (state.column) children.sort(compare);
      while (children.length) stack.push(children.pop());
    }
    draw();
  }

  function draw() {
    const count = 60;
    const first = Math.max(0, Math.min(Math.floor(view.scrollTop / rowHeight) - 20, state.shown.length - count));
    const inSight = state.shown.slice(first, first + count);
    const spacer = (height) => html("tr", { style: `height: ${height * rowHeight}px` });
    const line = (row) =>
      html("tr", { "data-row": row.index, class: row === state.chosen ? "chosen" : "" },
        ...columns.map((column) => column.cell(row)));
    body.replaceChildren(spacer(first), ...inSight.map(line), spacer(state.shown.length - first - inSight.length));
  }

  function describe(row) {
    const reading = (value) =>
      words(marked(value), value.marks, value.label, reasonOf(value) && `(${reasonOf(value)})`);
    const facts = [
      ["Seconds", row.seconds === null ? "n/a" : `min ${figure(row.min)}, mean ${figure(row.mean)}, max ${figure(row.seconds)}`],
      ["Ranks", `${row.ranks} of ${data.ranks}${row.slowest ? `; the slowest is ${row.slowest}` : ""}` +
        (row.busiest ? `; the busiest outside MPI is ${row.busiest}` : "")],
      known(row.balance) && ["POP efficiency",
        `load balance ${percent(row.balance)} × communication ${percent(row.communication)} = ${percent(row.balance * row.communication)}`],
      ["GFLOP/s", reading(row.flops)],
      ["GB/s", reading(row.bytes)],
      ...row.metrics.map((value, index) => [data.metrics[index], reading(value)]),
      ...(row.hotspots ?? []).map(([kind, name, share, latency]) =>
        [kind, `${percent(share, 1)} ${name}${latency === null ? "" : ` (latency ${figure(latency)} cycles)`}`]),
    ].filter(Boolean);
    const list = facts.flatMap(([name, text], index) =>
      [html("dt", {}, index && name === facts[index - 1][0] ? "" : name), html("dd", {}, text)]);
    byId("region").replaceChildren(html("h3", {}, pathOf(row)), html("dl", {}, ...list));
    byId("region").hidden = false;
  }

  function reveal(row) {
    for (let above = rows[row.parent]; above; above = rows[above.parent]) above.folded = false;
    state.filter = byId("filter").value = "";
    state.chosen = row;
    arrange();
    view.scrollTop = (state.shown.indexOf(row) - 3) * rowHeight;
    draw();
    describe(row);
    byId("region").scrollIntoView({ block: "nearest" });
  }

  const heads = columns.map((column) => {
    const head = html("th", { class: column.left ? "left" : "", style: column.width ? `width: ${column.width}px` : "" },
      html("button", {}, column.title), html("small", {}, column.shared ?? ""));
    head.addEventListener("click", () => {
      state.descending = state.column === column ? !state.descending : column !== columns[0];
      state.column = column;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
      arrange();
    });
    return head;
  });
  byId("tree").style.minWidth = `${columns.reduce((sum, column) => sum + (column.width ?? 200), 0)}px`;
  view.querySelector("thead tr").append(...heads);

  body.addEventListener("click", (event) => {
    const row = rows[event.target.closest("tr")?.dataset.row];
    if (!row) return;
    event.preventDefault();
    const folding = event.target.matches("button.twisty");
    if (folding) row.folded = !row.folded;
    else describe((state.chosen = row));
    arrange();
    body.querySelector(`[data-row="${row.index}"] ${folding ? "button" : "a"}`)?.focus({ preventScroll: true });
  });
  view.addEventListener("scroll", draw);
  const foldAll = (folded) => {
    for (const row of rows) row.folded = folded && row !== total;
    arrange();
  };
  byId("fold").addEventListener("click", () => foldAll(true));
  byId("unfold").addEventListener("click", () => foldAll(false));
  byId("filter").addEventListener("input", (event) => {
    state.filter = event.target.value.trim().toLowerCase();
    foldAll(false);
  });
  arrange();
  return { reveal };
})();
