// @ts-check
// Draws the report from the JSON that `page/mod.rs` puts in the page. Text from the program is only ever set as text.
"use strict";

/**
 * @typedef {[scope: number, bci: number]} Position
 * @typedef {{text: string, at: Position | null, offset?: number, note?: string, samples?: number}} Line
 * @typedef {{name: string, source: number | null, bytecode: [bci: number, line: number, text: string][]}} Method
 * @typedef {{name: string, frequency: number, successors: number[]}} Block
 * @typedef {{pass: string, ms: number, lines: number[]}} Step
 * @typedef {{at: Position, applied: boolean, text: string}} Remark
 * @typedef {{scopes: {method: number, caller: Position | null}[], lines: Line[], steps: Step[], blocks: Block[],
 *     assembly: Line[], remarks: Remark[]}} Detail
 * @typedef {{name: string, tier: string, facts: string, share: number, own: boolean}} Compilation
 * @typedef {{kind: string, at: number, ms: number, text: string, compilation: number | null}} Moment
 * @typedef {{title: string, totals: string, ms: number, sources: string[][], methods: Method[],
 *     compilations: Compilation[], timeline: Moment[]}} Run
 */

const MOST_LISTED = 300;
const PANES = ["source", "bytecode", "ir", "assembly"];

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {Run} */
const report = JSON.parse(byId("report").textContent ?? "");

/** What is shown: a compilation, one of its steps, and the line that was last clicked. */
const shown = { index: -1, detail: /** @type {Detail | null} */ (null), step: 0, pinned: "" };

/**
 * For each row, the key that pointing at it lights up, and the keys that light it.
 * @type {WeakMap<Element, {own: string, lit: string[]}>}
 */
const links = new WeakMap();

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @param {Element} parent @param {Node[]} children */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** @param {number} method @param {number} bci */
function lineOf(method, bci) {
  return report.methods[method].bytecode.find((instruction) => instruction[0] === bci)?.[1] ?? 0;
}

/** @param {number} method @param {number} line */
const lineKey = (method, line) => `line ${report.methods[method].source ?? `of ${method}`} ${line}`;

/** @param {number} method @param {number} bci */
const bytecodeKey = (method, bci) => `bytecode ${method} ${bci}`;

/**
 * The method and bytecode of a position, and then of each call that it is inlined at.
 * @param {Detail} detail @param {Position | null} at @returns {[number, number][]}
 */
function framesAt(detail, at) {
  return at ? [[detail.scopes[at[0]].method, at[1]], ...framesAt(detail, detail.scopes[at[0]].caller)] : [];
}

/** @param {[number, number][]} chain */
const keysOf = (chain) => chain.flatMap(([method, bci]) => [bytecodeKey(method, bci), lineKey(method, lineOf(method, bci))]);

/** @param {string[]} keys The first is the row's own. @param {(Node | string)[]} children */
function row(keys, ...children) {
  const node = element("div", keys.length ? "row linked" : "row", ...children);
  if (keys.length) links.set(node, { own: keys[0], lit: keys });
  return node;
}

/** @param {Detail} detail @param {Line} line @param {Node[]} margin */
function codeRow(detail, line, ...margin) {
  const note = line.note ? element("span", "note", `  ; ${line.note}`) : "";
  const node = row(keysOf(framesAt(detail, line.at)), ...margin, line.text, note);
  node.classList.toggle("label", !line.text.startsWith(" "));
  return node;
}

/** @param {number | string} text */
const gutter = (text) => element("span", "gutter", String(text));

/** @param {number | undefined} count */
const samples = (count) => element("span", "samples", count ? String(count) : "");

