// Appended to a report by page.sh: uses the page as a reader would, and leaves a verdict in it.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const names = () => texts("#tree td a").join();
  const click = (selector, text) => all(selector).find((node) => node.textContent === text).click();
  const check = (holds, what) => {
    if (!holds) throw new Error(what);
  };

  const scenarios = {
    solver() {
      check(/stencil takes the most time: 37%.*Memory bounds it, at 80%/.test(texts("#findings li")[0]), "first finding");
      check(/wait for rank 3, on node10/.test(texts("#findings")[0]), "imbalance finding");
      check(texts("#roofline .name").join() === "stencil,dense", "roofline names");
      const [stencil, dense] = all("#roofline circle").map((dot) => dot.getBBox());
      check(dense.x > stencil.x && dense.y < stencil.y, "roofline places");

      check(names() === "(total),setup,step,stencil,dense,halo,tiny,stray", "tree");
      click("#tree th button", "Seconds");
      check(names() === "(total),step,stencil,halo,dense,setup,tiny,stray", "sorting");
      all("#tree button.twisty")[1].click();
      check(names() === "(total),step,setup,tiny,stray", "folding");
      all("#findings a")[0].click();
      check(names().includes("stencil") && /75.0% u_old/.test(texts("#region")[0]), "following a finding");

      const canvas = document.querySelector("#map canvas");
      const stripe = texts("#map-names div").indexOf("step / stencil");
      const redness = (rank) => {
        const [red, , blue] = canvas.getContext("2d").getImageData((canvas.width * (rank + 0.5)) / 4, 20 * stripe + 9, 1, 1).data;
        return red - blue;
      };
      check(redness(0) < -40 && redness(3) > 40, "imbalance map");
    },
    names() {
      check(!all("img, #command b").length && !document.title.includes("hacked"), "names are only text");
      check(names().includes("<\/script><img") && names().includes("@DATA@,x") && names().includes("été"), "names are intact");
    },
    large() {
      check(all("#tree tr").length < 100, "only the rows in sight are drawn");
      const view = document.getElementById("tree-window");
      view.scrollTop = view.scrollHeight;
      view.dispatchEvent(new Event("scroll"));
      check(names().endsWith("kernel_4999"), "scrolling to the end");
      const filter = document.getElementById("filter");
      filter.value = "KERNEL_4321";
      filter.dispatchEvent(new Event("input"));
      check(names() === "(total),group_432,kernel_4321", "finding");
    },
  };

  let verdict = "passed";
  try {
    scenarios[location.hash.slice(1)]();
    check(texts("#map-caption")[0], "the script ran to its end");
  } catch (error) {
    verdict = error.message;
  }
  document.body.replaceChildren(`VERDICT ${verdict}, ready after ${Math.round(performance.now())} ms`);
})();
