// A folder with tables, and the real command to run in it.

import { type ChildProcess, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

export type Point = [number, number];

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
export const CORNERS: [Point, Point] = [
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

/** Three topics of money, and far from them three of travel. */
export const TOPICS = ["refund", "invoice", "deposit", "flight", "hotel", "luggage"];
export const TICKETS = "tickets.csv --columns x,y --min-samples 4 --min-cluster-size 20";
export const LONG_TEXT = `${"please read all of this refund request, ".repeat(60)}the very end`;

/** 40 tickets of each topic in turn, under 16 columns. The first has a long text, and row 240 lies far from all. */
function tickets(): string {
  const more = Array.from({ length: 9 }, (_, at) => `extra_${at}`);
  const ticket = (row: number) => {
    const [topic, radius, angle] = [Math.floor(row / 40) % 6, Math.sqrt((row % 40) / 40), 2.399963 * row];
    const centre = [3.2 * (topic % 3) + (topic < 3 ? 0 : 60), row === 240 ? 30 : 0] as const;
    const place = [centre[0] + radius * Math.cos(angle), centre[1] + radius * Math.sin(angle)];
    const text = row ? `please help with my ${TOPICS[topic]} number ${row}` : LONG_TEXT;
    const day = `2024-03-${String(1 + (row % 28)).padStart(2, "0")}`;
    const cells = [`T-${1000 + row}`, `"${text}"`, ["mail", "chat", "phone"][row % 3], (row * 37) % 241, day];
    return [...cells, ...more.map((name) => `${name} of ${row}`), ...place.map((own) => own.toFixed(4))];
  };
  const header = ["id", "text", "channel", "price", "day", ...more, "x", "y"];
  return [header, ...Array.from({ length: 241 }, (_, row) => ticket(row))].join("\n");
}

export class Folder {
  private readonly path = mkdtempSync(join(tmpdir(), "tepui-"));
  private server?: ChildProcess;

  constructor() {
    this.write("towns.csv", table());
    this.write("tickets.csv", tickets());
  }

  /** Starts the explorer in place of any earlier one, and returns its address. */
  async serve(args = "towns.csv --min-samples 4 --min-cluster-size 20"): Promise<string> {
    await this.kill();
    const server = spawn("tepui", ["explore", "--no-browser", ...args.split(" ")], { cwd: this.path, env });
    this.server = server;
    return (await once(createInterface(server.stdout), "line"))[0];
  }

  /** Writes the report of a command, and returns its address. */
  writeReport(command: string): string {
    this.shell(`tepui ${command} --report page.html`);
    return pathToFileURL(join(this.path, "page.html")).href;
  }

  async kill(): Promise<void> {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.path, { recursive: true });
  }

  shell(command: string): void {
    execSync(command, { cwd: this.path, env, stdio: "pipe" });
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.path, name), text);
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), "utf8");
  }
}
