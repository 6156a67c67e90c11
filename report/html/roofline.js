// GFLOP/s against FLOP per byte, on logarithmic axes, under the job's ceilings.

(() => {
  const MOST_POINTS = 300;
  const MOST_NAMES = 10;
  const box = { left: 52, right: 630, top: 8, bottom: 338 };
  const plot = byId("roofline");
  const roofs = data.roofs;

  const placeable = (row) => row.flops.value > 0 && row.intensity.value > 0;
  // A region that is little but its children would only repeat them.
  const own = regions.filter((row) => placeable(row) && (row.self >= row.mean / 2 || !row.children.some(placeable)));
  const points = (own.length ? own : [total].filter(placeable)).sort((a, b) => b.self - a.self).slice(0, MOST_POINTS);
  if (!points.length) {
    plot.setAttribute("hidden", "");
    const missing = [total.flops, total.bytes].find((reading) => reading.value === null);
    byId("roofline-caption").textContent =
      `No region has both FLOPs and bytes${missing ? `: ${data.reasons[missing.reason]}` : "."}`;
    return;
  }

  const levels = [["memory", "DRAM"], ["l3", "L3"], ["l2", "L2"], ["l1", "L1"]].filter(([key]) => roofs[key]);
  const peak = Math.max(roofs.flops_dp ?? 0, roofs.flops_sp ?? 0);
  const ridges = peak ? levels.map(([key]) => peak / roofs[key]) : [];

  function axis(values, from, to, margin) {
    const low = Math.floor(2 * Math.log10(Math.min(...values) / margin)) / 2;
    const high = Math.ceil(2 * Math.log10(Math.max(...values) * margin)) / 2;
    const scale = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
    const ticks = [];
    for (let power = Math.ceil(low); power <= high; power += Math.ceil((high - low) / 10)) ticks.push(Number(`1e${power}`));
    return Object.assign(scale, { least: 10 ** low, most: 10 ** high, ticks });
  }
  const x = axis([...points.map((row) => row.intensity.value), ...ridges], box.left, box.right, 2.5);
  const y = axis([...points.map((row) => row.flops.value), ...(peak ? [peak] : [])], box.bottom, box.top, 1.6);

  const text = (left, top, content, more) => svg("text", { x: left, y: top, ...more }, content);
  for (const tick of x.ticks) {
    plot.append(svg("line", { class: "rule", x1: x(tick), x2: x(tick), y1: box.top, y2: box.bottom }),
      text(x(tick), box.bottom + 16, tick, { "text-anchor": "middle" }));
  }
  for (const tick of y.ticks) {
    plot.append(svg("line", { class: "rule", x1: box.left, x2: box.right, y1: y(tick), y2: y(tick) }),
      text(box.left - 6, y(tick) + 4, tick, { "text-anchor": "end" }));
  }
  plot.append(svg("path", { class: "rule", fill: "none", d: `M${box.left} ${box.top}V${box.bottom}H${box.right}` }),
    text((box.left + box.right) / 2, box.bottom + 36, "FLOP per byte", { "text-anchor": "middle" }),
    text(0, 0, "GFLOP/s", { "text-anchor": "middle", transform: `translate(12 ${box.bottom / 2}) rotate(-90)` }));

  function roof(from, to, main) {
    plot.append(svg("path", { class: main ? "roof main" : "roof", d: `M${x(from[0])} ${y(from[1])}L${x(to[0])} ${y(to[1])}` }));
  }
  const fastest = Math.max(0, ...levels.map(([key]) => roofs[key]));
  for (const [key, name] of [["flops_dp", "double"], ["flops_sp", "single"]].filter(([key]) => roofs[key])) {
    roof([Math.max(x.least, fastest && roofs[key] / fastest), roofs[key]], [x.most, roofs[key]], key === "flops_dp");
    plot.append(text(box.right, y(roofs[key]) - 5, `${name} ${figure(roofs[key])} GFLOP/s`, { "text-anchor": "end" }));
  }
  const angle = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;
  for (const [key, name] of peak ? levels : []) {
    const start = Math.max(x.least, y.least / roofs[key]);
    const top = key === "memory" ? roofs.flops_dp ?? peak : peak;
    roof([start, start * roofs[key]], [top / roofs[key], top], key === "memory");
    const turned = `translate(${x(start)} ${y(start * roofs[key])}) rotate(${angle})`;
    // Of two roofs that nearly coincide, the upper one is named further along.
    const crowded = levels.some(([other]) => roofs[other] < roofs[key] && y(roofs[other]) - y(roofs[key]) < 16);
    plot.append(text(crowded ? 110 : 14, -4, `${name} ${figure(roofs[key])} GB/s`, { transform: turned }));
  }

  const dots = points.map((row) => ({
    row, left: x(row.intensity.value), top: y(row.flops.value), radius: 4 + 9 * Math.sqrt(Math.min(ownShare(row), 1)),
  }));
  for (const { row, left, top, radius } of dots) {
    const tip = `${shorten(pathOf(row), 200)}\n${row.flops.signs ?? ""}${figure(row.flops.value)} GFLOP/s (${row.flops.label})\n` +
      `${row.intensity.signs ?? ""}${figure(row.intensity.value)} FLOP per byte (${row.bytes.label})\n${row.verdict ?? ""}`;
    const dot = svg("circle", { class: `${row.bound ?? "quiet"} ${row.loads ? "hollow" : ""}`, cx: left, cy: top, r: radius }, svg("title", {}, tip));
    dot.addEventListener("click", () => tree.reveal(row));
    plot.append(dot);
  }

  // Each name takes the first free place around its dot, or is left out.
  const taken = dots.slice(0, MOST_NAMES).map(({ left, top, radius }) => [left - radius, top - radius, 2 * radius, 2 * radius]);
  const clash = (a, b) => a[0] < b[0] + b[2] && b[0] < a[0] + a[2] && a[1] < b[1] + b[3] && b[1] < a[1] + a[3];
  for (const { row, left, top, radius } of dots.slice(0, MOST_NAMES)) {
    const name = shorten(row.name, 24);
    const [width, height, gap] = [7 * name.length, 13, radius + 4];
    const place = [[left + gap, top - 6], [left - width / 2, top + gap], [left - gap - width, top - 6], [left - width / 2, top - gap - height]]
      .map((corner) => [...corner, width, height])
      .find((area) => area[0] > box.left && area[0] + width < box.right && !taken.some((other) => clash(area, other)));
    if (!place) continue;
    taken.push(place);
    plot.append(text(place[0] + width / 2, place[1] + 10, name, { class: "name", "text-anchor": "middle" }));
  }

  const hollow = points.some((row) => row.loads);
  byId("roofline-caption").append(
    "A dot's size shows its share of the time. ",
    ...(peak
      ? ["Bound by ", html("b", { class: "memory" }, "memory"), ", ", html("b", { class: "compute" }, "compute"), " or ",
        html("b", { class: "mpi" }, "MPI"), ". The ceilings are for this job's threads and nodes. "]
      : ["Run tallymark peak on this kind of node to see the ceilings. "]),
    hollow ? "Hollow dots count loads and stores, not DRAM traffic: compare them with L1 only." : "");
})();
