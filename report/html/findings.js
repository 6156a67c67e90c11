// A few plain sentences on where the time goes, and what would help.

(() => {
  const NOTABLE = 0.05; // of the run
  const NEAR = 0.7; // of a ceiling

  function link(row) {
    const anchor = html("a", { href: "#" }, shorten(row.depth > 3 ? row.name : pathOf(row), 60));
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      tree.reveal(row);
    });
    return anchor;
  }
  const say = (...parts) => byId("findings").append(html("li", {}, ...parts));
  const highest = (list, score) => list.reduce((best, row) => (!best || score(row) > score(best) ? row : best), null);

  function verdictOf(row) {
    const reached = `${row.signs?.includes(">") ? "at least " : row.signs ? "about " : ""}${percent(row.reached)}`;
    const near = row.reached >= NEAR;
    if (row.bound === "mpi") return ` MPI bounds it: ${reached} of its time is spent there.`;
    const basis = (reading) => (["declared", "mixed"].includes(reading.label) ? ", going by declared work" : "");
    if (row.bound === "compute") {
      return ` Compute bounds it, at ${reached} of the peak${basis(row.flops)}. ` +
        (near ? "To speed it up, do fewer operations." : "Check its vectorisation and dependency chains.");
    }
    if (row.bound !== "memory") return "";
    if (row.loads) return ` Loads and stores bound it, at ${reached} of the L1 ceiling; its DRAM traffic was not measured.`;
    return ` Memory bounds it, at ${reached} of the ${row.ceiling === "memory" ? "DRAM" : row.ceiling.toUpperCase()} ceiling${basis(row.bytes)}. ` +
      (near ? "To speed it up, move fewer bytes." : "Check its access pattern and thread placement.");
  }

  const longest = highest(regions, ownShare);
  if (!longest) say(`The run took ${figure(total.seconds)} s and has no marked regions.${verdictOf(total)}`);
  else say(link(longest), ` takes the most time: ${percent(ownShare(longest), ownShare(longest) < NOTABLE ? 1 : 0)} of the run${longest.children.length ? ", without its children" : ""}.${verdictOf(longest)}`);

  // A parent's verdict is mostly its children's.
  const gain = (row) => ownShare(row) * (1 - row.reached);
  const judged = regions.filter((row) => row.ceiling && !row.loads && !row.signs && row.self > row.mean / 2);
  const roomiest = highest(judged, gain);
  if (roomiest && gain(roomiest) >= NOTABLE && roomiest.reached < NEAR) {
    say(link(roomiest), ` has the most to gain: at its ceiling the run would be ${percent(gain(roomiest))} shorter.`,
      roomiest === longest ? "" : verdictOf(roomiest));
  }

  // The innermost region that holds most of the waiting is the one to look at.
  function deepest(loss) {
    let row = total;
    for (let child; (child = highest(row.children, loss)) && loss(child) >= 0.7 * loss(row) && loss(child) > 0; ) row = child;
    return row;
  }
  const unevenness = (row) => (known(row.balance) ? row.communication * row.seconds * (1 - row.balance) : row.seconds - row.mean);
  const uneven = highest(regions, (row) => unevenness(row) * (1 + row.depth / 10));
  if (uneven && unevenness(uneven) >= (NOTABLE / 2) * total.seconds) {
    say(link(uneven), ` is unbalanced: evening out its ranks would save ${figure(unevenness(uneven))} s, ` +
      `${percent(unevenness(uneven) / total.seconds)} of the run.`,
    ` The others wait for ${uneven.busiest ?? uneven.slowest}.`);
  }
  if (total.mpi >= NOTABLE) {
    const busiest = deepest((row) => row.mpi * row.mean * row.ranks);
    say(`MPI takes ${percent(total.mpi)} of the run`, ...(busiest === total ? [] : [", mostly in ", link(busiest)]),
      known(total.balance) ? `. Parallel efficiency is ${percent(total.balance * total.communication)}.` : ".");
  }
  if (longest && ownShare(total) >= 0.25) say(`${percent(ownShare(total))} of the run is outside every region. Mark more of it.`);

  const flagged = rows.filter((row) => row !== total && row.flags);
  if (flagged.length) {
    say(link(flagged[0]), ` is flagged (${flagged[0].flags})`,
      flagged.length > 1 ? `, as ${flagged.length > 2 ? `are ${flagged.length - 1} other regions` : "is one other region"}.` : ".");
  }
})();
