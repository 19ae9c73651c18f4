// A folder with a table, the real command, and the page as a user handles it.

import { type ChildProcess, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect, type Page } from "@playwright/test";

type Point = [number, number];

const BINARIES = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "debug");
const env = { ...process.env, PATH: `${BINARIES}${delimiter}${process.env.PATH}` };

export const MARKUP = "<img src=x onerror=alert(1)></script>";
/** The centres of three discs of radius 1 and 80 rows. The first two nearly touch. */
export const [LEFT, MIDDLE, FAR]: [Point, Point, Point] = [
  [0, 0],
  [2.4, 0],
  [10, 3],
];
/** Two strays are the corners of the picture, so that a test knows where any place is drawn. */
const CORNERS: [Point, Point] = [
  [-4, -4],
  [14, 7],
];

function table(): string {
  const discs = [LEFT, MIDDLE, FAR].flatMap(([x, y]) =>
    Array.from({ length: 80 }, (_, at): Point => {
      const [radius, angle] = [at / 80, 2.399963 * at];
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    }),
  );
  const line = ([x, y]: Point, row: number) =>
    `${row ? `town ${row}` : MARKUP},${x.toFixed(4)},${y.toFixed(4)}\n`;
  return `<i>name</i>,x,y\n${[...discs, ...CORNERS].map(line).join("")}`;
}

export class Explorer {
  readonly folder = mkdtempSync(join(tmpdir(), "tepui-"));
  private server?: ChildProcess;

  constructor(readonly page: Page) {
    writeFileSync(join(this.folder, "towns.csv"), table());
  }

  async start(): Promise<void> {
    const options = ["--no-browser", "--min-samples", "4", "--min-cluster-size", "20"];
    const server = spawn("tepui", ["explore", "towns.csv", ...options], { cwd: this.folder, env });
    this.server = server;
    const [url] = await once(createInterface(server.stdout), "line");
    await this.page.goto(url);
    await this.settled();
  }

  async kill(): Promise<void> {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  shell(command: string): void {
    execSync(command, { cwd: this.folder, env, stdio: "pipe" });
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  async settled(): Promise<void> {
    await expect(this.page.locator("body")).toHaveAttribute("aria-busy", "false");
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  expectClusters(count: number): Promise<void> {
    return expect(this.page.locator("#count")).toHaveText(`${count} clusters`);
  }

  /** The pixel of a place, from the corner of the scatter plot. */
  private async offsetOf([x, y]: Point): Promise<Point> {
    const { width, height } = (await this.page.locator("#scatter").boundingBox())!;
    const [[left, bottom], [right, top]] = CORNERS;
    const unit = Math.min((width - 44) / (right - left), (height - 44) / (top - bottom));
    return [width / 2 + (x - (left + right) / 2) * unit, height / 2 - (y - (bottom + top) / 2) * unit];
  }

  async pointAt(place: Point): Promise<void> {
    const [[x, y], box] = [await this.offsetOf(place), (await this.page.locator("#scatter").boundingBox())!];
    await this.page.mouse.move(box.x + x, box.y + y);
  }

  async click(place: Point, ...modifiers: "Shift"[]): Promise<void> {
    const [x, y] = await this.offsetOf(place);
    await this.page.locator("#scatter").click({ position: { x, y }, modifiers });
  }

  /** Draws a square just around a disc. */
  async lasso([x, y]: Point): Promise<void> {
    await this.page.keyboard.down("Shift");
    await this.pointAt([x - 1.2, y - 1.2]);
    await this.page.mouse.down();
    for (const corner of [
      [x + 1.2, y - 1.2],
      [x + 1.2, y + 1.2],
      [x - 1.2, y + 1.2],
    ] as Point[])
      await this.pointAt(corner);
    await this.page.mouse.up();
    await this.page.keyboard.up("Shift");
  }

  async label(text: string): Promise<void> {
    await expect(this.page.locator("#label")).toBeFocused();
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Enter");
    await expect(this.page.locator("#selection")).toBeHidden();
  }

  /** The colour that WebGL has drawn at each place, to four bits a channel. */
  async colours(...places: Point[]): Promise<string[]> {
    await this.settled();
    const offsets = await Promise.all(places.map((place) => this.offsetOf(place)));
    return this.page.locator("#points").evaluate((canvas: HTMLCanvasElement, offsets) => {
      const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d")!;
      pen.drawImage(canvas, 0, 0);
      const hex = (channel: number) => Math.round(channel / 17).toString(16);
      return offsets.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)].map(hex).join(""));
    }, offsets);
  }

  /** Whether a plot has any pixel that is no shade of grey. */
  hasColour(id: string): Promise<boolean> {
    return this.page.locator(`#${id}`).evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
      return data.some(
        (red, at) => at % 4 === 0 && data[at + 3] === 255 && Math.abs(red - data[at + 2]!) > 60,
      );
    });
  }
}

export const test = base.extend<{ explorer: Explorer }>({
  explorer: async ({ page }, use) => {
    const [explorer, faults] = [new Explorer(page), [] as string[]];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`a dialog opened: ${dialog.message()}`));
    page.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    await use(explorer);
    await explorer.kill();
    rmSync(explorer.folder, { recursive: true });
    expect(faults).toEqual([]);
  },
});
