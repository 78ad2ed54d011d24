// Prints the milliseconds that a page takes to open, to zoom, and to do the slowest of its other
// actions, each from the key to the painted frame.
import { open, withPage } from "./browser.mjs";

function timeKeys() {
  addEventListener(
    "keydown",
    () => {
      const start = performance.now();
      window.painted = new Promise((resolve) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))),
      );
    },
    true,
  );
}

async function slowestOf(page, keys) {
  let slowest = 0;
  for (const key of keys.split(" ")) {
    await page.keyboard.press(key);
    slowest = Math.max(slowest, await page.evaluate(() => window.painted));
  }
  return slowest;
}

await withPage(process.argv[2], async (page) => {
  await open(page, page.url());
  const opening = await page.evaluate(() => performance.now());
  await page.evaluate(timeKeys);
  const zooming = await slowestOf(page, "ArrowUp ArrowUp ArrowUp Enter ArrowUp Enter Backspace 0");
  const others = await slowestOf(page, "o i f t j j n 0 t / 1 9 Enter");
  console.log([opening, zooming, others].map(Math.round).join(" "));
});
