// A short run in an ordinary Firefox. Playwright drives only its own build of that, so Puppeteer does it here.

import { expect, test } from "@playwright/test";
import { type Browser, launch, type Page } from "puppeteer-core";
import { Folder } from "./folder";

const executablePath = process.env.FIREFOX;
test.skip(!executablePath, "set FIREFOX to the browser's path");

let browser: Browser;
let page: Page;
let folder: Folder;
const faults: unknown[] = [];

test.beforeAll(async () => {
  folder = new Folder();
  browser = await launch({
    browser: "firefox",
    executablePath,
    defaultViewport: { width: 1280, height: 800 },
  });
  page = await browser.newPage();
  page.on("pageerror", (error) => faults.push(error));
});

test.afterAll(async () => {
  await browser?.close();
  await folder?.remove();
});

const textOf = (selector: string) =>
  page.evaluate((own) => document.querySelector(own)?.textContent, selector);
const expectText = (selector: string, text: string) => expect.poll(() => textOf(selector)).toContain(text);
const press = (group: string, name: string) => page.locator(`#${group} ::-p-text(${name})`).click();

/** The hues among a canvas's solid pixels, each as the order of its channels. */
const hues = (id: string) =>
  page.$eval(`canvas#${id}`, (canvas) => {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d")!;
    pen.drawImage(canvas, 0, 0);
    const [{ data }, found] = [pen.getImageData(0, 0, canvas.width, canvas.height), new Set<string>()];
    for (let at = 0; at < data.length; at += 4) {
      const [red, green, blue] = [data[at]!, data[at + 1]!, data[at + 2]!];
      const isVivid = data[at + 3]! > 200 && Math.max(red, green, blue) - Math.min(red, green, blue) > 60;
      if (isVivid) found.add(String([red > green, green > blue, blue > red]));
    }
    return found.size;
  });

async function browse(address: string): Promise<void> {
  await page.goto(address);
  await expectText("#count", "3 clusters");
  await expect.poll(() => hues("points")).toBeGreaterThanOrEqual(3);

  await page.focus("#table");
  await page.keyboard.press("End");
  await expectText("#line-241", "town 241");
  await page.keyboard.press("Escape");
  await page.type("#search", "town 24");
  await expectText("#shown", "5 of 242 rows");
  await expectText("#line-1", "town 124");
  // A line is replaced when its cluster gets a name, so the click goes to its place and not to the element.
  const { x, y } = await page.evaluate(() =>
    document.getElementById("line-1")!.getBoundingClientRect().toJSON(),
  );
  await page.mouse.click(x + 100, y + 10);
  await expectText("#card", "town 124");

  await press("dock", "Plots");
  for (const plot of ["tree", "reachability"]) await expect.poll(() => hues(plot)).toBeGreaterThan(0);
  await press("dock", "Sweep");
  await expectText("#representatives", "Recommended");
  expect([await textOf("#problem"), ...faults]).toEqual([""]);
}

test("Firefox draws, searches and labels the live page", async () => {
  await browse(await folder.serve());
  await page.keyboard.type("some");
  await page.keyboard.press("Enter");
  await expectText("#known", "1 row labelled");
  expect(folder.read("towns.csv.labels.csv")).toContain("124,some");
});

test("Firefox draws and searches a report", async () => {
  await browse(folder.writeReport("cluster towns.csv --min-samples 4 --min-cluster-size 20"));
});
