// Headless Chromium, or Firefox if $PD_BROWSER says so, on files that pd-flame wrote, for the
// scenarios of svg.mjs and html.mjs.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

function launch() {
  const name = process.env.PD_BROWSER ?? "chromium";
  const executablePath = execFileSync("sh", ["-c", `command -v ${name}`], {
    encoding: "utf8",
  }).trim();
  // This channel drives an unpatched Firefox, over WebDriver BiDi. Later versions of Playwright
  // than package.json has send commands that Firefox ESR lacks.
  if (name !== "chromium") return firefox.launch({ executablePath, channel: "moz-firefox" });
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

/** Runs a scenario on a page. An exception, a dialog or a request from the page fails it. */
export async function withPage(file, scenario) {
  const browser = await launch();
  try {
    const context = await browser.newContext({ viewport: { width: 1232, height: 700 } });
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    try {
      await open(page, pathToFileURL(file).href);
      await scenario(page);
    } finally {
      for (const fault of faults) console.error(fault);
    }
    if (faults.length) throw new Error("the page misbehaved");
  } finally {
    await browser.close();
  }
}

/** Loads a page afresh, and waits until its script has drawn it. */
export async function open(page, url) {
  await page.goto("about:blank");
  await page.goto(url);
  await page.waitForFunction(() => document.querySelector(".live"));
}

/** Runs the scenario that the command line names: FILE SCENARIO. */
export function runScenario(scenarios) {
  const [file, name] = process.argv.slice(2);
  return withPage(file, scenarios[name]);
}

/** The words in an element, with runs of blanks made one. */
export async function textOf(page, selector) {
  return (await page.textContent(selector)).replace(/\s+/g, " ").trim();
}
