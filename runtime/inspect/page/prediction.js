// Builds the rows of the tables about prediction: why clients roll back, and how many entities they do not predict.
import { cell, isolated, labelled, number, peerCells, row } from "./cells.js";
import { count, el } from "./dom.js";

// size formats the size of a correction. A game chooses its own units, so a size may be tiny or huge.
function size(n) {
  if (n !== 0 && (n < 1e-4 || n >= 1e9)) return n.toExponential(2);
  return n >= 1000 ? count(n) : n.toLocaleString("en", { maximumSignificantDigits: 3 });
}

// correctionRows returns a row for each field that has caused a correction on this client. The state has them in order.
export function correctionRows({ corrections }) {
  return (corrections ?? []).map((sum) =>
    row(
      sum.field,
      el("td", "field", sum.field),
      labelled("count", number(count(sum.count))),
      labelled("mean size", number(size(sum.mean))),
      labelled("largest", number(size(sum.largest))),
      labelled("last", number(size(sum.last))),
    ),
  );
}

// reportedCorrectionRows returns a row for each peer that has reported a correction to this server.
export function reportedCorrectionRows({ peers }) {
  const reporting = (peers ?? []).filter(({ link }) => link?.correction);
  return reporting.map(({ id, name, link: { correction } }) => {
    const field = labelled("field", cell(isolated(correction.field)));
    return row(id, ...peerCells(id, name), field, labelled("size", number(size(correction.size))));
  });
}

// unpredictedRows returns a row for each peer that has no room for some of the entities that it should predict.
export function unpredictedRows({ peers }) {
  const affected = (peers ?? []).filter(({ link }) => link?.unpredicted);
  return affected.map(({ id, name, link }) => {
    const entities = labelled("entities", number(count(link.unpredicted), true));
    return row(id, ...peerCells(id, name), entities);
  });
}