/** @param {Detail} detail */
function drawSourceAndBytecode(detail) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {Map<string, Map<string, boolean>>} */
  const remarks = new Map();
  // Whatever has no source of its own is shown at the nearest call that has.
  const visibleKey = (/** @type {Position | null} */ at) => {
    const frame = framesAt(detail, at).find(([method]) => report.methods[method].source !== null);
    return frame ? lineKey(frame[0], lineOf(...frame)) : "";
  };
  for (const line of detail.assembly) {
    if (line.samples) counts.set(visibleKey(line.at), (counts.get(visibleKey(line.at)) ?? 0) + line.samples);
  }
  for (const { at, text, applied } of detail.remarks) {
    remarks.set(visibleKey(at), (remarks.get(visibleKey(at)) ?? new Map()).set(text, applied));
  }

  const [source, bytecode] = [/** @type {Node[]} */ ([]), /** @type {Node[]} */ ([])];
  for (const index of new Set(detail.scopes.map((scope) => scope.method))) {
    const method = report.methods[index];
    bytecode.push(element("div", "caption", method.name));
    for (const [bci, line, text] of method.bytecode) {
      bytecode.push(row([bytecodeKey(index, bci), lineKey(index, line)], gutter(bci), text));
    }
    if (method.source === null || !method.bytecode.length) continue;
    const numbers = method.bytecode.map(([, line]) => line);
    const first = Math.max(1, numbers.reduce((a, b) => Math.min(a, b)) - 1);
    const texts = report.sources[method.source].slice(first - 1, numbers.reduce((a, b) => Math.max(a, b)));
    const indent = texts.reduce((least, text) => (text.trim() ? Math.min(least, text.search(/\S/)) : least), Infinity);
    source.push(element("div", "caption", method.name));
    texts.forEach((text, offset) => {
      const [number, key] = [first + offset, lineKey(index, first + offset)];
      const own = method.bytecode.filter(([, line]) => line === number).map(([bci]) => bytecodeKey(index, bci));
      source.push(row(own.length ? [key, ...own] : [], samples(counts.get(key)), gutter(number), text.slice(indent)));
      for (const [words, applied] of own.length ? remarks.get(key) ?? [] : []) {
        source.push(element("div", applied ? "remark applied" : "remark", words));
      }
    });
  }
  fill(byId("source"), source.length ? source : [element("div", "caption", "No source file was found.")]);
  fill(byId("bytecode"), bytecode);
}

/**
 * The lines of a step, with those that it dropped put back in their places.
 * @param {number[]} before @param {number[]} after @returns {[line: number, change: string][]}
 */
function changes(before, after) {
  const [had, has] = [new Set(before), new Set(after)];
  /** @type {Map<number, number[]>} */
  const droppedAfter = new Map();
  let kept = -1;
  for (const line of before) {
    if (has.has(line)) kept = line;
    else droppedAfter.get(kept)?.push(line) ?? droppedAfter.set(kept, [line]);
  }
  const dropped = (/** @type {number} */ line) => {
    const lines = droppedAfter.get(line) ?? [];
    droppedAfter.delete(line);
    return lines.map((gone) => /** @type {[number, string]} */ ([gone, "removed"]));
  };
  const withDropped = (/** @type {number} */ line) => [
    /** @type {[number, string]} */ ([line, had.has(line) ? "same" : "added"]),
    ...dropped(line),
  ];
  return [...dropped(-1), ...after.flatMap(withDropped)];
}

function drawIr() {
  const { detail, step } = shown;
  if (!detail) return;
  byId("steps").value = String(step);
  if (byId("as-graph").checked) return fill(byId("ir"), [flowGraph(detail.blocks)]);
  const isFinal = step === detail.steps.length - 1;
  const before = detail.steps[isFinal ? step : Math.max(0, step - 1)].lines;
  const rows = changes(before, detail.steps[step].lines).map(([line, change]) => {
    const node = codeRow(detail, detail.lines[line], document.createTextNode(" "));
    node.classList.add(change);
    return node;
  });
  fill(byId("ir"), rows);
  light(shown.pinned);
}

