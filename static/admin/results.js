// A search of a large study answers a stretch at a time. This asks for the next until the page is full.
"use strict";

(async () => {
  for (let foot; (foot = document.querySelector("tfoot[data-more]")); ) {
    const response = await fetch(foot.dataset.more, { headers: { "x-background": "1" } }).catch(() => null);
    if (!response?.ok) return;
    foot.outerHTML = await response.text();
  }
})();
