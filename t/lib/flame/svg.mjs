// Scenarios for the SVG, run by flame-browser.bats, which says what each promises.
import assert from "node:assert/strict";
import { open, runScenario, textOf } from "./browser.mjs";

function frame(page, name) {
  return page.locator("#frames > g", { hasText: `${name} (` }).locator("rect");
}

/** The frames in sight, each as its title and its rectangle. */
function drawn(page) {
  return page.$$eval("#frames > g:not([display])", (groups) =>
    groups.map(({ children: [title, rect] }) => ({
      title: title.textContent,
      fill: rect.getAttribute("fill"),
      box: ["x", "y", "width"].map((name) => Number(rect.getAttribute(name))),
    })),
  );
}

async function namesDrawn(page) {
  return (await drawn(page))
    .map(({ title }) => title.split(" ")[0])
    .sort()
    .join(" ");
}

async function search(page, text) {
  await page.keyboard.press("Control+f");
  await page.keyboard.type(text);
  return textOf(page, "#matched");
}

await runScenario({
  async zoom(page) {
    await frame(page, "lex").hover();
    assert.equal(
      await textOf(page, "#details"),
      "Symbol: lex · 20 weight · 20.00% of all · self 20.00%",
    );
    await frame(page, "parse").click();
    assert.equal(await namesDrawn(page), "all app grow lex main memcpy parse");
    assert.equal(await frame(page, "lex").getAttribute("width"), "583");
    await frame(page, "lex").hover();
    assert.match(await textOf(page, "#details"), /20.00% of all · 50.00% of view/);
    await frame(page, "lex").click();
    await frame(page, "parse").click();
    assert.equal((await drawn(page)).length, 7);
    await page.click("#reset");
    assert.equal((await drawn(page)).length, 11);
    await frame(page, "draw").click();
    await page.keyboard.press("Escape");
    assert.equal((await drawn(page)).length, 11);
    await page.mouse.move(0, 0);
    assert.equal(await textOf(page, "#details"), "Total: 100 weight");
  },

  async search(page) {
    assert.equal(await search(page, "mem|grow"), "Matched: 35.00%");
    assert.equal(await frame(page, "grow").getAttribute("fill"), "#9b30d9");
    assert.notEqual(await frame(page, "lex").getAttribute("fill"), "#9b30d9");
    await frame(page, "parse").click();
    assert.equal(await textOf(page, "#matched"), "Matched: 35.00% of all, 25.00% of view");
    assert.equal(await search(page, "LEX"), "No match");
    assert.equal(await search(page, "lex["), "No match");
    await page.keyboard.press("Escape");
    assert.equal(await textOf(page, "#matched"), "");
    await open(page, `${page.url()}?s=^dr`);
    assert.equal(await textOf(page, "#matched"), "Matched: 30.00%");
  },

  async small(page) {
    const onScreen = (id) =>
      page.evaluate((id) => {
        const { left, right, top, bottom } = document.getElementById(id).getBoundingClientRect();
        return (
          right > left && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
        );
      }, id);
    await page.setViewportSize({ width: 390, height: 300 });
    await page.keyboard.press("Control+f");
    await page.keyboard.type("40");
    await page.keyboard.press("Enter");
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    assert.ok(await onScreen("search"));
    assert.ok(await onScreen("readout"));
    assert.match(await textOf(page, "#readout"), /^401 weight · 100.00% of all/);
  },

  async thin(page) {
    const height = () => page.evaluate(() => document.documentElement.height.baseVal.value);
    const atFirst = await height();
    assert.equal(await namesDrawn(page), "all dust wide");
    assert.equal(await search(page, "speck"), "Matched: 2.00% · 400 too thin to draw");
    await frame(page, "dust").click();
    assert.equal(await page.locator("#frames > g", { hasText: "speck" }).count(), 400);
    assert.equal(await height(), atFirst + 2 * 18);
    await page.click("#reset");
    assert.equal(await height(), atFirst);
  },

  // The script draws by its own copy of the rules that pd-flame drew by.
  async redraw(page) {
    const sorted = async () =>
      (await drawn(page)).sort((a, b) => a.box[1] - b.box[1] || a.box[0] - b.box[0]);
    const given = await sorted();
    await page.evaluate(() => document.getElementById("frames").replaceChildren());
    await page.keyboard.press("Escape");
    const redrawn = await sorted();
    assert.equal(redrawn.length, given.length);
    given.forEach(({ title, fill, box }, i) => {
      assert.deepEqual([redrawn[i].title, redrawn[i].fill], [title, fill]);
      box.forEach((value, j) => assert.ok(Math.abs(redrawn[i].box[j] - value) < 0.01, title));
    });
  },

  async labels(page) {
    const spilled = () =>
      page.$$eval("#frames > g:not([display]) > text", (labels) =>
        labels
          .filter(
            (label) =>
              label.getComputedTextLength() + 4 > label.previousSibling.width.baseVal.value &&
              label.textContent,
          )
          .map((label) => label.textContent),
      );
    assert.ok((await page.locator("#frames text").count()) > 50);
    assert.deepEqual(await spilled(), []);
    await page.keyboard.press("Escape");
    assert.deepEqual(await spilled(), []);
  },

  async hostile(page) {
    for (const rect of await page.locator("#frames rect").all()) {
      await rect.click();
      await page.keyboard.press("Escape");
    }
    await frame(page, "</script><script>alert(1)</script>").hover();
    assert.match(
      await textOf(page, "#details"),
      /^Function: <\/script><script>alert\(1\)<\/script> ·/,
    );
    assert.equal(await search(page, "alert"), "Matched: 33.33%");
  },
});
