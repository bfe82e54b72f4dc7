// Measures the page in each frame. The page's own policy forbids scripts, so this runs in an outer page.
const WORD = /^[\w,.:;()%]{1,28}$/; // Anything else, such as a long path, may have to be broken.

function contents(page) {
  const all = query => [...page.querySelectorAll(query)];
  const texts = query => all(query).map(each => each.textContent);
  return {
    title: page.title,
    foreign: all("script, #injected, [src], link").length,
    order: all("h1, section")
      .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top).map(each => each.id),
    backends: texts("#backends"),
    programs: texts(".finding.new .program"),
    matrices: all(".finding.new .matrix").map(table => [...table.rows].map(row => [...row.cells].map(c => c.textContent))),
    culprits: texts(".finding.new .culprit"),
    added: texts(".finding.new .diff .added"),
    reports: texts(".paste pre"),
    likely: all(".finding .likely a").map(link => [link.closest(".finding").id, page.getElementById(link.hash.slice(1)).id]),
    plots: all("figure").filter(figure => [...figure.querySelectorAll(".bar, .curve")]
      .some(shape => shape.getBoundingClientRect().width > 0)).map(figure => figure.id),
    dropped: texts(".dropped code"),
  };
}

function layoutFaults(page) {
  const faults = [], root = page.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), range = page.createRange();
  for (let node; (node = walker.nextNode()); ) {
    const element = node.parentElement, text = node.data.trim().slice(0, 40);
    range.selectNode(node);
    if (!text || !range.getClientRects().length) continue;
    const size = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
    if (size < 12) faults.push(`${size.toFixed(1)} px high: ${text}`);
    if (element.closest("pre")) continue; // A listing scrolls by itself.
    const box = element.closest("td, th, .card, .figures div, body").getBoundingClientRect();
    for (const word of node.data.matchAll(/[^\s-]+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const parts = [...range.getClientRects()].filter(part => part.width);
      if (parts.some(part => part.left < box.left || part.right > box.right)) faults.push(`overflows: ${word}`);
      if (WORD.test(word[0]) && parts.some(part => part.top > parts[0].top + 2)) faults.push(`broken: ${word}`);
    }
  }
  for (const table of page.querySelectorAll(".matrix")) {
    if (table.getBoundingClientRect().right > table.closest(".card").getBoundingClientRect().right) faults.push("a matrix overflows");
  }
  const labels = [...page.querySelectorAll("svg text")].map(label => [label.textContent, label.getBoundingClientRect()]);
  labels.forEach(([text, a], index) => {
    for (const [other, b] of labels.slice(index + 1)) {
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) faults.push(`${text} overlaps ${other}`);
    }
  });
  return faults;
}

onload = () => {
  const seen = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument;
    for (const details of page.querySelectorAll("details")) details.open = true;
    seen[frame.width] = { contents: contents(page), faults: layoutFaults(page) };
  }
  document.getElementById("seen").textContent = JSON.stringify(seen);
};