/** Draws the blocks in rows, each below all that lead to it. They come in reverse postorder. @param {Block[]} blocks */
function flowGraph(blocks) {
  const [width, height, across, down, margin] = [64, 34, 84, 60, 50];
  const depths = blocks.map(() => 0);
  blocks.forEach((block, from) => {
    for (const to of block.successors) if (to > from) depths[to] = Math.max(depths[to], depths[from] + 1);
  });
  /** @type {number[]} */
  const filled = [];
  const places = blocks.map(() => ({ x: 0, y: 0 }));
  for (const [index] of [...blocks.entries()].sort((a, b) => b[1].frequency - a[1].frequency)) {
    const depth = depths[index];
    filled[depth] = (filled[depth] ?? 0) + 1;
    places[index] = { x: margin + (filled[depth] - 1) * across, y: 10 + depth * down };
  }
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" };
  const size = { width: 2 * margin + Math.max(...filled) * across, height: filled.length * down };
  const graph = shape("svg", { class: "graph", ...size }, shape("marker", arrow, shape("path", { d: "M0 0L8 4L0 8z" })));
  blocks.forEach((block, from) => {
    for (const to of block.successors) {
      const [a, b] = [places[from], places[to]];
      const [middle, centre] = [height / 2, width / 2];
      // An edge that passes rows bends round them: forwards on the right, and backwards on the left.
      const d = to <= from
        ? `M${a.x} ${a.y + middle + 6}C${a.x - margin} ${a.y + height} ${b.x - margin} ${b.y} ${b.x} ${b.y + middle - 6}`
        : depths[to] > depths[from] + 1 && a.x === b.x
          ? `M${a.x + width} ${a.y + middle}c20 10 20 ${b.y - a.y - 10} 0 ${b.y - a.y}`
          : `M${a.x + centre} ${a.y + height}L${b.x + centre} ${b.y}`;
      graph.append(shape("path", { d, class: to <= from ? "back" : "", "marker-end": "url(#arrow)" }));
    }
  });
  const hottest = blocks.reduce((most, block) => Math.max(most, block.frequency), 0);
  blocks.forEach(({ name, frequency }, index) => {
    const heat = frequency >= hottest / 2 ? "hot" : frequency < 0.01 ? "cold" : "";
    const node = shape(
      "g",
      { class: heat, transform: `translate(${places[index].x} ${places[index].y})` },
      shape("rect", { width, height, rx: 4 }),
      shape("text", { x: width / 2, y: 14 }, name),
      shape("text", { x: width / 2, y: 28, "font-size": 10 }, `×${Number(frequency.toPrecision(2))}`),
      shape("title", {}, "How often it runs for each entry to the method. Click to see its instructions."),
    );
    node.addEventListener("click", () => showBlock(name));
    graph.append(node);
  });
  return graph;
}

