// Elements and words. Text only ever enters the page as text nodes, never as markup.

type Tags = HTMLElementTagNameMap;

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

export function element<Tag extends keyof Tags>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): Tags[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className: string, act: (event: MouseEvent) => void, ...children: (Node | string)[]) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: act });
}

/** Replaces the children, and keeps the focus on the control with the same `data-key`. */
export function refill(parent: HTMLElement, children: (Node | string)[]): void {
  const focused = document.activeElement as HTMLElement | null;
  const hadFocus = focused !== parent && parent.contains(focused);
  parent.replaceChildren(...children);
  if (!hadFocus) return;
  const controls = [...parent.querySelectorAll<HTMLElement>("[data-key]")];
  const heir = controls.find(({ dataset }) => dataset.key === focused?.dataset.key) ?? controls[0];
  heir?.focus({ preventScroll: true });
}

/** Whether a click or a key adds to the selection. */
export const isAdding = (event: MouseEvent | KeyboardEvent): boolean =>
  event.shiftKey || event.ctrlKey || event.metaKey;

export function swatch(background: string, className = "swatch"): HTMLElement {
  const made = element("span", className);
  made.style.background = background;
  return made;
}

/** Fills an element with a button for each choice, and returns the function that shows their state. */
export function segments<Choice extends string>(
  id: string,
  names: Partial<Record<Choice, string>>,
  choose: (choice: Choice) => void,
): (chosen: Choice, isOffered?: (choice: Choice) => boolean) => void {
  const buttons = (Object.keys(names) as Choice[]).map((choice) => ({
    choice,
    made: button("", () => choose(choice), names[choice] ?? choice),
  }));
  byId(id).replaceChildren(...buttons.map(({ made }) => made));
  return (chosen, isOffered = () => true) => {
    for (const { choice, made } of buttons) {
      made.ariaPressed = String(choice === chosen);
      made.hidden = !isOffered(choice);
    }
  };
}

const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const whole = (count: number): string => WHOLE.format(count);

export function brief(value: number): string {
  const isPlain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e12);
  return isPlain ? COMPACT.format(value) : Number(value.toPrecision(2)).toExponential();
}

export const percent = (share: number): string => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;

export function shortened(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}
