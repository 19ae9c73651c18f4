// The page in Chromium, as a user handles it.

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { CORNERS, Folder, type Point } from "./folder";

export class Explorer extends Folder {
  constructor(readonly page: Page) {
    super();
  }

  async start(args?: string): Promise<void> {
    await this.page.goto(await this.serve(args));
    await this.settled();
  }

  async report(command: string): Promise<void> {
    await this.page.goto(this.writeReport(command));
    await this.settled();
  }

  async settled(): Promise<void> {
    await this.page.evaluate(async () => {
      for (let idle = 0; idle < 2; idle = document.body.ariaBusy === "true" ? 0 : idle + 1)
        await new Promise(requestAnimationFrame);
    });
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  async colourBy(field: string): Promise<void> {
    await this.page.getByLabel("Colour by").selectOption({ label: field });
    await this.settled();
  }

  /** The line of the list of clusters, of classes or of pairs that has this text. */
  entry(text: string): Locator {
    return this.page.locator(".list:visible .main", { hasText: text });
  }

  /** A line of the table, by its place. */
  line(place: number): Locator {
    return this.page.locator(`#line-${place}`);
  }

  /** The row numbers in the first lines of the table. */
  async expectLines(...rows: number[]): Promise<void> {
    for (const [place, row] of rows.entries())
      await expect(this.line(place).locator(".row")).toHaveText(String(row));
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
    await expect(this.page.locator("#label")).toBeVisible();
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

  async picture(id: string): Promise<string> {
    await this.settled();
    return this.page.locator(`#${id}`).evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }

  /** Opens the tree, the reachability plot and the sweep in turn. */
  async expectPlots(): Promise<void> {
    for (const [tab, plots] of Object.entries({ Plots: ["tree", "reachability"], Sweep: ["agreement"] })) {
      await this.press(tab);
      await this.settled();
      for (const plot of plots) expect(await this.hasColour(plot), plot).toBe(true);
    }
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
    await explorer.remove();
    expect(faults).toEqual([]);
  },
});
