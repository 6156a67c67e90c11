// Each rank's time in each of the slowest regions, against the region's mean.

(() => {
  const STRIPE = 20; // the height of a name, in page.css
  const FULL = 0.2; // the distance from the mean that gets the strongest colour
  const canvas = document.querySelector("#map canvas");
  const caption = byId("map-caption");
  const kind = byId("map-kind");
  const stripes = data.map.filter((stripe) => stripe.elapsed.some(known));
  kind.hidden = !stripes.length || !known(total.mpi);
  if (!stripes.length) {
    byId("map").hidden = true;
    caption.textContent = data.no_map ?? "No rank was measured.";
    return;
  }

  const meanOf = (times) => times.reduce((sum, time) => sum + time, 0) / times.filter(known).length;

  function paint() {
    // A rank is a pixel at least; where ranks share one, it shows the slowest.
    const width = Math.max(1, Math.floor(canvas.clientWidth));
    const columns = Math.min(data.ranks, width);
    const gap = width / columns >= 8 ? 1 : 0;
    Object.assign(canvas, { width, height: STRIPE * stripes.length });
    const pen = canvas.getContext("2d");
    stripes.forEach((stripe, line) => {
      const times = stripe[kind.value];
      stripe.mean = meanOf(times);
      // Against the elapsed time, so that the little work of a region that waits in MPI stays pale.
      const elapsed = meanOf(stripe.elapsed);
      for (let column = 0; column < columns; column++) {
        const share = (count, at) => Math.floor((at * count) / columns);
        const group = times.slice(share(data.ranks, column), share(data.ranks, column + 1)).filter(known);
        if (!group.length) continue;
        const excess = elapsed ? (Math.max(...group) - stripe.mean) / elapsed : 0;
        const strength = Math.min(Math.abs(excess) / FULL, 1);
        const area = [share(width, column), line * STRIPE, share(width, column + 1) - share(width, column) - gap, STRIPE - 1];
        for (const colour of ["rgba(128, 138, 150, 0.16)", `rgba(${excess > 0 ? "214, 69, 41" : "38, 120, 190"}, ${strength})`]) {
          pen.fillStyle = colour;
          pen.fillRect(...area);
        }
      }
    });
  }

  canvas.addEventListener("mousemove", (event) => {
    const stripe = stripes[Math.floor(event.offsetY / STRIPE)];
    const rank = Math.max(0, Math.min(Math.floor((event.offsetX / canvas.clientWidth) * data.ranks), data.ranks - 1));
    if (!stripe) return;
    const time = stripe[kind.value][rank];
    byId("map-pointer").textContent =
      `${shorten(pathOf(rows[stripe.row]), 100)}, rank ${rank}${data.nodes[rank] ? ` on ${data.nodes[rank]}` : ""}: ` +
      (time === null ? "not entered" : `${figure(time)} s; the mean is ${figure(stripe.mean)} s`);
  });
  byId("map-names").append(...stripes.map(({ row }) => html("div", { title: pathOf(rows[row]) }, shorten(pathOf(rows[row]), 100))));
  byId("map-axis").append(html("span", {}, "rank 0"), html("span", {}, `rank ${data.ranks - 1}`));
  canvas.style.height = `${STRIPE * stripes.length}px`;
  caption.textContent = `Red ranks took longer than the region's mean and blue ones less; full colour is ${percent(FULL)} of its time. ` +
    "A blank rank did not enter the region." + (data.map.length < rows.length ? " Only the slowest regions are shown." : "");
  kind.addEventListener("change", paint);
  window.addEventListener("resize", paint);
  paint();
})();
