// Scenarios for the HTML page, run by flame-browser.bats, which says what each promises.
import assert from "node:assert/strict";
import { open, runScenario, textOf } from "./browser.mjs";

const ROW_HEIGHT = 18;

/** The point in the graph at a percentage of its width, in a row counted from the root's edge. */
async function pointAt(page, percent, row) {
  const { x, y, width, height } = await page.locator("#graph canvas").boundingBox();
  const fromRoot = (row + 0.5) * ROW_HEIGHT;
  const icicle = (await page.getAttribute("#icicle", "aria-pressed")) === "true";
  return [x + (width * percent) / 100, icicle ? y + fromRoot : y + height - fromRoot];
}

async function hover(page, percent, row) {
  await page.mouse.move(...(await pointAt(page, percent, row)));
  return (await page.isVisible("#tip")) ? textOf(page, "#tip b") : null;
}

async function click(page, percent, row) {
  await page.mouse.click(...(await pointAt(page, percent, row)));
}

/** The colour that is painted there, near the top of the row, where no label is. */
async function colourAt(page, percent, row) {
  return page.evaluate(
    ([x, y]) => {
      const canvas = document.querySelector("#graph canvas");
      const { left, top } = canvas.getBoundingClientRect();
      const [r, g, b] = canvas.getContext("2d").getImageData(x - left, y - top - 8, 1, 1).data;
      return `rgb(${r}, ${g}, ${b})`;
    },
    await pointAt(page, percent, row),
  );
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function search(page, text) {
  await press(page, "/");
  await page.keyboard.type(text);
  return textOf(page, "#matched");
}

function rowsOf(page, selector) {
  return page.$$eval(`${selector} tr`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ")),
  );
}

async function expectText(page, selector, expected) {
  assert.equal(await textOf(page, selector), expected);
}

/** Waits, for what follows a change in the browser's history or size. */
function untilText(page, selector, expected) {
  return page.waitForFunction(
    ([id, text]) => document.querySelector(id).textContent === text,
    [selector, expected],
  );
}

/** Presses Copy name, and reads the clipboard by pasting into a field of its own. */
async function copied(page) {
  await untilText(page, "#copy", "Copy name");
  await page.click("#copy");
  await untilText(page, "#copy", "Copied");
  const field = await page.evaluateHandle(() => {
    const input = document.querySelector("header").appendChild(document.createElement("input"));
    input.style.position = "fixed";
    input.focus();
    return input;
  });
  await press(page, "Control+v");
  await page.waitForFunction((input) => input.value, field);
  return field.evaluate((input) => (input.remove(), input.value));
}

/** Whether all of an element that has a size is inside the window and its parent. */
function isWhole(page, selector) {
  return page.$$eval(selector, (elements) =>
    elements.every((element) => {
      const [own, parent] = [element, element.parentElement].map((e) => e.getBoundingClientRect());
      return (
        own.width > 0 &&
        own.right <= Math.min(innerWidth, parent.right + 1) &&
        own.bottom <= Math.min(innerHeight, parent.bottom + 1) &&
        element.scrollWidth <= own.width + 1
      );
    }),
  );
}

const HIT = "rgb(155, 48, 217)";

await runScenario({
  async zoom(page) {
    assert.equal(await hover(page, 20, 4), "lex");
    assert.equal(await hover(page, 35, 4), null);
    await click(page, 20, 3);
    assert.equal(await hover(page, 70, 4), "lex");
    await expectText(page, "#facts", "20 weight · 20.00% of all · 50.00% of view · self 20.00%");
    await click(page, 70, 4);
    assert.equal(await hover(page, 99, 4), "lex");
    await page.click("#back");
    await expectText(page, "#name", "parse");
    await page.click("#reset");
    await expectText(page, "#name", "all");
    await page.evaluate(() => history.back());
    await untilText(page, "#name", "parse");

    await page.setViewportSize({ width: 700, height: 450 });
    await page.waitForFunction(() => document.querySelector("#graph canvas").width === 684);
    assert.equal(await hover(page, 70, 4), "lex");
  },

  async keys(page) {
    await press(page, "ArrowUp", "ArrowUp", "ArrowUp");
    await expectText(page, "#name", "render");
    await press(page, "ArrowLeft", "Enter", "ArrowUp");
    await expectText(
      page,
      "#details",
      "Function: lex 20 weight · 20.00% of all · 50.00% of view · self 20.00%",
    );
    await press(page, "c");
    await page.waitForSelector("#copy:text('Copied')");

    await press(page, "Enter", "Backspace");
    await expectText(page, "#name", "parse");
    await press(page, "0", "o");
    assert.equal(await hover(page, 1, 3), "render");
    await press(page, "f");
    assert.equal(await hover(page, 1, 4), "draw");
    await press(page, "i");
    assert.equal(await hover(page, 1, 1), "memcpy");
    assert.equal(await hover(page, 1, 2), "blit");
    await press(page, "?");
    assert.ok(await page.isVisible("#keys"));
    await press(page, "Escape");
    assert.ok(await page.isHidden("#keys"));
  },

  async search(page) {
    assert.equal(await search(page, "mem|grow"), "Matched: 35.00% · 2 hits");
    assert.equal(await colourAt(page, 5, 4), HIT);
    assert.notEqual(await colourAt(page, 20, 4), HIT);
    await press(page, "Enter");
    await expectText(page, "#matched", "Matched: 35.00% of all, 100.00% of view · hit 1 of 2");
    await expectText(page, "#name", "memcpy");
    await press(page, "Enter");
    await expectText(page, "#name", "grow");
    await press(page, "Shift+Enter");
    await page.click("#previous");
    await expectText(page, "#name", "grow");
    await press(page, "n");
    await expectText(page, "#name", "memcpy");
    await press(page, "Escape", "Escape");
    await expectText(page, "#matched", "");

    await search(page, "dr");
    await press(page, "Enter", "Backspace", "Backspace", "l", "i", "t");
    assert.equal(await page.inputValue("#search"), "lit");
    assert.equal(await page.getAttribute("#invert", "aria-pressed"), "false");
  },

  async names(page) {
    await press(page, "t");
    for (const row of await rowsOf(page, "#functions tbody")) {
      const [, total, name] = /^\S+ (\S+) (.*)$/.exec(row);
      await page.fill("#search", name);
      assert.deepEqual(await rowsOf(page, "#functions tbody"), [row]);
      assert.equal((await textOf(page, "#matched")).split(" ")[1], total);
    }
    for (const [text, found] of [
      ["operator()", 1],
      ["Outer$In", 1],
      ["[vdso]", 0],
      ["/lex/", 2],
      ["^lex|ern", 3],
    ]) {
      await page.fill("#search", text);
      assert.equal((await rowsOf(page, "#functions tbody")).length, found, text);
    }
  },

  async selection(page) {
    assert.ok(await page.isDisabled("#copy"));
    await hover(page, 20, 4);
    assert.equal(await copied(page), "lex");
    await page.mouse.dblclick(...(await pointAt(page, 20, 3)));
    await page.click("#table");
    await expectText(page, "#name", "parse");
    await page.click("#functions td:text('draw')");
    await expectText(page, "#details", "Function: draw 30 weight · 30.00% of all · self 30.00%");
    await hover(page, 70, 4);
    assert.equal(await copied(page), "draw");
    await page.click("#functions td:text('draw')");
    await expectText(page, "#name", "parse");

    const matched = await search(page, "r");
    await page.click("#functions td:text('grow')");
    await expectText(page, "#matched", matched);
    for (const clipboard of ["undefined", "({ writeText: () => Promise.reject() })"]) {
      await page.evaluate(
        `Object.defineProperty(navigator, "clipboard", { value: ${clipboard}, configurable: true }); 0`,
      );
      const name = clipboard === "undefined" ? "render" : "draw";
      await page.click(`#functions td:text('${name}')`);
      assert.equal(await copied(page), name);
    }
  },

  async history(page) {
    await click(page, 20, 3);
    await click(page, 70, 4);
    await page.click("#theme");
    await page.fill("#search", "mem");
    await page.evaluate(() => history.back());
    await untilText(page, "#name", "parse");
    assert.equal(await page.inputValue("#search"), "mem");
    assert.equal(await page.getAttribute("html", "class"), "dark");
    await page.click("#back");
    await expectText(page, "#name", "all");
    assert.ok(await page.isDisabled("#back"));
  },

  async phone(page) {
    await press(page, "j");
    await page.setViewportSize({ width: 390, height: 720 });
    assert.ok(await isWhole(page, "#functions tbody tr:first-child td, #name, #facts span, #copy"));
    await press(page, "t");
    await page.setViewportSize({ width: 720, height: 390 });
    assert.ok((await page.locator("#graph").boundingBox()).height >= 220);
  },

  async lanes(page) {
    await page.selectOption("#order", "time");
    assert.deepEqual(await page.locator("#lanes button").allTextContents(), [
      "app 10 (66.67%)",
      "worker 11 (33.33%)",
    ]);
    const { x, y, width } = await page.locator("#lanes canvas").last().boundingBox();
    await page.mouse.move(x + width * 0.75, y + 1.5 * ROW_HEIGHT);
    await expectText(page, "#tip b", "late");
    await page.mouse.move(x + width * 0.25, y + 1.5 * ROW_HEIGHT);
    assert.ok(await page.isHidden("#tip"));

    await open(page, `${page.url()}&range=0-0.4`);
    assert.deepEqual(await page.locator("#thread option").allTextContents(), [
      "All threads",
      "app 10 (100.00%)",
      "worker 11 (0.00%)",
    ]);
    await page.selectOption("#thread", { index: 2 });
    await expectText(
      page,
      "#empty",
      "No samples of cpu-clock in worker 11 from 0 to 0.4 s. Esc widens the view.",
    );
    await page.click("#clear-range");
    await expectText(page, "#empty", "");
    await page.selectOption("#thread", "");
    await page.click("#lanes button");
    assert.equal(await hover(page, 1, 2), "early");
  },

  async language(page) {
    await expectText(page, "#summary", "cpu-clock · 5 ns · 4 samples");
    await page.click("#language");
    const column = [];
    for (let row = 1; row <= 5; row++) column.push(await hover(page, 99, row));
    assert.deepEqual(column, ["app", "py::a", "py::b", "deflate", null]);
    assert.equal(await hover(page, 1, 3), "collect");
  },

  async thin(page) {
    assert.equal(await search(page, "speck"), "Matched: 2.00% · 400 hits · 400 too thin to draw");
    assert.equal(await colourAt(page, 1, 3), HIT);
    await press(page, "Enter");
    await expectText(page, "#name", "speck");
  },

  async table(page) {
    await page.click("#table");
    assert.deepEqual((await rowsOf(page, "#functions tbody")).slice(0, 4), [
      "35.00% 35.00% memcpy",
      "30.00% 30.00% draw",
      "20.00% 20.00% lex",
      "10.00% 40.00% parse",
    ]);
    await page.click("#sort-name");
    await page.click("#sort-name");
    assert.equal((await rowsOf(page, "#functions tbody"))[0], "0.00% 55.00% render");
    await page.click("#functions td:text('memcpy')");
    assert.deepEqual(await rowsOf(page, "#callers"), ["25.00% blit", "10.00% grow"]);
    assert.equal(await colourAt(page, 5, 5), HIT);
    await page.click("#callers td:text('grow')");
    assert.deepEqual(await rowsOf(page, "#callers"), ["10.00% parse"]);
    assert.deepEqual(await rowsOf(page, "#callees"), ["10.00% memcpy"]);
    await press(page, "s", "Escape", "j", "j");
    await expectText(page, "#function", "draw");
    await hover(page, 50, 3);
    await press(page, "w");
    assert.deepEqual(await rowsOf(page, "#callees"), ["30.00% draw", "25.00% blit"]);
  },

  async recursion(page) {
    await press(page, "j");
    assert.equal((await rowsOf(page, "#functions tbody"))[0], "75.00% 100.00% walk");
    assert.deepEqual(await rowsOf(page, "#callers"), ["100.00% main", "100.00% walk"]);
    await expectText(page, "#matched", "Matched: 100.00% · 1 hit");
  },

  async url(page) {
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    await page.waitForSelector("html.dark");
    assert.notEqual(await paper(), light);
    await press(page, "d", "i", "o", "t");
    await click(page, 1, 1);
    await search(page, "gr&|blit");
    const seen = await page.innerText("body");
    await open(page, page.url());
    assert.equal(await page.innerText("body"), seen);
    await expectText(page, "#name", "memcpy");
    assert.equal(await paper(), light);

    await open(
      page,
      `${page.url().split("#")[0]}#zoom=99.9&order=time&event=7&range=1-2&chosen=no&sort=%`,
    );
    await expectText(page, "#details", "Function: all 100 weight · 100.00% of all");
  },

  async time(page) {
    await expectText(page, "#summary", "cpu-clock · 200.00 ms · 200 samples");
    const { x, y, width } = await page.locator("#strip").boundingBox();
    await page.mouse.move(x + width * 0.751, y + 10);
    await page.mouse.down();
    await page.mouse.move(x + width + 10, y + 10, { steps: 3 });
    await page.mouse.up();
    assert.match(await textOf(page, "#summary"), /to 0.99 s · 50.00 ms · 50 samples$/);
    assert.equal(await hover(page, 1, 2), "late");
    await open(page, page.url());
    await page.selectOption("#thread", { label: "worker 11 (50.00%)" });
    assert.match(await textOf(page, "#summary"), /25 samples$/);
    assert.equal(await hover(page, 1, 1), "worker");
    await page.mouse.click(x + 50, y + 10);
    await press(page, "o", "o");
    assert.deepEqual([await hover(page, 49, 2), await hover(page, 51, 2)], ["early", "late"]);
    await press(page, "+", "[");
    await expectText(page, "#summary", "cpu-clock · from 0 to 0.495 s · 50.00 ms · 50 samples");
    await press(page, "-", "e");
    await expectText(page, "#details", "Function: all no samples");
    await press(page, "p", "o");
    await expectText(page, "#summary", "page-faults · 3 events · 1 sample");
    assert.equal(await hover(page, 50, 2), "touch");
  },

  async flags(page) {
    await expectText(page, "header", "T <1> S & s 250 bytes Clear range");
    assert.equal(await page.getAttribute("#icicle", "aria-pressed"), "true");
    assert.equal(await hover(page, 1, 1), "memcpy");
    await expectText(page, "#details", "Symbol: memcpy 87.5 bytes · 17.50% of all · self 17.50%");
    assert.equal(await hover(page, 51, 1), null);
  },

  async chart(page) {
    const row = [await hover(page, 10, 1), await hover(page, 50, 1), await hover(page, 90, 1)];
    assert.deepEqual(row, ["b", "a", "b"]);
    await press(page, "o");
    assert.deepEqual([await hover(page, 10, 1), await hover(page, 50, 1)], ["a", "b"]);
  },

  async differential(page) {
    const meaningAt = async (percent, row) =>
      page.$$eval(
        "#legend i",
        (swatches, colour) =>
          swatches.find((i) => i.style.background === colour).parentElement.textContent,
        await colourAt(page, percent, row),
      );
    assert.deepEqual([await hover(page, 2, 2), await meaningAt(2, 2)], ["born", "new"]);
    assert.deepEqual([await hover(page, 6, 2), await meaningAt(6, 2)], ["gone", "vanished"]);
    assert.deepEqual([await hover(page, 55, 2), await meaningAt(55, 2)], ["outer", "+50%"]);
    await expectText(page, "#facts", "100 → 150 weight, +50.00% · self 0");
    await press(page, "x");
    assert.equal(await meaningAt(55, 2), "same");
    await press(page, "t");
    assert.deepEqual((await rowsOf(page, "#functions tbody")).slice(0, 2), [
      "0 40 new +40 born",
      "40 0 vanished -40 gone",
    ]);
    await page.fill("#search", "grown");
    assert.deepEqual(await rowsOf(page, "#functions tbody"), ["100 160 +60.00% +60 grown"]);
    await expectText(page, "#matched", "Matched: 100 → 160 weight, +60.00% · 1 hit");
  },

  async hostile(page) {
    const names = [];
    for (let i = 0; i < 9; i++) names.push(await hover(page, ((i + 0.5) * 100) / 9, 2));
    assert.deepEqual(names.slice(0, 4), [
      "\\x1b[31mred\\x01\\x00nul",
      "<!--&amp",
      "</script><script>alert(1)</script>",
      "<img src=x onerror='alert(3)'>",
    ]);
    await expectText(page, "h1", "</title><script>alert(4)</script>");
    for (const name of names) {
      await press(page, "j");
      await expectText(page, "#function", name);
    }
    assert.equal(await page.locator("img, svg").count(), 0);
  },

  async wide(page) {
    assert.match(await search(page, "_19"), /^Matched: .* hits · \d+ too thin to draw$/);
    await press(page, "Enter", "Escape", "Escape", "o", "i", "t", "ArrowUp");
    const [self, , name] = (await rowsOf(page, "#functions tbody"))[0].split(" ");
    assert.equal(`${name} ${self}`, process.env.HEAVIEST_LEAF);
    await expectText(page, "#name", name);
  },

  async deep(page) {
    assert.equal(await hover(page, 50, 3), "3");
    await page.mouse.wheel(0, -1e6);
    await page.waitForFunction(() => document.getElementById("graph").scrollTop === 0);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    const { x, y } = await page.locator("#graph").boundingBox();
    await page.mouse.move(x + 100, y + 5);
    await expectText(page, "#name", "10000");
    await search(page, "^5000$");
    await press(page, "Enter");
    assert.equal(await hover(page, 50, 4), "5000");
  },
});
