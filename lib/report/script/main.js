all(document, ".table").forEach(enlivenTable);
all(document, ".flame").forEach(enlivenFlame);
all(document, ".timeline").forEach(enlivenTimeline);
all(document, ".matrix").forEach(figure => explore(figure, () => new Matrix(dataOf(figure))));

// Paper cannot be clicked, so it gets what is folded away.
addEventListener("beforeprint", () => all(document, "details").forEach(node => node.setAttribute("open", "")));