/** @param {string} name */
function showBlock(name) {
  showStep(Infinity);
  const labels = [...byId("ir").querySelectorAll(".label")];
  reveal(byId("ir"), labels.find((label) => label.textContent?.trim().split(/[(:]/)[0] === name));
}

/** @param {HTMLElement} pane @param {Element | null | undefined} node */
function reveal(pane, node) {
  if (node instanceof HTMLElement) pane.scrollTop = node.offsetTop - pane.clientHeight / 4;
}

/** @param {number} step */
function showStep(step) {
  shown.step = Math.max(0, Math.min(step, (shown.detail?.steps.length ?? 1) - 1));
  byId("as-graph").checked = false;
  drawIr();
  reveal(byId("ir"), byId("ir").querySelector(".added, .removed"));
}

/** @param {string} key */
function light(key) {
  for (const node of document.querySelectorAll(".linked")) {
    node.classList.toggle("lit", links.get(node)?.lit.includes(key) ?? false);
  }
}

/** @param {Event} event */
function keyUnder(event) {
  const node = event.target instanceof Element ? event.target.closest(".linked") : null;
  return node ? links.get(node)?.own : undefined;
}

/** Lights a line until another is clicked, and brings its counterparts into view. @param {string} key @param {string} from */
function pin(key, from) {
  shown.pinned = key;
  light(key);
  for (const id of PANES.filter((pane) => pane !== from)) {
    const lit = [...byId(id).querySelectorAll(".lit")];
    const count = (/** @type {Element} */ node) => Number(node.querySelector(".samples")?.textContent ?? 0);
    reveal(byId(id), lit.reduce((best, node) => (count(node) > count(best) ? node : best), lit[0]));
  }
}

/** @param {number} index */
function showCompilation(index) {
  const compilation = report.compilations[index];
  /** @type {Detail | null} */
  const detail = JSON.parse(byId(`detail-${index}`)?.textContent ?? "null");
  Object.assign(shown, { index, detail, pinned: "" });
  byId("name").textContent = compilation.name;
  byId("facts").textContent = compilation.facts;
  listMethods();
  if (!detail) {
    for (const id of [...PANES, "steps"]) fill(byId(id), []);
    return fill(byId("source"), [element("div", "caption", "To see this method's code, name it with --method.")]);
  }
  drawSourceAndBytecode(detail);
  const instruction = (/** @type {Line} */ line) => codeRow(detail, line, samples(line.samples), gutter(line.offset?.toString(16) ?? ""));
  fill(byId("assembly"), detail.assembly.map(instruction));
  const title = (/** @type {Step} */ step) => (step.ms ? `${step.pass} (${step.ms} ms)` : step.pass);
  fill(byId("steps"), detail.steps.map((step, number) => new Option(title(step), String(number))));
  showStep(Infinity);
  const hottest = detail.assembly.reduce((best, line) => ((line.samples ?? 0) > (best.samples ?? 0) ? line : best));
  const frame = framesAt(detail, hottest.samples ? hottest.at : null).find(([method]) => report.methods[method].source !== null);
  if (frame) pin(lineKey(frame[0], lineOf(...frame)), "");
}

const ranked = [...report.compilations.entries()].sort((a, b) => b[1].share - a[1].share || b[0] - a[0]);

function listMethods() {
  const [wanted, withLibrary] = [byId("filter").value.toLowerCase(), byId("library").checked];
  const matching = ranked.filter(([, it]) => (it.own || withLibrary) && it.name.toLowerCase().includes(wanted));
  const entries = matching.slice(0, MOST_LISTED).map(([index, { name, tier, share }]) => {
    const small = element("small", "", `${(share * 100).toFixed(1)}% · ${tier}`);
    const button = element("button", `${tier.split(",")[0]} ${index === shown.index ? "chosen" : ""}`, name, small);
    button.addEventListener("click", () => showCompilation(index));
    return button;
  });
  if (matching.length > MOST_LISTED) entries.push(element("small", "", `${matching.length - MOST_LISTED} more: type to filter`));
  fill(byId("methods"), entries);
}

function drawTimeline() {
  const lanes = { compilation: ["baseline", "optimized"], deoptimisation: ["deoptimisation"], collection: ["collection"] };
  const timeline = byId("timeline");
  const [left, width] = [100, timeline.clientWidth - 104];
  fill(timeline, []);
  Object.entries(lanes).forEach(([title, kinds], lane) => {
    const y = lane * 16;
    timeline.append(shape("text", { y: y + 11 }, `${title}s`), shape("line", { x1: left, x2: left + width, y1: y + 7, y2: y + 7 }));
    /** One mark to a pixel is all that can be seen. */
    const taken = new Set();
    for (const { kind, at, ms, text, compilation } of report.timeline.filter((moment) => kinds.includes(moment.kind))) {
      const x = Math.round(left + (at / report.ms) * width);
      if (taken.has(x)) continue;
      taken.add(x);
      const box = { class: kind, x, y: y + 1, width: Math.max(2, (ms / report.ms) * width), height: 12 };
      const mark = shape("rect", box, shape("title", {}, `${at.toFixed(1)} ms: ${text}`));
      if (compilation !== null) mark.addEventListener("click", () => showCompilation(compilation));
      timeline.append(mark);
    }
  });
  timeline.append(shape("text", { x: left, y: 60 }, "0"), shape("text", { x: left + width, y: 60, "text-anchor": "end" }, `${Math.round(report.ms)} ms`));
}

for (const id of PANES) {
  byId(id).addEventListener("mouseover", (event) => light(keyUnder(event) ?? shown.pinned));
  byId(id).addEventListener("mouseleave", () => light(shown.pinned));
  byId(id).addEventListener("click", (event) => pin(keyUnder(event) ?? "", id));
}
byId("filter").addEventListener("input", listMethods);
byId("library").addEventListener("change", listMethods);
byId("as-graph").addEventListener("change", drawIr);
byId("steps").addEventListener("change", () => showStep(Number(byId("steps").value)));
byId("previous").addEventListener("click", () => showStep(shown.step - 1));
byId("next").addEventListener("click", () => showStep(shown.step + 1));
window.addEventListener("resize", drawTimeline);

byId("title").textContent = report.title;
byId("totals").textContent = report.totals;
drawTimeline();
const opening = ranked.find(([, compilation]) => compilation.own) ?? ranked[0];
byId("library").checked = !opening?.[1].own;
if (opening) showCompilation(opening[0]);
else byId("name").textContent = "Nothing was compiled.";
